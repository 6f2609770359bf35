//! Proves entailments between symbolic heaps with any inductive predicates, by cyclic proof search.
//!
//! The search unfolds a call on the left, folds one on the right, cancels what both sides share,
//! and applies an ancestor of the goal to a smaller heap as an induction hypothesis. `search` says
//! why that is sound. Other modules only guide it: `tester` rejects steps that look false, and
//! `exchange` and `generalize` propose goals that are easier to prove by induction.
//!
//! `vera entail --proof` prints the derivation.

mod derivation;
mod exchange;
mod generalize;
mod goal;
mod hypothesis;
mod moves;
mod search;
mod tester;

use std::rc::Rc;

pub(crate) use self::derivation::Derivation;
use self::derivation::ProofRule;
use self::goal::Sequent;
use self::search::{ProofSearch, SearchEffort};
use self::tester::ModelTester;
use crate::checker::Checker;
use crate::clauses::Heap;
use crate::sample::Sampler;
use crate::shape::Theory;

/// The limits on one round of search.
struct Round {
    depth: usize,
    retries: usize,
    /// For one formulation of a goal.
    max_steps: u64,
}

/// The first round tries each goal as it is. This one adds the formulations that imply it.
const REFORMULATION_ROUND: usize = 1;

const SCHEDULE: [Round; 9] = [
    Round { depth: 2, retries: 0, max_steps: 2_000_000 },
    Round { depth: 3, retries: 0, max_steps: 2_000_000 },
    Round { depth: 5, retries: 0, max_steps: 4_000_000 },
    Round { depth: 9, retries: 0, max_steps: 6_000_000 },
    Round { depth: 3, retries: 1, max_steps: 4_000_000 },
    Round { depth: 5, retries: 1, max_steps: 6_000_000 },
    Round { depth: 16, retries: 0, max_steps: 8_000_000 },
    Round { depth: 4, retries: 3, max_steps: 10_000_000 },
    Round { depth: 8, retries: 3, max_steps: u64::MAX },
];

pub(crate) const ROUNDS: usize = SCHEDULE.len();

/// A goal that implies the one wanted, and how: the outermost step last.
#[derive(Clone)]
struct Formulation {
    goal: Sequent,
    steps: Vec<(Sequent, ProofRule, Vec<Rc<Derivation>>)>,
}

impl Formulation {
    fn implied_by(
        &self,
        goal: Sequent,
        rule: ProofRule,
        lemmas: Vec<Rc<Derivation>>,
    ) -> Formulation {
        let mut steps = self.steps.clone();
        steps.insert(0, (self.goal.clone(), rule, lemmas));
        Formulation { goal, steps }
    }
}

/// Works through the cases of the left side in rounds, so that the caller can look for a
/// countermodel in between.
pub(crate) struct CyclicProver<'a> {
    theory: &'a Theory<'a>,
    search: ProofSearch<'a>,
    /// For each case that is not yet proved.
    open: Vec<Vec<Formulation>>,
    proofs: Vec<Rc<Derivation>>,
}

impl<'a> CyclicProver<'a> {
    pub(crate) fn new(
        theory: &'a Theory<'a>,
        checker: &'a Checker<'a>,
        sampler: Sampler<'a>,
    ) -> Self {
        let right = theory.system.right.clone().unwrap_or_else(Heap::never);
        let cases = theory.system.left.iter().map(|left| Sequent::new(left.clone(), right.clone()));
        let open = cases.map(|goal| vec![Formulation { goal, steps: Vec::new() }]).collect();
        let search = ProofSearch::new(theory, ModelTester::new(theory, checker, sampler));
        CyclicProver { theory, search, open, proofs: Vec::new() }
    }

    /// A proof of each case, once there is one. Later rounds try harder.
    pub(crate) fn round(&mut self, round: usize) -> Option<&[Rc<Derivation>]> {
        let Round { depth, retries, max_steps } = SCHEDULE[round];
        for mut formulations in std::mem::take(&mut self.open) {
            if round == REFORMULATION_ROUND {
                formulations = self.reformulate(&formulations[0]);
            }
            let effort = SearchEffort { depth, retries };
            match formulations.iter().find_map(|f| self.attempt(f, effort, max_steps)) {
                Some(proof) => self.proofs.push(proof),
                None => self.open.push(formulations),
            }
        }
        if self.open.is_empty() { Some(&self.proofs) } else { None }
    }

    fn attempt(
        &mut self,
        formulation: &Formulation,
        effort: SearchEffort,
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
        goal.simplify_left(theory);
        goal.simplify_right(theory);
        let settled = if goal == plain.goal {
            plain.clone()
        } else {
            plain.implied_by(goal, ProofRule::Simplify, Vec::new())
        };
        let (simplest, lemmas) = exchange::simplest(&settled.goal, &mut self.search, theory);
        let mut bases = vec![settled];
        if !lemmas.is_empty() {
            bases.insert(0, bases[0].implied_by(simplest, ProofRule::Exchange, lemmas));
        }
        let conjectures =
            [generalize::by_size, generalize::by_order].map(|f| f(&bases[0].goal, theory));
        let mut formulations: Vec<_> = (conjectures.into_iter().flatten())
            .filter(|conjecture| self.search.tester.is_plausible(conjecture))
            .map(|conjecture| bases[0].implied_by(conjecture, ProofRule::Generalize, Vec::new()))
            .collect();
        formulations.extend(bases);
        formulations
    }
}
