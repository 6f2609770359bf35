use vera_ide::Status;

use crate::fixture::{LIBRARY, MAIN, Project, Run, function};

fn floor() -> String {
    function("at_least_ten(@Int -> @Int)", "true", "@Int.result >= 10", "max(@Int.0, 10)")
}

fn caller() -> String {
    function("caller(@Int -> @Int)", "true", "@Int.result > 5", "at_least_ten(@Int.0)")
}

fn bystander() -> String {
    function("bystander(@Int -> @Int)", "@Int.0 > 3", "@Int.result > 2", "@Int.0 - 1")
}

fn program() -> Project {
    Project::verified(&[(MAIN, &[floor(), caller(), bystander()].concat())])
}

#[test]
fn a_body_edit_solves_that_function_alone() {
    let run = program().replace(MAIN, "max(@Int.0, 10)", "max(@Int.0, 11)");
    assert_eq!((run.typed(), run.executions.of("obligations"), run.solved()), (1, 1, 1));
    assert!(run.report.is_ok());
}

#[test]
fn a_contract_edit_adds_the_callers() {
    let mut project = program();
    assert_eq!(project.replace(MAIN, ">= 10", ">= 9").solved(), 2);
    assert_eq!(project.replace(MAIN, ">= 9", ">= 5").errors(), [("E500", 11)]);
}

#[test]
fn a_contract_edit_reaches_through_other_contracts() {
    let middle = function(
        "middle(@Int -> @Int)",
        "true",
        "@Int.result >= at_least_ten(@Int.0)",
        "max(@Int.0, 20)",
    );
    let top = function("top(@Int -> @Int)", "true", "@Int.result > 5", "middle(@Int.0)");
    let mut project = Project::verified(&[(MAIN, &[floor(), middle, top, bystander()].concat())]);
    assert_eq!(project.replace(MAIN, ">= 10", ">= 9").solved(), 3);
}

#[test]
fn another_file_counts_by_its_contracts_only() {
    let main = format!("import library;\n{}{}", caller(), bystander());
    let mut project = Project::verified(&[(MAIN, &main), (LIBRARY, &floor())]);
    assert_eq!(project.replace(LIBRARY, "max(@Int.0, 10)", "12").solved(), 0);
    assert_eq!(project.replace(LIBRARY, ">= 10", ">= 9").solved(), 1);
    assert_eq!(project.replace(LIBRARY, ">= 9", ">= 5").errors(), [("E500", 4)]);
}

#[test]
fn a_type_edit_reaches_only_its_users() {
    let user = function("user(@Large -> @Int)", "true", "@Int.result > 0", "@Large.0");
    let matcher = function(
        "matcher(@Box -> @Int)",
        "true",
        "@Int.result >= 0",
        "match @Box.0 { Full(@Int) -> @Int.0, _ -> 0 }",
    );
    let types =
        "type Large = { @Int | @Int.0 > 99 };\npublic data Box { Empty, Full(Nat) }\n".to_owned();
    let mut project =
        Project::verified(&[(MAIN, &[types, user, matcher, floor(), bystander()].concat())]);
    assert_eq!(project.replace(MAIN, "> 99", "> 98").solved(), 1);
    let run = project.replace(MAIN, "Full(Nat)", "Full(Nat), Sealed");
    assert_eq!((run.typed(), run.solved()), (1, 1));
    let run = project.replace(MAIN, "type Large", "public data Unused { Nothing }\ntype Large");
    assert_eq!((run.typed(), run.solved()), (0, 0));
}

#[test]
fn moving_reformatting_and_commenting_solve_nothing_and_keep_locations_right() {
    let broken = function("broken(@Int -> @Int)", "true", "true", "10 / @Int.0");
    let mut project = Project::verified(&[(MAIN, &[floor(), caller(), broken.clone()].concat())]);
    let moved = [broken, caller(), floor()].concat();
    let reformatted = moved.replace("10 / @Int.0", "\n\t(10)/@Int.0").replace('\n', "\r\n");
    let commented = format!("-- One.\n{{- Two. -}}\n{}", moved.replace("10 /", "10 /* ten */ /"));
    for (text, line) in [(&moved, 6), (&reformatted, 7), (&commented, 8)] {
        let run = project.edit(MAIN, text);
        assert_eq!((run.typed(), run.executions.of("obligations"), run.solved()), (0, 0, 0));
        assert_eq!(run.errors(), [("E526", line)]);
    }
}

#[test]
fn nothing_bleeds_between_files() {
    let wrong = floor().replace("max(", "min(");
    let project = Project::new(&[(MAIN, &floor()), (LIBRARY, &wrong)]);
    for _ in 0..2 {
        assert_eq!(project.verify(MAIN).errors(), []);
        assert_eq!(project.verify(LIBRARY).errors(), [("E500", 3)]);
    }
}

#[test]
fn counts_are_reset_after_a_type_error() {
    let mut project = program();
    let before = project.verify(MAIN).count(Status::Verified);
    let broken = project.replace(MAIN, "@Int.0 - 1", "\"text\"");
    assert_eq!((broken.errors(), &broken.report.verification), (vec![("E121", 22)], &None));
    let mended = project.replace(MAIN, "\"text\"", "@Int.0 - 1");
    assert_eq!(mended.count(Status::Verified), before);
    assert_eq!(mended.solved(), 0);
}

#[test]
fn a_definition_is_a_dependency_unless_it_is_hidden() {
    let user = |name: &str, hint: &str| {
        let head = format!("{name}(@Int -> @Int)");
        function(&head, "true", "@Int.result <= at_least_ten(@Int.0)", &format!("{hint}\n  7"))
    };
    let main =
        ["import library;\n".to_owned(), user("sees", ""), user("hides", "--@ hide at_least_ten")];
    let mut project = Project::verified(&[(MAIN, &main.concat()), (LIBRARY, &floor())]);
    let run = project.replace(LIBRARY, "max(@Int.0, 10)", "max(@Int.0, 11)");
    // The edited function itself, and `sees`.
    assert_eq!((run.executions.of("obligations"), run.solved()), (2, 2));
    assert_eq!(project.replace(MAIN, "--@ hide", "-- hide").solved(), 1);
}

#[test]
fn a_callee_body_edit_replays_and_screens_nothing_again() {
    let greedy =
        function("greedy(@Int -> @Int)", "true", "@Int.result > 10", "at_least_ten(@Int.0)");
    let main = format!("import library;\n{greedy}");
    let mut project = Project::verified(&[(MAIN, &main), (LIBRARY, &floor())]);
    let confirmed =
        |run: &Run| run.report.diagnostics[0].counterexample.as_ref().unwrap().confirmed;
    assert!(confirmed(&project.verify(MAIN)));

    let run = project.replace(LIBRARY, "max(@Int.0, 10)", "11");
    assert_eq!(
        (run.solved(), run.executions.of("run_small_inputs"), confirmed(&run)),
        (0, 1, false)
    );
    assert!(
        run.report.diagnostics[0]
            .description
            .contains("the contract of 'at_least_ten' is too weak")
    );
}
