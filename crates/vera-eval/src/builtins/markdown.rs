//! Markdown: CommonMark with tables. Raw HTML, escapes and entities stay in the text as written.

use std::mem::take;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use crate::meter::Meter;
use crate::value::prelude::*;
use crate::{Array, Fault, Record, Resource, Value};

/// How deep the blocks and inlines that are rendered may nest.
const MOST_DEPTH: usize = 256;

/// A construct whose end has not been reached.
#[derive(Default)]
struct Open<'a> {
    tag: Option<Tag<'a>>,
    /// Blocks, items, rows or cells.
    children: Vec<Value>,
    inlines: Vec<Value>,
    text: String,
}

pub(super) fn parse(source: &str) -> Value {
    let (mut current, mut outer) = (Open::default(), Vec::new());
    let mut text_end = 0;
    for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            // An image's description is plain text, so what is in it opens nothing.
            Event::Start(_) if matches!(current.tag, Some(Tag::Image { .. })) => outer.push(None),
            Event::Start(tag) => {
                let inner = Open { tag: Some(tag), ..Open::default() };
                outer.push(Some(std::mem::replace(&mut current, inner)));
            }
            Event::End(_) => {
                if let Some(Some(parent)) = outer.pop() {
                    std::mem::replace(&mut current, parent).close_in(&mut current);
                }
            }
            Event::Text(text) if matches!(current.tag, Some(Tag::CodeBlock(_))) => {
                current.text += &text
            }
            Event::Text(_) => {
                let is_escaped = range.start > text_end && source[..range.start].ends_with('\\');
                current.text += &source[range.start - usize::from(is_escaped)..range.end];
                text_end = range.end;
            }
            Event::Code(code) if matches!(current.tag, Some(Tag::Image { .. })) => {
                current.text += &code
            }
            Event::Code(code) => current.add_inline(MD_CODE.with([Value::string(&*code)])),
            Event::Html(text) | Event::InlineHtml(text) => current.text += &text.replace('\n', " "),
            Event::SoftBreak | Event::HardBreak => current.text.push(' '),
            Event::Rule => current.add_block(MD_THEMATIC_BREAK.with([])),
            _ => {}
        }
    }
    MD_DOCUMENT.with([current.blocks()])
}

impl Open<'_> {
    fn close_in(mut self, parent: &mut Self) {
        match self.tag.take() {
            Some(Tag::Emphasis) => parent.add_inline(MD_EMPH.with([self.inlines()])),
            Some(Tag::Strong) => parent.add_inline(MD_STRONG.with([self.inlines()])),
            Some(Tag::Link { dest_url, .. }) => {
                parent.add_inline(MD_LINK.with([self.inlines(), Value::string(&*dest_url)]));
            }
            Some(Tag::Image { dest_url, .. }) => {
                parent.add_inline(
                    MD_IMAGE.with([Value::string(self.text), Value::string(&*dest_url)]),
                );
            }
            Some(Tag::Heading { level, .. }) => {
                parent.add_block(MD_HEADING.with([Value::Int(level as i64), self.inlines()]));
            }
            Some(Tag::CodeBlock(kind)) => {
                let language = if let CodeBlockKind::Fenced(info) = &kind { &**info } else { "" };
                let code = self.text.strip_suffix('\n').unwrap_or(&self.text);
                parent.add_block(MD_CODE_BLOCK.with([language, code].map(Value::string)));
            }
            Some(Tag::BlockQuote(_)) => parent.add_block(MD_BLOCK_QUOTE.with([self.blocks()])),
            Some(Tag::List(start)) => {
                parent.add_block(MD_LIST.with([Value::Bool(start.is_some()), self.blocks()]));
            }
            Some(Tag::Table(_)) => parent.add_block(MD_TABLE.with([self.blocks()])),
            Some(Tag::Item | Tag::TableHead | Tag::TableRow) => parent.children.push(self.blocks()),
            Some(Tag::TableCell) => parent.children.push(self.inlines()),
            _ => {
                self.text.truncate(self.text.trim_end().len());
                parent.add_block(MD_PARAGRAPH.with([self.inlines()]));
            }
        }
    }

    fn end_text(&mut self) {
        if !self.text.is_empty() {
            self.inlines.push(MD_TEXT.with([Value::string(take(&mut self.text))]));
        }
    }

    /// The items of a tight list hold their inlines directly.
    fn end_paragraph(&mut self) {
        self.end_text();
        if !self.inlines.is_empty() {
            let inlines = self.inlines();
            self.children.push(MD_PARAGRAPH.with([inlines]));
        }
    }

    fn add_inline(&mut self, inline: Value) {
        self.end_text();
        self.inlines.push(inline);
    }

    fn add_block(&mut self, block: Value) {
        self.end_paragraph();
        self.children.push(block);
    }

    fn inlines(&mut self) -> Value {
        self.end_text();
        Value::array(take(&mut self.inlines))
    }

    fn blocks(&mut self) -> Value {
        self.end_paragraph();
        Value::array(take(&mut self.children))
    }
}

/// Every block under `root`, itself included, in the order of the text.
fn blocks(root: &Value, meter: &Meter<'_>) -> Result<Vec<Record>, Fault> {
    let (mut found, mut pending) = (Vec::new(), vec![root.clone()]);
    while let Some(value) = pending.pop() {
        meter.grow(found.len() * size_of::<Record>())?;
        match value {
            Value::Array(array) => pending.extend(array.iter().rev()),
            Value::Data(block) => {
                if matches!(block.name(), "MdDocument" | "MdBlockQuote" | "MdList") {
                    pending.extend(block.fields().last().cloned());
                }
                found.push(block);
            }
            _ => return Err(Fault::IllTyped),
        }
    }
    Ok(found)
}

pub(super) fn has_heading(root: &Value, level: &Value, meter: &Meter<'_>) -> Result<bool, Fault> {
    let is_it =
        |block: &Record| block.name() == "MdHeading" && block.fields().first() == Some(level);
    Ok(blocks(root, meter)?.iter().any(is_it))
}

pub(super) fn code(root: &Value, language: &Value, meter: &Meter<'_>) -> Result<Vec<Value>, Fault> {
    let code = |block: &Record| match (block.name(), block.fields()) {
        ("MdCodeBlock", [own, code]) if own == language => Some(code.clone()),
        _ => None,
    };
    Ok(blocks(root, meter)?.iter().filter_map(code).collect())
}

pub(super) fn render(block: &Value, meter: &Meter<'_>) -> Result<Value, Fault> {
    Renderer { meter, depth: 0 }.node(block).map(Value::string)
}

#[derive(Clone, Copy)]
struct Renderer<'a> {
    meter: &'a Meter<'a>,
    depth: usize,
}

impl Renderer<'_> {
    /// A block or an inline.
    fn node(mut self, node: &Value) -> Result<String, Fault> {
        use Value::{Array, Bool, Int, String as Text};
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err(Fault::Exhausted(Resource::Stack));
        }
        let record = node.as_record().ok_or(Fault::IllTyped)?;
        Ok(match (record.name(), record.fields()) {
            ("MdText", [Text(text)]) => text.to_str_lossy().into(),
            ("MdCode", [Text(code)]) => {
                let code = code.to_str_lossy();
                let gap = if code.starts_with('`') || code.ends_with('`') { " " } else { "" };
                format!("{fence}{gap}{code}{gap}{fence}", fence = fence(&code, 1))
            }
            ("MdEmph", [Array(inlines)]) => format!("*{}*", self.nodes(inlines, "")?),
            ("MdStrong", [Array(inlines)]) => format!("**{}**", self.nodes(inlines, "")?),
            ("MdLink", [Array(inlines), Text(url)]) => {
                format!("[{}]({})", self.nodes(inlines, "")?, url.to_str_lossy())
            }
            ("MdImage", [Text(alt), Text(url)]) => {
                format!("![{}]({})", alt.to_str_lossy(), url.to_str_lossy())
            }
            ("MdParagraph", [Array(inlines)]) => self.nodes(inlines, "")?,
            ("MdHeading", [Int(level), Array(inlines)]) => {
                let level = usize::try_from(*level).unwrap_or(0);
                self.meter.reserve(level, 1)?;
                format!("{} {}", "#".repeat(level), self.nodes(inlines, "")?)
            }
            ("MdCodeBlock", [Text(language), Text(code)]) => {
                let (language, code) = (language.to_str_lossy(), code.to_str_lossy());
                format!("{fence}{language}\n{code}\n{fence}", fence = fence(&code, 3))
            }
            ("MdBlockQuote", [Array(blocks)]) => prefixed(&self.nodes(blocks, "\n\n")?, "> ", "> "),
            ("MdList", [Bool(ordered), Array(items)]) => {
                self.joined(items, "\n", |position, item| {
                    let marker = if *ordered { format!("{}. ", position + 1) } else { "- ".into() };
                    Ok(prefixed(
                        &self.nodes(array(item)?, "\n")?,
                        &marker,
                        &" ".repeat(marker.len()),
                    ))
                })?
            }
            ("MdThematicBreak", []) => "---".into(),
            ("MdTable", [Array(rows)]) => self.joined(rows, "\n", |position, row| {
                let row = array(row)?;
                let cells = self.joined(row, " | ", |_, cell| self.nodes(array(cell)?, ""))?;
                let rule = if position == 0 {
                    format!("\n|{}", " --- |".repeat(row.len()))
                } else {
                    "".into()
                };
                Ok(format!("| {cells} |{rule}"))
            })?,
            ("MdDocument", [Array(blocks)]) => self.nodes(blocks, "\n\n")?,
            _ => return Err(Fault::IllTyped),
        })
    }

    fn nodes(self, nodes: &Array, separator: &str) -> Result<String, Fault> {
        self.joined(nodes, separator, |_, node| self.node(node))
    }

    fn joined(
        self,
        parts: &Array,
        separator: &str,
        render: impl Fn(usize, &Value) -> Result<String, Fault>,
    ) -> Result<String, Fault> {
        let mut out = String::new();
        for (position, part) in parts.iter().enumerate() {
            let piece = render(position, &part)?;
            self.meter.grow(out.len())?;
            self.meter.reserve(piece.len(), 1)?;
            out.extend([if position > 0 { separator } else { "" }, &piece]);
        }
        Ok(out)
    }
}

fn array(value: &Value) -> Result<&Array, Fault> {
    if let Value::Array(array) = value { Ok(array) } else { Err(Fault::IllTyped) }
}

/// More backticks than `code` has in a row.
fn fence(code: &str, least: usize) -> String {
    let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn prefixed(text: &str, first: &str, later: &str) -> String {
    let lines = text.split('\n').enumerate().map(|(position, line)| {
        let prefix = if position == 0 { first } else { later };
        [if line.is_empty() { prefix.trim_end() } else { prefix }, line].concat()
    });
    lines.collect::<Vec<_>>().join("\n")
}
