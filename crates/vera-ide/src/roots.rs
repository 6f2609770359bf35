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

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::{Db, File, Module, find_import, imported_modules, outline};

use crate::db::Database;
use crate::files::real_folder;
use crate::revision_memo::RevisionMemo;
use crate::{Cancelled, Snapshot};

/// What the user said about roots. Every path is absolute, with its links resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Roots {
    explicit: Option<PathBuf>,
    folders: Vec<PathBuf>,
}

pub(crate) type KnownNeeds = RevisionMemo<Known>;

#[derive(Default)]
pub(crate) struct Known {
    /// For an entry folder, if any, and a root: what each file needs with all that it imports.
    needs: FxHashMap<(Option<PathBuf>, PathBuf), FxHashMap<File, Needs>>,
    /// In lower case, the first segment of each import of those files that is not found beside it.
    segments: FxHashSet<String>,
}

/// Which folders a program's imports are found in, other than beside their importers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    entry_folder: bool,
    /// Also set by an import that is found nowhere.
    root: bool,
    /// A `module` line says that the entry folder is a root.
    entry_folder_is_declared: bool,
}

impl Roots {
    pub(crate) fn new(explicit: Option<&Path>, folders: &[PathBuf]) -> Self {
        Self { explicit: explicit.map(resolved), folders: Vec::new() }.with_folders(folders)
    }

    pub(crate) fn with_folders(&self, folders: &[PathBuf]) -> Self {
        let folders = folders.iter().map(|folder| resolved(folder)).collect();
        Self { explicit: self.explicit.clone(), folders }
    }

    /// The innermost of the folders that holds `file`.
    fn folder_around(&self, file: &Path) -> Option<&Path> {
        let around = self.folders.iter().filter(|folder| file.starts_with(folder));
        around.max_by_key(|folder| folder.as_os_str().len()).map(PathBuf::as_path)
    }
}

impl Snapshot {
    /// The root of the project that `path` belongs to. It is the first of these that there is:
    ///
    /// 1. [`Options::root`](crate::Options::root);
    /// 2. the folder that the file's `module` line implies, as `module billing.tax;` in
    ///    `shop/billing/tax.vera` implies `shop`;
    /// 3. the innermost of [`Options::folders`](crate::Options::folders) that holds the file;
    /// 4. the file's own folder.
    pub fn project_root(&self, path: impl AsRef<Path>) -> Result<PathBuf, Cancelled> {
        let path = self.normalize(path)?;
        let root = self.run(|db| db.project_root(db.file(&path)).to_path_buf())?;
        Ok(root.unwrap_or_else(|_| folder_of(&path).to_path_buf()))
    }
}

impl Database {
    /// `file` as the start of a program. Must not be called from a query.
    pub(crate) fn entry_module(&self, file: File) -> Module {
        let folder = folder_of(file.path(self));
        let root = self.project_root(file);
        if root == folder {
            return Module::new(self, file, root.to_path_buf());
        }
        let needs = entry_needs(self, file, folder, root);
        let prefers_folder = needs.entry_folder || (needs.entry_folder_is_declared && !needs.root);
        match (prefers_folder, needs.root) {
            (false, _) => Module::new(self, file, root.to_path_buf()),
            (true, false) => Module::new(self, file, folder.to_path_buf()),
            (true, true) => {
                Module::with_entry_folder(self, file, root.to_path_buf(), Some(folder.to_owned()))
            }
        }
    }

    fn project_root(&self, file: File) -> &Path {
        let path = file.path(self);
        let explicit = self.roots.explicit.as_deref();
        explicit
            .or_else(|| declared_root(self, file))
            .or_else(|| self.roots.folder_around(path))
            .unwrap_or_else(|| folder_of(path))
    }
}

/// The root that the file's `module` line implies, if the line names the folders that the file is
/// in. A line without a dot names none, and so says nothing about the root.
fn declared_root(db: &dyn Db, file: File) -> Option<&Path> {
    let (folders, _) = vera_hir::file_outline(db, file).path.as_ref()?.rsplit_once('.')?;
    let mut root = file.path(db).parent()?;
    for segment in folders.rsplit('.') {
        if !root.file_name()?.eq_ignore_ascii_case(segment) {
            return None;
        }
        root = root.parent()?;
    }
    Some(root)
}

/// The root of `module`, if its imports need one and its file alone would be given another.
pub(crate) fn undeclared_root(db: &dyn Db, module: Module) -> Option<PathBuf> {
    let (file, root) = (module.file(db), module.root(db));
    if declared_root(db, file).unwrap_or(folder_of(file.path(db))) == root {
        return None;
    }
    let mut reached = vera_hir::transitive_imports(db, module).iter().chain([&module]);
    let is_needed = reached.any(|each| found_beside(db, each.file(db)).contains(&false));
    is_needed.then(|| root.clone())
}

/// A file whose imports are being followed.
struct Open {
    file: File,
    needs: Needs,
    unfollowed: Vec<File>,
}

/// What the program that starts at `entry`, in `folder`, needs.
fn entry_needs(db: &Database, entry: File, folder: &Path, root: &Path) -> Needs {
    // The walk that leaves the folder out serves every folder. It is the whole answer unless the
    // folder may hold something that an import names.
    let shared = needs(db, entry, None, root);
    let may_supply = || db.needs.with(db, |all| db.files().may_hold_any(folder, &all.segments));
    match shared.root && !may_supply() {
        true => shared,
        false => needs(db, entry, Some(folder), root),
    }
}

/// Follows every import from `entry`, except those that an earlier walk has followed.
fn needs(db: &Database, entry: File, folder: Option<&Path>, root: &Path) -> Needs {
    let key = (folder.map(Path::to_path_buf), root.to_path_buf());
    let known = |file| db.needs.with(db, |all| all.needs.get(&key)?.get(&file).copied());
    if let Some(needs) = known(entry) {
        return needs;
    }
    let mut found: FxHashMap<File, Needs> = FxHashMap::default();
    let mut opened = FxHashSet::from_iter([entry]);
    let mut path = vec![open(db, entry, folder, root)];
    let mut last_closed = Needs::default();
    while let Some(current) = path.last_mut() {
        let Some(imported) = current.unfollowed.pop() else {
            last_closed = current.needs;
            found.insert(current.file, last_closed);
            path.pop();
            if let Some(importer) = path.last_mut() {
                importer.needs |= last_closed;
            }
            continue;
        };
        if let Some(needs) = found.get(&imported).copied().or_else(|| known(imported)) {
            current.needs |= needs;
        } else if opened.insert(imported) {
            path.push(open(db, imported, folder, root));
        } else {
            // Keeping every folder gives a cycle the same answer wherever the walk entered it.
            current.needs |= Needs { entry_folder: true, root: true, ..Needs::default() };
        }
    }
    db.needs.with(db, |all| all.needs.entry(key.clone()).or_default().extend(found));
    last_closed
}

/// Resolves the imports of `file` alone.
fn open(db: &Database, file: File, folder: Option<&Path>, root: &Path) -> Open {
    let module = Module::new(db, file, root.to_path_buf());
    let entry_folder_is_declared = folder.is_some() && declared_root(db, file) == folder;
    let mut needs = Needs { entry_folder_is_declared, ..Needs::default() };
    let mut unfollowed = Vec::new();
    let imports = outline(db, module).imports.iter().zip(imported_modules(db, module));
    for ((import, without_folder), is_beside) in imports.zip(found_beside(db, file)) {
        let mut imported = without_folder.map(|module| module.file(db));
        if !is_beside {
            let segment = first_segment(&import.path).to_ascii_lowercase();
            db.needs.with(db, |all| all.segments.insert(segment));
            match folder.and_then(|folder| find_in_folder(db, folder, &import.path)) {
                Some(found) => {
                    needs.entry_folder = true;
                    imported = Some(found);
                }
                None => needs.root = true,
            }
        }
        unfollowed.extend(imported);
    }
    Open { file, needs, unfollowed }
}

/// For each import of `file`, whether it is found beside the file.
#[salsa::tracked]
fn found_beside(db: &dyn Db, file: File) -> Vec<bool> {
    let folder = folder_of(file.path(db));
    let imports = vera_hir::file_outline(db, file).imports.iter();
    imports.map(|import| find_import(db, folder, &import.path).is_some()).collect()
}

/// As [`find_import`], but most misses make no input. There could be one for every pair of a folder
/// and a module, and an editor looks at each of them on every keystroke.
fn find_in_folder(db: &Database, folder: &Path, import: &str) -> Option<File> {
    if !db.files().may_hold(folder, first_segment(import)) {
        return None;
    }
    find_import(db, folder, import)
}

fn first_segment(import: &str) -> &str {
    import.split_once('.').map_or(import, |(first, _)| first)
}

impl BitOrAssign for Needs {
    fn bitor_assign(&mut self, other: Self) {
        self.entry_folder |= other.entry_folder;
        self.root |= other.root;
        self.entry_folder_is_declared |= other.entry_folder_is_declared;
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn resolved(folder: &Path) -> PathBuf {
    real_folder(&std::path::absolute(folder).unwrap_or_else(|_| folder.to_path_buf()))
}
