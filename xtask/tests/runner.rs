//! The corpus runner fails when it should.

use std::fs;

use vera_ide::Options;

/// The mismatches of a folder of `files`, without their details.
fn mismatches(files: &[(&str, &str)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let summary = xtask::corpus::run(folder.path(), Options::default()).unwrap();
    let brief = |it: &xtask::Mismatch| {
        format!("{}: {}", it.line, it.message.split_once("`: ").map_or(&*it.message, |it| it.0))
            .replace('`', "")
    };
    summary.mismatches.iter().map(brief).collect()
}

fn function(body: &str) -> String {
    format!("public fn f(@Int -> @Int) requires(true) ensures(true) effects(pure)\n{body}\n")
}

fn checked(body: &str) -> Vec<String> {
    mismatches(&[("test-data/check/a.vera", &function(body))])
}

fn verified(body: &str) -> Vec<String> {
    mismatches(&[("test-data/verify/a.vera", &function(body))])
}

const NONE: [&str; 0] = [];

#[test]
fn diagnostics_and_annotations_must_pair_off() {
    assert_eq!(checked("{ true } -- error: E121"), NONE);
    assert_eq!(checked("{ true }"), ["2: unexpected error: E121"]);
    assert_eq!(checked("{ 1 } -- error: E121"), ["2: missing error: E121"]);
    assert_eq!(checked("{ true } -- error: E121; error: E121"), ["2: missing error: E121"]);
    assert_eq!(checked("{ ? }"), ["2: unexpected warning: W001"]);
    assert_eq!(
        checked("{ true }\n-- error: E121"),
        ["2: unexpected error: E121", "3: missing error: E121"]
    );
}

#[test]
fn what_is_not_proved_must_be_annotated() {
    assert_eq!(verified("{ 1 / @Int.0 } -- violated: div_zero"), NONE);
    assert_eq!(verified("{ 1 / @Int.0 } -- violated: div_zero; error: E526"), NONE);
    assert_eq!(verified("{ 1 / @Int.0 }"), ["2: unexpected violated: div_zero"]);
    assert_eq!(
        verified("{ 1 / @Int.0 } -- verified: div_zero"),
        ["2: missing verified: div_zero", "2: unexpected violated: div_zero"]
    );
    assert_eq!(verified("{ assume(@Int.0 > 0); 1 }"), ["2: unexpected warning: W003"]);
    assert_eq!(verified("{ @Int.0 + 1 }"), NONE);
}

#[test]
fn programs_under_check_are_not_verified() {
    assert_eq!(checked("{ 1 / @Int.0 }"), NONE);
}

#[test]
fn an_imported_module_is_annotated_once() {
    let library = format!("module lib;\n{}", function("{ true } -- error: E121"));
    let files =
        [("test-data/check/lib.vera", &*library), ("test-data/check/main.vera", "import lib;")];
    assert_eq!(mismatches(&files), NONE);
}

#[test]
fn elsewhere_only_annotated_programs_are_compared() {
    assert_eq!(mismatches(&[("a.vera", &function("{ true }"))]), NONE);
    let annotated = function("{ 1 } -- error: E121");
    assert_eq!(mismatches(&[("a.vera", &annotated)]), ["2: missing error: E121"]);
}

#[test]
fn a_folder_without_programs_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let outcome = xtask::corpus::run(folder.path(), Options::default());
    assert!(matches!(outcome, Err(xtask::corpus::Error::NoPrograms(_))));
}

#[test]
fn every_cache_mode_is_run_and_only_use_replays() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.vera"), function("{ 1 / @Int.0 }")).unwrap();
    let summary = xtask::corpus::run_in_every_mode(folder.path(), Options::default()).unwrap();
    assert_eq!(summary.mismatches, []);
    let solved =
        summary.modes.iter().map(|(mode, _, stats)| (mode.as_str(), stats.functions_solved));
    assert_eq!(Vec::from_iter(solved), [("refresh", 1), ("use", 0), ("verify", 1)]);
}
