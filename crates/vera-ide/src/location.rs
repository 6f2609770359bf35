//! Turns byte ranges into lines and columns.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use rowan::TextRange;
use vera_hir::{Db, File, FileText};

/// A place in a text. Both numbers start at 1, and a column counts code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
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
    pub start: Position,
    /// Just past the span's last character.
    pub end: Position,
    lines: Excerpt,
}

impl Location {
    #[allow(dead_code)]
    pub(crate) fn new(db: &dyn Db, file: File, range: TextRange) -> Self {
        let text = match file.text(db) {
            FileText::Present(text) => Arc::clone(text),
            FileText::Missing | FileText::Unreadable(_) => Arc::default(),
        };
        let clamp = |offset: rowan::TextSize| text.floor_char_boundary(offset.into());
        let range = clamp(range.start())..clamp(range.end());
        let starts = line_starts(db, file);
        let locate = |offset: usize| {
            let line = starts.partition_point(|&start| start <= offset).max(1);
            let start = starts[line - 1].min(offset);
            let column = text[start..offset].chars().count() + 1;
            (Position { line: line as u32, column: column as u32 }, start)
        };
        let ((start, first), (end, _)) = (locate(range.start), locate(range.end));
        let last = text[range.end..].find(['\n', '\r']).map_or(text.len(), |at| range.end + at);
        let lines = Excerpt { text, range: first..last };
        Self { file: file.path(db).clone(), range, start, end, lines }
    }

    /// The whole line on which the span starts, without its line ending.
    pub fn source_line(&self) -> &str {
        self.source_lines().next().unwrap_or_default()
    }

    /// The whole lines from `start.line` to `end.line`, without their line endings.
    pub fn source_lines(&self) -> impl Iterator<Item = &str> {
        self.lines.as_str().split("\r\n").flat_map(|part| part.split(['\n', '\r']))
    }

    /// The text of the span itself.
    pub fn text(&self) -> &str {
        self.lines.text.get(self.range.clone()).unwrap_or_default()
    }
}

#[salsa::tracked]
fn line_starts(db: &dyn Db, file: File) -> Vec<usize> {
    let FileText::Present(text) = file.text(db) else { return vec![0] };
    let breaks = text.match_indices(['\n', '\r']).map(|(at, _)| at);
    let ends = breaks.filter(|&at| !text[at..].starts_with("\r\n")).map(|at| at + 1);
    let first = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    std::iter::once(first).chain(ends).collect()
}

/// Shares the file's text, so that many spans on one huge line cost nothing.
#[derive(Clone)]
struct Excerpt {
    text: Arc<str>,
    range: Range<usize>,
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
