//! The latest syntax tree of the files that were parsed recently, in bounded space.
//!
//! A parse takes its unchanged declarations from the file's previous tree, and all the databases of
//! a host share the trees of their common files. A tree from here equals a parse from nothing.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use vera_syntax::Parse;

use crate::sync::lock;

/// Bytes of source in each of the two generations. A tree takes about ten times as many.
const MAX_GENERATION_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct RecentTrees {
    /// Kept apart, so that loading a project does not push them out. Comparing a declaration with
    /// its last version is quick only while the two share their tree.
    of_edited_files: Mutex<Generations>,
    of_other_files: Mutex<Generations>,
}

/// A tree moves to `young` when it is used, and `old` is dropped whenever `young` fills.
#[derive(Default)]
struct Generations {
    young: FxHashMap<PathBuf, Tree>,
    young_bytes: usize,
    old: FxHashMap<PathBuf, Tree>,
}

#[derive(Clone)]
struct Tree {
    text: Arc<str>,
    parse: Parse,
}

impl RecentTrees {
    pub(crate) fn parse(&self, path: &Path, text: &Arc<str>, is_being_edited: bool) -> Parse {
        let trees = if is_being_edited { &self.of_edited_files } else { &self.of_other_files };
        let previous = lock(trees).get(path);
        let previous = previous.or_else(|| lock(&self.of_other_files).get(path));
        let parse = match previous {
            Some(previous) if previous.text == *text => previous.parse,
            Some(previous) => vera_syntax::reparse(&previous.text, &previous.parse, text),
            None => vera_syntax::parse(text),
        };
        let tree = Tree { text: Arc::clone(text), parse: parse.clone() };
        // Freeing a generation takes a while, so it is done after the lock is released.
        let _evicted = lock(trees).insert(path, tree);
        parse
    }
}

impl Generations {
    fn get(&self, path: &Path) -> Option<Tree> {
        self.young.get(path).or_else(|| self.old.get(path)).cloned()
    }

    /// Returns the trees that make way.
    fn insert(&mut self, path: &Path, tree: Tree) -> FxHashMap<PathBuf, Tree> {
        self.old.remove(path);
        if let Some(replaced) = self.young.remove(path) {
            self.young_bytes -= replaced.text.len();
        }
        let mut evicted = FxHashMap::default();
        if self.young_bytes >= MAX_GENERATION_BYTES {
            evicted = std::mem::replace(&mut self.old, std::mem::take(&mut self.young));
            self.young_bytes = 0;
        }
        self.young_bytes += tree.text.len();
        self.young.insert(path.to_path_buf(), tree);
        evicted
    }
}
