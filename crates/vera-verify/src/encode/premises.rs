//! Makes the problems that ask whether a function's premises contradict each other.

use vera_hir::FunctionId;
use vera_smt::{Effort, Goal, Problem, Question};

use super::{Encoder, Encoding, FactOrigin, Purpose};
use crate::terms::FALSE;

/// Which facts are asked to prove falsehood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PremiseSet {
    Written,
    /// The written premises, and that the arguments are small, where a model is quick to find.
    WrittenAndSmall,
    /// The written premises, without the definitions that come after the last of them.
    WrittenAlone,
    Derived,
    /// The same, without what the contract of this callee promises.
    DerivedWithout(FunctionId),
}

impl Encoder<'_> {
    /// Notes that the facts from `first_fact` on come from the contract of `callee`.
    pub(super) fn note_promises(&mut self, callee: FunctionId, first_fact: usize) {
        let facts = first_fact..self.facts.count();
        if self.purpose == Purpose::Checks && !facts.is_empty() {
            self.output.premises.promises.push((callee, facts));
        }
    }
}

/// The facts of `whole` that `premise_set` picks, with a goal that is proved if they have no model.
pub(crate) fn premise_problem(whole: &Encoding, premise_set: PremiseSet) -> Problem {
    let last = match premise_set {
        PremiseSet::Written | PremiseSet::WrittenAndSmall | PremiseSet::WrittenAlone => {
            FactOrigin::Premise
        }
        PremiseSet::Derived | PremiseSet::DerivedWithout(_) => FactOrigin::Derived,
    };
    let mut is_kept: Vec<bool> = whole.origins.iter().map(|&origin| origin <= last).collect();
    if premise_set == PremiseSet::WrittenAlone {
        let last_premise = whole.origins.iter().rposition(|&origin| origin == FactOrigin::Premise);
        is_kept.truncate(last_premise.map_or(0, |position| position + 1));
    }
    for (callee, facts) in &whole.premises.promises {
        if premise_set == PremiseSet::DerivedWithout(*callee) {
            for fact in facts.clone().filter(|&fact| whole.origins[fact] == FactOrigin::Derived) {
                is_kept[fact] = false;
            }
        }
    }
    let (claim, effort) = match (premise_set, whole.premises.non_linear) {
        (PremiseSet::WrittenAndSmall, Some(large)) => (large, Effort::Modest),
        (PremiseSet::Written, Some(_)) => (FALSE, Effort::Full),
        (PremiseSet::Written, None) if whole.premises.core => (FALSE, Effort::Modest),
        (PremiseSet::Written | PremiseSet::WrittenAndSmall, _) => (FALSE, Effort::Quick),
        // These are fewer than all the facts together, which got the same effort.
        (PremiseSet::WrittenAlone | PremiseSet::Derived | PremiseSet::DerivedWithout(_), _) => {
            (FALSE, Effort::Minimal)
        }
    };
    let facts = whole.problem.facts.iter().zip(is_kept);
    let facts: Vec<_> = facts.filter(|(_, is_kept)| *is_kept).map(|(fact, _)| *fact).collect();
    let goal = Goal {
        facts: facts.len() as u32,
        claim,
        question: Question::Valid,
        effort,
        observe: Vec::new(),
    };
    let problem = Problem { facts, ..Problem::clone(&whole.problem) };
    vera_smt::isolate(&problem, &goal, None)
}
