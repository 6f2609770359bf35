//! Relates the size of a map or set to its keys, and so to the size of another.
//!
//! A size can only be seen by asking for it, and all the keys only by listing them. So each fact is
//! stated only for a sort on which the code does what it needs.

use rustc_hash::FxHashMap;
use vera_smt::{Op, Sort, Term};

use super::symbols::CollectionType;
use crate::encode::optional::Level;
use crate::encode::{Encoder, FactOrigin};

/// Each collection is compared with this many of those before it.
const MAX_COMPARED_COLLECTIONS: usize = 5;
/// How many keys of one collection are counted towards its size.
const MAX_COUNTED_KEYS: usize = 4;

#[derive(Default)]
pub(super) struct SizeState {
    is_size_asked: bool,
    /// Facts that wait for a size to be asked.
    waiting: Vec<Term>,
    is_listed: bool,
    /// Those that were listed or asked for their size, in order of first use.
    collections: Vec<Term>,
    /// How many of them have been compared with those before.
    compared: usize,
    /// The first keys that each collection was asked about.
    asked: FxHashMap<Term, Vec<Term>>,
}

impl Encoder<'_> {
    pub(super) fn note_size_asked(&mut self, of: &CollectionType, collection: Term) {
        self.usage(of).sizes.is_size_asked = true;
        for fact in std::mem::take(&mut self.usage(of).sizes.waiting) {
            self.record(fact, FactOrigin::Derived);
        }
        self.compare_sizes(of, collection);
    }

    /// Assumes a fact with no quantified variable, once the code asks for a size of this sort.
    pub(super) fn assume_of_size(&mut self, of: &CollectionType, fact: Term) {
        let fact = self.terms.implies(self.path.condition, fact);
        if self.usage(of).sizes.is_size_asked {
            self.record(fact, FactOrigin::Derived);
        } else {
            self.usage(of).sizes.waiting.push(fact);
        }
    }

    // size(m) >= the number of different keys that m was asked about and has
    pub(super) fn count_towards_size(&mut self, of: &CollectionType, collection: Term, key: Term) {
        let keys = self.usage(of).sizes.asked.entry(collection).or_default();
        if keys.contains(&key) || keys.len() == MAX_COUNTED_KEYS {
            return;
        }
        keys.push(key);
        let keys = keys.clone();
        if keys.len() == 1 {
            return;
        }
        let (zero, one) = (self.terms.int(0), self.terms.int(1));
        let count = self.add_up_distinct(&keys, |encoder, key| {
            let member = encoder.member_term(of, collection, key);
            encoder.terms.ite(member, one, zero)
        });
        let size = self.size_term(of, collection);
        let fact = self.terms.at_most(count, size);
        self.assume_of_size(of, fact);
    }

    pub(super) fn note_listed(&mut self, of: &CollectionType, collection: Term) {
        self.usage(of).sizes.is_listed = true;
        self.compare_sizes(of, collection);
    }

    fn compare_sizes(&mut self, of: &CollectionType, collection: Term) {
        let is_ground = self.terms.free_variables(collection) == 0;
        let state = &mut self.usage(of).sizes;
        if is_ground && !state.collections.contains(&collection) {
            state.collections.push(collection);
        }
        if !(state.is_size_asked && state.is_listed) {
            return;
        }
        let mut pairs = Vec::new();
        for (position, &later) in state.collections.iter().enumerate().skip(state.compared) {
            let earlier = state.collections[..position].iter().rev().take(MAX_COMPARED_COLLECTIONS);
            pairs.extend(earlier.flat_map(|&earlier| [(earlier, later), (later, earlier)]));
        }
        let new = state.collections[state.compared..].to_vec();
        state.compared = state.collections.len();
        for collection in new.into_iter().filter(|_| of.key_sort == Sort::Int) {
            self.optionally(Level::Second, |encoder| encoder.define_span(of, collection));
        }
        for (part, whole) in pairs {
            self.define_subset_size(of, part, whole);
        }
    }

    // size(m) == 0, or m has integer keys low and high with size(m) <= high - low + 1
    fn define_span(&mut self, of: &CollectionType, collection: Term) {
        let [low, high] = [(); 2].map(|()| self.witness(Sort::Int));
        let (size, zero) = (self.size_term(of, collection), self.terms.int(0));
        let distance = self.terms.subtract(high, low);
        let span = self.terms.offset(distance, 1);
        let fits = [
            self.member_term(of, collection, low),
            self.member_term(of, collection, high),
            self.terms.at_most(size, span),
        ];
        let (is_empty, fits) = (self.terms.same(size, zero), self.terms.all(fits));
        let fact = self.terms.or(is_empty, fits);
        self.define(fact);
    }

    // Some key of a is not in b, or size(a) < size(b), or the two have the same size and keys.
    fn define_subset_size(&mut self, of: &CollectionType, part: Term, whole: Term) {
        let witness = self.witness(of.key_sort);
        let [in_part, in_whole] = [part, whole].map(|it| self.member_term(of, it, witness));
        let is_outside = self.terms.not(in_whole);
        let is_no_subset = self.terms.and(in_part, is_outside);

        let key = self.terms.axiom_variable(0, of.key_sort);
        let [in_part, in_whole] = [part, whole].map(|it| self.member_term(of, it, key));
        let is_shared = self.terms.implies(in_whole, in_part);
        let all_are_shared = self.terms.axiom(&[key], &[&[in_whole]], is_shared);

        let [part_size, whole_size] = [part, whole].map(|it| self.size_term(of, it));
        let has_same_size = self.terms.same(part_size, whole_size);
        let is_smaller = self.terms.less(part_size, whole_size);
        let is_same = self.terms.and(has_same_size, all_are_shared);
        let fact = self.terms.any([is_smaller, is_no_subset, is_same]);
        self.define(fact);
    }

    /// A new constant for a value that a fact claims to exist. It has no type but its sort.
    pub(super) fn witness(&mut self, sort: Sort) -> Term {
        let constant = self.terms.declare(Vec::new(), sort);
        self.terms.apply(Op::Function(constant), &[])
    }
}
