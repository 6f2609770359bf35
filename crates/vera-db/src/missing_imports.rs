//! Finds the modules that could supply a missing name, and reports their absence once.
//!
//! This lists folders, which no query may do. So it works on finished diagnostics, and only on those
//! of a module that lacks a name.

use std::path::{Path, PathBuf};

use vera_diagnostics::{Diagnostic, text_of};
use vera_hir::{
    Db as _, EntryKind, Module, Name, file_header, file_outline, find_import, folder_of,
    imported_modules,
};

use crate::database::Database;
use crate::walk::{files_in, search_folder};

/// How many of the other uses the one error points to.
const MAX_RELATED_USES: usize = 3;

/// A module that could be imported, and what it would supply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Supplier {
    /// As an `import` spells it.
    pub path: String,
    /// Each missing name that it has, with what an import lists for it: a constructor's type.
    pub names: Vec<(String, String)>,
}

/// The modules that have any of `names` public, those with the most first. Must not be called from a
/// query.
pub fn suppliers(db: &Database, module: Module, names: &[&str]) -> Vec<Supplier> {
    let own_file = module.file(db);
    let (own_folder, root) = (folder_of(own_file.path(db)), module.root(db).as_path());
    let mut found = Vec::new();
    for path in candidate_files(db, own_folder, root) {
        let file = db.file(&path);
        let mentioned = names.iter().filter(|&name| text_of(db, file).contains(name));
        let supplied = |&name: &&str| {
            let (outline, name) = (file_outline(db, file), Name::new(name));
            let entry = outline.function(&name).or(outline.named_type(&name));
            let entry = entry.or(outline.member(EntryKind::Data, &name).map(|(data, _)| data));
            entry.filter(|it| it.is_public()).map(|it| (name.to_string(), it.name.to_string()))
        };
        let names = Vec::from_iter(mentioned.filter_map(supplied));
        if file == own_file || names.is_empty() {
            continue;
        }
        // A file beside the importer can hide one in the root.
        let leads_there = |dotted: &String| {
            [own_folder, root].into_iter().find_map(|it| find_import(db, it, dotted)) == Some(file)
        };
        let declared = file_header(db, file).path.as_ref().map(Name::to_string);
        let relative = [own_folder, root].into_iter().filter_map(|folder| dotted(&path, folder));
        let path = declared.into_iter().chain(relative).find(leads_there);
        found.extend(path.map(|path| Supplier { path, names }));
    }
    found.sort_by_key(|supplier| std::cmp::Reverse(supplier.names.len()));
    found
}

/// Leaves one finding for each import that `module` lacks. `diagnostics` are its own.
pub(crate) fn merge(
    db: &Database,
    module: Module,
    mut diagnostics: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    // An import that leads nowhere is an error already, and explains the names that it may supply.
    let imports = file_header(db, module.file(db)).imports.iter().zip(imported_modules(db, module));
    let broken = Vec::from_iter(imports.filter(|(_, found)| found.is_none()).map(|(it, _)| it));
    diagnostics.retain(|found| {
        let Some(name) = found.missing_name.as_ref().map(Name::new) else { return true };
        !broken.iter().any(|import| import.admits(&name))
    });

    let mut names = Vec::from_iter(diagnostics.iter().filter_map(|it| it.missing_name.as_deref()));
    if names.len() < 2 {
        return diagnostics;
    }
    names.sort_unstable();
    names.dedup();
    let mut merged: Vec<Diagnostic> = Vec::new();
    // Where an import's list lacks some names, each is an error of its own.
    let imports = &file_header(db, module.file(db)).imports;
    let is_imported = |it: &Supplier| imports.iter().any(|import| import.path == it.path);
    let (imported, mut suppliers): (Vec<_>, Vec<_>) =
        suppliers(db, module, &names).into_iter().partition(is_imported);
    let is_unlisted = |name: &str| imported.iter().flat_map(|it| &it.names).any(|it| it.0 == name);
    suppliers.iter_mut().for_each(|it| it.names.retain(|(name, _)| !is_unlisted(name)));
    // For each supplier: the position of its first error.
    let mut firsts: Vec<Option<usize>> = vec![None; suppliers.len()];
    let supplier_of = |found: &Diagnostic| {
        let name = found.missing_name.as_ref()?;
        suppliers.iter().position(|it| it.names.iter().any(|(supplied, _)| supplied == name))
    };
    let mut has_error = vec![false; suppliers.len()];
    for number in diagnostics.iter().filter(|it| it.is_error()).filter_map(supplier_of) {
        has_error[number] = true;
    }
    for found in diagnostics {
        let Some(number) = supplier_of(&found).filter(|&number| has_error[number]) else {
            merged.push(found);
            continue;
        };
        match (&mut firsts[number], found.location.clone()) {
            (Some(first), Some(at)) if merged[*first].related.len() < MAX_RELATED_USES => {
                merged[*first] = merged[*first].clone().with_related("Another use", at);
            }
            (first @ None, _) if found.is_error() => {
                *first = Some(merged.len());
                merged.push(found);
            }
            _ => {}
        }
    }
    for (Supplier { path, names }, first) in suppliers.iter().zip(firsts) {
        let Some(first) = first else { continue };
        let names = Vec::from_iter(names.iter().map(|(name, _)| name.as_str())).join(", ");
        let fix = format!("Import '{path}', which has {names}. `vera fix` writes the import.");
        merged[first].fix = Some(fix.into());
    }
    merged
}

/// A file's own folder may be a home directory, so it is searched deeply only if it is a project's.
fn candidate_files(db: &Database, own_folder: &Path, root: &Path) -> Vec<PathBuf> {
    let mut files = files_in(own_folder);
    if root != own_folder || db.roots.is_named(root) {
        files.extend(search_folder(root, &["vera"]).files.into_iter().flatten());
    }
    files.sort();
    files.dedup();
    files
}

/// The import that names `file` from `folder`, if each part of its path is an identifier.
fn dotted(file: &Path, folder: &Path) -> Option<String> {
    let relative = file.strip_prefix(folder).ok()?.with_extension("");
    let segments = relative.iter().map(|segment| segment.to_str().filter(|it| is_segment(it)));
    Some(segments.collect::<Option<Vec<_>>>()?.join("."))
}

fn is_segment(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
}
