//! Bounded quantifiers, the user's and those that give built-ins their meaning.

use vera_smt::{Sort, Term};
use vera_types::Ty;
use vera_types::core::{ExprId, LocalId, Quantifier};

use super::{Encoder, Frame, Mode, Origin, Val, triggers};
use crate::obligation::Fidelity;
use crate::terms::TRUE;

/// A constant bound up to this is spelled out. So is any bound in a search for a counterexample.
pub(super) const MOST_UNROLLED: i64 = 6;
const DEEPEST_UNROLLING: u32 = 3;
const DEEPEST_QUANTIFIER: u32 = 16;

impl<'db> Encoder<'db> {
    pub(super) fn quantify(
        &mut self,
        frame: &mut Frame<'db>,
        quantifier: Quantifier,
        bound: ExprId,
        index: LocalId,
        body: ExprId,
    ) -> Val {
        let bound = self.eval_as(frame, bound, &Ty::Int);
        let mut fidelity = bound.fidelity.max(Fidelity::Modelled);
        let mut at = |encoder: &mut Self, position: Term| {
            frame
                .locals
                .insert(index, Val::new(position, frame.local_ty(index), Fidelity::Modelled));
            encoder.eval_as(frame, body, &Ty::Bool)
        };
        if self.context.mode == Mode::Check {
            self.aside(|encoder| {
                let position = encoder.fresh(Sort::Int);
                let inside = encoder.terms.in_bounds(position, bound.term);
                encoder.enter(&encoder.path.clone(), inside, Fidelity::Modelled);
                at(encoder, position);
            });
        }
        let term = self.quantified(quantifier, bound.term, |encoder, position| {
            let value = at(encoder, position);
            fidelity = fidelity.max(value.fidelity);
            value.term
        });
        Val::new(term, Ty::Bool, fidelity)
    }

    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        bound: Term,
        mut body: impl FnMut(&mut Self, Term) -> Term,
    ) -> Term {
        match quantifier {
            Quantifier::Forall => self.for_all(bound, body),
            Quantifier::Exists => {
                let none = self.for_all(bound, |encoder, position| {
                    let holds = body(encoder, position);
                    encoder.terms.not(holds)
                });
                self.terms.not(none)
            }
        }
    }

    /// That `body` holds of each index from zero up to, and without, `bound`.
    pub(super) fn for_all(
        &mut self,
        bound: Term,
        mut body: impl FnMut(&mut Self, Term) -> Term,
    ) -> Term {
        let mut guarded = |encoder: &mut Self, position: Term| {
            let inside = encoder.terms.in_bounds(position, bound);
            let holds = encoder.supposing(inside, |encoder| body(encoder, position));
            encoder.terms.implies(inside, holds)
        };
        let short = self.terms.as_int(bound).is_some_and(|bound| bound <= MOST_UNROLLED.into());
        let searching = self.purpose.seeks_inputs();
        let term = self.expand(Mode::Ask, |encoder| {
            if (short || searching) && encoder.facts.unrolling < DEEPEST_UNROLLING {
                encoder.unrolled(bound, &mut guarded)
            } else if searching || encoder.facts.depth() >= DEEPEST_QUANTIFIER {
                encoder.undecided()
            } else {
                encoder.closed(&mut guarded)
            }
        });
        term.unwrap_or_else(|| self.undecided())
    }

    fn unrolled(&mut self, bound: Term, body: &mut dyn FnMut(&mut Self, Term) -> Term) -> Term {
        let constant = self.terms.as_int(bound);
        self.facts.unrolling += 1;
        let mut parts = Vec::new();
        for position in (0..MOST_UNROLLED).take_while(|&i| constant.is_none_or(|n| n > i.into())) {
            let position = self.terms.int(position);
            parts.push(body(self, position));
        }
        self.facts.unrolling -= 1;
        let most = self.terms.int(MOST_UNROLLED);
        let complete = self.terms.at_most(bound, most);
        if complete != TRUE {
            let rest = self.undecided();
            parts.push(self.terms.or(complete, rest));
        }
        self.terms.all(parts)
    }

    fn closed(&mut self, body: &mut dyn FnMut(&mut Self, Term) -> Term) -> Term {
        let variable = self.terms.variable(self.facts.depth());
        let mut attempt = |encoder: &mut Self, position: Term| {
            encoder.facts.open_quantifier();
            let holds = body(encoder, position);
            encoder.forget_unfoldings(variable);
            (holds, encoder.facts.close_quantifier().facts)
        };
        let (mut holds, mut learned) = attempt(self, variable);
        // `a[i + 1]` is no trigger, but `a[j]` is, and `i = j - 1` takes the same values.
        if let Some(shift) = triggers::shift(&self.terms, variable, holds) {
            let position = self.terms.subtract(variable, shift);
            (holds, learned) = attempt(self, position);
        }
        let learned = self.terms.all(learned.into_iter().map(|(fact, _)| fact));
        let mut chosen = triggers::choose(&self.terms, variable, holds);
        if chosen.is_empty() {
            chosen = triggers::choose(&self.terms, variable, learned);
        }
        let learned = self.terms.forall(variable, &chosen, learned);
        self.record(learned, Origin::Derived);
        self.terms.forall(variable, &chosen, holds)
    }
}
