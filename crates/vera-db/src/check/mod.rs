//! Runs the checker over a program, sharing the work between threads and between programs.

mod clean;
mod parallel;

use std::path::Path;

use vera_diagnostics::{Diagnostic, Report};
use vera_hir::{ImportGraph, Module};

use crate::cancellation::Cancelled;
use crate::database::Database;
use crate::entail;
use crate::snapshot::DbSnapshot;

/// Checks the Vera program or the `.sl` file at `path`.
pub fn check_file(snapshot: &DbSnapshot, path: &Path) -> Result<Report, Cancelled> {
    snapshot.report(path, |db, module| match entail::check(db, module.file(db)) {
        Some(report) => report,
        None => Report::checked(diagnostics(db, module)),
    })
}

/// The errors and warnings of `module` and of everything that it imports. Must not be called from
/// a query.
pub fn diagnostics(db: &Database, module: Module) -> Vec<Diagnostic> {
    let _span = tracing::debug_span!("check", file = %module.file(db).path(db).display()).entered();
    let nothing_to_report = ImportGraph::default();
    let graph = if clean::has_only_clean_imports(db, module) {
        &nothing_to_report
    } else {
        vera_hir::import_graph(db, module)
    };
    parallel::type_functions(db, module);
    vera_diagnostics::check::diagnostics(db, module, graph)
}
