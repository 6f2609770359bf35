//! Maps and sets, known by their size and by what they hold at the keys that the code asks about.

use rustc_hash::FxHashSet;
use vera_smt::Term;
use vera_types::{Builtin, Ty};

use super::symbols::Uninterpreted;
use super::{Encoder, FactOrigin, SymbolicValue, lowest_fidelity};
use crate::limit::{Limit, MAX_COLLECTION_VERSIONS};
use crate::obligation::Fidelity;
use crate::terms::FALSE;
use crate::type_structure;

#[derive(Clone, Copy)]
pub(super) enum CollectionVersion {
    Empty,
    Insert {
        base: Term,
        key: Term,
        value: Option<Term>,
    },
    Remove {
        base: Term,
        key: Term,
    },
    /// One of two branches.
    Either(Term, Term),
}

impl Encoder<'_> {
    pub(super) fn collection_builtin(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        let fidelity = lowest_fidelity(args).limited_to(Fidelity::Modelled);
        Some(match (builtin, args) {
            // size = 0, and no key is a member
            (Builtin::MapNew | Builtin::SetNew, []) => {
                let zero = self.terms.int(0);
                let result = self.with_length(builtin, args, ty, zero);
                self.collections.insert(result.term, CollectionVersion::Empty);
                result
            }
            // member(m, k), traced through the versions of m;  member(m, k) ==> size(m) > 0
            (Builtin::MapContains | Builtin::SetContains, [collection, key]) => {
                SymbolicValue::new(self.member(collection, key), Ty::Bool, fidelity)
            }
            // ite(member(m, k), Some(lookup(m, k)), None)
            (Builtin::MapGet, [map, key]) => {
                let present = self.member(map, key);
                let content = self.lookup(map, key)?;
                self.under_condition(present, |encoder| encoder.assume_type(&content));
                self.option(ty, present, content).limited_to(fidelity)
            }
            // size = ite(member(m, k), n, n + 1)
            (Builtin::MapInsert | Builtin::SetAdd, [base, key, value @ ..]) => {
                let value = value.first().map(|value| value.term);
                let source = CollectionVersion::Insert { base: base.term, key: key.term, value };
                self.update(builtin, args, ty, source, [0, 1])
            }
            // size = ite(member(m, k), n - 1, n)
            (Builtin::MapRemove | Builtin::SetRemove, [base, key]) => {
                let source = CollectionVersion::Remove { base: base.term, key: key.term };
                self.update(builtin, args, ty, source, [-1, 0])
            }
            // length = size(m)
            (Builtin::MapKeys | Builtin::MapValues | Builtin::SetToArray, [collection]) => {
                let size = self.length(collection);
                self.with_length(builtin, args, ty, size)
            }
            _ => return None,
        })
    }

    /// `growth` is the change in size if the key was there, and if it was not.
    fn update(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
        source: CollectionVersion,
        growth: [i128; 2],
    ) -> SymbolicValue {
        let (base, key) = (&args[0], &args[1]);
        let (present, size) = (self.member(base, key), self.length(base));
        let [if_present, if_absent] = growth.map(|growth| self.terms.offset(size, growth));
        let size = self.terms.ite(present, if_present, if_absent);
        let result = self.with_length(builtin, args, ty, size);
        if self.sort(&result.ty) == self.sort(&base.ty) {
            self.collections.insert(result.term, source);
        }
        result
    }

    fn member(&mut self, collection: &SymbolicValue, key: &SymbolicValue) -> Term {
        let member = self.symbol_of(Uninterpreted::Member, &[collection, key], &Ty::Bool);
        let (zero, size) = (self.terms.int(0), self.length(collection));
        let inhabited = self.terms.less(zero, size);
        let fact = self.terms.implies(member, inhabited);
        self.assume(fact, FactOrigin::Derived);
        // Which floats are the same key is neither `==` nor identity.
        if !type_structure::may_hold(self.db, &key.ty, super::compare::is_not_identity) {
            self.trace(collection, key);
        }
        member
    }

    fn lookup(&mut self, map: &SymbolicValue, key: &SymbolicValue) -> Option<SymbolicValue> {
        let Ty::Map(_, ty) = map.ty.unrefined() else { return None };
        let term = self.symbol_of(Uninterpreted::Lookup, &[map, key], ty);
        Some(SymbolicValue::new(term, Ty::clone(ty), Fidelity::Modelled))
    }

    /// States what each earlier version of `collection` holds at `key`.
    fn trace(&mut self, collection: &SymbolicValue, key: &SymbolicValue) {
        let at = |encoder: &mut Self, term: Term| {
            let version = SymbolicValue { term, ..collection.clone() };
            let member = encoder.symbol_of(Uninterpreted::Member, &[&version, key], &Ty::Bool);
            (member, encoder.lookup(&version, key).map(|value| value.term))
        };
        let mut seen = FxHashSet::default();
        let mut pending = vec![collection.term];
        while let Some(version) = pending.pop() {
            if seen.len() >= MAX_COLLECTION_VERSIONS {
                return self.reach_limit(Limit::CollectionVersions);
            }
            let Some(&source) = self.collections.get(&version) else { continue };
            let is_new = seen.insert(version);
            if !is_new {
                continue;
            }
            let (member, value) = at(self, version);
            let (holds, stored) = match source {
                CollectionVersion::Empty => (FALSE, None),
                CollectionVersion::Either(first, second) => {
                    pending.extend([first, second]);
                    continue;
                }
                CollectionVersion::Insert { base, key: changed, value: new } => {
                    pending.push(base);
                    let (here, (before, old)) =
                        (self.terms.same(key.term, changed), at(self, base));
                    let stored = new.zip(old).map(|(new, old)| self.terms.ite(here, new, old));
                    (self.terms.or(here, before), stored)
                }
                CollectionVersion::Remove { base, key: changed } => {
                    pending.push(base);
                    let (here, (before, old)) =
                        (self.terms.same(key.term, changed), at(self, base));
                    let elsewhere = self.terms.not(here);
                    (self.terms.and(elsewhere, before), old)
                }
            };
            for (symbol, meaning) in [(member, holds)].into_iter().chain(value.zip(stored)) {
                let equal = self.terms.same(symbol, meaning);
                self.define(equal);
            }
        }
    }
}
