//! What can be wrong with an input.

use std::ops::Range;

use crate::dependencies::MAX_DEFINITIONS;
use crate::formula::{MAX_DEPTH, MAX_VARIABLES};

/// A fault in an input, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct InputError {
    /// In bytes.
    pub range: Range<usize>,
    /// What is wrong.
    pub kind: InputErrorKind,
}

/// What can be wrong with an input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputErrorKind {
    #[error("Expected {0}.")]
    Expected(&'static str),
    #[error("The character {0:?} has no meaning here.")]
    Character(char),
    #[error("This is never closed.")]
    Unclosed,
    #[error("`{0}` is not defined.")]
    Undefined(String),
    #[error("`{0}` is defined twice.")]
    Duplicate(String),
    #[error("`{0}` is neither a parameter nor bound by a quantifier.")]
    FreeVariable(String),
    #[error("`{name}` takes {expected} argument(s), but is given {found}.")]
    Arity { name: String, expected: usize, found: usize },
    #[error("Expected a term of sort {expected}, but this has sort {found}.")]
    Sort { expected: String, found: String },
    #[error("`{0}` depends on itself under a negation or on the left of a wand.")]
    NotPositive(String),
    #[error("Not supported: {0}.")]
    Unsupported(String),
    #[error("A number here does not fit in 64 bits.")]
    Overflow,
    #[error("This nests more than {MAX_DEPTH} levels deep.")]
    TooDeep,
    #[error("This has more than {MAX_VARIABLES} variables.")]
    TooManyVariables,
    #[error("There are more than {MAX_DEFINITIONS} predicates.")]
    TooManyDefinitions,
    #[error("This is too large once its abbreviations are expanded.")]
    TooLarge,
}

impl InputErrorKind {
    pub(crate) fn at(self, range: Range<usize>) -> InputError {
        InputError { range, kind: self }
    }
}
