//! Proof obligations and verdicts for Vera.
//!
//! Nothing here holds a text offset, so moving code re-runs nothing.

mod counterexample;
mod dependencies;
mod encode;
mod explain;
mod generics;
mod invariants;
mod limit;
#[expect(missing_docs, reason = "salsa leaves its constructors and setters undocumented")]
mod obligation;
mod parametric;
mod premises;
mod replay;
mod samples;
#[expect(missing_docs, reason = "salsa leaves its constructors and setters undocumented")]
mod settings;
mod shapes;
mod solve;
mod sorts;
mod termination;
mod terms;
mod verdict;
mod walk;

use std::sync::Arc;

use vera_smt::{Answer, Budget, Problem, Prover, Work};

pub use crate::dependencies::{Dependency, dependencies};
pub use crate::explain::{Advice, Explanation};
pub use crate::generics::{
    general_report, instantiations, is_generic, own_subjects, report, subjects,
};
pub use crate::limit::Limit;
pub use crate::obligation::{About, Gap, Kind, Subject, SubjectKind};
pub use crate::premises::Contradiction;
pub use crate::replay::{Counterexample, Event, Run, Step, witness};
pub use crate::samples::samples;
pub use crate::settings::Settings;
pub use crate::solve::SolverFailure;
pub use crate::verdict::{Doubt, Exhausted, Report, Status, Verdict, goals};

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
