//! Runs the typed core with every contract, refinement, measure and partial operation checked.
//!
//! Execution is the independent judge of the verifier, so the two share no code. An [`Evaluator`]
//! reads the core of a function only when a run first reaches it, compiles it for a register
//! machine, and keeps the result. The machine's stack is data: no program can overflow the real
//! one. The outside is reached only through a [`World`].

mod builtins;
mod compile;
mod evaluator;
mod generate;
mod machine;
mod meter;
mod outcome;
mod program;
mod shape;
#[cfg(test)]
mod test_db;
mod value;
mod world;

pub use crate::builtins::evaluate_builtin;
pub use crate::evaluator::{EvalOptions, Evaluator, Invocation};
pub use crate::generate::{Generator, shrink};
pub use crate::meter::Limits;
pub use crate::outcome::{
    Check, CheckFailure, Evaluation, OpError, Rejection, Resource, Stop, TraceEvent, TraceStep,
    Unsupported,
};
pub use crate::value::{Array, Decimal, Function, Map, Record, Text, Value};
pub use crate::world::{SimulatedWorld, World};
