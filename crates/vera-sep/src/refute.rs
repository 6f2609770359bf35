//! Looks for a countermodel among models of the left side, smallest first.

use crate::checker::{Checker, State};
use crate::clauses::{Kinds, Owner};
use crate::formula::Problem;
use crate::model::{Model, Value};
use crate::sample::Sampler;
use crate::shape::Theory;
use crate::term::{Var, without_overflow};

/// The most aliases that are tried, one by one, on the same cells.
const ALIASES_PER_SKELETON: usize = 48;
const STEPS_PER_CHECK: u64 = 400_000;
/// [`search`] finds the countermodels that smaller numbers ask for.
const MIN_LARGE_NUMBER: u64 = 16;

/// Draws `rounds` skeletons, unfolding each at most `limit` times.
pub(crate) fn search(
    problem: &Problem,
    theory: &Theory,
    sampler: &mut Sampler,
    checker: &Checker,
    (rounds, limit): (usize, usize),
) -> Option<State> {
    let (system, meter) = (theory.system, theory.meter);
    let named = named_vars(problem, theory);
    for (round, left) in (0..rounds).zip(system.left.iter().cycle()) {
        if !meter.spend(1) {
            break;
        }
        let extra = sampler.rng().usize(..=(round / system.left.len()).isqrt().min(12));
        let Some(skeleton) = sampler.unfold((left, &[]), &named, extra, limit + left.calls.len())
        else {
            continue;
        };
        let mut aliases = skeleton.aliases();
        meter.spend(4 * aliases.len());
        sampler.rng().shuffle(&mut aliases);
        aliases.truncate(ALIASES_PER_SKELETON / (1 + skeleton.size() / 24));
        let several = (2..5).flat_map(|count| aliases.chunks_exact(count).take(2));
        for aliases in [&[][..]].into_iter().chain(aliases.chunks(1)).chain(several) {
            let state = sampler.state(&skeleton, aliases);
            let is_confirmed =
                |state: &State| meter.within(STEPS_PER_CHECK, || checker.confirms(state));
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
    problem: &Problem,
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
        let skeleton = theory.meter.share(10, || sampler.unfold_large(left, &named))?;
        sampler.state(&skeleton, &[]).filter(|state| checker.confirms_large(state))
    };
    // An overflow here must not spoil a proof that is found later.
    without_overflow(|| theory.system.left.iter().find_map(refute)).flatten()
}

/// The goal's free variables, as the provers mark them.
fn named_vars(problem: &Problem, theory: &Theory) -> Vec<Var> {
    let free = problem.goal.free_vars().into_iter();
    free.map(|var| theory.system.kinds.mark(Owner::Goal, var)).collect()
}

/// The state, with names.
pub(crate) fn model(problem: &Problem, state: &State) -> Model {
    let kinds = Kinds::infer(problem);
    let value = |owner, index, value| {
        if kinds.is_numeric(owner, index) { Value::Number(value) } else { Value::Pointer(value) }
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
    let mut model = Model { variables: variables.collect(), cells: cells.collect() };
    model.cells.sort_by_key(|cell| cell.0);
    model
}
