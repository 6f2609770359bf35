//! What a value's type says of it.
//!
//! These facts attach to values that exist where execution is, never to a whole type, which may
//! be empty.

use std::sync::Arc;

use vera_hir::{DataId, Site};
use vera_types::core::Predicate;
use vera_types::{Refined, Ty, invariant, predicate};

use super::facts::Demand;
use super::{Encoder, Frame, Mode, Origin, Val};
use crate::invariants::invariant_callees;
use crate::obligation::{About, Fidelity, Kind};
use crate::terms::TRUE;
use crate::{Dependency, parametric};

/// How many levels of a recursive type have the types of their fields stated, before a pattern or
/// a comparison asks for more.
const RECURSIVE_LEVELS: usize = 2;
/// How many data values and tuples inside one value have the types of their fields stated.
const MAX_OPENED_VALUES: usize = 32;

/// How far the types of a value's fields have been followed.
#[derive(Default)]
struct Opened {
    /// The types of the values around the one at hand, outermost first.
    around: Vec<Ty>,
    count: usize,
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

impl<'db> Encoder<'db> {
    pub(super) fn assume_type(&mut self, value: &Val) {
        self.assume_type_as(value, Origin::Derived);
    }

    pub(super) fn assume_type_as(&mut self, value: &Val, origin: Origin) {
        self.assume_layers(value, origin, &mut Opened::default());
    }

    fn assume_layers(&mut self, value: &Val, origin: Origin, opened: &mut Opened) {
        let fact = match &value.ty {
            // Under a quantifier these bounds cost much and seldom help.
            Ty::Int if self.terms.free(value.term) != 0 => return,
            Ty::Nat if self.terms.free(value.term) != 0 => self.terms.non_negative(value.term),
            Ty::Int => self.terms.between(i64::MIN, value.term, i64::MAX),
            Ty::Nat => self.terms.between(0, value.term, i64::MAX),
            Ty::Byte => self.terms.between(0, value.term, 255),
            Ty::Refined(refined) => {
                let base = Val { ty: refined.base.clone(), ..value.clone() };
                self.assume_layers(&base, origin, opened);
                let holds = self.refinement(refined, &base, Mode::Trust);
                self.taint(holds.fidelity);
                return self.assume_promise(holds.term, origin);
            }
            Ty::Data(data, _) => {
                self.assume_invariant(*data, value);
                return self.assume_fields(value, origin, opened);
            }
            Ty::Tuple(_) => return self.assume_fields(value, origin, opened),
            // Elements are typed where they are read. `Never` is not taken to be empty, since a
            // value that is lost in fitting may have it; see `Encoder::eval` for calls.
            Ty::Array(_)
            | Ty::Set(_)
            | Ty::Map(..)
            | Ty::Fn(_)
            | Ty::Bool
            | Ty::Float
            | Ty::String
            | Ty::Unit
            | Ty::Never
            | Ty::Decimal
            | Ty::Param(..)
            | Ty::Unknown => return,
        };
        self.assume(fact, origin);
    }

    /// States the narrow types of fields, which `==` can reveal without a pattern.
    fn assume_fields(&mut self, value: &Val, origin: Origin, opened: &mut Opened) {
        if self.terms.as_construction(value.term).is_some() || !opened.has_room_for(&value.ty) {
            return;
        }
        opened.count += 1;
        opened.around.push(value.ty.clone());
        for (constructor, types) in (0..).zip(value.ty.variants(self.db)) {
            if !types.iter().any(is_narrow) {
                continue;
            }
            let built = self.is_constructor(value, constructor);
            self.supposing(built, |encoder| {
                for field in encoder.fields(value, constructor) {
                    if is_narrow(&field.ty) {
                        encoder.assume_layers(&field, origin, opened);
                    }
                }
            });
        }
        opened.around.pop();
    }

    /// States the types of the fields of `value` as deep as `other`, which it is compared with, is
    /// written out. Gives how far a model of the comparison can then be believed.
    pub(super) fn assume_fields_along(&mut self, value: &Val, other: &Val) -> Fidelity {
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
                self.supposing(present, |encoder| encoder.assume_type(&field));
                pending.push((field, other, present));
            }
        }
        Fidelity::Modelled
    }

    /// How far a model can be believed once `value` is known only by the type `ty`. The types of
    /// its deeper fields are stated where they are read, which then no longer knows them.
    pub(super) fn fidelity_at(&self, value: &Val, ty: &Ty) -> Fidelity {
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

    /// The predicate of `refined`, on a value of its base type.
    pub(super) fn refinement(&mut self, refined: &Refined, value: &Val, mode: Mode) -> Val {
        self.output.dependencies.push(Dependency::Refinement(refined.predicate));
        let found = predicate(self.db, refined.predicate).as_ref();
        let holds = found.and_then(|found| self.predicate(found, &refined.args, value, mode, None));
        holds.unwrap_or_else(|| self.unknown(&Ty::Bool))
    }

    fn predicate(
        &mut self,
        predicate: &'db Predicate,
        type_args: &Arc<[Ty]>,
        value: &Val,
        mode: Mode,
        unchecked: Option<DataId>,
    ) -> Option<Val> {
        // The fidelity sought is the predicate's own.
        let value = Val { fidelity: Fidelity::Core, ..value.clone() };
        let mut frame = Frame::new(&predicate.code, type_args, &[predicate.value], &[value]);
        self.expand(mode, |encoder| {
            encoder.context.unchecked.extend(unchecked);
            encoder.condition(&mut frame, predicate.condition)
        })
    }

    fn invariant(&mut self, value: &Val, mode: Mode) -> Option<(Val, About)> {
        let Ty::Data(data, args) = &value.ty else { return None };
        let found = invariant(self.db, *data).as_ref()?;
        self.output.dependencies.push(Dependency::Invariant(*data));
        let holds = self.predicate(found, args, value, mode, Some(*data));
        let holds = holds.unwrap_or_else(|| self.unknown(&Ty::Bool));
        Some((holds, About::Invariant(*data, found.code.exprs[found.condition].site)))
    }

    fn assume_invariant(&mut self, data: DataId, value: &Val) {
        if invariant(self.db, data).is_none() {
            return;
        }
        // The code that checks an invariant meets values for which it does not hold.
        let trusted = !self.context.unchecked.contains(&data)
            && invariant_callees(self.db, data).excludes(self.context.function)
            // It was checked at the type arguments that the value was made with, and the value may
            // have entered others since.
            && !parametric::invariant_observes_type_arguments(self.db, data);
        self.taint(Fidelity::Modelled);
        if let Some((holds, _)) = trusted.then(|| self.invariant(value, Mode::Trust)).flatten() {
            self.assume_promise(holds.term, Origin::Derived);
        }
    }

    pub(super) fn demand_invariant(&mut self, value: &Val, site: Site) {
        if let Some((holds, about)) = self.invariant(value, Mode::Ask) {
            let fidelity = holds.fidelity.max(value.fidelity);
            self.demand(Demand { kind: Kind::Invariant, site, about, claim: holds.term, fidelity });
        }
    }
}
