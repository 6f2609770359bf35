//! Bounded quantifiers, the user's and those that give built-ins their meaning.

use vera_smt::{Node, Sort, Term};
use vera_types::core::{Callee, Code, ExprId, ExprKind, LocalId, Quantifier};
use vera_types::{Ty, signature};

use super::marks::UnmatchedQuantifier;
use super::optional::Level;
use super::symbols::Uninterpreted;
use super::{Encoder, FactOrigin, Frame, Mode, SymbolicValue, triggers};
use crate::limit::{Limit, MAX_QUANTIFIER_DEPTH};
use crate::obligation::Fidelity;
use crate::terms::TRUE;

/// A constant bound up to this is spelled out. So is any bound in a search for a counterexample.
pub(super) const MAX_UNROLLED: i64 = 6;
const MAX_UNROLLING_DEPTH: u32 = 3;

/// The indices at which the body is run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    All,
    /// Up to the first at which it is false. At a later one it might have trapped.
    UntilFalse,
}

impl<'db> Encoder<'db> {
    pub(super) fn quantify(
        &mut self,
        frame: &mut Frame<'db>,
        quantifier: Quantifier,
        bound: ExprId,
        index: LocalId,
        body: ExprId,
        result: &Ty,
    ) -> SymbolicValue {
        let bound = self.eval_as(frame, bound, &Ty::Int);
        let mut fidelity = bound.fidelity.limited_to(Fidelity::Modelled);
        let performs = self.may_perform(frame.code, body);
        let mut at = |encoder: &mut Self, position: Term| {
            frame.locals.insert(
                index,
                SymbolicValue::new(position, frame.local_ty(index), Fidelity::Modelled),
            );
            encoder.eval_into(frame, body, result)
        };
        if self.context.mode == Mode::Assert {
            let at_any_index = |encoder: &mut Self| {
                let position = encoder.fresh(Sort::Int);
                let inside = encoder.terms.in_bounds(position, bound.term);
                encoder.enter(&encoder.path.clone(), inside, Fidelity::Modelled);
                at(encoder, position);
            };
            if performs {
                self.in_isolation(at_any_index)
            } else {
                self.in_optional_branch(at_any_index)
            }
        }
        if performs {
            self.perform_anything();
            return self.havoc(&Ty::Bool);
        }
        let term = self.quantified(quantifier, bound.term, |encoder, position| {
            let value = at(encoder, position);
            fidelity = fidelity.limited_to(value.fidelity);
            value.term
        });
        SymbolicValue::new(term, Ty::Bool, fidelity)
    }

    /// Whether one run of `body` may change what the next one, or the code after it, sees.
    pub(super) fn may_perform(&self, code: &Code, body: ExprId) -> bool {
        code.descendants(body).into_iter().any(|id| match &code.exprs[id].kind {
            ExprKind::Call { callee, .. } => match callee {
                Callee::Function { function, .. } => {
                    !signature(self.db, *function).as_ref().is_some_and(|it| it.effects.is_pure())
                }
                Callee::Operation { .. } | Callee::UserOperation { .. } => true,
                Callee::Builtin(_)
                | Callee::Compare
                | Callee::Hash
                | Callee::Show
                | Callee::AbilityOperation { .. } => false,
            },
            ExprKind::Apply { function, .. } => {
                !matches!(code.exprs[*function].ty.unrefined(), Ty::Fn(it) if it.effects.is_pure())
            }
            kind => matches!(kind, ExprKind::Handle(_) | ExprKind::Resume { .. }),
        })
    }

    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        bound: Term,
        mut body: impl FnMut(&mut Self, Term) -> Term,
    ) -> Term {
        match quantifier {
            Quantifier::Forall => self.holds_below(bound, Extent::UntilFalse, body),
            Quantifier::Exists => {
                let none = self.holds_below(bound, Extent::UntilFalse, |encoder, position| {
                    let holds = body(encoder, position);
                    encoder.terms.not(holds)
                });
                self.terms.not(none)
            }
        }
    }

    /// That `body`, which is run at every index, holds at each.
    pub(super) fn for_all(
        &mut self,
        bound: Term,
        body: impl FnMut(&mut Self, Term) -> Term,
    ) -> Term {
        self.holds_below(bound, Extent::All, body)
    }

    /// Assumes what `body` learns at each index below `bound`, where it is known to have run. It
    /// gives the term on which that is instantiated.
    pub(super) fn assume_at_each(
        &mut self,
        bound: Term,
        body: impl FnOnce(&mut Self, Term) -> Term,
    ) {
        if self.facts.depth() >= MAX_QUANTIFIER_DEPTH {
            return;
        }
        self.expand(Mode::Guard, |encoder| {
            let (variable, trigger, learned) = encoder.at_any_index(bound, body);
            let has_variable =
                encoder.terms.free_variables(trigger) & encoder.terms.free_variables(variable) != 0;
            if has_variable && triggers::is_matchable(&encoder.terms, trigger) {
                let fact = encoder.terms.forall(variable, &[trigger], learned);
                encoder.record(fact, FactOrigin::Derived);
            }
        });
    }

    /// Runs `body` on a new variable that is below `bound`. Gives that variable, the result, and
    /// what was learned about the variable, none of which is recorded.
    pub(super) fn at_any_index<T>(
        &mut self,
        bound: Term,
        body: impl FnOnce(&mut Self, Term) -> T,
    ) -> (Term, T, Term) {
        let variable = self.terms.variable(self.facts.depth());
        self.facts.open_quantifier();
        let inside = self.terms.in_bounds(variable, bound);
        let result = self.without_handlers(|encoder| {
            encoder.under_condition(inside, |encoder| body(encoder, variable))
        });
        self.forget_unfoldings(variable);
        let learned = self.facts.close_quantifier().facts.into_iter().map(|(fact, _)| fact);
        (variable, result, self.terms.all(learned))
    }

    /// That `body` holds of each index from zero up to, and without, `bound`.
    fn holds_below(
        &mut self,
        bound: Term,
        extent: Extent,
        mut body: impl FnMut(&mut Self, Term) -> Term,
    ) -> Term {
        let mut guarded = |encoder: &mut Self, position: Term| {
            let inside = encoder.terms.in_bounds(position, bound);
            let holds = encoder.under_condition(inside, |encoder| body(encoder, position));
            encoder.terms.implies(inside, holds)
        };
        let short = self.terms.as_int(bound).is_some_and(|bound| bound <= MAX_UNROLLED.into());
        let searching = self.purpose.seeks_inputs();
        let term = self.expand(Mode::Guard, |encoder| {
            if (short || searching) && encoder.facts.unrolling < MAX_UNROLLING_DEPTH {
                encoder.unrolled(bound, extent, &mut guarded)
            } else if searching {
                encoder.fresh_condition()
            } else if encoder.facts.depth() >= MAX_QUANTIFIER_DEPTH {
                encoder.reach_limit(Limit::QuantifierDepth);
                encoder.fresh_condition()
            } else {
                encoder.closed(bound, extent, &mut guarded)
            }
        });
        term.unwrap_or_else(|| self.fresh_condition())
    }

    fn unrolled(
        &mut self,
        bound: Term,
        extent: Extent,
        body: &mut dyn FnMut(&mut Self, Term) -> Term,
    ) -> Term {
        let constant = self.terms.as_int(bound);
        self.facts.unrolling += 1;
        let mut parts = Vec::new();
        for position in (0..MAX_UNROLLED).take_while(|&i| constant.is_none_or(|n| n > i.into())) {
            let position = self.terms.int(position);
            let runs = match extent {
                Extent::All => TRUE,
                Extent::UntilFalse => self.terms.all(parts.clone()),
            };
            parts.push(self.under_condition(runs, |encoder| body(encoder, position)));
        }
        self.facts.unrolling -= 1;
        let most = self.terms.int(MAX_UNROLLED);
        let complete = self.terms.at_most(bound, most);
        if complete != TRUE {
            let rest = self.fresh_condition();
            parts.push(self.terms.or(complete, rest));
        }
        self.terms.all(parts)
    }

    fn closed(
        &mut self,
        bound: Term,
        extent: Extent,
        body: &mut dyn FnMut(&mut Self, Term) -> Term,
    ) -> Term {
        let variable = self.terms.variable(self.facts.depth());
        let mut attempt = |encoder: &mut Self, position: Term| {
            encoder.facts.open_quantifier();
            let holds = encoder.without_handlers(|encoder| body(encoder, position));
            encoder.forget_unfoldings(variable);
            (holds, encoder.facts.close_quantifier().facts)
        };
        let (mut holds, mut learned) = attempt(self, variable);
        // `a[i + 1]` is no trigger, but `a[j]` is, and `i = j - 1` takes the same values.
        let shift = triggers::shift(&self.terms, variable, holds);
        if let Some(shift) = shift {
            let position = self.terms.subtract(variable, shift);
            (holds, learned) = attempt(self, position);
        }
        let learned = self.terms.all(learned.into_iter().map(|(fact, _)| fact));
        let mut chosen = triggers::choose(&self.terms, variable, holds);
        if chosen.is_empty() {
            chosen = triggers::choose(&self.terms, variable, learned);
        }
        let all_hold = self.terms.forall(variable, &chosen, holds);
        let displaced = triggers::displaced(&self.terms, variable, holds);
        let has_other_triggers = shift.is_some() || !displaced.is_empty();
        let start = self.start_if_unmatched(variable, &chosen).filter(|_| !has_other_triggers);
        let needs_name = learned != TRUE || !displaced.is_empty() || start.is_some();
        if extent == Extent::All || !needs_name {
            let all_learned = self.terms.forall(variable, &chosen, learned);
            self.record(all_learned, FactOrigin::Derived);
            return all_hold;
        }
        // If it is true, the body ran at every index. If not, it ran at one where it is false.
        let name = self.quantifier_name(all_hold);
        let (ran_and_holds, holds_if_run) =
            (self.terms.and(holds, learned), self.terms.implies(learned, holds));
        let all_ran = self.terms.forall(variable, &chosen, ran_and_holds);
        let none_refutes = self.terms.forall(variable, &chosen, holds_if_run);
        for (premise, conclusion) in [(name, all_ran), (none_refutes, name)] {
            let fact = self.terms.implies(premise, conclusion);
            self.record(fact, FactOrigin::Derived);
        }
        for application in displaced {
            self.offer_displaced(name, variable, holds, application);
        }
        if let Some(start) = start {
            let (necessary, sufficient) = (ran_and_holds, holds_if_run);
            self.offer_on_marks(UnmatchedQuantifier {
                name,
                variable,
                bound,
                start,
                necessary,
                sufficient,
            });
        }
        name
    }

    /// States a quantifier again, over the last argument of `application`. That makes a trigger of
    /// `b[j]` where the body has `b[i + 2]`.
    fn offer_displaced(
        &mut self,
        name: Term,
        variable: Term,
        holds: Term,
        application: Term,
    ) -> Option<()> {
        let Node::Apply(op, mut args) = self.terms.node(application).clone() else { return None };
        let index = self.terms.write(|w| w.variables::<1>(Sort::Int).into())[0];
        let sum = std::mem::replace(args.last_mut()?, index);
        let value = triggers::solve(&mut self.terms, variable, sum, index)?;
        let holds = self.terms.substitute(holds, &|term| (term == variable).then_some(value))?;
        let trigger = self.terms.apply(op, &args);
        let all_hold = self.terms.forall(index, &[trigger], holds);
        self.offer_axioms(Level::Second, |w| vec![w.term(name).implies(w.term(all_hold))]);
        Some(())
    }

    /// A symbol for the truth of a quantifier. Wherever the quantifier itself is a premise, the
    /// solver makes up an index that refutes it, and instantiates all the others on that.
    fn quantifier_name(&mut self, quantifier: Term) -> Term {
        if self.terms.is_literal(quantifier) {
            return quantifier;
        }
        let free = self.terms.free_variables(quantifier);
        let depths = (0..self.facts.depth()).filter(|depth| free & 1 << depth != 0);
        let args: Vec<_> = depths.map(|depth| (self.terms.variable(depth), Sort::Int)).collect();
        let name = self.symbol(Uninterpreted::Alias(quantifier), &args, Sort::Bool);
        self.terms.named_quantifiers.insert(name, quantifier);
        name
    }
}
