//! Checks a value where it enters a declared type.
//!
//! The checker lets `Int`, `Nat` and refinements stand for each other at any depth, so this is
//! the only place where a value gains such a type.

use vera_hir::Site;
use vera_smt::{Sort, Term};
use vera_types::Ty;

use super::facts::RuntimeCheck;
use super::{Encoder, Mode, SymbolicValue};
use crate::limit::{Limit, MAX_NARROWED_PARTS};
use crate::obligation::{CheckKind, CheckTarget, Fidelity};
use crate::terms::{FALSE, TRUE};
use crate::type_structure;

/// What a value must meet, gathered from all its parts.
#[derive(Default)]
struct Requirements {
    natural: Option<Requirement>,
    refined: Option<Requirement>,
    /// The pairs of data types being compared, outermost first.
    open: Vec<(Ty, Ty)>,
    /// In a comparison, the pairs for which every value has been covered.
    covered: Vec<(Ty, Ty)>,
    parts: u32,
}

struct Requirement {
    claims: Vec<Term>,
    fidelity: Fidelity,
}

impl Requirements {
    fn claims(&self) -> impl Iterator<Item = Term> {
        self.natural.iter().chain(&self.refined).flat_map(|it| it.claims.iter().copied())
    }

    fn add(&mut self, kind: CheckKind, claim: Term, fidelity: Fidelity) {
        let slot = if kind == CheckKind::NatBind { &mut self.natural } else { &mut self.refined };
        let requirement = slot.get_or_insert(Requirement { claims: Vec::new(), fidelity });
        requirement.claims.push(claim);
        requirement.fidelity = requirement.fidelity.limited_to(fidelity);
    }
}

impl Encoder<'_> {
    /// Asserts what `ty` says of `value`, and gives the value that type.
    pub(super) fn narrow(&mut self, value: SymbolicValue, ty: &Ty, site: Site) -> SymbolicValue {
        for check in self.narrowing(value.clone(), ty, site) {
            self.assert_then_assume(check);
        }
        self.retype(value, ty)
    }

    pub(super) fn retype(&mut self, value: SymbolicValue, ty: &Ty) -> SymbolicValue {
        let fidelity = self.fidelity_at(&value, ty);
        SymbolicValue { ty: ty.clone(), ..self.coerce(value, ty) }.limited_to(fidelity)
    }

    pub(super) fn narrowing(
        &mut self,
        value: SymbolicValue,
        ty: &Ty,
        site: Site,
    ) -> Vec<RuntimeCheck> {
        if value.ty == *ty {
            return Vec::new();
        }
        let coerced = self.coerce(value.clone(), ty);
        let mut requirements = Requirements::default();
        self.gather(&coerced, ty, TRUE, &mut requirements);
        // If the value was lost in coercion, the one in its place has its types for nothing.
        let is_lost = coerced.ty != value.ty && self.path.condition != FALSE;
        if is_lost && (coerced.ty == *ty || type_structure::holds_function(self.db, ty)) {
            self.give_up(ty, TRUE, &mut requirements);
        }
        [(CheckKind::NatBind, requirements.natural), (CheckKind::RefineBind, requirements.refined)]
            .into_iter()
            .filter_map(|(kind, requirement)| {
                let Requirement { claims, fidelity } = requirement?;
                let target = CheckTarget::Narrowing(site, ty.clone());
                Some(RuntimeCheck { kind, site, target, claim: self.terms.all(claims), fidelity })
            })
            .collect()
    }

    /// Adds what it takes for `value`, which exists if `present`, to have the type `to`.
    fn gather(
        &mut self,
        value: &SymbolicValue,
        to: &Ty,
        present: Term,
        requirements: &mut Requirements,
    ) {
        if has_type(&value.ty, to) || self.is_unchanged_type(&value.ty, to) {
            return;
        }
        requirements.parts += 1;
        if requirements.parts > MAX_NARROWED_PARTS {
            self.reach_limit(Limit::NarrowedParts);
            return self.give_up(to, present, requirements);
        }
        match (value.ty.unrefined(), to) {
            // v : { B | p }  needs  v : B && p(v)
            (_, Ty::Refined(refined)) => {
                // The base is part of the same check.
                let natural = requirements.natural.take();
                self.gather(value, &refined.base, present, requirements);
                if let Some(base) = std::mem::replace(&mut requirements.natural, natural) {
                    requirements.add(
                        CheckKind::RefineBind,
                        self.terms.all(base.claims),
                        value.fidelity,
                    );
                }
                // The predicate is run only if every part before it has passed.
                let has_base = self.terms.all(requirements.claims().chain([present]));
                let base = SymbolicValue { ty: refined.base.clone(), ..value.clone() };
                let holds = self.under_condition(has_base, |encoder| {
                    encoder.refinement(refined, &base, Mode::Guard)
                });
                let claim = self.terms.implies(present, holds.term);
                let beyond_core = matches!(to.unrefined(), Ty::Array(_) | Ty::Byte | Ty::Unit);
                let cap = if beyond_core { Fidelity::Modelled } else { Fidelity::Core };
                requirements.add(
                    CheckKind::RefineBind,
                    claim,
                    value.fidelity.limited_to(holds.fidelity).limited_to(cap),
                );
            }
            // v : Nat  needs  v >= 0
            (_, Ty::Nat) => {
                let holds = self.terms.non_negative(value.term);
                let cap =
                    if requirements.open.is_empty() { Fidelity::Core } else { Fidelity::Modelled };
                requirements.add(
                    CheckKind::NatBind,
                    self.terms.implies(present, holds),
                    value.fidelity.limited_to(cap),
                );
            }
            // v : D<T>  needs, for each constructor C,  v is C ==> its fields have their types
            (Ty::Data(..) | Ty::Tuple(_), Ty::Data(..) | Ty::Tuple(_)) => {
                self.gather_fields(value, to, present, requirements);
            }
            // v : Array<T>  needs  0 <= i < length(v) ==> v[i] : T, for a fresh i
            (Ty::Array(_), Ty::Array(element)) => {
                // A claim of an index that nothing is known of is a claim of every index.
                let index = self.fresh(Sort::Int);
                let length = self.length(value);
                let inside = self.terms.in_bounds(index, length);
                let present = self.terms.and(present, inside);
                let any = self.under_condition(present, |encoder| encoder.element(value, index));
                self.gather(&any.limited_to(Fidelity::Modelled), element, present, requirements);
            }
            // A set or a map needs every value of the old element type to have the new one.
            (Ty::Set(from), Ty::Set(to)) => self.gather_any(from, to, present, requirements),
            (Ty::Map(from_key, from_value), Ty::Map(key, value)) => {
                self.gather_any(from_key, key, present, requirements);
                self.gather_any(from_value, value, present, requirements);
            }
            // fn(A -> B) : fn(C -> D)  needs  every C to be an A, and every B to be a D
            (Ty::Fn(from), Ty::Fn(to)) => {
                // Arguments travel the other way.
                for (passed, taken) in to.params.iter().zip(&from.params) {
                    self.gather_any(passed, taken, present, requirements);
                }
                self.gather_any(&from.result, &to.result, present, requirements);
            }
            _ => self.give_up(to, present, requirements),
        }
    }

    /// Adds what it takes for every value of `from` to have the type `to`.
    fn gather_any(&mut self, from: &Ty, to: &Ty, present: Term, requirements: &mut Requirements) {
        if has_type(from, to) {
            return;
        }
        let exists = self.fresh_condition();
        let present = self.terms.and(present, exists);
        let any = self.under_condition(present, |encoder| {
            let any = encoder.fresh_value(from, Fidelity::Modelled);
            encoder.coerce(any, to)
        });
        self.gather(&any, to, present, requirements);
    }

    fn gather_fields(
        &mut self,
        value: &SymbolicValue,
        to: &Ty,
        present: Term,
        requirements: &mut Requirements,
    ) {
        let pair = (value.ty.unrefined().clone(), to.clone());
        let built = self.terms.as_construction(value.term).map(|(constructor, _)| constructor);
        let repeats = requirements.open.iter().filter(|open| **open == pair).count();
        if built.is_none() && (repeats > 1 || requirements.covered.contains(&pair)) {
            return;
        }
        // Below a value of a recursive type lie any number of others, so one stands for them all.
        if built.is_none() && repeats == 1 {
            let exists = self.fresh_condition();
            let mut present = self.terms.and(present, exists);
            // Every constructor of the two versions is looked at, so once must do for all the fields.
            if self.purpose.compares_versions() {
                present = exists;
                requirements.covered.push(pair.clone());
            }
            let sort = self.sort(to);
            let any = SymbolicValue::new(self.fresh(sort), pair.0.clone(), Fidelity::Modelled);
            return self.gather_variants(&any, pair, None, present, requirements);
        }
        self.gather_variants(value, pair, built, present, requirements);
    }

    fn gather_variants(
        &mut self,
        value: &SymbolicValue,
        pair: (Ty, Ty),
        built: Option<u32>,
        present: Term,
        requirements: &mut Requirements,
    ) {
        let variants = pair.1.variants(self.db);
        let other_version = match &pair {
            (Ty::Data(from, _), Ty::Data(to, _)) if from != to => Some(pair.1.clone()),
            _ => None,
        };
        // A written-out value is finite, and says nothing of the values below it.
        let marker = if built.is_some() { (Ty::Unknown, Ty::Unknown) } else { pair };
        requirements.open.push(marker);
        for (constructor, types) in (0..).zip(variants) {
            if built.is_some_and(|built| built != constructor) {
                continue;
            }
            let is_built = self.is_constructor(value, constructor);
            let present = self.terms.and(present, is_built);
            for (field, ty) in self.fields(value, constructor).iter().zip(&types) {
                if !has_type(&field.ty, ty) {
                    self.under_condition(present, |encoder| encoder.assume_type(field));
                    self.gather(field, ty, present, requirements);
                }
            }
        }
        requirements.open.pop();
        if let Some(to) = other_version {
            self.gather_invariant(value, to, present, requirements);
        }
    }

    // v : D, where v has another version of the type D,  needs  invariant_D(v)
    fn gather_invariant(
        &mut self,
        value: &SymbolicValue,
        to: Ty,
        present: Term,
        requirements: &mut Requirements,
    ) {
        self.under_condition(present, |encoder| encoder.assume_type(value));
        // The invariant is run only if the fields have their types.
        let has_fields = self.terms.all(requirements.claims().chain([present]));
        let value = SymbolicValue { ty: to, ..value.clone() };
        let holds =
            self.under_condition(has_fields, |encoder| encoder.invariant(&value, Mode::Guard));
        if let Some((holds, _)) = holds {
            let claim = self.terms.implies(present, holds.term);
            requirements.add(CheckKind::RefineBind, claim, Fidelity::Modelled);
        }
    }

    /// Leaves to run time each kind of check that a value of type `to` could fail.
    fn give_up(&mut self, to: &Ty, present: Term, requirements: &mut Requirements) {
        let natural = to.any(&mut |ty| *ty == Ty::Nat);
        let is_checked = |ty: &Ty| matches!(ty, Ty::Refined(_) | Ty::Fn(_));
        // Two versions of a data type may differ in their invariants, or in the types of their fields.
        let refined =
            self.purpose.compares_versions() || type_structure::may_hold(self.db, to, is_checked);
        let kinds = [(CheckKind::NatBind, natural), (CheckKind::RefineBind, refined)];
        for (kind, _) in kinds.into_iter().filter(|(_, needed)| *needed) {
            let holds = self.fresh_condition();
            requirements.add(kind, self.terms.implies(present, holds), Fidelity::Unmodelled);
        }
    }
}

/// Whether every value of `from` plainly has the type `to`.
fn has_type(from: &Ty, to: &Ty) -> bool {
    match (from, to) {
        _ if from == to => true,
        (_, Ty::Int | Ty::Unknown) => true,
        (Ty::Refined(refined), _) => has_type(&refined.base, to),
        _ => false,
    }
}
