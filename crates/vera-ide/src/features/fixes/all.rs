//! Makes every preferred fix in some files, on a copy, until none is left.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use vera_db::{Cancelled, DbSnapshot, check, driver};
use vera_diagnostics::{Location, Obligation, Policy};

use super::builder::touches;
use super::{QuickFix, local_fixes};
use crate::features::edits::{self, TextEdit};
use crate::speculation::{FileEdit, ScratchFiles};

/// One fix can bring another to light, as a new `requires` does in each caller.
const MAX_ROUNDS: usize = 64;

/// What [`fix_all`](crate::Speculation::fix_all) did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fixed {
    /// The new text of each file that changed.
    pub edits: Vec<FileEdit>,
    /// In the order in which they were made.
    pub applied: Vec<AppliedFix>,
}

/// One fix that was made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AppliedFix {
    /// What it did, as plain text.
    pub title: String,
    /// Where its error was, in the text that the fixes before it had left.
    pub error: Location,
}

pub(crate) fn fix_all(
    scratch: &mut ScratchFiles,
    files: &[PathBuf],
    may_add_requires: bool,
) -> Result<Fixed, Cancelled> {
    let mut texts: IndexMap<PathBuf, FileEdit> = IndexMap::new();
    let mut applied = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let snapshot =
            scratch.with_edits(&Vec::from_iter(texts.values().cloned()))?.for_run(files)?;
        let mut edits: Vec<TextEdit> = Vec::new();
        for path in files {
            // Each was checked alone. Names come first, since the other fixes depend on them.
            let mut fixes = preferred_fixes(&snapshot, scratch, path, may_add_requires)?;
            let first_kind = fixes.first().map(|fix| fix.kind);
            fixes.retain(|fix| Some(fix.kind) == first_kind);
            for fix in fixes {
                if fix.edits.iter().all(|edit| edits.iter().all(|made| !collide(edit, made))) {
                    edits.extend(fix.edits);
                    applied.push(AppliedFix { title: fix.title, error: fix.error });
                }
            }
        }
        if edits.is_empty() {
            break;
        }
        edits.sort_by_key(|edit| (edit.location.file.clone(), edit.location.range.start));
        let edited = edits::whole_files(&snapshot.database()?, &edits);
        texts.extend(edited.into_iter().map(|file| (file.path.clone(), file)));
    }
    Ok(Fixed { edits: texts.into_values().collect(), applied })
}

fn preferred_fixes(
    snapshot: &DbSnapshot,
    scratch: &ScratchFiles,
    path: &Path,
    may_add_requires: bool,
) -> Result<Vec<QuickFix>, Cancelled> {
    let report = if may_add_requires {
        driver::verify(snapshot, path, None, &Policy::default())?
    } else {
        check::check_file(snapshot, path)?
    };
    if report.is_ok() {
        return Ok(Vec::new());
    }
    let known: Vec<Obligation> = report.verification.map(|it| it.obligations).unwrap_or_default();
    let workspace = || Ok(scratch.workspace().to_vec());
    let mut fixes =
        local_fixes(snapshot, path, &(0..usize::MAX), &known, workspace, &scratch.interrupter())?;
    fixes.retain(|fix| fix.is_preferred);
    Ok(fixes)
}

/// Whether two edits overlap or touch, so that their order would matter.
fn collide(one: &TextEdit, other: &TextEdit) -> bool {
    one.location.file == other.location.file && touches(&one.location.range, &other.location.range)
}
