//! A short run of `cargo xtask edits`.

use xtask::edits::Campaign;

#[test]
fn warm_answers_equal_cold_ones_after_any_edits() {
    let campaign = Campaign { projects: 2, edits: 25, seed: 0 };
    let tally = campaign.run().unwrap_or_else(|error| panic!("{error}"));
    assert!(tally.verified > tally.edits / 2 && tally.ill_typed > 0, "\n{tally}");
    assert!(tally.reused > tally.verified / 2 && tally.reused_after_restart > 0, "\n{tally}");
}
