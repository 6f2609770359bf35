//! Where the files of an earlier version are kept, so that one database can hold two.

use std::path::{Path, PathBuf};

/// Nothing on disk can be below it, so a file there exists only if it is given in memory.
const EARLIER_ROOT: &str = "/dev/null/earlier";

/// The path at which to give the text that the file at `path` used to have.
///
/// Imports and roots are found there as they are for `path`, which must be absolute.
pub fn earlier_path(path: &Path) -> PathBuf {
    Path::new(EARLIER_ROOT).join(path.strip_prefix("/").unwrap_or(path))
}

pub(crate) fn is_earlier(path: &Path) -> bool {
    path.starts_with(EARLIER_ROOT)
}
