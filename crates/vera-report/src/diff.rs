//! The report of `vera diff`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use vera_ide::{BrokenPromise, Report};

use crate::diagnostic::DiagnosticJson;
use crate::findings::FileFindings;
use crate::names::FileNames;

/// The promises that are broken, each with the name of its file.
pub struct DiffFindings {
    changes: Vec<(FileNames, BrokenPromise)>,
    /// How many files were compared.
    pub files: usize,
}

impl DiffFindings {
    /// A file below `base` is named from there.
    pub fn new(broken: Vec<BrokenPromise>, files: usize, base: &Path) -> Self {
        let named = |change: BrokenPromise| {
            let location = change.diagnostic.location.as_ref();
            let file: PathBuf = location.map_or(&change.file, |at| &at.file).clone();
            let shown = file.strip_prefix(base).unwrap_or(&file).to_owned();
            (FileNames::new(&shown, &shown, file), change)
        };
        Self { changes: broken.into_iter().map(named).collect(), files }
    }

    /// The same as errors, for the formats that list diagnostics.
    pub fn into_errors(self) -> Vec<FileFindings> {
        let as_error = |(names, change): (FileNames, BrokenPromise)| FileFindings {
            names,
            report: Report::checked(vec![change.diagnostic]),
            slots: None,
        };
        self.changes.into_iter().map(as_error).collect()
    }

    /// Whether every promise is kept.
    pub fn is_ok(&self) -> bool {
        self.changes.is_empty()
    }
}

/// Whether the new version keeps every promise, and each that it does not.
#[derive(Serialize)]
pub struct DiffJson<'a> {
    ok: bool,
    changes: Vec<ChangeJson<'a>>,
    files: usize,
}

impl<'a> DiffJson<'a> {
    pub fn new(findings: &'a DiffFindings) -> Self {
        let changes = findings.changes.iter().map(|(names, change)| ChangeJson::new(names, change));
        Self { ok: findings.is_ok(), changes: changes.collect(), files: findings.files }
    }
}

#[derive(Serialize)]
pub(crate) struct ChangeJson<'a> {
    kind: &'static str,
    function: Option<&'a str>,
    clause: Option<&'a str>,
    #[serde(flatten)]
    diagnostic: DiagnosticJson<'a>,
}

impl<'a> ChangeJson<'a> {
    pub(crate) fn new(names: &'a FileNames, change: &'a BrokenPromise) -> Self {
        Self {
            kind: change.kind.as_str(),
            function: change.function.as_deref(),
            clause: change.clause.as_deref(),
            diagnostic: DiagnosticJson::new(names, &change.diagnostic).brief(),
        }
    }
}
