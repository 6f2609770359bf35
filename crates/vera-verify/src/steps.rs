//! Lets a profiler take the steps of verification one at a time, and see what the solver is asked.

use std::sync::Arc;

use vera_smt::{Lanes, Problem};
use vera_types::contract;

use crate::encode::{Purpose, Unfolding};
use crate::judge::{judge, judge_by_runs};
use crate::obligation::SubjectCheck;
use crate::solve::{OutcomeReader, Task, obligations, termination, totality};
use crate::verdict::Provenance;
use crate::{CheckVerdict, Db, Subject, premises, replay};

/// A part of the work on a subject. What [`report`](crate::report) does beyond all of these is to
/// find counterexamples and causes, and to verify instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Making the goals.
    Encoding,
    /// Deciding their abstraction, and whether all the facts together are contradictory.
    Screening,
    /// Running small inputs.
    Running,
    /// Solving the goals that are still open.
    Solving,
    /// Proving the measures.
    Termination,
    /// Asking which premises contradict each other.
    Premises,
}

impl Step {
    /// Taken in this order, no step does the work of another.
    pub const ALL: [Step; 6] = [
        Step::Termination,
        Step::Encoding,
        Step::Screening,
        Step::Running,
        Step::Solving,
        Step::Premises,
    ];
}

/// Does the work of `step`, which the report on `subject` then finds remembered.
pub fn take_step(db: &dyn Db, subject: Subject, step: Step) {
    let outcomes = OutcomeReader::new(db);
    let task = Task::of(db, subject, Purpose::Checks);
    match step {
        Step::Termination => {
            let Some(function) = subject.function(db) else { return };
            let clauses = contract(db, function).as_ref().map_or(0, |it| it.decreases.len());
            for clause in 0..clauses {
                let _ = termination::clause_holds(db, function, clause);
            }
        }
        Step::Encoding => {
            obligations(db, task);
        }
        Step::Screening => {
            let has_goals = !obligations(db, task).problem.goals.is_empty();
            outcomes.screened(task, has_goals.then_some(0));
        }
        Step::Running => {
            replay::small_runs(db, subject);
        }
        Step::Solving => {
            let runs = replay::small_runs(db, subject);
            for (position, raised) in obligations(db, task).checks.iter().enumerate() {
                let check = SubjectCheck { subject, position, raised };
                if judge_by_runs(&outcomes, check, runs).is_none() {
                    judge(&outcomes, check, false);
                }
            }
        }
        Step::Premises => {
            premises::contradiction(&outcomes, subject);
        }
    }
}

/// The solver's goals on which a verdict rests: none if it holds by its form, and for a measure
/// one for each call on the cycle. Each comes with the lanes that verification sends it down.
pub fn goals(db: &dyn Db, verdict: &CheckVerdict) -> Vec<(Arc<Problem>, usize, Lanes)> {
    let Provenance { subject, check, .. } = verdict.provenance;
    let is_settled_by_run =
        check.is_some_and(|check| replay::small_runs(db, subject).failed.contains_key(&check));
    let (encoding, goals): (_, Vec<Option<usize>>) = match (check, subject.function(db)) {
        (None, Some(function)) => {
            let encoding =
                obligations(db, termination::task(db, function, Unfolding::WithRecursive));
            (encoding, encoding.recursive_calls.iter().map(|edge| edge.falls).collect())
        }
        (check, _) => {
            let encoding = obligations(db, Task::of(db, subject, Purpose::Checks));
            let own = check.and_then(|check| encoding.checks.get(check));
            let by_induction = totality::goals(db, subject, own.filter(|_| !is_settled_by_run));
            by_induction.unwrap_or_else(|| (encoding, vec![own.and_then(|check| check.goal)]))
        }
    };
    let lanes = if is_settled_by_run { Lanes::Screening } else { Lanes::All };
    goals.into_iter().flatten().map(|goal| (encoding.problem.clone(), goal, lanes)).collect()
}
