//! Puts the checker's results for a program's modules together into one report.

use std::path::Path;
use std::sync::Arc;

use vera_diagnostics::check::unusable_import;
use vera_diagnostics::stored::StoredDiagnostic;
use vera_diagnostics::{Diagnostic, Report};
use vera_hir::{Module, import_graph, imported_modules};

use crate::cancellation::Cancelled;
use crate::database::Database;
use crate::import_order::ImportOrder;
use crate::results::batches::Request;
use crate::results::{self, Checked, Recording, settled};
use crate::snapshot::DbSnapshot;
use crate::sync::lock;
use crate::{entail, missing_imports, run};

/// Checks the Vera program or the `.sl` file at `path`.
pub fn check_file(snapshot: &DbSnapshot, path: &Path) -> Result<Report, Cancelled> {
    snapshot.report(path, |db, module| {
        entail::check(db, module.file(db)).unwrap_or_else(|| {
            run::prepare(db, module, None);
            Report::checked(diagnostics(db, module))
        })
    })
}

/// The errors and warnings of `module` and of everything that it imports, in the order shown:
/// syntax, imports, the imported modules, and then the module's own declarations and code. Must not
/// be called from a query.
pub fn diagnostics(db: &Database, module: Module) -> Vec<Diagnostic> {
    let _span = tracing::debug_span!("check", file = %module.file(db).path(db).display()).entered();
    let (unusable, imports) = match usable_imports(db, module) {
        Some(imports) => (Vec::new(), imports),
        None => all_imports(db, module),
    };
    let own = results::checked(db, module, Recording::ForTheStore);
    let restore = |stored: &StoredDiagnostic| stored.restore(db);
    let type_errors = |owner, checked: &Checked| {
        let shown = checked.types.iter().filter(|it| owner == module || it.concerns_importers());
        missing_imports::merge(db, owner, shown.map(restore).collect())
    };

    let mut diagnostics = Vec::from_iter(own.syntax.iter().map(restore));
    diagnostics.extend(unusable);
    diagnostics.extend(own.imports.iter().map(restore));
    let mut hint_errors = Vec::new();
    for (import, checked) in imports.iter().filter(|(_, checked)| !checked.is_clean()) {
        if run::has_own_report(db, *import) {
            // One error is enough to fail this file. All of them would make a run quadratic.
            diagnostics.extend(checked.after_syntax().find(|it| it.is_error()).map(restore));
        } else {
            diagnostics.extend(checked.imports.iter().map(restore));
            diagnostics.extend(type_errors(*import, checked));
            hint_errors.extend(&checked.hints);
        }
    }
    diagnostics.extend(type_errors(module, &own));
    diagnostics.extend(hint_errors.into_iter().chain(&own.hints).map(restore));
    diagnostics
}

/// Checks the programs that start at `entries` together, which bounds the memory that many take.
pub fn prepare(db: &Database, entries: &[Module]) {
    let mut order = ImportOrder::default();
    for &entry in entries {
        order.add(db, entry);
    }
    Request::to_check(order.modules()).run(db);
}

type CheckedImports = Vec<(Module, Arc<Checked>)>;

/// The imports of `entry` that may have something to report. `None` if some `import` line is an
/// error.
fn usable_imports(db: &Database, entry: Module) -> Option<CheckedImports> {
    let imports = if db.is_being_edited(entry.file(db)) {
        check_all(db, settled::imports_to_check(db, entry)?)
    } else {
        let silent_height = |module| lock(&db.snapshot.silent).get(&module).copied();
        let order = ImportOrder::below(db, imported_modules(db, entry), silent_height)?;
        let imports = check_all(db, order.modules());
        note_silent(db, &order, &imports);
        imports
    };
    let is_usable = imports.iter().all(|(_, checked)| !checked.is_unusable());
    if is_usable { Some(imports) } else { None }
}

/// An error for each `import` line that leads to no usable module, and all modules that are reached.
fn all_imports(db: &Database, entry: Module) -> (Vec<Diagnostic>, CheckedImports) {
    let graph = import_graph(db, entry);
    let imports = check_all(db, &graph.modules);
    let first_syntax_error = |module| {
        let checked = results::checked(db, module, Recording::Always);
        checked.syntax.first().map(|error| error.restore(db))
    };
    let errors =
        graph.edges.iter().filter_map(|edge| unusable_import(db, edge, first_syntax_error));
    (errors.collect(), imports)
}

fn check_all(db: &Database, modules: &[Module]) -> CheckedImports {
    Request::to_check(modules).run(db);
    let checked = |&module: &Module| (module, results::checked(db, module, Recording::Always));
    modules.iter().map(checked).collect()
}

/// Spares the snapshot's other programs a visit to the imports that have nothing to report.
fn note_silent(db: &Database, order: &ImportOrder, imports: &CheckedImports) {
    for (module, checked) in imports {
        let is_quiet =
            checked.is_clean() || !checked.has_errors() && run::has_own_report(db, *module);
        let below = imported_modules(db, *module);
        let mut silent = lock(&db.snapshot.silent);
        if is_quiet && below.iter().flatten().all(|import| silent.contains_key(import)) {
            silent.extend(order.height(*module).map(|height| (*module, height)));
        }
    }
}
