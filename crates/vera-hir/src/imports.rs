//! Finds the files that a module imports, directly and transitively.

use std::path::{Path, PathBuf};

use crate::{
    Db, EntryKind, File, FileText, Import, Module, Name, Node, Part, Read, Site, file_header,
    outline,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most imports in one chain from an entry module. Nothing further along it is loaded.
pub const MAX_IMPORT_DEPTH: usize = 4_000;

/// Up to this many imports, asking each for a name costs less than an index of all their names.
const MAX_UNINDEXED_IMPORTS: usize = 8;

/// Everything that an entry module reaches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ImportGraph {
    /// Each after those that it imports, in the order of the imports. The entry is left out.
    pub modules: Vec<Module>,
    /// Every import that was followed, in the order met.
    pub edges: Vec<ImportEdge>,
}

/// One `import` line, and what came of following it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportEdge {
    /// The whole line.
    pub site: Site,
    /// As written, with its dots.
    pub path: Name,
    /// Where it led.
    pub target: ImportTarget,
}

/// Where an import leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportTarget {
    /// To a file, which may yet be unreadable.
    Found(Module),
    /// To no file.
    Missing,
    /// Back to a module that is importing this one.
    Cycle,
    /// Along a chain longer than [`MAX_IMPORT_DEPTH`].
    TooDeep,
}

/// The modules that `module` imports transitively, each after those that it imports itself.
pub fn transitive_imports(db: &dyn Db, module: Module) -> &[Module] {
    &import_graph(db, module).modules
}

/// The module behind each of [`crate::Outline::imports`].
#[salsa::tracked]
pub fn imported_modules(db: &dyn Db, module: Module) -> Vec<Option<Module>> {
    let _span = tracing::debug_span!("imported_modules", module = %module.label(db)).entered();
    Read::Imports(module.file(db)).note(db);
    let (root, entry_folder) = (module.root(db), module.entry_folder(db));
    let folders = [module.file(db).path(db).parent(), entry_folder.as_deref(), Some(root)];
    let find = |path: &Name| {
        let file =
            folders.into_iter().flatten().find_map(|folder| find_import(db, folder, path))?;
        Some(Module::with_entry_folder(db, file, root.clone(), entry_folder.clone()))
    };
    file_header(db, module.file(db)).imports.iter().map(|import| find(&import.path)).collect()
}

/// The file that the dotted `path` names in `folder`, if there is one. A query that calls this
/// must note a [`Read`] that covers the answer.
pub fn find_import(db: &dyn Db, folder: &Path, path: &str) -> Option<File> {
    let relative = path.split('.').collect::<PathBuf>().with_extension("vera");
    let file = db.file(&folder.join(relative));
    if exists(db, file) { Some(file) } else { None }
}

/// A query of its own, so that an edit to a file does not resolve its importers' imports again.
#[salsa::tracked(returns(copy))]
fn exists(db: &dyn Db, file: File) -> bool {
    *file.unnoted_text(db) != FileText::Missing
}

/// In order, every import whose module may have a public function, type or constructor `name`.
pub(crate) fn imports_exporting<'db>(
    db: &'db dyn Db,
    module: Module,
    name: &Name,
) -> impl Iterator<Item = (&'db Import, Module)> + use<'db> {
    let (imports, sources) = (&outline(db, module).imports, imported_modules(db, module));
    let (all, indexed) = if imports.len() <= MAX_UNINDEXED_IMPORTS {
        (0..imports.len(), None)
    } else {
        (0..0, export_index(db, module).get(name))
    };
    let positions = all.chain(indexed.into_iter().flatten().copied());
    positions.filter_map(|index| Some((&imports[index], sources[index]?)))
}

/// For each public name, the positions of the imports whose modules have it.
#[salsa::tracked]
fn export_index(db: &dyn Db, module: Module) -> FxHashMap<Name, Vec<usize>> {
    let _span = tracing::debug_span!("export_index", module = %module.label(db)).entered();
    let mut positions: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
    for (index, source) in imported_modules(db, module).iter().enumerate() {
        let entries = source.iter().flat_map(|&source| &outline(db, source).entries);
        for entry in entries.filter(|entry| entry.is_public()) {
            let constructors = entry.members.iter().filter(|_| entry.kind == EntryKind::Data);
            for name in constructors.chain([&entry.name]) {
                positions.entry(name.clone()).or_default().push(index);
            }
        }
    }
    positions
}

/// A module whose imports are being followed.
struct ImportFrame<'db> {
    module: Module,
    imports: &'db [Import],
    sources: &'db [Option<Module>],
    followed: usize,
    /// The most imports in any chain from it so far.
    height: usize,
}

/// How far the search has come with a module that it has met.
#[derive(Clone, Copy)]
enum Visit {
    /// Its imports are being followed, so an import of it closes a cycle.
    InProgress,
    /// `height` is the most imports in any chain from it.
    Finished { height: usize },
}

/// Follows every import from `entry`, depth first. The stack is data, as chains can be long.
#[salsa::tracked]
pub fn import_graph(db: &dyn Db, entry: Module) -> ImportGraph {
    let _span = tracing::debug_span!("import_graph", entry = %entry.label(db)).entered();
    let mut graph = ImportGraph::default();
    let mut visits = FxHashMap::from_iter([(entry, Visit::InProgress)]);
    let mut reported_in_entry = FxHashSet::default();
    let mut stack = vec![ImportFrame::new(db, entry)];
    loop {
        let depth = stack.len();
        let Some(current) = stack.last_mut() else { return graph };
        let Some(&source) = current.sources.get(current.followed) else {
            let (module, height) = (current.module, current.height);
            visits.insert(module, Visit::Finished { height });
            stack.pop();
            if let Some(importer) = stack.last_mut() {
                importer.height = importer.height.max(height + 1);
                graph.modules.push(module);
            }
            continue;
        };
        current.followed += 1;

        let visit = source.and_then(|found| visits.get(&found).copied());
        let target = match (source, visit) {
            (None, _) => ImportTarget::Missing,
            (Some(_), Some(Visit::InProgress)) => ImportTarget::Cycle,
            (Some(found), Some(Visit::Finished { height })) => current.reach(found, depth, height),
            (Some(found), None) => current.reach(found, depth, 0),
        };

        // What concerns a whole chain is shown once in the entry, at the import that starts it.
        let concerns_chain = target == ImportTarget::TooDeep || source == Some(entry);
        if concerns_chain {
            let edge = stack[0].last_edge(target);
            let is_new = reported_in_entry.insert(edge.site);
            if is_new {
                graph.edges.push(edge);
            }
        } else {
            graph.edges.push(current.last_edge(target));
        }

        if let (ImportTarget::Found(found), None) = (target, visit) {
            visits.insert(found, Visit::InProgress);
            stack.push(ImportFrame::new(db, found));
        }
    }
}

impl<'db> ImportFrame<'db> {
    fn new(db: &'db dyn Db, module: Module) -> Self {
        let imports = &file_header(db, module.file(db)).imports;
        let sources = imported_modules(db, module);
        ImportFrame { module, imports, sources, followed: 0, height: 0 }
    }

    /// Notes an import of `found`. The chain has `depth` imports up to it, and `height` after it.
    fn reach(&mut self, found: Module, depth: usize, height: usize) -> ImportTarget {
        self.height = self.height.max(height + 1);
        if depth + height > MAX_IMPORT_DEPTH {
            ImportTarget::TooDeep
        } else {
            ImportTarget::Found(found)
        }
    }

    /// The edge for the import that was followed last. There must be one.
    fn last_edge(&self, target: ImportTarget) -> ImportEdge {
        let index = self.followed - 1;
        let site = Part::Imports(self.module).at(Node(index as u32));
        ImportEdge { site, path: self.imports[index].path.clone(), target }
    }
}
