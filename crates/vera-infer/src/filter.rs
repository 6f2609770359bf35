//! Discards candidates by running them, which is far quicker than the solver.

use rustc_hash::{FxHashMap, FxHashSet};
use vera_eval::{Check, EvalOptions, Evaluator, Generator, Stop, Value};
use vera_hir::FunctionId;
use vera_types::{Ty, contract, signature};
use vera_verify::Db;

use crate::Candidate;
use crate::samples::{LIMITS, Sample, Samples, type_arguments};

/// On how many altered samples the candidates are told apart.
const ALTERED_SAMPLES: usize = 240;

/// The positions of those that type-check and hold of every sample. Of several that agree on altered
/// samples too, only the first is kept, and one that holds of all those says nothing.
pub(crate) fn plausible(
    db: &dyn Db,
    mut evaluator: Evaluator<'_>,
    candidates: &[Candidate],
    samples: &Samples,
) -> Vec<usize> {
    let _span = tracing::debug_span!("filter", candidates = candidates.len()).entered();
    let options = EvalOptions { limits: LIMITS, ..EvalOptions::default() };
    let (mut altered, mut seen) = (FxHashMap::default(), FxHashSet::default());
    let mut is_plausible = |&Candidate { function, holder, .. }: &Candidate| {
        let Some(contract) = contract(db, holder) else { return false };
        let Some(clause) = contract
            .requires
            .iter()
            .chain(&contract.ensures)
            .max_by_key(|it| contract.code.descendants(it.condition).len())
        else {
            return false;
        };
        let locals = [&contract.params[..], &[contract.result]].concat();
        let prepared = evaluator.prepare(
            &contract.code,
            clause.condition,
            &type_arguments(db, function),
            &locals,
        );
        let mut holds = |sample: &Sample| match evaluator
            .run_prepared(prepared, sample.clone(), &options)
            .result
        {
            Ok(value) => value == Value::Bool(true),
            // The sample is too large to tell.
            Err(Stop::Exhausted(_)) => true,
            Err(Stop::Failed(failure)) => failure.check == Check::IntOverflow,
            Err(_) => false,
        };
        if !samples.of(function).iter().all(&mut holds) {
            return false;
        }
        let altered =
            altered.entry(function).or_insert_with(|| alter(db, function, samples.of(function)));
        let answers = Vec::from_iter(altered.iter().map(holds));
        let is_postcondition = contract.ensures.iter().any(|it| it == clause);
        answers.contains(&false) && seen.insert((function, is_postcondition, answers))
    };
    (0..candidates.len()).filter(|&position| is_plausible(&candidates[position])).collect()
}

/// Each has one or two values changed, by a little or to any other of their types.
fn alter(db: &dyn Db, function: FunctionId, samples: &[Sample]) -> Vec<Sample> {
    let type_args = type_arguments(db, function);
    let types = signature(db, function).iter().flat_map(|it| it.params.iter().chain([&it.result]));
    let types = Vec::from_iter(types.map(|ty| ty.substitute(&type_args)));
    let (mut generator, mut random) = (Generator::new(db, 0), fastrand::Rng::with_seed(0));
    let mut altered =
        Vec::from_iter((0..ALTERED_SAMPLES).filter_map(|_| random.choice(samples).cloned()));
    for sample in &mut altered {
        for _ in 0..random.usize(1..=2) {
            let position = random.usize(..sample.len());
            let step = if random.bool() { 1 } else { -1 };
            let nudged =
                nudge(&sample[position], step, random.usize(..)).filter(|_| random.u8(..3) > 0);
            let is_in_type =
                |it: &Value| *types[position].unrefined() != Ty::Nat || it.as_int() >= Some(0);
            let value = nudged
                .filter(is_in_type)
                .or_else(|| generator.value(&types[position], random.u32(..8)));
            sample[position] = value.unwrap_or_else(|| sample[position].clone());
        }
    }
    altered
}

/// `choice` picks the part that is changed.
fn nudge(value: &Value, step: i64, choice: usize) -> Option<Value> {
    let nudge_one = |mut parts: Vec<Value>| {
        let position = choice.checked_rem(parts.len())?;
        parts[position] = nudge(&parts[position], step, choice / parts.len())?;
        Some(parts)
    };
    match value {
        Value::Int(value) => value.checked_add(step).map(Value::Int),
        Value::Bool(value) => Some(Value::Bool(!value)),
        Value::Array(array) => nudge_one(array.iter().collect()).map(Value::array),
        Value::Tuple(parts) => nudge_one(parts.fields().to_vec()).map(Value::tuple),
        _ => None,
    }
}
