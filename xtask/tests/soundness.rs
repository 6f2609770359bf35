//! A short run of `cargo xtask soundness`.

use xtask::soundness::Campaign;

#[test]
fn nothing_proved_fails_when_run() {
    // The budget is the deadline too, which a busy machine would miss if it were much shorter.
    let campaign = Campaign { programs: 200, seed: 0, timeout_ms: 1_000, findings: 1, jobs: None };
    let tally = campaign.run(|finding| println!("{finding}"));
    assert!(tally.passed(), "\n{tally}");
    // A run that proved little, or saw little fail, would show nothing.
    assert!(tally.proved > 2 * tally.programs, "\n{tally}");
    assert!(tally.failed.values().sum::<u64>() > tally.programs, "\n{tally}");
    assert!(tally.accepted_mutants > 0 && tally.refused_mutants > 0, "\n{tally}");
    assert!(tally.failed.len() >= 7, "\n{tally}");
}
