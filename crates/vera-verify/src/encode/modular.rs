//! Modular arithmetic, which the solver seldom finds by itself once a modulus is a variable.
//!
//! Where a dividend is congruent to a simpler one, a lemma ties their two remainders together. So
//! `(a % n + b % n) % n` meets `(a + b) % n` with no non-linear reasoning. Every lemma is a truth
//! of arithmetic, and states the conditions that it needs.

use rustc_hash::FxHashMap;
use vera_smt::{Node, Op, Term};
use vera_types::core::ArithmeticOp;

use super::Encoder;
use crate::terms::{FALSE, TRUE};

/// How many terms of one dividend are looked at.
const MAX_VISITED_TERMS: u32 = 64;

#[derive(Default)]
pub(super) struct Modular {
    /// The dividend and the divisor of each remainder.
    remainders: FxHashMap<Term, (Term, Term)>,
    congruences: FxHashMap<Term, Vec<Congruence>>,
}

/// That a term differs from `other` by a multiple of `modulus`, if `condition` holds.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Congruence {
    other: Term,
    /// `None` if the two are equal.
    modulus: Option<Term>,
    condition: Term,
}

/// The search for a simpler dividend.
struct Reduction {
    divisor: Term,
    /// Whether it may use congruences that do not always hold.
    may_assume: bool,
    conditions: Vec<Term>,
    /// The terms that are being replaced, none of which is replaced again within itself.
    open: Vec<Term>,
    visited: u32,
}

impl Encoder<'_> {
    /// Notes that `remainder` is `dividend % divisor`, and ties it to simpler remainders.
    ///
    /// If the dividend `is_natural`, the remainder is the solver's own. It is then wrong in sign on
    /// the paths where the dividend is negative, and a lemma holds on those too.
    pub(super) fn remainder_lemmas(
        &mut self,
        dividend: Term,
        is_natural: bool,
        divisor: Term,
        remainder: Term,
    ) {
        if self.terms.free_variables(remainder) != 0 || self.terms.is_literal(remainder) {
            return;
        }
        let is_new = self.modular.remainders.insert(remainder, (dividend, divisor)).is_none();
        if is_new {
            let always = Congruence { other: dividend, modulus: Some(divisor), condition: TRUE };
            self.note_congruence(remainder, always);
        }
        // The solver decides a linear dividend over a constant by itself.
        if self.terms.is_literal(divisor) && !self.has_product(dividend) {
            return;
        }
        for may_assume in [false, true] {
            let conditions = vec![self.is_non_zero(divisor)];
            let mut reduction =
                Reduction { divisor, may_assume, conditions, open: Vec::new(), visited: 0 };
            let simpler = self.reduce(dividend, &mut reduction);
            if simpler != dividend {
                let premise = self.terms.all(reduction.conditions);
                let agree =
                    self.remainders_agree((dividend, remainder), is_natural, simpler, divisor);
                let lemma = self.terms.implies(premise, agree);
                self.define(lemma);
            }
        }
    }

    // (k * d + r) / d  is  k + r / d, if d > 0 and neither dividend is negative
    // (k * d) / d  is  k, if d != 0
    pub(super) fn quotient_lemmas(&mut self, dividend: Term, divisor: Term, quotient: Term) {
        if self.terms.free_variables(quotient) != 0
            || self.terms.is_literal(divisor)
            || !self.has_product(dividend)
        {
            return;
        }
        let zero = self.terms.int(0);
        let (multiple, rest) = self.split_multiple(dividend, divisor, &mut 0);
        if multiple == zero {
            return;
        }
        let (condition, other) = if rest == zero {
            (self.is_non_zero(divisor), multiple)
        } else {
            let signs = [
                self.terms.less(zero, divisor),
                self.terms.non_negative(dividend),
                self.terms.non_negative(rest),
            ];
            let smaller = self.truncated(ArithmeticOp::Divide, rest, false, divisor);
            (self.terms.all(signs), self.terms.add(multiple, smaller))
        };
        let equal = self.terms.same(quotient, other);
        let lemma = self.terms.implies(condition, equal);
        self.define(lemma);
        self.note_congruence(quotient, Congruence { other, modulus: None, condition });
    }

    /// Notes what `left == right` would say of a dividend, if one side is a remainder.
    pub(super) fn note_equation(&mut self, left: Term, right: Term) {
        let known = |term| self.modular.remainders.get(&term).copied();
        let ((dividend, divisor), other) = match (known(left), known(right)) {
            (Some(remainder), _) => (remainder, right),
            (None, Some(remainder)) => (remainder, left),
            (None, None) => return,
        };
        if self.terms.free_variables(other) != 0 {
            return;
        }
        // A constant or a second remainder is simpler than the dividend. Anything else is a name
        // for the remainder, such as the result of a call.
        let is_simpler = self.terms.is_literal(other) || known(other).is_some();
        let (term, other) = if is_simpler { (dividend, other) } else { (other, dividend) };
        let condition = self.terms.same(left, right);
        self.note_congruence(term, Congruence { other, modulus: Some(divisor), condition });
    }

    fn note_congruence(&mut self, term: Term, congruence: Congruence) {
        let known = self.modular.congruences.entry(term).or_default();
        if !known.contains(&congruence) {
            known.push(congruence);
        }
    }

    /// What two congruent dividends have in common. A remainder takes the sign of its dividend.
    fn remainders_agree(
        &mut self,
        (dividend, remainder): (Term, Term),
        is_natural: bool,
        simpler: Term,
        divisor: Term,
    ) -> Term {
        let zero = self.terms.int(0);
        if simpler == zero {
            return self.terms.same(remainder, zero);
        }
        let other = self.truncated(ArithmeticOp::Remainder, simpler, false, divisor);
        let terms = &mut self.terms;
        let above = [terms.non_negative(dividend), terms.non_negative(simpler)];
        let below = [terms.at_most(dividend, zero), terms.at_most(simpler, zero)];
        let cases = [
            terms.all(above),
            if is_natural { FALSE } else { terms.all(below) },
            terms.same(remainder, zero),
            terms.same(other, zero),
        ];
        let (applies, equal) = (terms.any(cases), terms.same(remainder, other));
        terms.implies(applies, equal)
    }

    /// A term that is congruent to `term` under the conditions that `reduction` gains.
    fn reduce(&mut self, term: Term, reduction: &mut Reduction) -> Term {
        reduction.visited += 1;
        if term == reduction.divisor {
            return self.terms.int(0);
        }
        if reduction.visited > MAX_VISITED_TERMS || self.terms.is_literal(term) {
            return term;
        }
        if let Some(other) = self.replacement(term, reduction) {
            reduction.open.push(term);
            let reduced = self.reduce(other, reduction);
            reduction.open.pop();
            return reduced;
        }
        let Some((op, operands)) = self.ring_operation(term) else { return term };
        let reduced = operands.map(|operand| self.reduce(operand, reduction));
        if reduced == operands { term } else { self.rebuild(op, reduced) }
    }

    /// The other side of a congruence that applies to `term`, the latest for this divisor first.
    fn replacement(&mut self, term: Term, reduction: &mut Reduction) -> Option<Term> {
        if reduction.open.contains(&term) {
            return None;
        }
        let divisor = reduction.divisor;
        let is_direct = |known: &Congruence| known.modulus.is_none_or(|it| it == divisor);
        let usable = self.modular.congruences.get(&term)?.iter().filter(|known| {
            let always_applies = known.condition == TRUE && is_direct(known);
            (reduction.may_assume || always_applies) && !reduction.open.contains(&known.other)
        });
        let chosen = *usable.max_by_key(|known| is_direct(known))?;
        if let Some(modulus) = chosen.modulus.filter(|_| !is_direct(&chosen)) {
            let divides = self.is_multiple(modulus, divisor);
            if divides == FALSE {
                return None;
            }
            let is_defined = self.is_non_zero(modulus);
            reduction.conditions.extend([is_defined, divides]);
        }
        reduction.conditions.push(chosen.condition);
        Some(chosen.other)
    }

    /// That `term` is a multiple of `divisor`, which is not zero.
    fn is_multiple(&mut self, term: Term, divisor: Term) -> Term {
        let zero = self.terms.int(0);
        if self.split_multiple(term, divisor, &mut 0).1 == zero {
            return TRUE;
        }
        let remainder = self.truncated(ArithmeticOp::Remainder, term, false, divisor);
        self.terms.same(remainder, zero)
    }

    /// The `k` and `r` for which `term` is `k * divisor + r` by its form.
    fn split_multiple(&mut self, term: Term, divisor: Term, visited: &mut u32) -> (Term, Term) {
        let zero = self.terms.int(0);
        *visited += 1;
        if term == divisor {
            return (self.terms.int(1), zero);
        }
        let operation = self.ring_operation(term).filter(|_| *visited <= MAX_VISITED_TERMS);
        let Some((op, [left, right])) = operation else { return (zero, term) };
        let [first, second] = [left, right].map(|it| self.split_multiple(it, divisor, visited));
        match op {
            Op::Multiply if first.1 == zero => (self.rebuild(op, [first.0, right]), zero),
            Op::Multiply if second.1 == zero => (self.rebuild(op, [left, second.0]), zero),
            Op::Multiply => (zero, term),
            _ => (self.rebuild(op, [first.0, second.0]), self.rebuild(op, [first.1, second.1])),
        }
    }

    /// Whether unknowns are multiplied together among the sums and products at the top of `term`.
    fn has_product(&self, term: Term) -> bool {
        let mut pending = vec![term];
        for _ in 0..MAX_VISITED_TERMS {
            let Some(term) = pending.pop() else { break };
            let Some((op, operands)) = self.ring_operation(term) else { continue };
            if op == Op::Multiply && operands.iter().all(|&it| !self.terms.is_literal(it)) {
                return true;
            }
            pending.extend(operands);
        }
        false
    }

    /// The operator and operands of a sum, a difference or a product.
    fn ring_operation(&self, term: Term) -> Option<(Op, [Term; 2])> {
        match self.terms.node(term) {
            Node::Apply(op @ (Op::Add | Op::Subtract | Op::Multiply), operands) => {
                Some((*op, operands[..].try_into().ok()?))
            }
            _ => None,
        }
    }

    /// The inverse of [`Self::ring_operation`].
    fn rebuild(&mut self, op: Op, [left, right]: [Term; 2]) -> Term {
        match (op, self.terms.as_int(left), self.terms.as_int(right)) {
            (Op::Add, ..) => self.terms.add(left, right),
            (Op::Subtract, ..) => self.terms.subtract(left, right),
            (_, Some(0), _) | (_, _, Some(1)) => left,
            (_, _, Some(0)) | (_, Some(1), _) => right,
            _ => self.product(left, right),
        }
    }
}
