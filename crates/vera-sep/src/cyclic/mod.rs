//! Proves entailments between symbolic heaps with any inductive predicates.

mod derivation;
mod exchange;
mod generalize;
mod goal;
mod hypothesis;
mod moves;
mod oracle;
mod search;

use std::rc::Rc;

pub(crate) use self::derivation::Derivation;
use self::derivation::Rule;
use self::goal::Goal;
use self::oracle::Oracle;
use self::search::{Effort, Search};
use crate::checker::Checker;
use crate::clauses::Heap;
use crate::sample::Sampler;
use crate::shape::Theory;

/// Depth, retries, and the steps that one formulation of a goal may take.
const SCHEDULE: [(usize, usize, u64); 9] = [
    (2, 0, 2_000_000),
    (3, 0, 2_000_000),
    (5, 0, 4_000_000),
    (9, 0, 6_000_000),
    (3, 1, 4_000_000),
    (5, 1, 6_000_000),
    (16, 0, 8_000_000),
    (4, 3, 10_000_000),
    (8, 3, u64::MAX),
];

pub(crate) const ROUNDS: usize = SCHEDULE.len();

/// A goal that implies the one wanted, and how: the outermost step last.
#[derive(Clone)]
struct Formulation {
    goal: Goal,
    steps: Vec<(Goal, Rule, Vec<Rc<Derivation>>)>,
}

impl Formulation {
    fn then(&self, goal: Goal, rule: Rule, lemmas: Vec<Rc<Derivation>>) -> Formulation {
        let mut steps = self.steps.clone();
        steps.insert(0, (self.goal.clone(), rule, lemmas));
        Formulation { goal, steps }
    }
}

/// Works through the cases of the left side in rounds, so that the caller can look for a
/// countermodel in between.
pub(crate) struct Prover<'a> {
    theory: &'a Theory<'a>,
    search: Search<'a>,
    /// For each case that is not yet proved.
    open: Vec<Vec<Formulation>>,
    proofs: Vec<Rc<Derivation>>,
}

impl<'a> Prover<'a> {
    pub(crate) fn new(
        theory: &'a Theory<'a>,
        checker: &'a Checker<'a>,
        sampler: Sampler<'a>,
    ) -> Self {
        let right = theory.system.right.clone().unwrap_or_else(Heap::never);
        let cases = theory.system.left.iter().map(|left| Goal::new(left.clone(), right.clone()));
        let open = cases.map(|goal| vec![Formulation { goal, steps: Vec::new() }]).collect();
        let search = Search::new(theory, Oracle::new(theory, checker, sampler));
        Prover { theory, search, open, proofs: Vec::new() }
    }

    /// A proof of each case, once there is one. Later rounds try harder.
    pub(crate) fn round(&mut self, round: usize) -> Option<&[Rc<Derivation>]> {
        let (depth, retries, steps) = SCHEDULE[round];
        for mut formulations in std::mem::take(&mut self.open) {
            if round == 1 {
                formulations = self.reformulate(&formulations[0]);
            }
            let effort = Effort { depth, retries };
            match formulations.iter().find_map(|f| self.attempt(f, effort, steps)) {
                Some(proof) => self.proofs.push(proof),
                None => self.open.push(formulations),
            }
        }
        self.open.is_empty().then_some(&self.proofs)
    }

    fn attempt(
        &mut self,
        formulation: &Formulation,
        effort: Effort,
        steps: u64,
    ) -> Option<Rc<Derivation>> {
        let meter = self.theory.meter;
        let steps = steps.min(meter.remaining() / 2);
        let mut proof =
            meter.within(steps, || self.search.prove(&formulation.goal, effort)).ok()?;
        for (goal, rule, lemmas) in &formulation.steps {
            let premises = lemmas.iter().cloned().chain([proof]).collect();
            proof = self.search.conclude(goal, rule.clone(), premises);
        }
        Some(proof)
    }

    /// The most promising first.
    fn reformulate(&mut self, plain: &Formulation) -> Vec<Formulation> {
        let theory = self.theory;
        let mut goal = plain.goal.clone();
        goal.settle_left(theory);
        goal.settle_right(theory);
        let settled = if goal == plain.goal {
            plain.clone()
        } else {
            plain.then(goal, Rule::Simplify, Vec::new())
        };
        let (simplest, lemmas) = exchange::simplest(&settled.goal, &mut self.search, theory);
        let mut bases = vec![settled];
        if !lemmas.is_empty() {
            bases.insert(0, bases[0].then(simplest, Rule::Exchange, lemmas));
        }
        let conjectures =
            [generalize::by_size, generalize::by_order].map(|f| f(&bases[0].goal, theory));
        let mut formulations: Vec<_> = (conjectures.into_iter().flatten())
            .filter(|conjecture| self.search.oracle.is_plausible(conjecture))
            .map(|conjecture| bases[0].then(conjecture, Rule::Generalize, Vec::new()))
            .collect();
        formulations.extend(bases);
        formulations
    }
}
