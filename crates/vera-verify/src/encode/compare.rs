//! Equality and order.
//!
//! The language's `==` is the solver's identity only for types that can hold no float: NaN is not
//! equal to itself, and the two zeros are equal. A type parameter may stand for a float.

use vera_smt::{Op, Term};
use vera_types::core::CompareOp;
use vera_types::{Ty, prelude_tag};

use super::symbols::Uninterpreted;
use super::{Encoder, SymbolicValue, lowest_fidelity};
use crate::limit::{Limit, MAX_COMPARED_PARTS};
use crate::obligation::Fidelity;
use crate::terms::FALSE;
use crate::type_structure;

const ORDERINGS: [u32; 3] = [prelude_tag("Less"), prelude_tag("Equal"), prelude_tag("Greater")];

impl Encoder<'_> {
    pub(super) fn compare(
        &mut self,
        op: CompareOp,
        left: SymbolicValue,
        right: SymbolicValue,
    ) -> SymbolicValue {
        let (left, right) = self.align(left, right);
        if matches!(op, CompareOp::Equal | CompareOp::NotEqual) {
            self.note_equation(left.term, right.term);
        }
        // Equality tells each side about the fields of the other.
        let stated =
            [self.assume_fields_along(&left, &right), self.assume_fields_along(&right, &left)];
        let result = match op {
            CompareOp::Equal => self.equal(&left, &right, &mut Vec::new(), &mut 0),
            CompareOp::NotEqual => {
                let equal = self.equal(&left, &right, &mut Vec::new(), &mut 0);
                SymbolicValue { term: self.terms.not(equal.term), ..equal }
            }
            CompareOp::Less => self.order(&left, &right, true),
            CompareOp::LessOrEqual => self.order(&left, &right, false),
            CompareOp::Greater => self.order(&right, &left, true),
            CompareOp::GreaterOrEqual => self.order(&right, &left, false),
        };
        result.limited_to(
            stated.into_iter().fold(lowest_fidelity([&left, &right]), Fidelity::limited_to),
        )
    }

    /// `compare(left, right)`, of the type `Ordering`.
    pub(super) fn three_way(&mut self, left: SymbolicValue, right: SymbolicValue) -> SymbolicValue {
        let (left, right) = self.align(left, right);
        let ty = type_structure::prelude_type(self.db, "Ordering", &[]);
        if type_structure::is_generic(&left.ty) {
            let term = self.symbol_of(Uninterpreted::Compare, &[&left, &right], &ty);
            return SymbolicValue::new(term, ty, Fidelity::Unmodelled);
        }
        let less = self.compare(CompareOp::Less, left.clone(), right.clone());
        let equal = self.compare(CompareOp::Equal, left, right);
        let [below, level, above] =
            ORDERINGS.map(|each| self.construct(ty.clone(), each, &[]).term);
        let sort = self.sort(&ty);
        let not_below = self.choose(sort, equal.term, level, above);
        SymbolicValue::new(
            self.choose(sort, less.term, below, not_below),
            ty,
            lowest_fidelity([&less, &equal]),
        )
    }

    fn order(
        &mut self,
        left: &SymbolicValue,
        right: &SymbolicValue,
        strict: bool,
    ) -> SymbolicValue {
        let args = [left.term, right.term];
        let term = match (left.ty.unrefined(), strict) {
            (Ty::Int | Ty::Nat | Ty::Byte, true) => self.terms.less(left.term, right.term),
            (Ty::Int | Ty::Nat | Ty::Byte, false) => self.terms.at_most(left.term, right.term),
            (Ty::Float, true) => self.terms.float_op(Op::FloatLess, &args),
            (Ty::Float, false) => self.terms.float_op(Op::FloatLessOrEqual, &args),
            (Ty::String, _) => {
                match self.terms.as_string(left.term).zip(self.terms.as_string(right.term)) {
                    Some((a, b)) => self.terms.bool(if strict { a < b } else { a <= b }),
                    None if strict => self.terms.apply(Op::StringLess, &args),
                    None => self.terms.apply(Op::StringLessOrEqual, &args),
                }
            }
            _ => return self.havoc(&Ty::Bool),
        };
        SymbolicValue::new(term, Ty::Bool, Fidelity::Core)
    }

    /// `open` holds the types being compared further out.
    fn equal(
        &mut self,
        left: &SymbolicValue,
        right: &SymbolicValue,
        open: &mut Vec<Ty>,
        parts: &mut u32,
    ) -> SymbolicValue {
        let ty = left.ty.unrefined();
        let exact = |term: Term| SymbolicValue::new(term, Ty::Bool, Fidelity::Core);
        if *ty == Ty::Float {
            return exact(self.terms.float_op(Op::FloatEqual, &[left.term, right.term]));
        }
        if type_structure::may_hold(self.db, ty, |ty| *ty == Ty::String) {
            self.note_string_comparison();
        }
        if !type_structure::may_hold(self.db, ty, is_not_identity) {
            return exact(self.terms.same(left.term, right.term));
        }
        let variants = ty.variants(self.db).len() as u32;
        let written =
            [left, right].iter().any(|side| self.terms.as_construction(side.term).is_some());
        *parts += 1;
        let is_past_limit = *parts > MAX_COMPARED_PARTS;
        if is_past_limit {
            self.reach_limit(Limit::ComparedParts);
        }
        if variants == 0 || is_past_limit || open.contains(ty) && !written {
            let term = self.symbol_of(Uninterpreted::Equal, &[left, right], &Ty::Bool);
            return SymbolicValue::new(term, Ty::Bool, Fidelity::Unmodelled);
        }
        open.push(ty.clone());
        let mut fidelity = Fidelity::Core;
        let mut cases = Vec::new();
        for constructor in 0..variants {
            let mut all = [left, right].map(|side| self.is_constructor(side, constructor)).to_vec();
            if all.contains(&FALSE) {
                continue;
            }
            let (lefts, rights) = (self.fields(left, constructor), self.fields(right, constructor));
            for (left, right) in lefts.iter().zip(&rights) {
                let equal = self.equal(left, right, open, parts);
                fidelity = fidelity.limited_to(lowest_fidelity([&equal, left, right]));
                all.push(equal.term);
            }
            cases.push(self.terms.all(all));
        }
        open.pop();
        let term = self.terms.any(cases);
        // Recursion stops at this symbol, so it must agree with what is spelled out here.
        if fidelity == Fidelity::Unmodelled {
            let symbol = self.symbol_of(Uninterpreted::Equal, &[left, right], &Ty::Bool);
            let definition = self.terms.same(symbol, term);
            self.define(definition);
        }
        SymbolicValue::new(term, Ty::Bool, fidelity)
    }
}

pub(super) fn is_not_identity(ty: &Ty) -> bool {
    matches!(
        ty,
        Ty::Float
            | Ty::Param(..)
            | Ty::Array(_)
            | Ty::Set(_)
            | Ty::Map(..)
            | Ty::Fn(_)
            | Ty::Decimal
    )
}
