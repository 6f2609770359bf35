//! Finds premises that contradict each other, under which everything is proved and nothing holds.

use vera_smt::{Effort, Goal, Outcome, Problem, Question};

use crate::encode::{Encoding, Origin, Purpose};
use crate::solve::{Aim, Task, obligations};
use crate::terms::FALSE;
use crate::{Db, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contradiction {
    /// Among the parameters' types, `requires` and `assume`.
    Written,
    /// Between those and something derived, such as a callee's `ensures`.
    Derived,
    /// The premises are non-linear, and the solver cannot tell whether anything meets them.
    Undecided,
}

pub(crate) fn contradiction(db: &dyn Db, subject: Subject) -> Option<Contradiction> {
    let checks = Task::of(db, subject, Purpose::Checks);
    let premises = &obligations(db, checks).premises;
    let ask =
        |origin: Origin| Task::new(db, subject, Aim::Consistency(origin)).outcome(db, Some(0));
    // The screen also holds checks that passed, so a check that always fails sets it off too.
    let suspect = checks.proves(db, Some(premises.screen?));
    if suspect || premises.non_linear {
        match ask(Origin::Premise) {
            Outcome::Proved if premises.core => return Some(Contradiction::Written),
            Outcome::Proved => return Some(Contradiction::Derived),
            Outcome::Unknown | Outcome::Aborted(_) if premises.core && premises.non_linear => {
                return Some(Contradiction::Undecided);
            }
            Outcome::Unknown
            | Outcome::Aborted(_)
            | Outcome::Refuted(_)
            | Outcome::OppositeProved(_) => {}
        }
    }
    (suspect && *ask(Origin::Derived) == Outcome::Proved).then_some(Contradiction::Derived)
}

/// Asks whether the facts up to `origin` prove falsehood.
pub(crate) fn problem(whole: &Encoding, origin: Origin) -> Problem {
    let facts = whole.problem.facts.iter().zip(&whole.origins);
    let facts: Vec<_> =
        facts.filter(|(_, found)| **found <= origin).map(|(fact, _)| *fact).collect();
    let effort = if whole.premises.non_linear { Effort::Full } else { Effort::Quick };
    let goal = Goal {
        facts: facts.len() as u32,
        claim: FALSE,
        question: Question::Valid,
        effort,
        observe: Vec::new(),
    };
    Problem { facts, goals: vec![goal], ..Problem::clone(&whole.problem) }
}
