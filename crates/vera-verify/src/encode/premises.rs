//! Makes the problems that ask whether a function's premises contradict each other.

use vera_smt::{Effort, Goal, Problem, Question};

use super::{Encoding, Origin};
use crate::terms::FALSE;

/// Which facts are asked to prove falsehood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ask {
    Written,
    /// The written premises, and that the arguments are small, where a model is quick to find.
    WrittenAndSmall,
    Derived,
}

/// The facts of `whole` that `ask` picks, with a goal that is proved if they have no model.
pub(crate) fn premise_problem(whole: &Encoding, ask: Ask) -> Problem {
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
