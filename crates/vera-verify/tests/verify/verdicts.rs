//! Each kind of obligation is raised at its site, proved when it holds, and not in a near miss.

use vera_fixture::function_with;
use vera_verify::{CheckKind, CheckTarget, Contradiction, ProofStatus, Replay};

use crate::support::Status::{self, Deferred, Vacuous, Verified, Violated};
use crate::support::{report, status, verdict, with_f};

const DECLARATIONS: &str = "
type Positive = { @Int | @Int.0 > 0 };
private data Even invariant(match @Even.0 { Even(@Int) -> @Int.0 % 2 == 0 }) { Even(Int) }
private fn half(@Int -> @Int) requires(@Int.0 >= 2) effects(pure) { 1 }
";

/// A function whose obligation of some kind holds under one precondition, and not under another.
struct Case {
    signature: &'static str,
    body: &'static str,
    enough: &'static str,
    near_miss: &'static str,
}

#[track_caller]
fn assert_case(kind: CheckKind, case: Case, near_miss_status: Status) {
    let under = |condition| {
        let db = with_f(DECLARATIONS, case.signature, &format!("requires({condition})"), case.body);
        status(&db, "f", kind)
    };
    assert_eq!(under(case.enough), Verified);
    assert_eq!(under(case.near_miss), near_miss_status);
}

fn on_int(body: &'static str, enough: &'static str, near_miss: &'static str) -> Case {
    Case { signature: "@Int -> @Int", body, enough, near_miss }
}

#[test]
fn a_call_meets_the_precondition() {
    let case = on_int("half(@Int.0)", "@Int.0 > 1", "@Int.0 > 0");
    assert_case(CheckKind::CallPre, case, Violated);
}

#[test]
fn a_divisor_is_not_zero() {
    assert_case(CheckKind::DivZero, on_int("7 / @Int.0", "@Int.0 > 0", "@Int.0 >= 0"), Violated);
}

#[test]
fn a_subtraction_of_naturals_stays_natural() {
    let case = on_int("@Nat.0 - @Nat.1", "@Nat.0 >= @Nat.1", "@Nat.0 >= 1");
    assert_case(CheckKind::NatSub, Case { signature: "@Nat, @Nat -> @Nat", ..case }, Violated);
}

#[test]
fn a_value_that_enters_a_narrower_type_has_it() {
    let natural = on_int("let @Nat = @Int.0; 0", "@Int.0 >= 0", "@Int.0 >= -1");
    assert_case(CheckKind::NatBind, natural, Violated);
    let refined = on_int("let @Positive = @Int.0; 0", "@Int.0 > 0", "@Int.0 >= 0");
    assert_case(CheckKind::RefineBind, refined, Violated);
}

#[test]
fn a_constructor_keeps_the_invariant() {
    let case = on_int("let @Even = Even(@Int.0); 0", "@Int.0 % 4 == 0", "@Int.0 % 3 == 0");
    assert_case(CheckKind::Invariant, case, Violated);
}

#[test]
fn a_check_that_only_may_fail_is_left_to_run_time_if_its_kind_takes_two_checks() {
    let assertion = on_int("assert(@Int.0 != 0); 0", "@Int.0 > 0", "@Int.0 >= 0");
    assert_case(CheckKind::Assert, assertion, Deferred);
    let overflow = on_int("@Int.0 + 1", "@Int.0 < 9223372036854775807", "@Int.0 > 0");
    assert_case(CheckKind::IntOverflow, overflow, Deferred);
    let index = on_int("[1, 2][@Int.0]", "@Int.0 >= 0 && @Int.0 < 2", "@Int.0 >= 0 && @Int.0 < 3");
    assert_case(CheckKind::IndexBounds, index, Deferred);
}

#[test]
fn such_a_check_is_an_error_if_it_always_fails() {
    let assertion = on_int("assert(@Int.0 != 0); 0", "@Int.0 == 1", "@Int.0 == 0");
    assert_case(CheckKind::Assert, assertion, Violated);
    let index = on_int("[1, 2][@Int.0]", "@Int.0 == 1", "@Int.0 == 2");
    assert_case(CheckKind::IndexBounds, index, Violated);
}

#[test]
fn a_false_postcondition_has_a_counterexample_that_a_run_confirms() {
    let ensuring = |condition| {
        let clauses = format!("requires(@Int.0 >= 7) ensures({condition})");
        with_f("", "@Int -> @Int", &clauses, "@Int.0")
    };
    assert_eq!(status(&ensuring("@Int.result >= 7"), "f", CheckKind::Ensures), Verified);

    let db = ensuring("@Int.result > 7");
    let verdict = verdict(&db, "f", CheckKind::Ensures);
    assert_eq!(db.text_at(verdict.site), "ensures(@Int.result > 7)");
    let ProofStatus::Violated(Some(found)) = &verdict.status else { panic!("{verdict:?}") };
    assert_eq!(found.inputs, [("@Int.0".to_owned(), "7".to_owned())]);
    assert!(matches!(found.run, Replay::Failed { .. }));
}

#[test]
fn a_measure_falls() {
    let recursing_on = |argument| {
        let body = format!("if @Nat.0 == 0 then {{ 0 }} else {{ f({argument}) }}");
        let db = with_f("", "@Nat -> @Nat", "requires(true) decreases(@Nat.0)", &body);
        verdict(&db, "f", CheckKind::Decreases).status.clone()
    };
    assert_eq!(recursing_on("@Nat.0 - 1"), ProofStatus::Verified);
    assert!(matches!(recursing_on("@Nat.0"), ProofStatus::Violated(Some(_))));
}

#[test]
fn a_precondition_is_raised_at_the_call_and_names_its_clause() {
    let db = with_f(DECLARATIONS, "-> @Int", "requires(true)", "half(4)");
    let verdict = verdict(&db, "f", CheckKind::CallPre);
    assert_eq!(db.text_at(verdict.site), "half(4)");
    let CheckTarget::Precondition { callee, clause, .. } = verdict.target else { panic!() };
    assert_eq!(callee, db.function("half"));
    assert_eq!(db.text_at(clause), "requires(@Int.0 >= 2)");
}

#[test]
fn a_call_cannot_meet_its_precondition_by_its_own_postcondition() {
    let clauses = "requires(@Int.0 > 0) ensures(@Int.0 > 0)";
    let callee = function_with("fn g(@Int -> @Int)", clauses, "0");
    let db = with_f(&callee, "@Int -> @Int", "requires(true)", "g(@Int.0)");
    assert_eq!(status(&db, "f", CheckKind::CallPre), Violated);
}

#[test]
fn a_proof_from_contradictory_premises_is_vacuous() {
    let below = |bound| {
        let clauses = format!("requires(@Int.0 > 0 && @Int.0 < {bound}) ensures(@Int.result == 1)");
        with_f("", "@Int -> @Int", &clauses, "@Int.0")
    };
    assert_eq!(status(&below(2), "f", CheckKind::Ensures), Verified);
    assert_eq!(report(&below(2), "f").contradiction, None);

    let db = below(1);
    assert_eq!(status(&db, "f", CheckKind::Ensures), Vacuous);
    assert!(matches!(report(&db, "f").contradiction, Some((Contradiction::Written, _))));
}

#[test]
fn a_contradiction_that_takes_a_split_into_cases_is_found() {
    let step = "let @Int = if @Int.0 > 500 then { @Int.0 - 3 } else { @Int.0 + 2 };".repeat(20);
    let is_contradictory = |limit: &str| {
        let body = format!("{step} assume(@Int.0 < {limit}); @Int.0");
        let db = with_f("", "@Int -> @Int", "requires(@Int.0 >= 0 && @Int.0 <= 1000)", &body);
        report(&db, "f").contradiction.is_some()
    };
    assert!(is_contradictory("0 - 5"));
    assert!(!is_contradictory("41"));
}

#[test]
fn a_contradiction_in_the_ranges_of_floats_is_found_after_many_open_checks() {
    let warm = "private fn warm(@Float64 -> @Float64) requires(true)
        ensures(@Float64.result > 5.0 && @Float64.result < 30.0) effects(pure) { 6.0 }";
    let steps = "let @Int = @Int.0 / 2 + @Int.1;".repeat(10);
    let is_contradictory = |limit: &str| {
        let body = format!("{steps} assume(warm(@Float64.0) + 1.0 < {limit}); @Int.0");
        let db = with_f(warm, "@Float64, @Int, @Int -> @Int", "requires(true)", &body);
        report(&db, "f").contradiction.is_some()
    };
    assert!(is_contradictory("3.0"));
    assert!(!is_contradictory("8.0"));
}

#[test]
fn an_assumption_is_believed_and_listed() {
    let db = with_f("", "@Int -> @Int", "requires(true)", "assume(@Int.0 > 0); 7 / @Int.0");
    assert_eq!(status(&db, "f", CheckKind::DivZero), Verified);
    let assumptions = report(&db, "f").assumptions.iter().map(|&site| db.text_at(site));
    assert_eq!(Vec::from_iter(assumptions), ["assume(@Int.0 > 0)"]);

    let db = with_f("", "@Int -> @Int", "requires(true)", "assume(@Int.0 >= 0); 7 / @Int.0");
    assert_eq!(status(&db, "f", CheckKind::DivZero), Violated);
}
