//! Solver problems and the Z3 worker pool. Knows neither Vera nor salsa.

mod abstraction;
mod budget;
mod graph;
mod lanes;
mod memory;
mod outcome;
mod pool;
mod problem;
mod process;
mod prover;
mod script;
mod slice;
mod sorts;
mod wire;
mod worker;

pub use crate::budget::Budget;
pub use crate::lanes::Z3Backend;
pub use crate::outcome::{Abort, Answer, Model, Outcome, Value};
pub use crate::problem::{
    Effort, FunctionDecl, FunctionRef, Goal, Node, Op, Problem, Question, Sort, SortDecl, SortRef,
    Term,
};
pub use crate::prover::{Backend, Prover, Stats};
pub use crate::script::goal_script;

/// What the Z3 library in use calls its version.
pub fn z3_version() -> &'static str {
    z3::full_version()
}
