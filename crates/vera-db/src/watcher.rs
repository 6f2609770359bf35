//! Says when the files on disk may have changed.
//!
//! An event only says that it is time to look. What changed is then found by reading, so a merged or
//! odd event cannot leave a stale result.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::walk::has_extension;

/// The extensions of the files that an analysis reads.
const EXTENSIONS: &[&str] = &["vera", "sl"];

/// Watches some folders, but not the folders in them, until it is dropped. A folder that is deleted
/// and made again is no longer watched, so make a new watcher after each event.
pub struct FolderWatcher {
    watcher: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
}

/// The system refused to watch a folder, as it does past its limit on watches.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct WatchError(#[from] notify::Error);

impl FolderWatcher {
    /// Calls `on_event` from a thread of its own. A folder that is gone is passed over.
    pub fn new(
        folders: &BTreeSet<PathBuf>,
        on_event: impl Fn() + Send + 'static,
    ) -> Result<Self, WatchError> {
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.as_ref().map_or(true, is_relevant) {
                on_event();
            }
        })?;
        let mut watched = BTreeSet::new();
        for folder in folders {
            match watcher.watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) => _ = watched.insert(folder.clone()),
                Err(error) if matches!(error.kind, notify::ErrorKind::PathNotFound) => {}
                Err(error) if folder.read_dir().is_ok() => return Err(error.into()),
                Err(_) => {}
            }
        }
        Ok(Self { watcher, watched })
    }

    /// The folders that must be watched for `files` and for `folders`. A file may lie behind a link,
    /// or in a folder that does not exist yet.
    pub fn folders_for<'a>(
        mut files: Vec<PathBuf>,
        folders: impl Iterator<Item = &'a PathBuf>,
    ) -> BTreeSet<PathBuf> {
        let links = files.iter().filter(|file| file.is_symlink());
        files.extend(links.flat_map(|link| link.canonicalize()).collect::<Vec<_>>());
        let parents: BTreeSet<&Path> = files.iter().filter_map(|file| file.parent()).collect();
        let existing = parents.iter().filter_map(|it| it.ancestors().find(|it| it.is_dir()));
        let all = existing.map(Path::to_path_buf).chain(folders.cloned());
        all.filter(|folder| folder.read_dir().is_ok()).flat_map(|it| it.canonicalize()).collect()
    }

    /// Whether each of `folders` is watched.
    pub fn covers(&self, folders: &BTreeSet<PathBuf>) -> bool {
        folders.is_subset(&self.watched)
    }

    /// Returns once the events that the system has queued so far have been passed on.
    pub fn flush(&mut self) {
        // With inotify, the watcher's thread empties the queue before it adds a watch. Elsewhere an
        // event comes a moment later.
        if let Some(folder) = self.watched.first().filter(|_| cfg!(target_os = "linux")) {
            _ = self.watcher.watch(folder, RecursiveMode::NonRecursive);
        }
    }
}

/// Whether `event` can change a result.
fn is_relevant(event: &Event) -> bool {
    // `.gitignore` has no extension.
    let is_read = |path: &PathBuf| path.extension().is_none() || has_extension(path, EXTENSIONS);
    match event.kind {
        EventKind::Access(_) => false,
        EventKind::Modify(ModifyKind::Data(_)) => event.paths.iter().any(is_read),
        _ => true,
    }
}
