//! Solver problems, the Z3 worker pool and the outcome store. Knows neither Vera nor salsa.
//!
//! ```
//! use std::num::NonZeroUsize;
//! use vera_smt::*;
//!
//! let less = Node::Apply(Op::Less, [Term(0), Term(1)].into());
//! let goal = Goal {
//!     facts: 0,
//!     claim: Term(2),
//!     question: Question::Valid,
//!     effort: Effort::Full,
//!     observe: Vec::new(),
//! };
//! let nodes = vec![Node::Int(1), Node::Int(2), less];
//! let problem = Problem { nodes, goals: vec![goal], ..Problem::default() };
//!
//! let prover = Prover::new(NonZeroUsize::MIN);
//! let answer = prover.solve(&problem, Budget::default(), &|| false);
//! assert_eq!(answer.outcomes, [Outcome::Proved]);
//! ```

mod abstraction;
mod background;
mod budget;
mod clock;
mod digest;
mod graph;
mod intervals;
mod lanes;
mod library;
mod memory;
mod outcome;
mod pool;
mod problem;
mod process;
mod prover;
mod script;
mod slice;
mod sorts;
mod store;
mod wire;
mod worker;

pub use crate::background::{Background, Batch, Ticket};
pub use crate::budget::Budget;
pub use crate::clock::Stopwatch;
pub use crate::digest::{Digest, FORMAT_VERSION};
pub use crate::lanes::Z3Backend;
pub use crate::library::{
    Z3_BUILD_FOLDER, Z3_FILE, Z3_PACKAGE_FOLDER, Z3_VERSION, Z3Unavailable, check_z3, load_z3,
};
pub use crate::outcome::{Abort, Answer, Model, Outcome, Value};
pub use crate::problem::{
    Effort, FunctionDecl, FunctionRef, Goal, Node, Op, Problem, Question, Sort, SortDecl, SortRef,
    Term,
};
pub use crate::prover::{Backend, Prover, Stats, Work};
pub use crate::script::{goal_script, limited_goal_script};
pub use crate::store::{
    Audit, CacheError, CacheMode, CacheOptions, CacheUsage, Store, UnknownCacheMode,
};
