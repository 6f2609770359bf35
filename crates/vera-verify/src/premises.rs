//! Finds premises that contradict each other, under which everything is proved and nothing holds.

use indexmap::IndexSet;
use vera_hir::FunctionId;
use vera_smt::Outcome;

use crate::encode::{PremiseSet, Purpose};
use crate::solve::{OutcomeReader, Task, TaskKind, obligations};
use crate::{Contradiction, Subject};

/// All the facts of a problem get only a minimal effort, most of which a problem with more terms
/// could spend on reading them. So its written premises are always asked about by themselves.
const MAX_TERMS_FOR_ONE_QUESTION: usize = 2_000;
/// How many callees are tried as the cause of a contradiction.
const MAX_SUSPECTED_CALLEES: usize = 8;

pub(crate) fn contradiction(outcomes: &OutcomeReader, subject: Subject) -> Option<Contradiction> {
    let db = outcomes.db;
    let checks = Task::of(db, subject, Purpose::Checks);
    let encoding = obligations(db, checks);
    let premises = &encoding.premises;
    let refute = |set: PremiseSet| {
        outcomes.outcome(Task::new(db, subject, TaskKind::Premises(set)), Some(0))
    };
    // All the facts include the checks that passed, so one that always fails contradicts them too.
    let is_large = encoding.problem.nodes.len() > MAX_TERMS_FOR_ONE_QUESTION;
    let suspect = outcomes.proves(checks, Some(premises.all_facts_goal?))
        || is_large && *refute(PremiseSet::WrittenAlone) == Outcome::Proved;
    let in_doubt = premises.non_linear.is_some()
        && !matches!(refute(PremiseSet::WrittenAndSmall), Outcome::Refuted(_));
    if suspect || in_doubt {
        match refute(PremiseSet::Written) {
            Outcome::Proved if premises.core => return Some(Contradiction::Written),
            Outcome::Proved => return Some(Contradiction::Derived),
            Outcome::Unknown | Outcome::Aborted(_) if in_doubt && premises.core => {
                return Some(Contradiction::Undecided);
            }
            Outcome::Unknown
            | Outcome::Saturated
            | Outcome::Aborted(_)
            | Outcome::Refuted(_)
            | Outcome::OppositeProved(_) => {}
        }
    }
    if suspect && *refute(PremiseSet::Derived) == Outcome::Proved {
        return Some(Contradiction::Derived);
    }
    None
}

/// A callee without whose contract a derived contradiction goes away.
pub(crate) fn contradicting_callee(
    outcomes: &OutcomeReader,
    subject: Subject,
) -> Option<FunctionId> {
    let db = outcomes.db;
    let promises = &obligations(db, Task::of(db, subject, Purpose::Checks)).premises.promises;
    let callees: IndexSet<FunctionId> = promises.iter().map(|(callee, _)| *callee).collect();
    callees.into_iter().take(MAX_SUSPECTED_CALLEES).find(|&callee| {
        let task = Task::new(db, subject, TaskKind::Premises(PremiseSet::DerivedWithout(callee)));
        *outcomes.outcome(task, Some(0)) == Outcome::Unknown
    })
}
