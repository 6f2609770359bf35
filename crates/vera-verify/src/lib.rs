//! Proves the obligations of Vera functions, and finds inputs that break those it cannot prove.
//!
//! A *subject* (a function, a refinement or an invariant) goes through these steps:
//!
//! | Module | Step |
//! |---|---|
//! | `encode` | Runs the typed core on symbolic values, and raises a goal for every check |
//! | `solve` | Asks the solver, decides whether call cycles terminate, and tries induction |
//! | `replay` | Runs the subject on small inputs and on the solver's `models`, to see a check fail |
//! | `judge` | Gives one check its status, from the outcomes and the runs |
//! | `explain` | Finds why a check is not proved, and tries hints that would prove it |
//! | `only_run` | Proves what is left of a pure function without inputs, by running it |
//! | `subject_report` | Takes those steps for each check and measure, and asks about the `premises` |
//! | `generics` | Combines the verdicts of a generic function's instances |
//!
//! `compare` asks instead whether a new version of a function keeps the contract of the old one.
//! `removable` says which checks a run can do without. Both rest on `trap_free`.
//! `candidates` asks what would be proved if some functions had more clauses.
//!
//! Nothing here holds a text offset, so moving code runs nothing again.
//!
//! To debug a proof, `vera verify --dump-smt2 DIR` writes each goal as a script for `z3`, and
//! `vera why` lists what the proof read.

mod candidates;
mod compare;
mod counterexample;
mod dependencies;
mod encode;
mod explain;
mod generics;
mod invariants;
mod judge;
mod limit;
mod models;
mod obligation;
mod only_run;
mod parametric;
mod premises;
mod reachable;
mod removable;
mod replay;
mod representatives;
mod samples;
mod settings;
mod solve;
mod sorts;
mod steps;
mod subject_report;
mod terms;
mod theories;
mod trap_free;
mod type_structure;
mod verdict;

use std::sync::Arc;

use vera_hir::{FunctionId, Module};
use vera_smt::{Answer, Budget, Problem, Prover, Work};

pub use crate::candidates::{Candidates, GoalId, goals_with, is_proved_with};
pub use crate::compare::{BrokenClaim, Claim, Evidence, SignatureChange, compare_contracts};
pub use crate::counterexample::{Counterexample, PathEvent, PathStep, Replay};
pub use crate::dependencies::dependencies;
pub use crate::generics::{
    general_report, instantiations, is_generic, own_subjects, report, subjects,
};
pub use crate::limit::Limit;
pub use crate::obligation::{
    CheckKind, CheckTarget, Dependency, MissingDefinition, Subject, SubjectKind,
};
pub use crate::removable::{
    is_proved_everywhere, reached_subjects, refinements_of, removable_checks, unproved_narrowings,
};
pub use crate::replay::witness;
pub use crate::samples::samples;
pub use crate::settings::Settings;
pub use crate::steps::{Step, goals, take_step};
pub use crate::theories::is_modelled;
pub use crate::verdict::{
    Advice, CheckVerdict, Contradiction, DeferralReason, Explanation, MeasureChange, MeasureFault,
    ProofStatus, SolverFailure, SolverLimit, SubjectReport, Unknown,
};

/// What verification needs beyond the program: a solver and its budget.
#[salsa::db]
pub trait Db: vera_hir::Db {
    /// Answers problems, and remembers the answers.
    fn prover(&self) -> &Prover;
    /// The input that holds the budget.
    fn settings(&self) -> Settings;
    /// Told of every problem that is answered, for statistics. No query may depend on it.
    fn note_work(&self, subject: Subject, work: Work);
    /// Whether to look for counterexamples and advice, which bear on no proof. Never changes.
    fn explains(&self) -> bool {
        true
    }
    /// False only if the code of `user` leads to no instance of `function`, which another module
    /// declares. A database that knows so can spare itself the typing of `user`.
    fn may_instantiate(&self, _user: Module, _function: FunctionId) -> bool {
        true
    }
    /// May unwind instead of waiting, which leaves the queries above it without a memo.
    fn solve(
        &self,
        problem: &Arc<Problem>,
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> (Answer, Work) {
        self.prover().solve_counted(problem, budget, cancelled)
    }
}
