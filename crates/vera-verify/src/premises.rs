//! Finds premises that contradict each other, under which everything is proved and nothing holds.

use vera_smt::Outcome;

use crate::encode::{Ask, Purpose};
use crate::solve::{Aim, Inquiry, Task, obligations};
use crate::{Contradiction, Subject};

pub(crate) fn contradiction(inquiry: &Inquiry, subject: Subject) -> Option<Contradiction> {
    let db = inquiry.db;
    let checks = Task::of(db, subject, Purpose::Checks);
    let premises = &obligations(db, checks).premises;
    let ask = |ask: Ask| inquiry.outcome(Task::new(db, subject, Aim::Premises(ask)), Some(0));
    // The screen also holds checks that passed, so a check that always fails sets it off too.
    let suspect = inquiry.proves(checks, Some(premises.screen?));
    let in_doubt =
        premises.non_linear.is_some() && !matches!(ask(Ask::WrittenAndSmall), Outcome::Refuted(_));
    if suspect || in_doubt {
        match ask(Ask::Written) {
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
    (suspect && *ask(Ask::Derived) == Outcome::Proved).then_some(Contradiction::Derived)
}
