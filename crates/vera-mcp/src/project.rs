//! The project's folder, and the database that follows the files in it.

use std::collections::VecDeque;
use std::fs::File;
use std::path::{Path, PathBuf};

use vera_ide::{Change, Host, Options, has_extension, read_source};
use vera_report::resolved;

use crate::error::ToolError;

/// How many of the files that were last asked about stay open.
const MAX_OPEN_FILES: usize = 8;

pub(crate) struct Project {
    pub(crate) host: Host,
    /// Canonical.
    pub(crate) folder: PathBuf,
    /// Their texts are given in memory, as an editor's are. That tells the database which files are
    /// likely to change, so that it confirms the rest in one step.
    open: VecDeque<PathBuf>,
    undo: Option<Change>,
}

impl Project {
    pub(crate) fn new(mut options: Options, folder: PathBuf) -> Self {
        options.folders = vec![folder.clone()];
        Self { host: Host::new(options), folder, open: VecDeque::new(), undo: None }
    }

    /// The folder or source that `path` names from the project's folder. It need not exist.
    pub(crate) fn locate(&self, path: &str) -> Result<PathBuf, ToolError> {
        let not_found = |cause| ToolError::NotFound(path.to_owned(), cause);
        let located = resolved(&self.folder.join(path)).map_err(not_found)?;
        // The file may itself be a link.
        let target = if located.is_symlink() {
            located.canonicalize().map_err(not_found)?
        } else {
            located.clone()
        };
        if !located.starts_with(&self.folder) || !target.starts_with(&self.folder) {
            return Err(ToolError::Outside(path.to_owned(), self.folder.display().to_string()));
        }
        // A pipe or a device would block the server.
        let is_source =
            has_extension(&located, &["vera"]) && (target.is_file() || !target.exists());
        if is_source || located.is_dir() {
            Ok(located)
        } else {
            Err(ToolError::NotASource(path.to_owned()))
        }
    }

    /// Notes that `file` is being worked on. It takes effect with the next [`Self::refresh`].
    pub(crate) fn open(&mut self, file: &Path) {
        self.open.retain(|open| open != file);
        self.open.push_back(file.to_owned());
        if self.open.len() > MAX_OPEN_FILES
            && let Some(oldest) = self.open.pop_front()
        {
            let mut change = Change::new();
            change.clear_text(oldest);
            self.host.apply(change);
        }
    }

    /// Adds the texts of an earlier version, and more roots, until the next [`Self::reclaim`].
    pub(crate) fn lend(&mut self, earlier_texts: Change, folders: &[PathBuf]) {
        self.undo = Some(earlier_texts.undone());
        self.host.apply(earlier_texts);
        self.host.set_folders(&[folders, std::slice::from_ref(&self.folder)].concat());
    }

    /// Takes back what was lent to the last call.
    pub(crate) fn reclaim(&mut self) {
        if let Some(undo) = self.undo.take() {
            self.host.apply(undo);
            self.host.set_folders(std::slice::from_ref(&self.folder));
        }
    }

    /// Brings the database in step with the disk, and says whether anything had changed.
    pub(crate) fn refresh(&mut self) -> bool {
        let mut change = Change::new();
        for file in &self.open {
            match text_on_disk(file) {
                Some(text) => change.set_text(file, text),
                // The database then finds the cause for itself.
                None => change.clear_text(file),
            };
        }
        change.reload_modified();
        self.host.apply(change)
    }
}

fn text_on_disk(file: &Path) -> Option<String> {
    if file.is_file() { read_source(File::open(file).ok()?).ok() } else { None }
}
