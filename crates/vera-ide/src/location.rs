//! Turns byte ranges into lines and columns.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use vera_hir::{Db, File, FileText};
use vera_syntax::{LineCol, LineIndex, TextRange};

/// A place in a text. Both numbers start at 1, and a column counts code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// LF, CRLF and a lone CR each end one.
    pub line: u32,
    /// A tab counts once, and a byte-order mark not at all.
    pub column: u32,
}

/// A span of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// Absolute, with the folder's symbolic links resolved.
    pub file: PathBuf,
    /// Byte offsets into the file's text.
    pub range: Range<usize>,
    /// The span's first character.
    pub start: Position,
    /// Just past the span's last character.
    pub end: Position,
    lines: Excerpt,
}

impl Location {
    pub(crate) fn new(db: &dyn Db, file: File, range: TextRange) -> Self {
        let text = match file.text(db) {
            FileText::Present(text) => Arc::clone(text),
            FileText::Missing | FileText::Unreadable(_) => Arc::default(),
        };
        let index = line_index(db, file);
        let position = |offset| {
            let LineCol { line, column } = index.line_col(offset);
            Position { line, column }
        };
        let (start, end) = (position(range.start()), position(range.end()));
        let line = |position: Position| index.line_range(position.line).unwrap_or_default();
        let lines = Excerpt {
            text,
            range: line(start).cover(line(end)).into(),
            first_line: line(start).into(),
        };
        let range = range.into();
        Self { file: file.path(db).clone(), range, start, end, lines }
    }

    /// The whole line on which the span starts, without its line ending.
    pub fn source_line(&self) -> &str {
        self.lines.text.get(self.lines.first_line.clone()).unwrap_or_default()
    }

    /// The whole lines from `start.line` to `end.line`, without their line endings.
    pub fn source_lines(&self) -> impl Iterator<Item = &str> {
        // The first line may be huge, and is not searched for its end.
        let rest = self.lines.text.get(self.lines.first_line.end..self.lines.range.end);
        let rest = rest.unwrap_or_default().split("\r\n").flat_map(|it| it.split(['\n', '\r']));
        std::iter::once(self.source_line()).chain(rest.skip(1))
    }

    /// How many bytes of [`Location::source_line`] come before the span.
    pub fn offset_in_line(&self) -> usize {
        self.range.start.saturating_sub(self.lines.first_line.start)
    }

    /// The text of the span itself.
    pub fn text(&self) -> &str {
        self.lines.text.get(self.range.clone()).unwrap_or_default()
    }
}

#[salsa::tracked]
fn line_index(db: &dyn Db, file: File) -> LineIndex {
    match file.text(db) {
        FileText::Present(text) => LineIndex::new(text),
        FileText::Missing | FileText::Unreadable(_) => LineIndex::new(""),
    }
}

/// Shares the file's text, so that many spans on one huge line cost nothing.
#[derive(Clone)]
struct Excerpt {
    text: Arc<str>,
    range: Range<usize>,
    first_line: Range<usize>,
}

impl Excerpt {
    fn as_str(&self) -> &str {
        self.text.get(self.range.clone()).unwrap_or_default()
    }
}

impl PartialEq for Excerpt {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Excerpt {}

impl fmt::Debug for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use vera_smt::Prover;

    use super::*;
    use crate::Options;
    use crate::db::Database;

    fn locate(text: &str, span: &str) -> Location {
        let options = Options::default();
        let db = Database::new(&options, Arc::new(Prover::new(options.jobs)), None);
        let file = File::new(&db, "/a.vera".into(), FileText::Present(text.into()));
        let start = text.find(span).unwrap() as u32;
        Location::new(&db, file, TextRange::at(start.into(), (span.len() as u32).into()))
    }

    #[test]
    fn every_line_ending_gives_the_same_lines_and_columns() {
        for ending in ["\n", "\r\n", "\r"] {
            let text = "\u{feff}é\t😀 ab\n\ncd e\nlast".replace('\n', ending);
            let span = "ab\n\ncd".replace('\n', ending);
            let location = locate(&text, &span);
            assert_eq!(location.start, Position { line: 1, column: 5 });
            assert_eq!(location.end, Position { line: 3, column: 3 });
            assert_eq!(location.text(), span);
            assert_eq!(location.source_line(), "é\t😀 ab");
            assert_eq!(Vec::from_iter(location.source_lines()), ["é\t😀 ab", "", "cd e"]);
        }
    }
}
