//! `vera entail`.

use serde_json::json;

use crate::{Project, Run};

fn entail(flags: &str, query: &str) -> Run {
    let project = Project::new();
    project.finish(project.command(&format!("entail {flags}")).arg(query))
}

#[test]
fn a_query_gets_a_verdict_and_its_evidence() {
    assert_eq!(entail("", "x |-> y * list(y) |- list(x)").parts(), (Some(0), "valid\n", ""));
    let invalid = "invalid\n  heap:  1 |-> 5\n  where: x = 1\n";
    assert_eq!(entail("", "x |-> 5 |- emp").parts(), (Some(1), invalid, ""));
    assert_eq!(entail("--affine", "x |-> 5 |- emp").parts(), (Some(0), "valid\n", ""));
    assert_eq!(entail("--frame", "x |-> 5 |- emp").stdout, "valid\n  frame: x |-> 5\n");
    assert!(entail("--dot", "x |-> 5 |- emp").stdout.starts_with("digraph heap {"));
    assert!(
        entail("--proof", "x |-> nil |- list(x)").stdout.contains("fold list(x) by its case 2")
    );
}

#[test]
fn json_holds_the_countermodel() {
    let wanted = json!({"variables": {"x": 1}, "heap": [{"address": 1, "fields": [5]}]});
    assert_eq!(entail("--json", "x |-> 5 |- emp").json()["results"][0]["countermodel"], wanted);
}

#[test]
fn a_bad_query_is_located() {
    let run = entail("--json", "emp |- emp emp");
    assert_eq!(
        (run.code, &run.json()["diagnostics"][0]["location"]["column"]),
        (Some(1), &json!(12))
    );
    assert!(entail("", "missing.smt2").stderr.contains("file not found"));
}

#[test]
fn a_file_gets_a_line_for_each_claim() {
    let project = Project::new();
    project.write("a.sl", "lemma end: ls(x, nil) |- list(x);\ncheck emp |- false;");
    let wanted = "lemma end: valid\ncheck on line 2: invalid\n  heap:  emp\n";
    assert_eq!(project.run("entail a.sl").parts(), (Some(1), wanted, ""));
    assert_eq!(project.run("check a.sl").code, Some(0));
    assert_eq!(project.run("verify a.sl --json").json()["obligations"][1]["status"], "violated");
}

#[test]
fn a_script_gets_a_line_for_each_check_sat() {
    let project = Project::new();
    project.write("unsat.smt2", include_str!("../../../../test-data/entail/segments.smt2"));
    assert_eq!(
        project.run("entail --timeout-ms 9000 unsat.smt2").parts(),
        (Some(0), "sat\nsat\nunsat\n", "")
    );
}

#[test]
fn verify_fails_on_a_claim_that_is_not_decided() {
    let project = Project::new();
    let len = "pred len(x, y, n) := x = y & n = 0 & emp | exists u. x |-> u * len(u, y, n - 1);";
    for (claim, code, said) in [
        ("len(x, y, 320000) |- false", 1, "is not proved"),
        ("len(x, y, 1000) |- len(x, y, 999)", 1, "* ... (1000 cells in all)"),
        ("len(x, y, 1000) |- len(x, y, 1000)", 0, ""),
    ] {
        project.write("a.sl", format!("{len} check {claim};"));
        let run = project.run("verify a.sl");
        assert!(run.code == Some(code) && run.stderr.contains(said), "{run}");
    }
}
