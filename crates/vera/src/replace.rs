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
    commit(&target, new, || check_replaceable(&target, old))
}

/// Makes `file`, and any folder that it needs, if there is still nothing of that name.
pub(crate) fn create(file: &Path, text: &str) -> Result<(), ReplaceError> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    commit(file, text, || {
        if file.symlink_metadata().is_ok() { Err(ReplaceError::Changed) } else { Ok(()) }
    })
}

/// Whether `file` may be written, and holds `old`.
pub(crate) fn check_replaceable(file: &Path, old: &str) -> Result<(), ReplaceError> {
    // Permissions do not stop root.
    if fs::metadata(file)?.permissions().readonly() {
        return Err(ReplaceError::ReadOnly);
    }
    // A rename needs only the folder's permission, so the file's is tested by opening it.
    File::options().write(true).open(file)?;
    let holds_old = vera_ide::read_source(File::open(file)?).ok().as_deref() == Some(old);
    if holds_old { Ok(()) } else { Err(ReplaceError::Changed) }
}

fn commit(
    target: &Path,
    text: &str,
    check: impl FnOnce() -> Result<(), ReplaceError>,
) -> Result<(), ReplaceError> {
    let mut replacement = AtomicWriteFile::open(target).map_err(ReplaceError::Folder)?;
    replacement.write_all(text.as_bytes())?;
    // The slow step comes first, so that little time passes between the check and the rename.
    replacement.sync_all()?;
    check()?;
    // For a moment the new text has a name of its own, which must not be left behind.
    Ok(signals::uninterrupted(|| replacement.commit())?)
}
