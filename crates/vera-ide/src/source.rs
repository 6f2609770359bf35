//! Texts with their lines, and the files that a program is made of.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use vera_db::{Cancelled, DbSnapshot};
use vera_diagnostics::{Location, locate};
use vera_hir::{Db as _, FileText, Module, Node, Part};
pub use vera_syntax::Encoding;
use vera_syntax::{LineIndex, Position, TextSize};

/// A text that converts between byte offsets and an editor's positions. Cheap to clone.
///
/// Lines and characters count from 0. LF, CRLF and a lone CR each end a line.
#[derive(Clone, Debug)]
pub struct Source {
    text: Arc<str>,
    index: Arc<LineIndex>,
    counts_mark: bool,
}

impl Source {
    /// Indexes the lines of `text`.
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        Self { index: Arc::new(LineIndex::new(&text)), text, counts_mark: true }
    }

    /// With the positions of an editor that loads the file from disk, and so drops its byte-order
    /// mark. Offsets still count the mark.
    pub fn as_loaded(self) -> Self {
        Self { counts_mark: false, ..self }
    }

    /// The text as given.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The same, without a copy.
    pub fn shared_text(&self) -> Arc<str> {
        Arc::clone(&self.text)
    }

    /// The line and character of a byte offset.
    pub fn position(&self, offset: usize, encoding: Encoding) -> (u32, u32) {
        let size = TextSize::try_from(offset).unwrap_or(u32::MAX.into());
        let Position { line, character } = self.index.position(size, encoding);
        (line, character + if offset == 0 { 0 } else { self.mark_width(line, encoding) })
    }

    /// A place past the end of its line, or of the text, means that end.
    pub fn offset(&self, line: u32, character: u32, encoding: Encoding) -> usize {
        let Some(character) = character.checked_sub(self.mark_width(line, encoding)) else {
            return 0;
        };
        let offset = self.index.offset_of_position(Position { line, character }, encoding);
        offset.map_or(self.text.len(), usize::from)
    }

    /// An editor that keeps a byte-order mark in its buffer counts it as a character.
    fn mark_width(&self, line: u32, encoding: Encoding) -> u32 {
        match encoding {
            _ if line > 0 || !self.counts_mark || !self.text.starts_with('\u{feff}') => 0,
            Encoding::Utf8 => 3,
            Encoding::Utf16 | Encoding::Utf32 => 1,
        }
    }
}

pub(crate) fn source(snapshot: &DbSnapshot, path: &Path) -> Result<Option<Source>, Cancelled> {
    let source = snapshot.run(|db| match db.file(path).text(db) {
        FileText::Present(text) => Some(Source::new(Arc::clone(text))),
        FileText::Missing | FileText::Unreadable(_) => None,
    })?;
    Ok(source.unwrap_or_default())
}

pub(crate) fn imports(snapshot: &DbSnapshot, path: &Path) -> Result<Vec<PathBuf>, Cancelled> {
    let imports = snapshot.run(|db| {
        let modules = vera_hir::transitive_imports(db, db.entry_module(db.file(path)));
        modules.iter().map(|module| module.file(db).path(db).clone()).collect()
    })?;
    Ok(imports.unwrap_or_default())
}

pub(crate) fn import_of(
    snapshot: &DbSnapshot,
    path: &Path,
    file: &Path,
) -> Result<Option<Location>, Cancelled> {
    let import = snapshot.run(|db| {
        let (entry, file) = (db.entry_module(db.file(path)), db.file(file));
        let leads_there = |&first: &Module| {
            let mut reached = vera_hir::transitive_imports(db, first).iter().chain([&first]);
            reached.any(|module| module.file(db) == file)
        };
        let mut imports = (0..).zip(vera_hir::imported_modules(db, entry));
        let (index, _) = imports.find(|(_, first)| first.as_ref().is_some_and(leads_there))?;
        locate(db, Part::Imports(entry).at(Node(index)))
    })?;
    Ok(import.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_has_a_position_that_leads_back_to_it() {
        let source = Source::new("\u{feff}a😀é\nb\rc");
        for encoding in [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32] {
            for (offset, _) in source.text().char_indices() {
                let (line, character) = source.position(offset, encoding);
                assert_eq!(source.offset(line, character, encoding), offset);
            }
        }
        assert_eq!(source.position(8, Encoding::Utf16), (0, 4));
        assert_eq!(source.offset(9, 9, Encoding::Utf16), source.text().len());
    }
}
