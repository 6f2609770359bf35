//! The lines of the text being formatted, by which comments and blank lines are placed.

use vera_syntax::{LineIndex, SyntaxNode, TextRange, TextSize, ast};

pub(crate) struct Source<'a> {
    text: &'a str,
    index: LineIndex,
}

/// The first and last line of a construct, counted from 1.
#[derive(Clone, Copy)]
pub(crate) struct Lines {
    pub(crate) first: u32,
    pub(crate) last: u32,
}

impl<'a> Source<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, index: LineIndex::new(text) }
    }

    pub(crate) fn line(&self, offset: TextSize) -> u32 {
        self.index.line_col(offset).line
    }

    pub(crate) fn lines(&self, range: TextRange) -> Lines {
        Lines { first: self.line(range.start()), last: self.line(range.end()) }
    }

    /// A block counts without its braces, and an expression without its parentheses.
    pub(crate) fn lines_of(&self, node: &SyntaxNode) -> Lines {
        self.lines(ast::location(node))
    }

    /// All the text of `lines`.
    pub(crate) fn range(&self, lines: Lines) -> TextRange {
        let range = |line| self.index.line_range(line).unwrap_or_default();
        range(lines.first).cover(range(lines.last))
    }

    pub(crate) fn blank_lines(&self) -> Vec<bool> {
        let is_blank = |line| self.index.line_text(self.text, line).is_some_and(is_blank);
        (0..=self.index.line_count()).map(is_blank).collect()
    }
}

fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || c == '\u{feff}')
}
