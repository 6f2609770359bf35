use vera_syntax::ast::{self, AstNode};
use vera_syntax::{Parse, SyntaxKind, parse, reparse};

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

#[test]
fn a_reparse_equals_a_parse() {
    let mut random = Random(0xED17);
    let mut before = (TOUR.to_owned(), parse(TOUR));
    for _ in 0..1000 {
        let text = mutant(&mut random);
        let again = reparse(&before.0, &before.1, &text);
        assert_eq!(again, parse(&text), "{}\n=====\n{text}", before.0);
        before = (text, again);
    }
}

#[test]
fn a_reparse_heeds_what_stands_around_an_unchanged_declaration() {
    let function = crate::function("1");
    let helper = function.replace("private fn f", "fn g");
    let nested = function.replace("1", "/* a /* b */ 1");
    for (old, new) in [
        (function.clone(), format!("{function} -- note\n where {{ {helper} }}")),
        (function.clone(), format!("{function}where{helper}")),
        (function.clone(), format!("{function}import a;")),
        (function.clone(), format!("{{- {function}")),
        (helper.clone(), format!("public {helper}")),
        (format!("import a;{function}"), format!("{function}import a;")),
        (nested.clone(), format!("\n{nested}")),
    ] {
        assert_eq!(reparse(&old, &parse(&old), &new), parse(&new), "{new}");
    }
}

#[test]
fn a_reparse_reads_only_the_declaration_that_changed() {
    let functions =
        ["a", "b", "c"].map(|name| crate::function("1").replace("fn f", &format!("fn {name}")));
    let [a, b, c] = &functions;
    let (old, new) = (format!("{a}{b}{c}"), format!("\n{c}{}{a}", b.replace('1', "2")));
    let addresses = |parse: &Parse| -> Vec<_> {
        parse.green().children().filter_map(|it| it.into_node()).map(std::ptr::from_ref).collect()
    };
    let before = parse(&old);
    let after = reparse(&old, &before, &new);
    let shared = addresses(&after).into_iter().map(|it| addresses(&before).contains(&it));
    assert_eq!(Vec::from_iter(shared), [true, false, true]);
}

#[test]
fn a_reparse_equals_a_parse_whatever_word_follows_a_declaration() {
    let old = parse(TOUR);
    let tokens = old.syntax().descendants_with_tokens().filter_map(|it| it.into_token());
    let mut words: Vec<_> = tokens.map(|token| (token.kind(), token.to_string())).collect();
    words.sort_by_key(|(kind, _)| *kind as u16);
    words.dedup_by_key(|(kind, _)| *kind);
    for (_, word) in words {
        let items = old.tree().items().map(|item| format!("{} {word}\n", item.syntax()));
        let text: String = items.collect();
        assert_eq!(reparse(TOUR, &old, &text), parse(&text), "{word}");
    }
}
