//! Keeps the store from other users, because counterexamples hold strings from the source.

use std::fs::{self, DirBuilder, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use nix::errno::Errno;
use nix::unistd::{AccessFlags, Uid, access};

/// The permissions of the group and of everybody else.
const OTHERS: u32 = 0o077;

/// Creates whichever of the folder and its file is missing, for this user alone. SQLite gives a
/// journal the permissions of its file.
pub(super) fn create(folder: &Path, file: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    match OpenOptions::new().write(true).create_new(true).mode(0o600).open(file) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        created => created.map(drop),
    }
}

/// Takes away the permissions of others, if `path` is this user's own and is no link.
pub(super) fn restrict(path: &Path) {
    let Ok(found) = fs::symlink_metadata(path) else { return };
    if !found.is_symlink() && found.uid() == Uid::effective().as_raw() && found.mode() & OTHERS != 0
    {
        // A file system that is read-only or has no permissions still makes a usable cache.
        _ = fs::set_permissions(path, Permissions::from_mode(found.mode() & !OTHERS));
    }
}

/// Whether the file is there, and this user may not write it.
pub(super) fn is_read_only(file: &Path) -> bool {
    !matches!(access(file, AccessFlags::W_OK), Ok(()) | Err(Errno::ENOENT))
}
