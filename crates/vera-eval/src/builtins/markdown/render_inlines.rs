//! Writes inlines so that they parse back to the same tree.
//!
//! An `MdText` is Markdown source, with its escapes as they were written, so it is copied as it is.

use super::parse;
use super::render::Renderer;
use crate::builtins::args::TREE_BYTES;
use crate::value::prelude::{MD_DOCUMENT, MD_HEADING};
use crate::{Array, OpError, Value};

/// Which marks emphasis is written with.
#[derive(Clone, Copy)]
struct Style {
    emphasis: char,
    strong: char,
    /// Whether a span that would touch its own mark takes the other one.
    alternates: bool,
    /// In a table's cell, even a `|` in code needs a backslash.
    is_in_cell: bool,
}

pub(super) fn render(renderer: Renderer<'_>, inlines: &Array) -> Result<String, OpError> {
    let style = style_for(renderer, inlines)?;
    sequence(renderer, inlines, style, None)
}

pub(super) fn cell(renderer: Renderer<'_>, inlines: &Array) -> Result<String, OpError> {
    let style = Style { is_in_cell: true, ..style_for(renderer, inlines)? };
    sequence(renderer, inlines, style, None)
}

/// The first style that parses back, and plain `*` if none does. Whether a mark opens or closes
/// depends on all the marks around it, so the parser is asked.
fn style_for(renderer: Renderer<'_>, inlines: &Array) -> Result<Style, OpError> {
    let styles = [
        ('*', '*', false),
        ('*', '*', true),
        ('_', '*', false),
        ('*', '_', false),
        ('_', '_', true),
        ('_', '_', false),
    ]
    .map(|(emphasis, strong, alternates)| Style {
        emphasis,
        strong,
        alternates,
        is_in_cell: false,
    });
    // Under a heading, no text is taken for the start of a block.
    let heading = MD_HEADING.with([Value::Int(1), Value::Array(inlines.clone())]);
    let expected = MD_DOCUMENT.with([Value::array([heading])]);
    for style in styles {
        let text = sequence(renderer, inlines, style, None)?;
        if !text.contains(['*', '_']) {
            return Ok(style);
        }
        renderer.meter.reserve(text.len(), TREE_BYTES)?;
        if parse(&format!("# {text} #")) == expected {
            return Ok(style);
        }
    }
    Ok(styles[0])
}

/// `enclosing` is the mark of the span of emphasis that the inlines fill.
fn sequence(
    renderer: Renderer<'_>,
    inlines: &Array,
    style: Style,
    enclosing: Option<char>,
) -> Result<String, OpError> {
    let mut last_character = None;
    renderer.joined(inlines, "", |index, node| {
        let is_at_edge = index == 0 || index + 1 == inlines.len();
        let next_character = inlines.get(index + 1).and_then(|next| first_character_of_text(&next));
        let is_strong = node.as_record().is_some_and(|record| record.name() == "MdStrong");
        let usual = if is_strong { style.strong } else { style.emphasis };
        let other = if usual == '*' { '_' } else { '*' };
        let touches_usual = [last_character, next_character].contains(&Some(usual))
            || is_at_edge && enclosing == Some(usual);
        let mark = if style.alternates && touches_usual { other } else { usual };
        let text = inline(renderer.deeper()?, node, style, mark)?;
        last_character = text.chars().next_back();
        Ok(text)
    })
}

/// Of an `MdText`, as far as it is ASCII.
fn first_character_of_text(node: &Value) -> Option<char> {
    let text = node.as_record().filter(|record| record.name() == "MdText")?.fields().first()?;
    text.as_bytes()?.first().map(|&byte| char::from(byte))
}

fn inline(
    renderer: Renderer<'_>,
    node: &Value,
    style: Style,
    mark: char,
) -> Result<String, OpError> {
    use Value::{Array, String as Text};
    let children = |inlines, enclosing| sequence(renderer, inlines, style, enclosing);
    let literal = |text: String| if style.is_in_cell { text.replace('|', "\\|") } else { text };
    let source = |text: &crate::Text| {
        let text = text.to_str_lossy();
        if style.is_in_cell { text.replace("\\|", "|").replace('|', "\\|") } else { text.into() }
    };
    let record = node.as_record().ok_or(OpError::IllTyped)?;
    Ok(match (record.name(), record.fields()) {
        ("MdText", [Text(text)]) => source(text),
        ("MdCode", [Text(code)]) => literal(code_span(&code.to_str_lossy())),
        ("MdEmph", [Array(inlines)]) => format!("{mark}{}{mark}", children(inlines, Some(mark))?),
        ("MdStrong", [Array(inlines)]) => {
            format!("{mark}{mark}{}{mark}{mark}", children(inlines, Some(mark))?)
        }
        ("MdLink", [Array(inlines), Text(url)]) => {
            format!("[{}]({})", children(inlines, None)?, literal(destination(&url.to_str_lossy())))
        }
        ("MdImage", [Text(description), Text(url)]) => {
            format!("![{}]({})", source(description), literal(destination(&url.to_str_lossy())))
        }
        _ => return Err(OpError::IllTyped),
    })
}

fn code_span(code: &str) -> String {
    let longest_run = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    // The parser strips one space from each end, if both have one and there is more than spaces.
    let would_be_stripped =
        code.starts_with(' ') && code.ends_with(' ') && code.contains(|it| it != ' ');
    let needs_padding = would_be_stripped || code.starts_with('`') || code.ends_with('`');
    let padding = if needs_padding { " " } else { "" };
    format!("{fence}{padding}{code}{padding}{fence}")
}

fn destination(url: &str) -> String {
    if url.starts_with('<') || url.contains(|it: char| it == ' ' || it.is_ascii_control()) {
        return format!("<{}>", escaped(url, &['<', '>']));
    }
    let open_parentheses = url.chars().try_fold(0usize, |open, character| match character {
        '(' => Some(open + 1),
        ')' => open.checked_sub(1),
        _ => Some(open),
    });
    escaped(url, if open_parentheses == Some(0) { &[] } else { &['(', ')'] })
}

/// With a backslash before each of `special`, and before a backslash that would escape something.
pub(super) fn escaped(text: &str, special: &[char]) -> String {
    let mut out = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let would_escape =
            character == '\\' && characters.peek().is_none_or(char::is_ascii_punctuation);
        if would_escape || special.contains(&character) {
            out.push('\\');
        }
        out.push(character);
    }
    out
}
