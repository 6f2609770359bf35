//! Checking any program ends without an internal error, in located diagnostics that depend neither
//! on the text that the files held before nor on their layout.

use std::num::NonZeroUsize;

use vera_ide::{Change, Dump, Host, Options, Report};

/// Starts an imported module, whose name is the rest of the line.
const MODULE: &str = "\n-- module ";
const MAIN: &str = "/no such folder/main.vera";

pub(crate) fn check(input: &str) {
    let mut files = input.split(MODULE);
    let text = files.next().unwrap_or_default();
    let mut modules = Change::new();
    for (name, text) in files.filter_map(|file| file.split_once('\n')) {
        if name != "main" && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            modules.set_text(MAIN.replace("main", name), text);
        }
    }
    let mut options = Options::default();
    options.jobs = NonZeroUsize::MIN;
    let mut host = Host::new(options);
    host.apply(modules);

    let cold = report(&mut host, text);
    let snapshot = host.snapshot();
    if let Err(refusal) = snapshot.dump(MAIN, Dump::AstJson).unwrap() {
        assert_is_sane(&refusal);
    }
    match snapshot.format(MAIN).unwrap() {
        Ok(formatted) => assert_eq!(codes(&report(&mut host, &formatted.text)), codes(&cold)),
        Err(_) => _ = report(&mut host, &text[..text.floor_char_boundary(text.len() / 2)]),
    }
    assert_eq!(report(&mut host, text), cold);
}

fn report(host: &mut Host, text: &str) -> Report {
    let mut change = Change::new();
    change.set_text(MAIN, text);
    host.apply(change);
    let report = host.snapshot().check(MAIN).unwrap();
    assert_is_sane(&report);
    report
}

fn assert_is_sane(report: &Report) {
    for diagnostic in &report.diagnostics {
        assert_ne!(diagnostic.code, Some("E699"), "{}", diagnostic.description);
        assert!(diagnostic.code.is_none() || diagnostic.location.is_some(), "{diagnostic:?}");
        let related = diagnostic.related.iter().map(|related| &related.location);
        for location in diagnostic.location.iter().chain(related) {
            assert_eq!(location.text().len(), location.range.len(), "{diagnostic:?}");
        }
    }
}

/// Those of the errors, each once.
fn codes(report: &Report) -> Vec<&'static str> {
    let mut codes: Vec<_> = report.errors().filter_map(|error| error.code).collect();
    codes.sort_unstable();
    codes.dedup();
    codes
}
