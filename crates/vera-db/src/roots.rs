//! Finds the root of the project that a file belongs to.
//!
//! An import is sought beside the importing file, then beside the entry file, then in the root.
//! The first two are the reference's rule, so a root changes no import that resolves without it.
//!
//! The folders that are searched are part of a [`Module`]'s identity. So the entry file's folder
//! is left out of it unless the program needs that folder, and the files of a project then share
//! their imports.

use std::ops::BitOrAssign;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::{
    File, Module, declared_root, file_header, find_import, folder_of, found_beside,
    imported_modules,
};

use crate::database::{Database, Db};
use crate::earlier::{earlier_path, is_earlier};
use crate::files::{Files, real_folder};
use crate::sync::lock;

/// What the user said about roots. Every path is absolute, with its links resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Roots {
    /// As it is named, and as it is for the earlier version.
    explicit: Option<[PathBuf; 2]>,
    /// Those of both versions.
    folders: Vec<PathBuf>,
}

#[derive(Default)]
pub(crate) struct KnownFolders {
    /// For an entry folder, if any, and a root: what each file needs with all that it imports.
    needs: FxHashMap<(Option<PathBuf>, PathBuf), FxHashMap<File, NeededFolders>>,
    /// In lower case, the first segment of each import of those files that is not found beside it.
    segments: FxHashSet<String>,
}

/// Which folders a program's imports are found in, other than beside their importers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct NeededFolders {
    entry_folder: bool,
    /// Also set by an import that is found nowhere.
    root: bool,
    /// A `module` line says that the entry folder is a root.
    entry_folder_is_declared: bool,
}

impl Roots {
    pub(crate) fn new(explicit: Option<&Path>, folders: &[PathBuf]) -> Self {
        Self { explicit: explicit.map(in_both_versions), folders: Vec::new() }.with_folders(folders)
    }

    pub(crate) fn with_folders(&self, folders: &[PathBuf]) -> Self {
        let folders = folders.iter().flat_map(|folder| in_both_versions(folder)).collect();
        Self { explicit: self.explicit.clone(), folders }
    }

    /// Whether the user named `folder`, as a root or as a folder to work on.
    pub(crate) fn is_named(&self, folder: &Path) -> bool {
        self.explicit.iter().flatten().chain(&self.folders).any(|named| named == folder)
    }

    /// The innermost of the folders that holds `file`.
    fn folder_around(&self, file: &Path) -> Option<&Path> {
        let around = self.folders.iter().filter(|folder| file.starts_with(folder));
        around.max_by_key(|folder| folder.as_os_str().len()).map(PathBuf::as_path)
    }
}

/// The parts of the database that finding a root reads.
pub(crate) struct RootFinder<'db> {
    pub(crate) db: &'db Database,
    pub(crate) files: &'db Files,
    pub(crate) roots: &'db Roots,
    pub(crate) memo: &'db Mutex<KnownFolders>,
}

impl<'db> RootFinder<'db> {
    /// `file` as the start of a program. Must not be called from a query.
    pub(crate) fn entry_module(&self, file: File) -> Module {
        let folder = folder_of(file.path(self.db));
        let root = self.project_root(file);
        if root == folder {
            return Module::new(self.db, file, root.to_path_buf());
        }
        let needs = self.entry_needs(file, folder, root);
        let prefers_folder = needs.entry_folder || (needs.entry_folder_is_declared && !needs.root);
        match (prefers_folder, needs.root) {
            (false, _) => Module::new(self.db, file, root.to_path_buf()),
            (true, false) => Module::new(self.db, file, folder.to_path_buf()),
            (true, true) => Module::with_entry_folder(
                self.db,
                file,
                root.to_path_buf(),
                Some(folder.to_owned()),
            ),
        }
    }

    pub(crate) fn project_root(&self, file: File) -> &'db Path {
        let path = file.path(self.db);
        let explicit = self.roots.explicit.as_ref();
        explicit
            .map(|[named, earlier]| if is_earlier(path) { earlier } else { named }.as_path())
            .or_else(|| declared_root(self.db, file))
            .or_else(|| self.roots.folder_around(path))
            .unwrap_or_else(|| folder_of(path))
    }

    /// What the program that starts at `entry`, in `folder`, needs.
    fn entry_needs(&self, entry: File, folder: &Path, root: &Path) -> NeededFolders {
        // The walk that leaves the folder out serves every folder. It is the whole answer unless
        // the folder may hold something that an import names.
        let shared = self.program_needs(entry, None, root);
        let may_supply = || self.files.may_hold_any(folder, &lock(self.memo).segments);
        if shared.root && !may_supply() {
            shared
        } else {
            self.program_needs(entry, Some(folder), root)
        }
    }

    /// A file that is being edited is asked about in one snapshot after another, so a query keeps
    /// what its imports need. Other files share the snapshot's memo, which keeps a run linear.
    fn program_needs(&self, entry: File, folder: Option<&Path>, root: &Path) -> NeededFolders {
        if !self.db.is_being_edited(entry) {
            return self.transitive_needs(entry, folder, root);
        }
        let FileVisit { mut needs, unfollowed, .. } = self.visit(entry, folder, root);
        let imports = ImportedFiles::new(self.db, unfollowed, folder.map(Path::to_path_buf), root);
        let (below, segments) = needs_of_imports(self.db, imports);
        lock(self.memo).segments.extend(segments.iter().cloned());
        needs |= *below;
        needs
    }

    /// Follows every import from `entry`, except those that an earlier walk has followed.
    fn transitive_needs(&self, entry: File, folder: Option<&Path>, root: &Path) -> NeededFolders {
        let key = (folder.map(Path::to_path_buf), root.to_path_buf());
        let known = |file| lock(self.memo).needs.get(&key)?.get(&file).copied();
        if let Some(needs) = known(entry) {
            return needs;
        }
        let mut found: FxHashMap<File, NeededFolders> = FxHashMap::default();
        let mut visited = FxHashSet::from_iter([entry]);
        let mut path = vec![self.visit(entry, folder, root)];
        let mut last_finished = NeededFolders::default();
        while let Some(current) = path.last_mut() {
            let Some(imported) = current.unfollowed.pop() else {
                last_finished = current.needs;
                found.insert(current.file, last_finished);
                path.pop();
                if let Some(importer) = path.last_mut() {
                    importer.needs |= last_finished;
                }
                continue;
            };
            if let Some(needs) = found.get(&imported).copied().or_else(|| known(imported)) {
                current.needs |= needs;
            } else if !visited.contains(&imported) {
                visited.insert(imported);
                path.push(self.visit(imported, folder, root));
            } else {
                // Keeping every folder gives a cycle the same answer wherever the walk entered it.
                current.needs |=
                    NeededFolders { entry_folder: true, root: true, ..NeededFolders::default() };
            }
        }
        lock(self.memo).needs.entry(key.clone()).or_default().extend(found);
        last_finished
    }

    /// Resolves the imports of `file` alone.
    fn visit(&self, file: File, folder: Option<&Path>, root: &Path) -> FileVisit {
        let module = Module::new(self.db, file, root.to_path_buf());
        let entry_folder_is_declared = folder.is_some() && declared_root(self.db, file) == folder;
        let mut needs = NeededFolders { entry_folder_is_declared, ..NeededFolders::default() };
        let mut unfollowed = Vec::new();
        let imports =
            file_header(self.db, file).imports.iter().zip(imported_modules(self.db, module));
        for ((import, without_folder), is_beside) in imports.zip(found_beside(self.db, file)) {
            let mut imported = without_folder.map(|module| module.file(self.db));
            if !is_beside {
                let segment = first_segment(&import.path).to_ascii_lowercase();
                lock(self.memo).segments.insert(segment);
                match folder.and_then(|folder| self.find_in_folder(folder, &import.path)) {
                    Some(found) => {
                        needs.entry_folder = true;
                        imported = Some(found);
                    }
                    None => needs.root = true,
                }
            }
            unfollowed.extend(imported);
        }
        FileVisit { file, needs, unfollowed }
    }

    /// As [`find_import`], but most misses make no input. There could be one for every pair of a
    /// folder and a module, and an editor looks at each of them on every keystroke.
    fn find_in_folder(&self, folder: &Path, import: &str) -> Option<File> {
        if !self.files.may_hold(self.db, folder, first_segment(import)) {
            return None;
        }
        find_import(self.db, folder, import)
    }
}

/// The files that an entry imports directly, and the folders in which their own imports are sought.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX)]
struct ImportedFiles {
    files: Vec<File>,
    entry_folder: Option<PathBuf>,
    root: PathBuf,
}

/// What they need with all that they import, and their part of [`KnownFolders::segments`].
#[salsa::tracked]
fn needs_of_imports(db: &dyn Db, imports: ImportedFiles) -> (NeededFolders, FxHashSet<String>) {
    let (db, memo) = (db.database(), Mutex::default());
    let finder = RootFinder { db, files: &db.files(), roots: &db.roots, memo: &memo };
    let mut needs = NeededFolders::default();
    for &file in imports.files(db) {
        needs |=
            finder.transitive_needs(file, imports.entry_folder(db).as_deref(), imports.root(db));
    }
    let segments = std::mem::take(&mut lock(&memo).segments);
    (needs, segments)
}

/// A file whose imports are being followed.
struct FileVisit {
    file: File,
    needs: NeededFolders,
    unfollowed: Vec<File>,
}

fn first_segment(import: &str) -> &str {
    import.split_once('.').map_or(import, |(first, _)| first)
}

impl BitOrAssign for NeededFolders {
    fn bitor_assign(&mut self, other: Self) {
        self.entry_folder |= other.entry_folder;
        self.root |= other.root;
        self.entry_folder_is_declared |= other.entry_folder_is_declared;
    }
}

fn in_both_versions(folder: &Path) -> [PathBuf; 2] {
    let real = real_folder(&std::path::absolute(folder).unwrap_or_else(|_| folder.to_path_buf()));
    let earlier = earlier_path(&real);
    [real, earlier]
}
