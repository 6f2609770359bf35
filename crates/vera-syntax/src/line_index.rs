//! Converts between byte offsets and lines and columns, in logarithmic time.
//!
//! LF, CRLF and a lone CR each end a line. A leading byte-order mark takes no column.

use rowan::{TextRange, TextSize};

/// A place as diagnostics give it: both numbers start at 1, and a column counts code points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineCol {
    pub line: u32,
    pub column: u32,
}

/// A place as editors give it: both numbers start at 0, and `character` counts
/// the units of an [`Encoding`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

/// What an editor counts along a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// Bytes.
    Utf8,
    /// Code units, so that an emoji counts twice.
    Utf16,
    /// Code points.
    Utf32,
}

/// Where the lines and the wide characters of a text are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LineIndex {
    /// Each line without its line break. Never empty.
    lines: Vec<TextRange>,
    wide_chars: Vec<WideChar>,
}

/// A character of several bytes. Between two of them, all encodings count alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct WideChar {
    start: Units,
    end: Units,
}

/// A distance from the start of the text, indexed by [`Encoding`].
type Units = [u32; 3];

impl LineIndex {
    /// Indexes no more than the first [`MAX_SOURCE_LEN`](crate::MAX_SOURCE_LEN) bytes.
    pub fn new(text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(crate::MAX_SOURCE_LEN)];
        Self { lines: lines(text), wide_chars: wide_chars(text) }
    }

    /// An offset inside a line break or past the text means the end of that line.
    pub fn line_col(&self, offset: TextSize) -> LineCol {
        let Position { line, character } = self.position(offset, Encoding::Utf32);
        LineCol { line: line + 1, column: character + 1 }
    }

    /// `None` if there is no such line. A column past the line's end means its end.
    pub fn offset(&self, place: LineCol) -> Option<TextSize> {
        let position = Position {
            line: place.line.checked_sub(1)?,
            character: place.column.saturating_sub(1),
        };
        self.offset_of_position(position, Encoding::Utf32)
    }

    /// An offset inside a line break or past the text means the end of that line.
    pub fn position(&self, offset: TextSize, encoding: Encoding) -> Position {
        let line = self.lines.partition_point(|line| line.start() <= offset).saturating_sub(1);
        let range = self.lines[line];
        let units = |offset: TextSize| self.convert(offset.into(), Encoding::Utf8, encoding);
        let character = units(offset.clamp(range.start(), range.end())) - units(range.start());
        Position { line: line as u32, character }
    }

    /// `None` if there is no such line. A place past the line's end means its end,
    /// and one inside a character means that character's start.
    pub fn offset_of_position(&self, position: Position, encoding: Encoding) -> Option<TextSize> {
        let range = *self.lines.get(position.line as usize)?;
        let units = |offset: TextSize| self.convert(offset.into(), Encoding::Utf8, encoding);
        let target =
            units(range.start()).saturating_add(position.character).min(units(range.end()));
        Some(self.convert(target, encoding, Encoding::Utf8).into())
    }

    /// A final line break is followed by one more, empty, line.
    pub fn line_count(&self) -> u32 {
        self.lines.len() as u32
    }

    /// The range of a line, counted from 1, without its line break.
    pub fn line_range(&self, line: u32) -> Option<TextRange> {
        self.lines.get(line.checked_sub(1)? as usize).copied()
    }

    /// That line of `text`, which is the text that was indexed.
    pub fn line_text<'a>(&self, text: &'a str, line: u32) -> Option<&'a str> {
        text.get(std::ops::Range::<usize>::from(self.line_range(line)?))
    }

    fn convert(&self, distance: u32, from: Encoding, to: Encoding) -> u32 {
        let (from, to) = (from as usize, to as usize);
        let before = self.wide_chars.partition_point(|wide| wide.start[from] < distance);
        match self.wide_chars[..before].last() {
            None => distance,
            Some(wide) if distance < wide.end[from] => wide.start[to],
            Some(wide) => wide.end[to] + (distance - wide.end[from]),
        }
    }
}

fn lines(text: &str) -> Vec<TextRange> {
    let range =
        |start: usize, end: usize| TextRange::new((start as u32).into(), (end as u32).into());
    let mut lines = Vec::new();
    let mut start = if text.starts_with(crate::BOM) { crate::BOM.len_utf8() } else { 0 };
    while let Some(len) = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[start..]) {
        let end = start + len;
        lines.push(range(start, end));
        start = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
    }
    lines.push(range(start, text.len()));
    lines
}

fn wide_chars(text: &str) -> Vec<WideChar> {
    if text.is_ascii() {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut start: Units = [0; 3];
    for c in text.chars() {
        let end = [start[0] + c.len_utf8() as u32, start[1] + c.len_utf16() as u32, start[2] + 1];
        if !c.is_ascii() {
            found.push(WideChar { start, end });
        }
        start = end;
    }
    found
}
