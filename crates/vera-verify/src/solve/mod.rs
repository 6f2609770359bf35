//! The queries from a subject to the solver's outcomes.
//!
//! `obligations` encodes a task, and `solve` answers it. `problem` stands between the two, so that
//! an edit which leaves the question as it was asks nothing again.
//!
//! A subject's checks are answered in two steps. `solve` only screens them, all at once. A goal that
//! this leaves open is solved when its outcome is first read, by `lone`. So a goal that a run has
//! failed in the meantime costs nothing more. The goals that seek inputs are all solved that way.
//!
//! To see what is asked, run `vera verify --dump-smt2 DIR`. `--stats` counts what was solved.

mod lone;
pub(crate) mod termination;
pub(crate) mod totality;

use std::cell::RefCell;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use vera_hir::Read;
use vera_smt::{Abort, Budget, Effort, Lanes, Outcome, Problem};

pub(crate) use self::lone::LoneGoal;
use crate::encode::{Diagnosis, Encoding, PremiseSet, Purpose, encode, premise_problem};
use crate::{Candidates, Db, SolverFailure, Subject};

#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub(crate) struct Task {
    #[returns(copy)]
    subject: Subject,
    #[returns(copy)]
    pub(crate) kind: TaskKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TaskKind {
    Encode(Purpose),
    WithCandidates(Purpose, Candidates),
    Premises(PremiseSet),
}

impl Task {
    pub(crate) fn of(db: &dyn Db, subject: Subject, purpose: Purpose) -> Task {
        Task::new(db, subject, TaskKind::Encode(purpose))
    }

    /// Whether `solve` only screens its goals.
    fn is_screened_first(self, db: &dyn Db) -> bool {
        matches!(
            self.kind(db),
            TaskKind::Encode(
                Purpose::Checks
                    | Purpose::Explain {
                        diagnosis: Diagnosis::Conjuncts | Diagnosis::Hints(_),
                        ..
                    }
            )
        )
    }
}

/// The only way to the solver's outcomes. It keeps the gravest abort among those that it gives, so
/// that a conclusion which lacked an answer can be told from one that had them all.
pub(crate) struct OutcomeReader<'db> {
    pub(crate) db: &'db dyn Db,
    abort: RefCell<Option<Abort>>,
}

impl<'db> OutcomeReader<'db> {
    pub(crate) fn new(db: &'db dyn Db) -> OutcomeReader<'db> {
        OutcomeReader { db, abort: RefCell::new(None) }
    }

    /// The outcome of a goal, where no goal means a claim that plainly holds.
    pub(crate) fn outcome(&self, task: Task, goal: Option<usize>) -> &'db Outcome {
        let Some(goal) = goal else { return &Outcome::Proved };
        if !task.is_screened_first(self.db) {
            return match task.kind(self.db) {
                TaskKind::Encode(Purpose::Explain { .. }) => self.alone(task, LoneGoal::new(goal)),
                TaskKind::Encode(_) | TaskKind::WithCandidates(..) | TaskKind::Premises(_) => {
                    self.screened(task, Some(goal))
                }
            };
        }
        if self.needs_solving(task, goal) {
            return self.alone(task, LoneGoal::new(goal).in_lanes(Lanes::Solving));
        }
        self.screened(task, Some(goal))
    }

    /// What is known of a goal before it is solved alone.
    pub(crate) fn screened(&self, task: Task, goal: Option<usize>) -> &'db Outcome {
        let Some(goal) = goal else { return &Outcome::Proved };
        // The solver answers every goal of a problem.
        self.noted(task, &solve(self.db, task)[goal])
    }

    /// Whether screening has left the goal to be solved alone.
    pub(crate) fn needs_solving(&self, task: Task, goal: usize) -> bool {
        *self.screened(task, Some(goal)) == Outcome::Unknown
            && matches!(problem(self.db, task).goals[goal].effort, Effort::Modest | Effort::Full)
    }

    /// The outcome of one goal, or of a variation of it. The task's other goals are not solved.
    pub(crate) fn alone(&self, task: Task, goal: LoneGoal) -> &'db Outcome {
        self.noted(task, lone::solve_alone(self.db, task, goal))
    }

    fn noted(&self, task: Task, outcome: &'db Outcome) -> &'db Outcome {
        if let Outcome::Aborted(abort) = outcome {
            self.note(abort);
        }
        if *outcome != Outcome::Proved
            && let Some(abort) = &obligations(self.db, task).abort
        {
            self.note(abort);
        }
        outcome
    }

    pub(crate) fn proves(&self, task: Task, goal: Option<usize>) -> bool {
        *self.outcome(task, goal) == Outcome::Proved
    }

    /// The gravest reason why an answer was lacking, if one was.
    pub(crate) fn abort(&self) -> Option<Abort> {
        self.abort.borrow().clone()
    }

    /// The same, but not if the solver only met one of its limits.
    pub(crate) fn failure(&self) -> Option<SolverFailure> {
        match self.abort()? {
            Abort::Failed(cause) => Some(SolverFailure { cause }),
            Abort::Cancelled | Abort::Deadline | Abort::MemoryCap => None,
        }
    }

    pub(crate) fn note(&self, abort: &Abort) {
        self.abort.replace(self.abort().max(Some(abort.clone())));
    }
}

#[salsa::tracked]
pub(crate) fn obligations(db: &dyn Db, task: Task) -> Encoding {
    let (subject, kind) = (task.subject(db), task.kind(db));
    let _span = tracing::debug_span!("obligations", subject = subject.label(db), ?kind).entered();
    match kind {
        TaskKind::Encode(purpose) | TaskKind::WithCandidates(purpose, _) => {
            // A proof of termination may rest only on those that unfold nothing recursive. That
            // keeps these queries, which ask each other, free of cycles.
            let terminates = match purpose {
                Purpose::Descent(_) => termination::terminates_plainly,
                Purpose::Checks
                | Purpose::Totality { .. }
                | Purpose::Explain { .. }
                | Purpose::Comparison { .. }
                | Purpose::Samples => termination::terminates,
            };
            let candidates =
                if let TaskKind::WithCandidates(_, it) = kind { &it.pairs(db)[..] } else { &[] };
            encode(db, subject, purpose, terminates, candidates)
        }
        TaskKind::Premises(premise_set) => {
            let whole = obligations(db, Task::of(db, subject, Purpose::Checks));
            Encoding {
                problem: Arc::new(premise_problem(whole, premise_set)),
                ..Encoding::default()
            }
        }
    }
}

#[salsa::tracked]
fn problem(db: &dyn Db, task: Task) -> Arc<Problem> {
    obligations(db, task).problem.clone()
}

#[salsa::tracked]
fn solve(db: &dyn Db, task: Task) -> Vec<Outcome> {
    let (subject, kind) = (task.subject(db), task.kind(db));
    let _span = tracing::debug_span!("solve", subject = subject.label(db), ?kind).entered();
    let lanes = if task.is_screened_first(db) { Lanes::Screening } else { Lanes::All };
    ask(db, subject, problem(db, task), db.settings().budget(db).in_lanes(lanes))
}

/// Puts a problem to the prover, for the query that is running.
fn ask(db: &dyn Db, subject: Subject, problem: &Arc<Problem>, budget: Budget) -> Vec<Outcome> {
    let cancelled =
        || salsa::Cancelled::catch(AssertUnwindSafe(|| db.unwind_if_revision_cancelled())).is_err();
    let (answer, work) = db.solve(problem, budget, &cancelled);
    db.note_work(subject, work);
    db.unwind_if_revision_cancelled();
    // Also after a retry that succeeds: otherwise the result would look old to its dependents,
    // and they would keep the timeout.
    if answer.ever_aborted {
        db.report_untracked_read();
        Read::Unrepeatable.note(db);
    }
    answer.outcomes
}
