//! What a value's type says of it.
//!
//! These facts attach to values that exist where execution is, never to a whole type, which may
//! be empty.

use std::sync::Arc;

use vera_hir::{DataId, Site};
use vera_types::core::Predicate;
use vera_types::{Refined, Ty, invariant, predicate};

use super::facts::RuntimeCheck;
use super::field_types::Opened;
use super::{Encoder, FactOrigin, Frame, Mode, SymbolicValue};
use crate::Dependency;
use crate::invariants::{invariant_callees, invariant_observes_type_arguments};
use crate::obligation::{CheckKind, CheckTarget, Fidelity};

impl<'db> Encoder<'db> {
    pub(super) fn assume_type(&mut self, value: &SymbolicValue) {
        self.assume_type_as(value, FactOrigin::Derived);
    }

    pub(super) fn assume_type_as(&mut self, value: &SymbolicValue, origin: FactOrigin) {
        self.assume_layers(value, origin, &mut Opened::default());
    }

    pub(super) fn assume_layers(
        &mut self,
        value: &SymbolicValue,
        origin: FactOrigin,
        opened: &mut Opened,
    ) {
        // Under a quantifier the bounds of 64 bits cost much and seldom help.
        let omits_bounds =
            self.terms.free_variables(value.term) != 0 || self.has_unbounded_integers();
        let fact = match &value.ty {
            Ty::Int if omits_bounds => return,
            Ty::Nat if omits_bounds => self.terms.non_negative(value.term),
            Ty::Int => self.terms.between(i64::MIN, value.term, i64::MAX),
            Ty::Nat => self.terms.between(0, value.term, i64::MAX),
            Ty::Byte => self.terms.between(0, value.term, 255),
            Ty::Refined(refined) => {
                let base = SymbolicValue { ty: refined.base.clone(), ..value.clone() };
                self.assume_layers(&base, origin, opened);
                let holds = self.refinement(refined, &base, Mode::Assume);
                self.note_premise_fidelity(holds.fidelity);
                return self.assume_promise(holds.term, origin);
            }
            Ty::Data(data, _) => {
                self.assume_invariant(*data, value);
                return self.assume_fields(value, origin, opened);
            }
            Ty::Tuple(_) => return self.assume_fields(value, origin, opened),
            // Elements are typed where they are read. `Never` is not taken to be empty, since a
            // value that is lost in coercion may have it; see `after_call`.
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

    /// The predicate of `refined`, on a value of its base type.
    pub(super) fn refinement(
        &mut self,
        refined: &Refined,
        value: &SymbolicValue,
        mode: Mode,
    ) -> SymbolicValue {
        self.output.dependencies.push(Dependency::Refinement(refined.predicate));
        let found = predicate(self.db, refined.predicate).as_ref();
        let holds = found.and_then(|found| self.predicate(found, &refined.args, value, mode, None));
        holds.unwrap_or_else(|| self.havoc(&Ty::Bool))
    }

    fn predicate(
        &mut self,
        predicate: &'db Predicate,
        type_args: &Arc<[Ty]>,
        value: &SymbolicValue,
        mode: Mode,
        unchecked: Option<DataId>,
    ) -> Option<SymbolicValue> {
        // The fidelity sought is the predicate's own.
        let value = SymbolicValue { fidelity: Fidelity::Core, ..value.clone() };
        let mut frame = Frame::new(&predicate.code, type_args, &[predicate.value], &[value]);
        let mode = if mode == Mode::Guard && self.must_return() { Mode::Assert } else { mode };
        self.expand(mode, |encoder| {
            encoder.context.unchecked.extend(unchecked);
            encoder.condition(&mut frame, predicate.condition)
        })
    }

    pub(super) fn invariant(
        &mut self,
        value: &SymbolicValue,
        mode: Mode,
    ) -> Option<(SymbolicValue, CheckTarget)> {
        let Ty::Data(data, args) = &value.ty else { return None };
        let found = invariant(self.db, *data).as_ref()?;
        self.output.dependencies.push(Dependency::Invariant(*data));
        let holds = self.predicate(found, args, value, mode, Some(*data));
        let holds = holds.unwrap_or_else(|| self.havoc(&Ty::Bool));
        Some((holds, CheckTarget::Invariant(*data, found.code.exprs[found.condition].site)))
    }

    fn assume_invariant(&mut self, data: DataId, value: &SymbolicValue) {
        if invariant(self.db, data).is_none() {
            return;
        }
        // The code that checks an invariant meets values for which it does not hold.
        let trusted = !self.context.unchecked.contains(&data)
            && invariant_callees(self.db, data).excludes(self.context.function)
            // It was checked at the type arguments that the value was made with, and the value may
            // have entered others since.
            && !invariant_observes_type_arguments(self.db, data);
        self.note_premise_fidelity(Fidelity::Modelled);
        if trusted && let Some((holds, _)) = self.invariant(value, Mode::Assume) {
            self.assume_promise(holds.term, FactOrigin::Derived);
        }
    }

    pub(super) fn assert_invariant(&mut self, value: &SymbolicValue, site: Site) {
        if let Some((holds, target)) = self.invariant(value, Mode::Guard) {
            let fidelity = holds.fidelity.limited_to(value.fidelity);
            self.assert_then_assume(RuntimeCheck {
                kind: CheckKind::Invariant,
                site,
                target,
                claim: holds.term,
                fidelity,
            });
        }
    }
}
