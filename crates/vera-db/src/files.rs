//! Gives each file one input, whatever path reaches it, and reads it on first use.
//!
//! A file is named by its real folder and its own name. Resolving the folder keeps `..` right
//! behind a symbolic link, and turns a loop of links into an ordinary import cycle. Keeping the
//! name means that a linked file seeks its imports beside the link.
//!
//! A file that is first met on disk has a higher durability than one that is first given in memory.
//! So after an edit in memory, salsa confirms in one step any memo that read only files on disk.
//! A file keeps its durability, because lowering it would run again all that depends on the file.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::UNIX_EPOCH;

use rustc_hash::{FxHashMap, FxHashSet};
use salsa::{Durability, Setter};
use vera_hir::{Db, File, FileText};

use crate::folder_names::FolderNames;
use crate::reading::{MAX_FILE_BYTES, ReadError, read_file, unreadable};
use crate::sync::lock;

#[derive(Default)]
pub(crate) struct Files {
    table: Mutex<FileTable>,
    links: OnceLock<Links>,
}

#[derive(Default)]
struct FileTable {
    /// By normalised path. Bytes hash several times as fast as a `Path` does.
    inputs: FxHashMap<OsString, File>,
    /// Files whose text was given in memory, and hides the disk's.
    overlaid: FxHashMap<File, Overlay>,
    /// The real folder behind each folder that was asked for.
    folders: FxHashMap<PathBuf, PathBuf>,
    /// What each file looked like just before it was last read, where that shows later writes.
    stamps: FxHashMap<OsString, FileStamp>,
    names: FolderNames,
}

/// Why a file's text is not the disk's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Overlay {
    /// It is likely to change again soon.
    Edited,
    /// It is what another database holds for the file.
    Copied,
}

/// Inode, length and time of last change; `None` where there is no file.
#[derive(PartialEq, Eq)]
struct FileStamp(Option<(u64, u64, i64, i64)>);

impl FileStamp {
    /// The coarsest clock that a file system keeps, in seconds.
    const CLOCK_TICK_SECONDS: u64 = 2;

    fn of(path: &Path) -> Self {
        Self(path.metadata().ok().map(|it| (it.ino(), it.len(), it.ctime(), it.ctime_nsec())))
    }

    /// A second write within one tick of the clock would leave the same stamp.
    fn is_settled(&self) -> bool {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
        self.0.is_none_or(|(_, _, changed, _)| now.abs_diff(changed) > Self::CLOCK_TICK_SECONDS)
    }
}

/// Read by every look-up of a path, and changed when a folder turns out to lead elsewhere or to
/// hold other names.
#[salsa::input]
struct Links {
    #[returns(copy)]
    generation: u64,
}

/// A difference between the inputs and what they should hold.
pub(crate) enum Update {
    Text(File, FileText),
    Links,
}

impl Files {
    pub(crate) fn input(&self, db: &dyn Db, path: &Path) -> File {
        self.links(db).generation(db);
        let mut table = self.table();
        let path = table.normalize(path);
        match table.inputs.get(path.as_os_str()) {
            Some(&file) => file,
            None => {
                let text = table.read(&path);
                table.create(db, path, text, Durability::MEDIUM)
            }
        }
    }

    /// The input for a path that is normalised already, if there is one.
    pub(crate) fn known(&self, path: &Path) -> Option<File> {
        self.table().inputs.get(path.as_os_str()).copied()
    }

    /// The input for a file of another database, with the text that it has there.
    pub(crate) fn copy_of(&self, db: &dyn Db, path: &Path, text: &FileText) -> File {
        let mut table = self.table();
        match table.inputs.get(path.as_os_str()) {
            Some(&file) => file,
            None => table.create(db, path.to_path_buf(), text.clone(), Durability::HIGH),
        }
    }

    pub(crate) fn normalize(&self, path: &Path) -> PathBuf {
        self.table().normalize(path)
    }

    /// Whether `folder` may hold the file or folder that the first segment of an import names.
    pub(crate) fn may_hold(&self, db: &dyn Db, folder: &Path, segment: &str) -> bool {
        self.links(db).generation(db);
        self.table().names.may_hold(folder, segment)
    }

    /// The same for any of `segments`, which are in lower case. Must not be called from a query.
    pub(crate) fn may_hold_any(&self, folder: &Path, segments: &FxHashSet<String>) -> bool {
        self.table().names.may_hold_any(folder, segments)
    }

    pub(crate) fn count(&self) -> usize {
        self.table().inputs.len()
    }

    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.table().inputs.keys().map(PathBuf::from).collect()
    }

    /// Makes `text` the content of `path`; `None` hands the file back to the disk.
    pub(crate) fn overlay(&self, db: &dyn Db, path: &Path, text: Option<Arc<str>>) -> Vec<Update> {
        let mut table = self.table();
        let path = table.normalize(path);
        let mut updates = Vec::new();
        if let Some(text) = text {
            table.overlay(db, path, FileText::Present(text), Overlay::Edited, &mut updates);
        } else if let Some(&file) = table.inputs.get(path.as_os_str()) {
            table.overlaid.remove(&file);
            updates.push(Update::Text(file, table.read(&path)));
        }
        updates
    }

    /// Reads `path` again, unless it is overlaid or nothing has asked for it.
    pub(crate) fn reload(&self, path: &Path) -> Option<Update> {
        let mut table = self.table();
        let path = table.normalize(path);
        let file = *table.inputs.get(path.as_os_str())?;
        if table.overlaid.contains_key(&file) {
            return None;
        }
        Some(Update::Text(file, table.read(&path)))
    }

    /// Lists again the folders on the way to `path`, which may have been created.
    pub(crate) fn relist(&self, path: &Path) -> Option<Update> {
        let mut table = self.table();
        let path = table.normalize(path);
        let differs = table.names.refresh(|folder| path.starts_with(folder));
        if differs { Some(Update::Links) } else { None }
    }

    pub(crate) fn reload_all(&self) -> Vec<Update> {
        self.table().stamps.clear();
        self.reload_modified()
    }

    pub(crate) fn reload_modified(&self) -> Vec<Update> {
        let mut table = self.table();
        let modified = table.modified();
        modified.into_iter().map(|(path, file)| Update::Text(file, table.read(&path))).collect()
    }

    /// Every file that was looked for so far.
    pub(crate) fn texts(&self, db: &dyn Db) -> Vec<(PathBuf, FileText)> {
        self.table()
            .inputs
            .iter()
            .map(|(path, file)| (path.into(), file.input_text(db).clone()))
            .collect()
    }

    pub(crate) fn overlays(&self, db: &dyn Db) -> Vec<(PathBuf, FileText)> {
        let entry = |file: &File| (file.path(db).clone(), file.input_text(db).clone());
        self.table().overlaid.keys().map(entry).collect()
    }

    /// Overlays `copies`, whose paths are normalised, and then `edits`. Every other file is handed
    /// back to the disk.
    pub(crate) fn mirror(
        &self,
        db: &dyn Db,
        copies: &[(PathBuf, FileText)],
        edits: &[(PathBuf, FileText)],
    ) -> Vec<Update> {
        let mut updates = Vec::from_iter(self.relink());
        let mut table = self.table();
        let edits: FxHashMap<OsString, &FileText> =
            edits.iter().map(|(path, text)| (table.normalize(path).into(), text)).collect();
        table.overlaid.clear();
        for (path, text) in copies.iter().filter(|(path, _)| !edits.contains_key(path.as_os_str()))
        {
            // Most copies are as the last speculation left them.
            match table.inputs.get(path.as_os_str()) {
                Some(&file) if file.input_text(db) == text => {
                    table.overlaid.insert(file, Overlay::Copied);
                    table.stamps.remove(path.as_os_str());
                }
                _ => table.overlay(db, path.clone(), text.clone(), Overlay::Copied, &mut updates),
            }
        }
        for (path, text) in edits {
            table.overlay(db, path.into(), text.clone(), Overlay::Edited, &mut updates);
        }
        drop(table);
        updates.extend(self.reload_modified());
        updates
    }

    /// The files that were read from disk and now hold something else, in order of path.
    pub(crate) fn outdated(&self, db: &dyn Db) -> Vec<PathBuf> {
        let modified = self.table().modified();
        let mut paths = Vec::new();
        for (path, file) in modified {
            // A pipe or a device would give other bytes, or block.
            let can_be_read_again = path.metadata().map_or(true, |it| it.is_file());
            if can_be_read_again && read_file(&path) != *file.input_text(db) {
                paths.push(path);
            }
        }
        paths.sort_unstable();
        paths
    }

    pub(crate) fn is_overlaid(&self, file: File) -> bool {
        self.table().overlaid.contains_key(&file)
    }

    pub(crate) fn is_being_edited(&self, file: File) -> bool {
        self.table().overlaid.get(&file) == Some(&Overlay::Edited)
    }

    pub(crate) fn being_edited(&self) -> Vec<File> {
        let table = self.table();
        let edited = table.overlaid.iter().filter(|(_, overlay)| **overlay == Overlay::Edited);
        edited.map(|(&file, _)| file).collect()
    }

    /// Follows every folder's links again, and lists again those that were listed.
    pub(crate) fn relink(&self) -> Option<Update> {
        let mut table = self.table();
        let mut differs = table.names.refresh(|_| true);
        for (asked, real) in &mut table.folders {
            let now = real_folder(asked);
            differs |= *real != now;
            *real = now;
        }
        if differs { Some(Update::Links) } else { None }
    }

    fn links(&self, db: &dyn Db) -> Links {
        *self.links.get_or_init(|| Links::builder(0).durability(Durability::HIGH).new(db))
    }

    fn table(&self) -> MutexGuard<'_, FileTable> {
        lock(&self.table)
    }
}

impl Update {
    /// Salsa's setters never compare, so equal text must be skipped here.
    pub(crate) fn changes_anything(&self, db: &dyn Db) -> bool {
        match self {
            Self::Text(file, text) => file.input_text(db) != text,
            Self::Links => true,
        }
    }

    pub(crate) fn write(self, db: &mut dyn Db, files: &Files) {
        match self {
            Self::Text(file, text) => {
                file.set_text(db, text);
            }
            Self::Links => {
                let links = files.links(db);
                let next = links.generation(db) + 1;
                links.set_generation(db).to(next);
            }
        }
    }
}

impl FileTable {
    /// The files on disk that may have been written since they were read.
    fn modified(&self) -> Vec<(PathBuf, File)> {
        let on_disk = self.inputs.iter().filter(|(_, file)| !self.overlaid.contains_key(file));
        let on_disk = on_disk.map(|(path, &file)| (PathBuf::from(path), file));
        on_disk
            .filter(|(path, _)| self.stamps.get(path.as_os_str()) != Some(&FileStamp::of(path)))
            .collect()
    }

    fn create(
        &mut self,
        db: &dyn Db,
        path: PathBuf,
        text: FileText,
        durability: Durability,
    ) -> File {
        let file = File::create(db, path.clone(), text, durability);
        self.inputs.insert(path.into_os_string(), file);
        file
    }

    fn overlay(
        &mut self,
        db: &dyn Db,
        path: PathBuf,
        text: FileText,
        overlay: Overlay,
        updates: &mut Vec<Update>,
    ) {
        if text != FileText::Missing {
            let changes_a_listing = self.names.add_in_memory(&path);
            if changes_a_listing {
                updates.push(Update::Links);
            }
        }
        self.stamps.remove(path.as_os_str());
        let file = match (self.inputs.get(path.as_os_str()), overlay) {
            (Some(&file), _) => file,
            (None, Overlay::Copied) => self.create(db, path, text.clone(), Durability::MEDIUM),
            // It starts with the disk's text, so that the update says whether anything differs.
            (None, Overlay::Edited) => {
                let on_disk = read_file(&path);
                self.create(db, path, on_disk, Durability::LOW)
            }
        };
        self.overlaid.insert(file, overlay);
        let is_too_large = matches!(&text, FileText::Present(text) if text.len() > MAX_FILE_BYTES);
        let text = if is_too_large { unreadable(&ReadError::TooLarge) } else { text };
        updates.push(Update::Text(file, text));
    }

    fn read(&mut self, path: &Path) -> FileText {
        match FileStamp::of(path) {
            stamp if stamp.is_settled() => self.stamps.insert(path.into(), stamp),
            _ => self.stamps.remove(path.as_os_str()),
        };
        read_file(path)
    }

    fn normalize(&mut self, path: &Path) -> PathBuf {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_path_buf());
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return real_folder(&path);
        };
        if let Some(real) = self.folders.get(folder) {
            return real.join(name);
        }
        self.folders.entry(folder.to_path_buf()).or_insert(real_folder(folder)).join(name)
    }
}

/// Resolves the part of `folder` that exists, and takes the rest as written.
pub(crate) fn real_folder(folder: &Path) -> PathBuf {
    for ancestor in folder.ancestors() {
        let (Ok(mut real), Ok(rest)) = (ancestor.canonicalize(), folder.strip_prefix(ancestor))
        else {
            continue;
        };
        for component in rest.components() {
            match component {
                Component::ParentDir => _ = real.pop(),
                name => real.push(name),
            }
        }
        return real;
    }
    folder.to_path_buf()
}
