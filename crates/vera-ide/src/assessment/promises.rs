//! Finds the public functions that promise less about their results after an edit.

use std::path::{Path, PathBuf};

use vera_db::{Cancelled, DbSnapshot, earlier_path};
use vera_diagnostics::diff::{self, BrokenPromise};
use vera_hir::{Db as _, FileText, Fingerprint};
use vera_types::meaning;

use crate::diff::weakened_results;
use crate::module_graph;
use crate::speculation::{FileEdit, ScratchFiles};

/// That of each file's public contracts. `None` where it is not known.
pub(super) fn fingerprints(
    snapshot: &DbSnapshot,
    files: &[&PathBuf],
) -> Result<Vec<Option<Fingerprint>>, Cancelled> {
    let found = snapshot.run(|db| {
        let of = |path: &&PathBuf| meaning::of_public_promises(db, db.entry_module(db.file(path)));
        files.iter().map(of).collect()
    })?;
    Ok(found.unwrap_or_else(|_| vec![None; files.len()]))
}

/// Compares each of `files` as it is without `edits` and with them.
pub(super) fn weakened(
    scratch: &mut ScratchFiles,
    files: &[&PathBuf],
    edits: &[FileEdit],
) -> Result<Vec<BrokenPromise>, Cancelled> {
    let Some(&first) = files.first() else { return Ok(Vec::new()) };
    let failed = |panic: vera_db::Panic| vec![diff::failure(first.clone(), panic.diagnostic())];
    let earlier = scratch.with_edits(&[])?.run(|db| {
        let entries = files.iter().map(|path| db.entry_module(db.file(path)));
        let reached = module_graph::reached(db, entries).into_iter().map(|it| it.file(db));
        let copy = |file: vera_hir::File| match file.text(db) {
            FileText::Present(text) => {
                Some(FileEdit { path: earlier_path(file.path(db)), text: text.clone() })
            }
            FileText::Missing | FileText::Unreadable(_) => None,
        };
        Vec::from_iter(reached.filter_map(copy))
    })?;
    let both_versions = match earlier {
        Ok(earlier) => scratch.with_edits(&[&earlier, edits].concat())?,
        Err(panic) => return Ok(failed(panic)),
    };
    let found = both_versions.run(|db| {
        let module = |path: &Path| db.entry_module(db.file(path));
        let compare =
            |path: &&PathBuf| weakened_results(db, module(&earlier_path(path)), module(path));
        files.iter().flat_map(compare).collect()
    })?;
    Ok(found.unwrap_or_else(failed))
}
