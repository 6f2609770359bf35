//! The programs of `test-data` get exactly the answers that their annotations give.

use std::sync::LazyLock;

use vera_ide::Options;
use xtask::Summary;

static RUN: LazyLock<Summary> = LazyLock::new(|| {
    xtask::corpus::run(&xtask::test_data(), Options::default()).expect("test-data can be read")
});

#[test]
fn every_program_matches_its_annotations() {
    assert!(RUN.mismatches.is_empty(), "\n{}", *RUN);
}
