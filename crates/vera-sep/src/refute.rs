//! Looks for a countermodel among models of the left side, smallest first.

use crate::checker::{Checker, State};
use crate::clauses::{Kinds, Owner};
use crate::formula::EntailmentProblem;
use crate::model::{HeapModel, HeapValue};
use crate::overflow::without_overflow;
use crate::sample::Sampler;
use crate::shape::Theory;
use crate::term::Var;

/// The most aliases that are tried, one by one, on the same cells.
const MAX_ALIASES_PER_SKELETON: usize = 48;
const MAX_STEPS_PER_CHECK: u64 = 400_000;
/// [`search`] finds the countermodels that smaller numbers ask for.
const MIN_LARGE_NUMBER: u64 = 16;
/// The most unfoldings that a skeleton gets beyond those that it needs.
const MAX_EXTRA_UNFOLDINGS: usize = 12;
/// A skeleton of this many cells gets half the aliases, one of twice as many a third, and so on.
const CELLS_PER_ALIAS_SHARE: usize = 24;
/// The percentage of the remaining steps that unfolding one large skeleton may take.
const LARGE_UNFOLDING_PERCENT: u64 = 10;

/// The size of one search for a countermodel.
#[derive(Clone, Copy)]
pub(crate) struct Refutation {
    /// How many skeletons to draw: copies of the left side, unfolded until no call is left.
    pub(crate) skeletons: usize,
    /// For each skeleton, beside one for each call of the left side.
    pub(crate) max_unfoldings: usize,
    /// For the whole search.
    pub(crate) max_steps: u64,
}

impl Refutation {
    pub(crate) const NONE: Refutation =
        Refutation { skeletons: 0, max_unfoldings: 0, max_steps: 0 };
}

/// A countermodel that the checker has confirmed, if the search finds one.
pub(crate) fn search(
    problem: &EntailmentProblem,
    theory: &Theory,
    sampler: &mut Sampler,
    checker: &Checker,
    size: Refutation,
) -> Option<State> {
    theory.meter.within(size.max_steps, || try_skeletons(problem, theory, sampler, checker, size))
}

fn try_skeletons(
    problem: &EntailmentProblem,
    theory: &Theory,
    sampler: &mut Sampler,
    checker: &Checker,
    size: Refutation,
) -> Option<State> {
    let (system, meter) = (theory.system, theory.meter);
    let named = named_vars(problem, theory);
    for (round, left) in (0..size.skeletons).zip(system.left.iter().cycle()) {
        if !meter.spend(1) {
            break;
        }
        let extra =
            sampler.rng().usize(..=(round / system.left.len()).isqrt().min(MAX_EXTRA_UNFOLDINGS));
        let Some(skeleton) =
            sampler.unfold((left, &[]), &named, extra, size.max_unfoldings + left.calls.len())
        else {
            continue;
        };
        let mut aliases = skeleton.aliases();
        meter.spend(4 * aliases.len());
        sampler.rng().shuffle(&mut aliases);
        aliases.truncate(MAX_ALIASES_PER_SKELETON / (1 + skeleton.size() / CELLS_PER_ALIAS_SHARE));
        let several = (2..5).flat_map(|count| aliases.chunks_exact(count).take(2));
        for aliases in [&[][..]].into_iter().chain(aliases.chunks(1)).chain(several) {
            let state = sampler.state(&skeleton, aliases);
            let is_confirmed =
                |state: &State| meter.within(MAX_STEPS_PER_CHECK, || checker.confirms(state));
            if let Some(state) = state.filter(is_confirmed) {
                return Some(state);
            }
        }
    }
    None
}

/// Tries one model for each case of the left side, if the problem has a number that may force its
/// models to be too large for [`search`].
pub(crate) fn search_large(
    problem: &EntailmentProblem,
    theory: &Theory,
    sampler: &mut Sampler,
    checker: &Checker,
) -> Option<State> {
    let mut largest = 0;
    for formula in problem.formulas() {
        formula.walk_terms(&mut |term| largest = largest.max(term.constant.unsigned_abs()));
    }
    if largest < MIN_LARGE_NUMBER {
        return None;
    }
    let named = named_vars(problem, theory);
    let refute = |left| {
        let skeleton =
            theory.meter.share(LARGE_UNFOLDING_PERCENT, || sampler.unfold_large(left, &named))?;
        sampler.state(&skeleton, &[]).filter(|state| checker.confirms_large(state))
    };
    // An overflow here must not spoil a proof that is found later.
    without_overflow(|| theory.system.left.iter().find_map(refute)).flatten()
}

/// The goal's free variables, with the flags that the provers give them.
fn named_vars(problem: &EntailmentProblem, theory: &Theory) -> Vec<Var> {
    let free = problem.goal.free_vars().into_iter();
    free.map(|var| theory.system.kinds.mark(Owner::Goal, var)).collect()
}

/// The state, with names.
pub(crate) fn model(problem: &EntailmentProblem, state: &State) -> HeapModel {
    let kinds = Kinds::infer(problem);
    let value = |owner, index, value| {
        if kinds.is_numeric(owner, index) {
            HeapValue::Number(value)
        } else {
            HeapValue::Pointer(value)
        }
    };
    let variables = problem.goal.free_vars().into_iter().map(|var| {
        let number = state.values.get(&var).copied().unwrap_or(0);
        (problem.goal.variables[var.index()].clone(), value(Owner::Goal, var.index(), number))
    });
    let cells = state.heap.iter().map(|block| {
        let owner = Owner::Cells((block.tag, block.fields.len()));
        let fields =
            block.fields.iter().enumerate().map(|(index, &field)| value(owner, index, field));
        (block.address, fields.collect())
    });
    let mut model = HeapModel { variables: variables.collect(), cells: cells.collect() };
    model.cells.sort_by_key(|cell| cell.0);
    model
}
