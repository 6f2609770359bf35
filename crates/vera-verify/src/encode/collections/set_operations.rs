//! Union, difference and intersection, each of which is written as a fold over a list of keys.
//!
//! `folds` covers these too, but through the position of each key. Facts about membership alone
//! cost the solver far less.

use vera_smt::{Sort, Term};

use super::steps::FoldStep;
use super::symbols::CollectionType;
use crate::encode::symbols::Uninterpreted;
use crate::encode::{Encoder, FactOrigin, SymbolicValue};

/// A map or set, with its type.
type Operand<'a> = (&'a CollectionType, Term);

impl<'db> Encoder<'db> {
    /// States the fold from `seed` to `result`, if it is one of these.
    pub(super) fn set_operation(
        &mut self,
        of: &CollectionType,
        step: &FoldStep<'db>,
        array: &SymbolicValue,
        [seed, result]: [Term; 2],
    ) -> Option<()> {
        let listing = self.collections.listings.get(&array.term).filter(|it| it.is_of_keys)?;
        let listed = listing.collection.clone();
        let listed_type = self.collection_type(&listed.ty)?;
        let listed = (&listed_type, listed.term);
        let [update] = &step.updates(step.body)?[..] else { return None };
        if of.value.is_some() || !step.is_element(update.key) {
            return None;
        }
        let key = self.terms.axiom_variable(0, of.key_sort);
        let is_listed = self.member_term(listed.0, listed.1, key);
        let [before, after] = [seed, result].map(|it| self.member_term(of, it, key));
        let [seed_size, size] = [seed, result].map(|it| self.size_term(of, it));
        let listed_size = self.size_term(listed.0, listed.1);

        let (is_member, has_size) = if step.update(step.body).is_some() {
            let common = self.common_keys(of, [listed, (of, seed)]);
            let remaining = self.terms.subtract(seed_size, common);
            if update.adds {
                // A union
                let expected = self.terms.add(remaining, listed_size);
                (self.terms.or(before, is_listed), self.terms.same(size, expected))
            } else {
                // A difference
                let is_kept = self.terms.not(is_listed);
                (self.terms.and(before, is_kept), self.terms.same(size, remaining))
            }
        } else {
            // The listed keys that are in another collection, or those that are not
            let (filter, takes_its_keys) = step.filter().filter(|_| update.adds)?;
            let filter_type = self.collection_type(&filter.ty)?;
            let in_filter = self.member_term(&filter_type, filter.term, key);
            let passes = self.terms.same(in_filter, self.terms.bool(takes_its_keys));
            let is_taken = self.terms.and(is_listed, passes);

            let common = self.common_keys(of, [listed, (&filter_type, filter.term)]);
            let others = self.terms.subtract(listed_size, common);
            let has_size = self.terms.same(size, if takes_its_keys { common } else { others });
            let zero = self.terms.int(0);
            let starts_empty = self.terms.same(seed_size, zero);
            (self.terms.or(before, is_taken), self.terms.implies(starts_empty, has_size))
        };
        let body = self.terms.same(after, is_member);
        let members = self.terms.axiom(&[key], &[&[after], &[before], &[is_listed]], body);
        self.assume(members, FactOrigin::Derived);
        self.assume_of_size(of, has_size);
        Some(())
    }

    /// The number of keys that two maps or sets have in common, for the size of one of type `of`.
    // common(a, b) == common(b, a);  common(a, b) == 0, or it is more and some key is in both;
    // for each side a:  common(a, b) == size(a), or it is less and some key is in a alone
    fn common_keys(&mut self, of: &CollectionType, sides: [Operand<'_>; 2]) -> Term {
        let [first, second] = sides.map(|(side, collection)| (collection, side.sort));
        let common = self.symbol(Uninterpreted::CommonKeys, &[first, second], Sort::Int);
        let mirrored = self.symbol(Uninterpreted::CommonKeys, &[second, first], Sort::Int);
        let mut facts = vec![self.terms.same(common, mirrored)];

        let zero = self.terms.int(0);
        let sizes = sides.map(|(side, collection)| self.size_term(side, collection));
        let cases = [
            (zero, common, [true, true]),
            (common, sizes[0], [true, false]),
            (common, sizes[1], [false, true]),
        ];
        for (lesser, greater, is_in_side) in cases {
            let witness = self.witness(of.key_sort);
            let mut differs = vec![self.terms.less(lesser, greater)];
            for ((side, collection), is_in) in sides.into_iter().zip(is_in_side) {
                let member = self.member_term(side, collection, witness);
                differs.push(self.terms.same(member, self.terms.bool(is_in)));
            }
            let (agrees, differs) = (self.terms.same(lesser, greater), self.terms.all(differs));
            facts.push(self.terms.or(agrees, differs));
        }
        let facts = self.terms.all(facts);
        self.assume_of_size(of, facts);
        common
    }
}
