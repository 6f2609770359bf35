//! Decides whether a call cycle terminates.
//!
//! It does if no call on it raises the measure, and the calls that may keep it level form no
//! cycle of their own. So one member's verdict rests on every member's goals.

use petgraph::algo::toposort;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;
use vera_hir::FunctionId;
use vera_smt::Abort;
use vera_types::{body, contract, cycle};

use super::{OutcomeReader, Task, obligations};
use crate::encode::{
    DescentAttempt, Integers, Purpose, Sizing, Unfolding, has_children_in_collections,
};
use crate::{Db, Subject};

/// Whether termination is proved, or the abort that may have kept it from being proved.
pub(crate) type Termination = Result<bool, Abort>;

pub(crate) fn terminates(db: &dyn Db, function: FunctionId) -> Termination {
    clause_holds(db, function, 0)
}

/// Whether it is shown to terminate with no recursive definition unfolded. Asking only this while
/// proving termination keeps the queries free of cycles.
pub(crate) fn terminates_plainly(db: &dyn Db, function: FunctionId) -> Termination {
    cycle(db, function).first().map_or(Ok(true), |&first| {
        descends(db, first, 0, Unfolding::WithoutRecursive, Integers::Machine)
    })
}

/// Whether it would terminate even if no overflow could stop it.
pub(crate) fn terminates_unbounded(db: &dyn Db, function: FunctionId) -> Termination {
    cycle(db, function).first().map_or(Ok(true), |&first| {
        descends(db, first, 0, Unfolding::WithRecursive, Integers::Unbounded)
    })
}

/// Whether the function's `decreases` clause at this position is true.
pub(crate) fn clause_holds(db: &dyn Db, function: FunctionId, clause: usize) -> Termination {
    cycle(db, function).first().map_or(Ok(true), |&first| {
        descends(db, first, clause, Unfolding::WithRecursive, Integers::Machine)
    })
}

#[salsa::tracked(returns(clone))]
fn descends(
    db: &dyn Db,
    first: FunctionId,
    clause: usize,
    unfolding: Unfolding,
    integers: Integers,
) -> Termination {
    let outcomes = OutcomeReader::new(db);
    let fullest = DescentAttempt { integers, ..fullest_attempt(db, first, unfolding) };
    let attempts = [
        // Most measures need no postcondition, and their problems are smaller without.
        DescentAttempt { with_postconditions: false, ..fullest },
        fullest,
        // A value may lose a constructor while its arrays grow.
        DescentAttempt { sizing: Sizing::Shallow, ..fullest },
    ];
    if attempts.into_iter().any(|attempt| prove_descent(&outcomes, first, clause, attempt)) {
        return Ok(true);
    }
    outcomes.abort().map_or(Ok(false), Err)
}

fn prove_descent(
    outcomes: &OutcomeReader,
    first: FunctionId,
    clause: usize,
    attempt: DescentAttempt,
) -> bool {
    let db = outcomes.db;
    let members = cycle(db, first);
    let mut level = DiGraph::<(), ()>::new();
    let nodes: FxHashMap<_, _> = members.iter().map(|&it| (it, level.add_node(()))).collect();
    for &member in members {
        let measured =
            contract(db, member).as_ref().is_some_and(|found| clause < found.decreases.len());
        if !measured || body(db, member).is_none() {
            return false;
        }
        let task = task_for(db, member, attempt);
        for edge in
            obligations(db, task).recursive_calls.iter().filter(|edge| edge.clause == clause)
        {
            if outcomes.proves(task, edge.falls) {
                continue;
            }
            if !outcomes.proves(task, edge.never_rises) {
                return false;
            }
            level.add_edge(nodes[&member], nodes[&edge.callee], ());
        }
    }
    toposort(&level, None).is_ok()
}

/// The goals on one member's calls, with all that a proof of them may know.
pub(crate) fn task(db: &dyn Db, member: FunctionId, unfolding: Unfolding) -> Task {
    task_for(db, member, fullest_attempt(db, member, unfolding))
}

pub(crate) fn fullest_attempt(
    db: &dyn Db,
    member: FunctionId,
    unfolding: Unfolding,
) -> DescentAttempt {
    let sizing = cycle(db, member).first().map_or(Sizing::Shallow, |&first| sizing(db, first));
    DescentAttempt { unfolding, sizing, with_postconditions: true, integers: Integers::Machine }
}

/// The size that tells most about the measures of a cycle.
#[salsa::tracked(returns(copy))]
fn sizing(db: &dyn Db, first: FunctionId) -> Sizing {
    let contracts = cycle(db, first).iter().filter_map(|&member| contract(db, member).as_ref());
    let mut types = contracts.flat_map(|contract| {
        let components = contract.decreases.iter().flat_map(|clause| &clause.components);
        components.map(|&component| &contract.code.exprs[component].ty)
    });
    if types.any(|ty| has_children_in_collections(db, ty)) { Sizing::Deep } else { Sizing::Shallow }
}

/// The task of an attempt, without what it allows and this member has no use for.
fn task_for(db: &dyn Db, member: FunctionId, allowed: DescentAttempt) -> Task {
    let subject = Subject::of_function(db, member);
    let task = |attempt| Task::of(db, subject, Purpose::Descent(attempt));
    let mut attempt = DescentAttempt {
        unfolding: Unfolding::WithoutRecursive,
        with_postconditions: false,
        ..allowed
    };
    // A postcondition can help only a later call.
    let calls = obligations(db, task(attempt)).recursive_calls.iter();
    if calls.filter(|call| call.clause == 0).count() > 1 {
        attempt.with_postconditions = allowed.with_postconditions;
    }
    if obligations(db, task(attempt)).withheld_definitions {
        attempt.unfolding = allowed.unfolding;
    }
    task(attempt)
}
