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
use crate::encode::{Purpose, Unfolding};
use crate::{Db, Subject};

/// Whether termination is proved, or the abort that may have kept it from being proved.
pub(crate) type Termination = Result<bool, Abort>;

pub(crate) fn terminates(db: &dyn Db, function: FunctionId) -> Termination {
    clause_holds(db, function, 0)
}

/// Whether it is shown to terminate with no recursive definition unfolded. Asking only this while
/// proving termination keeps the queries free of cycles.
pub(crate) fn terminates_plainly(db: &dyn Db, function: FunctionId) -> Termination {
    cycle(db, function)
        .first()
        .map_or(Ok(true), |&first| descends(db, first, 0, Unfolding::WithoutRecursive))
}

/// Whether the function's `decreases` clause at this position is true.
pub(crate) fn clause_holds(db: &dyn Db, function: FunctionId, clause: usize) -> Termination {
    cycle(db, function)
        .first()
        .map_or(Ok(true), |&first| descends(db, first, clause, Unfolding::WithRecursive))
}

#[salsa::tracked(returns(clone))]
fn descends(db: &dyn Db, first: FunctionId, clause: usize, unfolding: Unfolding) -> Termination {
    let outcomes = OutcomeReader::new(db);
    if prove_descent(&outcomes, first, clause, unfolding) {
        return Ok(true);
    }
    outcomes.abort().map_or(Ok(false), Err)
}

fn prove_descent(
    outcomes: &OutcomeReader,
    first: FunctionId,
    clause: usize,
    unfolding: Unfolding,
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
        let task = task(db, member, unfolding);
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

/// The goals on one member's calls. Most measures need no recursive definition.
pub(crate) fn task(db: &dyn Db, member: FunctionId, unfolding: Unfolding) -> Task {
    let subject = Subject::of_function(db, member);
    let task = |unfolding| Task::of(db, subject, Purpose::Descent(unfolding));
    let plain = task(Unfolding::WithoutRecursive);
    if unfolding == Unfolding::WithRecursive && obligations(db, plain).withheld_definitions {
        return task(Unfolding::WithRecursive);
    }
    plain
}
