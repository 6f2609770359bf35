//! The Vera analysis database and its embedding API.
//!
//! A [`Host`] holds the files and remembers what was computed from them. A [`Snapshot`] answers
//! questions about the files as they were when it was taken; the next change cancels it. Answers
//! are plain data, and never depend on the edit history or on the number of threads.
//!
//! ```
//! use vera_ide::{Change, Host, Options};
//!
//! let mut host = Host::new(Options::default());
//! let mut change = Change::new();
//! change.set_text(
//!     "main.vera",
//!     "public fn same(@Int -> @Int)
//!        requires(true) ensures(@Int.result == @Int.0) effects(pure)
//!      { @Int.0 }",
//! );
//! host.apply(change);
//!
//! let report = host.snapshot().check("main.vera")?;
//! assert!(report.is_ok());
//! # Ok::<(), vera_ide::Cancelled>(())
//! ```

#![warn(missing_docs)]

mod cache;
mod check;
mod codes;
mod db;
mod diagnostic;
mod dump;
mod entail;
mod executions;
mod features;
mod files;
mod folder_names;
mod format;
mod host;
mod listing;
mod location;
mod project;
mod proofs;
mod report;
mod revision_memo;
mod roots;
mod run;
mod snapshot;
mod source;
mod speculation;
mod testing;
mod text;
mod threads;
mod verify;
mod why;
mod workspace;

pub use vera_eval::{SimulatedWorld, World};
pub use vera_sep::{
    Model as HeapModel, Proof, Reason as UnknownReason, Step as ProofStep, Value as HeapValue,
    Verdict,
};
pub use vera_smt::{
    CacheError, CacheMode, CacheOptions, CacheUsage, FORMAT_VERSION as CACHE_FORMAT_VERSION,
    UnknownCacheMode, Z3Unavailable, check_z3,
};

pub use crate::cache::{SolverStats, cache_usage, clear_cache};
pub use crate::codes::{CodeInfo, Example, ExampleFile};
pub use crate::diagnostic::{Counterexample, Diagnostic, Related, Rerun, Severity};
pub use crate::dump::Dump;
pub use crate::entail::{EntailMode, EntailSyntax, Entailment, Entailments};
pub use crate::executions::Executions;
pub use crate::features::{
    Assumption, Completion, CompletionKind, Completions, Hover, InlayHint, QuickFix, Reference,
    RenameError, SemanticToken, SignatureHelp, Symbol, SymbolKind, TextEdit, TokenKind,
};
pub use crate::files::{MAX_FILE_BYTES, ReadError, read_source};
pub use crate::format::Formatted;
pub use crate::host::{Change, Host, Options};
pub use crate::listing::{
    BuiltinInfo, EffectInfo, Slot, SlotEnvironment, builtins, effects, error_codes,
};
pub use crate::location::{Location, Position};
pub use crate::project::Progress;
pub use crate::proofs::{Analysis, FunctionProof};
pub use crate::report::{Obligation, ObligationKind, Report, Status, Verification};
pub use crate::run::{Ending, Frame, Returned, Run, Trap};
pub use crate::snapshot::{Cancelled, Snapshot};
pub use crate::source::{Encoding, Source};
pub use crate::speculation::{
    Assessment, ClauseKind, EditError, EffectEdit, FileEdit, Interrupter, ProofChange, ProofDelta,
    Speculation,
};
pub use crate::testing::{
    Attribution, FunctionTest, TestFailure, TestOptions, TestOutcome, TestReport, Testing, Trials,
};
pub use crate::text::is_unsafe_to_show;
pub use crate::verify::inspect::{FunctionTime, ObligationCost, SolverQuery};
pub use crate::verify::policy::{Concern, Policy, UnknownConcern};
pub use crate::why::{Dependency, DependencyKind, Place, ProofNode, Why};
pub use crate::workspace::IgnoreFiles;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Manual;

/// The version of the Vera language that is implemented.
pub const LANGUAGE_VERSION: &str = "0.2.5";
