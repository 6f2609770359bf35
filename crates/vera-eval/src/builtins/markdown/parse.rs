//! Builds an `MdDocument` from the events of `pulldown-cmark`.
//!
//! Vera's Markdown has no raw HTML, so a line such as `<answer>` must not hide the blocks after it.
//! The parser has no option for that, and is given a text in which `<` and `&` are masked.

use std::mem::{replace, take};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use crate::Value;
use crate::value::prelude::*;

/// Starts a mask. A mask is punctuation with no meaning in Markdown, so emphasis next to it
/// opens and closes as it would next to the character itself.
const MASK_START: char = '%';

/// Each character that is masked, and the end of its mask.
const MASKS: [(char, char); 3] = [('<', ','), ('&', ';'), (MASK_START, MASK_START)];

pub(crate) fn parse(source: &str) -> Value {
    let source = masked(source.strip_prefix('\u{feff}').unwrap_or(source));
    let mut events = Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter();
    let (mut current, mut outer) = (OpenNode::default(), Vec::new());
    let mut text_end = 0;
    while let Some((event, range)) = events.next() {
        let is_in_image = matches!(current.tag, Some(Tag::Image { .. }));
        match event {
            // An image's description is one string, so its markup stays as written.
            Event::Start(_) if is_in_image => {
                current.add_raw(&source[range.clone()]);
                events.find(|(event, own)| matches!(event, Event::End(_)) && *own == range);
            }
            Event::Code(_) if is_in_image => current.add_raw(&source[range]),
            Event::Start(tag) => {
                outer.push(replace(
                    &mut current,
                    OpenNode { tag: Some(tag), ..OpenNode::default() },
                ));
            }
            Event::End(_) => {
                if let Some(parent) = outer.pop() {
                    let finished = replace(&mut current, parent);
                    finished.close_in(&mut current);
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
            Event::Code(code) => current.add_inline(MD_CODE.with([unmasked(&code)])),
            Event::InlineHtml(text) => current.add_raw(&text),
            Event::HardBreak if current.text.is_empty() && current.inlines.is_empty() => {}
            Event::SoftBreak | Event::HardBreak => current.text.push(' '),
            Event::Rule => current.add_block(MD_THEMATIC_BREAK.with([])),
            _ => {}
        }
    }
    MD_DOCUMENT.with([current.blocks()])
}

/// Also makes each CRLF a newline. A `<` stays where it may open a link's destination.
fn masked(source: &str) -> String {
    let mut out = String::with_capacity(source.len());
    for character in source.chars() {
        let opens_destination = character == '<' && (out.ends_with("](") || out.ends_with("]: "));
        if character == '\n' && out.ends_with('\r') {
            out.pop();
        }
        match MASKS.iter().find(|(plain, _)| *plain == character) {
            Some(&(_, end)) if !opens_destination => out.extend([MASK_START, end]),
            _ => out.push(character),
        }
    }
    out
}

fn unmasked(text: &str) -> Value {
    let mut out = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character == MASK_START {
            let next = characters.next();
            out.extend(MASKS.iter().find(|(_, end)| Some(*end) == next).map(|(plain, _)| plain));
        } else {
            out.push(character);
        }
    }
    Value::string(out)
}

/// A construct whose end has not been reached.
#[derive(Default)]
struct OpenNode<'a> {
    tag: Option<Tag<'a>>,
    /// Blocks, items, rows or cells.
    children: Vec<Value>,
    inlines: Vec<Value>,
    /// Still masked.
    text: String,
}

impl OpenNode<'_> {
    fn close_in(mut self, parent: &mut Self) {
        match self.tag.take() {
            Some(Tag::Emphasis) => parent.add_inline(MD_EMPH.with([self.inlines()])),
            Some(Tag::Strong) => parent.add_inline(MD_STRONG.with([self.inlines()])),
            Some(Tag::Link { dest_url, .. }) => {
                parent.add_inline(MD_LINK.with([self.inlines(), unmasked(&dest_url)]));
            }
            Some(Tag::Image { dest_url, .. }) => {
                parent.add_inline(MD_IMAGE.with([unmasked(&self.text), unmasked(&dest_url)]));
            }
            Some(Tag::Heading { level, .. }) => {
                parent.add_block(MD_HEADING.with([Value::Int(level as i64), self.inlines()]));
            }
            Some(Tag::CodeBlock(kind)) => {
                let language = if let CodeBlockKind::Fenced(info) = &kind { &**info } else { "" };
                let code = self.text.strip_suffix('\n').unwrap_or(&self.text);
                parent.add_block(MD_CODE_BLOCK.with([language, code].map(unmasked)));
            }
            Some(Tag::BlockQuote(_)) => parent.add_block(MD_BLOCK_QUOTE.with([self.blocks()])),
            Some(Tag::List(start)) => {
                parent.add_block(MD_LIST.with([Value::Bool(start.is_some()), self.blocks()]));
            }
            Some(Tag::Table(_)) => parent.add_block(MD_TABLE.with([self.blocks()])),
            Some(Tag::Item | Tag::TableHead | Tag::TableRow) => parent.children.push(self.blocks()),
            Some(Tag::TableCell) => parent.children.push(self.inlines()),
            _ => parent.add_block(MD_PARAGRAPH.with([self.inlines()])),
        }
    }

    fn add_raw(&mut self, source: &str) {
        self.text += &source.replace('\n', " ");
    }

    fn end_text(&mut self) {
        if !self.text.is_empty() {
            self.inlines.push(MD_TEXT.with([unmasked(&take(&mut self.text))]));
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
