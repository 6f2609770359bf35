//! Runs the module from its outermost functions, and keeps what each helper was given and gave.

use rustc_hash::FxHashMap;
use vera_eval::{
    EvalOptions, Evaluation, Evaluator, Invocation, Limits, Proposer, SimulatedWorld, Stop,
    TraceEvent, Value,
};
use vera_hir::FunctionId;
use vera_types::{Ty, signature};
use vera_verify::Db;

use crate::program::Program;

/// How many runs of one function are wanted, and how many inputs may be tried for them.
const RUNS: u32 = 120;
const MAX_ATTEMPTS: u32 = 1_200;
const MAX_SIZE: u32 = 12;
/// A run with many calls gives only so many, evenly spread.
const MAX_CALLS_OF_A_RUN: usize = 12;
const MAX_TRACE: usize = 2_000;
const MAX_SAMPLES: usize = 400;
pub(crate) const LIMITS: Limits = Limits { fuel: 20_000, ..Limits::TRIAL };

/// The arguments of a call, and then its result.
pub(crate) type Sample = Vec<Value>;

pub(crate) struct Samples(FxHashMap<FunctionId, Vec<Sample>>);

impl Samples {
    /// Also gives the evaluator, since no other can call the closures in the samples.
    pub(crate) fn collect<'db>(db: &'db dyn Db, program: &Program) -> (Self, Evaluator<'db>) {
        let _span = tracing::debug_span!("samples").entered();
        let mut evaluator = Evaluator::observing(db, program.helpers().map(|it| it.id));
        let mut samples = FxHashMap::<FunctionId, Vec<Sample>>::default();
        let is_worth_running =
            |id| program.helpers().any(|it| it.id == id || program.reaches(id, it.id));
        for root in program.functions().filter(|it| !it.may_be_narrowed && is_worth_running(it.id))
        {
            for run in
                runs(db, &mut evaluator, root.id).into_iter().filter(|run| run.result.is_ok())
            {
                let mut calls = FxHashMap::<FunctionId, Vec<Sample>>::default();
                for step in run.trace {
                    if let (Some(function), TraceEvent::Called(Value::Tuple(call))) =
                        (step.site.part.function(), step.event)
                    {
                        calls.entry(function).or_default().push(call.fields().to_vec());
                    }
                }
                for (function, calls) in calls {
                    samples.entry(function).or_default().extend(spread(calls, MAX_CALLS_OF_A_RUN));
                }
            }
        }
        let thinned = |(function, all): (FunctionId, Vec<Sample>)| {
            let mut distinct: Vec<Sample> = Vec::new();
            for sample in spread(all, 2 * MAX_SAMPLES) {
                if !distinct.contains(&sample) {
                    distinct.push(sample);
                }
            }
            (function, spread(distinct, MAX_SAMPLES))
        };
        (Self(samples.into_iter().map(thinned).collect()), evaluator)
    }

    pub(crate) fn of(&self, function: FunctionId) -> &[Sample] {
        self.0.get(&function).map_or(&[], Vec::as_slice)
    }
}

/// At most `count` of them, with the first and the last.
fn spread<T: Clone>(items: Vec<T>, count: usize) -> Vec<T> {
    if items.len() <= count {
        return items;
    }
    (0..count).map(|it| items[it * (items.len() - 1) / (count - 1)].clone()).collect()
}

/// `Int` has every built-in ability, so it stands for any type.
pub(crate) fn type_arguments(db: &dyn Db, function: FunctionId) -> Vec<Ty> {
    vec![Ty::Int; signature(db, function).as_ref().map_or(0, |it| it.type_params.len())]
}

/// Runs of `function` on small inputs that meet its precondition. They are the same each time.
pub(crate) fn runs(
    db: &dyn Db,
    evaluator: &mut Evaluator<'_>,
    function: FunctionId,
) -> Vec<Evaluation> {
    let type_args = type_arguments(db, function);
    let params = signature(db, function).iter().flat_map(|it| &it.params);
    let types = Vec::from_iter(params.map(|ty| ty.substitute(&type_args)));
    let has_inputs = types.iter().any(|ty| *ty != Ty::Unit);
    let options =
        EvalOptions { limits: LIMITS, check_assumptions: true, trace: MAX_TRACE, cancelled: None };
    let mut proposer = Proposer::new(db, &types, 0);
    proposer.favour_constants_of(function);

    let (mut runs, mut accepted) = (Vec::new(), Vec::new());
    for attempt in 0..if has_inputs { MAX_ATTEMPTS } else { 1 } {
        if runs.len() as u32 >= RUNS {
            break;
        }
        if attempt == MAX_ATTEMPTS / 4 && (runs.len() as u32) < RUNS / 4 {
            let solved = vera_verify::samples(db, function, &type_args).unwrap_or_default();
            proposer.give(
                solved.into_iter().map(|it| it.into_iter().take(types.len()).collect()).collect(),
            );
        }
        let mut has_type =
            |value: &Value, ty: &Ty| matches!(evaluator.has_type(value, ty, &options), Ok(true));
        let Some(mut args) = proposer.propose(attempt % (MAX_SIZE + 1), &mut has_type) else {
            continue;
        };
        // Small numbers alone meet many equations by chance.
        if attempt % 4 == 3 {
            args.iter_mut().for_each(|arg| magnify(arg, attempt));
        }
        if accepted.contains(&args) {
            continue;
        }
        let call = Invocation { type_args: type_args.clone(), ..Invocation::new(function, args) };
        let run = evaluator.call(&call, &options, &mut SimulatedWorld::new(0));
        if !matches!(run.result, Err(Stop::Rejected(_))) {
            proposer.note_accepted(&call.args);
            accepted.push(call.args);
            runs.push(run);
        }
    }
    runs
}

fn magnify(value: &mut Value, attempt: u32) {
    if let Value::Int(number) = value {
        *number = number.saturating_mul(13).saturating_add((attempt % 13).into());
    }
}
