//! What every front end says about a program: the JSON reports, and the operations for agents.
//!
//! `vera-ide` answers with plain data. This crate gives that data its published shape, so that the
//! command line, the language server and any other front end agree on it. Nothing here knows of
//! command-line flags, a protocol or an open document, and nothing prints or ends the process.
//!
//! A type whose name ends in `Json` implements `Serialize`. Its fields are declared in the order in
//! which they are written, and a key may be added but never removed. [`json::write`] prints one.
//!
//! | Command or method | Type |
//! |---|---|
//! | `check`, `verify` | [`ReportJson`] for one file, [`ProjectJson`] for several, [`ShortJson`] for only the findings |
//! | `diff` | [`DiffJson`], on the files that [`Versions`] pairs |
//! | `run` | [`RunJson`] |
//! | `test` | [`TestReportJson`] |
//! | `why` | [`WhyJson`] |
//! | `entail` | [`EntailJson`] |
//! | `builtins`, `effects`, `errors`, `explain`, `cache` | [`ListingJson`], [`ExplanationJson`], [`CacheJson`] |
//! | The `vera/` methods of the language server, and the edits of the MCP server | [`agent`] |
//!
//! To see a shape, run its command with `--json`. `VERA_LOG=vera_report=debug` shows each agent
//! operation with the gate's decision.

pub mod agent;
mod cache;
mod check;
mod diagnostic;
mod diff;
mod entail;
mod findings;
mod infer;
pub mod json;
mod listings;
mod names;
mod rerun;
mod run;
mod short;
mod testing;
mod versions;
mod why;

pub use crate::cache::CacheJson;
pub use crate::check::{ProjectJson, ReportJson, StatsJson, VerifyDetails};
pub use crate::diff::{DiffFindings, DiffJson};
pub use crate::entail::EntailJson;
pub use crate::findings::{FileFindings, Findings};
pub use crate::infer::{InferenceJson, unified_diff};
pub use crate::listings::{BuiltinJson, CodeJson, EffectJson, ExplanationJson, ListingJson};
pub use crate::names::FileNames;
pub use crate::rerun::rerun_command;
pub use crate::run::RunJson;
pub use crate::short::ShortJson;
pub use crate::testing::{TestReportJson, TestSummary, TestedFileJson, TestedProjectJson, counted};
pub use crate::versions::{Versions, VersionsError, resolved};
pub use crate::why::{FunctionTier, WhyJson};
