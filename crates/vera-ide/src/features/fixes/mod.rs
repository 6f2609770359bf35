//! Edits that mend an error. Each is tried on a [`Speculation`], and dropped unless the error is
//! gone and no other has come.

mod arms;
mod effects;
mod requires;

use std::ops::Range;
use std::path::{Path, PathBuf};

use vera_hir::Site;
use vera_syntax::TextRange;

use super::parsed::{Parsed, indentation};
use super::trial::{self, TextEdit, edited_files};
use crate::text::line_ending;
use crate::{Cancelled, Interrupter, Location, Obligation, Snapshot, Speculation};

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

/// One file's fixes in the making.
struct Workshop<'a> {
    /// The files as they are.
    snapshot: &'a Snapshot,
    speculation: Speculation,
    path: &'a Path,
    workspace: &'a [PathBuf],
}

pub(super) fn quick_fixes(
    snapshot: &Snapshot,
    path: &Path,
    range: &Range<usize>,
    known: &[Obligation],
    find_workspace: impl FnOnce() -> Result<Vec<PathBuf>, Cancelled>,
    interrupter: &Interrupter,
) -> Result<Vec<QuickFix>, Cancelled> {
    let (effects, arms, requires) = snapshot.in_file(path, |source| {
        let requires = requires::find(source, range, known);
        (effects::find(source, range), arms::find(source, range), requires)
    })?;
    if effects.is_empty() && arms.is_empty() && requires.is_empty() {
        return Ok(Vec::new());
    }
    let path = &snapshot.normalize(path)?;
    // Only an effect spreads to other files.
    let workspace = &if effects.is_empty() { Vec::new() } else { find_workspace()? };
    let mut speculation = snapshot.speculate()?;
    speculation.set_interrupter(interrupter.clone());
    let mut workshop = Workshop { snapshot, speculation, path, workspace };
    let mut fixes = Vec::new();
    for missing in effects {
        fixes.extend(workshop.add_effects(missing)?);
    }
    for error in arms {
        fixes.extend(workshop.add_arms(error)?);
    }
    for drafts in requires {
        let mut tried = drafts.into_iter().map(|draft| workshop.add_requires(draft));
        fixes.extend(tried.find_map(Result::transpose).transpose()?);
    }
    // Two errors can have one cause.
    fixes.dedup_by(|next, first| next.edits == first.edits);
    Ok(fixes)
}

impl Workshop<'_> {
    fn with(&mut self, edits: &[TextEdit]) -> Result<Snapshot, Cancelled> {
        let files = trial::whole_files(&self.snapshot.database()?, edits);
        self.speculation.with_edits(&files)
    }

    /// The files after `edits`, unless the checker then finds a new error in one of them.
    fn checked(&mut self, edits: &[TextEdit]) -> Result<Option<Snapshot>, Cancelled> {
        let edited = self.with(edits)?;
        for path in edited_files(edits) {
            let (before, after) = (self.snapshot.check(path)?, edited.check(path)?);
            if trial::new_error(&before.diagnostics, &after.diagnostics, edits).is_some() {
                return Ok(None);
            }
        }
        Ok(Some(edited))
    }
}

impl Parsed<'_> {
    fn location(&self, range: TextRange) -> Location {
        Location::new(self.db, self.file(), range)
    }

    /// The place of `site`, if it touches `range`.
    fn touching(&self, site: Site, range: &Range<usize>) -> Option<Location> {
        let location = self.location(vera_hir::locate(self.db, site)?.1);
        touches(&location.range, range).then_some(location)
    }

    /// What to put before something that follows `sibling`: a new line, if that has its own.
    fn separator_after(&self, sibling: TextRange) -> String {
        let margin = indentation(self.text, sibling.start());
        let before = self.slice(TextRange::up_to(sibling.start())).strip_suffix(margin);
        match before.is_some_and(|before| before.ends_with(['\n', '\r'])) {
            true => [line_ending(self.text), margin].concat(),
            false => " ".to_owned(),
        }
    }
}

fn touches(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}
