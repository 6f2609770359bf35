//! Finds premises that contradict each other, under which everything is proved and nothing holds.

use vera_smt::Outcome;

use crate::encode::{PremiseSet, Purpose};
use crate::solve::{OutcomeReader, Task, TaskKind, obligations};
use crate::{Contradiction, Subject};

pub(crate) fn contradiction(outcomes: &OutcomeReader, subject: Subject) -> Option<Contradiction> {
    let db = outcomes.db;
    let checks = Task::of(db, subject, Purpose::Checks);
    let premises = &obligations(db, checks).premises;
    let refute = |set: PremiseSet| {
        outcomes.outcome(Task::new(db, subject, TaskKind::Premises(set)), Some(0))
    };
    // All the facts include the checks that passed, so one that always fails contradicts them too.
    let suspect = outcomes.proves(checks, Some(premises.all_facts_goal?));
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
