//! Decides whether a call cycle terminates.
//!
//! It does if no call on it raises the measure, and the calls that may keep it level form no
//! cycle of their own. So one member's verdict rests on every member's goals.

use rustc_hash::FxHashMap;
use vera_hir::FunctionId;
use vera_types::{body, contract, cycle};

use crate::encode::Purpose;
use crate::solve::{Task, obligations};
use crate::{Db, Subject};

pub(crate) fn terminates(db: &dyn Db, function: FunctionId) -> bool {
    clause_holds(db, function, 0)
}

/// Whether it is shown to terminate with no recursive definition unfolded. Asking only this while
/// proving termination keeps the queries free of cycles.
pub(crate) fn terminates_plainly(db: &dyn Db, function: FunctionId) -> bool {
    cycle(db, function).first().is_none_or(|&first| descends(db, first, 0, false))
}

/// Whether the function's `decreases` clause at this position is true.
pub(crate) fn clause_holds(db: &dyn Db, function: FunctionId, clause: usize) -> bool {
    cycle(db, function).first().is_none_or(|&first| descends(db, first, clause, true))
}

#[salsa::tracked(returns(copy))]
fn descends(db: &dyn Db, first: FunctionId, clause: usize, unfold_recursive: bool) -> bool {
    let mut level = Vec::new();
    for &member in cycle(db, first) {
        let measured =
            contract(db, member).as_ref().is_some_and(|found| clause < found.decreases.len());
        if !measured || body(db, member).is_none() {
            return false;
        }
        let task = task(db, member, unfold_recursive);
        for edge in obligations(db, task).edges.iter().filter(|edge| edge.clause == clause) {
            if task.proves(db, edge.falls) {
                continue;
            }
            if !task.proves(db, edge.never_rises) {
                return false;
            }
            level.push((member, edge.callee));
        }
    }
    is_acyclic(&level)
}

/// The goals on one member's calls. Most measures need no recursive definition.
pub(crate) fn task(db: &dyn Db, member: FunctionId, unfold_recursive: bool) -> Task {
    let subject = Subject::of_function(db, member);
    let task = |unfold_recursive| Task::of(db, subject, Purpose::Descent { unfold_recursive });
    task(unfold_recursive && obligations(db, task(false)).withheld_definitions)
}

fn is_acyclic(edges: &[(FunctionId, FunctionId)]) -> bool {
    let mut callers: FxHashMap<FunctionId, usize> = FxHashMap::default();
    let mut callees: FxHashMap<FunctionId, Vec<FunctionId>> = FxHashMap::default();
    for &(from, to) in edges {
        *callers.entry(to).or_default() += 1;
        callees.entry(from).or_default().push(to);
    }
    let mut free: Vec<_> =
        callees.keys().filter(|from| !callers.contains_key(from)).copied().collect();
    while let Some(from) = free.pop() {
        for to in callees.remove(&from).unwrap_or_default() {
            let count = callers.entry(to).or_insert(1);
            *count -= 1;
            if *count == 0 {
                free.push(to);
            }
        }
    }
    callees.is_empty()
}
