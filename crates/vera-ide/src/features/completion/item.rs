//! One suggestion for completion.

use crate::features::names::SymbolKind;

/// One suggestion.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// What to insert.
    pub label: String,
    /// Chooses an editor's icon.
    pub kind: CompletionKind,
    /// A slot's type, or a name's signature.
    pub detail: Option<String>,
    /// Plain text: which binding a slot means, or the comments above a declaration.
    pub documentation: Option<String>,
}

/// What a [`Completion`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CompletionKind {
    /// A reference such as `@Int.0`.
    Slot,
    /// Something declared or built in.
    Name(SymbolKind),
    /// A reserved word.
    Keyword,
}
