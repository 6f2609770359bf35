//! Goals of a subject as they would be if some functions had more clauses than are written.
//!
//! No verdict rests on these. They serve a search for clauses, whose result is then verified as usual.

use rustc_hash::FxHashMap;
use vera_hir::{FunctionId, Site};
use vera_smt::Outcome;
use vera_types::cycle;

use crate::encode::{Purpose, Unfolding};
use crate::solve::{LoneGoal, OutcomeReader, Task, TaskKind, obligations, termination};
use crate::{CheckKind, CheckTarget, Db, Subject};

/// A choice of clauses to add.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct Candidates {
    /// Each function, with another of the same signature whose clauses follow its own. In order.
    pub pairs: Vec<(FunctionId, FunctionId)>,
}

/// Names a goal under any choice of candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GoalId {
    /// The function whose code raises it.
    pub function: FunctionId,
    pub kind: CheckKind,
    /// For a measure, that of the call.
    pub site: Site,
    /// For a precondition, the callee's clause.
    pub clause: Option<Site>,
    /// How many goals before it have all of those the same.
    occurrence: usize,
}

/// Those that do not hold by their form. Overflows are left out, since nearly all can happen.
pub fn goals_with(db: &dyn Db, function: FunctionId, candidates: Candidates) -> Vec<GoalId> {
    let tasks = [false, true]
        .into_iter()
        .filter_map(|of_measures| task(db, function, candidates, of_measures));
    tasks.flat_map(|task| named_goals(db, function, task)).map(|(id, _)| id).collect()
}

/// Whether the goal is proved on a small budget. One that is not raised counts as proved.
pub fn is_proved_with(db: &dyn Db, goal: GoalId, candidates: Candidates) -> bool {
    task(db, goal.function, candidates, goal.kind == CheckKind::Decreases).is_none_or(|task| {
        let position = named_goals(db, goal.function, task).into_iter().find(|(id, _)| *id == goal);
        position.is_none_or(|(_, position)| {
            *OutcomeReader::new(db).alone(task, LoneGoal::probe(position)) == Outcome::Proved
        })
    })
}

fn task(
    db: &dyn Db,
    function: FunctionId,
    candidates: Candidates,
    of_measures: bool,
) -> Option<Task> {
    if of_measures && cycle(db, function).is_empty() {
        return None;
    }
    let descent =
        || Purpose::Descent(termination::fullest_attempt(db, function, Unfolding::WithRecursive));
    let purpose = if of_measures { descent() } else { Purpose::Checks };
    Some(Task::new(
        db,
        Subject::of_function(db, function),
        TaskKind::WithCandidates(purpose, candidates),
    ))
}

fn named_goals(db: &dyn Db, function: FunctionId, task: Task) -> Vec<(GoalId, usize)> {
    let encoding = obligations(db, task);
    let checks =
        encoding.checks.iter().filter(|check| check.kind != CheckKind::IntOverflow).map(|check| {
            let clause = if let CheckTarget::Precondition { clause, .. } = check.target {
                Some(clause)
            } else {
                None
            };
            (check.kind, check.site, clause, check.goal)
        });
    // A call of another member of the cycle may keep the measure level.
    let calls = encoding
        .recursive_calls
        .iter()
        .map(|call| (CheckKind::Decreases, call.site, None, call.never_rises));
    let is_of_checks = matches!(task.kind(db), TaskKind::WithCandidates(Purpose::Checks, _));
    let mut counts = FxHashMap::default();
    let named =
        checks.filter(|_| is_of_checks).chain(calls).filter_map(|(kind, site, clause, goal)| {
            let occurrence =
                *counts.entry((kind, site, clause)).and_modify(|count| *count += 1).or_insert(0);
            Some((GoalId { function, kind, site, clause, occurrence }, goal?))
        });
    named.collect()
}
