use vera_ide::Diagnostic;

use crate::fixture::{MAIN, Project, function};

const SUM: &str =
    "public fn sum(@Nat -> @Int) requires(true) ensures(true) decreases(@Nat.0) effects(pure)
{ if @Nat.0 == 0 then { 0 } else { sum(@Nat.0 - 1) + @Nat.0 } }\n";

fn diagnostics(requires: &str, ensures: &str, body: &str) -> Vec<Diagnostic> {
    let text = SUM.to_owned() + &function("f(@Nat -> @Int)", requires, ensures, body);
    Project::new(&[(MAIN, &text)]).verify(MAIN).report.diagnostics
}

#[test]
fn the_offered_fuel_proves_the_claim() {
    let claim = |body: &str| diagnostics("@Nat.0 <= 5", "sum(@Nat.0) <= @Int.result", body);
    let fix = claim("15").remove(0).fix.unwrap();
    let hint = fix.split('`').nth(1).unwrap();
    assert_eq!(hint, "--@ reveal sum fuel 8");
    assert_eq!(claim(&format!("{hint}\n  15")), []);
}

#[test]
fn a_false_claim_gets_its_input_and_no_talk_of_fuel() {
    let error =
        diagnostics("true", "@Int.result >= 0 && sum(@Nat.0) <= @Int.result", "20").remove(0);
    let found = error.counterexample.unwrap();
    assert_eq!(
        (found.confirmed, found.inputs),
        (true, vec![("@Nat.0".to_owned(), "6".to_owned())])
    );
    assert!(
        error.description.ends_with("is `sum(@Nat.0) <= @Int.result`."),
        "{}",
        error.description
    );
}

#[test]
fn a_hidden_definition_is_named() {
    let warning =
        diagnostics("@Nat.0 == 0", "sum(@Nat.0) == @Int.result", "--@ hide sum\n  0").remove(0);
    assert!(!warning.is_error() && warning.description.ends_with("'sum' is hidden here."));
}
