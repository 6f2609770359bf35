//! What `array_sort_by` gives: a permutation, which is sorted if the comparison is an order.
//!
//! The sort merges runs. It takes from the right run exactly where the comparison of the two heads
//! gives `Greater`. Say that `x` *may precede* `y` if `x` is not greater than `y`, or else `y` is
//! also greater than `x`. Then the head that is taken may always precede the other. So if that
//! relation is transitive, each element of the result may precede all the later ones.

use vera_smt::{Op, Sort, Term};
use vera_types::{Ty, prelude_tag};

use super::SequenceSymbol;
use crate::encode::optional::Level;
use crate::encode::{Encoder, Mode, SymbolicValue};
use crate::limit::MAX_QUANTIFIER_DEPTH;

/// Whether the element at one index is greater than that at another, as a formula of the two.
///
/// The sort does not compare every pair, and on another the comparison might not return. So the
/// formula stands alone, without any of the facts that a run of it would give.
#[derive(Clone, Copy)]
struct Comparison {
    indices: [Term; 2],
    is_greater: Term,
}

impl Encoder<'_> {
    pub(in crate::encode) fn offer_sorting(
        &mut self,
        source: &SymbolicValue,
        comparison: &SymbolicValue,
        result: &SymbolicValue,
    ) {
        let Some(array) = self.sequence(&source.ty) else { return };
        let (sums, length) = (self.sums(array), self.length(source));
        self.offer(|w| {
            let [a, r, n] = w.terms([source.term, result.term, length]);
            let [k, weighting] = w.variables(Sort::Int);
            let sum = sums.prefix(r, k, weighting);
            let same = k.equals(n).implies(sum.equals(sums.prefix(a, n, weighting)));
            vec![w.forall(&[k, weighting], &[&[sum]], same)]
        });
        if !self.is_ground(result) {
            return;
        }
        let [from, to] = [SequenceSymbol::Source, SequenceSymbol::Target]
            .map(|symbol| self.sequence_symbol(symbol(result.term), &[Sort::Int], Sort::Int));
        self.offer(|w| {
            let [a, r, n] = w.terms([source.term, result.term, length]);
            let [i] = w.variables(Sort::Int);
            let moved = |(here, there, forth, back)| {
                let j = i.apply(forth, &[]);
                let same = array.at(here, i).equals(array.at(there, j));
                let placed = j.indexes(n) & j.apply(back, &[]).equals(i) & same;
                w.forall(&[i], &[&[array.at(here, i)]], i.indexes(n).implies(placed))
            };
            [(r, a, from, to), (a, r, to, from)].map(moved).into()
        });
        self.optionally(Level::Second, |encoder| {
            encoder.assume_sorted(source, comparison, result, from);
        });
    }

    /// `from` gives the index in `source` of an element of `result`.
    fn assume_sorted(
        &mut self,
        source: &SymbolicValue,
        function: &SymbolicValue,
        result: &SymbolicValue,
        from: Op,
    ) -> Option<()> {
        let array = self.sequence(&source.ty)?;
        let comparison = self.comparison(source, function)?;
        let length = self.length(source);

        // Each triple of fresh indices stands for one that breaks the law, if any does.
        let [x, y, z] = [(); 3].map(|()| self.any_index());
        let first_two = self.may_precede(comparison, x, y)?;
        let last_two = self.may_precede(comparison, y, z)?;
        let outer_two = self.may_precede(comparison, x, z)?;
        let is_transitive = self.law([x, y, z], length, [first_two, last_two], outer_two);

        // A later element passes an earlier one only where the head of that one's run is greater.
        let [head, earlier, later] = [(); 3].map(|()| self.any_index());
        let in_run = self.may_precede(comparison, head, earlier)?;
        let passes_head = self.is_greater(comparison, head, later)?;
        let passes = self.is_greater(comparison, earlier, later)?;
        let is_stable = self.law([head, earlier, later], length, [in_run, passes_head], passes);

        let variables = self.terms.write(|w| w.variables::<2>(Sort::Int).into());
        let [i, j] = [variables[0], variables[1]];
        let [from_i, from_j] = [i, j].map(|index| self.terms.apply(from, &[index]));
        let in_order = self.may_precede(comparison, from_i, from_j)?;
        let has_passed = self.is_greater(comparison, from_j, from_i)?;
        self.offer(|w| {
            let [r, n, i, j, from_i, from_j] = w.terms([result.term, length, i, j, from_i, from_j]);
            let [is_transitive, is_stable] = w.terms([is_transitive, is_stable]);
            let stays = (is_stable & from_j.less(from_i)).implies(w.term(has_passed));
            let sorted = (i.indexes(j) & j.less(n)).implies(w.term(in_order) & stays);
            let trigger = [array.at(r, i), array.at(r, j)];
            vec![is_transitive.implies(w.forall(&[i, j], &[&trigger], sorted))]
        });
        Some(())
    }

    fn comparison(
        &mut self,
        source: &SymbolicValue,
        function: &SymbolicValue,
    ) -> Option<Comparison> {
        let Ty::Fn(signature) = function.ty.unrefined() else { return None };
        if self.facts.depth() + 2 > MAX_QUANTIFIER_DEPTH {
            return None;
        }
        // Those of an earlier quantifier would be mistaken for this one's.
        self.sequences.definitions.retain(|&call, _| self.terms.free_variables(call) == 0);
        let length = self.length(source);
        let (first, (second, is_greater, _), _) = self.expand(Mode::Guard, |encoder| {
            encoder.context.in_specification = true;
            encoder.at_any_index(length, |encoder, first| {
                encoder.at_any_index(length, |encoder, second| {
                    let args = [first, second].map(|index| encoder.element_untyped(source, index));
                    let order = encoder.closure_result(function, &args, &signature.result);
                    let order =
                        order.unwrap_or_else(|| encoder.apply(function, &args, &signature.result));
                    encoder.is_constructor(&order, prelude_tag("Greater"))
                })
            })
        })?;
        // A call that compares the two is replaced by its body, since its definition is a fact.
        let both = self.terms.free_variables(first) | self.terms.free_variables(second);
        let mut comparing = self.sequences.definitions.clone();
        comparing.retain(|&call, _| self.terms.free_variables(call) == both);
        let is_greater =
            self.terms.substitute(is_greater, &|call| comparing.get(&call).copied())?;
        let has_other_variables = self.terms.free_variables(is_greater) & !both != 0;
        (!has_other_variables).then_some(Comparison { indices: [first, second], is_greater })
    }

    fn is_greater(&mut self, comparison: Comparison, left: Term, right: Term) -> Option<Term> {
        let [first, second] = comparison.indices;
        let index = |term| (term == first).then_some(left).or((term == second).then_some(right));
        self.terms.substitute(comparison.is_greater, &index)
    }

    fn may_precede(&mut self, comparison: Comparison, left: Term, right: Term) -> Option<Term> {
        let forward = self.is_greater(comparison, left, right)?;
        let backward = self.is_greater(comparison, right, left)?;
        Some(self.terms.implies(forward, backward))
    }

    /// That `premises` imply `conclusion`, if the indices are below `length`.
    fn law(
        &mut self,
        indices: [Term; 3],
        length: Term,
        premises: [Term; 2],
        conclusion: Term,
    ) -> Term {
        let inside = indices.map(|index| self.terms.in_bounds(index, length));
        let premise = self.terms.all(inside.into_iter().chain(premises));
        self.terms.implies(premise, conclusion)
    }
}
