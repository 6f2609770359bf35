//! Keeps a choice among hundreds of cases linear for the solver.

use rustc_hash::FxHashSet;
use vera_smt::{Node, Op, Sort, Term};

use super::Encoder;
use super::symbols::Uninterpreted;
use crate::terms::TRUE;

/// The most links that are nested in one term. Z3 takes far more than linear time on a longer one.
pub(super) const MAX_CHAIN_LENGTH: usize = 32;

impl Encoder<'_> {
    /// That `path_condition` holds and the case at `position` is not taken. Now and then this gets
    /// a name, or each later case would repeat the conditions of all the earlier ones.
    pub(super) fn past_case(
        &mut self,
        path_condition: Term,
        condition: Term,
        position: usize,
    ) -> Term {
        let missed = self.terms.not(condition);
        let past = self.terms.and(path_condition, missed);
        let is_due = (position + 1).is_multiple_of(MAX_CHAIN_LENGTH);
        if is_due && !self.terms.is_literal(past) && self.terms.free_variables(past) == 0 {
            return self.named(past, Sort::Bool);
        }
        past
    }

    /// The value of the first case whose condition holds, or else `otherwise`, as a name with one
    /// fact for each case. Exactly one applies, so together they only define the name. `None` if
    /// a chain of choices serves better.
    pub(super) fn by_cases(
        &mut self,
        sort: Sort,
        cases: &[(Term, Term)],
        otherwise: Term,
    ) -> Option<Term> {
        let mut terms = cases.iter().flat_map(|&(condition, value)| [condition, value]);
        let is_ground = |term| self.terms.free_variables(term) == 0;
        // A map or a set is known by tracing the choices that it came from.
        let is_opaque = matches!(sort, Sort::Declared(_)) && self.sorts.datatype(sort).is_none();
        if cases.len() < MAX_CHAIN_LENGTH
            || sort == Sort::Bool
            || is_opaque
            || !(terms.all(is_ground) && is_ground(otherwise))
        {
            return None;
        }
        // The chain is only the key of the name, so that equal choices share one.
        let chain = cases
            .iter()
            .rev()
            .fold(otherwise, |rest, &(condition, value)| self.terms.ite(condition, value, rest));
        if !matches!(self.terms.node(chain), Node::Apply(Op::Ite, _)) {
            return Some(chain);
        }
        let name = self.symbol(Uninterpreted::Alias(chain), &[], sort);
        let exclusive = self.exclusive_cases(cases);
        let mut path_condition = TRUE;
        for (position, &(condition, value)) in cases.iter().chain([&(TRUE, otherwise)]).enumerate()
        {
            // The solver learns only one pair at a time that two constructors exclude each other.
            let taken = if position < exclusive {
                condition
            } else {
                self.terms.and(path_condition, condition)
            };
            let agrees = self.agree(sort, name, value);
            let fact = self.terms.implies(taken, agrees);
            self.define(fact);
            path_condition = self.past_case(path_condition, condition, position);
        }
        Some(name)
    }

    /// How many cases at the start test one value for different constructors, so that at most one
    /// of them applies.
    fn exclusive_cases(&self, cases: &[(Term, Term)]) -> usize {
        let mut tested = None;
        let mut constructors = FxHashSet::default();
        for (position, &(condition, _)) in cases.iter().enumerate() {
            let Some((value, constructor)) = self.first_test(condition) else { return position };
            let is_same_value = *tested.get_or_insert(value) == value;
            let is_new = constructors.insert(constructor);
            if !is_same_value || !is_new {
                return position;
            }
        }
        cases.len()
    }

    /// The value and the constructor of the test with which a conjunction starts.
    fn first_test(&self, mut condition: Term) -> Option<(Term, u32)> {
        loop {
            match self.terms.node(condition) {
                Node::Apply(Op::And, parts) => condition = *parts.first()?,
                Node::Apply(Op::Is { constructor, .. }, value) => {
                    return Some((*value.first()?, *constructor));
                }
                _ => return None,
            }
        }
    }

    /// Z3 rules out a bound by propagation, but splits on each equation of integers that is false.
    fn agree(&mut self, sort: Sort, left: Term, right: Term) -> Term {
        if sort != Sort::Int {
            return self.terms.same(left, right);
        }
        let (below, above) = (self.terms.at_most(left, right), self.terms.at_most(right, left));
        self.terms.and(below, above)
    }
}
