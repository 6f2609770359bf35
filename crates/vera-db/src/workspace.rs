//! Finds the Vera files under an editor's folders.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::cancellation::{Cancelled, Interrupter};
use crate::snapshot::DbSnapshot;

/// Whether `.gitignore`, `.ignore` and `.git/info/exclude` keep files out of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IgnoreFiles {
    /// What they name is not even listed, so a folder of build output costs nothing.
    Respected,
    /// For a question whose answer is wrong if it misses a file.
    Disregarded,
}

impl DbSnapshot {
    /// The `.vera` files on disk under `folders`, sorted. Hidden folders, links to folders and
    /// folders that cannot be read are passed over.
    pub fn sources_under(&self, folders: &[PathBuf]) -> Result<Vec<PathBuf>, Cancelled> {
        self.search_sources(folders, IgnoreFiles::Disregarded, &Interrupter::default())
    }

    /// As `Snapshot::sources_under`, but it can respect ignore files, and can be interrupted.
    pub fn search_sources(
        &self,
        folders: &[PathBuf],
        ignore_files: IgnoreFiles,
        interrupter: &Interrupter,
    ) -> Result<Vec<PathBuf>, Cancelled> {
        let mut sources = Vec::new();
        for entry in folders.iter().flat_map(|folder| walk(folder, ignore_files)).flatten() {
            if interrupter.is_set() || self.is_cancelled() {
                return Err(Cancelled);
            }
            let extension = entry.path().extension().unwrap_or_default();
            if extension.eq_ignore_ascii_case("vera") && entry.path().is_file() {
                sources.push(self.normalize(entry.path())?);
            }
        }
        sources.sort();
        sources.dedup();
        Ok(sources)
    }
}

fn walk(folder: &Path, ignore_files: IgnoreFiles) -> ignore::Walk {
    let mut builder = WalkBuilder::new(folder);
    match ignore_files {
        IgnoreFiles::Disregarded => builder.standard_filters(false).hidden(true),
        IgnoreFiles::Respected => {
            // Outside a repository, the ignore files above the folder are some other project's.
            let is_in_repository = folder.ancestors().any(|above| above.join(".git").exists());
            builder.parents(is_in_repository).require_git(is_in_repository).git_global(false)
        }
    };
    builder.build()
}
