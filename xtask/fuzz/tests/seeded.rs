//! The fuzzer's properties on this project's own files, and on seeded grafts between them.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use vera_fuzz::Target;
use walkdir::WalkDir;

/// Longer files are slow, and find no more.
const MAX_BYTES: usize = 4096;

fn folder(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn seeds(extension: &str) -> Vec<String> {
    let files = WalkDir::new(folder("../../test-data")).sort_by_file_name().into_iter();
    let paths = files.map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == extension));
    let texts = paths.map(|path| std::fs::read_to_string(path).unwrap());
    texts.filter(|text| text.len() <= MAX_BYTES).collect()
}

fn survives(target: Target, extension: &str, cases: u64) {
    let seeds = seeds(extension);
    for case in 0..cases {
        let mut rng = Rng::with_seed(case);
        let mut text = rng.choice(&seeds).unwrap().clone();
        for _ in 0..rng.u8(1..4) {
            text = target.graft(&text, rng.choice(&seeds).unwrap(), rng.u64(..));
        }
        assert!(std::panic::catch_unwind(|| target.check(&text)).is_ok(), "{text}");
    }
}

#[test]
fn parser() {
    survives(Target::Parser, "vera", 200);
}

#[test]
fn formatter() {
    survives(Target::Formatter, "vera", 100);
}

#[test]
fn checker() {
    survives(Target::Checker, "vera", 40);
}

#[test]
fn sl() {
    survives(Target::Sl, "sl", 100);
}

#[test]
fn smt2() {
    survives(Target::Smt2, "smt2", 200);
}

#[test]
fn prover() {
    survives(Target::Prover, "sl", 20);
}

#[test]
fn most_grafts_change_a_program_and_many_leave_it_well_formed() {
    let text = include_str!("../../../crates/vera-syntax/tests/syntax/tour.vera");
    let grafts = (0..100).map(|seed| Target::Checker.graft(text, text, seed));
    let changed: Vec<_> = grafts.filter(|graft| graft != text).collect();
    let parsed = changed.iter().filter(|graft| vera_syntax::parse(graft).errors().is_empty());
    assert!(changed.len() > 50 && parsed.count() > 25);
}

/// The targets are outside the workspace, so they may hold nothing that could go stale unseen.
#[test]
fn each_target_only_names_its_properties() {
    use Target::{Checker, Formatter, Parser, Prover, Sl, Smt2};
    for target in [Parser, Formatter, Checker, Sl, Smt2, Prover] {
        let path = format!(".targets/src/bin/{target:?}.rs").to_lowercase();
        let source = std::fs::read_to_string(folder(&path)).unwrap();
        assert_eq!(source, format!("#![no_main]\nvera_fuzz::target!({target:?});\n"));
    }
}
