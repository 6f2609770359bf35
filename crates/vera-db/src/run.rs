//! Prepares the modules of a question in batches, before any one file is reported on.

use rustc_hash::FxHashSet;
use vera_diagnostics::Policy;
use vera_hir::{Db as _, Module};

use crate::database::Database;
use crate::entail;
use crate::import_order::ImportOrder;
use crate::results::batches::Request;
use crate::results::{self, Recording};
use crate::sync::lock;
use crate::threads::parallel_map;

/// Finds the results that a report on `entry` needs: the checker's, and the verifier's if there is a
/// `policy`. In a run of several files, the first question does so for all of them.
pub(crate) fn prepare(db: &Database, entry: Module, policy: Option<&Policy>) {
    if db.snapshot.run.files.len() > 1 {
        prepare_run(&db.with_all_jobs(), policy);
    } else if let Some(policy) = policy {
        prepare_imports(db, entry, policy);
    }
}

/// Whether `module` is the start of a program that this run reports on.
pub(crate) fn has_own_report(db: &Database, module: Module) -> bool {
    let file = module.file(db);
    db.snapshot.run.named.contains(file.path(db)) && db.entry_module(file) == module
}

fn prepare_run(db: &Database, policy: Option<&Policy>) {
    // The other questions wait here, since they would otherwise do the same work.
    let mut prepared = lock(&db.snapshot.prepared);
    if prepared.contains(&policy.cloned()) {
        return;
    }
    let entries = parallel_map(db, &db.snapshot.run.files, |db, path| {
        // Reading a pipe would hold up the files before it.
        if path.exists() && !path.is_file() {
            return None;
        }
        let file = db.file(path);
        if entail::is_separation_logic(db, file) { None } else { Some(db.entry_module(file)) }
    });
    let entries: Vec<Module> = entries.into_iter().flatten().flatten().collect();
    let mut order = ImportOrder::default();
    for &entry in &entries {
        order.add(db, entry);
    }
    let entries = FxHashSet::from_iter(entries);
    let trusts_imports = db.trusts_imports();
    let verifies = |module| !trusts_imports || entries.contains(&module);
    Request { policy, verifies: &verifies, ..Request::to_check(order.modules()) }.run(db);
    prepared.insert(policy.cloned());
}

/// Checking and verifying in one pass spares a second typing of each import. The entry itself stays
/// in the host's database.
fn prepare_imports(db: &Database, entry: Module, policy: &Policy) {
    let imports = ImportOrder::below(db, vera_hir::imported_modules(db, entry), |_| None);
    let Some(imports) = imports.filter(|_| !db.trusts_imports()) else { return };
    if results::checked(db, entry, Recording::ForTheStore).has_errors() {
        return;
    }
    Request { stops_at_error: true, ..Request::to_verify(imports.modules(), policy) }.run(db);
}
