//! Builds values of data and tuple types, and takes them apart.

use vera_hir::Site;
use vera_smt::{Op, Sort, Term};
use vera_types::core::ExprId;
use vera_types::{Ty, prelude_tag};

use super::symbols::Uninterpreted;
use super::{Encoder, Frame, SymbolicValue, lowest_fidelity};
use crate::obligation::Fidelity;
use crate::terms::TRUE;
use crate::type_structure;

impl<'db> Encoder<'db> {
    pub(super) fn construction(
        &mut self,
        frame: &mut Frame<'db>,
        ty: Ty,
        constructor: u32,
        fields: &[ExprId],
        site: Site,
    ) -> SymbolicValue {
        // An outer refinement is checked by whoever receives the value.
        let ty = ty.unrefined().clone();
        let declared = ty.field_types(self.db, constructor);
        let fields = self.arguments(frame, fields.iter().copied().zip(declared));
        let value = self.construct(ty, constructor, &fields);
        self.learn_size(&value, &fields);
        self.assert_invariant(&value, site);
        match &value.ty {
            // The reference leaves such a value to run time, so programs rely on it being no error.
            Ty::Data(data, _) if self.context.depth == 0 && !self.signature_data.contains(data) => {
                value.limited_to(Fidelity::Modelled)
            }
            _ => value,
        }
    }

    pub(super) fn note_signature_data(&mut self, ty: &Ty) {
        type_structure::may_hold(self.db, ty, |ty| {
            if let Ty::Data(data, _) = ty {
                self.signature_data.insert(*data);
            }
            false
        });
    }

    pub(super) fn construct(
        &mut self,
        ty: Ty,
        constructor: u32,
        fields: &[SymbolicValue],
    ) -> SymbolicValue {
        let sort = self.sort(&ty);
        let given: Vec<Sort> = fields.iter().map(|field| self.sort(&field.ty)).collect();
        let datatype = self.sorts.datatype(sort);
        match datatype.filter(|(_, all)| all.get(constructor as usize) == Some(&given)) {
            Some((sort, _)) => {
                let terms: Vec<Term> = fields.iter().map(|field| field.term).collect();
                let term = self.terms.apply(Op::Construct { sort, constructor }, &terms);
                SymbolicValue::new(term, ty, lowest_fidelity(fields))
            }
            None => {
                let fields: Vec<&SymbolicValue> = fields.iter().collect();
                let term = self.symbol_of(Uninterpreted::Construct(constructor), &fields, &ty);
                SymbolicValue::new(term, ty, Fidelity::Unmodelled)
            }
        }
    }

    pub(super) fn unit(&mut self) -> SymbolicValue {
        self.construct(Ty::Unit, 0, &[])
    }

    pub(super) fn is_constructor(&mut self, value: &SymbolicValue, constructor: u32) -> Term {
        let sort = self.sort(&value.ty);
        match self.sorts.datatype(sort) {
            Some((_, [_])) if constructor == 0 => TRUE,
            Some((sort, all)) if (constructor as usize) < all.len() => {
                self.terms.is(sort, constructor, value.term)
            }
            _ => self.symbol_of(Uninterpreted::Is(constructor), &[value], &Ty::Bool),
        }
    }

    /// The fields that `value` has if it is built by `constructor`. Their types hold only then.
    pub(super) fn fields(&mut self, value: &SymbolicValue, constructor: u32) -> Vec<SymbolicValue> {
        let sort = self.sort(&value.ty);
        let datatype = self.sorts.datatype(sort).map(|(sort, _)| sort);
        (0..)
            .zip(value.ty.field_types(self.db, constructor))
            .map(|(field, ty)| match datatype {
                Some(sort) => SymbolicValue::new(
                    self.terms.field(sort, constructor, field, value.term),
                    ty,
                    value.fidelity,
                ),
                None => {
                    let term =
                        self.symbol_of(Uninterpreted::Field(constructor, field), &[value], &ty);
                    SymbolicValue::new(term, ty, Fidelity::Unmodelled)
                }
            })
            .collect()
    }

    /// Gives `value` the sort of `ty`. They differ where one of the types has a `Never` in it.
    pub(super) fn coerce(&mut self, value: SymbolicValue, ty: &Ty) -> SymbolicValue {
        if value.ty == *ty || self.sort(&value.ty) == self.sort(ty) {
            return value;
        }
        let same_declaration = match (value.ty.unrefined(), ty.unrefined()) {
            (Ty::Data(from, _), Ty::Data(to, _)) => from == to,
            (Ty::Tuple(from), Ty::Tuple(to)) => from.len() == to.len(),
            _ => false,
        };
        match self.terms.as_construction(value.term) {
            Some((constructor, _))
                if same_declaration && !type_structure::holds_function(self.db, ty) =>
            {
                let ty = type_structure::erase(ty);
                let wanted = ty.field_types(self.db, constructor);
                let fields = self.fields(&value, constructor).into_iter().zip(&wanted);
                let fields: Vec<SymbolicValue> =
                    fields.map(|(field, ty)| self.coerce(field, ty)).collect();
                self.construct(ty, constructor, &fields)
            }
            _ => self.havoc(ty),
        }
    }

    /// `Some(content)` if `present`, else `None`, of the `Option` type `ty`.
    pub(super) fn option(
        &mut self,
        ty: &Ty,
        present: Term,
        content: SymbolicValue,
    ) -> SymbolicValue {
        let some = self.construct(ty.clone(), SOME, &[content]);
        let none = self.construct(ty.clone(), NONE, &[]);
        let sort = self.sort(ty);
        SymbolicValue { term: self.choose(sort, present, some.term, none.term), ..some }
    }
}

pub(super) const SOME: u32 = prelude_tag("Some");
pub(super) const NONE: u32 = prelude_tag("None");
// The functions on `Option` and on `Result` are encoded by the same code.
const _: () = assert!(prelude_tag("Ok") == SOME && prelude_tag("Err") == NONE);
