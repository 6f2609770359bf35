//! What an edit makes the checker do again.

use vera_fixture::{Fixture, function};

use crate::support::Checked;

const NOTHING: [&str; 0] = [];

fn items() -> Vec<String> {
    vec![
        "type Positive = { @Int | @Int.0 > 0 && @Int.0 < 9 };\n".into(),
        "public data Shape invariant(1 < 2) { Circle(Positive), Dot }\n".into(),
        function("fn size(@Shape -> @Int)", "match @Shape.0 { Circle(@Int) -> @Int.0, Dot -> 0 }"),
        function("fn caller(-> @Int)", "size(Dot) + helper() + shared()")
            + "where { fn helper(-> @Int) requires(true) effects(pure) { 40 } }\n",
        function("fn bystander(@Bool -> @Bool)", "!@Bool.0"),
    ]
}

fn program(items: &[String]) -> String {
    format!("import library;\n{}", items.concat())
}

fn checked() -> Fixture {
    let mut project = Fixture::new(&program(&items()));
    project.set("library", &function("fn shared(-> @Int)", "7"));
    assert_eq!(project.problems(), []);
    assert!(project.retyped().contains(&"body".to_owned()));
    project
}

fn retyped_after(old: &str, new: &str) -> Vec<String> {
    let (mut project, text) = (checked(), program(&items()));
    assert_eq!(text.matches(old).count(), 1, "{old}");
    project.set("main", &text.replace(old, new));
    project.retyped()
}

#[test]
fn a_body_edit_retypes_that_body_alone() {
    assert_eq!(retyped_after("Dot -> 0", "Dot -> 1 + 1"), ["body"]);
    assert_eq!(retyped_after("{ 40 }", "{ 41 }"), ["body"]);
    assert_eq!(retyped_after("Dot -> 0", "Dot -> true"), ["body"]);
}

#[test]
fn a_contract_edit_retypes_that_contract_alone() {
    let head = "fn size(@Shape -> @Int)\n";
    assert_eq!(retyped_after(head, &format!("{head} ensures(@Int.result >= 0)")), ["contract"]);
}

#[test]
fn a_signature_edit_adds_the_callers() {
    let retyped = retyped_after("@Shape -> @Int", "@Shape -> @Nat");
    assert_eq!(retyped, ["body", "body", "contract", "signature"]);
}

#[test]
fn a_predicate_edit_retypes_no_function() {
    assert_eq!(retyped_after("< 9", "< 8"), ["alias", "predicate"]);
}

#[test]
fn moving_reformatting_and_commenting_retype_nothing() {
    let mut project = checked();
    let mut items = items();
    items.reverse();
    let text = program(&items)
        .replace("(true)", "( (true) ) -- always\n")
        .replace("@Int.0 > 0", "(@Int.0>0)")
        .replace("Dot -> 0", "Dot -> { 0 }");
    project.set("main", &text);
    assert_eq!(project.retyped(), NOTHING);
    let body = project.body("bystander");
    assert_eq!(project.text_at(body.code.exprs[body.root].site), "!@Bool.0");
}

#[test]
fn a_new_item_is_all_that_is_typed() {
    let mut project = checked();
    let mut items = items();
    for round in 0..5 {
        items.insert(0, function(&format!("fn new{round}(-> @Int)"), "1"));
        project.set("main", &program(&items));
        assert_eq!(project.retyped(), ["body", "contract", "signature"]);
    }
    project.set("library", &format!("type T = Int;\n{}", function("fn shared(-> @Int)", "8")));
    assert_eq!(project.retyped(), ["alias", "body"]);
}

#[test]
fn an_error_in_a_body_costs_that_body_alone() {
    for mistake in ["Dot -> true", "Dot -> ;"] {
        let mut project = checked();
        project.set("main", &program(&items()).replace("Dot -> 0", mistake));
        assert_eq!(project.retyped(), ["body"]);
        assert!(vera_types::body(&project, project.function("size")).is_none());
        assert!(vera_types::contract(&project, project.function("size")).is_some());
        assert!(vera_types::body(&project, project.function("caller")).is_some());
    }
}

#[test]
fn a_module_that_appears_is_noticed() {
    let mut project = Fixture::new(&program(&items()));
    assert_eq!(project.problems().len(), 1);
    project.set("library", &function("fn shared(-> @Int)", "7"));
    assert_eq!(project.problems(), []);
}
