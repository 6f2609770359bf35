//! Any text gives a tree that spells it, of bounded depth, with its faults located and marked.
//! Reusing an earlier tree changes nothing.

use fastrand::Rng;
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{LineCol, LineIndex, MAX_DEPTH, Parse, SyntaxKind, SyntaxNode, parse, reparse};

pub(crate) fn check(text: &str) {
    let whole = parse(text);
    let root = whole.syntax();
    assert_eq!(root.to_string(), text);
    // The root, and the two levels by which a refused item may overshoot.
    assert!(depth(&root) <= MAX_DEPTH + 3);
    for error in whole.errors() {
        assert!(!text[error.range].is_empty(), "{error:?}");
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
    }
    for item in whole.tree().items() {
        let holds_error = item.syntax().descendants().any(|it| it.kind() == SyntaxKind::Error);
        assert_eq!(item.has_error(), holds_error);
    }
    for node in root.descendants() {
        assert!(node.kind() != SyntaxKind::Error || !whole.errors().is_empty());
        assert!(node.text_range().contains_range(ast::location(&node)));
        assert!(ast::Literal::cast(node).is_none_or(|it| it.value().is_some()));
    }
    if let Some(saved) = crate::as_saved_on_windows(text) {
        assert_eq!(errors(&saved), errors(text));
    }
    check_edit(text, &whole);
}

/// Cuts out a span that the text itself picks, and puts it back.
fn check_edit(text: &str, whole: &Parse) {
    let mut rng = Rng::with_seed(text.bytes().map(u64::from).sum());
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    let longest = 1 << rng.u8(..10);
    let end = text.ceil_char_boundary(start + rng.usize(1..=longest));
    let cut = [&text[..start], &text[end..]].concat();
    let shorter = parse(&cut);
    assert_eq!(reparse(text, whole, &cut), shorter, "{cut}");
    assert_eq!(&reparse(&cut, &shorter, text), whole, "{cut}");
}

fn depth(node: &SyntaxNode) -> usize {
    1 + node.children().map(|child| depth(&child)).max().unwrap_or(0)
}

fn errors(text: &str) -> Vec<(&'static str, LineCol)> {
    let (parse, lines) = (parse(text), LineIndex::new(text));
    parse.errors().iter().map(|error| (error.code(), lines.line_col(error.range.start()))).collect()
}
