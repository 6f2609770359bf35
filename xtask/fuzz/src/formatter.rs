//! A program keeps its meaning, its comments and its hints, and formats to a fixed point.

use vera_fmt::{FormatError, format};
use vera_syntax::ast::{self, AstNode, HINT_PREFIX, InterpolatedString, Literal, StringPart};
use vera_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode, parse};

pub(crate) fn check(text: &str) {
    let before = parse(text);
    let formatted = match format(&before) {
        Ok(formatted) => formatted,
        Err(FormatError::Syntax) => return assert_ne!(before.errors(), []),
        Err(FormatError::TooDeep | FormatError::TooLarge) => return,
        Err(error @ FormatError::Unstable) => panic!("{error}"),
    };
    let after = parse(&formatted);
    assert_eq!(format(&after).as_ref(), Ok(&formatted));
    assert_eq!(meaning(&before.syntax()), meaning(&after.syntax()));
    assert_eq!(comment_words(&before.syntax()), comment_words(&after.syntax()));
    assert_eq!(hints(&before.syntax()), hints(&after.syntax()));
    assert!(formatted.split('\n').all(|line| line == line.trim_end() && !line.contains('\r')));
    if let Some(saved) = crate::as_saved_on_windows(text) {
        assert_eq!(format(&parse(&saved)), Ok(formatted));
    }
}

/// The tree without trivia, parentheses, braces around a lone expression, or literals' spelling.
fn meaning(node: &SyntaxNode) -> String {
    if let Some(literal) = Literal::cast(node.clone()) {
        return format!("{:?}", literal.value());
    }
    if let Some(string) = InterpolatedString::cast(node.clone()) {
        let part = |part| match part {
            StringPart::Text(text) => format!("{text:?}"),
            StringPart::Interpolation(inner) => meaning(inner.syntax()),
        };
        return string.parts().map(part).collect();
    }
    if matches!(node.kind(), K::ParenExpr | K::Block) && node.children().count() == 1 {
        return meaning(&node.first_child().unwrap());
    }
    let parts = node.children_with_tokens().filter_map(|child| match child {
        SyntaxElement::Node(node) => Some(meaning(&node)),
        SyntaxElement::Token(token) if token.kind().is_trivia() => None,
        SyntaxElement::Token(token) => Some(token.to_string()),
    });
    format!("{:?}[{}]", node.kind(), parts.collect::<Vec<_>>().join(" "))
}

fn comment_words(root: &SyntaxNode) -> Vec<String> {
    let comments = root.descendants_with_tokens().filter(|it| it.kind().is_comment());
    let text: String = comments.map(|comment| comment.to_string()).collect();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut words: Vec<_> = words.map(str::to_owned).collect();
    words.sort();
    words
}

/// Those within each function, its helpers' included.
fn hints(root: &SyntaxNode) -> Vec<Vec<String>> {
    let within = |function: SyntaxNode| {
        let range = ast::location(&function);
        let comments = function.descendants_with_tokens().filter(|it| it.kind() == K::LineComment);
        let inside = comments.filter(|comment| range.contains_range(comment.text_range()));
        let texts = inside.map(|comment| comment.to_string().trim_end().to_owned());
        let mut hints: Vec<_> = texts.filter(|text| text.starts_with(HINT_PREFIX)).collect();
        hints.sort();
        hints
    };
    root.descendants().filter(|node| node.kind() == K::FnDecl).map(within).collect()
}
