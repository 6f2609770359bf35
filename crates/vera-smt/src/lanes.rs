//! The two lanes that use Z3. A goal goes down the cheaper one that settles it. The native
//! lanes, `intervals` and `local_search`, run before these and need no solver.
//!
//! The warm lane checks the abstraction of a whole problem in a reused context. All that is kept
//! from it is validity or invalidity of a decidable formula, which no history can change. Where it
//! runs out of budget, the same question is asked in a fresh context on a far larger one. What the
//! abstraction cannot settle is solved in a fresh context, alone.

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};

use tracing::debug_span;
use vera_smt_ir::{Abstraction, Screening, Validity};
use vera_z3::{Request, RequestKind, WaitLimits, Worker};

use crate::attempts;
use crate::pool::Pool;
use crate::screening::settle;
use crate::slice::Slice;
use crate::{Abort, Backend, Budget, Effort, Goal, Lanes, Outcome, Problem, Stats};

const DEFAULT_MEMORY_CAP: u64 = 1 << 30;
/// How often a goal is tried if its worker dies, hangs or cannot start.
const MAX_ATTEMPTS: usize = 3;
/// How many goals the warm lane tries in one check.
const GROUP_SIZE: NonZeroUsize = NonZeroUsize::new(16).unwrap();
/// In a larger problem, a goal of minimal effort skips the warm lane. It would mostly spend its
/// budget there, and a fresh context costs little beside so many terms.
const MAX_TERMS_FOR_MINIMAL_WARM: usize = 2_000;

/// Decides goals on Z3, in child processes.
pub struct Z3Backend {
    pool: Pool,
    limits_resources: bool,
    seed: u32,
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

    /// Leaves a goal in the fresh lane to the deadline alone, so that a test can be sure to reach
    /// it. Outcomes then differ from those of the same budget elsewhere, so they must not be
    /// stored.
    pub fn without_resource_limit(mut self) -> Z3Backend {
        self.limits_resources = false;
        self
    }

    /// Gives Z3 another random seed than its usual 0, to show whether a proof depends on that.
    /// Outcomes may then differ from those of the same budget elsewhere, so they must not be stored.
    pub fn with_seed(mut self, seed: u32) -> Z3Backend {
        self.seed = seed;
        self
    }

    /// A worker is ended once Z3 holds more than `bytes`.
    pub fn with_memory_cap(jobs: NonZeroUsize, bytes: u64) -> Z3Backend {
        Z3Backend {
            pool: Pool::new(jobs, bytes),
            limits_resources: true,
            seed: 0,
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
        debug_assert!(goals.is_sorted(), "a goal would see the facts of a later one");
        let abstraction = Abstraction::new(problem);
        let attempts = Attempts { backend: self, problem, abstraction, budget, cancelled };
        let mut outcomes = attempts.attempt(goals);
        for _ in 1..MAX_ATTEMPTS {
            let has_failed =
                |&index: &usize| matches!(outcomes[index], Outcome::Aborted(Abort::Failed(_)));
            let failed: Vec<usize> = (0..goals.len()).filter(has_failed).collect();
            if failed.is_empty() {
                break;
            }
            tracing::debug!(goals = failed.len(), "retrying goals whose worker failed");
            let failed_goals: Vec<usize> = failed.iter().map(|&index| goals[index]).collect();
            for (index, outcome) in failed.into_iter().zip(attempts.attempt(&failed_goals)) {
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
            native_goals: 0,
            problems: self.problems.load(Ordering::Relaxed),
            warm_goals: self.warm_goals.load(Ordering::Relaxed),
            fresh_goals: self.fresh_goals.load(Ordering::Relaxed),
            workers_started: self.pool.started(),
        }
    }
}

/// The work on one problem.
struct Attempts<'a> {
    backend: &'a Z3Backend,
    problem: &'a Problem,
    abstraction: Abstraction,
    budget: Budget,
    cancelled: &'a dyn Fn() -> bool,
}

impl Attempts<'_> {
    /// Tries each goal once.
    fn attempt(&self, goals: &[usize]) -> Vec<Outcome> {
        let is_for_warm_lane = |&goal: &usize| self.takes_warm_lane(&self.problem.goals[goal]);
        let warm_goals: Vec<usize> = goals.iter().copied().filter(is_for_warm_lane).collect();
        let mut screenings = self.screen_warm(&warm_goals).into_iter();
        let outcome = |goal: &usize| {
            let warm = if is_for_warm_lane(goal) { screenings.next().transpose()? } else { None };
            self.finish(&self.problem.goals[*goal], warm)
        };
        goals.iter().map(outcome).map(|outcome| outcome.unwrap_or_else(Outcome::Aborted)).collect()
    }

    fn takes_warm_lane(&self, goal: &Goal) -> bool {
        let is_large = self.problem.nodes.len() > MAX_TERMS_FOR_MINIMAL_WARM;
        self.budget.lanes() != Lanes::Solving && !(goal.effort == Effort::Minimal && is_large)
    }

    /// The warm lane. An abort costs the current goal, and the rest go on in another worker.
    fn screen_warm(&self, goals: &[usize]) -> Vec<Result<Screening, Abort>> {
        if goals.is_empty() {
            return Vec::new();
        }
        let _span = debug_span!("warm_lane", goals = goals.len()).entered();
        let mut results = Vec::with_capacity(goals.len());
        let mut is_first_pass = true;
        while results.len() < goals.len() {
            let mut lease = match self.backend.pool.lease(self.cancelled) {
                Ok(lease) => lease,
                Err(abort) => {
                    results.resize(goals.len(), Err(abort));
                    break;
                }
            };
            let done = results.len();
            let group_size = if is_first_pass { GROUP_SIZE } else { NonZeroUsize::MIN };
            if is_first_pass {
                self.backend.problems.fetch_add(1, Ordering::Relaxed);
            }
            let outcome =
                self.screen_batch(&mut lease.worker, &goals[done..], group_size, &mut results);
            // An abort in a group does not show which goal caused it, so the rest go one by one.
            let grouped = is_first_pass && goals.len() - results.len() > 1;
            match outcome {
                Ok(()) => lease.release(),
                Err(Abort::Deadline | Abort::MemoryCap | Abort::Failed(_)) if grouped => {}
                Err(abort) => results.push(Err(abort)),
            }
            is_first_pass = false;
            self.backend.warm_goals.fetch_add((results.len() - done) as u64, Ordering::Relaxed);
        }
        results
    }

    fn screen_batch(
        &self,
        worker: &mut Worker,
        goals: &[usize],
        group_size: NonZeroUsize,
        results: &mut Vec<Result<Screening, Abort>>,
    ) -> Result<(), Abort> {
        let request = Request {
            problem: Cow::Borrowed(self.problem),
            goals: Cow::Borrowed(goals),
            kind: RequestKind::ScreenWarm { group_size },
            limit: self.budget.warm_limit(),
            seed: self.backend.seed,
        };
        worker.send(&request, &mut self.limits())?;
        for _ in goals {
            results.push(Ok(worker.receive_screening(&mut self.limits())?));
        }
        Ok(())
    }

    /// Gives the outcome that the warm lane has settled, or else sends the goal to the fresh lane.
    fn finish(&self, goal: &Goal, warm: Option<Screening>) -> Result<Outcome, Abort> {
        let is_exact = self.abstraction.is_exact(goal);
        let lanes = self.budget.lanes();
        let screening = match lanes {
            // Screening has had its turn, and has left the goal open.
            Lanes::Solving => Some(Screening { claim: Validity::Undecided, opposite: None }),
            // A goal of minimal effort has less budget in a fresh context than in the warm one.
            // So only the fresh one may prove it, or history would decide whether it is proved.
            Lanes::All | Lanes::Screening if goal.effort == Effort::Minimal => {
                warm.filter(|warm| warm.claim == Validity::Invalid)
            }
            Lanes::All | Lanes::Screening => warm.filter(|warm| warm.is_decided()),
        };
        if let Some(outcome) = screening.and_then(|it| settle(goal, it, is_exact, lanes)) {
            return Ok(outcome);
        }

        let _span =
            debug_span!("fresh_lane", claim = goal.claim.0, effort = ?goal.effort).entered();
        let mut lease = self.backend.pool.lease(self.cancelled)?;
        self.backend.fresh_goals.fetch_add(1, Ordering::Relaxed);
        let slice = Slice::new(self.problem, goal);
        // All requests share one deadline.
        let mut limits = self.limits();

        let screening = match screening {
            Some(screening) => screening,
            None => {
                // For any other effort, the limit must be far above the warm one. Otherwise the
                // history of the warm context could decide whether the goal is settled.
                let effort =
                    if goal.effort == Effort::Minimal { Effort::Minimal } else { Effort::Full };
                let limit = self.budget.limit(effort);
                let request = self.lone_request(&slice.problem, RequestKind::ScreenFresh, limit);
                lease.worker.send(&request, &mut limits)?;
                lease.worker.receive_screening(&mut limits)?
            }
        };
        let outcome = match settle(goal, screening, is_exact, lanes) {
            Some(outcome) => outcome,
            None => {
                // That is known only of an exact goal, which is here for the values of its model.
                let opposite_proved = screening.opposite == Some(Validity::Valid);
                let outcome = attempts::decide(&slice.problem, |form, divisor| {
                    let kind = RequestKind::Solve { opposite_proved };
                    let limit = self.budget.limit(goal.effort).div_ceil(divisor);
                    lease.worker.send(&self.lone_request(form, kind, limit), &mut limits)?;
                    lease.worker.receive_outcome(&mut limits)
                });
                slice.restore(outcome?)
            }
        };
        lease.release();
        tracing::debug!(is_proved = outcome == Outcome::Proved);
        Ok(outcome)
    }

    /// A request about the one goal of `problem`, to which the budget gives `limit`.
    fn lone_request<'p>(&self, problem: &'p Problem, kind: RequestKind, limit: u32) -> Request<'p> {
        let limit = if self.backend.limits_resources { limit } else { u32::MAX };
        Request {
            problem: Cow::Borrowed(problem),
            goals: Cow::Borrowed(&[0]),
            kind,
            limit,
            seed: self.backend.seed,
        }
    }

    fn limits(&self) -> WaitLimits<'_> {
        WaitLimits::new(self.budget.deadline(), self.cancelled)
    }
}
