//! Sums and counts over a sequence, which do not depend on the order of its elements.
//!
//! A *weighting* gives each value an integer. The length of a filter, a fold that adds and a
//! recursive function that adds are each the sum of the weights of some elements. The laws of such
//! sums are stated once, so none of them takes an induction.

use vera_smt::{Formula, FormulaWriter, Op, Sort, Term};
use vera_types::core::Body;
use vera_types::{Builtin, Ty, cycle};

use super::additive::{self, Bound, RecursiveSum};
use super::equality::Use;
use super::{Sequence, SequenceSymbol};
use crate::encode::calls::SymbolicCall;
use crate::encode::optional::Level;
use crate::encode::symbols::Uninterpreted;
use crate::encode::{Encoder, FactOrigin, Frame, SymbolicValue};
use crate::obligation::Fidelity;
use crate::terms::TRUE;

/// A sum is compared with this many of the latest others.
const MAX_COMPARED_SUMS: usize = 3;

/// The symbols for sums over one sort of sequences.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sums {
    sequence: Sequence,
    prefix: Op,
    weight: Op,
    is_count: Op,
}

impl Sums {
    /// The sum of the weights of the first `count` elements.
    pub(super) fn prefix<'w>(
        self,
        of: Formula<'w>,
        count: Formula<'w>,
        weighting: Formula<'w>,
    ) -> Formula<'w> {
        of.apply(self.prefix, &[count, weighting])
    }

    pub(super) fn weight<'w>(self, element: Formula<'w>, weighting: Formula<'w>) -> Formula<'w> {
        element.apply(self.weight, &[weighting])
    }

    fn is_count(self, weighting: Formula<'_>) -> Formula<'_> {
        weighting.apply(self.is_count, &[])
    }
}

/// The sums over the prefixes of one sequence, under one weighting.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sum {
    sums: Sums,
    of: Term,
    weighting: Term,
}

impl Sum {
    fn length(self, w: FormulaWriter<'_>) -> Formula<'_> {
        self.sums.sequence.length(w.term(self.of))
    }

    fn up_to<'w>(self, w: FormulaWriter<'w>, count: Formula<'w>) -> Formula<'w> {
        self.sums.prefix(w.term(self.of), count, w.term(self.weighting))
    }

    fn weight_at<'w>(self, w: FormulaWriter<'w>, index: Formula<'w>) -> Formula<'w> {
        self.sums.weight(self.sums.sequence.at(w.term(self.of), index), w.term(self.weighting))
    }
}

/// Holds of two sums if it holds of their weights at each index.
#[derive(Clone, Copy)]
enum Relation {
    AtMost,
    AtLeast,
    /// Together they count each element once.
    Complement,
}

impl Relation {
    /// Of two sums over `count` elements.
    fn holds<'w>(self, [left, right]: [Formula<'w>; 2], count: Formula<'w>) -> Formula<'w> {
        match self {
            Relation::AtMost => left.at_most(right),
            Relation::AtLeast => left.at_least(right),
            Relation::Complement => (left + right).equals(count),
        }
    }
}

impl<'db> Encoder<'db> {
    pub(super) fn sums(&mut self, sequence: Sequence) -> Sums {
        let int = Sort::Int;
        Sums {
            sequence,
            prefix: self.sequence_symbol(
                SequenceSymbol::PrefixSum,
                &[sequence.sort, int, int],
                int,
            ),
            weight: self.sequence_symbol(SequenceSymbol::Weight, &[sequence.element, int], int),
            is_count: self.sequence_symbol(SequenceSymbol::IsCount, &[int], Sort::Bool),
        }
    }

    pub(super) fn weighting(&mut self, symbol: SequenceSymbol, args: &[&SymbolicValue]) -> Term {
        self.symbol_of(Uninterpreted::Sequence(symbol), args, &Ty::Int)
    }

    /// `total` is the sum of the weights from one index up to another, if those are in order and in
    /// bounds.
    pub(super) fn offer_sum_over(
        &mut self,
        sums: Sums,
        of: Term,
        weighting: Term,
        range: [Term; 2],
        total: Term,
    ) {
        if self.needs_axioms(sums.prefix) {
            self.offer_sum_axioms(sums);
        }
        let starts_at_zero = self.terms.as_int(range[0]) == Some(0);
        self.offer(|w| {
            let [a, weighting, total, start, end] =
                w.terms([of, weighting, total, range[0], range[1]]);
            let before = if starts_at_zero { w.int(0) } else { sums.prefix(a, start, weighting) };
            let inside = start.between(0, end) & end.at_most(sums.sequence.length(a));
            vec![inside.implies(total.equals(sums.prefix(a, end, weighting) - before))]
        });
    }

    /// Compares a sum with zero, and with the latest others, weight by weight. Each fresh index
    /// stands for one at which the weights are not so related, if there is one.
    fn compare_weights(&mut self, sum: Sum) {
        let is_ground =
            [sum.of, sum.weighting].iter().all(|&it| self.terms.free_variables(it) == 0);
        if !is_ground || self.sequences.sums.contains(&sum) {
            return;
        }
        let earlier = &self.sequences.sums;
        let others = earlier[earlier.len().saturating_sub(MAX_COMPARED_SUMS)..].to_vec();
        self.sequences.sums.push(sum);
        let negative = self.any_index();
        self.offer_axioms(Level::Last, |w| {
            let [k] = w.variables(Sort::Int);
            let (i, total) = (w.term(negative), sum.up_to(w, k));
            let is_kept = k.between(0, i).implies(total.at_least(0));
            let is_first = i.indexes(sum.length(w)).implies(sum.weight_at(w, i).less(0));
            vec![i.between(0, sum.length(w)) & is_first, w.forall(&[k], &[&[total]], is_kept)]
        });
        for other in others {
            for relation in [Relation::AtMost, Relation::AtLeast, Relation::Complement] {
                let first_exception = self.any_index();
                self.offer_axioms(Level::Last, |w| {
                    let (i, [k]) = (w.term(first_exception), w.variables(Sort::Int));
                    let (n, m) = (sum.length(w), other.length(w));
                    let end = n.less(m).choose(n, m);
                    let weights = [sum, other].map(|it| it.weight_at(w, i));
                    let totals = [sum, other].map(|it| it.up_to(w, k));
                    let related = k.between(0, i).implies(relation.holds(totals, k));
                    vec![
                        i.between(0, end) & i.less(end).implies(!relation.holds(weights, w.int(1))),
                        w.forall(&[k], &[&totals[..1], &totals[1..]], related),
                    ]
                });
            }
        }
    }

    fn offer_sum_axioms(&mut self, sums: Sums) {
        let sequence = sums.sequence;
        self.offer_axioms(Level::Second, |w| {
            let [a, b] = w.variables(sequence.sort);
            let [j, k, start, end, by] = w.variables(Sort::Int);
            let sum = |a, k| sums.prefix(a, k, by);
            let weight = |i| sums.weight(sequence.at(a, i), by);
            let n = sequence.length(a);

            let short = k.equals(0).implies(sum(a, k).equals(0))
                & (k.equals(1) & k.at_most(n)).implies(sum(a, k).equals(weight(w.int(0))))
                & (sums.is_count(by) & k.between(0, n)).implies(sum(a, k).between(0, k));
            let more = sum(a, k) - sum(a, j);
            let longer = (j.indexes(k) & k.at_most(n)).implies(
                k.equals(j + 1).implies(more.equals(weight(j)))
                    & sums.is_count(by).implies(more.between(0, k - j)),
            );
            let joined = sum(a.apply(sequence.concat, &[b]), k);
            let of_concat = k.between(0, n).implies(joined.equals(sum(a, k)))
                & (k - n)
                    .between(1, sequence.length(b))
                    .implies(joined.equals(sum(a, n) + sum(b, k - n)));
            let sliced = sum(a.apply(sequence.slice, &[start, end]), k);
            let of_slice = sequence
                .slice_reaches(a, [start, end], k)
                .implies(sliced.equals(sum(a, start + k) - sum(a, start)));
            vec![
                w.forall(&[a, k, by], &[&[sum(a, k)]], short),
                w.forall(&[a, j, k, by], &[&[sum(a, j), sum(a, k)]], longer),
                w.forall(&[a, b, k, by], &[&[joined]], of_concat),
                w.forall(&[a, start, end, k, by], &[&[sliced]], of_slice),
            ]
        });
        let is_string = sequence.sort == Sort::String;
        let reverse = if is_string { Builtin::StringReverse } else { Builtin::ArrayReverse };
        let reverse = self.array_symbol(reverse, &[sequence.sort]);
        let append = self.array_symbol(Builtin::ArrayAppend, &[sequence.sort, sequence.element]);
        self.offer_axioms(Level::Second, |w| {
            let ([a], [x]) = (w.variables(sequence.sort), w.variables(sequence.element));
            let [k, by] = w.variables(Sort::Int);
            let sum = |a, k| sums.prefix(a, k, by);
            let n = sequence.length(a);
            let reversed = sum(a.apply(reverse, &[]), k);
            let of_reverse = k.equals(n).implies(reversed.equals(sum(a, n)));
            let mut facts = vec![w.forall(&[a, k, by], &[&[reversed]], of_reverse)];
            if !is_string {
                let appended = sum(a.apply(append, &[x]), k);
                let of_append = k.between(0, n).implies(appended.equals(sum(a, k)))
                    & k.equals(n + 1).implies(appended.equals(sum(a, n) + sums.weight(x, by)));
                facts.push(w.forall(&[a, x, k, by], &[&[appended]], of_append));
            }
            facts
        });
    }

    /// Every weight of `weighting` is zero or one. So a count is above zero exactly if some element
    /// is counted, and full exactly if all are.
    pub(super) fn offer_is_count(&mut self, sums: Sums, weighting: Term) {
        self.offer(|w| vec![sums.is_count(w.term(weighting))]);
        let sequence = sums.sequence;
        let params = [sequence.sort, Sort::Int, Sort::Int];
        let [uncounted, counted] = [0, 1].map(|weight| {
            self.sequence_symbol(SequenceSymbol::WithWeight(weight), &params, Sort::Int)
        });
        if !self.needs_axioms(counted) {
            return;
        }
        for level in [Level::Third, Level::Last] {
            self.offer_axioms(level, |w| {
                let [a] = w.variables(sequence.sort);
                let [i, k, by] = w.variables(Sort::Int);
                let count = sums.prefix(a, k, by);
                let weight = |i| sums.weight(sequence.at(a, i), by);
                let applies = sums.is_count(by) & k.between(0, sequence.length(a));
                let has = |witness, wanted| {
                    let index = a.apply(witness, &[k, by]);
                    index.indexes(k) & weight(index).equals(w.int(wanted))
                };
                if level == Level::Last {
                    let not_full = (applies & count.less(k)).implies(has(uncounted, 0));
                    return vec![w.forall(&[a, k, by], &[&[count]], not_full)];
                }
                let positive = (applies & count.at_least(1)).implies(has(counted, 1));
                let bounded =
                    (applies & i.indexes(k)).implies(count.between(weight(i), k - 1 + weight(i)));
                vec![
                    w.forall(&[a, k, by], &[&[count]], positive),
                    w.forall(&[a, k, by, i], &[&[count, sequence.at(a, i)]], bounded),
                ]
            });
        }
    }

    /// Relates a sum to the others of the problem.
    pub(super) fn compare_sums(&mut self, sums: Sums, of: Term, weighting: Term) {
        self.compare_elements(sums, of);
        self.compare_weights(Sum { sums, of, weighting });
    }

    /// Relates the sums over two sequences up to the third index at which they differ. That covers
    /// a common prefix, an update and a swap, however the sequences were made.
    fn compare_elements(&mut self, sums: Sums, of: Term) {
        let sequence = sums.sequence;
        for pair in self.new_pairs(Use::Sum, sequence, of) {
            let differences: [Term; 3] = self.differences(pair);
            self.offer_about(pair, |w, [a, b]| {
                let [first, second, third] = w.terms(differences);
                let [i, j, k, by] = w.variables(Sort::Int);
                let (in_a, in_b) = (sequence.at(a, i), sequence.at(b, i));
                let elsewhere = i.indexes(third) & !i.equals(first) & !i.equals(second);
                let weight = |of, i| sums.weight(sequence.at(of, i), by);
                let [at_first, at_second] =
                    [first, second].map(|d| d.less(k).choose(weight(a, d) - weight(b, d), 0));
                let (left, right) = (sums.prefix(a, k, by), sums.prefix(b, j, by));
                let related = (j.equals(k) & k.between(0, third))
                    .implies(left.equals(right + at_first + at_second));
                vec![
                    w.forall(&[i], &[&[in_a], &[in_b]], elsewhere.implies(in_a.equals(in_b))),
                    w.forall(&[j, k, by], &[&[left, right]], related),
                ]
            });
        }
    }

    /// States the result of a call that has returned as a sum, if its function is one.
    /// `is_outermost` is false for a call in the function's own definition.
    pub(in crate::encode) fn offer_sum(
        &mut self,
        call: &SymbolicCall,
        body: &'db Body,
        result: &SymbolicValue,
        is_outermost: bool,
    ) {
        let is_integer = matches!(result.ty.unrefined(), Ty::Int | Ty::Nat);
        if !is_integer || cycle(self.db, call.function)[..] != [call.function] {
            return;
        }
        let Some(sum) = additive::of_function(call.function, &call.type_args, body) else { return };
        self.sequences.summing_functions.insert(call.function);
        self.optionally(Level::Second, |encoder| {
            let source = &call.args[sum.sequence];
            let Some(sequence) = encoder.sequence(&source.ty) else { return };
            let sums = encoder.sums(sequence);
            let symbol = SequenceSymbol::FunctionWeighting(call.function, call.type_args.clone());
            let read: Vec<_> = sum.read.iter().map(|&position| &call.args[position]).collect();
            let weighting = encoder.weighting(symbol, &read);
            let range = sum.range.map(|bound| encoder.bound_of_sum(bound, call, sequence, source));
            let total = encoder.terms.offset(result.term, -i128::from(sum.base));
            encoder.offer_sum_over(sums, source.term, weighting, range, total);
            if !is_outermost {
                return;
            }
            encoder.compare_sums(sums, source.term, weighting);
            if sum.addend.is_count() {
                encoder.offer_is_count(sums, weighting);
            }
            encoder.assume_weights(call, body, &sum, (sums, weighting), range);
        });
    }

    fn bound_of_sum(
        &mut self,
        bound: Bound,
        call: &SymbolicCall,
        sequence: Sequence,
        source: &SymbolicValue,
    ) -> Term {
        let start = match bound.origin {
            additive::Origin::Zero => self.terms.int(0),
            additive::Origin::Length => self.terms.apply(sequence.length, &[source.term]),
            additive::Origin::Parameter(position) => call.args[position].term,
        };
        self.terms.offset(start, bound.offset)
    }

    /// The weight of each element in `range` is what the function's step adds for it.
    fn assume_weights(
        &mut self,
        call: &SymbolicCall,
        body: &'db Body,
        sum: &RecursiveSum,
        (sums, weighting): (Sums, Term),
        [start, end]: [Term; 2],
    ) {
        let source = &call.args[sum.sequence];
        self.assume_at_each(end, |encoder, index| {
            let length = encoder.terms.apply(sums.sequence.length, &[source.term]);
            let bounds = [encoder.terms.at_most(start, index), encoder.terms.less(index, length)];
            encoder.path.condition =
                encoder.terms.all([encoder.path.condition, bounds[0], bounds[1]]);
            encoder.path.cells.clear();
            encoder.context.function = Some(call.function);
            encoder.context.in_specification = true;
            let element = if sums.sequence.sort == Sort::String {
                let byte = encoder.terms.apply(Op::StringCodeAt, &[source.term, index]);
                SymbolicValue::new(byte, Ty::Nat, Fidelity::Modelled)
            } else {
                encoder.element(source, index)
            };

            // What changes from call to call is unknown here. As a constant, it could fail a check
            // that the real step passed, and so rule out the branch that was taken.
            let mut args = call.args.clone();
            for position in sum.counter.into_iter().chain([sum.sequence]) {
                args[position] = encoder.havoc(&args[position].ty);
            }
            let rest = encoder.havoc(&Ty::Int);
            let mut frame = Frame::new(&body.code, &call.type_args, &body.params, &args);
            frame.replaced.extend(sum.elements.iter().map(|&id| (id, element.clone())));
            frame.replaced.extend(sum.calls.iter().map(|&id| (id, rest.clone())));
            let value = encoder
                .under_condition(TRUE, |encoder| encoder.eval_as(&mut frame, sum.step, &Ty::Int));

            let weight = encoder.terms.apply(sums.weight, &[element.term, weighting]);
            let total = encoder.terms.add(rest.term, weight);
            let fact = encoder.terms.same(total, value.term);
            encoder.assume(fact, FactOrigin::Derived);
            weight
        });
    }
}
