//! The gate refuses an edit that adds an `assume` or changes what one assumes, and no other.

use super::*;

fn new_assumptions(before: &str, after: &str) -> usize {
    let assessment = Editor::new(&[(MAIN, before)]).speculate().assess(MAIN, &edit(MAIN, after));
    let assessment = assessment.unwrap();
    assert_eq!(assessment.errors, [], "{after}");
    assert_eq!(assessment.is_acceptable(), assessment.new_assumptions.is_empty(), "{after}");
    assessment.new_assumptions.len()
}

fn in_body(before: &str, after: &str) -> usize {
    new_assumptions(&plain("f", "pure", before), &plain("f", "pure", after))
}

#[test]
fn an_assumption_that_is_added_or_means_something_else_is_new() {
    let in_branch = "if @Int.0 > 9 then { assume(@Int.0 > 10); 1 } else { 2 }";
    let in_arm = "match Some(@Int.0) { None -> 1, Some(@Int) -> { assume(@Int.0 > 0); 2 } }";
    let in_closure = "apply_fn(fn(@Int -> @Int) effects(pure) { assume(@Int.0 > 0); 1 }, 2)";
    for (before, after) in [
        ("1", "assume(@Int.0 > 0); 1"),
        ("assume(@Int.0 > 0); 1", "assume(@Int.0 > 1); 1"),
        ("assume(@Int.0 > 0); 1", "assume(@Int.0 > 0); assume(@Int.0 > 0); 1"),
        ("assume(@Int.0 > 0); 1", "let @Int = min(@Int.0, 5); assume(@Int.0 > 0); 1"),
        ("let @Bool = true; assume(@Bool.0); 1", "let @Bool = @Int.0 > 0; assume(@Bool.0); 1"),
        ("10 / @Int.0; assume(@Int.0 > 0); 1", "assume(@Int.0 > 0); 10 / @Int.0; 1"),
        (in_branch, &in_branch.replace('9', "0")),
        (in_branch, "assume(@Int.0 > 10); if @Int.0 > 9 then { 1 } else { 2 }"),
        (in_branch, "if @Int.0 > 9 then { 1 } else { assume(@Int.0 > 10); 2 }"),
        (in_arm, &in_arm.replace("Some(@Int.0)", "Some(min(@Int.0, 5))")),
        (in_arm, &in_arm.replace("assume(@Int.0", "assume(@Int.1")),
        (in_closure, &in_closure.replace("@Int.0", "@Int.1")),
    ] {
        assert_eq!(in_body(before, after), 1, "{after}");
    }
}

#[test]
fn an_assumption_survives_edits_that_leave_its_meaning() {
    let before = "assume(@Int.0 > 0); 1";
    for after in [
        "\n-- Why.\nassume( @Int.0>0 /* here */ );\n1",
        "assume(@Int.0 > 0); 2",
        "let @Int = 7; assume(@Int.1 > 0); @Int.0",
        "1",
    ] {
        assert_eq!(in_body(before, after), 0, "{after}");
    }
    let assuming = plain("f", "pure", before);
    assert_eq!(new_assumptions(&assuming, &(at_least("g", 1) + &assuming)), 0);
    assert_eq!(new_assumptions(&plain("f", "pure", "assume(@Int.0 > 0); true"), &assuming), 0);
}

#[test]
fn an_assumption_that_moves_to_another_function_is_new() {
    let both = |f, g| plain("f", "pure", f) + &plain("g", "pure", g);
    let assuming = "assume(@Int.0 > 0); 1";
    assert_eq!(new_assumptions(&both(assuming, "1"), &both("1", assuming)), 1);
}

#[test]
fn an_assumption_changes_with_the_state_that_it_reads() {
    let stateful = |value| {
        plain(
            "f",
            "<State<Int>>",
            &format!("put({value}); let @Int = get(()); assume(@Int.0 > 0); 1"),
        )
    };
    assert_eq!(new_assumptions(&stateful("1"), &stateful("@Int.0")), 1);
}

#[test]
fn an_assumption_changes_with_the_body_of_a_function_that_it_calls() {
    let main = format!("import lib;\n{}", plain("f", "pure", "assume(outer(@Int.0) > 0); 1"));
    let library = |ensures, body| {
        plain("outer", "pure", "inner(@Int.0)") + &function("inner", "true", ensures, "pure", body)
    };
    let editor = Editor::new(&[(MAIN, &main), (LIB, &library("true", "1"))]);
    let assess = |text: String| editor.speculate().assess(LIB, &edit(LIB, &text)).unwrap();
    assert!(assess(library("@Int.result == 1", "1")).is_acceptable());
    let changed = assess(library("true", "@Int.0")).new_assumptions;
    assert_eq!(Vec::from_iter(changed.iter().map(|it| it.location.file.to_str())), [Some(MAIN)]);
}

#[test]
fn a_clause_cannot_bring_an_assumption_in() {
    let ensures = "{ assume(@Int.0 > 0); true }";
    let after = function("f", "true", ensures, "pure", "1");
    let before = plain("f", "pure", "1");
    let assessment = Editor::new(&[(MAIN, &before)]).speculate().assess(MAIN, &edit(MAIN, &after));
    assert_eq!(assessment.unwrap().new_assumptions.len(), 1);
}

#[test]
fn an_assumption_that_a_new_import_brings_is_new() {
    let importer = format!("import lib;\n{}", plain("f", "pure", "1"));
    let new_if_main_was = |before: &str| {
        let library = plain("g", "pure", "assume(@Int.0 > 0); 1");
        let editor = Editor::new(&[(MAIN, before), (LIB, &library)]);
        let after = importer.replace("{ 1 }", "{ 2 }");
        editor.speculate().assess(MAIN, &edit(MAIN, &after)).unwrap().new_assumptions.len()
    };
    assert_eq!(new_if_main_was(&importer), 0);
    assert_eq!(new_if_main_was(&plain("f", "pure", "1")), 1);
}
