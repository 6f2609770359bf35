//! Knows which names a folder holds, so that most imports need not be sought in it one by one.
//!
//! It may say that a name is there when it is not, but never the reverse.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

/// In lower case, because a file system may ignore case, and without `.vera`.
type Names = FxHashSet<String>;

#[derive(Default)]
pub(crate) struct FolderNames {
    /// `None` for a folder that cannot be listed, though a file in it may be readable.
    on_disk: FxHashMap<PathBuf, Option<Names>>,
    /// The names on the way to each file that was ever given a text in memory.
    in_memory: FxHashMap<PathBuf, Names>,
}

impl FolderNames {
    /// Whether `folder` may hold the file or folder that the first segment of an import names.
    pub(crate) fn may_hold(&mut self, folder: &Path, segment: &str) -> bool {
        self.may_hold_any(folder, &Names::from_iter([segment.to_ascii_lowercase()]))
    }

    /// The same for any of `segments`, which are in lower case.
    pub(crate) fn may_hold_any(&mut self, folder: &Path, segments: &Names) -> bool {
        if self.in_memory.get(folder).is_some_and(|names| !names.is_disjoint(segments)) {
            return true;
        }
        let listed = self.on_disk.entry(folder.to_path_buf()).or_insert_with(|| list(folder));
        listed.as_ref().is_none_or(|names| !names.is_disjoint(segments))
    }

    /// Says whether this may change an answer that was given before.
    pub(crate) fn add_in_memory(&mut self, file: &Path) -> bool {
        let mut changes_answer = false;
        for path in file.ancestors() {
            let name = path.file_name().and_then(segment_name);
            let (Some(folder), Some(name)) = (path.parent(), name) else { continue };
            let listed = self.on_disk.get(folder).and_then(Option::as_ref);
            let is_absent_on_disk = listed.is_some_and(|names| !names.contains(&name));
            let is_new = self.in_memory.entry(folder.to_path_buf()).or_default().insert(name);
            changes_answer |= is_new && is_absent_on_disk;
        }
        changes_answer
    }

    /// Lists again the folders that `is_stale` picks, and says whether any differs.
    pub(crate) fn refresh(&mut self, is_stale: impl Fn(&Path) -> bool) -> bool {
        let mut differs = false;
        for (folder, names) in self.on_disk.iter_mut().filter(|(folder, _)| is_stale(folder)) {
            let now = list(folder);
            differs |= *names != now;
            *names = now;
        }
        differs
    }
}

fn list(folder: &Path) -> Option<Names> {
    let entries = match folder.read_dir() {
        Ok(entries) => entries,
        Err(error) => return (error.kind() == ErrorKind::NotFound).then(Names::default),
    };
    let mut names = Names::default();
    for entry in entries {
        names.extend(segment_name(&entry.ok()?.file_name()));
    }
    Some(names)
}

/// `None` for a name that no import can spell, such as that of an editor's swap file.
fn segment_name(file_name: &OsStr) -> Option<String> {
    let name = file_name.to_str()?.to_ascii_lowercase();
    let stem = name.strip_suffix(".vera").unwrap_or(&name);
    (!stem.contains('.')).then(|| stem.to_owned())
}
