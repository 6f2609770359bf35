//! What the parser can find wrong, with the code and description of each error.

use std::fmt;

use rowan::TextRange;

use crate::{EscapeError, MAX_DEPTH, MAX_SOURCE_LEN, SyntaxKind};

/// An error in the text, and where it is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SyntaxError {
    /// What is wrong.
    pub kind: SyntaxErrorKind,
    /// The offending text. An early end of file is reported at the last token,
    /// and an error inside a string at the whole string.
    pub range: TextRange,
}

/// What can be wrong with the text. `Display` words it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum SyntaxErrorKind {
    MissingContract,
    /// The body follows the contract clauses directly.
    BodyBeforeEffects,
    MissingEffects(Found),
    Unexpected(Expected, Found),
    TooDeep,
    TooLarge,
    UnexpectedCharacter(char),
    DotInModuleCall,
    BadEscape(EscapeError),
    BadInterpolation(Expected, Found),
    UnterminatedBlockComment,
    UnterminatedAnnotation,
    NestedAnnotation,
    OldWithoutEffect(Found),
    NewWithoutEffect(Found),
    ContractAfterEffects(Found),
    /// A contract keyword after an expression, or where a type or a block should start.
    MisplacedContract(Expected, Found),
    PipeIntoNonCall,
}

/// What the grammar allows where an error was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Expected {
    /// This token alone.
    Token(SyntaxKind),
    /// One of two tokens.
    Either(SyntaxKind, SyntaxKind),
    /// A construct, named with its article: "an expression".
    Construct(&'static str),
}

/// What stood there instead.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Found {
    /// A name, keyword, number or symbol, cut short if it is long.
    Token(Box<str>),
    /// A string literal, which is not quoted back.
    String,
    /// One that starts no token.
    Character(char),
    /// The start of the next top-level declaration.
    Declaration,
    /// The `)` that closes `\(`.
    EndOfInterpolation,
    /// Nothing but trivia.
    EndOfFile,
}

impl SyntaxError {
    /// Such as `E005`.
    pub fn code(&self) -> &'static str {
        self.kind.code()
    }
}

impl SyntaxErrorKind {
    /// Such as `E005`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::MissingContract | Self::BodyBeforeEffects => "E001",
            Self::MissingEffects(_) => "E002",
            Self::Unexpected(..) | Self::TooDeep | Self::TooLarge => "E005",
            Self::UnexpectedCharacter(_) => "E006",
            Self::DotInModuleCall => "E008",
            Self::BadEscape(_) | Self::BadInterpolation(..) => "E009",
            Self::UnterminatedBlockComment => "E020",
            Self::UnterminatedAnnotation => "E021",
            Self::NestedAnnotation => "E023",
            Self::OldWithoutEffect(_) => "E030",
            Self::NewWithoutEffect(_) => "E031",
            Self::ContractAfterEffects(_) | Self::MisplacedContract(..) => "E032",
            Self::PipeIntoNonCall => "E040",
        }
    }

    pub(crate) fn order(&self) -> ErrorOrder {
        match self {
            Self::UnterminatedBlockComment
            | Self::UnterminatedAnnotation
            | Self::NestedAnnotation => ErrorOrder::Comments,
            Self::BadEscape(_) | Self::BadInterpolation(..) | Self::PipeIntoNonCall => {
                ErrorOrder::Content
            }
            _ => ErrorOrder::Grammar,
        }
    }
}

/// The groups in which errors are listed. A broken comment explains a broken
/// grammar, so it comes first wherever it is.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ErrorOrder {
    Comments,
    Grammar,
    /// Bad escapes and pipe stages, which the grammar itself accepts.
    Content,
}

impl std::error::Error for SyntaxError {}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.fmt(f)
    }
}

impl fmt::Display for SyntaxErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingContract => f.write_str(
                "Expected contract clauses and `effects(...)` after the signature, found the \
                 body's `{`.",
            ),
            Self::BodyBeforeEffects => f.write_str(
                "Expected `effects(...)` after the contract clauses, found the body's `{`.",
            ),
            Self::MissingEffects(found) => {
                write!(f, "Expected an `effects(...)` clause, found {found}.")
            }
            Self::Unexpected(expected, found) | Self::MisplacedContract(expected, found) => {
                write!(f, "Expected {expected}, found {found}.")
            }
            Self::TooDeep => write!(
                f,
                "The nesting here is deeper than the limit of {MAX_DEPTH} levels; each operator \
                 of a chain counts as one. Split it with `let` or a helper function."
            ),
            Self::TooLarge => write!(
                f,
                "The file is larger than the limit of {} MiB. Split it into modules.",
                MAX_SOURCE_LEN >> 20
            ),
            Self::UnexpectedCharacter('"') => f.write_str(
                "This string has no closing `\"`, or has a backslash at the end of a line.",
            ),
            Self::UnexpectedCharacter(c) => {
                write!(f, "The character {} starts no token of the language.", SafeChar(*c))
            }
            Self::DotInModuleCall => f.write_str(
                "Expected `::` between the module path and the function's name, found `.`.",
            ),
            Self::BadEscape(error) => error.fmt(f),
            Self::BadInterpolation(expected, found) => {
                write!(f, "Expected {expected} in the interpolation, found {found}.")
            }
            Self::UnterminatedBlockComment => {
                f.write_str("This `{-` comment has no matching `-}`.")
            }
            Self::UnterminatedAnnotation => f.write_str("This `/*` comment has no closing `*/`."),
            Self::NestedAnnotation => f.write_str(
                "This `/*` is inside another `/*` comment, and such comments do not nest.",
            ),
            Self::OldWithoutEffect(found) => {
                write!(f, "Expected an effect such as `State<Int>` in `old(...)`, found {found}.")
            }
            Self::NewWithoutEffect(found) => {
                write!(f, "Expected an effect such as `State<Int>` in `new(...)`, found {found}.")
            }
            Self::ContractAfterEffects(found) => write!(
                f,
                "Found {found} after `effects(...)`: contract clauses come before the effects, \
                 and only on a named function."
            ),
            Self::PipeIntoNonCall => f.write_str(
                "Expected a call on the right of `|>`, found another kind of expression.",
            ),
        }
    }
}

impl fmt::Display for EscapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(c) => {
                write!(f, "A backslash followed by {} is not a string escape.", SafeChar(*c))
            }
            Self::MalformedUnicode => {
                f.write_str("Expected one to six hexadecimal digits in braces after `\\u`.")
            }
            Self::NotACharacter(code) => write!(f, "`\\u{{{code:X}}}` names no Unicode character."),
            Self::UnclosedInterpolation => {
                f.write_str("A `\\(` in this string has no matching `)` before the next `\"`.")
            }
            Self::InterpolationInPattern => {
                f.write_str("A string in a pattern cannot hold an interpolation.")
            }
            Self::BrokenComment => f.write_str(
                "A comment in this string's interpolation is unclosed or wrongly nested.",
            ),
            Self::EmptyInterpolation => {
                f.write_str("Expected an expression between `\\(` and `)`.")
            }
        }
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Token(SyntaxKind::UpperIdent) => f.write_str("a name that starts with a capital"),
            Self::Token(kind) => match kind.text() {
                Some(text) => write!(f, "`{text}`"),
                None => f.write_str("a name that starts with a small letter"),
            },
            Self::Either(first, second) => {
                write!(f, "{} or {}", Self::Token(first), Self::Token(second))
            }
            Self::Construct(name) => f.write_str(name),
        }
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Token(text) => write!(f, "`{text}`"),
            Self::String => f.write_str("a string"),
            Self::Character(c) => SafeChar(*c).fmt(f),
            Self::Declaration => f.write_str("the start of the next declaration"),
            Self::EndOfInterpolation => f.write_str("its closing `)`"),
            Self::EndOfFile => f.write_str("the end of the file"),
        }
    }
}

/// A character as a message may show it: never one that a terminal would act on or hide.
struct SafeChar(char);

impl fmt::Display for SafeChar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = u32::from(self.0);
        match self.0 {
            c if c.is_ascii_graphic() => write!(f, "`{c}`"),
            c if c.escape_debug().len() == 1 => write!(f, "`{c}` (U+{code:04X})"),
            _ => write!(f, "U+{code:04X}"),
        }
    }
}
