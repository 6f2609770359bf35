//! Remembers which modules, with all that they import, give an importer nothing to report.

use rustc_hash::FxHashSet;
use vera_hir::{MAX_IMPORT_DEPTH, Module, imported_modules};

use super::parallel::type_functions;
use crate::database::Database;

/// Whether every import that `entry` reaches is found, acyclic, within the limit on depth, and free
/// of errors and warnings. Must not be called from a query.
pub(super) fn has_only_clean_imports(db: &Database, entry: Module) -> bool {
    let mut visited = FxHashSet::from_iter([entry]);
    // Each module on the way down, the imports that it has left, and its longest chain so far.
    let mut path = vec![(entry, &imported_modules(db, entry)[..], 0)];
    while let Some((module, imports, height)) = path.pop() {
        if path.len() + height > MAX_IMPORT_DEPTH {
            return false;
        }
        let Some((&import, rest)) = imports.split_first() else {
            if module != entry {
                type_functions(db, module);
                if !vera_diagnostics::check::is_clean(db, module) {
                    return false;
                }
                db.clean_modules.with(db, |heights| heights.insert(module, height));
            }
            continue;
        };
        let Some(import) = import else { return false };
        match db.clean_modules.with(db, |heights| heights.get(&import).copied()) {
            Some(below) => path.push((module, rest, height.max(below + 1))),
            // It was entered and is not finished, so the imports form a cycle.
            None if visited.contains(&import) => return false,
            None => {
                visited.insert(import);
                path.push((module, imports, height));
                path.push((import, imported_modules(db, import), 0));
            }
        }
    }
    true
}
