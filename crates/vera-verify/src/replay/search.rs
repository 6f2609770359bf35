//! Looks for a failing input where no model is one, and makes a failing input small.
//!
//! Seeded and bounded by counts, so it finds the same on every run.

use vera_eval::{Generator, Value};

use super::trial::TrialRunner;
use crate::CheckVerdict;

const MAX_TRIALS: u32 = 400;
/// Later trials are larger, up to the size that brings in boundary values.
const TRIALS_PER_SIZE: u32 = 25;
const MAX_SHRINK_TRIALS: u32 = 600;
/// For each search, and for each shrinking.
const FUEL: u64 = 400_000;

/// `near` meet the precondition, which few random inputs may, so some trials vary one of those.
pub(super) fn find(
    trials: &mut TrialRunner<'_>,
    verdict: &CheckVerdict,
    near: &[Vec<Value>],
) -> Option<Vec<Value>> {
    let mut generator = Generator::new(trials.db, 0);
    let types = trials.types.clone();
    let varies = types.iter().any(|ty| *ty != vera_types::Ty::Unit);
    let limit = trials.fuel_used + FUEL;
    for round in 0..if varies { MAX_TRIALS } else { 1 } {
        let fresh = types.iter().map(|ty| generator.value(ty, round / TRIALS_PER_SIZE));
        let Some(mut inputs) = fresh.collect::<Option<Vec<Value>>>() else { continue };
        let turn = round as usize / 2;
        if round % 2 == 1 && !near.is_empty() {
            let changed = turn % types.len();
            let value = inputs.swap_remove(changed);
            inputs = near[turn / types.len() % near.len()].clone();
            inputs[changed] = value;
        }
        if trials.run(&inputs).fails(verdict) {
            return Some(inputs);
        }
        if trials.fuel_used > limit {
            break;
        }
    }
    None
}

pub(super) fn shrink(
    trials: &mut TrialRunner<'_>,
    verdict: &CheckVerdict,
    mut inputs: Vec<Value>,
) -> Vec<Value> {
    let limit = trials.fuel_used + FUEL;
    let mut tried = 0;
    'smaller: loop {
        for (position, ty) in trials.types.clone().iter().enumerate() {
            for simpler in vera_eval::shrink(trials.db, &inputs[position], ty) {
                tried += 1;
                if tried > MAX_SHRINK_TRIALS || trials.fuel_used > limit {
                    return inputs;
                }
                let before = std::mem::replace(&mut inputs[position], simpler);
                if trials.run(&inputs).fails(verdict) {
                    continue 'smaller;
                }
                inputs[position] = before;
            }
        }
        return inputs;
    }
}
