//! Lists modules so that each comes after its imports, visiting each once for any number of entries.
//!
//! It only tells whether a module's imports are *sound*: all found, on no cycle, and within the
//! limit on depth. `vera_hir::import_graph` says what is wrong with those that are not.

use rustc_hash::FxHashMap;
use vera_hir::{Db, MAX_IMPORT_DEPTH, Module, imported_modules};

#[derive(Default)]
pub(crate) struct ImportOrder {
    /// For each module that was met, the most imports in any chain from it. `None` if its imports
    /// are not sound, or are still being followed.
    heights: FxHashMap<Module, Option<usize>>,
    modules: Vec<Module>,
}

/// A module whose imports are being followed.
struct Frame<'db> {
    module: Module,
    unfollowed: &'db [Option<Module>],
    height: usize,
}

impl ImportOrder {
    /// All that a module with these `imports` reaches, if they are sound. A module for which
    /// `known_height` has an answer is taken to be sound, and is left out with all that it imports.
    pub(crate) fn below(
        db: &dyn Db,
        imports: &[Option<Module>],
        known_height: impl Fn(Module) -> Option<usize>,
    ) -> Option<Self> {
        let mut order = Self::default();
        for &import in imports {
            if order.visit(db, import?, &known_height)? >= MAX_IMPORT_DEPTH {
                return None;
            }
        }
        Some(order)
    }

    /// Lists `entry` after all that it reaches, and says whether its imports are sound. If they are
    /// not, it lists only some modules whose own imports are.
    pub(crate) fn add(&mut self, db: &dyn Db, entry: Module) -> bool {
        self.visit(db, entry, &|_| None).is_some()
    }

    pub(crate) fn modules(&self) -> &[Module] {
        &self.modules
    }

    pub(crate) fn into_modules(self) -> Vec<Module> {
        self.modules
    }

    /// The most imports in any chain from a listed module.
    pub(crate) fn height(&self, module: Module) -> Option<usize> {
        self.heights.get(&module).copied().flatten()
    }

    /// The stack is data, because chains can be long.
    fn visit(
        &mut self,
        db: &dyn Db,
        start: Module,
        known_height: &impl Fn(Module) -> Option<usize>,
    ) -> Option<usize> {
        let mut stack: Vec<Frame<'_>> = Vec::new();
        let mut next = start;
        loop {
            let known = self.heights.get(&next).copied().or_else(|| known_height(next).map(Some));
            let mut finished = match known {
                Some(height) => Some(height?),
                None if stack.len() > MAX_IMPORT_DEPTH => {
                    // The chain is too long from `start`, but may not be from the modules on it.
                    stack.iter().skip(1).for_each(|frame| _ = self.heights.remove(&frame.module));
                    return None;
                }
                None => {
                    self.heights.insert(next, None);
                    let unfollowed = imported_modules(db, next);
                    stack.push(Frame { module: next, unfollowed, height: 0 });
                    None
                }
            };
            next = loop {
                let Some(frame) = stack.last_mut() else { return finished };
                if let Some(below) = finished {
                    frame.height = frame.height.max(below + 1);
                }
                if frame.height > MAX_IMPORT_DEPTH {
                    return None;
                }
                if let Some((&import, rest)) = frame.unfollowed.split_first() {
                    frame.unfollowed = rest;
                    break import?;
                }
                finished = Some(frame.height);
                self.heights.insert(frame.module, finished);
                self.modules.push(frame.module);
                stack.pop();
            };
        }
    }
}
