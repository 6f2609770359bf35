//! What the kinds of fix share: a copy of the files on which each is tried, and a few look-ups.

use std::ops::Range;
use std::path::{Path, PathBuf};

use vera_db::check::check_file;
use vera_db::{Cancelled, DbSnapshot};
use vera_diagnostics::{Diagnostic, Location};
use vera_hir::Site;

use crate::features::edits::{self, TextEdit, edited_files};
use crate::features::parsed::ParsedFile;
use crate::speculation::ScratchFiles;

/// A checked way to remove an error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuickFix {
    /// What it mends.
    pub kind: FixKind,
    /// False if another fix for the same error is as likely, so that a person should choose.
    pub is_preferred: bool,
    /// What it does, as plain text.
    pub title: String,
    /// Where the error that it removes is reported.
    pub error: Location,
    /// To be made together. They may be in several files.
    pub edits: Vec<TextEdit>,
}

/// What a [`QuickFix`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FixKind {
    /// Imports a name that is not in scope.
    Import,
    /// Replaces such a name by one that is spelled nearly the same.
    Spelling,
    /// Adds an effect to a row.
    Effect,
    /// Adds arms to a `match`.
    Arms,
    /// Adds a precondition, and so narrows what the function promises.
    Requires,
    /// Gives helpers the clauses that a proof needs.
    InferredContracts,
}

impl QuickFix {
    pub(super) fn new(kind: FixKind, title: String, error: Location, edits: Vec<TextEdit>) -> Self {
        Self { kind, is_preferred: true, title, error, edits }
    }
}

/// Builds the fixes for one file, and tries each.
pub(super) struct FixBuilder<'a> {
    /// The files as they are.
    pub(super) snapshot: &'a DbSnapshot,
    pub(super) speculation: ScratchFiles,
    pub(super) path: &'a Path,
    pub(super) workspace: &'a [PathBuf],
}

impl FixBuilder<'_> {
    pub(super) fn with_edits(&mut self, edits: &[TextEdit]) -> Result<DbSnapshot, Cancelled> {
        let files = edits::whole_files(&self.snapshot.database()?, edits);
        self.speculation.with_edits(&files)
    }

    /// The files after `edits`, unless the checker then finds a new error in one of them.
    pub(super) fn checked(&mut self, edits: &[TextEdit]) -> Result<Option<DbSnapshot>, Cancelled> {
        self.checked_except(edits, |_| false)
    }

    /// The same, where the errors that `is_tolerated` are only ones that the old error had hidden.
    pub(super) fn checked_except(
        &mut self,
        edits: &[TextEdit],
        is_tolerated: impl Fn(&Diagnostic) -> bool,
    ) -> Result<Option<DbSnapshot>, Cancelled> {
        let edited = self.with_edits(edits)?;
        for path in edited_files(edits) {
            let [mut before, mut after] =
                [check_file(self.snapshot, path)?, check_file(&edited, path)?];
            // The uses of one missing import are merged, so those errors come and go by themselves.
            for report in [&mut before, &mut after] {
                report.diagnostics.retain(|it| it.missing_name.is_none() && !is_tolerated(it));
            }
            if edits::new_error(&before.diagnostics, &after.diagnostics, edits).is_some() {
                return Ok(None);
            }
        }
        Ok(Some(edited))
    }
}

impl ParsedFile<'_> {
    /// The place of `site`, if it touches `range`.
    pub(super) fn touching(&self, site: Site, range: &Range<usize>) -> Option<Location> {
        let location = self.location(vera_hir::locate(self.db, site)?.1);
        if touches(&location.range, range) { Some(location) } else { None }
    }
}

pub(super) fn touches(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}
