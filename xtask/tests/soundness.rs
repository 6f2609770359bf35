//! A short run of `cargo xtask soundness`.

use xtask::soundness::Campaign;

#[test]
fn nothing_proved_fails_when_run() {
    let campaign =
        Campaign { programs: 150, seed: 0, timeout_ms: Campaign::TIMEOUT_MS, findings: 1 };
    let tally = campaign.run();
    assert!(tally.passed(), "\n{tally}");
    // A run that proved little, or saw little fail, would show nothing.
    assert!(tally.proved > 2 * tally.programs, "\n{tally}");
    assert!(tally.failed.values().sum::<u64>() > tally.programs, "\n{tally}");
    assert!(tally.failed.len() >= 7, "\n{tally}");
}
