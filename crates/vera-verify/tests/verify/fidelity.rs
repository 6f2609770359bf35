//! How far a model of the solver's is believed: alone in the core fragment, and elsewhere only
//! once a run confirms it.

use vera_fixture::{Fixture, function, function_with};
use vera_verify::{CheckKind, ProofStatus, Replay};

use crate::support::Status::{Deferred, Verified, Violated};
use crate::support::{status, verdict, with_f};

/// The solver knows nothing of the text of a data value.
fn shown_ensuring(condition: &str) -> Fixture {
    let clauses = format!("ensures({condition})");
    with_f("", "@String -> @String", &clauses, "show(Some(@String.0))")
}

#[test]
fn a_true_claim_about_an_unmodelled_value_is_left_to_run_time() {
    let db = shown_ensuring("string_contains(@String.result, \"Some\")");
    assert_eq!(status(&db, "f", CheckKind::Ensures), Deferred);
}

#[test]
fn a_false_claim_about_an_unmodelled_value_is_an_error_only_once_a_run_fails_it() {
    let claim = "string_length(@String.result) > 6";
    assert_eq!(status(&shown_ensuring(claim), "f", CheckKind::Ensures), Violated);
    let never_run = shown_ensuring(claim).without_explanations();
    assert_eq!(status(&never_run, "f", CheckKind::Ensures), Deferred);
}

#[test]
fn a_model_in_the_core_fragment_is_an_error_without_a_run() {
    let db = with_f("", "@Int -> @Int", "ensures(@Int.result > 0)", "@Int.0");
    let db = db.without_explanations();
    assert_eq!(verdict(&db, "f", CheckKind::Ensures).status, ProofStatus::Violated(None));
}

#[test]
fn a_callee_is_known_by_its_contract_even_if_every_run_passes() {
    let calling = |callee: String| with_f(&callee, "-> @Int", "ensures(@Int.result == 1)", "one()");
    let strong = calling(function_with("fn one(-> @Int)", "ensures(@Int.result == 1)", "1"));
    assert_eq!(status(&strong, "f", CheckKind::Ensures), Verified);

    let weak = calling(function("fn one(-> @Int)", "1"));
    let status = &verdict(&weak, "f", CheckKind::Ensures).status;
    let ProofStatus::Violated(Some(found)) = status else { panic!("{status:?}") };
    assert_eq!(found.run, Replay::Passed { weak_callee: Some(weak.function("one")) });
}

#[test]
fn a_builtin_is_run_on_constants() {
    let encoding_to = |expected| {
        let clauses = format!("ensures(@String.result == \"{expected}\")");
        let db = with_f("", "-> @String", &clauses, "url_encode(\"a b\")");
        status(&db, "f", CheckKind::Ensures)
    };
    assert_eq!(encoding_to("a%20b"), Verified);
    assert_eq!(encoding_to("a+b"), Violated);
}
