//! Sums and counts over the keys of a map or set.
//!
//! Such a sum gives each key a *weight*, which is zero for a key that is not there. Two sums then
//! differ by what the weights differ at the keys that the code names, unless they differ at some
//! other key too. That is how a total follows an insert, whatever closures compute the two.

use vera_smt::{FunctionRef, Op, Sort, Term};
use vera_types::Ty;

use super::symbols::CollectionType;
use crate::encode::optional::Level;
use crate::encode::{Encoder, FactOrigin, SymbolicValue};
use crate::obligation::Fidelity;

/// Each sum is compared with this many of those before it.
const MAX_COMPARED_SUMS: usize = 4;
/// At how many keys two sums may differ.
const MAX_NAMED_KEYS: usize = 6;

#[derive(Default)]
pub(super) struct SumState {
    sums: Vec<Sum>,
    /// The keys that were inserted or removed, the latest last.
    changed: Vec<Term>,
    /// The keys that were looked up, the latest last.
    asked: Vec<Term>,
}

#[derive(Clone, Copy)]
struct Sum {
    collection: Term,
    /// What is added for each index of the keys.
    addend: FunctionRef,
    total: Term,
}

impl SumState {
    pub(super) fn note_changed(&mut self, key: Term) {
        keep_latest(&mut self.changed, key);
    }

    pub(super) fn note_asked(&mut self, key: Term) {
        keep_latest(&mut self.asked, key);
    }

    fn named_keys(&self) -> Vec<Term> {
        let others = self.asked.iter().rev().filter(|key| !self.changed.contains(key));
        self.changed.iter().chain(others).copied().take(MAX_NAMED_KEYS).collect()
    }
}

fn keep_latest(keys: &mut Vec<Term>, key: Term) {
    keys.retain(|&known| known != key);
    if keys.len() == MAX_NAMED_KEYS {
        keys.remove(0);
    }
    keys.push(key);
}

impl Encoder<'_> {
    // fold(listing(m), s, fn(t, x) { t + g(x) }):  assume the result is s + the sum of each g(x)
    pub(super) fn sum_over_keys(
        &mut self,
        array: &SymbolicValue,
        seed: &SymbolicValue,
        step: &SymbolicValue,
        result: &SymbolicValue,
    ) -> Option<()> {
        let collection = self.collections.listings.get(&array.term)?.collection.clone();
        let step = self.fold_step(step)?;
        let are_integers = [seed, result].iter().all(|it| self.sort(&it.ty) == Sort::Int);
        if !are_integers || !step.adds_to_accumulator(step.body) {
            return None;
        }
        // Only the additions read the accumulator, so all else runs as it does in the real step.
        let total = self.sum(&collection, array, |encoder, element| {
            let zero = SymbolicValue::new(encoder.terms.int(0), Ty::Int, Fidelity::Modelled);
            let addend = encoder.in_step(&step, zero, element, |encoder, frame| {
                encoder.eval_as(frame, step.body, &Ty::Int).term
            });
            addend.unwrap_or_else(|| encoder.fresh(Sort::Int))
        })?;
        let expected = self.terms.add(seed.term, total);
        let fact = self.terms.same(result.term, expected);
        self.assume(fact, FactOrigin::Derived);
        Some(())
    }

    // filter(listing(m), p):  assume the length is the sum of each ite(p(x), 1, 0)
    pub(super) fn count_keys(
        &mut self,
        array: &SymbolicValue,
        predicate: &SymbolicValue,
        result: &SymbolicValue,
    ) -> Option<()> {
        let collection = self.collections.listings.get(&array.term)?.collection.clone();
        let total = self.sum(&collection, array, |encoder, element| {
            let holds = encoder.apply(predicate, &[element], &Ty::Bool);
            let holds = encoder.coerce(holds, &Ty::Bool).term;
            let (one, zero) = (encoder.terms.int(1), encoder.terms.int(0));
            encoder.terms.ite(holds, one, zero)
        })?;
        let length = self.length(result);
        let fact = self.terms.same(length, total);
        self.assume(fact, FactOrigin::Derived);
        Some(())
    }

    /// The sum of `addend` over the elements of `array`, which is a listing of `collection`.
    fn sum(
        &mut self,
        collection: &SymbolicValue,
        array: &SymbolicValue,
        mut addend: impl FnMut(&mut Self, SymbolicValue) -> Term,
    ) -> Option<Term> {
        let of = self.collection_type(&collection.ty)?;
        let sum = Sum {
            collection: collection.term,
            addend: self.terms.declare(vec![Sort::Int], Sort::Int),
            total: self.witness(Sort::Int),
        };
        let length = self.length(array);
        let addends = self.for_all(length, |encoder, position| {
            let element = encoder.element(array, position);
            let value = addend(encoder, element);
            let symbol = encoder.terms.apply(Op::Function(sum.addend), &[position]);
            encoder.terms.same(symbol, value)
        });
        self.assume(addends, FactOrigin::Derived);

        let state = &mut self.usage(&of).sums;
        let keys = state.named_keys();
        let earlier: Vec<Sum> = state.sums.iter().rev().take(MAX_COMPARED_SUMS).copied().collect();
        state.sums.push(sum);
        for other in earlier {
            self.define_difference(&of, &keys, Some(sum), Some(other));
            self.define_difference(&of, &keys, Some(other), Some(sum));
        }
        // Each of these brings in a key, at which every map is then looked up.
        self.optionally(Level::Second, |encoder| {
            encoder.define_weights_within_total(&of, sum);
            encoder.define_difference(&of, &keys, Some(sum), None);
            encoder.define_difference(&of, &keys, None, Some(sum));
        });
        Some(sum.total)
    }

    /// `None` stands for the sum of nothing.
    fn weight(&mut self, of: &CollectionType, sum: Option<Sum>, key: Term) -> Term {
        let zero = self.terms.int(0);
        let Some(Sum { collection, addend, .. }) = sum else { return zero };
        let position = self.position_term(of, collection, key);
        let addend = self.terms.apply(Op::Function(addend), &[position]);
        let member = self.member_term(of, collection, key);
        self.terms.ite(member, addend, zero)
    }

    // Some weight is negative, or none is more than the total.
    fn define_weights_within_total(&mut self, of: &CollectionType, sum: Sum) {
        let witness = self.witness(of.key_sort);
        let (weight, zero) = (self.weight(of, Some(sum), witness), self.terms.int(0));
        let is_negative = self.terms.less(weight, zero);

        let key = self.terms.axiom_variable(0, of.key_sort);
        let weight = self.weight(of, Some(sum), key);
        let is_within = self.terms.at_most(weight, sum.total);
        let member = self.member_term(of, sum.collection, key);
        let all_are_within = self.terms.axiom(&[key], &[&[member]], is_within);
        let fact = self.terms.or(is_negative, all_are_within);
        self.define(fact);
    }

    // Apart from `keys`: the total of a is at most that of b, or a has more weight at some key.
    fn define_difference(
        &mut self,
        of: &CollectionType,
        keys: &[Term],
        lesser: Option<Sum>,
        greater: Option<Sum>,
    ) {
        let [lesser_rest, greater_rest] = [lesser, greater].map(|sum| self.rest(of, sum, keys));
        let is_ordered = self.terms.at_most(lesser_rest, greater_rest);

        let witness = self.witness(of.key_sort);
        let [lesser, greater] = [lesser, greater].map(|sum| self.weight(of, sum, witness));
        let is_heavier = self.terms.less(greater, lesser);
        let is_named = self.is_among(witness, keys);
        let is_unnamed = self.terms.not(is_named);
        let is_exception = self.terms.and(is_unnamed, is_heavier);
        let fact = self.terms.or(is_ordered, is_exception);
        self.define(fact);
    }

    /// The total without the weights of `keys`.
    fn rest(&mut self, of: &CollectionType, sum: Option<Sum>, keys: &[Term]) -> Term {
        let zero = self.terms.int(0);
        let named = self.add_up_distinct(keys, |encoder, key| encoder.weight(of, sum, key));
        self.terms.subtract(sum.map_or(zero, |sum| sum.total), named)
    }

    /// The sum of `weight` over `keys`, in which equal keys count once.
    pub(super) fn add_up_distinct(
        &mut self,
        keys: &[Term],
        mut weight: impl FnMut(&mut Self, Term) -> Term,
    ) -> Term {
        let zero = self.terms.int(0);
        let mut total = zero;
        for (position, &key) in keys.iter().enumerate() {
            let is_repeat = self.is_among(key, &keys[..position]);
            let weight = weight(self, key);
            let weight = self.terms.ite(is_repeat, zero, weight);
            total = self.terms.add(total, weight);
        }
        total
    }

    fn is_among(&mut self, key: Term, keys: &[Term]) -> Term {
        let cases: Vec<Term> = keys.iter().map(|&other| self.terms.same(key, other)).collect();
        self.terms.any(cases)
    }
}
