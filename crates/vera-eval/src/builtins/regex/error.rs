//! What can go wrong with a pattern, a replacement or a search.

use crate::OpError;

/// Why a search has no answer. The program is given an `Err`, unless the whole run must stop.
#[derive(Debug, thiserror::Error)]
pub(super) enum RegexError {
    #[error("invalid regex: {reason} at position {position}")]
    Pattern { reason: &'static str, position: usize },
    #[error("invalid regex replacement: {reason} at position {position}")]
    Replacement { reason: &'static str, position: usize },
    #[error("regex limit reached: more than {limit} {unit}")]
    Limit { limit: usize, unit: &'static str },
    #[error("the run was stopped")]
    Stopped(OpError),
}

impl From<OpError> for RegexError {
    fn from(error: OpError) -> RegexError {
        RegexError::Stopped(error)
    }
}
