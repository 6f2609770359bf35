//! Finds the programs that a path on the command line stands for.

use std::io;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

#[derive(Debug, thiserror::Error)]
pub(crate) enum WalkError {
    #[error("no .{} file was found in {}", .1.join(" or ."), .0.display())]
    Empty(PathBuf, &'static [&'static str]),
    #[error(transparent)]
    Unreadable(#[from] ignore::Error),
}

/// A symbolic link that is named like a source, and dangles or loops.
#[derive(Debug, thiserror::Error)]
#[error("skipping the symbolic link {}: {}", .0.display(), .1)]
pub(crate) struct BrokenLink(PathBuf, io::Error);

#[derive(Default)]
pub(crate) struct Found {
    pub(crate) files: Vec<Result<PathBuf, WalkError>>,
    /// Every folder that was searched.
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) broken_links: Vec<BrokenLink>,
}

/// A folder stands for the `.vera` files below it. Any other path is itself.
pub(crate) fn programs(path: &Path) -> Found {
    match path.is_dir() {
        true => folder(path, &["vera"]),
        false => Found { files: vec![Ok(path.to_path_buf())], ..Found::default() },
    }
}

/// The files with one of `extensions` below `root`, in order of name, except what is hidden,
/// ignored by Git or an `.ignore` file, or behind a link to a folder.
pub(crate) fn folder(root: &Path, extensions: &'static [&'static str]) -> Found {
    let is_wanted = |path: &Path| {
        path.extension().is_some_and(|it| extensions.iter().any(|wanted| it == *wanted))
    };
    // An exported tree has its `.gitignore` files and no repository. In a repository, those above
    // its root must not count.
    let real = root.canonicalize().unwrap_or_default();
    let in_repository = real.ancestors().any(|folder| folder.join(".git").exists());
    let mut found = Found::default();
    let mut walk = WalkBuilder::new(root);
    for entry in
        walk.require_git(in_repository).git_global(false).sort_by_file_name(Ord::cmp).build()
    {
        match entry {
            Ok(entry) if entry.depth() == 0 || entry.file_type().is_some_and(|it| it.is_dir()) => {
                found.folders.push(entry.into_path());
            }
            Ok(entry) if is_wanted(entry.path()) => match entry.path().metadata() {
                Ok(target) if !target.is_file() => {}
                Err(cause) if entry.path_is_symlink() => {
                    found.broken_links.push(BrokenLink(entry.into_path(), cause));
                }
                // Reading it will say what is wrong, if anything is.
                Ok(_) | Err(_) => found.files.push(Ok(entry.into_path())),
            },
            Ok(_) => {}
            Err(error) => found.files.push(Err(error.into())),
        }
    }
    if found.files.is_empty() {
        found.files.push(Err(WalkError::Empty(root.to_path_buf(), extensions)));
    }
    found
}
