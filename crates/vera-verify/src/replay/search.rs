//! Runs the subject on generated inputs, and makes a failing input small.

use vera_eval::{Evaluation, Generator, Limits, Proposer, Stop, Value};
use vera_hir::FunctionId;
use vera_types::{Ty, body, share_a_cycle};

use super::trial::{Trial, TrialRunner};
use crate::obligation::RunCheck;
use crate::{Counterexample, Db};

/// How much one search may run.
#[derive(Clone, Copy)]
pub(super) struct SearchBounds {
    trials: u32,
    /// The size of the last trials, apart from the large ones.
    size: u32,
    /// One trial in so many may hold the extremes of its types.
    trials_per_large: u32,
    fuel_per_trial: u64,
    fuel: u64,
}

/// Comes before the solver, so it is also spent on true claims. It costs about as much as setting
/// the solver up for one goal.
pub(super) const SHORT_SEARCH: SearchBounds = SearchBounds {
    trials: 300,
    size: 10,
    trials_per_large: 3,
    fuel_per_trial: 5_000,
    fuel: 100_000,
};
/// Follows the short search for a float that may be out of range. Only extremes fail that check,
/// and the solver takes hundreds of times longer to find them.
pub(super) const EXTREME_SEARCH: SearchBounds =
    SearchBounds { trials: 1_500, size: 0, trials_per_large: 1, fuel_per_trial: 0, fuel: 200_000 };
/// Comes after the solver has failed to prove a check.
pub(super) const LONG_SEARCH: SearchBounds = SearchBounds {
    trials: 600,
    size: 20,
    trials_per_large: 3,
    fuel_per_trial: Limits::TRIAL.fuel,
    fuel: 600_000,
};

/// A large input often runs long, and is given this share of a search's fuel.
const LARGE_TRIAL_FUEL_DIVISOR: u64 = 100;
const MAX_SHRINK_TRIALS: u32 = 600;
const MAX_SHRINK_FUEL: u64 = 400_000;

/// A sequence of trials that grow in size.
pub(super) struct Search<'db> {
    proposer: Proposer<'db>,
    bounds: SearchBounds,
    proposed: u32,
    accepted: u32,
    /// The runner's use of fuel at which the search ends.
    max_fuel_used: u64,
}

impl<'db> Search<'db> {
    /// `given` come first. They should meet the precondition, which few random inputs may.
    pub(super) fn new(
        trials: &TrialRunner<'db>,
        mut bounds: SearchBounds,
        given: Vec<Vec<Value>>,
    ) -> Self {
        let mut proposer = Proposer::new(trials.db, &trials.types, 0);
        if let Some(function) = trials.subject.function(trials.db) {
            proposer.favour_constants_of(function);
            if recurses_at_growing_types(trials.db, function) {
                bounds.trials_per_large = u32::MAX;
            }
        }
        proposer.give(given);
        if !trials.has_inputs() {
            bounds.trials = 1;
        }
        let max_fuel_used = trials.fuel_used + bounds.fuel;
        Search { proposer, bounds, proposed: 0, accepted: 0, max_fuel_used }
    }

    /// The next input that the subject accepts, and its run. `None` once the search is spent.
    pub(super) fn next(&mut self, trials: &mut TrialRunner<'_>) -> Option<(Vec<Value>, Trial)> {
        let bounds = self.bounds;
        while self.proposed < bounds.trials && trials.fuel_used <= self.max_fuel_used {
            let round = self.proposed;
            self.proposed += 1;
            let is_large = (round + 1).is_multiple_of(bounds.trials_per_large);
            let (size, fuel) = if is_large {
                (Generator::LARGE, bounds.fuel / LARGE_TRIAL_FUEL_DIVISOR)
            } else {
                ((round * bounds.size).div_ceil(bounds.trials), bounds.fuel_per_trial)
            };
            let proposal = self.proposer.propose(size, &mut |value, ty| trials.has_type(value, ty));
            let Some(inputs) = proposal else { continue };
            let trial = trials.run_on_fuel(&inputs, fuel);
            if matches!(trial.0.result, Err(Stop::Rejected(_))) {
                continue;
            }
            self.accepted += 1;
            // A variation of a large input would be large too, and use up a small trial's fuel.
            if !is_large {
                self.proposer.note_accepted(&inputs);
            }
            return Some((inputs, trial));
        }
        None
    }

    /// The first input on which a run fails `check`.
    pub(super) fn find(
        &mut self,
        trials: &mut TrialRunner<'_>,
        check: RunCheck,
    ) -> Option<Vec<Value>> {
        let mut runs = std::iter::from_fn(|| self.next(trials));
        runs.find(|(_, trial)| trial.fails(check)).map(|(inputs, _)| inputs)
    }

    /// Whether fewer than a tenth of the inputs so far met the precondition.
    pub(super) fn was_mostly_rejected(&self) -> bool {
        self.accepted * 10 < self.proposed
    }
}

/// Each level of such a recursion is compiled anew, which takes no fuel. So a large input is slow.
fn recurses_at_growing_types(db: &dyn Db, function: FunctionId) -> bool {
    let grows = |ty: &Ty| ty.is_generic() && !matches!(ty, Ty::Param(..));
    let mut calls = body(db, function).iter().flat_map(|body| body.code.calls());
    calls.any(|call| call.type_args.iter().any(grows) && share_a_cycle(db, function, call.callee))
}

/// Shrinks `inputs`, which fail `check`, and describes their run.
pub(super) fn minimized(
    trials: &mut TrialRunner<'_>,
    check: RunCheck,
    inputs: Vec<Value>,
) -> Option<(Counterexample, Evaluation)> {
    let max_fuel_used = trials.fuel_used + MAX_SHRINK_FUEL;
    let smallest = shrink(trials.db, &trials.types.clone(), inputs, |inputs| {
        let is_spent = trials.fuel_used > max_fuel_used;
        if is_spent { None } else { Some(trials.run(inputs).fails(check)) }
    });
    let trial = trials.trace(&smallest);
    trial.fails(check).then(|| (trials.describe_failure(&smallest, &trial), trial.0))
}

/// Simplifies `inputs` for as long as they still fail. `fails` gives `None` to end the search.
pub(crate) fn shrink(
    db: &dyn Db,
    types: &[Ty],
    mut inputs: Vec<Value>,
    mut fails: impl FnMut(&[Value]) -> Option<bool>,
) -> Vec<Value> {
    let mut tried = 0;
    'smaller: loop {
        for (position, ty) in types.iter().enumerate().take(inputs.len()) {
            for simpler in vera_eval::shrink(db, &inputs[position], ty) {
                tried += 1;
                let before = std::mem::replace(&mut inputs[position], simpler);
                let verdict = if tried > MAX_SHRINK_TRIALS { None } else { fails(&inputs) };
                if verdict == Some(true) {
                    continue 'smaller;
                }
                inputs[position] = before;
                if verdict.is_none() {
                    return inputs;
                }
            }
        }
        return inputs;
    }
}
