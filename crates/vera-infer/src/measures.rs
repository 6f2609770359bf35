//! Measures for a recursive function that has no `decreases`.

use itertools::Itertools;
use vera_eval::{Check, Evaluator, Stop};
use vera_hir::FunctionId;
use vera_types::Ty;
use vera_verify::Db;

use crate::program::Program;
use crate::term::{Head, Term, Variable};
use crate::{print, samples};

/// As they would be written, the likeliest first: the gaps that its branches test, and then its parameters.
pub fn measures(db: &dyn Db, function: FunctionId) -> Vec<String> {
    let program = Program::read(db, function.module(db));
    let Some(function) = program.get(function) else { return Vec::new() };
    let gap = |low: &Term, high: &Term, extra: i64| match low.head {
        Head::Int(value) => {
            value.checked_neg().and_then(|it| it.checked_add(extra)).map(|it| high.plus(it.max(0)))
        }
        _ => Some(high.plus(extra).with("-", low)),
    };
    let gaps = function.own_calls().flat_map(|call| &call.path).flat_map(|condition| {
        match (&condition.head, &condition.args[..]) {
            (Head::Operator("<"), [low, high]) | (Head::Operator(">"), [high, low]) => {
                [gap(low, high, 0), None]
            }
            (Head::Operator("<="), [low, high]) | (Head::Operator(">="), [high, low]) => {
                [gap(low, high, 1), None]
            }
            (Head::Operator("!="), [one, other]) => [gap(one, other, 0), gap(other, one, 0)],
            _ => [None, None],
        }
    });
    let size = |param: &Variable| {
        param.number().or(matches!(param.ty.unrefined(), Ty::Data(..)).then(|| param.term()))
    };
    let terms = gaps.flatten().chain(function.params.iter().filter_map(size));
    terms
        .filter(|it| !it.free_variables().is_empty())
        .filter_map(|it| print::clause(db, function, &it))
        .unique()
        .collect()
}

/// Whether runs of the module pass the measure that `function` now has, and some of them return.
pub fn measure_falls(db: &dyn Db, function: FunctionId) -> bool {
    let program = Program::read(db, function.module(db));
    let mut evaluator = Evaluator::observing(db, [function]);
    let roots =
        program.callers(function).chain(program.get(function)).filter(|it| !it.may_be_narrowed);
    let runs = roots.flat_map(|root| samples::runs(db, &mut evaluator, root.id)).collect_vec();
    let fails_it = |stop: &Stop| matches!(stop, Stop::Failed(it) if it.site.part == vera_hir::Part::Contract(function) && it.check != Check::IntOverflow);
    runs.iter().any(|run| !run.trace.is_empty())
        && !runs.iter().any(|run| run.result.as_ref().is_err_and(fails_it))
}

/// Whether the solver shows, from the contracts as they are, that no call raises the measure.
pub fn is_measure_proved(db: &dyn Db, function: FunctionId) -> bool {
    let none = vera_verify::Candidates::new(db, Vec::new());
    let goals = vera_verify::goals_with(db, function, none);
    let mut of_calls = goals.into_iter().filter(|it| it.kind == vera_verify::CheckKind::Decreases);
    of_calls.all(|goal| vera_verify::is_proved_with(db, goal, none))
}
