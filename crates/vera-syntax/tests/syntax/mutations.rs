use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind, parse};

use crate::TOUR;

const PIECES: &[&str] = &[
    "",
    "",
    "",
    "{",
    "}",
    "(",
    ")",
    "[",
    "\"",
    "\\",
    "\\(",
    "\\u{",
    "{-",
    "-}",
    "/*",
    "--",
    "\r",
    "é",
    "😀",
    "\u{feff}",
    "\0",
    ";",
    ",",
    "@",
    ".",
    "<",
    ">=",
    "|>",
    "->",
    "0",
    "1.5",
    " let ",
    " fn ",
    " private fn ",
    " ensures ",
    " where ",
];

/// A xorshift generator: any fixed sequence will do.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0 as usize % bound
    }
}

fn mutant(random: &mut Random) -> String {
    let mut text = TOUR.to_owned();
    for _ in 0..=random.below(4) {
        let start = text.floor_char_boundary(random.below(text.len() + 1));
        let longest = [1, 4, 40, 2000][random.below(4)];
        let end = text.floor_char_boundary(start + random.below(longest));
        text.replace_range(start..end, PIECES[random.below(PIECES.len())]);
    }
    text
}

#[test]
fn any_text_gives_a_lossless_tree_whose_faults_are_marked() {
    let mut random = Random(0x5EED);
    for _ in 0..1000 {
        let text = mutant(&mut random);
        let parse = parse(&text);
        assert_eq!(parse.syntax().to_string(), text);
        for error in parse.errors() {
            assert!(!text[error.range].is_empty() && !error.to_string().is_empty(), "{text}");
        }
        for item in parse.tree().items() {
            let holds_error = item.syntax().descendants().any(|it| it.kind() == SyntaxKind::Error);
            assert_eq!(item.has_error(), holds_error, "{text}");
        }
        for node in parse.syntax().descendants() {
            assert!(node.kind() != SyntaxKind::Error || !parse.errors().is_empty(), "{text}");
            assert!(node.text_range().contains_range(ast::location(&node)), "{text}");
            assert!(ast::Literal::cast(node).is_none_or(|it| it.value().is_some()), "{text}");
        }
    }
}
