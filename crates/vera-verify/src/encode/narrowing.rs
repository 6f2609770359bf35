//! Checks a value where it enters a declared type.
//!
//! The checker lets `Int`, `Nat` and refinements stand for each other at any depth, so this is
//! the only place where a value gains such a type.

use vera_hir::Site;
use vera_smt::{Sort, Term};
use vera_types::Ty;

use super::facts::Demand;
use super::{Encoder, Mode, Val};
use crate::limit::{Limit, MAX_NARROWED_PARTS};
use crate::obligation::{About, Fidelity, Kind};
use crate::shapes;
use crate::terms::{FALSE, TRUE};

/// What a value must meet, gathered from all its parts.
#[derive(Default)]
struct Needs {
    natural: Option<Need>,
    refined: Option<Need>,
    /// The pairs of data types being compared, outermost first.
    open: Vec<(Ty, Ty)>,
    parts: u32,
}

struct Need {
    claims: Vec<Term>,
    fidelity: Fidelity,
}

impl Needs {
    fn add(&mut self, kind: Kind, claim: Term, fidelity: Fidelity) {
        let slot = if kind == Kind::NatBind { &mut self.natural } else { &mut self.refined };
        let need = slot.get_or_insert(Need { claims: Vec::new(), fidelity });
        need.claims.push(claim);
        need.fidelity = need.fidelity.max(fidelity);
    }
}

impl Encoder<'_> {
    /// Demands what `ty` says of `value`, and gives the value that type.
    pub(super) fn narrow(&mut self, value: Val, ty: &Ty, site: Site) -> Val {
        for demand in self.narrowing(value.clone(), ty, site) {
            self.demand(demand);
        }
        self.retype(value, ty)
    }

    pub(super) fn retype(&mut self, value: Val, ty: &Ty) -> Val {
        let fidelity = self.fidelity_at(&value, ty);
        Val { ty: ty.clone(), ..self.fit(value, ty) }.at_best(fidelity)
    }

    pub(super) fn narrowing(&mut self, value: Val, ty: &Ty, site: Site) -> Vec<Demand> {
        if value.ty == *ty {
            return Vec::new();
        }
        let fitted = self.fit(value.clone(), ty);
        let mut needs = Needs::default();
        self.gather(&fitted, ty, TRUE, &mut needs);
        // If the value was lost in fitting, the one in its place has its types for nothing.
        let is_lost = fitted.ty != value.ty && self.path.reach != FALSE;
        if is_lost && (fitted.ty == *ty || shapes::holds_function(self.db, ty)) {
            self.give_up(ty, TRUE, &mut needs);
        }
        [(Kind::NatBind, needs.natural), (Kind::RefineBind, needs.refined)]
            .into_iter()
            .filter_map(|(kind, need)| {
                let Need { claims, fidelity } = need?;
                let about = About::Narrowing(site, ty.clone());
                Some(Demand { kind, site, about, claim: self.terms.all(claims), fidelity })
            })
            .collect()
    }

    /// Adds what it takes for `value`, which exists if `present`, to have the type `to`.
    fn gather(&mut self, value: &Val, to: &Ty, present: Term, needs: &mut Needs) {
        if has_type(&value.ty, to) {
            return;
        }
        needs.parts += 1;
        if needs.parts > MAX_NARROWED_PARTS {
            self.reach_limit(Limit::NarrowedParts);
            return self.give_up(to, present, needs);
        }
        match (value.ty.unrefined(), to) {
            (_, Ty::Refined(refined)) => {
                // The base is part of the same check.
                let natural = needs.natural.take();
                self.gather(value, &refined.base, present, needs);
                if let Some(base) = std::mem::replace(&mut needs.natural, natural) {
                    needs.add(Kind::RefineBind, self.terms.all(base.claims), value.fidelity);
                }
                // The predicate is run only if every part before it has passed.
                let earlier = needs.natural.iter().chain(&needs.refined);
                let claims = earlier.flat_map(|need| need.claims.clone());
                let has_base = self.terms.all(claims.chain([present]));
                let base = Val { ty: refined.base.clone(), ..value.clone() };
                let holds = self
                    .supposing(has_base, |encoder| encoder.refinement(refined, &base, Mode::Ask));
                let claim = self.terms.implies(present, holds.term);
                let beyond_core = matches!(to.unrefined(), Ty::Array(_) | Ty::Byte | Ty::Unit);
                let floor = if beyond_core { Fidelity::Modelled } else { Fidelity::Core };
                needs.add(Kind::RefineBind, claim, value.fidelity.max(holds.fidelity).max(floor));
            }
            (_, Ty::Nat) => {
                let holds = self.terms.non_negative(value.term);
                let floor = if needs.open.is_empty() { Fidelity::Core } else { Fidelity::Modelled };
                needs.add(
                    Kind::NatBind,
                    self.terms.implies(present, holds),
                    value.fidelity.max(floor),
                );
            }
            (Ty::Data(..) | Ty::Tuple(_), Ty::Data(..) | Ty::Tuple(_)) => {
                self.gather_fields(value, to, present, needs);
            }
            (Ty::Array(_), Ty::Array(element)) => {
                // A claim of an index that nothing is known of is a claim of every index.
                let index = self.fresh(Sort::Int);
                let length = self.length(value);
                let inside = self.terms.in_bounds(index, length);
                let present = self.terms.and(present, inside);
                let any = self.supposing(present, |encoder| encoder.element(value, index));
                self.gather(&any.at_best(Fidelity::Modelled), element, present, needs);
            }
            (Ty::Set(from), Ty::Set(to)) => self.gather_any(from, to, present, needs),
            (Ty::Map(from_key, from_value), Ty::Map(key, value)) => {
                self.gather_any(from_key, key, present, needs);
                self.gather_any(from_value, value, present, needs);
            }
            (Ty::Fn(from), Ty::Fn(to)) => {
                // Arguments travel the other way.
                for (passed, taken) in to.params.iter().zip(&from.params) {
                    self.gather_any(passed, taken, present, needs);
                }
                self.gather_any(&from.result, &to.result, present, needs);
            }
            _ => self.give_up(to, present, needs),
        }
    }

    /// Adds what it takes for every value of `from` to have the type `to`.
    fn gather_any(&mut self, from: &Ty, to: &Ty, present: Term, needs: &mut Needs) {
        if has_type(from, to) {
            return;
        }
        let exists = self.undecided();
        let present = self.terms.and(present, exists);
        let any = self.supposing(present, |encoder| {
            let any = encoder.any_value(from, Fidelity::Modelled);
            encoder.fit(any, to)
        });
        self.gather(&any, to, present, needs);
    }

    fn gather_fields(&mut self, value: &Val, to: &Ty, present: Term, needs: &mut Needs) {
        let pair = (value.ty.unrefined().clone(), to.clone());
        let built = self.terms.as_construction(value.term).map(|(constructor, _)| constructor);
        let repeats = needs.open.iter().filter(|open| **open == pair).count();
        if built.is_none() && repeats > 1 {
            return;
        }
        // Below a value of a recursive type lie any number of others, so one stands for them all.
        if built.is_none() && repeats == 1 {
            let exists = self.undecided();
            let present = self.terms.and(present, exists);
            let sort = self.sort(to);
            let any = Val::new(self.fresh(sort), pair.0.clone(), Fidelity::Modelled);
            return self.gather_variants(&any, pair, None, present, needs);
        }
        self.gather_variants(value, pair, built, present, needs);
    }

    fn gather_variants(
        &mut self,
        value: &Val,
        pair: (Ty, Ty),
        built: Option<u32>,
        present: Term,
        needs: &mut Needs,
    ) {
        let variants = pair.1.variants(self.db);
        // A written-out value is finite, and says nothing of the values below it.
        let marker = if built.is_some() { (Ty::Unknown, Ty::Unknown) } else { pair };
        needs.open.push(marker);
        for (constructor, types) in (0..).zip(variants) {
            if built.is_some_and(|built| built != constructor) {
                continue;
            }
            let is_built = self.is_constructor(value, constructor);
            let present = self.terms.and(present, is_built);
            for (field, ty) in self.fields(value, constructor).iter().zip(&types) {
                if !has_type(&field.ty, ty) {
                    self.supposing(present, |encoder| encoder.assume_type(field));
                    self.gather(field, ty, present, needs);
                }
            }
        }
        needs.open.pop();
    }

    /// Leaves to run time each kind of check that a value of type `to` could fail.
    fn give_up(&mut self, to: &Ty, present: Term, needs: &mut Needs) {
        let natural = to.any(&mut |ty| *ty == Ty::Nat);
        let refined = to.any(&mut |ty| matches!(ty, Ty::Refined(_) | Ty::Fn(_) | Ty::Data(..)));
        let kinds = [(Kind::NatBind, natural), (Kind::RefineBind, refined)];
        for (kind, _) in kinds.into_iter().filter(|(_, needed)| *needed) {
            let holds = self.undecided();
            needs.add(kind, self.terms.implies(present, holds), Fidelity::Unmodelled);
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
