//! The built-ins on integers and floats.

use vera_smt::{Op, Sort, Term};
use vera_types::{Builtin, Ty};

use super::symbols::Uninterpreted;
use super::{Encoder, FactOrigin, SymbolicValue, lowest_fidelity};
use crate::obligation::Fidelity;

/// 2^63, the first float above every `Int`.
pub(super) const INT_LIMIT: f64 = 9_223_372_036_854_775_808.0;

impl Encoder<'_> {
    pub(super) fn integer_builtin(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        let core = |term: Term| SymbolicValue::new(term, ty.clone(), lowest_fidelity(args));
        let modelled = |term: Term| core(term).limited_to(Fidelity::Modelled);
        let terms: Vec<Term> = args.iter().map(|arg| arg.term).collect();
        Some(match (builtin, &terms[..]) {
            (Builtin::Abs, &[value]) => core(self.magnitude(value)),
            (Builtin::Min, &[a, b]) => core(self.least(a, b)),
            (Builtin::Max, &[a, b]) => core(self.greatest(a, b)),
            (Builtin::NatToInt | Builtin::ByteToInt, &[value]) => core(value),
            (Builtin::Clamp, &[value, low, high]) => modelled(self.clamp(value, low, high)),
            (Builtin::Sign, &[value]) => {
                let (low, high) = (self.terms.int(-1), self.terms.int(1));
                modelled(self.clamp(value, low, high))
            }
            (Builtin::IntToNat | Builtin::IntToByte, &[value]) => {
                let most = if builtin == Builtin::IntToByte { 255 } else { i64::MAX };
                let fits = self.terms.between(0, value, most);
                self.option(ty, fits, args[0].clone()).limited_to(Fidelity::Modelled)
            }
            _ => return None,
        })
    }

    pub(super) fn magnitude(&mut self, value: Term) -> Term {
        let is_non_negative = self.terms.non_negative(value);
        self.signed(is_non_negative, value)
    }

    pub(super) fn least(&mut self, a: Term, b: Term) -> Term {
        let first = self.terms.at_most(a, b);
        self.choose(Sort::Int, first, a, b)
    }

    pub(super) fn greatest(&mut self, a: Term, b: Term) -> Term {
        let first = self.terms.at_most(b, a);
        self.choose(Sort::Int, first, a, b)
    }

    /// The upper bound is applied last.
    pub(super) fn clamp(&mut self, value: Term, low: Term, high: Term) -> Term {
        let raised = self.greatest(value, low);
        self.least(raised, high)
    }

    /// `end - start`, or zero if that is negative.
    pub(super) fn distance(&mut self, start: Term, end: Term) -> Term {
        let (zero, difference) = (self.terms.int(0), self.terms.subtract(end, start));
        self.greatest(difference, zero)
    }

    pub(super) fn float_builtin(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        let core = |term: Term| SymbolicValue::new(term, ty.clone(), lowest_fidelity(args));
        let modelled = |term: Term| core(term).limited_to(Fidelity::Modelled);
        let terms: Vec<Term> = args.iter().map(|arg| arg.term).collect();
        Some(match (builtin, &terms[..]) {
            (Builtin::Nan, []) => core(self.terms.float(f64::NAN)),
            (Builtin::Infinity, []) => core(self.terms.float(f64::INFINITY)),
            (Builtin::Pi, []) => modelled(self.terms.float(std::f64::consts::PI)),
            (Builtin::E, []) => modelled(self.terms.float(std::f64::consts::E)),
            (Builtin::FloatIsNan, [_]) => core(self.terms.float_op(Op::FloatIsNan, &terms)),
            (Builtin::FloatIsInfinite, [_]) => {
                core(self.terms.float_op(Op::FloatIsInfinite, &terms))
            }
            (Builtin::Sqrt, [_]) => modelled(self.terms.float_op(Op::FloatSqrt, &terms)),
            // The interpreter multiplies too. Any other power has only its lemmas.
            (Builtin::Pow, &[base, exponent]) if self.terms.as_int(exponent) == Some(2) => {
                modelled(self.terms.float_op(Op::FloatMultiply, &[base, base]))
            }
            (Builtin::FloatClamp, &[value, low, high]) => {
                let raised = self.float_extreme(value, low, false);
                core(self.float_extreme(raised, high, true))
            }
            (Builtin::IntToFloat, &[value]) => match self.terms.as_int(value) {
                Some(constant) => core(self.terms.float(constant as f64)),
                None => self.converted_int(args, value),
            },
            (Builtin::FloatToInt, [_]) => self.rounded(builtin, &args[0], f64::trunc),
            (Builtin::Floor, [_]) => self.rounded(builtin, &args[0], f64::floor),
            (Builtin::Ceil, [_]) => self.rounded(builtin, &args[0], f64::ceil),
            (Builtin::Round, [_]) => self.rounded(builtin, &args[0], f64::round_ties_even),
            _ => return None,
        })
    }

    /// The lesser or greater of two floats: NaN if either is, and with -0 below +0.
    fn float_extreme(&mut self, a: Term, b: Term, least: bool) -> Term {
        let terms = &mut self.terms;
        let nan = [a, b].map(|side| terms.float_op(Op::FloatIsNan, &[side]));
        let level =
            [terms.float_op(Op::FloatEqual, &[a, b]), terms.float_op(Op::FloatIsNegative, &[a])];
        let below = [terms.float_op(Op::FloatLess, &[a, b]), terms.all(level)];
        let (nan, a_is_less) = (terms.any(nan), terms.any(below));
        let ordered = if least { terms.ite(a_is_less, a, b) } else { terms.ite(a_is_less, b, a) };
        let not_a_number = terms.float(f64::NAN);
        self.choose(Sort::Float, nan, not_a_number, ordered)
    }

    /// A converted `Int` is finite and keeps its sign and its bounds.
    fn converted_int(&mut self, args: &[SymbolicValue], value: Term) -> SymbolicValue {
        let result = self.modelled_result(Builtin::IntToFloat, args, &Ty::Float);
        let terms = &mut self.terms;
        let (zero, float) = (terms.int(0), result.term);
        let [least, minus_one, float_zero, one, most] =
            [-INT_LIMIT, -1.0, 0.0, 1.0, INT_LIMIT].map(|bound| terms.float(bound));
        let (negative, positive) = (terms.less(value, zero), terms.less(zero, value));
        let low = terms.ite(positive, one, float_zero);
        let low = terms.ite(negative, least, low);
        let high = terms.ite(negative, minus_one, float_zero);
        let high = terms.ite(positive, most, high);
        let bounds =
            [[low, float], [float, high]].map(|pair| terms.float_op(Op::FloatLessOrEqual, &pair));
        let fact = terms.all(bounds);
        self.assume(fact, FactOrigin::Derived);
        self.bound_converted(value, float);
        result
    }

    /// Only a constant is rounded. Any other result keeps the bounds of its argument.
    fn rounded(
        &mut self,
        builtin: Builtin,
        value: &SymbolicValue,
        round: fn(f64) -> f64,
    ) -> SymbolicValue {
        let constant = self.terms.as_float(value.term);
        let Some(constant) = constant.filter(|float| (-INT_LIMIT..INT_LIMIT).contains(float))
        else {
            let args = std::slice::from_ref(value);
            let result = self.opaque(Uninterpreted::Builtin(builtin), args, &Ty::Int);
            self.bound_rounded(value.term, result.term, round);
            return result;
        };
        let cap = if builtin == Builtin::FloatToInt { Fidelity::Core } else { Fidelity::Modelled };
        SymbolicValue::new(
            self.terms.int(round(constant) as i64),
            Ty::Int,
            value.fidelity.limited_to(cap),
        )
    }
}
