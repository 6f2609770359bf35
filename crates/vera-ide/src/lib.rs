//! The embedding API of the Vera toolchain, and its editor features.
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
//!
//! # For contributors
//!
//! This crate is a façade. `api.rs` lists every method, and is the place to start reading or to add
//! one. The database and the driver of verification are in `vera-db`, and the wording of findings
//! is in `vera-diagnostics`. To debug a request, set `VERA_LOG=debug`. A panic becomes the
//! diagnostic E699, or an empty answer from an editor feature; `RUST_BACKTRACE=1` shows its source.

#![warn(missing_docs)]

mod analysis;
mod api;
mod assessment;
mod builtins;
mod diff;
mod erase;
mod features;
mod format;
mod inspect;
mod listing;
mod module_graph;
mod run;
mod source;
mod speculation;
mod testing;
mod why;

pub use vera_db::entail::{EntailMode, EntailSyntax, Entailments};
pub use vera_db::{
    Cancelled, Change, Executions, FolderSearch, IgnoreFiles, Interrupter, LeftOut, LeftOutReason,
    MAX_FILE_BYTES, Options, Progress, ReadError, RevisionError, RevisionFiles, SearchError,
    SolverStats, cache_usage, clear_cache, earlier_path, files_in, has_extension, read_revision,
    read_source, search_folder,
};
#[doc(hidden)]
pub use vera_db::{FolderWatcher, WatchError};
pub use vera_diagnostics::diff::{BrokenPromise, PromiseKind};
pub use vera_diagnostics::entail::Entailment;
pub use vera_diagnostics::text::is_unsafe_to_show;
pub use vera_diagnostics::trap::{Frame, Trap};
pub use vera_diagnostics::{
    CodeInfo, Concern, Counterexample, Diagnostic, Example, ExampleFile, Location, Obligation,
    ObligationKind, Policy, Position, Related, Report, Rerun, Returned, Severity, Status,
    UnknownConcern, Verification,
};
pub use vera_eval::{Cells, HttpRequest, Reply, SimulatedWorld, World, float_repr};
pub use vera_fmt::Dump;
pub use vera_sep::{
    EntailmentVerdict as Verdict, HeapModel, HeapValue, Proof, ProofStep, UnknownReason,
};
pub use vera_smt::{
    CacheError, CacheMode, CacheOptions, CacheUsage, FORMAT_VERSION as CACHE_FORMAT_VERSION,
    UnknownCacheMode, Z3Unavailable, check_z3,
};
pub use vera_tester::{
    Attribution, FunctionTest, TestFailure, TestOptions, TestOutcome, TestReport, Testing, Trials,
};

pub use crate::analysis::{Analysis, FunctionProof};
pub use crate::api::{Host, Snapshot, Speculation};
pub use crate::assessment::{Assessment, ProofChange, ProofDelta};
pub use crate::builtins::{BuiltinInfo, builtins};
pub use crate::diff::FileVersions;
pub use crate::erase::ErasedFile;
pub use crate::features::{
    AppliedFix, Assumption, Completion, CompletionKind, Completions, FixKind, Fixed, Hover,
    Inference, InferredClause, InlayHint, QuickFix, Refactoring, Reference, RenameError,
    SemanticToken, SignatureHelp, SlotReference, Symbol, SymbolKind, TextEdit, TokenKind,
};
pub use crate::format::Formatted;
pub use crate::inspect::{FunctionTime, ObligationCost, SolverQuery, StepTime};
pub use crate::listing::{EffectInfo, Slot, SlotEnvironment, effects, error_codes};
pub use crate::run::{Ending, Handler, HandlerFailure, Request, Response, Run, RunOptions};
pub use crate::source::{Encoding, Source};
pub use crate::speculation::{ClauseKind, EditError, EffectEdit, FileEdit};
pub use crate::why::{Dependency, DependencyKind, Place, ProofNode, Why};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Manual;

/// The version of the Vera language that is implemented.
pub const LANGUAGE_VERSION: &str = "0.2.5";
