//! Turns the paths on the command line into the files of a run, in a fixed order.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use vera_ide::Snapshot;

use super::Task;
use crate::program::{is_stdin, source_path};
use crate::walk::{self, LeftOut, has_extension};

const SEPARATION_LOGIC: &str = "sl";
/// What a folder is searched for.
pub(super) const EXTENSIONS: &[&str] = &["vera", SEPARATION_LOGIC];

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
    pub(super) problem: Option<String>,
}

impl Selection {
    pub(super) fn new(task: Task, snapshot: &Snapshot) -> Self {
        let args = task.program();
        let mut selection = Self::default();
        for path in &args.paths {
            match is_searched(path) {
                true => selection.search(path),
                false => selection.files.push(path.clone()),
            }
        }
        selection.is_single =
            args.paths.len() == 1 && selection.folders.is_empty() && args.shard.is_none();

        let mut seen = HashSet::new();
        selection.files.retain(|file| seen.insert(snapshot.normalize(source_path(file)).ok()));
        if !selection.left_out.is_empty() {
            // One path may name what the search of another left out, and two may leave out the same.
            seen.extend(selection.folders.iter().map(|folder| snapshot.normalize(folder).ok()));
            selection.left_out.retain(|entry| seen.insert(snapshot.normalize(&entry.path).ok()));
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
        let found = walk::folder(folder, EXTENSIONS);
        for file in found.files {
            match file {
                Ok(file) => self.files.push(file),
                Err(error) => _ = self.problem.get_or_insert(error.to_string()),
            }
        }
        self.folders.extend(found.folders);
        self.rule_folders.extend(found.rule_folders);
        self.left_out.extend(found.left_out);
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

/// Every `count`th file, from the `index`th.
#[derive(Clone, Copy)]
pub(crate) struct Shard {
    index: NonZeroUsize,
    count: NonZeroUsize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        });
        let shard = shard.filter(|shard| shard.index <= shard.count);
        shard.ok_or_else(|| format!("`{text}` is not I/N, with I from 1 to N"))
    }
}
