//! Locates and words what the analysis finds.
//!
//! The crates below this one report findings as data that names syntax by `Site`, with no position
//! or sentence in it. That lets their results survive an edit that only moves code. Lines, columns,
//! codes and text are attached here, last. Nothing here starts a thread or reads a file.
//!
//! | Module | Turns this into plain data |
//! |---|---|
//! | [`check`] | Errors of the parser, of name resolution and of the type checker |
//! | [`verify`] | The verifier's verdicts and counterexamples |
//! | [`diff`] | The promises that a new version of a program breaks |
//! | [`entail`] | Answers in separation logic |
//! | [`trap`] | The reason why a run stopped |
//!
//! [`stored`] has forms of that data which hold no text of a file, and can be kept on disk.
//!
//! `vera-ide` re-exports the data types. Their `#[doc(hidden)]` methods are for this workspace.
//!
//! To find where a message is made, search this crate for its [`DiagnosticCode`]. `vera explain`
//! prints a code's entry in the catalogue, with a program that draws it.

pub mod bindings;
pub mod check;
mod codes;
mod diagnostic;
pub mod diff;
pub mod entail;
mod location;
mod policy;
mod report;
mod returned;
pub mod stored;
pub mod text;
pub mod trap;
pub mod verify;

pub use crate::codes::{CodeInfo, DiagnosticCode, Example, ExampleFile};
pub use crate::diagnostic::{Counterexample, Diagnostic, Related, Rerun, Severity};
pub use crate::location::{Location, Position, locate, qualified_name, text_of};
pub use crate::policy::{Concern, Policy, UnknownConcern};
pub use crate::report::{Obligation, ObligationKind, Report, Status, Verification};
pub use crate::returned::{Returned, returned};
