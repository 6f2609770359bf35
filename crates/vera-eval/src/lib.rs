//! Runs the typed core with every contract, refinement, measure and partial operation checked,
//! except for the [`RemovedChecks`] that it is given.
//!
//! An [`Evaluator`] reads the core of a function only when a run first reaches it, compiles it for
//! a register machine, and keeps the result. The machine's stack is data, so no program can
//! overflow the real one. The outside is reached only through a [`World`].
//!
//! | Part | Modules |
//! |---|---|
//! | Limits and errors | `error`, `heap`, `meter`, `options` |
//! | Values | `value`, `shape`, `builtins` |
//! | Code | `program` is the instruction set, `compile` emits it, `machine` runs it, and `native` lets another tier do so |
//! | Interface | `evaluator`, `outcome`, `world`, and `generate` for random and shrunk values |
//!
//! Execution is the judge of the verifier, so the two decide separately where the checks are and
//! what each operator means. They do share the built-ins: the encoder runs [`evaluate_builtin`] on
//! constant arguments, so a wrong built-in is wrong in proofs too, and no run will show it.
//!
//! To debug a run, use `vera run`, which prints a backtrace, or ask for a trace in [`EvalOptions`].
//! `tests/eval/interface.rs` shows how to call a function from a test.

mod builtins;
mod check_ids;
mod compile;
mod error;
mod evaluator;
mod generate;
mod heap;
mod journal;
mod machine;
mod meter;
pub mod native;
mod options;
mod outcome;
mod program;
mod shape;

mod value;
mod world;

pub use crate::builtins::evaluate_builtin;
pub use crate::check_ids::{CheckId, RemovedChecks};
pub use crate::error::{Check, OpError, Resource};
pub use crate::evaluator::{Evaluator, Invocation, Prepared};
pub use crate::generate::{Generator, Proposer, shrink};
pub use crate::meter::Limits;
pub use crate::options::EvalOptions;
pub use crate::outcome::{
    CheckFailure, Evaluation, FailedDescent, Rejection, Stop, TraceEvent, TraceStep, Unsupported,
};
pub use crate::value::{Array, BigInt, Decimal, Function, Map, Record, Text, Value, float_repr};
pub use crate::world::{Cells, HttpRequest, Reply, SimulatedWorld, World};
