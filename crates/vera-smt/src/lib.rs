//! The prover: it decides solver problems, and remembers the outcomes. Knows neither Vera nor
//! salsa.
//!
//! The problems and outcomes are those of `vera-smt-ir`, and Z3 runs in the workers of `vera-z3`.
//! A goal takes the first of these routes that settles it. The last four are the *lanes*.
//! The first two of those are *native*: they need no Z3.
//!
//! | Route | Module |
//! |---|---|
//! | An outcome in memory | `memory` |
//! | An outcome on disk | `store` |
//! | The interval lane: the range of each term | `intervals` |
//! | The local search lane: a model, found by changing one value at a time | `local_search` |
//! | The warm lane: the goal's decidable abstraction, in a context that is reused | `lanes` |
//! | The fresh lane: the goal alone, in a new context | `lanes` |
//!
//! To debug, set `VERA_LOG=debug`, which shows a span for each problem and each lane, and print a
//! goal with [`goal_script`]. [`CacheMode::Verify`] compares the store and the native lanes with
//! Z3.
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

#![forbid(unsafe_code)]

mod attempts;
mod backend;
mod background;
mod digest;
mod formula;
mod intervals;
mod lanes;
mod local_search;
mod memory;
mod pool;
mod prover;
mod screening;
mod script;
mod slice;
mod sorts;
mod store;

pub use vera_smt_ir::{
    Abort, Answer, Budget, Effort, FunctionDecl, FunctionRef, Goal, Lanes, Model, Node, Op,
    Outcome, Problem, Question, SolverValue, Sort, SortDecl, SortRef, Term,
};
pub use vera_z3::{Stopwatch, Z3_VERSION, Z3Unavailable, check_z3};

pub use crate::backend::{Backend, Stats};
pub use crate::background::{Background, Batch, Ticket};
pub use crate::digest::{Digest, FORMAT_VERSION};
pub use crate::formula::{Formula, FormulaWriter, Operand, write_formulas};
pub use crate::lanes::Z3Backend;
pub use crate::prover::{Prover, Work};
pub use crate::script::{goal_script, limited_goal_script};
pub use crate::slice::isolate;
pub use crate::store::{
    Audit, CacheError, CacheMode, CacheOptions, CacheUsage, Store, UnknownCacheMode,
};
