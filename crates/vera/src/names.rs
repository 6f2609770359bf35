//! How reports name files: the program as it was typed, and any other by its absolute path.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use vera_ide::Location;

pub(crate) struct Names {
    /// The argument itself, for the report's heading.
    pub(crate) argument: String,
    /// The program as locations hold it.
    entry: PathBuf,
    entry_shown: String,
}

impl Names {
    /// `path` is where the program was read, which differs from `argument` only for stdin.
    pub(crate) fn new(argument: &Path, path: &Path, entry: PathBuf) -> Self {
        let tidy: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
        Self {
            argument: argument.to_string_lossy().into_owned(),
            entry,
            entry_shown: tidy.to_string_lossy().into_owned(),
        }
    }

    pub(crate) fn entry(&self) -> &Path {
        &self.entry
    }

    pub(crate) fn file<'a>(&'a self, location: &'a Location) -> Cow<'a, str> {
        if location.file.as_os_str() == self.entry.as_os_str() {
            Cow::Borrowed(&self.entry_shown)
        } else {
            location.file.to_string_lossy()
        }
    }
}
