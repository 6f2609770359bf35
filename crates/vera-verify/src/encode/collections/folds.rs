//! Folds that add keys to a map or set, or remove them, as a comprehension does.
//!
//! The step must update the accumulator at most once, at a key and under conditions that do not
//! read it. The keys of the result then follow from each element alone, with no induction.

use vera_smt::{FunctionRef, Op, Sort, Term};
use vera_types::Ty;
use vera_types::core::{ExprId, ExprKind};

use super::axioms::Axiom;
use super::steps::FoldStep;
use super::symbols::CollectionType;
use crate::encode::{Encoder, FactOrigin, Frame, SymbolicValue};
use crate::terms::TRUE;

/// The functions by which the facts of one fold speak of its steps.
struct FoldSymbols {
    /// By index: whether the step updates the accumulator.
    updates: FunctionRef,
    /// By index: the canonical key that it updates.
    key: FunctionRef,
    /// By index: the value that it stores, unless that depends on the accumulator.
    value: Option<FunctionRef>,
    /// By key: whether some step updates it.
    is_updated: FunctionRef,
    /// By key: the index of the last such step.
    last_update: FunctionRef,
}

/// A fold over `length` elements, from `seed` to `result`.
struct CollectionFold {
    of: CollectionType,
    symbols: FoldSymbols,
    adds: bool,
    length: Term,
    seed: Term,
    result: Term,
}

impl<'db> Encoder<'db> {
    pub(super) fn fold_into_collection(
        &mut self,
        array: &SymbolicValue,
        seed: &SymbolicValue,
        function: &SymbolicValue,
        result: &SymbolicValue,
    ) -> Option<()> {
        let of = self.collection_type(&result.ty)?;
        let step = self.fold_step(function)?;
        let updates = step.updates(step.body)?;
        let adds = updates.first()?.adds;
        if updates.iter().any(|update| update.adds != adds) || self.sort(&seed.ty) != of.sort {
            return None;
        }
        self.require_axioms(&of);
        self.offer_axiom(&of, Axiom::Inhabited);
        let [first, last] = [seed, result].map(|it| self.fit_for_triggers(&of, it.term));
        if self.set_operation(&of, &step, array, [first, last]).is_some() {
            return Some(());
        }
        let has_known_values =
            updates.iter().all(|update| update.value.is_some_and(|id| step.is_independent(id)));
        let value_sort = of.value.as_ref().filter(|_| has_known_values).map(|ty| self.sort(ty));
        let symbols = FoldSymbols {
            updates: self.terms.declare(vec![Sort::Int], Sort::Bool),
            key: self.terms.declare(vec![Sort::Int], of.key_sort),
            value: value_sort.map(|sort| self.terms.declare(vec![Sort::Int], sort)),
            is_updated: self.terms.declare(vec![of.key_sort], Sort::Bool),
            last_update: self.terms.declare(vec![of.key_sort], Sort::Int),
        };
        let length = self.length(array);
        let fold = CollectionFold { of, symbols, adds, length, seed: first, result: last };

        let mut facts = vec![self.each_step(&fold, &step, array, seed), self.keys_of_result(&fold)];
        if updates.iter().all(|update| step.is_element(update.key)) {
            facts.extend(self.keys_of_range(&fold, array));
        }
        for fact in facts {
            self.assume(fact, FactOrigin::Derived);
        }
        let size = self.size_of_result(&fold);
        self.assume_of_size(&fold.of, size);
        Some(())
    }

    fn at(&mut self, function: FunctionRef, argument: Term) -> Term {
        self.terms.apply(Op::Function(function), &[argument])
    }

    // For each index i:  what step i does;
    //                    updates(i) ==> is_updated(key(i)) && i <= last_update(key(i))
    fn each_step(
        &mut self,
        fold: &CollectionFold,
        step: &FoldStep<'db>,
        array: &SymbolicValue,
        seed: &SymbolicValue,
    ) -> Term {
        let symbols = &fold.symbols;
        self.for_all(fold.length, |encoder, index| {
            let element = encoder.element(array, index);
            let effect = encoder.in_step(step, seed.clone(), element, |encoder, frame| {
                encoder.effect_of(fold, step, frame, step.body, index)
            });
            let (updates, key) =
                (encoder.at(symbols.updates, index), encoder.at(symbols.key, index));
            let mut marks = vec![encoder.at(symbols.is_updated, key)];
            if symbols.value.is_some() {
                let last = encoder.at(symbols.last_update, key);
                marks.push(encoder.terms.at_most(index, last));
            }
            let marks = encoder.terms.all(marks);
            let marked = encoder.terms.implies(updates, marks);
            encoder.terms.and(effect.unwrap_or(TRUE), marked)
        })
    }

    /// What the part `id` of the step says of the symbols at `index`. It has passed
    /// [`FoldStep::updates`], so nothing that is evaluated here reads the accumulator.
    fn effect_of(
        &mut self,
        fold: &CollectionFold,
        step: &FoldStep<'db>,
        frame: &mut Frame<'db>,
        id: ExprId,
        index: Term,
    ) -> Term {
        match &step.code.exprs[id].kind {
            &ExprKind::If { condition, then, otherwise } => {
                let holds = self.eval_as(frame, condition, &Ty::Bool).term;
                let fails = self.terms.not(holds);
                let branches = [(holds, then), (fails, otherwise)].map(|(condition, branch)| {
                    let effect = self.under_condition(condition, |encoder| {
                        encoder.effect_of(fold, step, frame, branch, index)
                    });
                    self.terms.implies(condition, effect)
                });
                self.terms.all(branches)
            }
            ExprKind::Block { statements, value } => {
                for statement in statements {
                    self.statement(frame, statement);
                }
                self.effect_of(fold, step, frame, *value, index)
            }
            _ => {
                let updates = self.at(fold.symbols.updates, index);
                let Some(update) = step.update(id) else { return self.terms.not(updates) };
                let key = self.eval_as(frame, update.key, &fold.of.key).term;
                let key = self.canonical_key(&fold.of, key);
                let key_symbol = self.at(fold.symbols.key, index);
                let mut facts = vec![updates, self.terms.same(key_symbol, key)];
                if let (Some(symbol), Some(value), Some(ty)) =
                    (fold.symbols.value, update.value, &fold.of.value)
                {
                    let (value, symbol) =
                        (self.eval_as(frame, value, ty).term, self.at(symbol, index));
                    facts.push(self.terms.same(symbol, value));
                }
                self.terms.all(facts)
            }
        }
    }

    // For each key x:  is_updated(x) ==> the step last_update(x) updates x;
    //                  member(r, x) == ite(is_updated(x), adds, member(seed, x));
    //                  lookup(r, x) == ite(is_updated(x), value(last_update(x)), lookup(seed, x))
    fn keys_of_result(&mut self, fold: &CollectionFold) -> Term {
        let CollectionFold { of, symbols, .. } = fold;
        let key = self.terms.axiom_variable(0, of.key_sort);
        let (is_updated, last) =
            (self.at(symbols.is_updated, key), self.at(symbols.last_update, key));
        let last_key = self.at(symbols.key, last);
        let last_step = [
            self.terms.in_bounds(last, fold.length),
            self.at(symbols.updates, last),
            self.terms.same(last_key, key),
        ];
        let last_step = self.terms.all(last_step);
        let [before, after] = [fold.seed, fold.result].map(|it| self.member_term(of, it, key));
        let is_added = self.terms.same(after, self.terms.bool(fold.adds));
        let mut if_updated = vec![last_step, is_added];
        let mut otherwise = vec![self.terms.same(after, before)];
        if let [Some(old), Some(new)] =
            [fold.seed, fold.result].map(|it| self.lookup_term(of, it, key))
        {
            otherwise.push(self.terms.same(new, old));
            if let Some(value) = symbols.value {
                let stored = self.at(value, last);
                if_updated.push(self.terms.same(new, stored));
            }
        }
        let (if_updated, otherwise) = (self.terms.all(if_updated), self.terms.all(otherwise));
        let body = self.terms.ite(is_updated, if_updated, otherwise);
        self.terms.axiom(&[key], &[&[after], &[before], &[is_updated]], body)
    }

    /// How far the size moves from the seed to the result, in the direction of the steps.
    fn size_change(&mut self, fold: &CollectionFold) -> Term {
        let [before, after] = [fold.seed, fold.result].map(|it| self.size_term(&fold.of, it));
        if fold.adds {
            self.terms.subtract(after, before)
        } else {
            self.terms.subtract(before, after)
        }
    }

    /// That the step at `index` updates a key at which that changes the seed.
    fn changes_seed(&mut self, fold: &CollectionFold, index: Term) -> Term {
        let (updates, key) =
            (self.at(fold.symbols.updates, index), self.at(fold.symbols.key, index));
        let member = self.member_term(&fold.of, fold.seed, key);
        let differs = self.terms.same(member, self.terms.bool(!fold.adds));
        self.terms.and(updates, differs)
    }

    // 0 <= change <= length;  change == 0, or some step changes the seed;
    // change == length, or some step does not change the seed, or two steps have one key
    fn size_of_result(&mut self, fold: &CollectionFold) -> Term {
        let (change, zero) = (self.size_change(fold), self.terms.int(0));
        let size = self.size_term(&fold.of, fold.result);
        let [changing, idle, earlier] = [(); 3].map(|()| self.witness(Sort::Int));

        let some_step_changes =
            [self.terms.in_bounds(changing, fold.length), self.changes_seed(fold, changing)];
        let least = [self.terms.same(change, zero), self.terms.all(some_step_changes)];

        let [key, earlier_key] = [idle, earlier].map(|index| self.at(fold.symbols.key, index));
        let repeats = [
            self.terms.in_bounds(earlier, idle),
            self.at(fold.symbols.updates, earlier),
            self.terms.same(key, earlier_key),
        ];
        let (repeats, changes) = (self.terms.all(repeats), self.changes_seed(fold, idle));
        let some_step_is_idle =
            [self.terms.in_bounds(idle, fold.length), self.terms.implies(changes, repeats)];
        let most = [self.terms.same(change, fold.length), self.terms.all(some_step_is_idle)];

        let facts = [
            self.terms.non_negative(size),
            self.terms.non_negative(change),
            self.terms.at_most(change, fold.length),
            self.terms.any(least),
            self.terms.any(most),
        ];
        self.terms.all(facts)
    }

    /// Leads the solver from a number to the step that gets it, where the array is a range.
    // For each key x, with i = x - start:  0 <= i < length && updates(i) ==> is_updated(x)
    fn keys_of_range(&mut self, fold: &CollectionFold, array: &SymbolicValue) -> Option<Term> {
        let start = *self.collections.ranges.get(&array.term)?;
        let key = self.terms.axiom_variable(0, fold.of.key_sort);
        let index = self.terms.subtract(key, start);
        let step = [self.terms.in_bounds(index, fold.length), self.at(fold.symbols.updates, index)];
        let (step, is_updated) = (self.terms.all(step), self.at(fold.symbols.is_updated, key));
        let body = self.terms.implies(step, is_updated);
        Some(self.terms.axiom(&[key], &[&[is_updated]], body))
    }
}
