//! Finds the files that a module imports, directly and transitively.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Db, EntryKind, File, FileText, Import, Module, Name, Node, Part, Site, outline};

/// The most imports in one chain from an entry module. Nothing further along it is loaded.
pub const MAX_IMPORT_DEPTH: usize = 4_000;

/// Up to this many imports, asking each for a name costs less than an index of all their names.
const FEW_IMPORTS: usize = 8;

/// The names that an import lists, in the order written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameList {
    written: Vec<Name>,
    distinct: FxHashSet<Name>,
}

impl NameList {
    /// Takes constant time.
    pub fn contains(&self, name: &Name) -> bool {
        self.distinct.contains(name)
    }
}

impl FromIterator<Name> for NameList {
    fn from_iter<I: IntoIterator<Item = Name>>(names: I) -> Self {
        let written = Vec::from_iter(names);
        NameList { distinct: written.iter().cloned().collect(), written }
    }
}

impl<'a> IntoIterator for &'a NameList {
    type Item = &'a Name;
    type IntoIter = std::slice::Iter<'a, Name>;

    fn into_iter(self) -> Self::IntoIter {
        self.written.iter()
    }
}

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
    let (root, entry_folder) = (module.root(db), module.entry_folder(db));
    let folders = [module.file(db).path(db).parent(), entry_folder.as_deref(), Some(root)];
    let find = |path: &Name| {
        let file =
            folders.into_iter().flatten().find_map(|folder| find_import(db, folder, path))?;
        Some(Module::with_entry_folder(db, file, root.clone(), entry_folder.clone()))
    };
    outline(db, module).imports.iter().map(|import| find(&import.path)).collect()
}

/// The file that the dotted `path` names in `folder`, if there is one.
pub fn find_import(db: &dyn Db, folder: &Path, path: &str) -> Option<File> {
    let relative = path.split('.').collect::<PathBuf>().with_extension("vera");
    let file = db.file(&folder.join(relative));
    (*file.text(db) != FileText::Missing).then_some(file)
}

/// In order, every import whose module may have a public function, type or constructor `name`.
pub(crate) fn imports_offering<'db>(
    db: &'db dyn Db,
    module: Module,
    name: &Name,
) -> impl Iterator<Item = (&'db Import, Module)> + use<'db> {
    let (imports, sources) = (&outline(db, module).imports, imported_modules(db, module));
    let (every, indexed) = match imports.len() {
        count @ ..=FEW_IMPORTS => (0..count, None),
        _ => (0..0, offers(db, module).get(name)),
    };
    let positions = every.chain(indexed.into_iter().flatten().copied());
    positions.filter_map(|index| imports.get(index).zip(*sources.get(index)?))
}

/// For each public name, the positions of the imports whose modules have it.
#[salsa::tracked]
fn offers(db: &dyn Db, module: Module) -> FxHashMap<Name, Vec<usize>> {
    let mut offers: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
    for (index, source) in imported_modules(db, module).iter().enumerate() {
        let entries = source.iter().flat_map(|&source| &outline(db, source).entries);
        for entry in entries.filter(|entry| entry.is_public()) {
            let constructors = entry.members.iter().filter(|_| entry.kind == EntryKind::Data);
            for name in constructors.chain([&entry.name]) {
                offers.entry(name.clone()).or_default().push(index);
            }
        }
    }
    offers
}

/// A module whose imports are being followed.
struct Open<'db> {
    module: Module,
    imports: &'db [Import],
    sources: &'db [Option<Module>],
    followed: usize,
    /// The most imports in any chain from it so far.
    height: usize,
}

/// Follows every import from `entry`, depth first.
#[salsa::tracked]
pub fn import_graph(db: &dyn Db, entry: Module) -> ImportGraph {
    let open = |module| {
        let (imports, sources) = (&outline(db, module).imports, imported_modules(db, module));
        Open { module, imports, sources, followed: 0, height: 0 }
    };
    let mut graph = ImportGraph::default();
    // `None` while the module is open.
    let mut heights = FxHashMap::from_iter([(entry, None)]);
    let mut blamed = FxHashSet::default();
    let mut path = vec![open(entry)];
    loop {
        let depth = path.len();
        let Some(current) = path.last_mut() else { return graph };
        let Some(&source) = current.sources.get(current.followed) else {
            let (module, height) = (current.module, current.height);
            heights.insert(module, Some(height));
            path.pop();
            if let Some(importer) = path.last_mut() {
                importer.height = importer.height.max(height + 1);
                graph.modules.push(module);
            }
            continue;
        };
        current.followed += 1;
        let known = source.and_then(|found| heights.get(&found).copied());
        let height = known.flatten().unwrap_or(0);
        let target = match source {
            None => ImportTarget::Missing,
            Some(_) if known == Some(None) => ImportTarget::Cycle,
            Some(found) => {
                current.height = current.height.max(height + 1);
                let is_too_deep = depth + height > MAX_IMPORT_DEPTH;
                if is_too_deep { ImportTarget::TooDeep } else { ImportTarget::Found(found) }
            }
        };
        // What concerns a whole chain is shown in the entry, at the import that starts it.
        let is_of_chain = target == ImportTarget::TooDeep || source == Some(entry);
        let importer = if is_of_chain { path.first() } else { path.last() };
        let edge = importer.and_then(|importer| importer.last_followed(target));
        graph.edges.extend(edge.filter(|edge| !is_of_chain || blamed.insert(edge.site)));
        if let (ImportTarget::Found(found), None) = (target, known) {
            heights.insert(found, None);
            path.push(open(found));
        }
    }
}

impl Open<'_> {
    fn last_followed(&self, target: ImportTarget) -> Option<ImportEdge> {
        let index = self.followed.checked_sub(1)?;
        let site = Part::Imports(self.module).at(Node(index as u32));
        Some(ImportEdge { site, path: self.imports.get(index)?.path.clone(), target })
    }
}
