//! Arrays that are parts of others.
//!
//! The definition of a built-in leads from an element of its result to one of its arguments. These
//! facts lead the other way, so that what is known of an argument's element carries over.

use vera_smt::{Sort, Term};
use vera_types::{Builtin, Ty};

use super::SequenceSymbol;
use crate::encode::arrays::element_type;
use crate::encode::optional::Level;
use crate::encode::{Encoder, SymbolicValue};

/// A literal of up to this many arrays is flattened by joining them one by one.
const MAX_JOINED_ARRAYS: usize = 8;

impl Encoder<'_> {
    /// `part` stands in `whole` from `start` on. Leads from an element of the part.
    pub(in crate::encode) fn offer_part(
        &mut self,
        whole: &SymbolicValue,
        part: &SymbolicValue,
        start: Term,
    ) {
        let Some(array) = self.sequence(&whole.ty) else { return };
        self.offer_axioms(Level::Second, |w| {
            let [whole, part, start] = w.terms([whole.term, part.term, start]);
            let [i] = w.variables(Sort::Int);
            let same = array.at(whole, start + i).equals(array.at(part, i));
            vec![w.forall(
                &[i],
                &[&[array.at(part, i)]],
                i.indexes(array.length(part)).implies(same),
            )]
        });
    }

    /// `part` stands in `whole` from `start` on. Leads from an element of the whole.
    pub(in crate::encode) fn offer_slice(
        &mut self,
        whole: &SymbolicValue,
        part: &SymbolicValue,
        start: Term,
    ) {
        let Some(array) = self.sequence(&whole.ty) else { return };
        self.offer_axioms(Level::Second, |w| {
            let [whole, part, start] = w.terms([whole.term, part.term, start]);
            let [i] = w.variables(Sort::Int);
            let same = array.at(part, i - start).equals(array.at(whole, i));
            let inside = (i - start).indexes(array.length(part));
            vec![w.forall(&[i], &[&[array.at(whole, i)]], inside.implies(same))]
        });
        if !self.needs_axioms(array.slice) {
            return;
        }
        // Unlike a comparison of two arrays, these also serve under a quantifier.
        let append = self.array_symbol(Builtin::ArrayAppend, &[array.sort, array.element]);
        self.offer_axioms(Level::Second, |w| {
            let [a] = w.variables(array.sort);
            let [x] = w.variables(array.element);
            let [start, end, i, j] = w.variables(Sort::Int);
            let n = array.length(a);
            let slice = a.apply(array.slice, &[start, end]);
            let all = (start.at_most(0) & end.at_least(n)).implies(slice.equals(a));
            let inner = slice.apply(array.slice, &[i, j]);
            let nested = (start.at_least(0) & i.at_least(0) & j.between(0, end - start))
                .implies(inner.equals(a.apply(array.slice, &[start + i, start + j])));
            let of_longer = a.apply(append, &[x]).apply(array.slice, &[start, end]);
            let before_last = end.at_most(n).implies(of_longer.equals(slice));
            vec![
                w.forall(&[a, start, end], &[&[slice]], all),
                w.forall(&[a, start, end, i, j], &[&[inner]], nested),
                w.forall(&[a, x, start, end], &[&[of_longer]], before_last),
            ]
        });
    }

    pub(in crate::encode) fn offer_reversal(
        &mut self,
        source: &SymbolicValue,
        result: &SymbolicValue,
    ) {
        let Some(array) = self.sequence(&source.ty) else { return };
        let length = self.length(source);
        self.offer_axioms(Level::Second, |w| {
            let [a, r, n] = w.terms([source.term, result.term, length]);
            let [i] = w.variables(Sort::Int);
            let same = array.at(r, n - 1 - i).equals(array.at(a, i));
            vec![w.forall(&[i], &[&[array.at(a, i)]], i.indexes(n).implies(same))]
        });
    }

    // With start(o) the sum of the lengths before a[o]:  offer length = start(n), and
    // r[start(o) + i] == a[o][i], which accounts for every element of r
    pub(in crate::encode) fn flatten(&mut self, arrays: &SymbolicValue, ty: &Ty) -> SymbolicValue {
        if let Some(joined) = self.joined_literal(arrays, ty) {
            return joined;
        }
        let result = self.modelled_result(Builtin::ArrayFlatten, std::slice::from_ref(arrays), ty);
        let (Some(outer), Some(inner)) = (self.sequence(&arrays.ty), self.sequence(ty)) else {
            return result;
        };
        let sums = self.sums(outer);
        let weighting = self.weighting(SequenceSymbol::LengthWeighting, &[]);
        let (count, length) = (self.length(arrays), self.length(&result));
        let range = [self.terms.int(0), count];
        self.offer_sum_over(sums, arrays.term, weighting, range, length);
        self.offer_axioms(Level::Second, |w| {
            let [part] = w.variables(inner.sort);
            let weight = sums.weight(part, w.term(weighting));
            let meaning = weight.equals(inner.length(part)) & weight.at_least(0);
            vec![w.forall(&[part], &[&[weight]], meaning)]
        });
        if !self.is_ground(&result) {
            return result;
        }
        let source =
            self.sequence_symbol(SequenceSymbol::Source(result.term), &[Sort::Int], Sort::Int);
        self.offer(|w| {
            let [a, r, n, m, weighting] =
                w.terms([arrays.term, result.term, count, length, weighting]);
            let [o, i] = w.variables(Sort::Int);
            let start = |o| sums.prefix(a, o, weighting);
            let part = outer.at(a, o);
            let fits = start(o).between(0, m - inner.length(part));
            let placed = (o.indexes(n) & i.indexes(inner.length(part)))
                .implies(inner.at(r, start(o) + i).equals(inner.at(part, i)));
            let found = |i| {
                let from = w.apply(source, &[i]);
                let (part, offset) = (outer.at(a, from), i - start(from));
                let same = inner.at(r, i).equals(inner.at(part, offset));
                i.indexes(m).implies(from.indexes(n) & offset.indexes(inner.length(part)) & same)
            };
            vec![
                w.forall(&[o], &[&[part]], o.indexes(n).implies(fits)),
                w.forall(&[o, i], &[&[inner.at(part, i)]], placed),
                w.forall(&[i], &[&[inner.at(r, i)]], found(i)),
                found(w.int(0)),
            ]
        });
        result
    }

    fn joined_literal(&mut self, arrays: &SymbolicValue, ty: &Ty) -> Option<SymbolicValue> {
        let parts =
            self.arrays.get(&arrays.term).filter(|it| it.len() <= MAX_JOINED_ARRAYS)?.clone();
        let mut joined = self.array_of(&[], ty.clone());
        for &part in parts.iter() {
            let part = SymbolicValue::new(part, element_type(&arrays.ty), arrays.fidelity);
            joined = self.array_builtin(Builtin::ArrayConcat, &[joined, part], ty)?;
        }
        Some(joined)
    }
}
