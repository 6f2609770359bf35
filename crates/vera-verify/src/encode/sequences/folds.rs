//! `array_fold`, known by its accumulator after each number of steps. `invariants` finds what
//! those steps keep.

use vera_smt::{Formula, FormulaWriter, Op, Sort, Term};
use vera_types::{Builtin, Ty};

use super::equality::Use;
use super::{Sequence, SequenceSymbol, additive};
use crate::encode::optional::Level;
use crate::encode::{Encoder, FactOrigin, SymbolicValue, lowest_fidelity};
use crate::obligation::Fidelity;

/// A fold over a literal up to this length is run step by step.
const MAX_UNROLLED_STEPS: usize = 16;

/// The first `steps` steps of a fold, which have been made.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fold {
    prefix: Op,
    apply: Op,
    at: Op,
    pub(super) accumulator: Sort,
    pub(super) array: Term,
    pub(super) seed: Term,
    step: Term,
    pub(super) steps: Term,
    pub(super) result: Term,
}

impl Fold {
    /// The accumulator after `count` steps.
    pub(super) fn after<'w>(self, w: FormulaWriter<'w>, count: Formula<'w>) -> Formula<'w> {
        let [array, seed, step] = w.terms([self.array, self.seed, self.step]);
        array.apply(self.prefix, &[seed, step, count])
    }

    /// What the step at `index` gives.
    pub(super) fn step_at<'w>(self, w: FormulaWriter<'w>, index: Formula<'w>) -> Formula<'w> {
        let element = w.term(self.array).apply(self.at, &[index]);
        w.term(self.step).apply(self.apply, &[self.after(w, index), element])
    }
}

impl Encoder<'_> {
    pub(in crate::encode) fn fold(
        &mut self,
        array: &SymbolicValue,
        seed: &SymbolicValue,
        step: &SymbolicValue,
        ty: &Ty,
    ) -> SymbolicValue {
        let fidelity = lowest_fidelity([array, seed, step]).limited_to(Fidelity::Modelled);
        let written = self.arrays.get(&array.term).map(|elements| elements.len());
        let Some(count) = written.filter(|&count| count <= MAX_UNROLLED_STEPS) else {
            let length = self.length(array);
            let result = self.prefix_fold(array, seed, step, length);
            return self.retype(result, ty).limited_to(fidelity);
        };
        let mut accumulator = seed.clone();
        for index in 0..count {
            let index = self.terms.int(index as i64);
            let element = self.element(array, index);
            // The body's own value is best: a map or a set is known by how it was made.
            let args = [accumulator, element];
            let next = self.closure_result(step, &args, ty);
            let next = next.unwrap_or_else(|| self.apply(step, &args, ty));
            accumulator = self.retype(next, ty);
            self.assume_type(&accumulator);
        }
        // Another fold may be this one followed by more steps.
        let length = self.length(array);
        self.optionally(Level::Second, |encoder| {
            if let Some(fold) = encoder.fold_symbols(array, seed, step, length) {
                encoder.offer(|w| vec![w.term(fold.result).equals(w.term(accumulator.term))]);
            }
        });
        accumulator.limited_to(fidelity)
    }

    /// The accumulator after `steps` steps, which have been made.
    // With F(k) the accumulator after k steps:  assume F(0) == seed;
    //                                           offer F(k + 1) == f(F(k), a[k]) for each k < steps
    pub(super) fn prefix_fold(
        &mut self,
        array: &SymbolicValue,
        seed: &SymbolicValue,
        step: &SymbolicValue,
        steps: Term,
    ) -> SymbolicValue {
        let Some(fold) = self.fold_symbols(array, seed, step, steps) else {
            return self.havoc(&seed.ty);
        };
        let result = SymbolicValue::new(fold.result, seed.ty.clone(), Fidelity::Modelled);
        self.assume_type(&result);
        let zero = self.terms.int(0);
        let (is_empty, is_seed) =
            (self.terms.same(steps, zero), self.terms.same(fold.result, seed.term));
        let fact = self.terms.implies(is_empty, is_seed);
        self.assume(fact, FactOrigin::Derived);
        self.optionally(Level::Second, |encoder| {
            encoder.assume_steps(fold, array, step, &seed.ty);
            encoder.offer_bounds(fold, &seed.ty);
            encoder.offer_fold_as_sum(fold, array, step);
        });
        if self.is_ground(&result) && !self.sequences.folds.contains(&fold) {
            self.sequences.folds.push(fold);
        }
        result
    }

    fn fold_symbols(
        &mut self,
        array: &SymbolicValue,
        seed: &SymbolicValue,
        step: &SymbolicValue,
        steps: Term,
    ) -> Option<Fold> {
        let sequence = self.sequence(&array.ty)?;
        let (accumulator, function) = (self.sort(&seed.ty), self.sort(&step.ty));
        let params = [sequence.sort, accumulator, function, Sort::Int];
        let prefix = self.sequence_symbol(SequenceSymbol::PrefixFold, &params, accumulator);
        let fold = Fold {
            prefix,
            apply: self.application_symbol(step, &[accumulator, sequence.element], accumulator),
            at: sequence.at,
            accumulator,
            array: array.term,
            seed: seed.term,
            step: step.term,
            steps,
            result: self.terms.apply(prefix, &[array.term, seed.term, step.term, steps]),
        };
        if self.needs_axioms(prefix) {
            self.offer_fold_axioms(fold, sequence, function);
        }
        // Folds agree for as long as their arrays do.
        for pair in self.new_pairs(Use::Fold(prefix), sequence, array.term) {
            let [difference] = self.differences(pair);
            self.offer_about(pair, |w, arrays| {
                let ([s], [f], [k]) =
                    (w.variables(accumulator), w.variables(function), w.variables(Sort::Int));
                let [left, right] = arrays.map(|a| a.apply(prefix, &[s, f, k]));
                let agree = k.between(0, w.term(difference)).implies(left.equals(right));
                vec![w.forall(&[s, f, k], &[&[left], &[right]], agree)]
            });
        }
        Some(fold)
    }

    fn offer_fold_axioms(&mut self, fold: Fold, array: Sequence, function: Sort) {
        let append = self.array_symbol(Builtin::ArrayAppend, &[array.sort, array.element]);
        self.offer_axioms(Level::Second, |w| {
            let ([a, b], [x]) = (w.variables(array.sort), w.variables(array.element));
            let ([s, t], [f]) = (w.variables(fold.accumulator), w.variables(function));
            let [j, k, start, end] = w.variables(Sort::Int);
            let after = |a, s, k| w.apply(fold.prefix, &[a, s, f, k]);
            let n = array.length(a);

            let empty = k.equals(0).implies(after(a, s, k).equals(s));
            let next = f.apply(fold.apply, &[after(a, s, j), array.at(a, j)]);
            let step = (j.indexes(n) & k.equals(j + 1)).implies(after(a, s, k).equals(next));
            let appended = after(a.apply(append, &[x]), s, k);
            let of_append = k.between(0, n).implies(appended.equals(after(a, s, k)));
            let joined = after(a.apply(array.concat, &[b]), s, k);
            let of_concat = k.between(0, n).implies(joined.equals(after(a, s, k)))
                & (k - n).between(0, array.length(b)).implies(joined.equals(after(
                    b,
                    after(a, s, n),
                    k - n,
                )));
            let sliced = after(a.apply(array.slice, &[start, end]), t, k);
            let reaches = array.slice_reaches(a, [start, end], k);
            let of_prefix = (start.equals(0) & reaches).implies(sliced.equals(after(a, t, k)));
            let of_slice = (reaches & t.equals(after(a, s, start))).implies(sliced.equals(after(
                a,
                s,
                start + k,
            )));
            vec![
                w.forall(&[a, s, f, k], &[&[after(a, s, k)]], empty),
                w.forall(&[a, s, f, j, k], &[&[after(a, s, j), after(a, s, k)]], step),
                w.forall(&[a, x, s, f, k], &[&[appended]], of_append),
                w.forall(&[a, b, s, f, k], &[&[joined]], of_concat),
                w.forall(&[a, start, end, t, f, k], &[&[sliced]], of_prefix),
                w.forall(&[a, start, end, s, t, f, j, k], &[&[sliced, after(a, s, j)]], of_slice),
            ]
        });
    }

    /// What the body of the step says of each step, and the terms that unfold the first and last.
    fn assume_steps(&mut self, fold: Fold, array: &SymbolicValue, step: &SymbolicValue, ty: &Ty) {
        self.assume_at_each(fold.steps, |encoder, index| {
            let before =
                encoder.terms.apply(fold.prefix, &[fold.array, fold.seed, fold.step, index]);
            let before = SymbolicValue::new(before, ty.clone(), Fidelity::Modelled);
            encoder.assume_type(&before);
            let element = encoder.element(array, index);
            encoder.apply(step, &[before, element], ty).term
        });
        self.offer(|w| {
            let [seed, n, result] = w.terms([fold.seed, fold.steps, fold.result]);
            let last = result.equals(fold.step_at(w, n - 1));
            vec![fold.after(w, w.int(0)).equals(seed), n.at_least(1).implies(last)]
        });
    }

    /// A step that only adds to the accumulator makes the fold a sum.
    fn offer_fold_as_sum(
        &mut self,
        fold: Fold,
        array: &SymbolicValue,
        step: &SymbolicValue,
    ) -> Option<()> {
        let known = self.closures.get(&step.term)?;
        let addend = additive::of_step(known.frame.code, known.closure)?;
        let sequence = self.sequence(&array.ty)?;
        let sums = self.sums(sequence);
        let weighting = self.weighting(SequenceSymbol::StepWeighting, &[step]);
        let sum = self.terms.subtract(fold.result, fold.seed);
        let range = [self.terms.int(0), fold.steps];
        self.offer_sum_over(sums, fold.array, weighting, range, sum);
        self.compare_sums(sums, fold.array, weighting);
        self.offer(|w| {
            let [a, n, weighting] = w.terms([fold.array, fold.steps, weighting]);
            let [i] = w.variables(Sort::Int);
            let weight = sums.weight(sequence.at(a, i), weighting);
            let added = i.indexes(n).implies(weight.equals(fold.step_at(w, i) - fold.after(w, i)));
            vec![w.forall(&[i], &[&[weight]], added)]
        });
        if addend.is_count() {
            self.offer_is_count(sums, weighting);
        }
        Some(())
    }
}
