//! Which modules import which, for many programs at once and in linear time.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use vera_db::Database;
use vera_hir::{Module, imported_modules};

/// `starts` and all that they import, each once. Cycles and missing imports are passed over.
pub(crate) fn reached(db: &Database, starts: impl IntoIterator<Item = Module>) -> Vec<Module> {
    let imports = |module| imported_modules(db, module).iter().flatten().copied().collect();
    closure(starts, imports)
}

/// Those of `modules` that are a target or import one, directly or not. `modules` must hold all
/// that they import.
pub(crate) fn reaching(
    db: &Database,
    modules: &[Module],
    is_target: impl Fn(Module) -> bool,
) -> FxHashSet<Module> {
    let mut importers: FxHashMap<Module, Vec<Module>> = FxHashMap::default();
    for &module in modules {
        for &import in imported_modules(db, module).iter().flatten() {
            importers.entry(import).or_default().push(module);
        }
    }
    let targets = modules.iter().copied().filter(|&module| is_target(module));
    let importers_of = |module| importers.get(&module).cloned().unwrap_or_default();
    closure(targets, importers_of).into_iter().collect()
}

/// `starts`, each followed by what `next` leads to from it, directly or not.
pub(crate) fn closure<T: Copy + Eq + Hash>(
    starts: impl IntoIterator<Item = T>,
    next: impl Fn(T) -> Vec<T>,
) -> Vec<T> {
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    for start in starts {
        let mut unvisited = vec![start];
        while let Some(node) = unvisited.pop() {
            let is_new = seen.insert(node);
            if is_new {
                found.push(node);
                unvisited.extend(next(node).into_iter().rev());
            }
        }
    }
    found
}
