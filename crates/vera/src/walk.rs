//! Finds the programs that a path on the command line stands for.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

#[derive(Debug, thiserror::Error)]
pub(crate) enum WalkError {
    #[error("no .vera file was found in {}", .0.display())]
    Empty(PathBuf),
    #[error(transparent)]
    Unreadable(#[from] ignore::Error),
}

/// A folder stands for the `.vera` files below it, in order of name, except what is hidden,
/// ignored by Git or an `.ignore` file, or behind a link to a folder. Any other path is itself.
pub(crate) fn programs(path: &Path) -> Vec<Result<PathBuf, WalkError>> {
    if !path.is_dir() {
        return vec![Ok(path.to_path_buf())];
    }
    let is_program =
        |path: &Path| path.extension().is_some_and(|it| it == "vera") && path.is_file();
    let found: Vec<_> = WalkBuilder::new(path)
        .sort_by_file_name(Ord::cmp)
        .build()
        .map(|entry| Ok(entry?.into_path()))
        .filter(|entry| entry.as_deref().map_or(true, is_program))
        .collect();
    if found.is_empty() { vec![Err(WalkError::Empty(path.to_path_buf()))] } else { found }
}
