//! Makes users' text fit for a terminal, and underlines spans of it.
//!
//! Nothing that comes out of here moves the cursor, changes colour or reverses the text's
//! direction, and no line is longer than a few screens are wide.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;
use vera_ide::{Location, is_unsafe_to_show};

/// The most code points shown of one source line.
const MAX_LINE_CHARS: usize = 160;
/// How many of those precede the span, where a line is cut on the left.
const LEADING_CHARS: usize = 40;
/// How many lines are shown at each end of a long span.
const EDGE_LINES: u32 = 3;
const MAX_PROSE_CHARS: usize = 2000;
const ELLIPSIS: &str = "...";

#[derive(Debug, PartialEq)]
pub(crate) enum Row {
    /// `width` cells of `text` are underlined, after `indent` cells.
    Line { text: String, indent: usize, width: usize },
    /// Stands for the lines in the middle of a long span.
    Ellipsis,
}

/// The source lines of `location`, each with the part to underline.
pub(crate) fn rows(location: &Location) -> Vec<Row> {
    let (start, end) = (location.start, location.end);
    // A span that ends with a line break has nothing on its last line.
    let last = if end.column == 1 && end.line > start.line { end.line - 1 } else { end.line };
    let is_long = last - start.line > 2 * EDGE_LINES;
    let hidden = start.line + EDGE_LINES..=last.saturating_sub(EDGE_LINES);

    let mut rows = Vec::new();
    for (number, line) in (start.line..=last).zip(location.source_lines()) {
        if is_long && hidden.contains(&number) {
            if number == *hidden.start() {
                rows.push(Row::Ellipsis);
            }
            continue;
        }
        let to = if number == end.line { end.column as usize - 1 } else { usize::MAX };
        let row = if number == start.line {
            let from = start.column as usize - 1;
            let (line, dropped) = drop_far_start(line, location.offset_in_line(), from);
            underline(line, from - dropped, to.saturating_sub(dropped), 1)
        } else {
            underline(line, line.chars().take_while(|c| c.is_whitespace()).count(), to, 0)
        };
        rows.push(row);
    }
    rows
}

/// Drops what lies more than [`MAX_LINE_CHARS`] before byte `offset`, which is code point `column`, so that
/// many spans on one huge line stay cheap. Also gives the number of code points dropped.
fn drop_far_start(line: &str, offset: usize, column: usize) -> (&str, usize) {
    let kept = line.get(..offset).and_then(|before| before.char_indices().nth_back(MAX_LINE_CHARS));
    kept.map_or((line, 0), |(start, _)| (&line[start..], column.saturating_sub(MAX_LINE_CHARS + 1)))
}

/// Underlines the code points `from..to` of `line`, with at least `min_width` cells.
fn underline(line: &str, from: usize, to: usize, min_width: usize) -> Row {
    let is_long = line.chars().nth(MAX_LINE_CHARS).is_some();
    let skipped = if is_long && from > MAX_LINE_CHARS / 2 { from - LEADING_CHARS } else { 0 };
    let mut chars = line.chars().skip(skipped);
    let mut text = String::from(if skipped > 0 { ELLIPSIS } else { "" });
    let mut show = |count: usize| {
        chars.by_ref().take(count).for_each(|c| push_visible(&mut text, c));
        text.width()
    };
    let before = from - skipped;
    let inside = to.saturating_sub(from).min(MAX_LINE_CHARS.saturating_sub(before));
    let indent = show(before);
    let width = show(inside).saturating_sub(indent).max(min_width);
    show(MAX_LINE_CHARS.saturating_sub(before + inside));
    if chars.next().is_some() {
        text.push_str(ELLIPSIS);
    }
    Row::Line { text, indent, width }
}

/// `text` as one harmless line of bounded length.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_PROSE_CHARS && !text.chars().any(is_unsafe_to_show) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    let mut chars = text.chars();
    chars.by_ref().take(MAX_PROSE_CHARS).for_each(|c| push_visible(&mut shown, c));
    if chars.next().is_some() {
        shown.push_str(ELLIPSIS);
    }
    Cow::Owned(shown)
}

fn push_visible(text: &mut String, c: char) {
    match c {
        '\t' => text.push_str("    "),
        c if is_unsafe_to_show(c) => text.extend(c.escape_unicode()),
        c => text.push(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(text: &str, indent: usize, width: usize) -> Row {
        Row::Line { text: text.to_owned(), indent, width }
    }

    #[test]
    fn underlines_count_cells_not_code_points() {
        assert_eq!(underline("\t漢e\u{301} 😀x", 5, 7, 1), line("    漢e\u{301} 😀x", 8, 3));
    }

    #[test]
    fn an_empty_span_gets_one_mark_even_past_the_end() {
        assert_eq!(underline("ab", 1, 1, 1), line("ab", 1, 1));
        assert_eq!(underline("ab", 2, 2, 1), line("ab", 2, 1));
    }

    #[test]
    fn escape_codes_are_spelled_out_and_underlined_as_spelled() {
        assert_eq!(underline("\x1b[2J\u{202e}", 4, 5, 1), line(r"\u{1b}[2J\u{202e}", 9, 8));
        assert_eq!(visible("a\n\u{9b}b"), r"a\u{a}\u{9b}b");
    }

    #[test]
    fn a_long_line_is_cut_around_the_span() {
        let long = format!("{}HERE{}", "a".repeat(5000), "b".repeat(5000));
        let shown = format!("...{}HERE{}...", "a".repeat(40), "b".repeat(116));
        assert_eq!(underline(&long, 5000, 5004, 1), line(&shown, 43, 4));
        assert_eq!(underline(&long, 0, usize::MAX, 1), line(&("a".repeat(160) + "..."), 0, 160));
    }

    #[test]
    fn dropping_the_start_of_a_line_changes_nothing_that_is_shown() {
        let long = "aé".repeat(200);
        for (column, (offset, _)) in long.char_indices().enumerate() {
            let (rest, dropped) = drop_far_start(&long, offset, column);
            let from = column - dropped;
            assert!(from <= MAX_LINE_CHARS + 1);
            assert_eq!(underline(rest, from, from + 2, 1), underline(&long, column, column + 2, 1));
        }
    }

    #[test]
    fn long_prose_is_cut() {
        assert_eq!(visible(&"é".repeat(2001)), "é".repeat(2000) + "...");
        assert_eq!(visible(&"é".repeat(2000)), "é".repeat(2000));
    }
}
