//! Answers problems, and remembers every outcome that would be the same on another run.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use vera_smt_ir::Abstraction;

use crate::intervals::IntervalSearch;
use crate::local_search::LocalSearch;
use crate::memory::{MemoryCache, final_outcomes};
use crate::{
    Abort, Answer, Audit, Backend, Budget, Digest, Goal, Lanes, Node, Outcome, Problem, Stats,
    Store, Z3Backend, sorts,
};

/// How many workers start before any problem is made. Few, because a small program needs no more,
/// and one with a type error needs none.
const EARLY_WORKERS: usize = 2;

/// Solves problems. One prover is shared by all threads.
pub struct Prover {
    backend: Box<dyn Backend>,
    memory: Mutex<MemoryCache>,
    store: Store,
    tries_native_lanes: bool,
    native_goals: AtomicU64,
}

/// What one answer took. A goal whose claim is literally `true` counts as neither kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Work {
    /// Goals that were decided anew.
    pub solved: usize,
    /// Goals answered from memory or from the store.
    pub replayed: usize,
    /// Whether the outcomes agree with the entry that they replace.
    pub audit: Audit,
}

impl Prover {
    /// A prover that runs at most `jobs` workers. None starts before it is needed.
    pub fn new(jobs: NonZeroUsize) -> Prover {
        Prover::with_backend(Z3Backend::new(jobs))
    }

    /// A prover that asks `backend` what it does not remember.
    pub fn with_backend(backend: impl Backend + 'static) -> Prover {
        Prover {
            backend: Box::new(backend),
            memory: Mutex::default(),
            store: Store::default(),
            tries_native_lanes: false,
            native_goals: AtomicU64::new(0),
        }
    }

    /// Without this, a prover never touches the disk.
    pub fn with_store(mut self, store: Store) -> Prover {
        self.store = store;
        self
    }

    /// Tries the lanes that need no Z3 before the back end. While the store is audited, a goal goes
    /// to both, and the two must agree.
    pub fn with_native_lanes(mut self) -> Prover {
        self.tries_native_lanes = true;
        self
    }

    /// Blocks until every goal has an outcome. Polls `cancelled` while it waits.
    pub fn solve(&self, problem: &Problem, budget: Budget, cancelled: &dyn Fn() -> bool) -> Answer {
        self.solve_counted(problem, budget, cancelled).0
    }

    /// As [`Prover::solve`], and says where the outcomes came from.
    pub fn solve_counted(
        &self,
        problem: &Problem,
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> (Answer, Work) {
        let _span = tracing::debug_span!("solve_problem", goals = problem.goals.len()).entered();
        let key = Digest::of_problem(problem, budget);
        let mut work = Work { solved: 0, replayed: 0, audit: Audit::Passed };
        let outcomes = match self.recall(problem, &key) {
            Ok(known) => {
                work.solved = open_goals(&known);
                work.replayed = open_goals(&literally_true(problem)).saturating_sub(work.solved);
                self.complete(problem, known, budget, cancelled, &mut work.audit)
            }
            Err(reason) => vec![failed(&reason); problem.goals.len()],
        };
        if work.solved > 0 {
            work.audit = work.audit.max(self.store_outcomes(&key, &outcomes));
        }
        tracing::debug!(solved = work.solved, replayed = work.replayed);
        let ever_aborted = self.memory().record(key, &outcomes);
        (Answer { outcomes, ever_aborted }, work)
    }

    /// How long one goal takes alone, with nothing recalled or kept.
    pub fn time(&self, problem: &Problem, goal: usize, budget: Budget) -> Duration {
        let start = Instant::now();
        if goal < problem.goals.len() && sorts::check(problem).is_ok() {
            let mut known = vec![Some(Outcome::Unknown); problem.goals.len()];
            known[goal] = None;
            self.complete(problem, known, budget, &|| false, &mut Audit::Passed);
        }
        start.elapsed()
    }

    /// Where outcomes are kept between runs. Other front ends may keep their own answers in it.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Starts the workers now, so that they are ready when the first problem is.
    pub fn prewarm(&self) {
        self.backend.prewarm(usize::MAX);
    }

    /// Starts a few workers while the first problems are being made, unless the store may make
    /// them needless.
    pub fn expect_problems(&self) {
        if !self.store.replays() {
            self.backend.prewarm(EARLY_WORKERS);
        }
    }

    /// What it has done so far.
    pub fn stats(&self) -> Stats {
        let native_goals = self.native_goals.load(Ordering::Relaxed);
        Stats { native_goals, ..self.backend.stats() }
    }

    /// What is known without Z3. If any goal is left open, the problem is well sorted.
    fn recall(&self, problem: &Problem, key: &Digest) -> Result<Vec<Option<Outcome>>, String> {
        if let Some(known) = self.memory().recall(key) {
            return Ok(known);
        }
        let stored = if problem.goals.iter().all(|goal| is_literally_true(problem, goal)) {
            None
        } else {
            self.store.get::<Vec<Option<Outcome>>>(key)
        };
        match stored.filter(|known| known.len() == problem.goals.len()) {
            Some(known) if open_goals(&known) == 0 => Ok(known),
            partial => {
                sorts::check(problem).map_err(|error| error.to_string())?;
                Ok(partial.unwrap_or_else(|| literally_true(problem)))
            }
        }
    }

    /// Writes the final outcomes to the store.
    fn store_outcomes(&self, key: &Digest, outcomes: &[Outcome]) -> Audit {
        let new = final_outcomes(outcomes);
        if open_goals(&new) == new.len() {
            return Audit::Passed;
        }
        // A goal that was aborted, then or now, has nothing to compare.
        let same =
            |(old, new): (&Option<_>, &Option<_>)| old.is_none() || new.is_none() || old == new;
        self.store
            .put_checked(key, &new, |old| old.len() == new.len() && old.iter().zip(&new).all(same))
    }

    /// Decides the goals whose outcomes are not `known`.
    fn complete(
        &self,
        problem: &Problem,
        mut known: Vec<Option<Outcome>>,
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
        audit: &mut Audit,
    ) -> Vec<Outcome> {
        let mut open: Vec<usize> = (0..known.len()).filter(|&goal| known[goal].is_none()).collect();
        if self.tries_native_lanes && budget.lanes() != Lanes::Solving && !open.is_empty() {
            self.decide_natively(problem, &open, budget.lanes(), &mut known);
            open.retain(|&goal| known[goal].is_none() || self.store.audits());
        }
        if !open.is_empty() {
            let decided = self.backend.decide(problem, &open, budget, cancelled);
            for (&goal, mut outcome) in open.iter().zip(decided) {
                // Local search refutes more than the abstraction can, so only solving audits it.
                if matches!((&known[goal], &outcome), (Some(Outcome::Refuted(_)), Outcome::Unknown))
                {
                    let solving = budget.in_lanes(Lanes::Solving);
                    let solved = self.backend.decide(problem, &[goal], solving, cancelled);
                    outcome = solved.into_iter().next().unwrap_or(outcome);
                }
                match (&known[goal], &outcome) {
                    // Giving up contradicts nothing, and the answer must be that of any other run.
                    (Some(_), Outcome::Unknown | Outcome::Aborted(_)) => continue,
                    (Some(native), _) if *native != outcome => *audit = Audit::LanesDiffered,
                    (Some(_) | None, _) => {}
                }
                known[goal] = Some(outcome);
            }
        }
        let skipped = || failed("the solver skipped a goal");
        known.into_iter().map(|outcome| outcome.unwrap_or_else(skipped)).collect()
    }

    /// Fills in the outcomes of the `open` goals that the lanes without Z3 decide.
    fn decide_natively(
        &self,
        problem: &Problem,
        open: &[usize],
        lanes: Lanes,
        known: &mut [Option<Outcome>],
    ) {
        let Ok(sorted) = sorts::check(problem) else { return };
        let abstraction = Abstraction::new(problem);
        let mut intervals = IntervalSearch::new(problem, &sorted, &abstraction);
        let mut local_search = LocalSearch::new(problem, &sorted);
        for &position in open {
            let goal = &problem.goals[position];
            // Facts usually have a model, and the other claims usually hold.
            let outcome = if problem.claims_falsehood(goal) {
                local_search.decide(goal, lanes).or_else(|| intervals.decide(goal, lanes))
            } else {
                intervals.decide(goal, lanes).or_else(|| local_search.decide(goal, lanes))
            };
            self.native_goals.fetch_add(outcome.is_some().into(), Ordering::Relaxed);
            known[position] = outcome;
        }
    }

    fn memory(&self) -> MutexGuard<'_, MemoryCache> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn literally_true(problem: &Problem) -> Vec<Option<Outcome>> {
    let outcome =
        |goal| if is_literally_true(problem, goal) { Some(Outcome::Proved) } else { None };
    problem.goals.iter().map(outcome).collect()
}

fn is_literally_true(problem: &Problem, goal: &Goal) -> bool {
    problem.nodes.get(goal.claim.0 as usize) == Some(&Node::Bool(true))
}

fn open_goals(known: &[Option<Outcome>]) -> usize {
    known.iter().filter(|outcome| outcome.is_none()).count()
}

fn failed(reason: &str) -> Outcome {
    Outcome::Aborted(Abort::Failed(reason.to_owned()))
}
