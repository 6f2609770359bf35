//! Sorts a file's comments by where they go, and hands each out once.
//!
//! A comment that opens its line goes above the next construct that takes a line of its own. One
//! with text before it trails a construct that covers its line. A label goes with its slot.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use vera_syntax::ast::{AstNode, FnDecl, Signature, SourceFile};
use vera_syntax::{SyntaxElement, SyntaxKind as K, SyntaxToken, TextRange, TextSize};

use crate::hints::Hints;
use crate::source::{LineSpan, SourceLines};

pub(crate) struct Comments {
    leading: VecDeque<LeadingComment>,
    trailing: BTreeMap<TextSize, SyntaxToken>,
}

pub(crate) struct LeadingComment {
    token: SyntaxToken,
    pub(crate) lines: LineSpan,
}

impl LeadingComment {
    pub(crate) fn text_lines(&self) -> impl Iterator<Item = &str> {
        self.token.text().split("\r\n").flat_map(|part| part.split(['\n', '\r']))
    }
}

impl Comments {
    pub(crate) fn new(file: &SourceFile, source: &SourceLines, pinned: &Hints) -> Self {
        let mut comments = Self { leading: VecDeque::new(), trailing: BTreeMap::new() };
        let mut items = file.syntax().children().map(|item| source.lines(item.text_range()));
        let mut item = items.next();
        let mut label_starts = BTreeSet::new();
        let mut last_text_line = 0;
        for element in file.syntax().descendants_with_tokens() {
            let token = match element {
                SyntaxElement::Token(token) if token.kind() != K::Whitespace => token,
                SyntaxElement::Token(_) => continue,
                SyntaxElement::Node(node) => {
                    if let Some(signature) = FnDecl::cast(node).and_then(|it| it.signature()) {
                        let labels = label_tokens(&signature).into_iter().flatten();
                        label_starts.extend(labels.map(|label| label.text_range().start()));
                    }
                    continue;
                }
            };
            let (start, lines) = (token.text_range().start(), source.lines(token.text_range()));
            let opens_line = last_text_line < lines.first;
            last_text_line = lines.last;
            if !token.kind().is_comment()
                || label_starts.contains(&start)
                || pinned.contains(&token)
            {
                continue;
            }
            while item.is_some_and(|item| item.last < lines.first) {
                item = items.next();
            }
            // Outside the lines of every item there is nothing to trail.
            if opens_line || item.is_none_or(|item| item.first > lines.first) {
                comments.leading.push_back(LeadingComment { token, lines });
            } else {
                comments.trailing.insert(start, token);
            }
        }
        comments
    }

    /// The line of the next leading comment, if it comes before `line`.
    pub(crate) fn first_leading_line(&self, line: u32) -> Option<u32> {
        self.leading.front().filter(|it| it.lines.last < line).map(|it| it.lines.first)
    }

    pub(crate) fn take_leading(&mut self, line: u32) -> Option<LeadingComment> {
        self.leading.pop_front_if(|comment| comment.lines.last < line)
    }

    /// The trailing comments that start in `range`, as one line. Empty if there are none.
    pub(crate) fn take_trailing(&mut self, range: TextRange) -> String {
        let taken = self.trailing.extract_if(range.start()..range.end(), |_, _| true);
        let (mut line_comments, block_comments): (Vec<_>, Vec<_>) =
            taken.map(|(_, token)| token).partition(|token| token.kind() == K::LineComment);
        let mut parts: Vec<_> =
            block_comments.iter().map(|token| on_one_line(token.text())).collect();
        // Only the last comment of a line can run to its end; the others become block comments.
        let last = line_comments.pop();
        let mut unclosable = Vec::new();
        for token in &line_comments {
            let body = token.text().strip_prefix("--").unwrap_or_default().trim();
            if body.contains("{-") || body.contains("-}") {
                unclosable.push(token);
            } else {
                parts.push(format!("{{- {body} -}}"));
            }
        }
        parts.extend(unclosable.into_iter().chain(&last).map(|it| it.text().trim_end().to_owned()));
        parts.join(" ")
    }
}

/// The annotation comments that name the slots of a function's signature, without `/*` and `*/`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labels {
    /// One entry for each parameter.
    pub params: Vec<Option<String>>,
    /// The label of the return type.
    pub result: Option<String>,
}

/// Takes, for each slot, the first annotation between its type and the next.
pub fn labels(signature: &Signature) -> Labels {
    let text = |token: SyntaxToken| {
        Some(token.text().strip_prefix("/*")?.strip_suffix("*/")?.trim().to_owned())
    };
    let mut params: Vec<_> = label_tokens(signature).into_iter().map(|it| text(it?)).collect();
    Labels { result: params.pop().flatten(), params }
}

/// For each parameter and then the result, the first annotation between it and the next.
fn label_tokens(signature: &Signature) -> Vec<Option<SyntaxToken>> {
    let mut labels = Vec::new();
    for child in signature.syntax().children_with_tokens() {
        match (child, labels.last_mut()) {
            (SyntaxElement::Node(_), _) => labels.push(None),
            (SyntaxElement::Token(token), Some(label @ None))
                if token.kind() == K::AnnotationComment =>
            {
                *label = Some(token);
            }
            (SyntaxElement::Token(_), _) => {}
        }
    }
    labels
}

fn on_one_line(text: &str) -> String {
    if text.contains(['\n', '\r']) { single_spaced(text) } else { text.to_owned() }
}

pub(crate) fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
