//! Finds premises that contradict each other, under which everything is proved and nothing holds.

use vera_smt::{Effort, Goal, Outcome, Problem, Question};

use crate::Subject;
use crate::encode::{Encoding, Origin, Purpose};
use crate::solve::{Aim, Inquiry, Task, obligations};
use crate::terms::FALSE;

/// Why the proofs of a function may be vacuous.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contradiction {
    /// Among the parameters' types, `requires` and `assume`.
    Written,
    /// Between those and something derived, such as a callee's `ensures`.
    Derived,
    /// The premises are non-linear, and the solver cannot tell whether anything meets them.
    Undecided,
}

/// Which facts are asked to prove falsehood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ask {
    Written,
    /// The written premises, and that the arguments are small, where a model is quick to find.
    WrittenAndSmall,
    Derived,
}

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

pub(crate) fn problem(whole: &Encoding, ask: Ask) -> Problem {
    let last = if ask == Ask::Derived { Origin::Derived } else { Origin::Premise };
    let (claim, effort) = match (ask, whole.premises.non_linear) {
        (Ask::WrittenAndSmall, Some(large)) => (large, Effort::Modest),
        (Ask::Written, Some(_)) => (FALSE, Effort::Full),
        (Ask::Written, None) if whole.premises.core => (FALSE, Effort::Modest),
        (Ask::Written | Ask::WrittenAndSmall | Ask::Derived, _) => (FALSE, Effort::Quick),
    };
    let facts = whole.problem.facts.iter().zip(&whole.origins);
    let facts: Vec<_> =
        facts.filter(|(_, origin)| **origin <= last).map(|(fact, _)| *fact).collect();
    let goal = Goal {
        facts: facts.len() as u32,
        claim,
        question: Question::Valid,
        effort,
        observe: Vec::new(),
    };
    Problem { facts, goals: vec![goal], ..Problem::clone(&whole.problem) }
}
