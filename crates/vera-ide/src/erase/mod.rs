//! Rewrites a program as plain Vera that the reference compiles, without what serves only its proofs.
//!
//! | Module | Job |
//! |---|---|
//! | `plan` | Walks the core from the entry file's public functions, and decides what stays |
//! | `skipped` | Deals with the unproved checks that the reference would skip |
//! | `rewrite` | Turns those decisions into edits of one file |
//! | `literals` | Rewrites a `match` with literals inside its patterns |
//! | `splice` | Makes edits that lie within each other |

mod literals;
mod plan;
mod rewrite;
mod skipped;
mod splice;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use vera_db::{Cancelled, Database, DbSnapshot, check};
use vera_diagnostics::{Diagnostic, Report};
use vera_hir::{Module, file_header, imported_modules};

use self::plan::Plan;
use crate::module_graph;
use crate::run::runnable_diagnostics;
use crate::speculation::{FileEdit, ScratchFiles};

/// One module of an erased program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ErasedFile {
    /// The file that it was made from.
    pub source: PathBuf,
    /// Where the reference looks for it, from the entry file's folder.
    pub name: PathBuf,
    /// In canonical form.
    pub text: String,
}

pub(crate) fn erase(
    snapshot: &DbSnapshot,
    path: &Path,
) -> Result<Result<Vec<ErasedFile>, Report>, Cancelled> {
    let mut files = Vec::new();
    let report = snapshot.report(path, |db, entry| {
        let mut diagnostics = runnable_diagnostics(db, entry);
        if !diagnostics.iter().any(Diagnostic::is_error) {
            match erased_files(db, entry) {
                Ok(erased) => files = erased,
                Err(refusals) => diagnostics.extend(refusals),
            }
        }
        Report::checked(diagnostics)
    })?;
    if !report.is_ok() {
        return Ok(Err(report));
    }

    // A rewrite can fail to type-check, for example where a name that it makes is taken.
    let edit =
        |file: &ErasedFile| FileEdit { path: file.source.clone(), text: file.text.as_str().into() };
    let mut scratch = ScratchFiles::new(&snapshot.database()?);
    let erased = scratch.with_edits(&Vec::from_iter(files.iter().map(edit)))?;
    let report = erased.report(path, |db, entry| Report::checked(check::diagnostics(db, entry)))?;
    let Some(error) = report.errors().next() else { return Ok(Ok(files)) };
    let description = format!(
        "This program cannot be erased, since the result would have an error: {}",
        error.description
    );
    Ok(Err(Report::checked(vec![Diagnostic::plain(description)])))
}

fn erased_files(db: &Database, entry: Module) -> Result<Vec<ErasedFile>, Vec<Diagnostic>> {
    let names = file_names(db, entry).map_err(|cause| vec![Diagnostic::plain(cause)])?;
    let plan = Plan::new(db, entry)?;
    let erase = |(module, name): (Module, PathBuf)| {
        let text = rewrite::module(db, &plan, module, module == entry);
        let text = vera_fmt::format(&vera_syntax::parse(&text));
        let text = text.map_err(|error| vec![Diagnostic::internal_error(&error.to_string())])?;
        Ok(ErasedFile { source: module.file(db).path(db).clone(), name, text })
    };
    names.into_iter().map(erase).collect()
}

/// The reference knows no project's root, so each module goes where its import leads from the entry.
fn file_names(db: &Database, entry: Module) -> Result<IndexMap<Module, PathBuf>, String> {
    let path = |module: Module| module.file(db).path(db);
    let mut names =
        IndexMap::from([(entry, PathBuf::from(path(entry).file_name().unwrap_or_default()))]);
    for importer in module_graph::reached(db, [entry]) {
        let imports =
            file_header(db, importer.file(db)).imports.iter().zip(imported_modules(db, importer));
        for (import, module) in imports.filter_map(|(import, module)| Some((import, (*module)?))) {
            let name = PathBuf::from_iter(import.path.split('.')).with_extension("vera");
            let is_taken = names.iter().any(|(other, taken)| *other != module && *taken == name);
            if is_taken || *names.entry(module).or_insert(name.clone()) != name {
                return Err(format!(
                    "`import {}` in {} cannot be erased: throughout a program, the reference needs one \
                     name for each module and one module for each name",
                    import.path,
                    path(importer).display(),
                ));
            }
        }
    }
    Ok(names)
}
