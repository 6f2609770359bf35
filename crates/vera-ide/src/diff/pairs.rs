//! Pairs the modules of two versions, by following imports of the same name in both.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use vera_db::Database;
use vera_hir::{Module, file_header, imported_modules};

use crate::module_graph;

/// The two versions of something.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pair<T = Module> {
    pub(super) old: T,
    pub(super) new: T,
}

pub(super) struct ModulePairs {
    /// For each new module, the first old one that it was paired with.
    counterparts: FxHashMap<Module, Module>,
    /// The pairs whose texts differ, or that import such a pair.
    changed: FxHashSet<Pair>,
}

impl ModulePairs {
    pub(super) fn new(db: &Database, named: &[Pair]) -> Self {
        let mut pairs: IndexSet<Pair> = named.iter().copied().collect();
        let mut importers: FxHashMap<Pair, Vec<Pair>> = FxHashMap::default();
        let mut differing = Vec::new();
        let mut next = 0;
        while let Some(&pair) = pairs.get_index(next) {
            next += 1;
            let mut differs = pair.old.file(db).text(db) != pair.new.file(db).text(db);
            let old_imports: FxHashMap<_, _> = imports(db, pair.old).collect();
            for (path, new) in imports(db, pair.new) {
                match (old_imports.get(path).copied().flatten(), new) {
                    (Some(old), Some(new)) => {
                        pairs.insert(Pair { old, new });
                        importers.entry(Pair { old, new }).or_default().push(pair);
                    }
                    (None, None) => {}
                    (Some(_), None) | (None, Some(_)) => differs = true,
                }
            }
            if differs {
                differing.push(pair);
            }
        }
        let importers_of = |pair| importers.get(&pair).cloned().unwrap_or_default();
        Self {
            counterparts: pairs.iter().rev().map(|pair| (pair.new, pair.old)).collect(),
            changed: module_graph::closure(differing, importers_of).into_iter().collect(),
        }
    }

    pub(super) fn has_changed(&self, pair: Pair) -> bool {
        self.changed.contains(&pair)
    }

    pub(super) fn old_version(&self, new: Module) -> Option<Module> {
        self.counterparts.get(&new).copied()
    }
}

fn imports(db: &Database, module: Module) -> impl Iterator<Item = (&str, Option<Module>)> {
    let written = file_header(db, module.file(db)).imports.iter();
    written.map(|import| import.path.as_str()).zip(imported_modules(db, module).iter().copied())
}
