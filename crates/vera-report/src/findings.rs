//! What checking or verifying several files found.
//!
//! A finding in a module that several files import is in each of their reports. It is assigned to
//! one of them here, so that a run shows it once.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use vera_ide::{Diagnostic, LeftOut, Report, SlotEnvironment, SolverStats};

use crate::names::FileNames;

/// All that one run of `check` or `verify` found.
pub struct Findings {
    pub files: Vec<FileFindings>,
    /// What the search of the folders passed over.
    pub left_out: Vec<LeftOut>,
    /// Whether the user named one file, whose report then has the reference's shape.
    pub is_single: bool,
    /// How many modules were verified, if any of them was verified as an import.
    pub modules: Option<usize>,
    /// `None` unless they were asked for.
    pub stats: Option<SolverStats>,
}

/// What was found in one file and in its imports.
pub struct FileFindings {
    pub names: FileNames,
    pub report: Report,
    /// `None` unless they were asked for.
    pub slots: Option<Vec<SlotEnvironment>>,
}

/// What makes two diagnostics the same finding: the file, range, code and description.
type Identity<'a> = (&'a Path, Range<usize>, Option<&'static str>, &'a str);

impl Findings {
    /// Whether no file has an error.
    pub fn is_ok(&self) -> bool {
        self.files.iter().all(|file| file.report.is_ok())
    }

    /// The file, if the user named just one.
    pub fn single(&self) -> Option<&FileFindings> {
        self.files.first().filter(|_| self.is_single)
    }

    /// Each diagnostic that `is_shown` accepts, once, with the file that it is assigned to.
    pub fn distinct(
        &self,
        is_shown: impl Fn(&FileFindings, &Diagnostic) -> bool,
    ) -> impl Iterator<Item = (&FileFindings, &Diagnostic)> {
        let files = self.files.iter().zip(self.assign_to_files(is_shown));
        files.flat_map(|(file, shown)| shown.into_iter().map(move |diagnostic| (file, diagnostic)))
    }

    /// For each file, the diagnostics that are assigned to it, warnings first.
    ///
    /// A finding is assigned to the file that it lies in, if that file's report has it. Otherwise
    /// it is assigned to the first importer.
    pub(crate) fn assign_to_files(
        &self,
        is_shown: impl Fn(&FileFindings, &Diagnostic) -> bool,
    ) -> Vec<Vec<&Diagnostic>> {
        let mut assigned = HashSet::new();
        for file in &self.files {
            let own = file.report.diagnostics.iter().filter(|it| !is_imported(file, it));
            assigned.extend(own.filter(|it| is_shown(file, it)).filter_map(identity));
        }
        let mut by_file = Vec::new();
        for file in &self.files {
            let is_shown_elsewhere = |diagnostic| {
                is_imported(file, diagnostic)
                    && identity(diagnostic).is_some_and(|identity| assigned.contains(&identity))
            };
            let mut shown = Vec::from_iter(file.report.warnings().chain(file.report.errors()));
            shown.retain(|it| is_shown(file, it) && !is_shown_elsewhere(it));
            assigned.extend(shown.iter().copied().filter_map(identity));
            by_file.push(shown);
        }
        by_file
    }
}

fn is_imported(file: &FileFindings, diagnostic: &Diagnostic) -> bool {
    diagnostic.location.as_ref().is_some_and(|at| file.names.is_import(at))
}

fn identity(diagnostic: &Diagnostic) -> Option<Identity<'_>> {
    let at = diagnostic.location.as_ref()?;
    Some((&at.file, at.range.clone(), diagnostic.code, &diagnostic.description))
}
