//! Edits, and a copy of the files on which to try them. The real files never change.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use vera_db::{Cancelled, Database};
use vera_diagnostics::{Diagnostic, Location, text_of};
use vera_hir::{Db as _, Module};

use crate::speculation::{FileEdit, ScratchFiles};

/// Replaces a span of a file. In a list of edits none overlap, those of one file are together
/// and in order, and every location is in the text before any of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextEdit {
    /// What is replaced. Empty for an insertion.
    pub location: Location,
    /// Its line endings are the file's.
    pub new_text: String,
}

impl TextEdit {
    pub(super) fn new(location: Location, new_text: impl Into<String>) -> Self {
        Self { location, new_text: new_text.into() }
    }
}

/// The files of a database as they would be after some edits.
pub(super) struct EditedDatabase {
    // Dropped first, since the speculation's last write waits for it.
    pub(super) db: Database,
    _speculation: ScratchFiles,
}

impl EditedDatabase {
    pub(super) fn new(db: &Database, edits: &[TextEdit]) -> Result<Self, Cancelled> {
        let mut speculation = ScratchFiles::new(db);
        let db = speculation.with_edits(&whole_files(db, edits))?.database()?;
        Ok(Self { db, _speculation: speculation })
    }

    /// The counterpart here of a module of `db`.
    pub(super) fn corresponding_module(&self, db: &Database, module: Module) -> Module {
        let file = self.db.file(module.file(db).path(db));
        let (root, entry_folder) = (module.root(db).clone(), module.entry_folder(db).clone());
        Module::with_entry_folder(&self.db, file, root, entry_folder)
    }
}

/// The new text of each file that `edits` touch.
pub(super) fn whole_files(db: &Database, edits: &[TextEdit]) -> Vec<FileEdit> {
    let edited = |path: &PathBuf| {
        let text = applied(text_of(db, db.file(path)), path, edits)?;
        Some(FileEdit { path: path.clone(), text: text.into() })
    };
    edited_files(edits).filter_map(edited).collect()
}

pub(super) fn edited_files(edits: &[TextEdit]) -> impl Iterator<Item = &PathBuf> {
    let files = edits.chunk_by(|one, next| one.location.file == next.location.file);
    files.filter_map(|edits| Some(&edits.first()?.location.file))
}

/// `None` if no edit is to `path`.
pub(super) fn applied(text: &str, path: &Path, edits: &[TextEdit]) -> Option<String> {
    let mut edits = edits.iter().filter(|edit| edit.location.file == path).peekable();
    edits.peek()?;
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for TextEdit { location, new_text } in edits {
        result.extend([text.get(copied..location.range.start)?, new_text]);
        copied = location.range.end;
    }
    Some(result + text.get(copied..)?)
}

/// For each file, where each edit ends before and after the edits.
pub(super) struct Shifts<'a>(FxHashMap<&'a Path, Vec<(usize, usize)>>);

impl<'a> Shifts<'a> {
    pub(super) fn of(edits: &'a [TextEdit]) -> Self {
        let mut files: FxHashMap<&Path, Vec<_>> = FxHashMap::default();
        for TextEdit { location, new_text } in edits {
            let ends = files.entry(&location.file).or_default();
            let (old, new) = ends.last().copied().unwrap_or_default();
            let start = new + location.range.start.saturating_sub(old);
            ends.push((location.range.end, start + new_text.len()));
        }
        Self(files)
    }

    /// Where what starts at `offset` starts after the edits.
    pub(super) fn moved(&self, path: &Path, offset: usize) -> usize {
        let ends = self.0.get(path).map_or(&[][..], Vec::as_slice);
        let passed = &ends[..ends.partition_point(|&(old, _)| old <= offset)];
        passed.last().map_or(offset, |&(old, new)| offset - old + new)
    }
}

/// An error of `after` that `before` does not have at the corresponding place.
pub(super) fn new_error<'a>(
    before: &[Diagnostic],
    after: &'a [Diagnostic],
    edits: &[TextEdit],
) -> Option<&'a Diagnostic> {
    let (edited, unedited) = (Shifts::of(edits), Shifts::of(&[]));
    let key = |error: &Diagnostic, shifts: &Shifts<'_>| {
        let at = error.location.as_ref();
        (error.code, at.map(|at| (at.file.clone(), shifts.moved(&at.file, at.range.start))))
    };
    let mut known: FxHashMap<_, usize> = FxHashMap::default();
    for error in before.iter().filter(|it| it.is_error()) {
        *known.entry(key(error, &edited)).or_default() += 1;
    }
    for error in after.iter().filter(|it| it.is_error()) {
        let unmatched = known.entry(key(error, &unedited)).or_default();
        if *unmatched == 0 {
            return Some(error);
        }
        *unmatched -= 1;
    }
    None
}
