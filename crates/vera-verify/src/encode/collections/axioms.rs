//! The quantified facts about all maps or sets of one sort.
//!
//! They hold of every finite table over the sort of the keys, and the empty one exists whatever
//! that sort is. They say nothing of `Nat` or refinements, so they cannot make a type inhabited.
//!
//! No instance leads to an endless chain of others: an update relates a key to the same key of
//! another collection, and a key and its position lead only back to each other.

use vera_smt::{Sort, Term};
use vera_types::Builtin;

use super::CollectionVersion;
use super::symbols::CollectionType;
use crate::encode::Encoder;

/// A group of axioms, named by what the code must use for them to matter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Axiom {
    Empty,
    Insert,
    Remove,
    /// What has a member is not of size zero.
    Inhabited,
    Keys,
    Values,
}

#[derive(Default)]
pub(super) struct AxiomState {
    /// Whether some question cannot be answered by following versions.
    are_required: bool,
    /// In order of first use. All are stated once they are required.
    offered: Vec<Axiom>,
}

impl Encoder<'_> {
    /// Notes that the axiom matters, should the problem get any.
    pub(super) fn offer_axiom(&mut self, of: &CollectionType, axiom: Axiom) {
        let state = &mut self.usage(of).axioms;
        if state.offered.contains(&axiom) {
            return;
        }
        state.offered.push(axiom);
        if state.are_required {
            self.state_axiom(of, axiom);
        }
    }

    pub(super) fn require_axioms(&mut self, of: &CollectionType) {
        // A search for inputs needs a model, which the solver does not give beside a quantifier.
        if self.purpose.seeks_inputs() || self.usage(of).axioms.are_required {
            return;
        }
        self.usage(of).axioms.are_required = true;
        for axiom in self.usage(of).axioms.offered.clone() {
            self.state_axiom(of, axiom);
        }
    }

    fn state_axiom(&mut self, of: &CollectionType, axiom: Axiom) {
        let collection = self.terms.axiom_variable(0, of.sort);
        let key = self.terms.axiom_variable(1, of.key_sort);
        match axiom {
            Axiom::Empty => self.empty_axiom(of, key),
            Axiom::Insert | Axiom::Remove => self.update_axioms(of, axiom, collection, key),
            Axiom::Inhabited => self.inhabited_axiom(of, collection, key),
            Axiom::Keys => self.key_axioms(of, collection, key),
            Axiom::Values => self.value_axioms(of, collection, key),
        }
    }

    /// Makes one quantifier for each trigger. Z3 seldom tries a trigger of several terms if the same
    /// quantifier has one of a single term.
    fn define_for_all(&mut self, variables: &[Term], triggers: &[&[Term]], body: Term) {
        for &trigger in triggers {
            let axiom = self.terms.axiom(variables, &[trigger], body);
            self.define(axiom);
        }
    }

    // !member(new(), x)
    fn empty_axiom(&mut self, of: &CollectionType, key: Term) {
        let empty = self.symbol(of.pick(Builtin::MapNew, Builtin::SetNew), &[], of.sort);
        let member = self.member_term(of, empty, key);
        let is_absent = self.terms.not(member);
        self.define_for_all(&[key], &[&[member]], is_absent);
    }

    // member(m, x) ==> size(m) > 0
    fn inhabited_axiom(&mut self, of: &CollectionType, collection: Term, key: Term) {
        let member = self.member_term(of, collection, key);
        let (zero, size) = (self.terms.int(0), self.size_term(of, collection));
        let inhabited = self.terms.less(zero, size);
        let body = self.terms.implies(member, inhabited);
        self.define_for_all(&[collection, key], &[&[member]], body);
    }

    // The facts of `versions`, for every update and key. A question about the old collection is
    // carried forward to the new one, as well as the other way.
    fn update_axioms(&mut self, of: &CollectionType, axiom: Axiom, base: Term, key: Term) {
        let written = self.terms.axiom_variable(2, of.key_sort);
        let changed = self.canonical_key(of, written);
        let mut args = vec![(base, of.sort), (written, of.key_sort)];
        let (meaning, source) = if axiom == Axiom::Insert {
            let value_sort = of.value.as_ref().map(|ty| self.sort(ty));
            let value = value_sort.map(|sort| self.terms.axiom_variable(3, sort));
            args.extend(value.zip(value_sort));
            let source = CollectionVersion::Insert { base, key: changed, value };
            (of.pick(Builtin::MapInsert, Builtin::SetAdd), source)
        } else {
            let source = CollectionVersion::Remove { base, key: changed };
            (of.pick(Builtin::MapRemove, Builtin::SetRemove), source)
        };
        let updated = self.symbol(meaning, &args, of.sort);
        let variables: Vec<Term> = args.iter().map(|(term, _)| *term).chain([key]).collect();

        if let Some(body) = self.membership(of, updated, source, key) {
            let [new, old] = [updated, base].map(|version| self.member_term(of, version, key));
            self.define_for_all(&variables, &[&[new], &[updated, old]], body);
        }
        if let Some(body) = self.stored_value(of, updated, source, key)
            && let Some(new) = self.lookup_term(of, updated, key)
            && let Some(old) = self.lookup_term(of, base, key)
        {
            self.define_for_all(&variables, &[&[new], &[updated, old]], body);
        }
    }

    // 0 <= i < size(m) ==> member(m, keys(m)[i]) && position(m, keys(m)[i]) == i
    // member(m, x) ==> 0 <= position(m, x) < size(m) && keys(m)[position(m, x)] == x
    fn key_axioms(&mut self, of: &CollectionType, collection: Term, key: Term) {
        let index = self.terms.axiom_variable(2, Sort::Int);
        let (keys, size) = (self.keys_of(of, collection), self.size_term(of, collection));
        let (element, listed) =
            (self.element_symbol(&keys, index), self.key_at(of, collection, index));
        let position = self.position_term(of, collection, listed);
        let facts = [self.member_term(of, collection, listed), self.terms.same(position, index)];
        let (inside, facts) = (self.terms.in_bounds(index, size), self.terms.all(facts));
        let body = self.terms.implies(inside, facts);
        self.define_for_all(&[collection, index], &[&[element]], body);

        let member = self.member_term(of, collection, key);
        let is_listed = self.is_listed(of, collection, key);
        let body = self.terms.implies(member, is_listed);
        self.define_for_all(&[collection, key], &[&[keys.term, member]], body);
    }

    /// That `key` stands at its position among the keys.
    fn is_listed(&mut self, of: &CollectionType, collection: Term, key: Term) -> Term {
        let (position, size) =
            (self.position_term(of, collection, key), self.size_term(of, collection));
        let listed = self.key_at(of, collection, position);
        let facts = [self.terms.in_bounds(position, size), self.terms.same(listed, key)];
        self.terms.all(facts)
    }

    // 0 <= i < size(m) ==> values(m)[i] == lookup(m, keys(m)[i])
    // member(m, x) ==> x is listed && values(m)[position(m, x)] == lookup(m, x)
    fn value_axioms(&mut self, of: &CollectionType, map: Term, key: Term) {
        let index = self.terms.axiom_variable(2, Sort::Int);
        let listed = self.key_at(of, map, index);
        let (Some(values), Some(at_index), Some(at_key)) = (
            self.values_of(of, map),
            self.lookup_term(of, map, listed),
            self.lookup_term(of, map, key),
        ) else {
            return;
        };
        let (element, size) = (self.element_symbol(&values, index), self.size_term(of, map));
        let (inside, agrees) =
            (self.terms.in_bounds(index, size), self.terms.same(element, at_index));
        let body = self.terms.implies(inside, agrees);
        self.define_for_all(&[map, index], &[&[element]], body);

        let (member, position) = (self.member_term(of, map, key), self.position_term(of, map, key));
        let element = self.element_symbol(&values, position);
        let facts = [self.is_listed(of, map, key), self.terms.same(element, at_key)];
        let facts = self.terms.all(facts);
        let body = self.terms.implies(member, facts);
        self.define_for_all(&[map, key], &[&[values.term, member]], body);
    }
}
