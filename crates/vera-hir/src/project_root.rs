//! What a file's own text and place say about the root of its project.

use std::path::{Path, PathBuf};

use crate::{Db, File, Module, Read, file_header, find_import, transitive_imports};

/// The root that the file's `module` line implies, if the line names the folders that the file is
/// in. A line without a dot names none, and so says nothing about the root.
pub fn declared_root(db: &dyn Db, file: File) -> Option<&Path> {
    let (folders, _) = file_header(db, file).path.as_ref()?.rsplit_once('.')?;
    let mut root = file.path(db).parent()?;
    for segment in folders.rsplit('.') {
        if !root.file_name()?.eq_ignore_ascii_case(segment) {
            return None;
        }
        root = root.parent()?;
    }
    Some(root)
}

/// The root of `module`, if its imports need one and its file alone would be given another.
pub fn undeclared_root(db: &dyn Db, module: Module) -> Option<PathBuf> {
    let (file, root) = (module.file(db), module.root(db));
    if declared_root(db, file).unwrap_or(folder_of(file.path(db))) == root {
        return None;
    }
    let mut reached = transitive_imports(db, module).iter().chain([&module]);
    let is_needed = reached.any(|each| found_beside(db, each.file(db)).contains(&false));
    if is_needed { Some(root.clone()) } else { None }
}

/// For each import of `file`, whether it is found beside the file.
#[salsa::tracked]
pub fn found_beside(db: &dyn Db, file: File) -> Vec<bool> {
    Read::FoundBeside(file).note(db);
    let folder = folder_of(file.path(db));
    let imports = file_header(db, file).imports.iter();
    imports.map(|import| find_import(db, folder, &import.path).is_some()).collect()
}

/// The folder that holds `file`.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
