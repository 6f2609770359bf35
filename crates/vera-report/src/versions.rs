//! Pairs the files of two versions of a project, for a diff.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use vera_ide::{
    Change, FileVersions, LeftOut, ReadError, RevisionError, SearchError, earlier_path,
    read_revision, search_folder,
};

/// Why two versions cannot be compared.
#[derive(Debug, thiserror::Error)]
pub enum VersionsError {
    #[error("file not found: {}", .0.display())]
    NotFound(PathBuf),
    #[error("name two files or two folders, and not one of each")]
    FileAndFolder,
    #[error("no .vera file was found in {}, in either version", .0.display())]
    Empty(PathBuf),
    #[error("cannot read the old version of {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, ReadError),
    #[error(transparent)]
    Search(#[from] SearchError),
    #[error(transparent)]
    Revision(#[from] RevisionError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What to compare. A file that only the new version has promised nothing, and is left out.
#[derive(Default)]
pub struct Versions {
    pub files: Vec<FileVersions>,
    /// The folders that were named, which are roots for the files below them.
    pub folders: Vec<PathBuf>,
    /// What the search of the old folder passed over.
    pub left_out: Vec<LeftOut>,
    /// The texts that the host must be given.
    pub earlier_texts: Change,
}

impl Versions {
    /// Two files, or two folders whose files are paired by their paths in them.
    pub fn on_disk(old: &Path, new: &Path) -> Result<Self, VersionsError> {
        if let Some(missing) = [old, new].into_iter().find(|path| !path.exists()) {
            return Err(VersionsError::NotFound(missing.to_owned()));
        }
        if old.is_dir() != new.is_dir() {
            return Err(VersionsError::FileAndFolder);
        }
        if !old.is_dir() {
            let files = vec![FileVersions { old: old.to_owned(), new: new.to_owned() }];
            return Ok(Self { files, ..Self::default() });
        }
        let found = search_folder(old, &["vera"]);
        let mut files = Vec::new();
        for file in found.files {
            let file = file?;
            let new = new.join(file.strip_prefix(old).unwrap_or(&file));
            files.push(FileVersions { old: file, new });
        }
        let folders = vec![old.to_owned(), new.to_owned()];
        Ok(Self { files, folders, left_out: found.left_out, ..Self::default() })
    }

    /// A file or a folder as it is in a Git revision, and as it is now. It may have been deleted.
    pub fn since(revision: &str, path: &Path) -> Result<Self, VersionsError> {
        let path = resolved(path)?;
        let mut versions = Self::default();
        if path.is_dir() {
            versions.folders.push(path.clone());
        }
        let mut compared = BTreeSet::new();
        for (file, text) in read_revision(&path, revision)? {
            let is_compared = file.starts_with(&path);
            match text {
                Ok(text) => _ = versions.earlier_texts.set_text(earlier_path(&file), text),
                Err(cause) if is_compared => return Err(VersionsError::Unreadable(file, cause)),
                // If it is imported, it is reported as missing.
                Err(_) => {}
            }
            if is_compared {
                compared.insert(file);
            }
        }
        // To compare nothing is no success, and a misspelt path would be just that.
        let has_source =
            || path.is_file() || search_folder(&path, &["vera"]).files.iter().any(Result::is_ok);
        if compared.is_empty() && !has_source() {
            return Err(VersionsError::Empty(path));
        }
        let pair = |new: PathBuf| FileVersions { old: earlier_path(&new), new };
        versions.files = compared.into_iter().map(pair).collect();
        Ok(versions)
    }
}

/// With the links of its folders resolved, as far as those exist.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !path.is_dir() => Ok(resolved(folder)?.join(name)),
        _ => path.canonicalize(),
    }
}
