//! Asks the solver why a check is not proved. Nothing here changes a status.

mod hints;
mod measure;

use vera_hir::Site;
use vera_smt::{Lanes, Outcome};
use vera_types::body;
use vera_types::core::ExprKind;

use self::hints::HintTrials;
pub(crate) use self::measure::measure_fault;
use crate::encode::{Diagnosis, Purpose};
use crate::obligation::SubjectCheck;
use crate::solve::{LoneGoal, OutcomeReader, Task, obligations};
use crate::{
    CheckKind, Counterexample, Db, Explanation, ProofStatus, Replay, SolverLimit, Subject, Unknown,
};

/// How many callees, and how many built-ins, are named.
const MAX_NAMED: usize = 3;
/// A body with more arms is not tried arm by arm.
const MAX_ARMS: usize = 32;

/// Adds to what is `known` of a check that has `status`.
pub(crate) fn explain(
    outcomes: &OutcomeReader,
    check: SubjectCheck,
    status: &ProofStatus,
    known: Explanation,
) -> Explanation {
    let is_written = matches!(
        check.raised.kind,
        CheckKind::Ensures
            | CheckKind::CallPre
            | CheckKind::Assert
            | CheckKind::RefineBind
            | CheckKind::Invariant
    );
    let conjunct = || is_written.then(|| failing_conjunct(outcomes, check)).flatten();
    let hints = HintTrials { outcomes, check };
    match status {
        ProofStatus::Violated(Some(Counterexample {
            run: Replay::Passed { weak_callee: Some(callee) },
            ..
        })) => Explanation { conjunct: conjunct(), advice: hints.reveal(&[*callee]), ..known },
        ProofStatus::Violated(_) => Explanation { conjunct: conjunct(), ..known },
        ProofStatus::Deferred(_) if known.failing_input.is_some() => {
            Explanation { conjunct: conjunct(), ..known }
        }
        // An operation's check draws no warning otherwise, so it gets only advice that is proved.
        ProofStatus::Deferred(_) if !is_written => {
            Explanation { advice: hints.complete_definition(), ..known }
        }
        ProofStatus::Deferred(_) => {
            let unknowns = unknowns(outcomes.db, check);
            let callees = unknowns.iter().filter_map(|unknown| match unknown {
                Unknown::Callee(callee) => Some(*callee),
                Unknown::UnmodelledBuiltin(_) | Unknown::PartlyModelledBuiltin(_) => None,
            });
            let callees: Vec<_> = callees.collect();
            let advice = hints.complete_definition().or_else(|| hints.reveal(&callees));
            if advice.is_some() {
                return Explanation { conjunct: conjunct(), advice, ..known };
            }
            Explanation {
                conjunct: conjunct(),
                arm: failing_arm(outcomes, check),
                unknowns: unknowns.into(),
                missing_definition: check.raised.missing_definitions.last().copied(),
                ..known
            }
        }
        // Only trials are made, since each question on the whole budget could spend it again.
        ProofStatus::GaveUp(SolverLimit::Budget) => {
            let advice = hints.hide();
            let arm = if advice.is_some() { None } else { failing_arm(outcomes, check) };
            let mut unknowns =
                if advice.is_some() { Vec::new() } else { unknowns(outcomes.db, check) };
            unknowns.retain(|unknown| matches!(unknown, Unknown::UnmodelledBuiltin(_)));
            Explanation { advice, arm, unknowns: unknowns.into(), ..known }
        }
        ProofStatus::GaveUp(_)
        | ProofStatus::SolverFailed(_)
        | ProofStatus::Verified
        | ProofStatus::Vacuous(_) => known,
    }
}

fn split_task(db: &dyn Db, check: SubjectCheck) -> Task {
    let purpose = Purpose::Explain { check: check.position, diagnosis: Diagnosis::Conjuncts };
    Task::of(db, check.subject, purpose)
}

fn failing_conjunct(outcomes: &OutcomeReader, check: SubjectCheck) -> Option<Site> {
    let task = split_task(outcomes.db, check);
    let mut conjuncts = obligations(outcomes.db, task).conjuncts.iter();
    let is_proved = |goal| {
        let outcome = if outcomes.needs_solving(task, goal) {
            outcomes.alone(task, LoneGoal::trial(goal).in_lanes(Lanes::Solving))
        } else {
            outcomes.screened(task, Some(goal))
        };
        *outcome == Outcome::Proved
    };
    conjuncts.find(|(_, goal)| !goal.is_none_or(is_proved)).map(|&(site, _)| site)
}

/// The likeliest causes among what the claim depends on. Much is known of a partly modelled
/// built-in, so one is named only if nothing else can be.
fn unknowns(db: &dyn Db, check: SubjectCheck) -> Vec<Unknown> {
    let all = &obligations(db, split_task(db, check)).unknowns;
    let first = |is_wanted: fn(&&Unknown) -> bool| all.iter().filter(is_wanted).take(MAX_NAMED);
    let mut named: Vec<Unknown> = first(|it| matches!(it, Unknown::UnmodelledBuiltin(_)))
        .chain(first(|it| matches!(it, Unknown::Callee(_))))
        .copied()
        .collect();
    if named.is_empty() && check.raised.missing_definitions.is_empty() {
        named.extend(first(|it| matches!(it, Unknown::PartlyModelledBuiltin(_))));
    }
    named
}

/// The first arm of the body for which a postcondition is not proved when that arm is tried alone.
fn failing_arm(outcomes: &OutcomeReader, check: SubjectCheck) -> Option<Site> {
    let db = outcomes.db;
    let goal = check.raised.goal.filter(|_| check.raised.kind == CheckKind::Ensures)?;
    let task = Task::of(db, check.subject, Purpose::Checks);
    let branches = &obligations(db, task).branches;
    let arms = result_arms(db, check.subject);
    if !(2..=MAX_ARMS).contains(&arms.len()) {
        return None;
    }
    arms.into_iter().find(|&arm| {
        branches.iter().filter(|(site, _)| *site == arm).any(|&(_, entered)| {
            *outcomes.alone(task, LoneGoal::trial(goal).given(entered)) != Outcome::Proved
        })
    })
}

/// The innermost branches of the `if`s and `match`es that give the subject's result, in order.
fn result_arms(db: &dyn Db, subject: Subject) -> Vec<Site> {
    let Some(body) = subject.function(db).and_then(|function| body(db, function).as_ref()) else {
        return Vec::new();
    };
    let exprs = &body.code.exprs;
    let mut arms = Vec::new();
    // Each expression that gives the result, with the branch that it ends.
    let mut pending = vec![(body.root, body.root)];
    while let Some((expr, branch)) = pending.pop() {
        match &exprs[expr].kind {
            ExprKind::Block { value, .. } => pending.push((*value, branch)),
            &ExprKind::If { then, otherwise, .. } => {
                pending.extend([(otherwise, otherwise), (then, then)]);
            }
            ExprKind::Match { arms, .. } => {
                pending.extend(arms.iter().rev().map(|arm| (arm.body, arm.body)));
            }
            _ => arms.push(exprs[branch].site),
        }
    }
    arms
}
