//! The reports and the arguments that are meant for an agent.

use serde_json::json;

use crate::{PROVED, Project};

#[test]
fn a_concise_finding_is_one_line_with_its_input() {
    let run = Project::new().run("verify --format concise refuted.vera");
    let first = run.stdout.lines().next().unwrap();
    assert!(
        first.starts_with("refuted.vera:3:3: E500 ") && first.contains("Input: @Int.0 = 7"),
        "{run}"
    );
    assert_eq!(run.code, Some(1));
}

#[test]
fn the_quiet_json_of_a_project_lists_only_files_with_findings() {
    let project = Project::new();
    project.write("good/a.vera", PROVED);
    project.write("good/b.vera", PROVED);
    let report = project.run("verify --json --quiet good").json();
    assert_eq!(
        (&report["ok"], &report["files"], &report["summary"]["files"]),
        (&json!(true), &json!([]), &json!(2))
    );
    let report = project.run("verify --json --quiet good refuted.vera").json();
    assert_eq!(
        (&report["ok"], &report["files"][0]["file"]),
        (&json!(false), &json!("refuted.vera"))
    );
}

#[test]
fn the_command_of_a_counterexample_with_data_repeats_it() {
    let project = Project::new();
    project.write(
        "a.vera",
        "public data Tree { Leaf, Node(Array<Option<String>>, Tree) }
         public fn f(@Tree, @Map<Int, Bool> -> @Int) requires(true) ensures(@Int.result == 0) effects(pure)
         { match @Tree.0 { Leaf -> 0, Node(@Array<Option<String>>, _) ->
             array_length(@Array<Option<String>>.0) * map_size(@Map<Int, Bool>.0) } }",
    );
    let report = project.run("verify --json a.vera").json();
    let command = report["diagnostics"][0]["counterexample"]["command"].as_str().unwrap();
    let line = command.replacen("vera", env!("CARGO_BIN_EXE_vera"), 1);
    let run = project.finish(
        std::process::Command::new("sh").args(["-c", &line]).current_dir(project.path(".")),
    );
    assert!(run.stderr.contains("Postcondition violation"), "{command}: {run}");

    let wrong = project.run("run a.vera --fn f -- Node(1,Leaf) map_new()");
    assert!(wrong.code == Some(1) && !wrong.stderr.contains("violation"), "{wrong}");
}

#[test]
fn a_folder_is_tested_file_by_file() {
    let project = Project::new();
    project.write("good/a.vera", PROVED);
    project.write("good/b.vera", PROVED);
    assert_eq!(project.run("test good").code, Some(0));
    project.write("good/c.vera", crate::REFUTED);
    assert_eq!(project.run("test good").code, Some(1));
}

#[test]
fn builtins_are_searched_and_have_their_signatures() {
    let listing = Project::new().run("builtins --json array_slice").json();
    assert_eq!(listing["items"].as_array().unwrap().len(), 1);
    assert_eq!(listing["items"][0]["signature"], "(@Array<A>, @Int, @Int -> @Array<A>)");
}
