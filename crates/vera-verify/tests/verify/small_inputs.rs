//! Small inputs are run once a check is open, and spare the solver what they refute.

use vera_fixture::{Fixture, function, function_with};
use vera_verify::{CheckKind, Counterexample, ProofStatus, Replay};

use crate::support::Status::{Deferred, Verified, Violated};
use crate::support::{program, report, status, verdict, with_f};

fn inputs(found: &Counterexample) -> Vec<&str> {
    assert!(matches!(found.run, Replay::Failed { .. }), "{found:?}");
    found.inputs.iter().map(|(_, value)| value.as_str()).collect()
}

/// How many goals went past screening since the last call.
fn goals_solved(db: &Fixture) -> usize {
    db.take_executed().count("solve_alone")
}

#[test]
fn a_claim_that_a_run_fails_is_not_put_to_the_solver() {
    let squaring = |claim| {
        let clauses = format!("requires(-9 < @Int.0 && @Int.0 < 9) ensures({claim})");
        with_f("", "@Int -> @Int", &clauses, "@Int.0 * @Int.0")
    };
    let db = squaring("@Int.result != 49");
    assert_eq!(status(&db, "f", CheckKind::Ensures), Violated);
    assert_eq!(goals_solved(&db), 0);

    let db = squaring("@Int.result != 50");
    assert_eq!(status(&db, "f", CheckKind::Ensures), Verified);
    assert!(goals_solved(&db) > 0);
}

#[test]
fn the_constants_of_a_contract_are_tried() {
    let clauses = r#"requires(string_starts_with(@String.0, "+44"))
        ensures(string_length(@String.result) == 3)"#;
    let db =
        with_f("", "@String -> @String", clauses, "string_strip(string_slice(@String.0, 3, 6))");
    let status = &verdict(&db, "f", CheckKind::Ensures).status;
    let ProofStatus::Violated(Some(found)) = status else { panic!("{status:?}") };
    assert_eq!(inputs(found), ["\"+44\""]);
}

#[test]
fn a_function_that_screening_settles_is_not_run() {
    let callee = function_with("fn callee(@Int -> @Int)", "ensures(@Int.result > 0)", "5");
    let caller = |body| function_with("fn caller(@Int -> @Int)", "requires(true)", body);
    let runs = |body| {
        let db = program(&format!("{callee}{}", caller(body)));
        report(&db, "caller");
        db.take_executed().count("run_small_inputs")
    };
    assert_eq!(runs("7 / callee(@Int.0)"), 0);
    // An overflow that may happen draws no message, so no input is sought for it.
    assert_eq!(runs("@Int.0 + callee(@Int.0)"), 0);
    assert_eq!(runs("callee(0) / @Int.0"), 1);
}

#[test]
fn a_check_that_can_fail_keeps_its_status_and_gains_an_input() {
    let cases = [
        (CheckKind::IndexBounds, "@Int -> @Int", "[1, 2][@Int.0]"),
        (CheckKind::Assert, "@Int -> @Int", "assert(@Int.0 != 12345678); 0"),
        (CheckKind::FloatToIntDomain, "@Float64 -> @Int", "round(@Float64.0 / 3.0)"),
    ];
    for (kind, signature, body) in cases {
        let db = with_f("", signature, "requires(true)", body);
        assert_eq!(status(&db, "f", kind), Deferred);
        let found = verdict(&db, "f", kind).explanation.failing_input.as_deref();
        assert_eq!(inputs(found.expect(body)).len(), 1);
    }
}

#[test]
fn a_check_that_no_run_fails_gains_no_input() {
    let one = function("fn one(@Int -> @Int)", "1");
    let db = with_f(&one, "@Int -> @Int", "requires(true)", "[1, 2][one(@Int.0)]");
    assert_eq!(status(&db, "f", CheckKind::IndexBounds), Deferred);
    assert_eq!(verdict(&db, "f", CheckKind::IndexBounds).explanation.failing_input, None);
}

#[test]
fn a_check_that_always_fails_in_its_branch_is_an_error_though_other_runs_return() {
    let above = |bound: i64| {
        let body = format!("if @Int.0 > {bound} then {{ @Int.0 * @Int.0 }} else {{ 0 }}");
        status(&with_f("", "@Int -> @Int", "requires(true)", &body), "f", CheckKind::IntOverflow)
    };
    assert_eq!(above(3_037_000_499), Violated);
    assert_eq!(above(3_037_000_498), Deferred);
}

#[test]
fn a_computed_float_is_converted_without_solving() {
    let under = |precondition| {
        let clauses = format!("requires({precondition})");
        let db = with_f("", "@Float64 -> @Int", &clauses, "round(@Float64.0 * 1.8 / 7.0 + 32.0)");
        (status(&db, "f", CheckKind::FloatToIntDomain), goals_solved(&db))
    };
    assert_eq!(under("@Float64.0 >= -273.15 && @Float64.0 < 6000.0"), (Verified, 0));
    assert_eq!(under("@Float64.0 >= -273.15"), (Deferred, 0));
    // NaN meets this one.
    assert_eq!(under("!(@Float64.0 < -273.15) && !(@Float64.0 >= 6000.0)"), (Deferred, 0));
}
