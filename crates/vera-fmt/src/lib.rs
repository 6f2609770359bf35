//! The canonical form of a Vera program, from its syntax tree alone.
//!
//! The result parses, means the same, holds every comment, and is its own canonical form.
//!
//! `layout` breaks a file into lines, `inline` prints what stays on one, and `comments` and `hints`
//! say where each comment goes. To debug a result, format it again: a difference shows what a
//! single pass got wrong. `tests/format` has a snapshot of every construct.
//!
//! [`dump`] prints the tree itself, for `vera ast` and `vera parse`.
//!
//! ```
//! let parse = vera_syntax::parse("type  Id=Int ; -- a key");
//! assert_eq!(vera_fmt::format(&parse)?, "type Id = Int;  -- a key\n");
//! # Ok::<(), vera_fmt::FormatError>(())
//! ```

mod comments;
mod dump;
mod error;
mod hints;
mod inline;
mod layout;
mod literal;
mod source;

use vera_syntax::Parse;
use vera_syntax::ast::HINT_PREFIX;

pub use crate::comments::{Labels, labels};
pub use crate::dump::{Dump, DumpTooLarge, dump};
pub use crate::error::FormatError;
use crate::hints::Hints;
pub use crate::inline::one_line;
pub use crate::literal::is_unreadable;

/// A moved comment can find another place in the next pass, so passes repeat until none does.
const MAX_PASSES: usize = 8;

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
        let next = parse_output(&formatted)?;
        parse = if text.contains(HINT_PREFIX) { keep_hints(&parse, &text, next)? } else { next };
    }
    Err(FormatError::Unstable)
}

/// `after` is a layout of `before`, whose text is `text`. If that changed the hints of a function,
/// this lays the file out again with those hints pinned in place.
fn keep_hints(before: &Parse, text: &str, after: Parse) -> Result<Parse, FormatError> {
    let changed_in = |after: &Parse| Hints::changed_between(&before.syntax(), &after.syntax());
    let with_pinned = |pinned| parse_output(&layout::file(&before.tree(), text, pinned)?);
    let changed = changed_in(&after);
    if changed.is_empty() {
        return Ok(after);
    }
    let after = with_pinned(changed)?;
    if changed_in(&after).is_empty() {
        return Ok(after);
    }
    // A function that lost one hint and gained an equal one looked unchanged, so pin them all.
    with_pinned(Hints::of(&before.syntax()))
}

fn parse_output(formatted: &str) -> Result<Parse, FormatError> {
    let parse = vera_syntax::parse(formatted);
    match parse.errors().first().map(|error| &error.kind) {
        None => Ok(parse),
        // A handler clause gains braces, which are one more level.
        Some(vera_syntax::SyntaxErrorKind::TooDeep) => Err(FormatError::TooDeep),
        Some(_) => Err(FormatError::Unstable),
    }
}
