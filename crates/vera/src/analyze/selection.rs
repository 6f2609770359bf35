//! Turns the paths on the command line into the files of a run, in a fixed order.

use std::collections::HashSet;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use vera_ide::{LeftOut, Snapshot, has_extension, search_folder};

use super::args::{Shard, Task};
use crate::program::{is_stdin, source_path};

const SEPARATION_LOGIC: &str = "sl";
/// What a folder is searched for.
const EXTENSIONS: &[&str] = &["vera", SEPARATION_LOGIC];

#[derive(Default)]
pub(super) struct Selection {
    /// As typed, or as found under a folder that was typed.
    pub(super) files: Vec<PathBuf>,
    /// Every folder that was searched.
    pub(super) folders: Vec<PathBuf>,
    /// The other folders that hold something which decides what is left out.
    pub(super) rule_folders: Vec<PathBuf>,
    pub(super) left_out: Vec<LeftOut>,
    /// Whether one file was named, and no shard.
    pub(super) is_single: bool,
    /// Why the list cannot be trusted to be what the user meant.
    pub(super) error: Option<String>,
}

impl Selection {
    pub(super) fn new(task: Task, snapshot: &Snapshot) -> Self {
        let args = task.program();
        let mut selection = Self::default();
        for path in &args.paths {
            if is_searched(path) {
                selection.search(path)
            } else {
                selection.files.push(path.clone())
            }
        }
        selection.is_single =
            args.paths.len() == 1 && selection.folders.is_empty() && args.shard.is_none();

        let mut seen = HashSet::new();
        let normalize = |path: &Path| snapshot.normalize(path).ok();
        remove_seen(&mut selection.files, &mut seen, |file| normalize(&source_path(file)));
        if !selection.left_out.is_empty() {
            // One path may name what the search of another left out, and two may leave out the same.
            seen.extend(selection.folders.iter().map(|folder| normalize(folder)));
            remove_seen(&mut selection.left_out, &mut seen, |entry| normalize(&entry.path));
        }
        if task.function().is_some() {
            selection.files.retain(|file| !is_separation_logic(file));
        }
        if let Some(Shard { index, count }) = args.shard {
            let files = selection.files.into_iter();
            selection.files = files.skip(index.get() - 1).step_by(count.get()).collect();
        }
        selection
    }

    fn search(&mut self, folder: &Path) {
        let found = search_folder(folder, EXTENSIONS);
        for file in found.files {
            match file {
                Ok(file) => self.files.push(file),
                Err(error) if self.error.is_none() => self.error = Some(error.to_string()),
                Err(_) => {}
            }
        }
        self.folders.extend(found.folders);
        self.rule_folders.extend(found.rule_folders);
        self.left_out.extend(found.left_out);
    }
}

/// Keeps each item whose key is not yet in `seen`, and adds that key.
fn remove_seen<T, K: Eq + Hash>(items: &mut Vec<T>, seen: &mut HashSet<K>, key: impl Fn(&T) -> K) {
    for item in std::mem::take(items) {
        let key = key(&item);
        if !seen.contains(&key) {
            seen.insert(key);
            items.push(item);
        }
    }
}

/// Whether `path` stands for the files below it. Whoever names `a.vera` expects the report on a
/// file, and is told if it is a folder.
pub(super) fn is_searched(path: &Path) -> bool {
    !is_stdin(path) && !has_extension(path, &["vera"]) && path.is_dir()
}

pub(super) fn is_separation_logic(file: &Path) -> bool {
    has_extension(file, &[SEPARATION_LOGIC])
}
