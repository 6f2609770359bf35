//! Gives each finding in a module that several files import to one report, so a run shows it once.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use vera_ide::Diagnostic;

use super::{FileFindings, Findings};

/// What makes two diagnostics the same finding.
type Identity<'a> = (&'a Path, Range<usize>, Option<&'static str>, &'a str);

/// For each file, the diagnostics that are its to show, warnings first.
///
/// A finding belongs to the file that it lies in, if that file's report has it. Otherwise it
/// belongs to the first importer.
pub(crate) fn by_file(
    findings: &Findings,
    is_shown: impl Fn(&FileFindings, &Diagnostic) -> bool,
) -> Vec<Vec<&Diagnostic>> {
    let mut taken = HashSet::new();
    for file in &findings.files {
        let own = file.report.diagnostics.iter().filter(|it| !is_imported(file, it));
        taken.extend(own.filter(|it| is_shown(file, it)).filter_map(identity));
    }
    let mut by_file = Vec::new();
    for file in &findings.files {
        let is_taken = |it| identity(it).is_some_and(|identity| taken.contains(&identity));
        let mut shown = Vec::from_iter(file.report.warnings().chain(file.report.errors()));
        shown.retain(|it| is_shown(file, it) && !(is_imported(file, it) && is_taken(it)));
        taken.extend(shown.iter().copied().filter_map(identity));
        by_file.push(shown);
    }
    by_file
}

/// As [`by_file`], in one sequence.
pub(super) fn distinct(
    findings: &Findings,
    is_shown: impl Fn(&FileFindings, &Diagnostic) -> bool,
) -> impl Iterator<Item = (&FileFindings, &Diagnostic)> {
    let files = findings.files.iter().zip(by_file(findings, is_shown));
    files.flat_map(|(file, shown)| shown.into_iter().map(move |diagnostic| (file, diagnostic)))
}

fn is_imported(file: &FileFindings, diagnostic: &Diagnostic) -> bool {
    diagnostic.location.as_ref().is_some_and(|at| file.names.is_import(at))
}

fn identity(diagnostic: &Diagnostic) -> Option<Identity<'_>> {
    let at = diagnostic.location.as_ref()?;
    Some((&at.file, at.range.clone(), diagnostic.code, &diagnostic.description))
}
