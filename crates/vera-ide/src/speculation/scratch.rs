//! A copy of a snapshot's files, in a second database.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use vera_db::{Cancelled, Database, DbHost, DbSnapshot, Interrupter, ScratchSlot};
use vera_hir::FileText;

use crate::source;

/// A new text for a whole file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    /// A relative path starts at the working directory.
    pub path: PathBuf,
    /// Takes the place of all that the file holds.
    pub text: Arc<str>,
}

/// The files of a snapshot, with a database of their own on which edits can be tried.
pub(crate) struct ScratchFiles {
    /// Every file that the host had looked at.
    texts: Vec<(PathBuf, FileText)>,
    /// Taken only by `drop`.
    scratch: Option<DbHost>,
    slot: ScratchSlot,
    workspace: Vec<PathBuf>,
    interrupter: Interrupter,
}

impl ScratchFiles {
    pub(crate) fn new(db: &Database) -> Self {
        Self {
            texts: db.texts(),
            scratch: Some(DbHost::scratch(db)),
            slot: db.scratch_slot(),
            workspace: Vec::new(),
            interrupter: Interrupter::default(),
        }
    }

    /// Names the files that may import an edited one. At first there are none.
    pub(crate) fn set_workspace(&mut self, files: Vec<PathBuf>) {
        self.workspace = files;
    }

    /// A handle that another thread can hold.
    pub(crate) fn interrupter(&self) -> Interrupter {
        self.interrupter.clone()
    }

    pub(crate) fn set_interrupter(&mut self, interrupter: Interrupter) {
        self.interrupter = interrupter;
    }

    /// The files with `edits` made, and no earlier ones. The next call of any method cancels it.
    pub(crate) fn with_edits(&mut self, edits: &[FileEdit]) -> Result<DbSnapshot, Cancelled> {
        let scratch = self.scratch.as_mut().filter(|_| !self.interrupter.is_set());
        let scratch = scratch.ok_or(Cancelled::new())?;
        let edited =
            edits.iter().map(|edit| (edit.path.clone(), FileText::Present(edit.text.clone())));
        scratch.mirror(self.texts.iter().cloned().chain(edited));
        Ok(scratch.snapshot())
    }

    /// The files, other than `path`, that are one of `files` or import one. They are sought in the
    /// workspace and in what it imports.
    pub(crate) fn dependents(
        &self,
        snapshot: &DbSnapshot,
        path: &Path,
        files: &[PathBuf],
    ) -> Result<Vec<PathBuf>, Cancelled> {
        let mut found = files.to_vec();
        let candidates = self.workspace.iter().map(|candidate| snapshot.normalize(candidate));
        let mut candidates = candidates.collect::<Result<Vec<_>, _>>()?;
        let mut listed: FxHashSet<PathBuf> = candidates.iter().cloned().collect();
        while let Some(candidate) = candidates.pop() {
            if self.interrupter.is_set() {
                return Err(Cancelled::new());
            }
            let imports = source::imports(snapshot, &candidate)?;
            if imports.iter().any(|import| files.contains(import)) {
                found.push(candidate);
                for import in imports {
                    if !listed.contains(&import) {
                        listed.insert(import.clone());
                        candidates.push(import);
                    }
                }
            }
        }
        found.retain(|found| found != path);
        found.sort();
        found.dedup();
        Ok(found)
    }
}

impl Drop for ScratchFiles {
    fn drop(&mut self) {
        if let Some(scratch) = self.scratch.take() {
            scratch.release(&self.slot);
        }
    }
}
