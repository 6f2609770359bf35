//! Bounds the work on one problem, and is the only way to Z3.
//!
//! The main budget is a count of steps, which repeats exactly. The deadline is only the backstop,
//! and is counted in processor time.

use std::cell::{Cell, RefCell};

use vera_smt::{Abort, Budget, Outcome, Prover, Stopwatch};

use crate::UnknownReason;

/// A step takes some tens of nanoseconds, so on an idle machine the steps run out first.
const STEPS_PER_MS: u64 = 20_000;
const STEPS_BETWEEN_POLLS: u64 = 20_000;
const STEPS_PER_SOLVER_CALL: u64 = 200_000;

/// What solving may use.
#[derive(Clone, Copy)]
pub struct Resources<'a> {
    /// Answers what the arithmetic in this process cannot.
    pub prover: &'a Prover,
    /// For one problem: sets both the steps and the deadline.
    pub budget: Budget,
    /// Polled now and then.
    pub cancelled: &'a dyn Fn() -> bool,
}

/// Counts the steps that are spent on one problem. A step is a rough unit of work, and each method
/// charges an estimate of what its operations cost.
pub(crate) struct Meter<'a> {
    resources: Resources<'a>,
    stopwatch: Stopwatch,
    used: Cell<u64>,
    limit: Cell<u64>,
    next_poll: Cell<u64>,
    /// Why the work ended in a way that another run need not repeat.
    interruption: RefCell<Option<UnknownReason>>,
    ever_aborted: Cell<bool>,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(resources: Resources<'a>) -> Meter<'a> {
        Meter {
            resources,
            stopwatch: Stopwatch::start(),
            used: Cell::new(0),
            limit: Cell::new(resources.budget.timeout_ms().saturating_mul(STEPS_PER_MS)),
            next_poll: Cell::new(STEPS_BETWEEN_POLLS),
            interruption: RefCell::new(None),
            ever_aborted: Cell::new(false),
        }
    }

    /// Counts steps, and says whether the work may go on.
    pub(crate) fn spend(&self, steps: usize) -> bool {
        let used = self.used.get() + steps as u64;
        self.used.set(used);
        if used >= self.next_poll.get() {
            self.next_poll.set(used + STEPS_BETWEEN_POLLS);
            if self.must_stop() {
                self.interrupt(UnknownReason::Timeout);
            }
        }
        used < self.limit.get()
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.used.get() >= self.limit.get()
    }

    pub(crate) fn remaining(&self) -> u64 {
        self.limit.get().saturating_sub(self.used.get())
    }

    /// Lets `work` use at most `steps` of what remains.
    pub(crate) fn within<T>(&self, steps: u64, work: impl FnOnce() -> T) -> T {
        let outer = self.limit.get();
        self.limit.set(outer.min(self.used.get().saturating_add(steps)));
        let result = work();
        self.limit.set(if self.interruption.borrow().is_some() { 0 } else { outer });
        result
    }

    /// Lets `work` use at most `percent` percent of what remains.
    pub(crate) fn share<T>(&self, percent: u64, work: impl FnOnce() -> T) -> T {
        self.within(self.remaining() / 100 * percent, work)
    }

    /// The outcome of a problem with one goal.
    pub(crate) fn ask(&self, problem: &vera_smt::Problem) -> Outcome {
        if self.is_spent() {
            return Outcome::Unknown;
        }
        self.spend(STEPS_PER_SOLVER_CALL as usize);
        let Resources { prover, budget, .. } = self.resources;
        let mut answer = prover.solve(problem, budget, &|| self.must_stop());
        self.ever_aborted.set(self.ever_aborted.get() || answer.ever_aborted);
        debug_assert_eq!(answer.outcomes.len(), 1, "the problem must have one goal");
        let outcome = answer.outcomes.pop().unwrap_or(Outcome::Unknown);
        match &outcome {
            Outcome::Aborted(Abort::Deadline | Abort::Cancelled) => {
                self.interrupt(UnknownReason::Timeout)
            }
            Outcome::Aborted(Abort::MemoryCap) => self.interrupt(UnknownReason::OutOfMemory),
            Outcome::Aborted(Abort::Failed(why)) => {
                self.interrupt(UnknownReason::Solver(why.clone()))
            }
            Outcome::Proved
            | Outcome::Refuted(_)
            | Outcome::OppositeProved(_)
            | Outcome::Unknown
            | Outcome::Saturated => {}
        }
        outcome
    }

    pub(crate) fn interruption(&self) -> Option<UnknownReason> {
        self.interruption.borrow().clone()
    }

    /// Whether the clock or a crash played a part, now or in an earlier call to Z3.
    pub(crate) fn ever_aborted(&self) -> bool {
        self.ever_aborted.get() || self.interruption.borrow().is_some()
    }

    fn must_stop(&self) -> bool {
        self.stopwatch.elapsed() >= self.resources.budget.deadline() || (self.resources.cancelled)()
    }

    fn interrupt(&self, reason: UnknownReason) {
        self.interruption.borrow_mut().get_or_insert(reason);
        self.limit.set(0);
    }
}
