//! Any text gives a tree that spells it, of bounded depth, with its faults located and marked.

use vera_syntax::ast::{self, AstNode};
use vera_syntax::{LineCol, LineIndex, MAX_DEPTH, SyntaxKind, SyntaxNode, parse};

pub(crate) fn check(text: &str) {
    let parse = parse(text);
    let root = parse.syntax();
    assert_eq!(root.to_string(), text);
    // The root, and the two levels by which a refused item may overshoot.
    assert!(depth(&root) <= MAX_DEPTH + 3);
    for error in parse.errors() {
        assert!(!text[error.range].is_empty(), "{error:?}");
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
    }
    for item in parse.tree().items() {
        let holds_error = item.syntax().descendants().any(|it| it.kind() == SyntaxKind::Error);
        assert_eq!(item.has_error(), holds_error);
    }
    for node in root.descendants() {
        assert!(node.kind() != SyntaxKind::Error || !parse.errors().is_empty());
        assert!(node.text_range().contains_range(ast::location(&node)));
        assert!(ast::Literal::cast(node).is_none_or(|it| it.value().is_some()));
    }
    if let Some(saved) = crate::as_saved_on_windows(text) {
        assert_eq!(errors(&saved), errors(text));
    }
}

fn depth(node: &SyntaxNode) -> usize {
    1 + node.children().map(|child| depth(&child)).max().unwrap_or(0)
}

fn errors(text: &str) -> Vec<(&'static str, LineCol)> {
    let (parse, lines) = (parse(text), LineIndex::new(text));
    parse.errors().iter().map(|error| (error.code(), lines.line_col(error.range.start()))).collect()
}
