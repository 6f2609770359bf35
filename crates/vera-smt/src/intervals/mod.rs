//! The interval lane: screens easy goals without Z3, by the range of values that each term can
//! take.
//!
//! It sees the abstraction, as the warm lane does, and also the bounds of products and of float
//! arithmetic. It assumes the facts and the negation of the claim, and splits into cases. The goal
//! is valid if each case narrows some term to an empty range, or has linear comparisons that
//! contradict each other. It is invalid once a model is checked.
//!
//! `vera verify --cache verify` also sends each goal that is decided here to Z3, and reports any
//! difference.

mod elimination;
mod floats;
mod linear;
mod narrow;
mod range;
mod witness;

use vera_smt_ir::{Abstraction, Screening, Validity};

use self::narrow::{Conflict, Ranges, Rule};
use self::range::Range;
use crate::screening::settle;
use crate::sorts::TermSorts;
use crate::{Goal, Lanes, Node, Op, Outcome, Problem, Term};

// A round visits every term, so these limits keep a failure cheaper than asking Z3.

/// A larger problem gets a search for its first goal only.
const MAX_TERMS: usize = 2000;
const MAX_ROUNDS_PER_PROBLEM: usize = 400;
const MAX_ROUNDS_PER_CLAIM: usize = 100;
/// The same where a search is unlikely to spare Z3: once an earlier claim needs it anyway, and in a
/// problem about data, of which ranges say little, that has more than `MAX_TERMS_WITH_DATA`.
const MAX_ROUNDS_PER_UNLIKELY_CLAIM: usize = 12;
const MAX_TERMS_WITH_DATA: usize = 500;
/// Narrowing can creep along a cycle of inequalities, one value a round.
const MAX_ROUNDS_IN_A_ROW: usize = 6;

/// The search among the goals of one well-sorted problem.
pub(crate) struct IntervalSearch<'a> {
    problem: &'a Problem,
    abstraction: &'a Abstraction,
    sorted: &'a TermSorts,
    rules: Vec<Rule<'a>>,
    /// What follows from the first `facts` facts.
    known: Result<Ranges, Conflict>,
    facts: usize,
    /// The rounds of narrowing so far.
    spent: usize,
    /// The value of `spent` at which the current claim is given up.
    allowed: usize,
    is_z3_likely_needed: bool,
    /// Z3 is so slow on floats that a search is always worth its cost.
    has_floats: bool,
}

impl<'a> IntervalSearch<'a> {
    pub(crate) fn new(
        problem: &'a Problem,
        sorted: &'a TermSorts,
        abstraction: &'a Abstraction,
    ) -> IntervalSearch<'a> {
        let terms = (0..problem.nodes.len() as u32).map(Term);
        let has_data = !problem.sorts.is_empty();
        IntervalSearch {
            rules: terms.filter_map(|term| Rule::of(problem, abstraction, term)).collect(),
            known: Ok(Ranges::new(problem, sorted)),
            facts: 0,
            spent: 0,
            allowed: 0,
            is_z3_likely_needed: has_data && problem.nodes.len() > MAX_TERMS_WITH_DATA,
            has_floats: problem.nodes.iter().any(|node| matches!(node, Node::Float(_))),
            problem,
            abstraction,
            sorted,
        }
    }

    /// The outcome of `goal`, if ranges decide it. Goals must come in the problem's order.
    pub(crate) fn decide(&mut self, goal: &Goal, lanes: Lanes) -> Option<Outcome> {
        let _span = tracing::debug_span!("interval_lane", claim = goal.claim.0).entered();
        settle(goal, self.screen(goal)?, self.abstraction.is_exact(goal), lanes)
    }

    fn screen(&mut self, goal: &Goal) -> Option<Screening> {
        let facts = self.problem.facts_of(goal);
        let added = facts.get(self.facts..)?;
        // The facts of an earlier goal often settle a later one, at no cost.
        if self.known.as_ref().is_ok_and(|known| known.get(goal.claim) == Range::TRUE) {
            return Some(Screening { claim: Validity::Valid, opposite: None });
        }
        // Whatever ranges can prove from a contradiction, they must also be able to report.
        let seeks_contradiction = self.problem.claims_falsehood(goal);
        let max_spent =
            if self.problem.nodes.len() > MAX_TERMS { 1 } else { MAX_ROUNDS_PER_PROBLEM };
        if self.spent >= max_spent && !seeks_contradiction {
            return None;
        }
        self.facts = facts.len();
        if !added.is_empty() {
            let known = std::mem::replace(&mut self.known, Err(Conflict));
            self.known = known.and_then(|known| self.assuming(known, added, Range::TRUE));
        }
        let is_brief = self.is_z3_likely_needed && !self.has_floats && !seeks_contradiction;
        let rounds = if is_brief { MAX_ROUNDS_PER_UNLIKELY_CLAIM } else { MAX_ROUNDS_PER_CLAIM };
        let claim = self.validity(facts, goal.claim, rounds);
        self.is_z3_likely_needed |= claim.is_none();
        let claim = claim?;
        let opposite = match goal.opposite() {
            Some(opposite) if claim == Validity::Invalid => {
                Some(self.validity(facts, opposite, rounds)?)
            }
            Some(_) | None => None,
        };
        Some(Screening { claim, opposite })
    }

    fn validity(&mut self, facts: &[Term], claim: Term, rounds: usize) -> Option<Validity> {
        let Ok(known) = self.known.as_ref().cloned() else { return Some(Validity::Valid) };
        self.allowed = self.spent + rounds;
        let Ok(negated) = self.assuming(known, &[claim], Range::FALSE) else {
            return Some(Validity::Valid);
        };
        let terms = self.problem.terms_under(facts.iter().copied().chain([claim]), |_| true);
        let can_check_model = terms.iter().all(|&term| self.can_witness(term));
        let mut cases = vec![negated];
        while let Some(case) = cases.pop() {
            if self.spent >= self.allowed {
                return None;
            }
            let Some(open) = self.open_condition(&case, &terms) else {
                if self.is_refuted_linearly(&case, &terms) {
                    continue;
                }
                let is_refuted = can_check_model && self.has_model(case, &terms);
                return if is_refuted { Some(Validity::Invalid) } else { None };
            };
            for truth in [Range::FALSE, Range::TRUE] {
                cases.extend(self.assuming(case.clone(), &[open], truth));
            }
        }
        Some(Validity::Valid)
    }

    fn assuming(
        &mut self,
        mut ranges: Ranges,
        terms: &[Term],
        range: Range,
    ) -> Result<Ranges, Conflict> {
        terms.iter().try_for_each(|&term| ranges.assume(term, range))?;
        for _ in 0..MAX_ROUNDS_IN_A_ROW {
            self.spent += 1;
            let changed = ranges.round(&self.rules)?;
            if !changed {
                break;
            }
        }
        Ok(ranges)
    }

    /// A Boolean to split on, as near the claim as may be. Any choice would be sound.
    fn open_condition(&self, ranges: &Ranges, terms: &[Term]) -> Option<Term> {
        terms.iter().rev().find_map(|&term| {
            let Node::Apply(op, operands) = self.problem.node(term) else { return None };
            let own = ranges.get(term);
            let unmet = |operand: &Term| ranges.get(*operand) != own;
            let candidates = match (op, own) {
                (Op::Ite, _) => operands.get(..1)?,
                (Op::Implies, Range::TRUE) if operands.last().is_some_and(unmet) => {
                    operands.get(..1)?
                }
                (Op::And, Range::FALSE) | (Op::Or, Range::TRUE) if operands.iter().all(unmet) => {
                    operands
                }
                _ => return None,
            };

            candidates.iter().copied().find(|&it| ranges.get(it) == Range::EITHER)
        })
    }

    /// The range of `term`, narrowed to suit the other calls of its function. Their arguments will
    /// often be equal, and their results must then be too. Any choice would be sound.
    fn shared_range(&self, ranges: &Ranges, term: Term, terms: &[Term]) -> Range {
        let function = |term: Term| match self.problem.node(term) {
            Node::Apply(Op::Function(function), arguments) if !arguments.is_empty() => {
                Some(function)
            }
            _ => None,
        };
        let own = ranges.get(term);
        let Some(called) = function(term) else { return own };
        let calls = terms.iter().filter(|&&other| function(other) == Some(called));
        calls.fold(own, |shared, &call| shared.meet(ranges.get(call)).unwrap_or(shared))
    }

    /// Gives each number in turn the value nearest zero that is left to it.
    fn has_model(&mut self, mut ranges: Ranges, terms: &[Term]) -> bool {
        for &term in terms {
            let range = ranges.get(term);
            if !self.is_number(term) || range.value().is_some() {
                continue;
            }
            let value = self.shared_range(&ranges, term, terms).nearest_zero();
            let mut narrowing = ranges.assume(term, Range::of(value)).map(|()| true);
            while matches!(narrowing, Ok(true)) && self.spent < self.allowed {
                self.spent += 1;
                narrowing = ranges.round(&self.rules);
            }
            if !matches!(narrowing, Ok(false)) {
                return false;
            }
        }
        self.is_model(&ranges, terms)
    }
}
