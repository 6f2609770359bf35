//! Finds the call at which a measure is not proved to fall, and what it does there.

use std::cmp::Ordering;

use vera_eval::FailedDescent;
use vera_hir::FunctionId;
use vera_smt::Outcome;
use vera_types::cycle;

use crate::encode::{RecursiveCall, Unfolding};
use crate::replay::FailedMeasure;
use crate::solve::{LoneGoal, OutcomeReader, Task, obligations, termination};
use crate::{MeasureChange, MeasureFault};

/// A longer cycle is searched only for the function's own calls. Each member asks, so searching
/// all of it would take quadratic time.
const MAX_CYCLE_LENGTH: usize = 32;

/// The fault of the `decreases` clause at position `clause`, by the run that `failed` it if one did.
pub(crate) fn measure_fault(
    outcomes: &OutcomeReader,
    function: FunctionId,
    clause: usize,
    failed: Option<&FailedMeasure>,
) -> Option<MeasureFault> {
    let open = open_calls(outcomes, function, clause);
    let on_stack =
        open.iter().find(|(_, call)| failed.is_some_and(|run| run.call == Some(call.site)));
    // A call that keeps the measure level is a fault only if the whole cycle does.
    let may_rise =
        |(task, call): &&(Task, &RecursiveCall)| !outcomes.proves(*task, call.never_rises);
    let &(task, call) = match on_stack {
        Some(found) if may_rise(&found) => found,
        _ => open.iter().find(may_rise).or(on_stack).or(open.first())?,
    };
    // A run compares two entries of one function. On a longer cycle, several calls lie between them.
    let descent =
        failed.and_then(|run| run.descent).filter(|_| cycle(outcomes.db, function).len() == 1);
    if let Some(FailedDescent { before, after }) = descent {
        let change = match after.cmp(&before) {
            Ordering::Greater => MeasureChange::Rises,
            Ordering::Equal => MeasureChange::StaysLevel,
            Ordering::Less => MeasureChange::GoesBelowZero,
        };
        return Some(MeasureFault { call: call.site, change, values: Some((before, after)) });
    }
    let (goal, claims) = (LoneGoal::trial(call.falls?), call.claims?);
    let is_proved = |claim| *outcomes.alone(task, goal.claiming(claim)) == Outcome::Proved;
    let change = if is_proved(claims.is_lower) {
        MeasureChange::GoesBelowZero
    } else if is_proved(claims.is_no_higher) {
        MeasureChange::StaysLevel
    } else {
        MeasureChange::Rises
    };
    Some(MeasureFault { call: call.site, change, values: None })
}

/// The calls on the cycle at which the measure is not proved to fall, the function's own first.
fn open_calls<'db>(
    outcomes: &OutcomeReader<'db>,
    function: FunctionId,
    clause: usize,
) -> Vec<(Task, &'db RecursiveCall)> {
    let db = outcomes.db;
    let members = cycle(db, function);
    let others = if members.len() > MAX_CYCLE_LENGTH { &[] } else { members };
    let mut open = Vec::new();
    for &member in [function].iter().chain(others.iter().filter(|&&other| other != function)) {
        let task = termination::task(db, member, Unfolding::WithRecursive);
        let calls = obligations(db, task).recursive_calls.iter();
        let is_open =
            |call: &&RecursiveCall| call.clause == clause && !outcomes.proves(task, call.falls);
        open.extend(calls.filter(is_open).map(|call| (task, call)));
    }
    open
}
