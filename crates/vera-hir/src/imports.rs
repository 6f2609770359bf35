//! Finds the files that a module imports, directly and transitively.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use crate::{Db, FileText, Module, Name, Node, Part, Site, outline};

/// Everything that an entry module reaches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ImportGraph {
    /// Each after those that it imports, in the order of the imports. The entry is left out.
    pub modules: Vec<Module>,
    /// Every import that was followed, in the order met.
    pub edges: Vec<ImportEdge>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportEdge {
    pub site: Site,
    pub path: Name,
    pub target: ImportTarget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportTarget {
    Found(Module),
    Missing,
    Cycle,
}

/// The modules that `module` imports transitively, each after those that it imports itself.
pub fn transitive_imports(db: &dyn Db, module: Module) -> &[Module] {
    &import_graph(db, module).modules
}

/// The module behind each of [`crate::Outline::imports`].
#[salsa::tracked]
pub fn imported_modules(db: &dyn Db, module: Module) -> Vec<Option<Module>> {
    let root = module.root(db);
    let find = |path: &Name| {
        let relative = path.split('.').collect::<PathBuf>().with_extension("vera");
        let beside = module.file(db).path(db).parent();
        beside
            .into_iter()
            .chain([root.as_path()])
            .map(|folder| db.file(&folder.join(&relative)))
            .find(|file| *file.text(db) != FileText::Missing)
            .map(|file| Module::new(db, file, root.clone()))
    };
    outline(db, module).imports.iter().map(|import| find(&import.path)).collect()
}

#[salsa::tracked]
pub fn import_graph(db: &dyn Db, entry: Module) -> ImportGraph {
    let mut graph = ImportGraph::default();
    let mut is_open = FxHashMap::from_iter([(entry, true)]);
    // Each open module, with how many of its imports have been followed.
    let mut path = vec![(entry, 0)];
    while let Some((module, followed)) = path.last_mut() {
        let (module, index) = (*module, *followed);
        *followed += 1;
        let Some(&imported) = imported_modules(db, module).get(index) else {
            is_open.insert(module, false);
            graph.modules.extend((module != entry).then_some(module));
            path.pop();
            continue;
        };
        let (module, index, target) = match imported.map(|found| (found, is_open.get(&found))) {
            None => (module, index, ImportTarget::Missing),
            // A cycle through the entry is shown in the entry, at the import that starts it.
            Some((found, _)) if found == entry => {
                let start = path.first().map_or(0, |(_, followed)| followed - 1);
                (entry, start, ImportTarget::Cycle)
            }
            Some((_, Some(true))) => (module, index, ImportTarget::Cycle),
            Some((found, Some(false))) => (module, index, ImportTarget::Found(found)),
            Some((found, None)) => {
                is_open.insert(found, true);
                path.push((found, 0));
                (module, index, ImportTarget::Found(found))
            }
        };
        let Some(import) = outline(db, module).imports.get(index) else { continue };
        let site = Part::Imports(module).at(Node(index as u32));
        let edge = ImportEdge { site, path: import.path.clone(), target };
        if target != ImportTarget::Cycle || !graph.edges.contains(&edge) {
            graph.edges.push(edge);
        }
    }
    graph
}
