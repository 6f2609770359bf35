//! The walk over one folder.

use std::convert::Infallible;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::git::{self, TrackedFiles};
use super::left_out::{LeftOut, LeftOutReason};
use super::rules::{Exclusion, Rules, is_hidden, is_tool_folder};
use super::source_names::has_extension;

/// How many entries of a folder that is left out are looked at, to learn whether it holds a source.
/// A larger folder is taken to hold one.
const MAX_PROBED_ENTRIES: usize = 10_000;

/// Why the result of [`search_folder`] may not be what the user meant.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SearchError {
    /// This folder holds no file with one of these extensions.
    #[error("no .{} file was found in {}", .1.join(" or ."), .0.display())]
    Empty(PathBuf, &'static [&'static str]),
    /// This folder cannot be listed.
    #[error("cannot list {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
}

/// What [`search_folder`] found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FolderSearch {
    /// The sources in order of name, with each error in its place among them.
    pub files: Vec<Result<PathBuf, SearchError>>,
    /// Every folder that was searched.
    pub folders: Vec<PathBuf>,
    /// The other folders that hold something which decides what is left out.
    pub rule_folders: Vec<PathBuf>,
    /// The sources that were passed over, and the folders that may hold one.
    pub left_out: Vec<LeftOut>,
}

/// Finds the files with one of `extensions` below `root`, as `vera verify FOLDER` does.
///
/// What is hidden or ignored is left out, unless only Git ignores it and yet tracks it.
pub fn search_folder(root: &Path, extensions: &'static [&'static str]) -> FolderSearch {
    let mut found = match Search::new(root, extensions, OnIgnored::List) {
        Ok(search) => {
            let Ok(found) = search.run(|| Ok::<(), Infallible>(()));
            found
        }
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

/// What a search does with the files and folders that ignore files name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnIgnored {
    /// Leaves them out, and looks into each folder that is left out to list those with a source.
    List,
    /// Leaves them out, and looks into no folder that is left out.
    Skip,
    /// Reads no ignore file, and leaves out what is hidden.
    Take,
}

pub(super) struct Search<'a> {
    /// As it was given.
    root: &'a Path,
    real_root: PathBuf,
    extensions: &'static [&'static str],
    /// `None` if ignore files do not count.
    rules: Option<Rules>,
    lists_left_out: bool,
    tracked: TrackedFiles,
    found: FolderSearch,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        root: &'a Path,
        extensions: &'static [&'static str],
        on_ignored: OnIgnored,
    ) -> io::Result<Self> {
        let real_root = root.canonicalize()?;
        let rules = match on_ignored {
            OnIgnored::List | OnIgnored::Skip => Some(Rules::for_folder(&real_root)),
            OnIgnored::Take => None,
        };
        let mut found = FolderSearch::default();
        if let Some(rules) = &rules {
            found.rule_folders = rules.folders_above(&real_root);
        }
        let lists_left_out = on_ignored == OnIgnored::List;
        let tracked = TrackedFiles::new(extensions);
        Ok(Self { root, real_root, extensions, rules, lists_left_out, tracked, found })
    }

    /// Calls `check_cancelled` before each entry, and stops at its first error.
    pub(super) fn run<E>(
        mut self,
        check_cancelled: impl Fn() -> Result<(), E>,
    ) -> Result<FolderSearch, E> {
        let _span = tracing::debug_span!("search_folder", root = %self.root.display()).entered();
        check_cancelled()?;
        self.found.folders.push(self.root.to_path_buf());
        let mut entries = WalkDir::new(self.root).min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            check_cancelled()?;
            match entry {
                Ok(entry) if entry.file_type().is_dir() => match self.decide(&entry) {
                    Decision::Take => self.found.folders.push(entry.into_path()),
                    Decision::Skip => entries.skip_current_dir(),
                    Decision::LeaveOut(reason) => {
                        self.leave_out(entry.path(), reason);
                        entries.skip_current_dir();
                    }
                },
                Ok(entry) if entry.path_is_symlink() && entry.path().is_dir() => {
                    self.visit_link_to_folder(entry.path());
                }
                Ok(entry) => self.visit_file(entry),
                Err(error) => {
                    let path = error.path().unwrap_or(self.root).to_path_buf();
                    // Links are not followed, so the error is never a loop.
                    let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                    self.found.files.push(Err(SearchError::Unreadable(path, cause)));
                }
            }
        }
        Ok(self.found)
    }

    /// The link is never followed, so the only question is whether to list it.
    fn visit_link_to_folder(&mut self, path: &Path) {
        // What lies below the root is met under its own name.
        let leads_inside = path.canonicalize().is_ok_and(|it| it.starts_with(&self.real_root));
        if leads_inside || !self.lists_left_out {
            return;
        }
        let is_excluded = self.exclusion(path, true).is_some();
        if self.may_hold_source(path, is_excluded) {
            self.leave_out(path, LeftOutReason::LinkedFolder);
        }
    }

    fn visit_file(&mut self, entry: DirEntry) {
        let path = entry.path();
        if !has_extension(path, self.extensions) {
            return;
        }
        match self.decide(&entry) {
            Decision::Skip => {}
            Decision::LeaveOut(reason) => self.leave_out(path, reason),
            Decision::Take => match path.metadata() {
                Ok(target) if !target.is_file() => self.leave_out(path, LeftOutReason::SpecialFile),
                Err(_) if entry.path_is_symlink() => {
                    self.leave_out(path, LeftOutReason::BrokenLink)
                }
                // Reading it will say what is wrong, if anything is.
                Ok(_) | Err(_) => self.found.files.push(Ok(entry.into_path())),
            },
        }
    }

    /// Applies the rules on hidden and ignored names to a folder or a source.
    fn decide(&mut self, entry: &DirEntry) -> Decision {
        let path = entry.path();
        if entry.file_name() == git::FOLDER {
            return Decision::Skip;
        }
        let Some(exclusion) = self.exclusion(path, entry.file_type().is_dir()) else {
            return Decision::Take;
        };
        // As in Git itself, its ignore rules do not apply to what it tracks.
        if exclusion == Exclusion::Git {
            let real_path = self.real_path(path);
            if self.tracked.has_source_at(&real_path) {
                return Decision::Take;
            }
        }
        if !self.lists_left_out || !self.may_hold_source(path, true) {
            return Decision::Skip;
        }
        Decision::LeaveOut(match exclusion {
            Exclusion::Git | Exclusion::IgnoreFile => LeftOutReason::Ignored,
            Exclusion::Hidden => LeftOutReason::Hidden,
        })
    }

    fn exclusion(&mut self, path: &Path, is_folder: bool) -> Option<Exclusion> {
        let real_path = self.real_path(path);
        match &mut self.rules {
            Some(rules) => rules.exclusion(&real_path, is_folder),
            None if is_hidden(path) => Some(Exclusion::Hidden),
            None => None,
        }
    }

    /// `path`, starting at the canonical root.
    fn real_path(&self, path: &Path) -> PathBuf {
        self.real_root.join(path.strip_prefix(self.root).unwrap_or(path))
    }

    /// Whether `path` is a source, or a folder that is not known to be without one.
    ///
    /// If `path` is hidden or ignored, so is every tool's folder in it, and those do not count.
    fn may_hold_source(&self, path: &Path, is_excluded: bool) -> bool {
        if is_excluded && is_tool_folder(path) {
            tracing::debug!(folder = %path.display(), "passed over a tool's folder");
            return false;
        }
        let is_probed = |entry: &DirEntry| {
            !(is_excluded && entry.file_type().is_dir() && is_tool_folder(entry.path()))
        };
        let entries = WalkDir::new(path).into_iter().filter_entry(is_probed).flatten();
        for (count, entry) in entries.enumerate() {
            let is_source = has_extension(entry.path(), self.extensions) && entry.path().is_file();
            if is_source || count == MAX_PROBED_ENTRIES {
                return true;
            }
        }
        false
    }

    fn leave_out(&mut self, path: &Path, reason: LeftOutReason) {
        self.found.left_out.push(LeftOut { path: path.to_path_buf(), reason });
    }
}

/// What becomes of a folder or a source.
enum Decision {
    Take,
    /// It is passed over, and is not listed.
    Skip,
    LeaveOut(LeftOutReason),
}
