//! Carries bounds across the conversions between integers and floats.
//!
//! The solver is too slow to be told what a conversion does. But each one keeps order, so a value
//! on one side of a constant stays on that side of the converted constant.

use vera_smt::{Node, Op, Term};

use super::numbers::INT_LIMIT;
use super::{Encoder, FactOrigin};

/// How many of the latest constants are tried as bounds.
const MAX_BOUNDS: usize = 6;
/// How many of the latest terms are searched for them.
const MAX_SEARCHED_TERMS: usize = 400;

impl Encoder<'_> {
    // For zero and each recent constant c:  x <= c ==> r <= round(c), and likewise for <, >= and >
    pub(super) fn bound_rounded(&mut self, value: Term, result: Term, round: fn(f64) -> f64) {
        let recent = self.recent_nodes().filter_map(|node| match node {
            Node::Float(bits) => Some(f64::from_bits(*bits)),
            _ => None,
        });
        let recent = recent.filter(|bound| *bound != 0.0 && bound.abs() < INT_LIMIT);
        let bounds: Vec<f64> = recent.take(MAX_BOUNDS).chain([0.0]).collect();
        for bound in bounds {
            let constant = self.terms.float(bound);
            let cases = [
                (Op::FloatLessOrEqual, bound, bound),
                (Op::FloatLess, bound.next_down(), bound.next_up()),
            ];
            for (op, greatest_below, least_above) in cases {
                let below = self.terms.float_op(op, &[value, constant]);
                let above = self.terms.float_op(op, &[constant, value]);
                let [most, least] =
                    [greatest_below, least_above].map(|edge| self.terms.int(round(edge) as i64));
                let bounded = [self.terms.at_most(result, most), self.terms.at_most(least, result)];
                self.assume_each_implies([below, above], bounded);
            }
        }
    }

    // For each constant c that was compared of late:  n <= c ==> r <= float(c), and likewise for >=
    pub(super) fn bound_converted(&mut self, value: Term, result: Term) {
        let compared = self.recent_nodes().flat_map(|node| match node {
            Node::Apply(Op::Less | Op::LessOrEqual, operands) => &operands[..],
            _ => &[],
        });
        let mut bounds = Vec::new();
        for bound in compared.filter_map(|&operand| self.terms.as_int(operand)) {
            // The signs and the range of an `Int` are stated with the conversion itself.
            let is_telling = (2..i128::from(i64::MAX)).contains(&bound.abs());
            if is_telling && !bounds.contains(&bound) && bounds.len() < MAX_BOUNDS {
                bounds.push(bound);
            }
        }
        for bound in bounds {
            let (constant, converted) = (self.terms.int(bound), self.terms.float(bound as f64));
            let sides = [self.terms.at_most(value, constant), self.terms.at_most(constant, value)];
            let bounded = [[result, converted], [converted, result]]
                .map(|operands| self.terms.float_op(Op::FloatLessOrEqual, &operands));
            self.assume_each_implies(sides, bounded);
        }
    }

    /// The latest first.
    fn recent_nodes(&self) -> impl Iterator<Item = &Node> {
        self.terms.nodes.iter().rev().take(MAX_SEARCHED_TERMS)
    }

    fn assume_each_implies(&mut self, premises: [Term; 2], conclusions: [Term; 2]) {
        for (premise, conclusion) in premises.into_iter().zip(conclusions) {
            let fact = self.terms.implies(premise, conclusion);
            self.assume(fact, FactOrigin::Derived);
        }
    }
}
