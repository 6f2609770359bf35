//! The solver's functions on one type of map or set. Nothing here records a fact.

use std::sync::Arc;

use vera_smt::{Sort, Term};
use vera_types::{Builtin, Ty};

use crate::encode::compare::is_not_identity;
use crate::encode::symbols::Uninterpreted;
use crate::encode::{Encoder, SymbolicValue};
use crate::obligation::Fidelity;
use crate::type_structure;

/// A type of map or set.
pub(super) struct CollectionType {
    pub(super) sort: Sort,
    pub(super) key: Ty,
    pub(super) key_sort: Sort,
    /// `None` for a set.
    pub(super) value: Option<Ty>,
    /// Whether two keys are the same key only if they are identical.
    has_exact_keys: bool,
}

impl CollectionType {
    /// The one of two like built-ins that applies to this type.
    pub(super) fn pick(&self, for_map: Builtin, for_set: Builtin) -> Uninterpreted {
        Uninterpreted::Builtin(if self.value.is_some() { for_map } else { for_set })
    }
}

impl Encoder<'_> {
    pub(super) fn collection_type(&mut self, ty: &Ty) -> Option<CollectionType> {
        let (key, value) = match ty.unrefined() {
            Ty::Set(key) => (Ty::clone(key), None),
            Ty::Map(key, value) => (Ty::clone(key), Some(Ty::clone(value))),
            _ => return None,
        };
        Some(CollectionType {
            sort: self.sort(ty),
            key_sort: self.sort(&key),
            has_exact_keys: !type_structure::may_hold(self.db, &key, is_not_identity),
            key,
            value,
        })
    }

    /// One value that stands for all that are the same key as `key`. Every other function here
    /// takes such a key.
    ///
    /// The two zeros are one key and so are all NaNs, so on floats "the same key" is neither `==`
    /// nor identity. All that the solver learns is that it is an equivalence.
    pub(super) fn canonical_key(&mut self, of: &CollectionType, key: Term) -> Term {
        if of.has_exact_keys {
            return key;
        }
        self.symbol(Uninterpreted::CanonicalKey, &[(key, of.key_sort)], of.key_sort)
    }

    pub(super) fn member_term(&mut self, of: &CollectionType, collection: Term, key: Term) -> Term {
        self.symbol(Uninterpreted::Member, &[(collection, of.sort), (key, of.key_sort)], Sort::Bool)
    }

    /// The value at a key that is a member. `None` for a set.
    pub(super) fn lookup_term(
        &mut self,
        of: &CollectionType,
        map: Term,
        key: Term,
    ) -> Option<Term> {
        let value = self.sort(of.value.as_ref()?);
        Some(self.symbol(Uninterpreted::Lookup, &[(map, of.sort), (key, of.key_sort)], value))
    }

    pub(super) fn size_term(&mut self, of: &CollectionType, collection: Term) -> Term {
        self.symbol(Uninterpreted::Length, &[(collection, of.sort)], Sort::Int)
    }

    /// The index of a member among the keys.
    pub(super) fn position_term(
        &mut self,
        of: &CollectionType,
        collection: Term,
        key: Term,
    ) -> Term {
        let args = [(collection, of.sort), (key, of.key_sort)];
        self.symbol(Uninterpreted::KeyPosition, &args, Sort::Int)
    }

    /// `map_keys` or `set_to_array` of the collection.
    pub(super) fn keys_of(&mut self, of: &CollectionType, collection: Term) -> SymbolicValue {
        let meaning = of.pick(Builtin::MapKeys, Builtin::SetToArray);
        self.array_from(meaning, (collection, of.sort), &of.key)
    }

    /// `map_values` of the map. `None` for a set.
    pub(super) fn values_of(&mut self, of: &CollectionType, map: Term) -> Option<SymbolicValue> {
        let meaning = Uninterpreted::Builtin(Builtin::MapValues);
        Some(self.array_from(meaning, (map, of.sort), of.value.as_ref()?))
    }

    /// The canonical key at an index of the keys.
    pub(super) fn key_at(&mut self, of: &CollectionType, collection: Term, index: Term) -> Term {
        let keys = self.keys_of(of, collection);
        let key = self.element_symbol(&keys, index);
        self.canonical_key(of, key)
    }

    fn array_from(
        &mut self,
        meaning: Uninterpreted,
        collection: (Term, Sort),
        element: &Ty,
    ) -> SymbolicValue {
        let ty = Ty::Array(Arc::new(element.clone()));
        let sort = self.sort(&ty);
        SymbolicValue::new(self.symbol(meaning, &[collection], sort), ty, Fidelity::Modelled)
    }
}
