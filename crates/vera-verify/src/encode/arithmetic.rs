//! Integer and float arithmetic, as the machine does it.

use vera_hir::Site;
use vera_smt::{Op, Sort, Term};
use vera_types::Ty;
use vera_types::core::{ArithmeticOp, Domain, ExprId, ExprKind, Literal};

use super::facts::RuntimeCheck;
use super::{Encoder, Frame, SymbolicValue, lowest_fidelity};
use crate::obligation::{CheckKind, Fidelity};
use crate::terms::TRUE;

/// Each square is compared with this many of those before it.
const MAX_COMPARED_SQUARES: usize = 4;

impl<'db> Encoder<'db> {
    pub(super) fn arithmetic(
        &mut self,
        frame: &mut Frame<'db>,
        op: ArithmeticOp,
        domain: Domain,
        operands: [ExprId; 2],
        site: Site,
    ) -> SymbolicValue {
        let ty = if domain == Domain::Float { Ty::Float } else { Ty::Int };
        let [left, right] = operands.map(|operand| self.eval_as(frame, operand, &ty));
        let fidelity = lowest_fidelity([&left, &right]);
        if domain == Domain::Float {
            return SymbolicValue::new(
                self.float_arithmetic(op, left.term, right.term),
                ty,
                fidelity,
            );
        }
        let are_natural = is_natural(&left) && is_natural(&right);
        let term = match op {
            ArithmeticOp::Add => self.terms.add(left.term, right.term),
            ArithmeticOp::Multiply => self.product(left.term, right.term),
            ArithmeticOp::Subtract => self.terms.subtract(left.term, right.term),
            ArithmeticOp::Divide | ArithmeticOp::Remainder => {
                let divisor = &frame.code.exprs[operands[1]].kind;
                if !matches!(divisor, ExprKind::Literal(Literal::Int(1..))) {
                    self.assert_non_zero(&right, site);
                }
                self.division(op, &left, &right, site)
            }
        };
        let (may_overflow, is_natural) = match op {
            ArithmeticOp::Subtract if domain == Domain::Nat => {
                let claim = self.terms.at_most(right.term, left.term);
                self.assert_then_assume(RuntimeCheck::at(site, CheckKind::NatSub, claim, fidelity));
                // The checker's `Nat` promises nothing, so an operand may yet be negative.
                (!are_natural, true)
            }
            ArithmeticOp::Subtract => (true, false),
            ArithmeticOp::Add | ArithmeticOp::Multiply => (true, are_natural),
            ArithmeticOp::Divide | ArithmeticOp::Remainder => (false, are_natural),
        };
        if may_overflow {
            self.assert_in_range(term, fidelity, site);
        }
        SymbolicValue::new(term, if is_natural { Ty::Nat } else { Ty::Int }, fidelity)
    }

    pub(super) fn negate(&mut self, operand: &SymbolicValue, site: Site) -> SymbolicValue {
        if *operand.ty.unrefined() == Ty::Float {
            let term = self.terms.float_op(Op::FloatNegate, &[operand.term]);
            return SymbolicValue::new(term, Ty::Float, operand.fidelity);
        }
        let operand = self.coerce(operand.clone(), &Ty::Int);
        let term = self.terms.negate(operand.term);
        self.assert_in_range(term, operand.fidelity, site);
        SymbolicValue::new(term, Ty::Int, operand.fidelity)
    }

    pub(super) fn assert_in_range(&mut self, term: Term, fidelity: Fidelity, site: Site) {
        let claim = self.terms.between(i64::MIN, term, i64::MAX);
        self.assert_then_assume(RuntimeCheck::at(site, CheckKind::IntOverflow, claim, fidelity));
    }

    pub(super) fn is_non_zero(&mut self, term: Term) -> Term {
        let zero = self.terms.int(0);
        let is_zero = self.terms.same(term, zero);
        self.terms.not(is_zero)
    }

    fn assert_non_zero(&mut self, divisor: &SymbolicValue, site: Site) {
        let claim = self.is_non_zero(divisor.term);
        self.assert_then_assume(RuntimeCheck::at(
            site,
            CheckKind::DivZero,
            claim,
            divisor.fidelity,
        ));
    }

    fn division(
        &mut self,
        op: ArithmeticOp,
        left: &SymbolicValue,
        right: &SymbolicValue,
        site: Site,
    ) -> Term {
        let constant = self.terms.as_int(right.term);
        let may_be_minus_one = constant.map_or(!is_natural(right), |divisor| divisor == -1);
        if op == ArithmeticOp::Divide && may_be_minus_one && !is_natural(left) {
            let (least, minus_one) = (self.terms.int(i64::MIN), self.terms.int(-1));
            let both = [self.terms.same(left.term, least), self.terms.same(right.term, minus_one)];
            let overflows = self.terms.all(both);
            let claim = self.terms.not(overflows);
            self.assert_then_assume(RuntimeCheck::at(
                site,
                CheckKind::IntOverflow,
                claim,
                lowest_fidelity([left, right]),
            ));
        }
        let result = self.truncated(op, left.term, is_natural(left), right.term);
        match op {
            ArithmeticOp::Divide => {
                self.quotient_lemmas(left.term, right.term, result);
                self.note_mean(left.term, right.term, result);
            }
            _ => self.remainder_lemmas(left.term, is_natural(left), right.term, result),
        }
        result
    }

    /// A quotient or a remainder that truncates toward zero, where the solver's are Euclidean.
    pub(super) fn truncated(
        &mut self,
        op: ArithmeticOp,
        dividend: Term,
        is_natural: bool,
        divisor: Term,
    ) -> Term {
        let positive = if is_natural { TRUE } else { self.terms.non_negative(dividend) };
        let magnitude = self.signed(positive, dividend);
        if !self.terms.is_literal(divisor) {
            self.division_lemmas(magnitude, divisor);
        }
        let result = match op {
            ArithmeticOp::Divide => self.terms.euclidean_divide(magnitude, divisor),
            _ => self.terms.euclidean_modulo(magnitude, divisor),
        };
        self.signed(positive, result)
    }

    /// A product, with the linear truths about it that let the warm lane settle most goals.
    pub(super) fn product(&mut self, left: Term, right: Term) -> Term {
        let terms = &mut self.terms;
        let product = terms.multiply(left, right);
        if terms.is_literal(left) || terms.is_literal(right) || terms.free_variables(product) != 0 {
            return product;
        }
        let (zero, one, commuted) = (terms.int(0), terms.int(1), terms.multiply(right, left));
        let mut lemmas = vec![terms.same(product, commuted)];
        for (factor, other) in [(left, right), (right, left)] {
            let grows = [terms.less(zero, factor), terms.non_negative(other)];
            let rules = [
                (terms.same(factor, zero), terms.same(product, zero)),
                (terms.same(factor, one), terms.same(product, other)),
                (terms.all(grows), terms.at_most(other, product)),
            ];
            lemmas.extend(rules.map(|(premise, conclusion)| terms.implies(premise, conclusion)));
        }
        let lemmas = terms.all(lemmas);
        self.define(lemmas);
        if left == right {
            self.order_squares(left);
        }
        product
    }

    // 0 <= a <= b  ==>  a * a <= b * b, between this root and the latest others
    fn order_squares(&mut self, root: Term) {
        if self.square_roots.contains(&root) {
            return;
        }
        let latest =
            Vec::from_iter(self.square_roots.iter().rev().take(MAX_COMPARED_SQUARES).copied());
        for other in latest {
            for (lesser, greater) in [(root, other), (other, root)] {
                let terms = &mut self.terms;
                let ordered = [terms.non_negative(lesser), terms.at_most(lesser, greater)];
                let [low, high] = [lesser, greater].map(|it| terms.multiply(it, it));
                let (premise, conclusion) = (terms.all(ordered), terms.at_most(low, high));
                let lemma = terms.implies(premise, conclusion);
                self.define(lemma);
            }
        }
        self.square_roots.push(root);
    }

    /// `term` if `positive`, else its opposite.
    pub(super) fn signed(&mut self, positive: Term, term: Term) -> Term {
        let opposite = self.terms.negate(term);
        self.choose(Sort::Int, positive, term, opposite)
    }

    /// Linear truths about a division by a variable, which settle most goals in the warm lane.
    fn division_lemmas(&mut self, dividend: Term, divisor: Term) {
        let terms = &mut self.terms;
        let (zero, one) = (terms.int(0), terms.int(1));
        let quotient = terms.euclidean_divide(dividend, divisor);
        let rest = terms.euclidean_modulo(dividend, divisor);
        let (opposite, excess) = (terms.negate(quotient), terms.subtract(dividend, divisor));
        let size = terms.negate(divisor);
        let rules = [
            (
                vec![terms.less(zero, divisor)],
                vec![
                    terms.non_negative(quotient),
                    terms.at_most(quotient, dividend),
                    terms.in_bounds(rest, divisor),
                    terms.at_most(rest, dividend),
                ],
            ),
            (
                vec![terms.less(divisor, zero)],
                vec![
                    terms.non_negative(opposite),
                    terms.at_most(opposite, dividend),
                    terms.in_bounds(rest, size),
                ],
            ),
            (
                vec![terms.less(one, divisor), terms.less(zero, dividend)],
                vec![terms.less(quotient, dividend)],
            ),
            (
                vec![terms.less(dividend, divisor)],
                vec![terms.same(quotient, zero), terms.same(rest, dividend)],
            ),
            (
                vec![terms.in_bounds(excess, divisor)],
                vec![terms.same(quotient, one), terms.same(rest, excess)],
            ),
        ];
        let rules = rules.map(|(premises, conclusions)| {
            let (premise, conclusion) = (terms.all(premises), terms.all(conclusions));
            terms.implies(premise, conclusion)
        });
        let (natural, all) = (terms.non_negative(dividend), terms.all(rules));
        let lemma = terms.implies(natural, all);
        self.define(lemma);
    }

    fn float_arithmetic(&mut self, op: ArithmeticOp, left: Term, right: Term) -> Term {
        let op = match op {
            ArithmeticOp::Add => Op::FloatAdd,
            ArithmeticOp::Subtract => Op::FloatSubtract,
            ArithmeticOp::Multiply => Op::FloatMultiply,
            ArithmeticOp::Divide => Op::FloatDivide,
            // Rounded at each step, so it is not C's `fmod`.
            ArithmeticOp::Remainder => {
                let quotient = self.terms.float_op(Op::FloatDivide, &[left, right]);
                let whole = self.terms.float_op(Op::FloatTruncate, &[quotient]);
                let product = self.terms.float_op(Op::FloatMultiply, &[whole, right]);
                return self.terms.float_op(Op::FloatSubtract, &[left, product]);
            }
        };
        self.terms.float_op(op, &[left, right])
    }
}

fn is_natural(value: &SymbolicValue) -> bool {
    *value.ty.unrefined() == Ty::Nat
}
