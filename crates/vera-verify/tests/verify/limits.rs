//! Past a limit the verifier knows less, never more, and the verdict names the cause.

use vera_fixture::{Fixture, function_with};
use vera_verify::{Advice, CheckKind, Limit, MissingDefinition};

use crate::support::Status::{Deferred, Verified, Violated};
use crate::support::{report, status, verdict, with_f};

#[test]
fn a_string_past_the_limit_is_an_unknown_value() {
    let with_bytes = |count| {
        let clauses = "ensures(string_starts_with(@String.result, \"aa\"))";
        with_f("", "@Ordering -> @String", clauses, &format!("\"{}\"", "a".repeat(count)))
    };
    let within = with_bytes(2_000);
    assert_eq!(status(&within, "f", CheckKind::Ensures), Verified);
    assert_eq!(verdict(&within, "f", CheckKind::Ensures).limit, None);

    let past = with_bytes(2_001);
    assert_eq!(status(&past, "f", CheckKind::Ensures), Deferred);
    assert_eq!(verdict(&past, "f", CheckKind::Ensures).limit, Some(Limit::StringLength));
}

#[test]
fn only_the_first_open_checks_of_a_function_are_searched_for_a_failing_input() {
    let claim = |length| format!("ensures(string_length(@String.result) > {length}) ");
    // Each is stronger than those before it, so none follows from them.
    let clauses: String = (0..21).map(claim).collect();
    let db = with_f("", "@String -> @String", &clauses, "url_encode(@String.0)");
    let limits = Vec::from_iter(report(&db, "f").verdicts.iter().map(|verdict| verdict.limit));
    assert_eq!(limits[..20], [None; 20]);
    assert_eq!(limits[20..], [Some(Limit::ExplainedFailures)]);
}

/// `f` claims that `depth(n)` is `result`, where `n` is 3.
fn claiming_depth(result: u32, hint: &str) -> Fixture {
    let body = "if @Nat.0 == 0 then { 0 } else { 1 + depth(@Nat.0 - 1) }";
    let depth = function_with("fn depth(@Nat -> @Int)", "requires(true) decreases(@Nat.0)", body);
    let clauses = format!("requires(@Nat.0 == 3) ensures(depth(@Nat.0) == {result})");
    with_f(&depth, "@Nat -> @Int", &clauses, &format!("{hint}\n 0"))
}

#[test]
fn a_recursive_definition_is_unfolded_as_far_as_its_fuel() {
    let db = claiming_depth(3, "");
    assert_eq!(status(&db, "f", CheckKind::Ensures), Deferred);
    let advice = &verdict(&db, "f", CheckKind::Ensures).explanation.advice;
    let Some(Advice::MoreFuel(function, fuel)) = *advice else { panic!("{advice:?}") };
    assert_eq!(function, db.function("depth"));

    let hint = format!("--@ reveal depth fuel {fuel}");
    assert_eq!(status(&claiming_depth(3, &hint), "f", CheckKind::Ensures), Verified);
    assert_eq!(status(&claiming_depth(4, &hint), "f", CheckKind::Ensures), Violated);
}

#[test]
fn a_hidden_definition_is_named_as_what_the_proof_lacks() {
    let db = claiming_depth(3, "--@ hide depth");
    let hidden = MissingDefinition::Hidden(db.function("depth"));
    let explanation = &verdict(&db, "f", CheckKind::Ensures).explanation;
    // Without the hint the claim would still lack fuel, so removing it is not offered.
    assert_eq!((explanation.missing_definition, &explanation.advice), (Some(hidden), &None));
}
