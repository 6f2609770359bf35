//! What an editor asks about a place in a file.
//!
//! An offset counts bytes. One that is past the end or inside a character has no answer, and
//! neither has a file that cannot be read. Everything here works in code with errors.

mod assumptions;
mod completion;
mod declarations;
mod edits;
mod fixes;
mod highlight;
mod hover;
mod infer;
mod markdown;
mod names;
mod navigation;
mod parsed;
mod refactor;
mod rename;
mod signature_help;
mod slots;
mod symbols;

pub use self::assumptions::Assumption;
pub(crate) use self::assumptions::{Fingerprint, assumptions, assumptions_below};
pub(crate) use self::completion::completions;
pub use self::completion::{Completion, CompletionKind, Completions};
pub use self::edits::TextEdit;
pub use self::fixes::{AppliedFix, FixKind, Fixed, QuickFix};
pub(crate) use self::fixes::{fix_all, quick_fixes};
pub(crate) use self::highlight::semantic_tokens;
pub use self::highlight::{SemanticToken, TokenKind};
pub use self::hover::Hover;
pub(crate) use self::hover::hover;
pub(crate) use self::infer::infer;
pub use self::infer::{Inference, InferredClause};
pub use self::names::SymbolKind;
pub use self::navigation::Reference;
pub(crate) use self::navigation::{definition, references};
pub(crate) use self::parsed::{ParsedFile, at, in_file};
pub use self::refactor::Refactoring;
pub(crate) use self::refactor::refactorings;
pub use self::rename::RenameError;
pub(crate) use self::rename::{rename, renameable_range};
pub use self::signature_help::SignatureHelp;
pub(crate) use self::signature_help::signature_help;
pub use self::slots::{InlayHint, SlotReference};
pub(crate) use self::slots::{inlay_hints, slot_references};
pub use self::symbols::Symbol;
pub(crate) use self::symbols::{document_symbols, workspace_symbols};
