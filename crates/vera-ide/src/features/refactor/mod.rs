//! Adds, removes and reorders bindings, and renumbers each slot so that it means what it meant.
//!
//! A new binding or argument gets a hole for its value. Like a fix, each is tried on a copy first.

mod lets;
mod parameters;
mod rewrite;

use std::path::{Path, PathBuf};

use vera_db::check::check_file;
use vera_db::{Cancelled, DbSnapshot, Interrupter};

use super::edits::{self, TextEdit};
use super::parsed::at;
use crate::speculation::ScratchFiles;

/// A change of the bindings that keeps the meaning of every slot.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refactoring {
    /// What it does, as plain text.
    pub title: String,
    /// To be made together. Those of a parameter reach its callers in other files.
    pub edits: Vec<TextEdit>,
}

pub(crate) fn refactorings(
    snapshot: &DbSnapshot,
    path: &Path,
    offset: usize,
    find_workspace: impl FnOnce() -> Result<Vec<PathBuf>, Cancelled>,
    interrupter: &Interrupter,
) -> Result<Vec<Refactoring>, Cancelled> {
    let needs_workspace = at(snapshot, path, offset, parameters::is_public_at)?;
    let workspace = if needs_workspace == Some(true) { find_workspace()? } else { Vec::new() };
    let candidates = at(snapshot, path, offset, |source, offset| {
        parameters::find(source, offset, &workspace).or_else(|| lets::find(source, offset))
    })?;

    let mut checked = Vec::new();
    for candidate in candidates.unwrap_or_default() {
        let mut scratch = ScratchFiles::new(&snapshot.database()?);
        scratch.set_interrupter(interrupter.clone());
        let files = edits::whole_files(&snapshot.database()?, &candidate.edits);
        let edited = scratch.with_edits(&files)?;
        let mut is_clean = true;
        // In code with an error, a slot or a call may not have been understood.
        for file in files.iter().map(|file| &file.path) {
            is_clean &= check_file(snapshot, file)?.is_ok() && check_file(&edited, file)?.is_ok();
        }
        if is_clean {
            checked.push(candidate);
        }
    }
    Ok(checked)
}
