//! The parser, as its users see it.

mod ast;
mod errors;
mod limits;
mod line_index;
mod mutations;
mod recovery;
mod trees;

use vera_syntax::{LineIndex, parse};

/// Uses every rule of the grammar.
const TOUR: &str = include_str!("tour.vera");

/// A function whose body starts at line 2, column 1.
fn function(body: &str) -> String {
    format!("private fn f(@Int -> @Int) requires(true) effects(pure) {{\n{body}\n}}\n")
}

/// Each error as `code line:column`, once the tree is known to spell `text`.
fn errors(text: &str) -> Vec<String> {
    let (parse, lines) = (parse(text), LineIndex::new(text));
    assert_eq!(parse.syntax().to_string(), text);
    let located =
        parse.errors().iter().map(|error| (error.code(), lines.line_col(error.range.start())));
    located.map(|(code, at)| format!("{code} {}:{}", at.line, at.column)).collect()
}
