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

    /// Whether `location` is in another file than the program's own.
    pub(crate) fn is_import(&self, location: &Location) -> bool {
        location.file.as_os_str() != self.entry.as_os_str()
    }

    pub(crate) fn file<'a>(&'a self, location: &'a Location) -> Cow<'a, str> {
        match self.is_import(location) {
            true => location.file.to_string_lossy(),
            false => Cow::Borrowed(&self.entry_shown),
        }
    }
}
