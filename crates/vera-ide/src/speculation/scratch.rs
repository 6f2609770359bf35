//! A copy of a snapshot's files, in a second database.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use vera_db::{Cancelled, Database, DbHost, DbSnapshot, Interrupter, ScratchSlot};
use vera_hir::{Db as _, FileText, Module, imported_modules};

use crate::module_graph;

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

    pub(crate) fn workspace(&self) -> &[PathBuf] {
        &self.workspace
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
        scratch.mirror(&self.texts, &Vec::from_iter(edited));
        Ok(scratch.snapshot().interruptible_by(self.interrupter.clone()))
    }

    /// The files, other than `path`, that are one of `files` or import one. They are sought in the
    /// workspace and in what it imports.
    pub(crate) fn dependents(
        &self,
        snapshot: &DbSnapshot,
        path: &Path,
        files: &[PathBuf],
    ) -> Result<Vec<PathBuf>, Cancelled> {
        let (workspace, interrupter) = (&self.workspace, &self.interrupter);
        let importers = snapshot.run(|db| {
            let as_entry = |module: Module| db.entry_module(module.file(db));
            // What a file's imports find depends on where the program starts, so it is also tried as
            // the start of one.
            let next = |module: Module| {
                let imports = imported_modules(db, module).iter().flatten().copied();
                if interrupter.is_set() {
                    Vec::new()
                } else {
                    imports.chain([as_entry(module)]).collect()
                }
            };
            let entries = workspace.iter().take_while(|_| !interrupter.is_set());
            let modules =
                module_graph::closure(entries.map(|it| db.entry_module(db.file(it))), next);
            let path_of = |module: Module| module.file(db).path(db);
            let reaching = module_graph::reaching(db, &modules, |it| files.contains(path_of(it)));
            let programs = reaching.into_iter().filter(|&module| as_entry(module) == module);
            Vec::from_iter(programs.map(|module| path_of(module).clone()))
        })?;
        if interrupter.is_set() {
            return Err(Cancelled::new());
        }
        // After a bug any file may be an importer, and to miss one would open the gate.
        let mut found = importers.unwrap_or_else(|_| workspace.clone());
        found.extend_from_slice(files);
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
