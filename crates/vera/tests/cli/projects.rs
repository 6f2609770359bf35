//! Several files, folders, shards and `--fn`.

use serde_json::{Value, json};

use crate::{ILL_TYPED, PROVED, Project, REFUTED};

fn files(report: &Value) -> Vec<&str> {
    report["files"].as_array().unwrap().iter().map(|file| file["file"].as_str().unwrap()).collect()
}

#[test]
fn several_files_give_each_ones_own_report_in_the_order_typed() {
    let project = Project::new();
    for command in ["check", "verify"] {
        let each = ["refuted.vera", "absent.vera", "ill_typed.vera", "proved.vera"];
        let alone = each.map(|file| project.run(&format!("{command} --json {file}")).json());
        for jobs in [1, 5] {
            let line = format!("{command} --format json --jobs {jobs} {}", each.join(" "));
            let run = project.run(&format!("{line} ./proved.vera"));
            assert_eq!((run.code, run.json()), (Some(1), json!({"ok": false, "files": alone})));
        }
    }
}

#[test]
fn a_folder_is_searched_in_order_and_honours_gitignore() {
    let project = Project::new();
    for name in ["b.vera", "a/z.vera", "é.vera", "c.sl", "out/x.vera", ".old/x.vera", "d.txt"] {
        project.write(&format!("src/{name}"), "");
    }
    project.write("src/.gitignore", "out/\n");
    let found = ["src/a/z.vera", "src/b.vera", "src/c.sl", "src/é.vera"];
    assert_eq!(files(&project.run("check --json src").json()), found);
    let named = project.run("check --json src/out/x.vera src/a").json();
    assert_eq!(files(&named), ["src/out/x.vera", "src/a/z.vera"]);
}

#[test]
fn a_folder_without_sources_is_an_error() {
    let project = Project::new();
    project.write("empty/notes.txt", "");
    let refusal = "Error: no .vera or .sl file was found in empty\n";
    assert_eq!(project.run("check proved.vera empty").parts(), (Some(1), "", refusal));
}

#[test]
fn a_project_has_one_summary() {
    let project = Project::new();
    project.write("good/a.vera", REFUTED.replace("true", "@Int.0 > 7"));
    project.write("good/b.vera", REFUTED.replace("true", "@Int.0 < 7"));
    let summary = "OK: 2 files\nVerification: 4 verified (Tier 1)\n";
    assert_eq!(project.run("verify good").parts(), (Some(0), summary, ""));
    assert_eq!(project.run("verify good --quiet").parts(), (Some(0), "", ""));
    assert_eq!(project.run("check good").parts(), (Some(0), "OK: 2 files\n", ""));

    let run = project.run("verify good refuted.vera");
    let summary = "FAILED: 1 of 3 files\nVerification: 5 verified (Tier 1), 1 violated\n";
    assert_eq!((run.code, &*run.stdout), (Some(1), summary));
    assert_eq!(run.stderr, project.run("verify refuted.vera").stderr);

    let stats = &project.run("verify good --json --stats").json()["stats"];
    assert_eq!(
        *stats,
        json!({"functions_solved": 0, "functions_replayed": 2, "solver_queries": 0})
    );
}

#[test]
fn a_fault_in_a_shared_module_is_shown_once_and_fails_every_importer() {
    let project = Project::new();
    project.write("src/lib.vera", format!("module lib;\n{ILL_TYPED}"));
    project.write("src/main.vera", "import lib;");
    project.write("src/other.vera", "import lib;");
    let run = project.run("check src");
    assert_eq!(run.stdout, "FAILED: 3 of 3 files\n");
    assert_eq!(run.stderr, project.run("check src/lib.vera").stderr);
}

#[test]
fn shards_split_the_files_between_them() {
    let project = Project::new();
    let shard = |which| project.run(&format!("check --json . --shard {which}"));
    assert_eq!(files(&shard("1/2").json()), ["./ill_typed.vera", "./refuted.vera"]);
    assert_eq!(files(&shard("2/2").json()), ["./proved.vera"]);
    assert_eq!((shard("1/2").code, shard("2/2").code), (Some(1), Some(0)));
    assert_eq!(shard("4/4").json(), json!({"ok": true, "files": []}));
    for bad in ["0/2", "3/2", "1/0", "1", "a/b"] {
        let refusal = format!("--shard: `{bad}` is not I/N, with I from 1 to N");
        assert_eq!(shard(bad).json()["diagnostics"][0]["description"], refusal);
    }
}

#[test]
fn fn_solves_one_function_and_its_helpers() {
    let project = Project::new();
    let helped = PROVED.replace("next", "same_again");
    let helper = PROVED.replace("public ", "");
    project
        .write("a.vera", format!("{REFUTED}{helped}where {{\n{}}}", helper.replace("+ 1", "+ 2")));
    let verified = |name| {
        let report = project.run(&format!("verify a.vera --json --stats --cache off --fn {name}"));
        let report = report.json();
        let obligations = report["obligations"].as_array().unwrap().iter();
        let mut names: Vec<_> = obligations.map(|it| it["function"].clone()).collect();
        names.dedup();
        assert_eq!(report["stats"]["functions_solved"], names.len());
        json!([report["ok"], names])
    };
    assert_eq!(verified("same"), json!([false, ["same"]]));
    assert_eq!(verified("same_again"), json!([true, ["same_again", "same_again.next"]]));
    assert_eq!(verified("same_again.next"), json!([true, ["same_again.next"]]));

    let both = project.run("verify --json --fn same proved.vera refuted.vera").json();
    assert_eq!(files(&both), ["refuted.vera"]);
    let refusal = "Error: no function is named `sam`\n";
    assert_eq!(project.run("verify a.vera --fn sam").parts(), (Some(1), "", refusal));
}
