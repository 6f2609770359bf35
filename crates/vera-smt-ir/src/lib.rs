//! What is asked of the solver, and what it answers. Knows neither Vera, salsa nor Z3.
//!
//! These types are a crate of their own because both sides of a worker's socket use them: the
//! prover in `vera-smt`, and the worker in `vera-z3`. Other crates take them from `vera-smt`.
//!
//! The serialized [`Problem`] is a key of the outcome store, and the serialized [`Outcome`] is its
//! value. So a field or a variant may be renamed, but not moved or removed.
//!
//! To read a problem, print each of its goals with `vera_smt::goal_script`.

mod abstraction;
mod budget;
mod float_rank;
mod graph;
mod outcome;
mod problem;

pub use crate::abstraction::{Abstraction, Screening, Validity};
pub use crate::budget::{Budget, Lanes};
pub use crate::float_rank::{
    INFINITY_RANK, MINUS_INFINITY_RANK, NAN_RANK, float_of_rank, float_rank,
};
pub use crate::outcome::{Abort, Answer, Model, Outcome, SolverValue};
pub use crate::problem::{
    Effort, FunctionDecl, FunctionRef, Goal, Node, Op, Problem, Question, Sort, SortDecl, SortRef,
    Term,
};
