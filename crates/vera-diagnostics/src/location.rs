//! Turns byte ranges into lines and columns.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use vera_hir::{Db, File, FileText, FunctionId, Site};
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
    #[doc(hidden)]
    pub fn new(db: &dyn Db, file: File, range: TextRange) -> Self {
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
    LineIndex::new(text_of(db, file))
}

/// `None` if the site names no syntax in the present text.
pub fn locate(db: &dyn Db, site: Site) -> Option<Location> {
    vera_hir::locate(db, site).map(|(file, range)| Location::new(db, file, range))
}

/// Empty if the file is missing or cannot be read.
pub fn text_of(db: &dyn vera_hir::Db, file: File) -> &str {
    match file.text(db) {
        FileText::Present(text) => text,
        FileText::Missing | FileText::Unreadable(_) => "",
    }
}

/// `parent.helper` for a `where` helper.
pub fn qualified_name(db: &dyn Db, function: FunctionId) -> String {
    match function.parent(db) {
        Some(parent) => format!("{}.{}", qualified_name(db, parent), function.name(db)),
        None => function.name(db).to_string(),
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
