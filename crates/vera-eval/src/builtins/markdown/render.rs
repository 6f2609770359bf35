//! Writes blocks so that they parse back to the same tree, and otherwise as the reference does.

use super::render_inlines;
use crate::meter::Meter;
use crate::{Array, Limits, OpError, Resource, Value};

pub(crate) fn render(block: &Value, meter: &Meter<'_>) -> Result<Value, OpError> {
    Renderer { meter, depth: 0 }.block(block, Markers::USUAL).map(Value::string)
}

#[derive(Clone, Copy)]
pub(super) struct Renderer<'a> {
    pub(super) meter: &'a Meter<'a>,
    depth: usize,
}

/// What marks the items of a list. Two lists in a row stay apart only if theirs differ.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Markers {
    bullet: char,
    after_number: char,
}

impl Markers {
    const USUAL: Markers = Markers { bullet: '-', after_number: '.' };
    const OTHER: Markers = Markers { bullet: '*', after_number: ')' };
}

/// What decides how a block is set apart from its neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BlockKind {
    Paragraph,
    /// A heading or a fenced block: it can start after any line, and has a definite end.
    Delimited,
    ThematicBreak,
    Quote,
    List {
        is_ordered: bool,
    },
    Other,
}

impl Renderer<'_> {
    /// For the children of a node.
    pub(super) fn deeper(self) -> Result<Self, OpError> {
        if self.depth == Limits::MAX_MARKDOWN_DEPTH {
            return Err(OpError::Exhausted(Resource::MarkdownDepth));
        }
        Ok(Renderer { depth: self.depth + 1, ..self })
    }

    fn block(self, block: &Value, markers: Markers) -> Result<String, OpError> {
        use Value::{Array, Bool, Int, String as Text};
        let inner = self.deeper()?;
        let record = block.as_record().ok_or(OpError::IllTyped)?;
        match (record.name(), record.fields()) {
            ("MdParagraph", [Array(inlines)]) => render_inlines::render(inner, inlines),
            ("MdHeading", [Int(level), Array(inlines)]) => inner.heading(*level, inlines),
            ("MdCodeBlock", [Text(language), Text(code)]) => {
                Ok(code_block(&language.to_str_lossy(), &code.to_str_lossy()))
            }
            ("MdBlockQuote", [Array(blocks)]) => {
                self.prefixed(&inner.blocks(blocks, |_, _, _| true)?, "> ", "> ")
            }
            ("MdList", [Bool(is_ordered), Array(items)]) => {
                self.joined(items, "\n", |index, item| {
                    let marker = if *is_ordered {
                        format!("{}{} ", index + 1, markers.after_number)
                    } else {
                        format!("{} ", markers.bullet)
                    };
                    inner.item(&marker, array(item)?)
                })
            }
            ("MdThematicBreak", []) => Ok("---".into()),
            ("MdTable", [Array(rows)]) => {
                self.joined(rows, "\n", |index, row| inner.row(array(row)?, index == 0))
            }
            ("MdDocument", [Array(blocks)]) => inner.blocks(blocks, |_, _, _| true),
            _ => Err(OpError::IllTyped),
        }
    }

    /// `needs_gap` says whether a blank line goes between two kinds, given the text of the second.
    fn blocks(
        self,
        blocks: &Array,
        needs_gap: fn(BlockKind, BlockKind, &str) -> bool,
    ) -> Result<String, OpError> {
        self.meter.reserve(blocks.len(), size_of::<Value>())?;
        let blocks = Array::new(blocks.iter().filter(has_lines).collect());
        let mut previous = None;
        self.joined(&blocks, "\n", |_, block| {
            let kind = kind(block);
            let follows_same_kind = previous == Some((kind, Markers::USUAL));
            let markers = if follows_same_kind { Markers::OTHER } else { Markers::USUAL };
            let mut text = self.block(block, markers)?;
            if previous.is_some_and(|(previous, _)| needs_gap(previous, kind, &text)) {
                text.insert(0, '\n');
            }
            previous = Some((kind, markers));
            Ok(text)
        })
    }

    fn heading(self, level: i64, inlines: &Array) -> Result<String, OpError> {
        let level = usize::try_from(level).unwrap_or(0);
        self.meter.reserve(level, 1)?;
        let text = render_inlines::render(self, inlines)?;
        // A last word of `#` would be dropped as the closing sequence, unless a real one follows.
        let last_word = text.rsplit([' ', '\t']).next().unwrap_or_default();
        let looks_closed = !last_word.is_empty() && last_word.bytes().all(|byte| byte == b'#');
        Ok(format!("{} {text}{}", "#".repeat(level), if looks_closed { " #" } else { "" }))
    }

    fn item(self, marker: &str, blocks: &Array) -> Result<String, OpError> {
        let mut text = self.blocks(blocks, needs_gap_in_item)?;
        if text.is_empty() {
            return Ok(marker.into());
        }
        // `- ---` would be one thematic break, so such content starts on the next line.
        let first_line =
            [marker, text.lines().next().unwrap_or_default()].concat().replace(' ', "");
        let is_all = |mark| first_line.chars().all(|character| character == mark);
        if first_line.len() >= 3 && (is_all('-') || is_all('*')) {
            text.insert(0, '\n');
        }
        self.prefixed(&text, marker, &" ".repeat(marker.len()))
    }

    fn row(self, cells: &Array, is_header: bool) -> Result<String, OpError> {
        let text = self.joined(cells, " | ", |_, cell| render_inlines::cell(self, array(cell)?))?;
        Ok(if is_header {
            format!("| {text} |\n|{}", " --- |".repeat(cells.len()))
        } else {
            format!("| {text} |")
        })
    }

    fn prefixed(self, text: &str, first: &str, later: &str) -> Result<String, OpError> {
        self.meter.reserve(text.lines().count(), later.len())?;
        let mut out = String::new();
        for (index, line) in text.split('\n').enumerate() {
            let (newline, prefix) = if index == 0 { ("", first) } else { ("\n", later) };
            out.extend([newline, if line.is_empty() { prefix.trim_end() } else { prefix }, line]);
        }
        Ok(out)
    }

    pub(super) fn joined(
        self,
        parts: &Array,
        separator: &str,
        mut render: impl FnMut(usize, &Value) -> Result<String, OpError>,
    ) -> Result<String, OpError> {
        let mut out = String::new();
        for (index, part) in parts.iter().enumerate() {
            let piece = render(index, &part)?;
            self.meter.grow(out.len())?;
            self.meter.reserve(piece.len(), 1)?;
            out.extend([if index > 0 { separator } else { "" }, &piece]);
        }
        Ok(out)
    }
}

/// An empty list, table or document is not written, nor is a gap left for it.
fn has_lines(block: &Value) -> bool {
    !matches!(
        block.as_record().map(|record| (record.name(), record.fields())),
        Some(("MdList" | "MdTable" | "MdDocument", [.., Value::Array(parts)])) if parts.is_empty()
    )
}

fn kind(block: &Value) -> BlockKind {
    match block.as_record().map(|record| (record.name(), record.fields())) {
        Some(("MdParagraph", _)) => BlockKind::Paragraph,
        Some(("MdHeading" | "MdCodeBlock", _)) => BlockKind::Delimited,
        Some(("MdThematicBreak", _)) => BlockKind::ThematicBreak,
        Some(("MdBlockQuote", _)) => BlockKind::Quote,
        Some(("MdList", &[Value::Bool(is_ordered), _])) => BlockKind::List { is_ordered },
        _ => BlockKind::Other,
    }
}

/// The blocks of an item follow each other line by line, unless one would then continue another.
fn needs_gap_in_item(previous: BlockKind, next: BlockKind, next_text: &str) -> bool {
    match (previous, next) {
        (BlockKind::Delimited | BlockKind::ThematicBreak, _) | (_, BlockKind::Delimited) => false,
        (BlockKind::Quote, BlockKind::Quote) | (_, BlockKind::Paragraph | BlockKind::Other) => true,
        (_, BlockKind::Quote) => false,
        // Under a paragraph, `---` would make it a heading.
        (_, BlockKind::ThematicBreak) => previous == BlockKind::Paragraph,
        // A list cannot interrupt a paragraph with a marker that is alone on its line.
        (_, BlockKind::List { .. }) => {
            next_text.lines().next().is_none_or(|line| !line.trim_end().contains(' '))
        }
    }
}

fn code_block(language: &str, code: &str) -> String {
    let mark = if language.contains('`') { '~' } else { '`' };
    // Only a line that holds nothing but marks can close the block.
    let lines = code.split(['\n', '\r']).map(str::trim);
    let closers = lines.filter(|line| line.chars().all(|character| character == mark));
    let length = closers.map(|line| line.len() + 1).fold(3, usize::max);
    let fence = mark.to_string().repeat(length);
    let gap = if language.starts_with(mark) { " " } else { "" };
    format!("{fence}{gap}{}\n{code}\n{fence}", render_inlines::escaped(language, &[]))
}

fn array(value: &Value) -> Result<&Array, OpError> {
    if let Value::Array(array) = value { Ok(array) } else { Err(OpError::IllTyped) }
}
