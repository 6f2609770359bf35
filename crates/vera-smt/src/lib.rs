//! Solver problems and the Z3 worker pool. Knows neither Vera nor salsa.

mod outcome;
mod problem;

pub use crate::outcome::{Abort, Answer, Model, Outcome, Value};
pub use crate::problem::{
    Effort, FunctionDecl, FunctionRef, Goal, Node, Op, Problem, Question, Sort, SortDecl, SortRef,
    Term,
};
