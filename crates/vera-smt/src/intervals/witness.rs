//! Checks that a value for each integer and Boolean term extends to a model of the abstraction.
//!
//! In that model no function depends on an argument of another sort, and all the values of a data
//! sort that the terms reach have one constructor and the same numbers in their fields. It cannot
//! tell such values apart, so a term that compares or builds them is refused.

use rustc_hash::FxHashMap;

use super::IntervalSearch;
use super::narrow::{Ranges, Rule};
use crate::{Node, Op, Sort, SortDecl, Term};

impl IntervalSearch<'_> {
    pub(super) fn is_number(&self, term: Term) -> bool {
        matches!(self.sorted.sort(term), Sort::Int | Sort::Bool)
    }

    /// Whether [`IntervalSearch::is_model`] can judge a set of terms that holds this one.
    pub(super) fn can_witness(&self, term: Term) -> bool {
        match self.problem.node(term) {
            Node::Apply(Op::Function(_) | Op::Is { .. } | Op::Field { .. }, _) => true,
            Node::Apply(Op::Construct { .. }, _) => false,
            Node::Apply(_, operands) => {
                self.abstraction.is_uninterpreted(term)
                    || operands.iter().all(|&operand| self.is_number(operand))
            }
            Node::Bool(_)
            | Node::Int(_)
            | Node::Float(_)
            | Node::String(_)
            | Node::Variable { .. }
            | Node::Forall { .. } => true,
        }
    }

    pub(super) fn is_model(&self, ranges: &Ranges, terms: &[Term]) -> bool {
        let mut results = FxHashMap::default();
        for &term in terms.iter().filter(|&&term| self.is_number(term)) {
            let Some(value) = ranges.get(term).value() else { return false };
            let fits =
                match (Rule::of(self.problem, self.abstraction, term), self.problem.node(term)) {
                    (Some(rule), _) => ranges.evaluate(&rule).value() == Some(value),
                    (None, Node::Apply(op, operands)) => {
                        let arguments: Vec<_> =
                            operands.iter().map(|&it| ranges.get(it).value()).collect();
                        // A function must give equal results for equal arguments.
                        let first_result = *results.entry((*op, arguments)).or_insert(value);
                        first_result == value
                    }
                    (None, Node::Int(literal)) => *literal == value,
                    (None, _) => true,
                };
            if !fits {
                return false;
            }
        }
        // For each data sort, how many of its constructors were tested, and how many tests passed.
        let mut tests: FxHashMap<_, (usize, i128)> = FxHashMap::default();
        for ((op, _), passed) in results {
            if let Op::Is { sort, .. } = op {
                let counts = tests.entry(sort).or_default();
                *counts = (counts.0 + 1, counts.1 + passed);
            }
        }
        tests.into_iter().all(|(sort, (tested, passed))| {
            match &self.problem.sorts[sort.0 as usize] {
                SortDecl::Data(all) => passed == 1 || passed == 0 && tested < all.len(),
                SortDecl::Opaque => false,
            }
        })
    }
}
