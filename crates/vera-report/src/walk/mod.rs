//! Finds the programs that a path on the command line stands for.
//!
//! No source below a folder is passed over in silence: it is found, or it is listed as left out.

mod git;
mod left_out;
mod rules;

use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use self::git::TrackedFiles;
pub use self::left_out::{LeftOut, LeftOutReason};
use self::rules::{Exclusion, Rules};

/// How many entries of a folder that is left out are looked at, to learn whether it holds a source.
/// A larger folder, such as a build's output, is taken to hold one.
const MAX_PROBED_ENTRIES: usize = 10_000;

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("no .{} file was found in {}", .1.join(" or ."), .0.display())]
    Empty(PathBuf, &'static [&'static str]),
    #[error("cannot list {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
}

#[derive(Default)]
pub struct FolderSearch {
    pub files: Vec<Result<PathBuf, SearchError>>,
    /// Every folder that was searched.
    pub folders: Vec<PathBuf>,
    /// The other folders that hold something which decides what is left out.
    pub rule_folders: Vec<PathBuf>,
    pub left_out: Vec<LeftOut>,
}

/// The files with one of `extensions` below `root`, in order of name.
pub fn search_folder(root: &Path, extensions: &'static [&'static str]) -> FolderSearch {
    let mut found = match root.canonicalize() {
        Ok(real_root) => Search::new(root, real_root, extensions).run(),
        Err(cause) => {
            let error = SearchError::Unreadable(root.to_path_buf(), cause);
            FolderSearch { files: vec![Err(error)], ..FolderSearch::default() }
        }
    };
    if found.files.is_empty() {
        found.files.push(Err(SearchError::Empty(root.to_path_buf(), extensions)));
    }
    found
}

/// Letter case does not count.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted))
}

struct Search<'a> {
    /// As it was typed.
    root: &'a Path,
    real_root: PathBuf,
    extensions: &'static [&'static str],
    rules: Rules,
    tracked: TrackedFiles,
    found: FolderSearch,
}

impl<'a> Search<'a> {
    fn new(root: &'a Path, real_root: PathBuf, extensions: &'static [&'static str]) -> Self {
        let rules = Rules::for_folder(&real_root);
        let found = FolderSearch {
            rule_folders: rules.folders_above(&real_root),
            ..FolderSearch::default()
        };
        Self { root, real_root, extensions, rules, tracked: TrackedFiles::new(extensions), found }
    }

    fn run(mut self) -> FolderSearch {
        self.found.folders.push(self.root.to_path_buf());
        let mut entries = WalkDir::new(self.root).min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    if self.admits(&entry) {
                        self.found.folders.push(entry.into_path())
                    } else {
                        entries.skip_current_dir()
                    }
                }
                Ok(entry) => self.visit_file_or_link(entry),
                Err(error) => {
                    let path = error.path().unwrap_or(self.root).to_path_buf();
                    // Links are not followed, so the error is never a loop.
                    let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                    self.found.files.push(Err(SearchError::Unreadable(path, cause)));
                }
            }
        }
        self.found
    }

    fn visit_file_or_link(&mut self, entry: DirEntry) {
        let path = entry.path();
        if entry.path_is_symlink() && path.is_dir() {
            // What lies below the root is met under its own name.
            let leads_inside = path.canonicalize().is_ok_and(|it| it.starts_with(&self.real_root));
            if !leads_inside && self.may_hold_source(path) {
                self.leave_out(path, LeftOutReason::LinkedFolder);
            }
        } else if has_extension(path, self.extensions) && self.admits(&entry) {
            match path.metadata() {
                Ok(target) if !target.is_file() => self.leave_out(path, LeftOutReason::SpecialFile),
                Err(_) if entry.path_is_symlink() => {
                    self.leave_out(path, LeftOutReason::BrokenLink)
                }
                // Reading it will say what is wrong, if anything is.
                Ok(_) | Err(_) => self.found.files.push(Ok(entry.into_path())),
            }
        }
    }

    /// Whether no rule excludes the entry. If one does, and that costs a source, it is recorded.
    fn admits(&mut self, entry: &DirEntry) -> bool {
        let path = entry.path();
        if entry.file_name() == git::FOLDER {
            return false;
        }
        let real = self.real_root.join(path.strip_prefix(self.root).unwrap_or(path));
        let Some(exclusion) = self.rules.exclusion(&real, entry.file_type().is_dir()) else {
            return true;
        };
        if !self.may_hold_source(path) {
            return false;
        }
        let reason = match exclusion {
            // As in Git itself, its ignore rules do not apply to what it tracks.
            Exclusion::Git if self.tracked.has_source_at(&real) => return true,
            Exclusion::Git | Exclusion::IgnoreFile => LeftOutReason::Ignored,
            Exclusion::Hidden => LeftOutReason::Hidden,
        };
        self.leave_out(path, reason);
        false
    }

    /// Whether `path` is a source, or a folder that is not known to be without one.
    fn may_hold_source(&self, path: &Path) -> bool {
        let mut entries = WalkDir::new(path).into_iter().flatten().enumerate();
        entries.any(|(count, entry)| {
            let is_source = has_extension(entry.path(), self.extensions) && entry.path().is_file();
            is_source || count == MAX_PROBED_ENTRIES
        })
    }

    fn leave_out(&mut self, path: &Path, reason: LeftOutReason) {
        self.found.left_out.push(LeftOut { path: path.to_path_buf(), reason });
    }
}
