//! Rewrites a user's file wholly or not at all, and never over a newer edit.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::signals;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReplaceError {
    #[error("it is read-only")]
    ReadOnly,
    #[error("no new file can be made in its folder: {0}")]
    Folder(io::Error),
    #[error("it changed after it was read, and is left as it is now")]
    Changed,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Gives `file`, or the one that it links to, the text `new` if it still holds `old`.
pub(crate) fn replace(file: &Path, old: &str, new: &str) -> Result<(), ReplaceError> {
    let target = file.canonicalize()?;
    // Permissions do not stop root.
    if fs::metadata(&target)?.permissions().readonly() {
        return Err(ReplaceError::ReadOnly);
    }
    let mut replacement = AtomicWriteFile::open(&target).map_err(ReplaceError::Folder)?;
    replacement.write_all(new.as_bytes())?;
    // The slow step comes first, so that little time passes between the comparison and the rename.
    replacement.sync_all()?;

    // A rename needs only the folder's permission, so the file's is tested by opening it.
    File::options().write(true).open(&target)?;
    if vera_ide::read_source(File::open(&target)?).ok().as_deref() != Some(old) {
        return Err(ReplaceError::Changed);
    }
    // For a moment the new text has a name of its own, which must not be left behind.
    Ok(signals::uninterrupted(|| replacement.commit())?)
}
