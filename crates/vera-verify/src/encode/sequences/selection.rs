//! Which elements `array_filter` and `array_find` give.

use vera_smt::{Sort, Term};

use super::SequenceSymbol;
use crate::encode::optional::Level;
use crate::encode::{Encoder, FactOrigin, SymbolicValue};

impl Encoder<'_> {
    // With count(i) the number of elements before a[i] that meet p:  offer length = count(n), and
    // p(a[i]) ==> r[count(i)] == a[i], which accounts for every element of r
    pub(in crate::encode) fn offer_filter(
        &mut self,
        source: &SymbolicValue,
        predicate: &SymbolicValue,
        result: &SymbolicValue,
    ) {
        let Some(array) = self.sequence(&source.ty) else { return };
        let (whole, length) = (self.length(source), self.length(result));
        self.offer_predicate_below(source, predicate, whole);
        let sums = self.sums(array);
        let weighting = self.weighting(SequenceSymbol::PredicateWeighting, &[predicate]);
        let range = [self.terms.int(0), whole];
        self.offer_sum_over(sums, source.term, weighting, range, length);
        self.compare_sums(sums, source.term, weighting);
        self.offer_is_count(sums, weighting);
        let apply = self.application_symbol(predicate, &[array.element], Sort::Bool);
        self.offer(|w| {
            let [p, weighting] = w.terms([predicate.term, weighting]);
            let [x] = w.variables(array.element);
            let weight = sums.weight(x, weighting);
            let meaning = weight.equals(p.apply(apply, &[x]).choose(1, 0));
            vec![w.forall(&[x], &[&[weight]], meaning)]
        });
        // Under a quantifier a filter is nearly always there to be counted.
        if !self.is_ground(result) {
            return;
        }
        let from =
            self.sequence_symbol(SequenceSymbol::Source(result.term), &[Sort::Int], Sort::Int);
        let dropped = self.sequence_symbol(SequenceSymbol::Dropped(result.term), &[], Sort::Int);
        self.offer(|w| {
            let [a, p, r] = w.terms([source.term, predicate.term, result.term]);
            let [n, m, weighting] = w.terms([whole, length, weighting]);
            let [i] = w.variables(Sort::Int);
            let meets = |i| p.apply(apply, &[array.at(a, i)]);
            let count = |i| sums.prefix(a, i, weighting);
            let placed = count(i).indexes(m)
                & array.at(r, count(i)).equals(array.at(a, i))
                & count(i).apply(from, &[]).equals(i);
            let kept = i.indexes(n).implies(meets(i).choose(placed, m.less(n)));
            let found = |j| {
                let i = w.apply(from, &[j]);
                let same = array.at(r, j).equals(array.at(a, i));
                j.indexes(m).implies(i.indexes(n) & meets(i) & count(i).equals(j) & same)
            };
            let dropped = w.apply(dropped, &[]);
            vec![
                w.forall(&[i], &[&[array.at(a, i)]], kept),
                w.forall(&[i], &[&[array.at(r, i)]], found(i)),
                found(w.int(0)),
                m.less(n).choose(dropped.indexes(n) & !meets(dropped), r.equals(a)),
            ]
        });
    }

    // offer found == a[i] for a fresh i, before which no element meets p
    pub(in crate::encode) fn offer_first_match(
        &mut self,
        source: &SymbolicValue,
        predicate: &SymbolicValue,
        found: &SymbolicValue,
    ) {
        self.optionally(Level::Second, |encoder| {
            let (index, length) = (encoder.fresh(Sort::Int), encoder.length(source));
            let element = encoder.element_symbol(source, index);
            encoder.offer(|w| {
                let [i, n, element, found] = w.terms([index, length, element, found.term]);
                vec![i.indexes(n) & element.equals(found)]
            });
            encoder.assume_at_each(index, |encoder, earlier| {
                let element = encoder.element(source, earlier);
                let meets = encoder.satisfies(predicate, element.clone());
                let fails = encoder.terms.not(meets);
                encoder.assume(fails, FactOrigin::Derived);
                element.term
            });
        });
    }

    /// What the body of `predicate` says of each element below `bound`, on which it has run.
    fn offer_predicate_below(
        &mut self,
        source: &SymbolicValue,
        predicate: &SymbolicValue,
        bound: Term,
    ) {
        self.optionally(Level::Second, |encoder| {
            encoder.assume_at_each(bound, |encoder, index| {
                let element = encoder.element(source, index);
                encoder.satisfies(predicate, element)
            });
        });
    }
}
