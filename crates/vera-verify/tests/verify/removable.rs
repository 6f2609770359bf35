//! Which checks a run can do without. Each case has a near miss, whose check must stay.

use vera_eval::CheckId;
use vera_fixture::function_with;
use vera_verify::{Subject, removable_checks};

use crate::support::with_f;

/// The kinds of check that can be removed from `f`, which takes and gives an `Int`.
fn removed(declarations: &str, clauses: &str, body: &str) -> Vec<&'static str> {
    let db = with_f(declarations, "@Int -> @Int", clauses, body);
    let removable = removable_checks(&db, Subject::of_function(&db, db.function("f")));
    let mut kinds = Vec::from_iter(removable.iter().map(|check| match check {
        CheckId::Precondition(_) => "requires",
        CheckId::Postcondition(_) => "ensures",
        CheckId::Measure(_) => "decreases",
        CheckId::Assertion(_) => "assert",
        CheckId::Invariant(_) => "invariant",
        CheckId::Type(_) => "type",
        CheckId::LemmaCall(_) => "lemma",
    }));
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

const POSITIVE: &str = "requires(@Int.0 > 0) ensures(true)";
const ANY: &str = "requires(true) ensures(true)";
const NONE: [&str; 0] = [];

#[test]
fn a_check_goes_only_where_it_is_proved() {
    let declarations = [
        &function_with("fn same(@Int -> @Int)", POSITIVE, "@Int.0"),
        &function_with("fn lemma(@Int -> @Unit)", POSITIVE, "()"),
        "private data Up invariant(match @Up.0 { Up(@Int) -> @Int.0 > 0 }) { Up(Int) }",
    ]
    .join("\n");
    for (kind, body) in [
        ("requires", "same(@Int.0)"),
        ("assert", "assert(@Int.0 != 0); 0"),
        ("invariant", "let @Up = Up(@Int.0); 0"),
        ("type", "let @Nat = @Int.0; 0"),
        ("lemma", "lemma(@Int.0); 0"),
    ] {
        assert_eq!(removed(&declarations, POSITIVE, body), [kind]);
        assert_eq!(removed(&declarations, ANY, body), NONE, "{body}");
    }
}

#[test]
fn a_proved_clause_stays_if_evaluating_it_can_overflow() {
    let clauses = |bound: &str| format!("requires({bound}) ensures(@Int.result + 1 > @Int.0)");
    assert_eq!(removed("", &clauses("@Int.0 < 100"), "@Int.0"), ["ensures"]);
    assert_eq!(removed("", &clauses("true"), "@Int.0"), NONE);
}

#[test]
fn a_measure_goes_only_if_it_falls() {
    let clauses = "requires(true) ensures(true) decreases(@Int.0)";
    let body = |step: u8| format!("if @Int.0 > 5 then {{ f(@Int.0 - {step}) }} else {{ 0 }}");
    assert_eq!(removed("", clauses, &body(1)), ["decreases"]);
    assert_eq!(removed("", clauses, &body(0)), NONE);
}

#[test]
fn what_rests_on_an_assumption_stays_even_in_a_callee() {
    let promise = "requires(true) ensures(@Int.result > 0)";
    let helper = |body| function_with("fn helper(@Int -> @Int)", promise, body);
    assert_eq!(removed(&helper("1"), promise, "helper(@Int.0)"), ["ensures"]);
    assert_eq!(removed(&helper("assume(@Int.0 > 0); @Int.0"), promise, "helper(@Int.0)"), NONE);
}
