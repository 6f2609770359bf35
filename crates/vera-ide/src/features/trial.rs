//! Edits, and a copy of the files on which to try them. The real files never change.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use vera_hir::{Db as _, File, FileText, Module};

use crate::db::Database;
use crate::{Diagnostic, Location};

/// Replaces a span of a file. In a list of edits none overlap, those of one file are together
/// and in order, and every location is in the text before any of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextEdit {
    pub location: Location,
    pub new_text: String,
}

impl TextEdit {
    pub(super) fn new(location: Location, new_text: impl Into<String>) -> Self {
        Self { location, new_text: new_text.into() }
    }
}

/// A new database that holds `modules` and their imports as they would be after `edits`.
pub(super) fn database(db: &Database, modules: &[Module], edits: &[TextEdit]) -> Database {
    let mut copy = db.sibling();
    let imported = modules.iter().flat_map(|&module| vera_hir::transitive_imports(db, module));
    let files: FxHashSet<File> = modules.iter().chain(imported).map(|it| it.file(db)).collect();
    for file in files {
        let (path, FileText::Present(text)) = (file.path(db), file.text(db)) else { continue };
        let text = applied(text, path, edits).map_or_else(|| text.clone(), Into::into);
        if let Some(update) = copy.files().overlay(&copy, path, Some(text)) {
            update.write(&mut copy);
        }
    }
    copy
}

/// The same module in another database.
pub(super) fn twin(db: &Database, module: Module, other: &Database) -> Module {
    Module::new(other, other.file(module.file(db).path(db)), module.root(db).clone())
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
    after.iter().filter(|it| it.is_error()).find(|error| {
        let left = known.entry(key(error, &unedited)).or_default();
        left.checked_sub(1).map(|fewer| *left = fewer).is_none()
    })
}
