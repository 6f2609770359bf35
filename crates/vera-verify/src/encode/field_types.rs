//! States the types of the fields below a value.
//!
//! A recursive type has no end, so the facts stop somewhere. A model that breaks the type of a
//! field beyond that point is no real value, and must not be reported as a counterexample. So code
//! that can see such a field either gets its type stated, or leaves the core fragment.

use vera_types::{Ty, invariant};

use super::{Encoder, FactOrigin, SymbolicValue};
use crate::obligation::Fidelity;
use crate::terms::TRUE;
use crate::type_structure;

/// How many levels of a recursive type have the types of their fields stated, before a pattern or
/// a comparison asks for more.
const RECURSIVE_LEVELS: usize = 2;
/// How many data values and tuples inside one value have the types of their fields stated.
const MAX_OPENED_VALUES: usize = 32;

/// How far the types of a value's fields have been followed.
#[derive(Default)]
pub(super) struct Opened {
    /// The types of the values around the one at hand, outermost first.
    around: Vec<Ty>,
    count: usize,
    /// Whether to follow a field whose type is narrow only inside its own declaration.
    follows_declarations: bool,
}

impl Opened {
    fn has_room_for(&self, ty: &Ty) -> bool {
        let levels = self.around.iter().filter(|outer| *outer == ty).count();
        levels < RECURSIVE_LEVELS && self.count < MAX_OPENED_VALUES
    }
}

/// Whether the type says more of a value than its sort does, at any depth.
fn is_narrow(ty: &Ty) -> bool {
    ty.any(&mut |ty| matches!(ty, Ty::Nat | Ty::Byte | Ty::Refined(_)))
}

impl Encoder<'_> {
    /// States the narrow types of fields, which `==` can reveal without a pattern.
    pub(super) fn assume_fields(
        &mut self,
        value: &SymbolicValue,
        origin: FactOrigin,
        opened: &mut Opened,
    ) {
        if self.terms.as_construction(value.term).is_some() || !opened.has_room_for(&value.ty) {
            return;
        }
        opened.count += 1;
        opened.around.push(value.ty.clone());
        for (constructor, types) in (0..).zip(value.ty.variants(self.db)) {
            if !types.iter().any(|ty| self.is_followed(ty, opened)) {
                continue;
            }
            let built = self.is_constructor(value, constructor);
            self.under_condition(built, |encoder| {
                for field in encoder.fields(value, constructor) {
                    if encoder.is_followed(&field.ty, opened) {
                        encoder.assume_layers(&field, origin, opened);
                    }
                }
            });
        }
        opened.around.pop();
    }

    fn is_followed(&self, ty: &Ty, opened: &Opened) -> bool {
        let restricts_its_values = |ty: &Ty| match ty {
            Ty::Data(data, _) => invariant(self.db, *data).is_some(),
            _ => matches!(ty, Ty::Nat | Ty::Byte | Ty::Refined(_)),
        };
        is_narrow(ty)
            || opened.follows_declarations
                && type_structure::may_hold(self.db, ty, restricts_its_values)
    }

    /// States the types inside the data types that `value` holds too. Most code sees those only
    /// through a binding, which states them; a comparison or a literal pattern sees them without.
    pub(super) fn assume_nested_fields(&mut self, value: &SymbolicValue) {
        let value = SymbolicValue { ty: value.ty.unrefined().clone(), ..value.clone() };
        let mut opened = Opened { follows_declarations: true, ..Opened::default() };
        self.assume_fields(&value, FactOrigin::Derived, &mut opened);
    }

    /// States the types of the fields of `value` as deep as `other`, which it is compared with, is
    /// written out. Gives how far a model of the comparison can then be believed.
    pub(super) fn assume_fields_along(
        &mut self,
        value: &SymbolicValue,
        other: &SymbolicValue,
    ) -> Fidelity {
        if !matches!(value.ty.unrefined(), Ty::Data(..) | Ty::Tuple(_)) {
            return self.fidelity_at(value, &other.ty);
        }
        self.assume_nested_fields(value);
        let mut fidelity = Fidelity::Core;
        let mut pending = vec![(value.clone(), other.clone(), TRUE)];
        for _ in 0..MAX_OPENED_VALUES {
            let Some((value, other, present)) = pending.pop() else { return fidelity };
            if self.fidelity_at(&value, &other.ty) == Fidelity::Core {
                continue;
            }
            let Some((constructor, _)) = self.terms.as_construction(other.term) else {
                fidelity = Fidelity::Modelled;
                continue;
            };
            let built = self.is_constructor(&value, constructor);
            let present = self.terms.and(present, built);
            let others = self.fields(&other, constructor);
            for (field, other) in self.fields(&value, constructor).into_iter().zip(others) {
                self.under_condition(present, |encoder| encoder.assume_type(&field));
                pending.push((field, other, present));
            }
        }
        Fidelity::Modelled
    }

    /// How far a model can be believed once `value` is known only by the type `ty`. The types of
    /// its deeper fields are stated where they are read, which then no longer knows them.
    pub(super) fn fidelity_at(&self, value: &SymbolicValue, ty: &Ty) -> Fidelity {
        let own = value.ty.unrefined();
        let keeps_its_types = own == ty.unrefined()
            || self.terms.as_construction(value.term).is_some()
            || self.arrays.contains_key(&value.term)
            || self.is_fully_stated(own, &mut Opened::default());
        if keeps_its_types { Fidelity::Core } else { Fidelity::Modelled }
    }

    /// Whether [`Encoder::assume_type`] states all that the type arguments of `ty` say of a value.
    fn is_fully_stated(&self, ty: &Ty, opened: &mut Opened) -> bool {
        let ty = ty.unrefined();
        match ty {
            _ if !ty.components().any(is_narrow) => true,
            Ty::Data(..) | Ty::Tuple(_) if opened.has_room_for(ty) => {
                opened.count += 1;
                opened.around.push(ty.clone());
                let mut fields = ty.variants(self.db).into_iter().flatten();
                let is_stated = fields.all(|field| self.is_fully_stated(&field, opened));
                opened.around.pop();
                is_stated
            }
            // What a function takes and gives is checked where it is converted.
            Ty::Fn(_) => true,
            _ => false,
        }
    }
}
