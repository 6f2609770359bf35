//! A failed proof names its cause, and each hint that it offers proves the check.

use vera_fixture::{Fixture, function, function_with};
use vera_smt::Budget;
use vera_types::Builtin;
use vera_verify::MeasureChange::{GoesBelowZero, Rises, StaysLevel};
use vera_verify::{Advice, CheckKind, Explanation, ProofStatus, Unknown};

use crate::support::Status::{Deferred, Verified, Violated};
use crate::support::{program, report, status, verdict, with_f};

fn of_ensures(db: &Fixture) -> &Explanation {
    &verdict(db, "f", CheckKind::Ensures).explanation
}

#[test]
fn a_measure_that_a_run_fails_is_an_error_at_the_call_that_fails_it() {
    let cases = [
        ("f(@Int.0 + 2)", Rises, (1, 3)),
        ("f(@Int.0)", StaysLevel, (1, 1)),
        ("f(@Int.0 - 3)", GoesBelowZero, (1, -2)),
    ];
    for (call, change, values) in cases {
        let body = format!(
            "if @Int.0 <= 0 then {{ 0 }} else {{ if @Int.0 > 100 then {{ f(@Int.0 - 1) }} else {{ {call} }} }}"
        );
        let db = with_f("", "@Int -> @Int", "requires(true) decreases(@Int.0)", &body);
        assert_eq!(status(&db, "f", CheckKind::Decreases), Violated);
        let fault = verdict(&db, "f", CheckKind::Decreases).explanation.measure.as_deref().unwrap();
        assert_eq!(db.text_at(fault.call), call);
        assert_eq!((fault.change, fault.values), (change, Some(values)));
    }
}

#[test]
fn a_measure_that_no_run_fails_is_a_warning_that_says_what_is_not_proved() {
    let cases = [
        ("true", Rises),
        ("@Int.result <= @Int.0", StaysLevel),
        ("@Int.result < @Int.0", GoesBelowZero),
    ];
    for (promise, change) in cases {
        let clauses = format!("requires(@Int.0 > 0) ensures({promise})");
        let less = function_with("fn less(@Int -> @Int)", &clauses, "@Int.0 - 1");
        let body = "if @Int.0 <= 0 then { 0 } else { f(less(@Int.0)) }";
        let db = with_f(&less, "@Int -> @Int", "requires(true) decreases(@Int.0)", body);
        assert_eq!(status(&db, "f", CheckKind::Decreases), Deferred);
        let fault = verdict(&db, "f", CheckKind::Decreases).explanation.measure.as_deref().unwrap();
        assert_eq!(db.text_at(fault.call), "f(less(@Int.0))");
        assert_eq!((fault.change, fault.values), (change, None));
    }
}

#[test]
fn a_weak_callee_is_named_with_the_hint_that_reveals_it() {
    let callees = function("fn padded(@String -> @String)", "string_concat(@String.0, \"!\")")
        + &function("fn unrelated(@String -> @Int)", "1");
    let with_hint = |hint| {
        let body = format!("{hint}\n unrelated(@String.0); padded(@String.0)");
        with_f(&callees, "@String -> @String", "ensures(string_length(@String.result) > 0)", &body)
    };
    let db = with_hint("");
    assert_eq!(status(&db, "f", CheckKind::Ensures), Deferred);
    assert_eq!(of_ensures(&db).advice, Some(Advice::Reveal([db.function("padded")].into())));
    assert_eq!(status(&with_hint("--@ reveal padded"), "f", CheckKind::Ensures), Verified);
}

#[test]
fn a_weak_callee_that_cannot_be_revealed_is_named_without_a_hint() {
    let callee = "public fn greeting(-> @String) requires(true) effects(<IO>) { \"hi\" }";
    let f = "public fn f(-> @String) ensures(string_length(@String.result) > 0) effects(<IO>) {
        greeting()
    }";
    let db = program(&format!("{callee}\n{f}"));
    assert_eq!(*of_ensures(&db).unknowns, [Unknown::Callee(db.function("greeting"))]);
    assert_eq!(of_ensures(&db).advice, None);
}

#[test]
fn the_built_in_that_a_claim_depends_on_is_named() {
    let clauses = "ensures(string_length(@String.result) <= string_length(@String.0))";
    let body = r#"url_encode(@String.0); result_unwrap_or(regex_replace(@String.0, "z+", ""), "")"#;
    let db = with_f("", "@String -> @String", clauses, body);
    assert_eq!(*of_ensures(&db).unknowns, [Unknown::UnmodelledBuiltin(Builtin::RegexReplace)]);
}

#[test]
fn removing_a_hint_is_offered_where_that_proves_the_claim() {
    let one = function("fn one(-> @Int)", "1");
    let db = with_f(&one, "-> @Int", "ensures(@Int.result == one())", "--@ hide one\n 1");
    assert_eq!(of_ensures(&db).advice, Some(Advice::StopHiding(db.function("one"))));
}

#[test]
fn the_arm_that_spends_the_budget_is_named() {
    let cube = |slot| format!("@Nat.{slot} * @Nat.{slot} * @Nat.{slot}");
    let hard = format!("{{ {} + {} != {} }}", cube(0), cube(1), cube(2));
    let body = format!("if @Nat.0 == 0 || @Nat.1 == 0 then {{ true }} else {hard}");
    let mut db = with_f("", "@Nat, @Nat, @Nat -> @Bool", "ensures(@Bool.result)", &body);
    db.set_budget(Budget::from_timeout_ms(1_000));
    assert!(matches!(verdict(&db, "f", CheckKind::Ensures).status, ProofStatus::GaveUp(_)));
    assert!(hard.contains(db.text_at(of_ensures(&db).arm.unwrap())));
}

#[test]
fn a_contradiction_is_blamed_on_the_callee_whose_contract_makes_it() {
    let with_limit = |value| {
        let callees = function_with("fn sound(-> @Int)", "ensures(@Int.result > 0)", "1")
            + &function_with("fn limit(-> @Int)", "ensures(@Int.result <= 100)", value);
        with_f(&callees, "-> @Int", "ensures(@Int.result <= limit())", "min(sound(), limit())")
    };
    let db = with_limit("128");
    assert_eq!(report(&db, "f").contradicting_callee, Some(db.function("limit")));
    assert_eq!(report(&with_limit("100"), "f").contradiction, None);
}

#[test]
fn the_premises_of_a_large_function_are_still_found_to_contradict() {
    let between = |bounds| {
        let steps = "let @Int = (@Int.0 + 7) % 1000003;\n".repeat(300);
        let db = with_f("", "@Int, @Int -> @Int", bounds, &format!("{steps} 0"));
        report(&db, "f").contradiction.is_some()
    };
    assert!(between("requires(@Int.0 < @Int.1) requires(@Int.1 < @Int.0 + 1)"));
    assert!(!between("requires(@Int.0 < @Int.1) requires(@Int.1 < @Int.0 + 2)"));
}

#[test]
fn a_measure_that_only_one_input_fails_is_confirmed_on_the_model() {
    let body = "if @Int.0 > 0 && @Int.0 * 3 == 370368 then { f(@Int.0 + 1) } else { 0 }";
    let db = with_f("", "@Int -> @Int", "requires(true) decreases(@Int.0)", body);
    let fault = verdict(&db, "f", CheckKind::Decreases).explanation.measure.as_deref().unwrap();
    assert_eq!(fault.values, Some((123_456, 123_457)));
}

#[test]
fn hiding_a_definition_is_offered_where_the_budget_goes_on_it() {
    let costly = function("fn costly(@Float64 -> @Bool)", "@Float64.0 * @Float64.0 == 0.7");
    let with_hint = |hint| {
        let clauses = "requires(costly(@Float64.0) && @Nat.0 <= @Nat.1 && @Nat.1 < 1000)
            ensures(@Nat.0 * @Nat.0 * @Nat.0 <= @Nat.1 * @Nat.1 * @Nat.1)";
        let mut db = with_f(&costly, "@Float64, @Nat, @Nat -> @Int", clauses, hint);
        db.set_budget(Budget::from_timeout_ms(2_000));
        db
    };
    let db = with_hint("0");
    assert_eq!(of_ensures(&db).advice, Some(Advice::Hide(db.function("costly"))));
    assert_eq!(status(&with_hint("--@ hide costly\n 0"), "f", CheckKind::Ensures), Verified);
}
