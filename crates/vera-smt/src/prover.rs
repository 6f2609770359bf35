//! Answers problems, and remembers every outcome that would be the same on another run.

use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::memory::{Key, Memory};
use crate::{Abort, Answer, Budget, Node, Outcome, Problem, Z3Backend, sorts};

/// Shared by all threads.
pub struct Prover {
    backend: Box<dyn Backend>,
    memory: Mutex<Memory>,
}

/// Decides the goals that the prover does not remember. Tests wrap [`Z3Backend`] to stage aborts.
pub trait Backend: Send + Sync {
    /// One outcome for each of `goals`, which are increasing indices into a well-sorted problem.
    fn decide(
        &self,
        problem: &Problem,
        goals: &[usize],
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> Vec<Outcome>;

    fn prewarm(&self) {}

    fn stats(&self) -> Stats {
        Stats::default()
    }
}

/// Totals since the prover was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Problems of which at least one goal reached Z3.
    pub problems: u64,
    /// Goals checked in a warm context.
    pub warm_goals: u64,
    /// Goals that went on to a fresh context.
    pub fresh_goals: u64,
    pub workers_started: u64,
}

impl Prover {
    /// A prover that runs at most `jobs` workers. None starts before it is needed.
    pub fn new(jobs: NonZeroUsize) -> Prover {
        Prover::with_backend(Z3Backend::new(jobs))
    }

    pub fn with_backend(backend: impl Backend + 'static) -> Prover {
        Prover { backend: Box::new(backend), memory: Mutex::default() }
    }

    /// Blocks until every goal has an outcome. Polls `cancelled` while it waits.
    pub fn solve(&self, problem: &Problem, budget: Budget, cancelled: &dyn Fn() -> bool) -> Answer {
        let key = Key::new(problem, budget);
        let remembered = self.memory().recall(&key);
        let outcomes = match remembered {
            Some(known) => self.complete(problem, known, budget, cancelled),
            None => match sorts::check(problem) {
                Ok(_) => self.complete(problem, literally_true(problem), budget, cancelled),
                Err(error) => vec![failed(&error.to_string()); problem.goals.len()],
            },
        };
        let ever_aborted = self.memory().record(key, &outcomes);
        Answer { outcomes, ever_aborted }
    }

    /// Starts the workers now, so that they are ready when the first problem is.
    pub fn prewarm(&self) {
        self.backend.prewarm();
    }

    pub fn stats(&self) -> Stats {
        self.backend.stats()
    }

    fn complete(
        &self,
        problem: &Problem,
        known: Vec<Option<Outcome>>,
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        let open: Vec<usize> = (0..known.len()).filter(|&goal| known[goal].is_none()).collect();
        let mut decided = Vec::new();
        if !open.is_empty() {
            decided = self.backend.decide(problem, &open, budget, cancelled);
        }
        let mut decided = decided.into_iter();
        known
            .into_iter()
            .map(|outcome| outcome.or_else(|| decided.next()))
            .map(|outcome| outcome.unwrap_or_else(|| failed("the solver skipped a goal")))
            .collect()
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn literally_true(problem: &Problem) -> Vec<Option<Outcome>> {
    let claims = problem.goals.iter().map(|goal| problem.node(goal.claim));
    claims.map(|claim| (*claim == Node::Bool(true)).then_some(Outcome::Proved)).collect()
}

fn failed(reason: &str) -> Outcome {
    Outcome::Aborted(Abort::Failed(reason.to_owned()))
}
