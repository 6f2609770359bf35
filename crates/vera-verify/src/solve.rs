//! The queries from a subject to the solver's outcomes.
//!
//! `problem` stands between the other two, so that an edit which leaves the question as it was
//! asks nothing again.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use vera_smt::{Outcome, Problem};

use crate::encode::{Encoding, Purpose, encode};
use crate::{Db, Subject, premises};

#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub(crate) struct Task {
    #[returns(copy)]
    subject: Subject,
    #[returns(copy)]
    aim: Aim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Aim {
    Encode(Purpose),
    Premises(premises::Ask),
}

impl Task {
    pub(crate) fn of(db: &dyn Db, subject: Subject, purpose: Purpose) -> Task {
        Task::new(db, subject, Aim::Encode(purpose))
    }

    /// The outcome of a goal, where no goal means a claim that plainly holds.
    pub(crate) fn outcome(self, db: &dyn Db, goal: Option<usize>) -> &Outcome {
        goal.map_or(&Outcome::Proved, |goal| solve(db, self).get(goal).unwrap_or(&Outcome::Unknown))
    }

    pub(crate) fn proves(self, db: &dyn Db, goal: Option<usize>) -> bool {
        *self.outcome(db, goal) == Outcome::Proved
    }
}

#[salsa::tracked]
pub(crate) fn obligations(db: &dyn Db, task: Task) -> Encoding {
    let subject = task.subject(db);
    match task.aim(db) {
        Aim::Encode(purpose) => encode(db, subject, purpose),
        Aim::Premises(ask) => {
            let whole = obligations(db, Task::of(db, subject, Purpose::Checks));
            Encoding { problem: Arc::new(premises::problem(whole, ask)), ..Encoding::default() }
        }
    }
}

#[salsa::tracked]
fn problem(db: &dyn Db, task: Task) -> Arc<Problem> {
    obligations(db, task).problem.clone()
}

#[salsa::tracked]
fn solve(db: &dyn Db, task: Task) -> Vec<Outcome> {
    let cancelled =
        || salsa::Cancelled::catch(AssertUnwindSafe(|| db.unwind_if_revision_cancelled())).is_err();
    let (answer, work) = db.solve(problem(db, task), db.settings().budget(db), &cancelled);
    db.note_work(task.subject(db), work);
    db.unwind_if_revision_cancelled();
    // Also after a retry that succeeds: otherwise the result would look old to its dependents,
    // and they would keep the timeout.
    if answer.ever_aborted {
        db.report_untracked_read();
    }
    answer.outcomes
}
