//! The audit of the separation-logic prover, on this project's own problems.

#[test]
fn no_proved_mutant_has_a_countermodel() {
    let audit = xtask::mutants::run(&xtask::test_data().join("entail"), 8, 1000).unwrap();
    assert!(audit.contradictions.is_empty(), "{audit}");
    assert!(audit.valid > 0 && audit.invalid > 0, "{audit}");
}
