//! Edits to the files of a host.

use std::path::PathBuf;
use std::sync::Arc;

/// Edits that take effect together, in order. A relative path starts at the working directory.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub(crate) edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Overlay(PathBuf, Option<Arc<str>>),
    Reload(PathBuf),
    ReloadAll,
    ReloadModified,
}

impl Change {
    /// A change with no edit in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives `path` this text in memory, hiding whatever the disk holds.
    pub fn set_text(&mut self, path: impl Into<PathBuf>, text: impl Into<Arc<str>>) -> &mut Self {
        self.push(Edit::Overlay(path.into(), Some(text.into())))
    }

    /// Forgets the text given to `path`, which is read from disk again.
    pub fn clear_text(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.push(Edit::Overlay(path.into(), None))
    }

    /// Notes that `path` was written, created or deleted on disk. Text in memory still hides it.
    pub fn reload(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.push(Edit::Reload(path.into()))
    }

    /// Reloads every file that was looked for so far, and follows symbolic links again.
    pub fn reload_all(&mut self) -> &mut Self {
        self.push(Edit::ReloadAll)
    }

    /// Like [`Change::reload_all`], but reads only the files whose size or time differs. It still
    /// asks the system about every file.
    pub fn reload_modified(&mut self) -> &mut Self {
        self.push(Edit::ReloadModified)
    }

    /// The change that clears each text which this one gives.
    pub fn undone(&self) -> Self {
        let cleared = self.edits.iter().filter_map(|edit| match edit {
            Edit::Overlay(path, Some(_)) => Some(Edit::Overlay(path.clone(), None)),
            _ => None,
        });
        Self { edits: cleared.collect() }
    }

    fn push(&mut self, edit: Edit) -> &mut Self {
        self.edits.push(edit);
        self
    }
}
