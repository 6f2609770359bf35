//! What the prover asks of whatever decides its goals.

use crate::{Budget, Outcome, Problem};

/// Decides the goals that the prover does not remember. Tests wrap [`Z3Backend`](crate::Z3Backend)
/// to cause aborts.
pub trait Backend: Send + Sync {
    /// One outcome for each of `goals`, which are increasing indices into a well-sorted problem.
    fn decide(
        &self,
        problem: &Problem,
        goals: &[usize],
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> Vec<Outcome>;

    /// Starts up to `_workers` workers, without waiting for them.
    fn prewarm(&self, _workers: usize) {}

    /// What it has done so far.
    fn stats(&self) -> Stats {
        Stats::default()
    }
}

/// Totals since the prover was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Problems of which at least one goal reached Z3.
    pub problems: u64,
    /// Goals that were decided without Z3.
    pub native_goals: u64,
    /// Goals checked in a warm context.
    pub warm_goals: u64,
    /// Goals that went on to a fresh context.
    pub fresh_goals: u64,
    /// Those that replaced a killed one included.
    pub workers_started: u64,
}
