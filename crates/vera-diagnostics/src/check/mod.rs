//! Locates and words what parsing, resolution and typing found.

mod description;
mod hints;
mod mismatch;
mod slots;
mod wording;

use rustc_hash::FxHashSet;
use vera_hir::{Db, FileText, ImportEdge, ImportTarget, MAX_IMPORT_DEPTH, Module, Name};
use vera_types::error::{ErrorKind, TypeError};

use crate::bindings::label_at;
use crate::codes::DiagnosticCode::{self, E011, E012, E013};
use crate::diagnostic::{Diagnostic, Severity, syntax_message};
use crate::location::{Location, locate};

/// What is wrong with the names that `module` imports.
pub fn import_errors(db: &dyn Db, module: Module) -> Vec<Diagnostic> {
    worded(db, vera_types::import_errors(db, module))
}

/// The errors and warnings in the module's own declarations and code.
pub fn type_errors(db: &dyn Db, module: Module) -> Vec<Diagnostic> {
    worded(db, vera_types::errors(db, module))
}

/// What is wrong with the module's proof hints.
pub fn hint_errors(db: &dyn Db, module: Module) -> Vec<Diagnostic> {
    hints::errors(db, module).collect()
}

fn worded(db: &dyn Db, errors: &[TypeError]) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    // Several type parameters of one declaration can break one rule in the same words.
    let mut seen = FxHashSet::default();
    for TypeError { site, kind } in errors {
        let is_marked_unread = matches!(kind, ErrorKind::UnreadBinding { .. })
            && label_at(db, *site).is_some_and(|label| label.starts_with('_'));
        if is_marked_unread {
            continue;
        }
        let (code, description) = wording::describe(db, kind);
        let is_new = seen.insert((*site, description.clone()));
        if is_new {
            let severity = if kind.is_warning() { Severity::Warning } else { Severity::Error };
            let mut diagnostic = Diagnostic::new(severity, code, description, locate(db, *site));
            diagnostic.missing_name = kind.missing_name().map(Name::to_string);
            diagnostics.push(wording::explain(diagnostic, kind));
        }
    }
    diagnostics
}

pub fn syntax_errors(db: &dyn Db, module: Module) -> Vec<Diagnostic> {
    let file = module.file(db);
    let errors = vera_hir::parse(db, file).errors().iter();
    errors
        .map(|error| {
            let location = Location::new(db, file, error.range);
            let code = DiagnosticCode::from_name(error.code());
            debug_assert!(code.is_some(), "the catalogue lacks {}", error.code());
            let description = syntax_message(&error.kind, &location);
            Diagnostic::new(Severity::Error, code, description, Some(location))
        })
        .collect()
}

/// The error for an import that leads to no module that can be used.
pub fn unusable_import(
    db: &dyn Db,
    edge: &ImportEdge,
    first_syntax_error: impl FnOnce(Module) -> Option<Diagnostic>,
) -> Option<Diagnostic> {
    let path = &edge.path;
    let error = |code, description: String| {
        Some(Diagnostic::new(Severity::Error, Some(code), description, locate(db, edge.site)))
    };
    let imported = match edge.target {
        ImportTarget::Found(imported) => imported,
        ImportTarget::Cycle => {
            return error(E011, format!("Importing '{path}' leads back to this module."));
        }
        ImportTarget::TooDeep => {
            let chain = format!("a chain of more than {MAX_IMPORT_DEPTH} imports");
            let refusal = error(E013, format!("Importing '{path}' starts {chain}."))?
                .with_rationale("Imports are followed only so deep, so the rest was not loaded.")
                .with_fix("Merge modules on the chain, or remove imports that they do not use.");
            return Some(refusal);
        }
        ImportTarget::Missing => {
            let file = path.replace('.', "/");
            let searched = "beside this file, beside the entry file or in the project's root";
            return error(E012, format!("Module '{path}' is missing: no {file}.vera {searched}."));
        }
    };
    let file = imported.file(db);
    if let FileText::Unreadable(cause) = file.text(db) {
        return error(E013, format!("Module '{path}' cannot be read: {cause}."));
    }
    let first = first_syntax_error(imported)?;
    let (cause, location) = (first.description, first.location?);
    let (line, column) = (location.start.line, location.start.column);
    let description =
        format!("Module '{path}' has a syntax error at line {line}, column {column}: {cause}");
    Some(error(E013, description)?.with_related("the syntax error", location))
}
