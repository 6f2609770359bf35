//! Lossless, recovering parser for Vera.
//!
//! [`parse`] takes any text and gives a tree that spells that text exactly, beside
//! a list of errors. Each top-level item is one child of the root, with the trivia
//! around it outside, so its green node is equal wherever the item moves, and an error in
//! one item leaves the others whole. [`MAX_DEPTH`] bounds every tree, so later
//! passes may recurse over it.
//!
//! | Module | Job |
//! |---|---|
//! | `lexer`, `literal` | Tokens, and the escapes in strings |
//! | `parser`, `builder` | The cursor over tokens, error recovery, and the tree |
//! | `grammar` | One function for each rule |
//! | `reuse` | Takes unchanged declarations from an earlier tree |
//! | `header` | Finds the end of the imports without a parse |
//! | [`ast`] | Typed views of the nodes |
//! | `line_index` | Lines and columns |
//!
//! To debug a parse, print `parse(text).syntax()` with `{:#?}`, which shows every node and token.

pub mod ast;
mod builder;
mod error;
mod grammar;
mod header;
mod kind;
mod lexer;
mod line_index;
mod literal;
mod parser;
mod reuse;

pub use error::{Expected, Found, SyntaxError, SyntaxErrorKind};
pub use header::header_len;
pub use kind::{SyntaxElement, SyntaxKind, SyntaxNode, SyntaxNodePtr, SyntaxToken, Vera};
pub use line_index::{Encoding, LineCol, LineIndex, Position};
pub use literal::EscapeError;
pub use rowan::{GreenNode, TextRange, TextSize};

use crate::reuse::ReusableItems;

/// How many levels of nodes an item may have. Each operator of a chain is a level.
/// An item that is refused for this keeps a partial tree, at most two levels deeper.
pub const MAX_DEPTH: usize = 512;

/// The longest source text, in bytes. A longer one gets an empty tree and one error.
pub const MAX_SOURCE_LEN: usize = 64 << 20;

const BOM: char = '\u{feff}';

/// A tree and its errors. Unlike a [`SyntaxNode`], it can be shared between threads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parse {
    green: GreenNode,
    errors: Vec<SyntaxError>,
}

/// Any text has a tree.
pub fn parse(text: &str) -> Parse {
    parse_reusing(text, ReusableItems::default())
}

/// Equal to [`parse`] of `text`, and shares each unchanged declaration with `old`, which must be
/// the parse of `old_text`.
pub fn reparse(old_text: &str, old: &Parse, text: &str) -> Parse {
    parse_reusing(text, ReusableItems::new(old_text, &old.green, &old.errors))
}

fn parse_reusing(text: &str, mut reusable: ReusableItems<'_>) -> Parse {
    if text.len() > MAX_SOURCE_LEN {
        let error = SyntaxError { kind: SyntaxErrorKind::TooLarge, range: TextRange::default() };
        return Parse { errors: vec![error], ..parse("") };
    }
    let mut parser = parser::Parser::new(text);
    grammar::source_file(&mut parser, &mut reusable);
    let (green, errors) = parser.finish();
    Parse { green, errors }
}

impl Parse {
    /// The root, in the form that threads can share.
    pub fn green(&self) -> &GreenNode {
        &self.green
    }

    /// The root, with positions and parents.
    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.green.clone())
    }

    /// The root, typed.
    pub fn tree(&self) -> ast::SourceFile {
        ast::SourceFile::new(self.syntax())
    }

    /// Broken comments first, then grammar errors, then bad escapes and pipe stages;
    /// each group in the order found.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }
}
