//! Says which public functions reach a piece of code, in either version.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use vera_db::Database;
use vera_diagnostics::qualified_name;
use vera_hir::FunctionId;
use vera_types::meaning::{self, Definition};

use super::pairs::Pair;
use crate::module_graph;

/// A file, and the qualified name of a function in it. `None` stands for all its predicates.
type Place = (PathBuf, Option<String>);

pub(super) struct Reach<'a> {
    db: &'a Database,
    functions: &'a [Pair<FunctionId>],
    /// Made on first use, since that types every body below the functions.
    old: OnceCell<Graph>,
    new: OnceCell<Graph>,
}

#[derive(Default)]
struct Graph {
    users: FxHashMap<Definition, Vec<Definition>>,
    places: FxHashMap<Place, Vec<Definition>>,
}

impl<'a> Reach<'a> {
    pub(super) fn new(db: &'a Database, functions: &'a [Pair<FunctionId>]) -> Self {
        Self { db, functions, old: OnceCell::new(), new: OnceCell::new() }
    }

    /// The public functions whose old version reaches that code, each named by its new version.
    pub(super) fn in_old(&self, file: &Path, function: &Option<String>) -> Vec<FunctionId> {
        self.reaching(&self.old, |pair| pair.old, (file.to_owned(), function.clone()))
    }

    /// The public functions whose new version reaches that code. Its own function comes first.
    pub(super) fn in_new(&self, file: &Path, function: &Option<String>) -> Vec<FunctionId> {
        self.reaching(&self.new, |pair| pair.new, (file.to_owned(), function.clone()))
    }

    fn reaching(
        &self,
        graph: &OnceCell<Graph>,
        version: fn(&Pair<FunctionId>) -> FunctionId,
        place: Place,
    ) -> Vec<FunctionId> {
        let root = |pair| Definition::Function(version(pair));
        let graph = graph.get_or_init(|| Graph::new(self.db, self.functions.iter().map(root)));
        let starts = graph.places.get(&place).cloned().unwrap_or_default();
        let users_of = |definition| graph.users.get(&definition).cloned().unwrap_or_default();
        let users = FxHashSet::from_iter(module_graph::closure(starts.clone(), users_of));
        let mut found =
            Vec::from_iter(self.functions.iter().filter(|it| users.contains(&root(it))));
        found.sort_by_key(|pair| !starts.contains(&root(pair)));
        found.into_iter().map(|pair| pair.new).collect()
    }
}

impl Graph {
    fn new(db: &Database, roots: impl Iterator<Item = Definition>) -> Self {
        let mut graph = Self::default();
        for definition in module_graph::closure(roots, |it| meaning::references(db, it).collect()) {
            for used in meaning::references(db, definition) {
                graph.users.entry(used).or_default().push(definition);
            }
            for place in places(db, definition) {
                graph.places.entry(place).or_default().push(definition);
            }
        }
        graph
    }
}

/// A refinement that is written in a function may be reported as that function's, or as nobody's.
fn places(db: &Database, definition: Definition) -> Vec<Place> {
    let (module, function, is_predicate) = match definition {
        Definition::Function(function) => (Some(function.module(db)), Some(function), false),
        Definition::Data(data) => (data.module(db), None, true),
        Definition::Refinement(refinement) => {
            let part = refinement.site(db).part;
            (part.module(db), part.function(), true)
        }
        Definition::Effect(_) | Definition::Ability(_) => return Vec::new(),
    };
    let Some(file) = module.map(|it| it.file(db).path(db)) else { return Vec::new() };
    let mut names = Vec::from_iter(function.map(|it| Some(qualified_name(db, it))));
    if is_predicate {
        names.push(None);
    }
    names.into_iter().map(|name| (file.clone(), name)).collect()
}
