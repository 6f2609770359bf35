//! Remembers which modules, with all that they import, give an importer nothing to report.

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::{FileText, MAX_IMPORT_DEPTH, Module, imported_modules};

use crate::db::Database;
use crate::revision_memo::RevisionMemo;

/// The most imports in any chain from each clean module.
#[derive(Clone, Default)]
pub(crate) struct CleanModules(RevisionMemo<FxHashMap<Module, usize>>);

impl CleanModules {
    /// Whether every import that `entry` reaches is found, acyclic, within the limit on depth,
    /// and free of errors and warnings. Must not be called from a query.
    pub(super) fn has_all_imports_of(&self, db: &Database, entry: Module) -> bool {
        let mut opened = FxHashSet::from_iter([entry]);
        // Each open module, the imports that it has left, and its height so far.
        let mut path = vec![(entry, &imported_modules(db, entry)[..], 0)];
        while let Some((module, sources, height)) = path.pop() {
            if path.len() + height > MAX_IMPORT_DEPTH {
                return false;
            }
            let Some((&source, rest)) = sources.split_first() else {
                if module != entry {
                    if !is_clean(db, module) {
                        return false;
                    }
                    self.0.with(db, |heights| heights.insert(module, height));
                }
                continue;
            };
            let Some(source) = source else { return false };
            let known = self.0.with(db, |heights| heights.get(&source).copied());
            match known {
                Some(below) => path.push((module, rest, height.max(below + 1))),
                None if opened.insert(source) => {
                    path.push((module, sources, height));
                    path.push((source, imported_modules(db, source), 0));
                }
                None => return false,
            }
        }
        true
    }
}

fn is_clean(db: &Database, module: Module) -> bool {
    super::parallel::type_functions(db, module);
    let file = module.file(db);
    matches!(file.text(db), FileText::Present(_))
        && vera_hir::parse(db, file).errors().is_empty()
        && vera_types::import_errors(db, module).is_empty()
        && vera_types::errors(db, module).is_empty()
        && super::hints::errors(db, module).next().is_none()
}
