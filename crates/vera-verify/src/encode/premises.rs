//! Makes the problems that ask whether a function's premises contradict each other.

use vera_smt::{Effort, Goal, Problem, Question};

use super::{Encoding, FactOrigin};
use crate::terms::FALSE;

/// Which facts are asked to prove falsehood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PremiseSet {
    Written,
    /// The written premises, and that the arguments are small, where a model is quick to find.
    WrittenAndSmall,
    Derived,
}

/// The facts of `whole` that `premise_set` picks, with a goal that is proved if they have no model.
pub(crate) fn premise_problem(whole: &Encoding, premise_set: PremiseSet) -> Problem {
    let last =
        if premise_set == PremiseSet::Derived { FactOrigin::Derived } else { FactOrigin::Premise };
    let (claim, effort) = match (premise_set, whole.premises.non_linear) {
        (PremiseSet::WrittenAndSmall, Some(large)) => (large, Effort::Modest),
        (PremiseSet::Written, Some(_)) => (FALSE, Effort::Full),
        (PremiseSet::Written, None) if whole.premises.core => (FALSE, Effort::Modest),
        (PremiseSet::Written | PremiseSet::WrittenAndSmall | PremiseSet::Derived, _) => {
            (FALSE, Effort::Quick)
        }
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
