//! The programs of `test-data` get exactly the answers that their annotations give.

use std::sync::LazyLock;

use vera_ide::{CacheMode, CacheOptions, Options};
use xtask::Summary;

/// A run refutes most near misses before the solver sees them. Under `--cache verify` the solver is
/// asked all the same, so a fact that proves a near miss is an internal error.
static RUN: LazyLock<Summary> = LazyLock::new(|| {
    let cache = tempfile::tempdir().expect("a temporary folder can be made");
    let mut options = Options::default();
    options.cache = CacheOptions::new(CacheMode::Verify, cache.path());
    xtask::corpus::run(&xtask::test_data(), options).expect("test-data can be read")
});

#[test]
fn every_program_matches_its_annotations() {
    assert!(RUN.mismatches.is_empty(), "\n{}", *RUN);
}

/// Codes that the catalogue explains and no plain `check` or `verify` reports, and why.
const UNREACHABLE: &[(&str, &str)] = &[
    ("E003", "a malformed slot reference is an unexpected token, E005, as in the reference"),
    ("E004", "a missing brace is an unexpected end of file, E005, as in the reference"),
    ("E323", "`Tuple()` does not parse as a pattern, which is E005, as in the reference"),
    ("E560", "it takes `--strict`, which the command line's tests cover"),
    ("E561", "it takes `--deny assume`, which the command line's tests cover"),
    ("E571", "it takes a solver that fails, which the command line's tests stage"),
    ("E590", "it takes `vera diff`, which has tests of its own"),
];

#[test]
fn every_explained_code_is_drawn_by_some_program() {
    let untested: Vec<_> = vera_ide::error_codes()
        .into_iter()
        .filter(|info| matches!(info.phase, "parse" | "typecheck" | "verify" | "warning"))
        .filter(|info| !info.rationale.is_empty() && !RUN.codes.contains_key(info.code))
        .map(|info| info.code)
        .filter(|code| UNREACHABLE.iter().all(|(unreachable, _)| code != unreachable))
        .collect();
    assert_eq!(untested, [""; 0]);
    for (code, reason) in UNREACHABLE {
        assert!(!RUN.codes.contains_key(code), "{code} is reported, although {reason}");
    }
}
