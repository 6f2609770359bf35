//! The obligation that the arguments of a built-in are in its domain.
//!
//! The table of built-ins names each domain, so a built-in cannot have one and raise nothing.

use vera_hir::Site;
use vera_smt::{Op, Term};
use vera_types::{Builtin, BuiltinDomain};

use super::facts::RuntimeCheck;
use super::numbers::INT_LIMIT;
use super::{Encoder, SymbolicValue, lowest_fidelity};
use crate::obligation::{CheckKind, CheckTarget, Fidelity};

impl Encoder<'_> {
    pub(super) fn assert_domain(&mut self, builtin: Builtin, args: &[SymbolicValue], site: Site) {
        match (builtin.domain(), args) {
            (BuiltinDomain::Total, _) => {}
            // abs(n):  assert MIN <= |n| <= MAX
            (BuiltinDomain::NotLeastInt, [value]) => {
                let magnitude = self.magnitude(value.term);
                self.assert_in_range(magnitude, value.fidelity, site);
            }
            // round(x):  assert -2^63 <= x < 2^63
            // Floats near the limits are whole, so this holds for every way of rounding.
            (BuiltinDomain::FitsInt, [value]) => {
                let (low, high) = (self.terms.float(-INT_LIMIT), self.terms.float(INT_LIMIT));
                let above = self.terms.float_op(Op::FloatLessOrEqual, &[low, value.term]);
                let below = self.terms.float_op(Op::FloatLess, &[value.term, high]);
                let claim = self.terms.and(above, below);
                self.assert_float_domain(claim, value, site);
            }
            (BuiltinDomain::Printable, [value]) => self.assert_printable(value, site),
            // string_char_code(s, i):  assert 0 <= i < length(s)
            (BuiltinDomain::IndexInString, [text, index]) => {
                let length = self.byte_length(text.term);
                let claim = self.terms.in_bounds(index.term, length);
                let fidelity = lowest_fidelity(args).limited_to(self.exact_only_if_constant(text));
                let target = CheckTarget::BuiltinPrecondition(builtin);
                self.assert_then_assume(RuntimeCheck {
                    kind: CheckKind::CallPre,
                    site,
                    target,
                    claim,
                    fidelity,
                });
            }
            (
                BuiltinDomain::NotLeastInt
                | BuiltinDomain::FitsInt
                | BuiltinDomain::Printable
                | BuiltinDomain::IndexInString,
                _,
            ) => unreachable!("the table gives '{}' a domain of another arity", builtin.name()),
        }
    }

    // float_to_string(x):  assert -2^63 < x < 2^63 || is_nan(x) || is_infinite(x)
    pub(super) fn assert_printable(&mut self, value: &SymbolicValue, site: Site) {
        let terms = &mut self.terms;
        let (low, high) = (terms.float(-INT_LIMIT), terms.float(INT_LIMIT));
        let above = terms.float_op(Op::FloatLess, &[low, value.term]);
        let below = terms.float_op(Op::FloatLess, &[value.term, high]);
        let cases = [
            terms.and(above, below),
            terms.float_op(Op::FloatIsNan, &[value.term]),
            terms.float_op(Op::FloatIsInfinite, &[value.term]),
        ];
        let claim = terms.any(cases);
        self.assert_float_domain(claim, value, site);
    }

    fn assert_float_domain(&mut self, claim: Term, value: &SymbolicValue, site: Site) {
        let fidelity = value.fidelity.limited_to(self.exact_only_if_constant(value));
        self.assert_then_assume(RuntimeCheck::at(
            site,
            CheckKind::FloatToIntDomain,
            claim,
            fidelity,
        ));
    }

    /// The reference judges these domains only on constants, so only those are in the core
    /// fragment.
    fn exact_only_if_constant(&self, value: &SymbolicValue) -> Fidelity {
        if self.terms.is_literal(value.term) { Fidelity::Core } else { Fidelity::Modelled }
    }
}
