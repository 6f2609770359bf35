//! Settles the open checks of a pure function that has no inputs, by running it.
//!
//! Every call of such a function does the same. So if one run returns, no run fails a check.
//!
//! A run reads the bodies of callees, so it is made only once screening has left a check open. It
//! overturns no error: a contract that is too weak for its caller is still reported.

use vera_eval::{EvalOptions, Evaluator, Invocation, Limits, SimulatedWorld, Value};
use vera_hir::{FunctionId, Hint, hints};
use vera_types::{Ty, contract, signature};

use crate::encode::Purpose;
use crate::judge::is_core;
use crate::limit::MAX_EVALUATION_FUEL;
use crate::obligation::SubjectCheck;
use crate::solve::{OutcomeReader, Task};
use crate::{CheckKind, CheckVerdict, Db, Explanation, ProofStatus, Subject, type_structure};

/// Marks as proved the checks that are left to run time, if the subject's only run passes them. Gives
/// the other functions whose bodies that rests on.
pub(crate) fn settle(
    db: &dyn Db,
    subject: Subject,
    verdicts: &mut [CheckVerdict],
) -> Vec<FunctionId> {
    let needs_run = |verdict: &CheckVerdict| is_open(verdict) && is_worth_a_run(verdict.kind);
    let function = subject.function(db).filter(|_| verdicts.iter().any(needs_run));
    let Some(function) = function.filter(|&function| has_one_run(db, function)) else {
        return Vec::new();
    };
    let Some(callees) = returning_run(db, function) else { return Vec::new() };
    for verdict in verdicts.iter_mut().filter(|verdict| is_open(verdict)) {
        verdict.status = ProofStatus::Verified;
        verdict.explanation = Explanation::default();
        verdict.limit = None;
    }
    callees.clone()
}

/// Whether the only run proves a check that would cost the solver a search and cannot be an error.
pub(crate) fn spares_solver(outcomes: &OutcomeReader, check: SubjectCheck) -> bool {
    let (db, raised) = (outcomes.db, check.raised);
    let task = Task::of(db, check.subject, Purpose::Checks);
    let function = check.subject.function(db).filter(|&function| has_one_run(db, function));
    function.is_some_and(|function| {
        !is_core(raised)
            && is_worth_a_run(raised.kind)
            && raised.goal.is_some_and(|goal| outcomes.needs_solving(task, goal))
            && returning_run(db, function).is_some()
    })
}

/// Most functions have an open overflow, which is not worth a dependency on every callee.
fn is_worth_a_run(kind: CheckKind) -> bool {
    kind.can_fail_in_a_run() && kind != CheckKind::IntOverflow
}

fn is_open(verdict: &CheckVerdict) -> bool {
    matches!(verdict.status, ProofStatus::Deferred(_) | ProofStatus::GaveUp(_))
        && verdict.kind.can_fail_in_a_run()
}

/// A closure in the result would be run later, on arguments of the caller's choice. Whether a
/// measure falls depends on the caller too.
pub(crate) fn has_one_run(db: &dyn Db, function: FunctionId) -> bool {
    let has_no_measure = contract(db, function).as_ref().is_some_and(|it| it.decreases.is_empty());
    has_no_measure
        && signature(db, function).as_ref().is_some_and(|signature| {
            signature.effects.is_pure()
                && signature.type_params.is_empty()
                && signature.params.iter().all(|param| *param == Ty::Unit)
                && !type_structure::holds_function(db, &signature.result)
        })
}

/// The other functions that the run enters. `None` if it does not return, or enters a hidden one.
#[salsa::tracked]
fn returning_run(db: &dyn Db, function: FunctionId) -> Option<Vec<FunctionId>> {
    let _span = tracing::debug_span!("only_run", function = %function.name(db)).entered();
    let args = vec![Value::Unit; signature(db, function).as_ref()?.params.len()];
    let limits = Limits { fuel: MAX_EVALUATION_FUEL, ..Limits::TRIAL };
    let options = EvalOptions { limits, ..EvalOptions::default() };
    let mut evaluator = Evaluator::new(db);
    let call = Invocation::new(function, args);
    evaluator.call(&call, &options, &mut SimulatedWorld::new(0)).result.ok()?;

    let callees: Vec<FunctionId> = evaluator.functions_run().filter(|&it| it != function).collect();
    let hints = hints(db, function);
    if hints.iter().any(|(named, hint)| *hint == Hint::Hide && callees.contains(named)) {
        return None;
    }
    Some(callees)
}
