//! Finds which of a file's imports need a look, without visiting the others at each keystroke.
//!
//! An import is *settled* if it has a record with nothing to report. The queries here are keyed on
//! the list of a file's imports, and do not read the file. So after an edit to it, salsa confirms
//! them in one step, by their durability.

use vera_diagnostics::Policy;
use vera_hir::{Module, imported_modules};

use super::{Role, SubjectFindings, checked, verified};
use crate::database::{Database, Db};
use crate::import_order::ImportOrder;

#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX)]
struct ImportList {
    modules: Vec<Option<Module>>,
}

/// In order, the imports of `entry` in which the checker may find something. `None` if an import is
/// missing, on a cycle, or too deep.
pub(crate) fn imports_to_check(db: &Database, entry: Module) -> Option<&[Module]> {
    unchecked_imports(db, import_list(db, entry)).as_deref()
}

/// The same for the verifier's errors.
pub(crate) fn imports_to_verify(db: &Database, entry: Module) -> Option<&[Module]> {
    unverified_imports(db, import_list(db, entry)).as_deref()
}

fn import_list(db: &Database, entry: Module) -> ImportList {
    ImportList::new(db, imported_modules(db, entry).clone())
}

#[salsa::tracked]
fn unchecked_imports(db: &dyn Db, imports: ImportList) -> Option<Vec<Module>> {
    unsettled(db, imports, |module| Some(checked::recall(db.database(), module)?.is_clean()))
}

#[salsa::tracked]
fn unverified_imports(db: &dyn Db, imports: ImportList) -> Option<Vec<Module>> {
    let is_settled = |subject: &SubjectFindings| match subject.role {
        Role::Own => !subject.diagnostics.iter().any(|found| found.is_error()),
        Role::OpenGeneric(_) => false,
        Role::ProvedImport(_) | Role::OpenImport(_) => true,
    };
    unsettled(db, imports, |module| {
        let record = verified::recall(db.database(), module, &Policy::default())?;
        Some(record.result.subjects.iter().all(is_settled))
    })
}

/// `is_settled` gives `None` for a module that has no record.
fn unsettled(
    db: &dyn Db,
    imports: ImportList,
    is_settled: impl Fn(Module) -> Option<bool>,
) -> Option<Vec<Module>> {
    let mut modules = ImportOrder::below(db, imports.modules(db), |_| None)?.into_modules();
    modules.retain(|&module| {
        let settled = is_settled(module);
        // Salsa cannot see a record arrive. Listing the module for longer would only cost time.
        if settled.is_none() && !db.database().is_being_edited(module.file(db)) {
            db.report_untracked_read();
        }
        settled != Some(true)
    });
    Some(modules)
}
