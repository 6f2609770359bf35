use std::fs;

use crate::Project;

const MIXED: &str = "\
public fn first(@Array<Int> -> @Int) requires(true) ensures(true) effects(pure) { @Array<Int>.0[0] }
public fn half(@Nat -> @Int) requires(true) ensures(@Int.result <= @Nat.0) effects(pure) { @Nat.0 / 2 }
";

fn project() -> Project {
    let project = Project::new();
    project.write("mixed.vera", MIXED);
    project
}

#[test]
fn strict_fails_on_a_run_time_check_and_shows_an_input_that_traps() {
    let project = project();
    assert_eq!(project.run("verify mixed.vera").code, Some(0));
    assert_eq!(project.run("verify --strict --fn half mixed.vera").code, Some(0));
    let run = project.run("verify --strict --json mixed.vera");
    let errors = run.json()["diagnostics"].clone();
    assert_eq!((run.code, errors.as_array().unwrap().len()), (Some(1), 1));
    assert_eq!(errors[0]["error_code"], "E560");
    assert_eq!(errors[0]["counterexample"]["inputs"]["@Array<Int>.0"], "[]");
    assert_eq!(errors[0]["counterexample"]["confirmed"], true);
}

#[test]
fn the_command_in_a_counterexample_reproduces_it() {
    let project = project();
    let report = project.run("verify --json refuted.vera").json();
    let command = report["diagnostics"][0]["counterexample"]["command"].as_str().unwrap();
    assert_eq!(command, "vera run refuted.vera --fn same -- 7");
    let run = project.run(&command.replace("vera run", "run --json"));
    assert_eq!(run.json()["diagnostics"][0]["trap_kind"], "contract_violation");
}

#[test]
fn profile_gives_each_step_and_their_sum() {
    let run = project().run("verify --profile --quiet mixed.vera");
    let (_, totals) = run.stdout.split_once("All the time, summed over threads:\n").unwrap();
    let rows = Vec::from_iter(totals.lines().filter_map(|line| line.split_once(" ms  ")));
    let steps = Vec::from_iter(rows.iter().map(|(_, step)| *step));
    assert_eq!(steps.first(), Some(&"parsing and type checking"));
    assert!(steps.contains(&"running small inputs") && steps.contains(&"testing the premises"));
    assert_eq!(steps.last(), Some(&"in all"));
    let mut times =
        Vec::from_iter(rows.iter().map(|(time, _)| time.trim().parse::<f64>().unwrap()));
    let total = times.pop().unwrap();
    // Each row is rounded to a tenth.
    assert!((times.iter().sum::<f64>() - total).abs() <= 0.1 * rows.len() as f64, "{totals}");
}

#[test]
fn verbose_and_profile_list_functions_and_obligations() {
    let run = project().run("verify --verbose --profile --quiet mixed.vera");
    let (tables, _) = run.stdout.split_once("Costliest steps:").unwrap();
    let mut rows: Vec<_> =
        tables.lines().map(|line| line.split_once(" ms  ").map_or(line, |it| it.1)).collect();
    rows[4..].sort_unstable();
    assert_eq!(
        rows,
        [
            "Tier 3    first",
            "Tier 1    half",
            "in all: 1 at Tier 1, 1 at Tier 3, 0 violated",
            "Costliest obligations, each solved alone:",
            "mixed.vera:1: tier3 index_bounds: @Array<Int>.0[0]",
            "mixed.vera:2: verified ensures: @Int.result <= @Nat.0",
        ]
    );
    assert_eq!(project().run("verify --verbose --json mixed.vera").json()["ok"], true);
}

#[test]
fn each_query_is_dumped_as_a_script() {
    let project = project();
    assert_eq!(project.run("verify --dump-smt2 out mixed.vera").code, Some(0));
    let script = |name: &str| fs::read_to_string(project.0.path().join("out").join(name)).unwrap();
    insta::assert_snapshot!(
        script("0001-first-index_bounds.smt2") + "\n" + &script("0002-half-ensures.smt2")
    );
    let refused = project.run("verify --dump-smt2 mixed.vera/out mixed.vera");
    assert!(refused.code == Some(1) && refused.stderr.contains("cannot write to"), "{refused}");
}

#[test]
fn why_draws_and_names_a_missing_function() {
    let project = project();
    let dot = project.run("why --format dot mixed.vera first");
    assert!(dot.stdout.contains("f0 [label=\"first\\nruntime\""), "{dot}");
    assert_eq!(project.run("why --json mixed.vera half").json()["functions"][0]["tier"], "proved");
    let missing = project.run("why mixed.vera third");
    assert_eq!(missing.parts(), (Some(1), "", "Error: no function is named `third`\n"));
}

#[test]
fn an_imported_generic_is_judged_at_the_instances_of_every_module() {
    let status_if_library_calls_it_at = |ty: &str| {
        let project = Project::new();
        let keep =
            "public forall<T> fn keep(@T -> @T) ensures(@T.result == @T.0) effects(pure) { @T.0 }";
        let call = format!(
            "public fn call(@{ty} -> @{ty}) requires(true) effects(pure) {{ keep(@{ty}.0) }}"
        );
        project.write("library.vera", format!("{keep}\n{call}\n"));
        let main =
            "import library;\npublic fn main(-> @Int) requires(true) effects(pure) { keep(1) }\n";
        project.write("main.vera", main);
        let report = project.run("verify --json main.vera").json();
        let mut obligations = report["obligations"].as_array().unwrap().iter();
        obligations.find(|found| found["kind"] == "ensures").unwrap()["status"].clone()
    };
    assert_eq!(status_if_library_calls_it_at("Bool"), "verified");
    assert_eq!(status_if_library_calls_it_at("Float64"), "violated");
}

#[test]
fn a_limit_that_leaves_a_check_open_is_named() {
    let warnings_for = |length: usize| {
        let project = Project::new();
        let table = vec!["1"; length].join(", ");
        let head = format!("public fn f(@Nat -> @Int) requires(@Nat.0 < {length}) effects(pure)");
        project.write("table.vera", format!("{head} {{ 100 / [{table}][@Nat.0] }}\n"));
        project.run("verify --json table.vera").json()["warnings"].as_array().unwrap().clone()
    };
    assert!(warnings_for(500).is_empty());
    let [warning] = &warnings_for(501)[..] else { panic!("not one warning") };
    assert_eq!(warning["error_code"], "E572");
    let description = warning["description"].as_str().unwrap();
    assert!(description.contains("limit of 500 elements in an array literal"), "{description}");
}

#[test]
fn the_summary_counts_what_contradictory_premises_leave_unproved() {
    let project = Project::new();
    project.write(
        "vacuous.vera",
        "private fn one(-> @Int) requires(true) ensures(@Int.result == 1) effects(pure) { 1 }
         public fn f(-> @Int) requires(true) ensures(true) effects(pure) { assume(one() < 0); 1 }",
    );
    let run = project.run("verify vacuous.vera");
    let said = format!("{run}");
    assert!(said.contains("2 verified (Tier 1), 2 unproved under contradictory premises"), "{run}");
}
