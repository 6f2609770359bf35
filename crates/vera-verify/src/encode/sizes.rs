//! The sizes of values, which order them in a measure.
//!
//! They are the two sizes that a run computes, and a call passes if either falls. A proof keeps to
//! one of them for a whole cycle, since calls that alternate between the two need not end.

use vera_smt::Term;
use vera_types::{Builtin, Ty};

use super::data::SOME;
use super::symbols::Uninterpreted;
use super::{Encoder, FactOrigin, SymbolicValue};
use crate::{Db, type_structure};

/// How the size of a data value or a tuple is counted: one, and the sizes of some of its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sizing {
    /// Only those that are data values or tuples.
    Shallow,
    /// Also arrays, maps and sets, each of which has the total size of what it holds.
    Deep,
}

impl Sizing {
    fn counts(self, ty: &Ty) -> bool {
        has_size(ty) || self == Sizing::Deep && is_collection(ty)
    }
}

/// Whether a measure of this type is compared by size.
pub(super) fn has_size(ty: &Ty) -> bool {
    matches!(ty.unrefined(), Ty::Data(..) | Ty::Tuple(_) | Ty::Param(..))
}

/// Whether a value of `ty` may hold, in a collection, something that has a size.
pub(crate) fn has_children_in_collections(db: &dyn Db, ty: &Ty) -> bool {
    type_structure::may_hold(db, ty, |ty| is_collection(ty) && ty.components().any(has_size))
}

fn is_collection(ty: &Ty) -> bool {
    matches!(ty.unrefined(), Ty::Array(_) | Ty::Map(..) | Ty::Set(_))
}

impl Encoder<'_> {
    pub(super) fn size(&mut self, value: &SymbolicValue) -> Term {
        let size = self.symbol_of(Uninterpreted::Size, &[value], &Ty::Int);
        let has_constructor = matches!(value.ty.unrefined(), Ty::Data(..) | Ty::Tuple(_));
        let least = self.terms.int(has_constructor);
        let bound = self.terms.at_most(least, size);
        self.define(bound);
        size
    }

    // C(a, b):  size = 1 + size(a) + size(b)
    /// States the size of a value that is built from `fields` where execution is.
    pub(super) fn learn_size(&mut self, value: &SymbolicValue, fields: &[SymbolicValue]) {
        let Some(sizing) = self.descent.sizing else { return };
        let parts = self.total_size(sizing, fields);
        let (size, total) = (self.size(value), self.terms.offset(parts, 1));
        let fact = self.terms.same(size, total);
        self.assume(fact, FactOrigin::Derived);
    }

    // [a, b]:  size = size(a) + size(b)
    /// States the size of an array that holds just what `parts` are or hold.
    pub(super) fn learn_array_size(&mut self, array: &SymbolicValue, parts: &[SymbolicValue]) {
        if self.counts_deeply(array) {
            let (size, total) = (self.size(array), self.total_size(Sizing::Deep, parts));
            let fact = self.terms.same(size, total);
            self.assume(fact, FactOrigin::Derived);
        }
    }

    // a[i]:  size(a[i]) <= size(a)
    /// States that `part` is made of some of what the collection holds, where execution is.
    pub(super) fn learn_size_of_part(&mut self, collection: &SymbolicValue, part: &SymbolicValue) {
        if self.counts_deeply(collection) && self.counts_deeply(part) {
            let (size, whole) = (self.size(part), self.size(collection));
            let fact = self.terms.at_most(size, whole);
            self.assume(fact, FactOrigin::Derived);
        }
    }

    /// Bounds the size of what a built-in takes out of its first argument.
    pub(super) fn learn_size_of_result(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        result: &SymbolicValue,
    ) {
        use Builtin::*;
        let Some(source) = args.first().filter(|source| self.counts_deeply(source)) else { return };
        match builtin {
            ArrayAppend | ArrayConcat => self.learn_array_size(result, args),
            ArrayFilter | ArrayFlatten | ArrayReverse | ArraySlice | ArraySortBy | MapKeys
            | MapRemove | MapValues | SetRemove | SetToArray => {
                self.learn_size_of_part(source, result);
            }
            ArrayFind | MapGet => self.if_some(result, |encoder, content| {
                encoder.learn_size_of_part(source, content);
            }),
            // These look inside a constructor, which itself counts for one.
            JsonArrayGet | JsonAsArray | JsonAsObject | JsonGet | JsonGetArray => {
                self.if_some(result, |encoder, content| {
                    let (size, whole) = (encoder.size(content), encoder.size(source));
                    let fact = encoder.terms.less(size, whole);
                    encoder.assume(fact, FactOrigin::Derived);
                });
            }
            _ => {}
        }
    }

    fn if_some(&mut self, option: &SymbolicValue, work: impl FnOnce(&mut Self, &SymbolicValue)) {
        let is_some = self.is_constructor(option, SOME);
        if let Some(content) = self.fields(option, SOME).pop() {
            self.under_condition(is_some, |encoder| work(encoder, &content));
        }
    }

    /// Sizes under a quantifier are left out, since every goal about them is about one call.
    fn counts_deeply(&self, value: &SymbolicValue) -> bool {
        self.descent.sizing == Some(Sizing::Deep)
            && Sizing::Deep.counts(&value.ty)
            && self.terms.free_variables(value.term) == 0
    }

    fn total_size(&mut self, sizing: Sizing, parts: &[SymbolicValue]) -> Term {
        let mut total = self.terms.int(0);
        for part in parts.iter().filter(|part| sizing.counts(&part.ty)) {
            let size = self.size(part);
            total = self.terms.add(total, size);
        }
        total
    }
}
