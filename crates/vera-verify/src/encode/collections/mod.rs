//! Maps and sets, known by their size and by what they hold at each key.
//!
//! A question about one key is answered without a quantifier, by `versions`. The other modules add
//! quantified facts, and only to a problem that needs them.
//!
//! The language does not say in which order keys are listed, so no fact does.

mod axioms;
mod folds;
mod set_operations;
mod sizes;
mod steps;
mod sums;
mod symbols;
mod versions;

use rustc_hash::FxHashMap;
use vera_smt::{Sort, Term};
use vera_types::{Builtin, Ty};

use self::axioms::Axiom;
use self::symbols::CollectionType;
pub(super) use self::versions::CollectionVersion;
use super::{Encoder, FactOrigin, SymbolicValue, lowest_fidelity, triggers};
use crate::obligation::Fidelity;

/// What the code has done with maps and sets so far.
#[derive(Default)]
pub(super) struct Collections {
    /// How each map or set was made from another.
    pub(super) versions: FxHashMap<Term, CollectionVersion>,
    /// The arrays that have an element for each key of a map or set, in the order of its keys.
    listings: FxHashMap<Term, Listing>,
    /// The first element of each array that `array_range` made.
    ranges: FxHashMap<Term, Term>,
    by_sort: FxHashMap<Sort, SortUsage>,
}

/// What the code has done with the maps or sets of one sort.
#[derive(Default)]
struct SortUsage {
    axioms: axioms::AxiomState,
    sizes: sizes::SizeState,
    sums: sums::SumState,
}

#[derive(Clone)]
struct Listing {
    collection: SymbolicValue,
    /// Whether the elements are the keys themselves.
    is_of_keys: bool,
}

impl Encoder<'_> {
    pub(super) fn collection_builtin(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        let fidelity = lowest_fidelity(args).limited_to(Fidelity::Modelled);
        let of = self.collection_type(args.first().map_or(ty, |collection| &collection.ty))?;
        let mut args = args.to_vec();
        if let Some(collection) = args.first_mut() {
            collection.term = self.fit_for_triggers(&of, collection.term);
        }
        let args = &args[..];
        Some(match (builtin, args) {
            // size = 0, and no key is a member
            (Builtin::MapNew | Builtin::SetNew, []) => {
                let zero = self.terms.int(0);
                let result = self.with_length(builtin, args, ty, zero);
                self.collections.versions.insert(result.term, CollectionVersion::Empty);
                self.offer_axiom(&of, Axiom::Empty);
                result
            }
            // member(m, k), traced through the versions of m;  member(m, k) ==> size(m) > 0
            (Builtin::MapContains | Builtin::SetContains, [collection, key]) => {
                let key = self.canonical_key(&of, key.term);
                SymbolicValue::new(self.member(&of, collection, key), Ty::Bool, fidelity)
            }
            // ite(member(m, k), Some(lookup(m, k)), None)
            (Builtin::MapGet, [map, key]) => {
                let key = self.canonical_key(&of, key.term);
                let present = self.member(&of, map, key);
                let term = self.lookup_term(&of, map.term, key)?;
                let content = SymbolicValue::new(term, of.value.clone()?, Fidelity::Modelled);
                self.under_condition(present, |encoder| encoder.assume_type(&content));
                self.option(ty, present, content).limited_to(fidelity)
            }
            // size = ite(member(m, k), n, n + 1)
            (Builtin::MapInsert | Builtin::SetAdd, [base, key, value @ ..]) => {
                let key = self.canonical_key(&of, key.term);
                let value = value.first().map(|value| value.term);
                let size = self.size_after_update(&of, base, key, [0, 1]);
                let result = self.with_length(builtin, args, ty, size);
                let source = CollectionVersion::Insert { base: base.term, key, value };
                self.note_update(&of, &result, source, Axiom::Insert);
                result
            }
            // size = ite(member(m, k), n - 1, n)
            (Builtin::MapRemove | Builtin::SetRemove, [base, key]) => {
                let key = self.canonical_key(&of, key.term);
                let size = self.size_after_update(&of, base, key, [-1, 0]);
                let result = self.with_length(builtin, args, ty, size);
                let source = CollectionVersion::Remove { base: base.term, key };
                self.note_update(&of, &result, source, Axiom::Remove);
                result
            }
            // length = size(m), and see `axioms`
            (Builtin::MapKeys | Builtin::MapValues | Builtin::SetToArray, [collection]) => {
                let size = self.length(collection);
                let result = self.with_length(builtin, args, ty, size);
                self.note_listing(&of, collection, &result, builtin != Builtin::MapValues);
                result
            }
            (Builtin::MapSize | Builtin::SetSize, [collection]) => {
                let size = self.length(collection);
                self.note_size_asked(&of, collection.term);
                SymbolicValue::new(size, Ty::Int, collection.fidelity)
            }
            _ => return None,
        })
    }

    /// Adds what a call of a built-in on arrays says about maps and sets.
    pub(super) fn relate_to_collections(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        result: &SymbolicValue,
    ) {
        // These facts name values that exist only once for each call, and they are quantified.
        if self.facts.depth() > 0 || self.purpose.seeks_inputs() {
            return;
        }
        match (builtin, args) {
            (Builtin::ArrayRange, [start, _]) => {
                self.collections.ranges.insert(result.term, start.term);
            }
            (Builtin::ArrayLength, [array]) => {
                let listed = self.collections.listings.get(&array.term).cloned();
                if let Some(Listing { collection, .. }) = listed
                    && let Some(of) = self.collection_type(&collection.ty)
                {
                    self.note_size_asked(&of, collection.term);
                }
            }
            (Builtin::ArrayMap | Builtin::ArrayMapi, [array, _]) => {
                if let Some(listing) = self.collections.listings.get(&array.term) {
                    let listing = Listing { is_of_keys: false, ..listing.clone() };
                    self.collections.listings.insert(result.term, listing);
                }
            }
            (Builtin::ArrayFilter, [array, predicate]) => {
                self.count_keys(array, predicate, result);
            }
            (Builtin::ArrayFold, [array, seed, step]) => {
                self.sum_over_keys(array, seed, step, result);
                self.fold_into_collection(array, seed, step, result);
            }
            _ => {}
        }
    }

    fn usage(&mut self, of: &CollectionType) -> &mut SortUsage {
        self.collections.by_sort.entry(of.sort).or_default()
    }

    /// The collection, under a name if its term holds what a trigger may not, such as a comparison.
    fn fit_for_triggers(&mut self, of: &CollectionType, collection: Term) -> Term {
        let is_ground = self.terms.free_variables(collection) == 0;
        if !is_ground || triggers::is_matchable(&self.terms, collection) {
            return collection;
        }
        let name = self.named(collection, of.sort);
        self.collections.versions.insert(name, CollectionVersion::Either(collection, collection));
        name
    }

    /// `key` is canonical.
    fn member(&mut self, of: &CollectionType, collection: &SymbolicValue, key: Term) -> Term {
        let member = self.member_term(of, collection.term, key);
        if self.terms.free_variables(member) != 0 {
            self.require_axioms(of);
            self.offer_axiom(of, Axiom::Inhabited);
            return member;
        }
        let (zero, size) = (self.terms.int(0), self.length(collection));
        let inhabited = self.terms.less(zero, size);
        let fact = self.terms.implies(member, inhabited);
        self.assume(fact, FactOrigin::Derived);
        self.trace(of, collection.term, key);
        self.usage(of).sums.note_asked(key);
        self.count_towards_size(of, collection.term, key);
        member
    }

    /// `growth` is the change in size if the key was there, and if it was not.
    fn size_after_update(
        &mut self,
        of: &CollectionType,
        base: &SymbolicValue,
        key: Term,
        growth: [i128; 2],
    ) -> Term {
        let (present, size) = (self.member(of, base, key), self.length(base));
        if self.terms.free_variables(key) == 0 {
            self.usage(of).sums.note_changed(key);
        }
        let [if_present, if_absent] = growth.map(|growth| self.terms.offset(size, growth));
        self.terms.ite(present, if_present, if_absent)
    }

    fn note_update(
        &mut self,
        of: &CollectionType,
        result: &SymbolicValue,
        source: CollectionVersion,
        axiom: Axiom,
    ) {
        if self.sort(&result.ty) == of.sort {
            self.collections.versions.insert(result.term, source);
            self.offer_axiom(of, axiom);
        }
    }

    fn note_listing(
        &mut self,
        of: &CollectionType,
        collection: &SymbolicValue,
        array: &SymbolicValue,
        is_of_keys: bool,
    ) {
        if self.purpose.seeks_inputs() {
            return;
        }
        self.require_axioms(of);
        self.offer_axiom(of, Axiom::Inhabited);
        self.offer_axiom(of, Axiom::Keys);
        if !is_of_keys {
            self.offer_axiom(of, Axiom::Values);
        }
        if self.terms.free_variables(collection.term) != 0 {
            return;
        }
        let listing = Listing { collection: collection.clone(), is_of_keys };
        self.collections.listings.insert(array.term, listing);
        self.note_listed(of, collection.term);

        // size(m) > 0 ==> member(m, keys(m)[0]), which is the witness that m is not empty
        let (zero, size) = (self.terms.int(0), self.size_term(of, collection.term));
        let first = self.key_at(of, collection.term, zero);
        let has_first = self.member_term(of, collection.term, first);
        let inhabited = self.terms.less(zero, size);
        let fact = self.terms.implies(inhabited, has_first);
        self.assume_of_size(of, fact);
    }
}
