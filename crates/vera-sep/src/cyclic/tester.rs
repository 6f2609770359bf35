//! Tests a goal on a few small models, so that the search does not follow a step that made it
//! false. A wrong guess here can cost a proof, but never makes one.

use rustc_hash::FxHashMap;

use super::goal::Sequent;
use crate::checker::Checker;
use crate::sample::{Sampler, has_disequality};
use crate::shape::Theory;
use crate::term::Var;

/// How many optional unfoldings each sample has.
const SIZES: [usize; 10] = [0, 1, 2, 1, 3, 2, 4, 3, 5, 7];
const MAX_FORCED_UNFOLDINGS: usize = 14;
const MAX_ALIASES_PER_SAMPLE: usize = 6;
const MAX_STEPS_PER_CHECK: u64 = 20_000;

pub(super) struct ModelTester<'a> {
    theory: &'a Theory<'a>,
    checker: &'a Checker<'a>,
    sampler: Sampler<'a>,
    known: FxHashMap<Sequent, bool>,
}

impl<'a> ModelTester<'a> {
    pub(super) fn new(
        theory: &'a Theory<'a>,
        checker: &'a Checker<'a>,
        sampler: Sampler<'a>,
    ) -> Self {
        ModelTester { theory, checker, sampler, known: FxHashMap::default() }
    }

    pub(super) fn is_plausible(&mut self, goal: &Sequent) -> bool {
        if let Some(&known) = self.known.get(goal) {
            return known;
        }
        let is_plausible = !self.has_countermodel(goal);
        if !self.theory.meter.is_spent() {
            self.known.insert(goal.clone(), is_plausible);
        }
        is_plausible
    }

    fn has_countermodel(&mut self, goal: &Sequent) -> bool {
        if goal.right.calls.iter().any(|call| !self.checker.knows(call.predicate)) {
            return false;
        }
        let meter = self.theory.meter;
        let right = goal.right.to_formula(Var::is_existential);
        let mut named: Vec<Var> = goal.right.vars().filter(|var| !var.is_existential()).collect();
        named.sort_unstable();
        named.dedup();
        let tries_aliases = self.sampler.rules_have_disequality || has_disequality(&goal.right);
        for extra in SIZES {
            let limit = extra + 2 * goal.left.calls.len() + MAX_FORCED_UNFOLDINGS;
            let left = (&goal.left, &goal.absent[..]);
            let Some(skeleton) = self.sampler.unfold(left, &named, extra, limit) else {
                return false;
            };
            let mut aliases = if tries_aliases { skeleton.aliases() } else { Vec::new() };
            self.sampler.rng().shuffle(&mut aliases);
            // The first sample has no alias, and each of the others has one.
            let single_aliases = aliases.into_iter().take(MAX_ALIASES_PER_SAMPLE).map(Some);
            for alias in std::iter::once(None).chain(single_aliases) {
                let Some(state) = self.sampler.state(&skeleton, alias.as_slice()) else { continue };
                match meter.within(MAX_STEPS_PER_CHECK, || self.checker.holds(&right, &state)) {
                    Some(true) => {}
                    Some(false) => return true,
                    None => return false,
                }
            }
        }
        false
    }
}
