//! Finds the Vera files under an editor's folders.

use std::path::{Path, PathBuf};

use super::has_extension;
use super::search::{OnIgnored, Search};
use crate::cancellation::{Cancelled, Interrupter};
use crate::snapshot::DbSnapshot;

/// Whether `.gitignore`, `.ignore` and `.git/info/exclude` keep files out of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IgnoreFiles {
    /// What they name is not even listed, so a folder of build output costs nothing. As on the
    /// command line, Git's rules do not apply to what it tracks.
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

    /// As [`DbSnapshot::sources_under`], but it can respect ignore files, and can be interrupted.
    pub fn search_sources(
        &self,
        folders: &[PathBuf],
        ignore_files: IgnoreFiles,
        interrupter: &Interrupter,
    ) -> Result<Vec<PathBuf>, Cancelled> {
        let on_ignored = match ignore_files {
            IgnoreFiles::Respected => OnIgnored::Skip,
            IgnoreFiles::Disregarded => OnIgnored::Take,
        };
        let check_cancelled = || {
            if interrupter.is_set() || self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
        };
        let mut sources = Vec::new();
        for folder in folders {
            let Ok(search) = Search::new(folder, &["vera"], on_ignored) else { continue };
            for file in search.run(check_cancelled)?.files.into_iter().flatten() {
                check_cancelled()?;
                sources.push(self.normalize(&file)?);
            }
        }
        sources.sort();
        sources.dedup();
        Ok(sources)
    }
}

/// The `.vera` files that are directly in `folder`. One that cannot be listed has none.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let paths = entries.map(|entry| entry.path());
    paths.filter(|path| has_extension(path, &["vera"]) && path.is_file()).collect()
}
