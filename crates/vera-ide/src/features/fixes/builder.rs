//! What the kinds of fix share: a copy of the files on which each is tried, and a few look-ups.

use std::ops::Range;
use std::path::{Path, PathBuf};

use vera_db::check::check_file;
use vera_db::{Cancelled, DbSnapshot};
use vera_diagnostics::Location;
use vera_diagnostics::text::line_ending;
use vera_hir::Site;
use vera_syntax::TextRange;

use crate::features::edits::{self, TextEdit, edited_files};
use crate::features::parsed::{ParsedFile, indentation};
use crate::speculation::ScratchFiles;

/// A checked way to remove an error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuickFix {
    /// What it does, as plain text.
    pub title: String,
    /// Where the error that it removes is reported.
    pub error: Location,
    /// To be made together. They may be in several files.
    pub edits: Vec<TextEdit>,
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
        let edited = self.with_edits(edits)?;
        for path in edited_files(edits) {
            let (before, after) = (check_file(self.snapshot, path)?, check_file(&edited, path)?);
            if edits::new_error(&before.diagnostics, &after.diagnostics, edits).is_some() {
                return Ok(None);
            }
        }
        Ok(Some(edited))
    }
}

impl ParsedFile<'_> {
    pub(super) fn location(&self, range: TextRange) -> Location {
        Location::new(self.db, self.file(), range)
    }

    /// The place of `site`, if it touches `range`.
    pub(super) fn touching(&self, site: Site, range: &Range<usize>) -> Option<Location> {
        let location = self.location(vera_hir::locate(self.db, site)?.1);
        if touches(&location.range, range) { Some(location) } else { None }
    }

    /// What to put before something that follows `sibling`: a new line, if that has its own.
    pub(super) fn separator_after(&self, sibling: TextRange) -> String {
        let margin = indentation(self.text, sibling.start());
        let before = self.slice(TextRange::up_to(sibling.start())).strip_suffix(margin);
        if before.is_some_and(|before| before.ends_with(['\n', '\r'])) {
            [line_ending(self.text), margin].concat()
        } else {
            " ".to_owned()
        }
    }
}

pub(super) fn touches(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}
