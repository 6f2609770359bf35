//! The lines of the text being formatted, by which comments and blank lines are placed.

use vera_syntax::{LineIndex, SyntaxKind, SyntaxNode, TextRange, TextSize, ast};

pub(crate) struct SourceLines {
    index: LineIndex,
    blank: Vec<bool>,
}

/// The first and last line of a construct, counted from 1.
#[derive(Clone, Copy)]
pub(crate) struct LineSpan {
    pub(crate) first: u32,
    pub(crate) last: u32,
}

impl SourceLines {
    pub(crate) fn new(root: &SyntaxNode, text: &str) -> Self {
        let index = LineIndex::new(text);
        let mut source = Self { blank: vec![true; index.line_count() as usize + 1], index };
        let tokens = root.descendants_with_tokens().filter_map(|element| element.into_token());
        for token in tokens.filter(|token| token.kind() != SyntaxKind::Whitespace) {
            let LineSpan { first, last } = source.lines(token.text_range());
            source.blank.get_mut(first as usize..=last as usize).unwrap_or_default().fill(false);
        }
        source
    }

    pub(crate) fn line(&self, offset: TextSize) -> u32 {
        self.index.line_col(offset).line
    }

    pub(crate) fn lines(&self, range: TextRange) -> LineSpan {
        LineSpan { first: self.line(range.start()), last: self.line(range.end()) }
    }

    /// A block counts without its braces, and an expression without its parentheses.
    pub(crate) fn lines_of(&self, node: &SyntaxNode) -> LineSpan {
        self.lines(ast::location(node))
    }

    /// All the text of `lines`.
    pub(crate) fn range(&self, lines: LineSpan) -> TextRange {
        let range = |line| self.index.line_range(line).unwrap_or_default();
        range(lines.first).cover(range(lines.last))
    }

    /// Whether the line holds no part of any token or comment.
    pub(crate) fn is_blank(&self, line: u32) -> bool {
        line > 0 && self.blank.get(line as usize).is_some_and(|&blank| blank)
    }
}
