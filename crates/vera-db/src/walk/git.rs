//! Asks Git which sources it tracks. Every path here is canonical.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::source_names::has_extension;

/// Marks the top of a repository.
pub(super) const FOLDER: &str = ".git";

pub(crate) fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(FOLDER).exists())
}

/// Git runs once for each repository, and only when it is asked about.
pub(super) struct TrackedFiles {
    extensions: &'static [&'static str],
    by_repository: HashMap<PathBuf, BTreeSet<PathBuf>>,
}

impl TrackedFiles {
    pub(super) fn new(extensions: &'static [&'static str]) -> Self {
        Self { extensions, by_repository: HashMap::new() }
    }

    /// Whether `path` is a tracked source, or a folder with one below it.
    pub(super) fn has_source_at(&mut self, path: &Path) -> bool {
        let Some(repository) = path.parent().and_then(repository_of) else { return false };
        let sources = self.by_repository.entry(repository.to_path_buf());
        let sources = sources.or_insert_with(|| tracked_sources(repository, self.extensions));
        let first_from_here = sources.range(path.to_path_buf()..).next();
        first_from_here.is_some_and(|source| source.starts_with(path))
    }
}

/// Empty if Git is missing or fails. The ignored files are then reported as left out.
fn tracked_sources(repository: &Path, extensions: &[&str]) -> BTreeSet<PathBuf> {
    let listing = command(repository).args(["ls-files", "-z", "--recurse-submodules"]).output();
    let listing = listing.map(|it| it.stdout).unwrap_or_default();
    let names = listing.split(|&byte| byte == 0).map(|name| Path::new(OsStr::from_bytes(name)));
    names.filter(|name| has_extension(name, extensions)).map(|name| repository.join(name)).collect()
}

/// Git, about to work in `repository`.
pub(crate) fn command(repository: &Path) -> Command {
    let mut git = Command::new("git");
    // A repository's settings could name a program to run as its monitor.
    git.args(["-c", "core.fsmonitor="]).current_dir(repository);
    // In a hook these name the hook's repository, which may be another.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git
}
