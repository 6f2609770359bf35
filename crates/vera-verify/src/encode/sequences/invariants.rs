//! What the steps of a fold keep.
//!
//! That is proved by induction on their number. The solver does no induction, so it is given
//! instances of the principle: for some common bounds, and for each claim about the result. An
//! instance is true of any formula, so a poor guess can only lose a proof.

use vera_smt::{Node, Op, Sort, Term};
use vera_types::{Builtin, Ty};

use super::SequenceSymbol;
use super::folds::Fold;
use crate::encode::Encoder;
use crate::encode::optional::Level;
use crate::encode::symbols::Uninterpreted;
use crate::limit::MAX_EXPANSION_DEPTH;
use crate::terms::TRUE;

/// How many of the latest folds a claim is searched for.
const MAX_FOLDS_PER_CLAIM: usize = 8;
/// How many of the latest recursive calls an invariant is searched for.
const MAX_CALLS_PER_CLAIM: usize = 4;
/// How many conjuncts of a claim are tried as invariants on their own.
const MAX_INVARIANTS: usize = 4;
/// How many connectives of a claim are taken apart to find them.
const MAX_CONNECTIVES: usize = 16;

impl Encoder<'_> {
    /// Tries as invariants that a number, or a size, moves one way or by at most one a step.
    pub(super) fn offer_bounds(&mut self, fold: Fold, ty: &Ty) {
        let size = match ty.unrefined() {
            Ty::Int | Ty::Nat | Ty::Byte => None,
            Ty::String => Some(Op::StringLength),
            Ty::Array(_) | Ty::Set(_) | Ty::Map(..) => {
                Some(self.function_symbol(Uninterpreted::Length, vec![fold.accumulator], Sort::Int))
            }
            _ => return,
        };
        let [accumulator, count] = self.placeholders(fold);
        let bounds = self.terms.write(|w| {
            let measure = |term| size.map_or(w.term(term), |size| w.term(term).apply(size, &[]));
            let (now, first, k) = (measure(accumulator), measure(fold.seed), w.term(count));
            let mut bounds = vec![now.at_least(first), now.at_most(first), now.at_most(first + k)];
            bounds.push(if size.is_some() { now.at_least(first + k) } else { now.at_least(0) });
            bounds
        });
        for bound in bounds {
            self.offer_induction(fold, bound);
        }
    }

    /// Tries `claim`, and each of its conjuncts, as an invariant of each fold that it speaks of.
    /// Each is also tried with the number of steps made so far in place of the array's length.
    pub(in crate::encode) fn offer_induction_on_folds(&mut self, claim: Term) {
        let latest = self.sequences.folds.len().saturating_sub(MAX_FOLDS_PER_CLAIM);
        if self.sequences.folds.is_empty() {
            return;
        }
        let candidates = self.candidate_invariants(claim);
        for position in latest..self.sequences.folds.len() {
            let fold = self.sequences.folds[position];
            let [accumulator, count] = self.placeholders(fold);
            let aliases = self.aliases_of(fold.result);
            let of_result = |term| aliases.contains(&term).then_some(accumulator);
            let end = self.end_so_far(fold, count);
            let of_length = |term| match end {
                _ if term == fold.steps => Some(count),
                Some((end, so_far)) if term == end => Some(so_far),
                _ => None,
            };
            for &part in &candidates {
                if let Some(bound) = self.bound_behind_mean(fold, part) {
                    self.offer_induction(fold, bound);
                }
                let invariant = self.terms.substitute(part, &of_result).filter(|&it| it != part);
                let Some(invariant) = invariant else { continue };
                self.offer_induction(fold, invariant);
                let growing = self.terms.substitute(invariant, &of_length);
                if let Some(growing) = growing.filter(|&it| it != invariant) {
                    self.offer_growing(fold, growing, &of_length);
                }
            }
        }
    }

    /// Tries an invariant in which `of_length` has put the number of steps made so far. A recursive
    /// call on that number is unfolded at the start, and after the step that is to keep the invariant.
    fn offer_growing(
        &mut self,
        fold: Fold,
        invariant: Term,
        of_length: &dyn Fn(Term) -> Option<Term>,
    ) -> Option<()> {
        let calls = self.specification.recursive_calls();
        let mut calls = calls[calls.len().saturating_sub(MAX_CALLS_PER_CLAIM)..].to_vec();
        calls.retain(|call| {
            let growing = self.terms.substitute(call.result.term, of_length);
            growing.is_some_and(|it| it != call.result.term && self.terms.mentions(invariant, it))
        });
        // The whole call returns. That the one on fewer steps does is a premise of the invariant.
        let returns = self.terms.all(calls.iter().map(|call| call.returns));
        let returns = self.terms.substitute(returns, of_length)?;
        let invariant = self.terms.implies(returns, invariant);
        let failing = self.offer_induction(fold, invariant)?;
        let [_, count] = self.placeholders(fold);
        for steps in [self.terms.int(0), self.terms.offset(failing, 1)] {
            for call in &calls {
                self.offer_unfolding(call, |terms, term| {
                    let growing = terms.substitute(term, of_length)?;
                    terms.substitute(growing, &|term| (term == count).then_some(steps))
                });
            }
        }
        Some(())
    }

    /// Remembers `quotient` if it divides the result of a fold by the number of its steps.
    pub(in crate::encode) fn note_mean(&mut self, dividend: Term, divisor: Term, quotient: Term) {
        let mut folds = self.sequences.folds.iter().rev().take(MAX_FOLDS_PER_CLAIM);
        let is_divided = |fold: &&Fold| {
            fold.steps == divisor && self.aliases_of(fold.result).contains(&dividend)
        };
        if let Some(fold) = folds.find(is_divided) {
            self.sequences.means.insert(quotient, fold.result);
        }
    }

    /// If `claim` bounds the mean of the fold, the invariant that the total is bounded in the same
    /// way by that number times the steps so far.
    fn bound_behind_mean(&mut self, fold: Fold, claim: Term) -> Option<Term> {
        let comparison = match self.terms.node(claim) {
            Node::Apply(Op::Implies, parts) => *parts.last()?,
            _ => claim,
        };
        let (gap, lesser, greater) = match self.terms.node(comparison) {
            Node::Apply(Op::Less, parts) => (1, parts[0], parts[1]),
            Node::Apply(Op::LessOrEqual, parts) => (0, parts[0], parts[1]),
            _ => return None,
        };
        let is_mean = |term| self.sequences.means.get(&term) == Some(&fold.result);
        let is_upper_bound = is_mean(lesser);
        if !is_upper_bound && !is_mean(greater) {
            return None;
        }
        let [accumulator, count] = self.placeholders(fold);
        let per_step = if is_upper_bound {
            self.terms.offset(greater, -gap)
        } else {
            self.terms.offset(lesser, gap)
        };
        let total = self.terms.multiply(per_step, count);
        let [low, high] = if is_upper_bound { [accumulator, total] } else { [total, accumulator] };
        Some(self.terms.at_most(low, high))
    }

    /// For a fold over a range, a slice or a mapped array: the term that says where it ends, and
    /// what that would be if it ended after `count` steps.
    fn end_so_far(&mut self, fold: Fold, count: Term) -> Option<(Term, Term)> {
        let arguments = |builtin| self.arguments_of(builtin, fold.array);
        let bounded = arguments(Builtin::ArrayRange).or(arguments(Builtin::ArraySlice));
        if let Some(&[.., start, end]) = bounded {
            let so_far = self.terms.add(start, count);
            // A range that ends at `n + 1` is compared with a specification of `n`.
            if let Node::Apply(Op::Add, parts) = self.terms.node(end)
                && let [last, offset] = parts[..]
                && self.terms.is_literal(offset)
            {
                return Some((last, self.terms.subtract(so_far, offset)));
            }
            return Some((end, so_far));
        }
        let source = *arguments(Builtin::ArrayMap).or(arguments(Builtin::ArrayMapi))?.first()?;
        let Node::Apply(Op::Function(map), _) = self.terms.node(fold.array) else { return None };
        let sort = self.terms.functions[map.0 as usize].params[0];
        Some((self.symbol(Uninterpreted::Length, &[(source, sort)], Sort::Int), count))
    }

    /// A predicate is replaced by its body, since nothing unfolds it at another accumulator.
    fn with_predicates_unfolded(&mut self, claim: Term) -> Term {
        let mut predicates = self.sequences.definitions.clone();
        predicates.retain(|&call, _| match self.terms.node(call) {
            Node::Apply(Op::Function(function), _) => {
                self.terms.functions[function.0 as usize].result == Sort::Bool
            }
            _ => false,
        });
        self.terms.substitute(claim, &|call| predicates.get(&call).copied()).unwrap_or(claim)
    }

    /// `term`, and the calls that unfold to it.
    fn aliases_of(&self, term: Term) -> Vec<Term> {
        let definitions = &self.sequences.definitions;
        let unfolds_to_it = |&call: &Term| {
            let values = std::iter::successors(Some(call), |it| definitions.get(it).copied());
            values.take(MAX_EXPANSION_DEPTH as usize).any(|value| value == term)
        };
        definitions.keys().copied().filter(unfolds_to_it).chain([term]).collect()
    }

    /// The first conjuncts of the claim, alone and together.
    fn candidate_invariants(&mut self, claim: Term) -> Vec<Term> {
        let mut conjuncts = Vec::new();
        let mut pending = vec![(TRUE, self.with_predicates_unfolded(claim))];
        for _ in 0..MAX_CONNECTIVES {
            let Some((guard, part)) = pending.pop() else { break };
            match self.terms.node(part).clone() {
                Node::Apply(Op::And, parts) => {
                    pending.extend(parts.iter().rev().map(|&part| (guard, part)));
                }
                Node::Apply(Op::Implies, parts) => {
                    pending.push((self.terms.and(guard, parts[0]), parts[1]));
                }
                _ => conjuncts.push(self.terms.implies(guard, part)),
            }
        }
        conjuncts.truncate(MAX_INVARIANTS);
        if conjuncts.len() > 1 {
            conjuncts.push(self.terms.all(conjuncts.clone()));
        }
        conjuncts
    }

    /// What stands for the accumulator and for the number of steps in an invariant. They are in no
    /// fact.
    fn placeholders(&mut self, fold: Fold) -> [Term; 2] {
        [(0, fold.accumulator), (1, Sort::Int)].map(|(number, sort)| {
            let symbol = self.sequence_symbol(SequenceSymbol::Placeholder(number), &[], sort);
            self.terms.apply(symbol, &[])
        })
    }

    /// Gives the index of the step that may break the invariant. `None` if nothing new was offered.
    // offer I(seed, 0) && (I(F(i), i) ==> I(F(i + 1), i + 1)) ==> I(F(k), k) for each k, where the
    // fresh i stands for a step that does not keep I, if there is one
    fn offer_induction(&mut self, fold: Fold, invariant: Term) -> Option<Term> {
        let is_new = self.sequences.inductions.insert((fold.result, invariant));
        // Under a quantifier the fact is lost when that is closed.
        if !is_new && self.terms.free_variables(fold.result) == 0 {
            return None;
        }
        let [accumulator, count] = self.placeholders(fold);
        let is_ground = self.terms.free_variables(fold.result) == 0;
        let failing = if is_ground { self.any_index() } else { self.fresh(Sort::Int) };
        let states = self.terms.write(|w| {
            let (i, [k]) = (w.term(failing), w.variables(Sort::Int));
            let before = [fold.after(w, i), i];
            [
                [w.term(fold.seed), w.int(0)],
                before,
                [fold.step_at(w, i), i + 1],
                [fold.after(w, k), k],
            ]
            .concat()
        });
        let mut holds = Vec::new();
        for state in states.chunks(2) {
            let value = |term| {
                (term == accumulator).then_some(state[0]).or((term == count).then_some(state[1]))
            };
            holds.push(self.terms.substitute(invariant, &value)?);
        }
        let (any_state, any_count) = (states[6], states[7]);
        self.offer_axioms(Level::Second, |w| {
            let [at_first, before, after, always] =
                w.terms([holds[0], holds[1], holds[2], holds[3]]);
            let [i, k, n, state] = w.terms([failing, any_count, fold.steps, any_state]);
            let is_kept = at_first & (i.indexes(n) & before).implies(after);
            vec![is_kept.implies(w.forall(&[k], &[&[state]], k.between(0, n).implies(always)))]
        });
        Some(failing)
    }
}
