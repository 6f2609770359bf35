//! How reports name files: the program as it was typed, and any other by its absolute path.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use vera_ide::Location;

/// The names of the files in one program's report.
pub struct FileNames {
    /// The program as the user named it, for the report's heading.
    pub argument: String,
    /// The program as locations hold it.
    entry: PathBuf,
    entry_shown: String,
}

impl FileNames {
    /// `path` is where the program was read, which differs from `argument` only for stdin. `entry`
    /// is `path` after [`Snapshot::normalize`](vera_ide::Snapshot::normalize).
    pub fn new(argument: &Path, path: &Path, entry: PathBuf) -> Self {
        let tidy: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
        Self {
            argument: argument.to_string_lossy().into_owned(),
            entry,
            entry_shown: tidy.to_string_lossy().into_owned(),
        }
    }

    /// The program's path, as locations hold it.
    pub fn entry(&self) -> &Path {
        &self.entry
    }

    /// Whether `location` is in another file than the program's own.
    pub fn is_import(&self, location: &Location) -> bool {
        location.file.as_os_str() != self.entry.as_os_str()
    }

    /// The name to show for the file of `location`.
    pub fn file<'a>(&'a self, location: &'a Location) -> Cow<'a, str> {
        if self.is_import(location) {
            location.file.to_string_lossy()
        } else {
            Cow::Borrowed(&self.entry_shown)
        }
    }
}
