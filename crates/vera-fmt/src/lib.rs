//! The canonical form of a Vera program, from its syntax tree alone.
//!
//! The result parses, means the same, holds every comment, and is its own canonical form.
//!
//! ```
//! let parse = vera_syntax::parse("type  Id=Int ; -- a key");
//! assert_eq!(vera_fmt::format(&parse)?, "type Id = Int;  -- a key\n");
//! # Ok::<(), vera_fmt::FormatError>(())
//! ```

mod comments;
mod hints;
mod inline;
mod layout;
mod literal;
mod source;

use vera_syntax::ast::HINT_PREFIX;
use vera_syntax::{MAX_SOURCE_LEN, Parse, SyntaxNode};

pub use crate::comments::{Labels, labels};
use crate::hints::Hints;
pub use crate::literal::is_unreadable;

/// A moved comment can find another place in the next pass, so passes repeat until none does.
const MAX_PASSES: usize = 8;

/// Why a program has no canonical form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("it has a syntax error")]
    Syntax,
    #[error("its canonical form is larger than {} MiB", MAX_SOURCE_LEN >> 20)]
    TooLarge,
    #[error("its canonical form would nest too deeply to be parsed")]
    TooDeep,
    #[error("the formatter's result failed its own check, which is a bug")]
    Unstable,
}

/// The canonical text of a file.
pub fn format(parse: &Parse) -> Result<String, FormatError> {
    if !parse.errors().is_empty() {
        return Err(FormatError::Syntax);
    }
    let mut parse = parse.clone();
    for _ in 0..MAX_PASSES {
        let text = parse.syntax().to_string();
        let formatted = layout::file(&parse.tree(), &text, Hints::default())?;
        if formatted == text {
            return Ok(formatted);
        }
        let mut next = read_back(&formatted)?;
        if text.contains(HINT_PREFIX) {
            let pinned = Hints::disturbed(&parse.syntax(), &next.syntax());
            if !pinned.is_empty() {
                next = read_back(&layout::file(&parse.tree(), &text, pinned)?)?;
                // A function that lost one hint and gained its like seemed undisturbed.
                if !Hints::disturbed(&parse.syntax(), &next.syntax()).is_empty() {
                    let all = Hints::of(&parse.syntax());
                    next = read_back(&layout::file(&parse.tree(), &text, all)?)?;
                }
            }
        }
        parse = next;
    }
    Err(FormatError::Unstable)
}

fn read_back(formatted: &str) -> Result<Parse, FormatError> {
    let parse = vera_syntax::parse(formatted);
    match parse.errors().first().map(|error| &error.kind) {
        None => Ok(parse),
        // A handler clause gains braces, which are one more level.
        Some(vera_syntax::SyntaxErrorKind::TooDeep) => Err(FormatError::TooDeep),
        Some(_) => Err(FormatError::Unstable),
    }
}

/// An expression, type, pattern or clause in canonical form on one line, without its comments.
pub fn one_line(node: &SyntaxNode) -> String {
    let mut line = inline::Line::default();
    line.node(node);
    line.finish()
}
