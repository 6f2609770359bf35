//! Sends each goal down the cheapest lane that settles it.
//!
//! The warm lane checks the abstraction of a whole problem in a reused context. All that is kept
//! from it is validity or invalidity of a decidable formula, which no history can change. Where it
//! runs out of budget, the same question is asked in a fresh context on a far larger one. What the
//! abstraction cannot settle is solved in a fresh context, alone.

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::abstraction::Abstraction;
use crate::pool::Pool;
use crate::process::{Patience, Process};
use crate::slice::Slice;
use crate::wire::{Reply, Request, Screening, Task, Verdict};
use crate::{Abort, Backend, Budget, Effort, Goal, Model, Outcome, Problem, Stats};

const DEFAULT_MEMORY_CAP: u64 = 1 << 30;
/// How often a goal is tried if its worker dies, hangs or cannot start.
const MAX_ATTEMPTS: usize = 3;
/// How many goals the warm lane tries in one check.
const GROUP: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// Decides goals on Z3, in child processes.
pub struct Z3Backend {
    pool: Pool,

    problems: AtomicU64,
    warm_goals: AtomicU64,
    fresh_goals: AtomicU64,
}

impl Z3Backend {
    /// Runs at most `jobs` workers.
    pub fn new(jobs: NonZeroUsize) -> Z3Backend {
        Z3Backend::with_memory_cap(jobs, DEFAULT_MEMORY_CAP)
    }

    /// Lets `count` more workers run while all the others are busy.
    pub fn with_spare_workers(mut self, count: usize) -> Z3Backend {
        self.pool.spare = count;
        self
    }

    /// A worker is ended once Z3 holds more than `bytes`.
    pub fn with_memory_cap(jobs: NonZeroUsize, bytes: u64) -> Z3Backend {
        Z3Backend {
            pool: Pool::new(jobs, bytes),

            problems: AtomicU64::new(0),
            warm_goals: AtomicU64::new(0),
            fresh_goals: AtomicU64::new(0),
        }
    }
}

impl Backend for Z3Backend {
    fn decide(
        &self,
        problem: &Problem,
        goals: &[usize],
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        let abstraction = Abstraction::new(problem);
        let run = Run { backend: self, problem, abstraction, budget, cancelled };
        let mut outcomes = run.attempt(goals);
        for _ in 1..MAX_ATTEMPTS {
            let has_failed =
                |&index: &usize| matches!(outcomes[index], Outcome::Aborted(Abort::Failed(_)));
            let failed: Vec<usize> = (0..goals.len()).filter(has_failed).collect();
            let failed_goals: Vec<usize> = failed.iter().map(|&index| goals[index]).collect();
            for (index, outcome) in failed.into_iter().zip(run.attempt(&failed_goals)) {
                outcomes[index] = outcome;
            }
        }
        outcomes
    }

    fn prewarm(&self, workers: usize) {
        self.pool.fill(workers);
    }

    fn stats(&self) -> Stats {
        Stats {
            interval_goals: 0,
            problems: self.problems.load(Ordering::Relaxed),
            warm_goals: self.warm_goals.load(Ordering::Relaxed),
            fresh_goals: self.fresh_goals.load(Ordering::Relaxed),
            workers_started: self.pool.started(),
        }
    }
}

struct Run<'a> {
    backend: &'a Z3Backend,
    problem: &'a Problem,
    abstraction: Abstraction,
    budget: Budget,
    cancelled: &'a dyn Fn() -> bool,
}

impl Run<'_> {
    /// Tries each goal once.
    fn attempt(&self, goals: &[usize]) -> Vec<Outcome> {
        let screenings = self.screen_warm(goals);
        let goals = goals.iter().map(|&goal| &self.problem.goals[goal]);
        let outcomes = goals.zip(screenings).map(|(goal, warm)| self.finish(goal, warm?));
        outcomes.map(|outcome| outcome.unwrap_or_else(Outcome::Aborted)).collect()
    }

    /// An abort costs the goal in hand, and the rest go on in another worker.
    fn screen_warm(&self, goals: &[usize]) -> Vec<Result<Screening, Abort>> {
        let mut results = Vec::with_capacity(goals.len());
        let mut together = GROUP;
        while results.len() < goals.len() {
            let mut lease = match self.backend.pool.lease(self.cancelled) {
                Ok(lease) => lease,
                Err(abort) => {
                    results.resize(goals.len(), Err(abort));
                    break;
                }
            };
            let done = results.len();
            if together == GROUP {
                self.backend.problems.fetch_add(1, Ordering::Relaxed);
            }
            let outcome =
                self.screen_batch(&mut lease.process, &goals[done..], together, &mut results);
            // An abort in a group does not show which goal is to blame.
            let grouped = together == GROUP && goals.len() - results.len() > 1;
            match outcome {
                Ok(()) => lease.release(),
                Err(Abort::Deadline | Abort::MemoryCap | Abort::Failed(_)) if grouped => {}
                Err(abort) => results.push(Err(abort)),
            }
            together = NonZeroUsize::MIN;
            self.backend.warm_goals.fetch_add((results.len() - done) as u64, Ordering::Relaxed);
        }
        results
    }

    fn screen_batch(
        &self,
        process: &mut Process,
        goals: &[usize],
        together: NonZeroUsize,
        results: &mut Vec<Result<Screening, Abort>>,
    ) -> Result<(), Abort> {
        let request = Request {
            problem: Cow::Borrowed(self.problem),
            goals: Cow::Borrowed(goals),
            task: Task::ScreenWarm { together },
            limit: self.budget.warm_limit(),
        };
        process.send(&request, &mut self.patience())?;
        for _ in goals {
            results.push(Ok(screening(process.receive(&mut self.patience())?)?));
        }
        Ok(())
    }

    fn finish(&self, goal: &Goal, warm: Screening) -> Result<Outcome, Abort> {
        let exact = self.abstraction.is_exact(goal);
        let decided = warm.is_decided();
        if decided && let Some(outcome) = settle(goal, warm, exact) {
            return Ok(outcome);
        }

        let mut lease = self.backend.pool.lease(self.cancelled)?;
        self.backend.fresh_goals.fetch_add(1, Ordering::Relaxed);
        let slice = Slice::new(self.problem, goal);
        let mut patience = self.patience();
        let mut ask = |task, limit| {
            let problem = Cow::Borrowed(&slice.problem);
            let request = Request { problem, goals: Cow::Borrowed(&[0]), task, limit };
            lease.process.send(&request, &mut patience)?;
            lease.process.receive(&mut patience)
        };

        // Whatever the effort, the limit must dwarf the warm one, or history could show.
        let screened = match decided {
            true => warm,
            false => screening(ask(Task::ScreenFresh, self.budget.limit(Effort::Full))?)?,
        };
        let outcome = match settle(goal, screened, exact) {
            Some(outcome) => outcome,
            None => {
                let opposite_proved = screened.opposite == Some(Verdict::Valid);
                match ask(Task::Solve { opposite_proved }, self.budget.limit(goal.effort))? {
                    Reply::Solved(outcome) => slice.restore(outcome),
                    Reply::Ready | Reply::Screened(_) | Reply::Failed(_) => return Err(confused()),
                }
            }
        };
        lease.release();
        Ok(outcome)
    }

    fn patience(&self) -> Patience<'_> {
        Patience::new(self.budget.deadline(), self.cancelled)
    }
}

/// The outcome of a goal, unless the goal itself must be solved to know it.
pub(crate) fn settle(goal: &Goal, screened: Screening, exact: bool) -> Option<Outcome> {
    let unobserved = goal.observe.is_empty();
    let outcome = match (screened.claim, screened.opposite) {
        (Verdict::Valid, _) => Some(Outcome::Proved),
        (Verdict::Invalid | Verdict::Undecided, _) if !exact => None,
        (Verdict::Undecided, _) => Some(Outcome::Unknown),
        (Verdict::Invalid, None) => unobserved.then(|| Outcome::Refuted(Model::default())),
        (Verdict::Invalid, Some(Verdict::Valid)) => {
            unobserved.then(|| Outcome::OppositeProved(Model::default()))
        }
        (Verdict::Invalid, Some(Verdict::Invalid | Verdict::Undecided)) => {
            Some(Outcome::Refuted(Model::default()))
        }
    };
    match goal.effort {
        Effort::Quick => outcome.or(Some(Outcome::Unknown)),
        Effort::Modest | Effort::Full => outcome,
    }
}

fn screening(reply: Reply) -> Result<Screening, Abort> {
    match reply {
        Reply::Screened(screening) => Ok(screening),
        Reply::Ready | Reply::Solved(_) | Reply::Failed(_) => Err(confused()),
    }
}

fn confused() -> Abort {
    Abort::Failed("the solver answered another question".to_owned())
}
