//! Why formatting can fail.

use vera_syntax::MAX_SOURCE_LEN;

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
