//! Integer and float arithmetic, as the machine does it.

use vera_hir::Site;
use vera_smt::{Op, Sort, Term};
use vera_types::Ty;
use vera_types::core::{ArithmeticOp, Domain, ExprId, ExprKind, Literal};

use super::facts::Demand;
use super::{Encoder, Frame, Val, worst};
use crate::obligation::{Fidelity, Kind};
use crate::terms::TRUE;

impl<'db> Encoder<'db> {
    pub(super) fn arithmetic(
        &mut self,
        frame: &mut Frame<'db>,
        op: ArithmeticOp,
        domain: Domain,
        operands: [ExprId; 2],
        site: Site,
    ) -> Val {
        let ty = if domain == Domain::Float { Ty::Float } else { Ty::Int };
        let [left, right] = operands.map(|operand| self.eval_as(frame, operand, &ty));
        let fidelity = worst([&left, &right]);
        if domain == Domain::Float {
            return Val::new(self.float_arithmetic(op, left.term, right.term), ty, fidelity);
        }
        let mut natural = is_natural(&left) && is_natural(&right);
        let term = match op {
            ArithmeticOp::Add => self.terms.add(left.term, right.term),
            ArithmeticOp::Multiply => self.product(left.term, right.term),
            ArithmeticOp::Subtract => self.terms.subtract(left.term, right.term),
            ArithmeticOp::Divide | ArithmeticOp::Remainder => {
                let divisor = &frame.code.exprs[operands[1]].kind;
                if !matches!(divisor, ExprKind::Literal(Literal::Int(1..))) {
                    self.demand_non_zero(&right, site);
                }
                self.division(op, &left, &right, site)
            }
        };
        let may_overflow = match op {
            ArithmeticOp::Subtract if domain == Domain::Nat => {
                let claim = self.terms.at_most(right.term, left.term);
                self.demand(Demand::at(site, Kind::NatSub, claim, fidelity));
                !std::mem::replace(&mut natural, true)
            }
            ArithmeticOp::Subtract => {
                natural = false;
                true
            }
            ArithmeticOp::Add | ArithmeticOp::Multiply => true,
            ArithmeticOp::Divide | ArithmeticOp::Remainder => false,
        };
        if may_overflow {
            self.demand_in_range(term, fidelity, site);
        }
        Val::new(term, if natural { Ty::Nat } else { Ty::Int }, fidelity)
    }

    pub(super) fn negate(&mut self, operand: &Val, site: Site) -> Val {
        if *operand.ty.unrefined() == Ty::Float {
            let term = self.terms.float_op(Op::FloatNegate, &[operand.term]);
            return Val::new(term, Ty::Float, operand.fidelity);
        }
        let operand = self.fit(operand.clone(), &Ty::Int);
        let term = self.terms.negate(operand.term);
        self.demand_in_range(term, operand.fidelity, site);
        Val::new(term, Ty::Int, operand.fidelity)
    }

    pub(super) fn demand_in_range(&mut self, term: Term, fidelity: Fidelity, site: Site) {
        let claim = self.terms.between(i64::MIN, term, i64::MAX);
        self.demand(Demand::at(site, Kind::IntOverflow, claim, fidelity));
    }

    fn demand_non_zero(&mut self, divisor: &Val, site: Site) {
        let zero = self.terms.int(0);
        let is_zero = self.terms.same(divisor.term, zero);
        let claim = self.terms.not(is_zero);
        self.demand(Demand::at(site, Kind::DivZero, claim, divisor.fidelity));
    }

    /// Truncates toward zero, where the solver's division is Euclidean.
    fn division(&mut self, op: ArithmeticOp, left: &Val, right: &Val, site: Site) -> Term {
        let constant = self.terms.as_int(right.term);
        let may_be_minus_one = constant.map_or(!is_natural(right), |divisor| divisor == -1);
        if op == ArithmeticOp::Divide && may_be_minus_one && !is_natural(left) {
            let (least, minus_one) = (self.terms.int(i64::MIN), self.terms.int(-1));
            let both = [self.terms.same(left.term, least), self.terms.same(right.term, minus_one)];
            let overflows = self.terms.all(both);
            let claim = self.terms.not(overflows);
            self.demand(Demand::at(site, Kind::IntOverflow, claim, worst([left, right])));
        }
        let positive = if is_natural(left) { TRUE } else { self.terms.non_negative(left.term) };
        let magnitude = self.signed(positive, left.term);
        if constant.is_none() {
            self.division_lemmas(magnitude, right.term);
        }
        let result = match op {
            ArithmeticOp::Divide => self.terms.euclidean_divide(magnitude, right.term),
            _ => self.terms.euclidean_modulo(magnitude, right.term),
        };
        self.signed(positive, result)
    }

    /// A product, with the linear truths about it that let the quick lane settle most goals.
    fn product(&mut self, left: Term, right: Term) -> Term {
        let t = &mut self.terms;
        let product = t.multiply(left, right);
        if t.is_literal(left) || t.is_literal(right) || t.free(product) != 0 {
            return product;
        }
        let (zero, one, commuted) = (t.int(0), t.int(1), t.multiply(right, left));
        let mut lemmas = vec![t.same(product, commuted)];
        for (factor, other) in [(left, right), (right, left)] {
            let grows = [t.less(zero, factor), t.non_negative(other)];
            let rules = [
                (t.same(factor, zero), t.same(product, zero)),
                (t.same(factor, one), t.same(product, other)),
                (t.all(grows), t.at_most(other, product)),
            ];
            lemmas.extend(rules.map(|(premise, conclusion)| t.implies(premise, conclusion)));
        }
        let lemmas = t.all(lemmas);
        self.define(lemmas);
        product
    }

    /// `term` if `positive`, else its opposite.
    pub(super) fn signed(&mut self, positive: Term, term: Term) -> Term {
        let opposite = self.terms.negate(term);
        self.choose(Sort::Int, positive, term, opposite)
    }

    /// Linear truths about a division by a variable, which settle most goals in the quick lane.
    fn division_lemmas(&mut self, dividend: Term, divisor: Term) {
        let t = &mut self.terms;
        let (zero, one) = (t.int(0), t.int(1));
        let quotient = t.euclidean_divide(dividend, divisor);
        let rest = t.euclidean_modulo(dividend, divisor);
        let (opposite, excess) = (t.negate(quotient), t.subtract(dividend, divisor));
        let size = t.negate(divisor);
        let rules = [
            (
                vec![t.less(zero, divisor)],
                vec![
                    t.non_negative(quotient),
                    t.at_most(quotient, dividend),
                    t.in_bounds(rest, divisor),
                    t.at_most(rest, dividend),
                ],
            ),
            (
                vec![t.less(divisor, zero)],
                vec![
                    t.non_negative(opposite),
                    t.at_most(opposite, dividend),
                    t.in_bounds(rest, size),
                ],
            ),
            (vec![t.less(one, divisor), t.less(zero, dividend)], vec![t.less(quotient, dividend)]),
            (vec![t.less(dividend, divisor)], vec![t.same(quotient, zero), t.same(rest, dividend)]),
            (vec![t.in_bounds(excess, divisor)], vec![t.same(quotient, one), t.same(rest, excess)]),
        ];
        let rules = rules.map(|(premises, conclusions)| {
            let (premise, conclusion) = (t.all(premises), t.all(conclusions));
            t.implies(premise, conclusion)
        });
        let (natural, all) = (t.non_negative(dividend), t.all(rules));
        let lemma = t.implies(natural, all);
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

fn is_natural(value: &Val) -> bool {
    *value.ty.unrefined() == Ty::Nat
}
