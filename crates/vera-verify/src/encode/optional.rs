//! Facts that few proofs need. The solver tries each goal without them first, so they cannot make
//! a short proof long.
//!
//! To `offer P` is to `assume P` in this way.

use vera_hir::FunctionId;
use vera_smt::{Formula, FormulaWriter, Node, Op, Term};
use vera_types::cycle;

use super::{Encoder, FactOrigin, triggers};
use crate::terms::TRUE;

/// When the solver turns to an optional fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    /// On its second attempt.
    Second = 1,
    /// On its third, because such a fact brings new elements.
    Third = 2,
    /// On its last, because the instances of such a fact multiply.
    Last = 3,
}

impl Encoder<'_> {
    /// Runs `work`, all of whose facts are optional. A search for inputs has no use for them.
    pub(super) fn optionally(&mut self, level: Level, work: impl FnOnce(&mut Self)) {
        if self.purpose.seeks_inputs() {
            return;
        }
        let (outer, limit) = (self.facts.optional, self.output.limit);
        self.facts.optional = outer.max(Some(level));
        work(self);
        (self.facts.optional, self.output.limit) = (outer, limit);
    }

    /// Offers facts that hold if execution is here.
    pub(super) fn offer(
        &mut self,
        write: impl for<'w> FnOnce(FormulaWriter<'w>) -> Vec<Formula<'w>>,
    ) {
        self.optionally(Level::Second, |encoder| {
            for fact in encoder.terms.write(write) {
                if encoder.has_valid_triggers(fact) {
                    encoder.assume(fact, FactOrigin::Derived);
                }
            }
        });
    }

    /// Offers facts that only give symbols their meaning, and so hold on every path.
    pub(super) fn offer_axioms(
        &mut self,
        level: Level,
        write: impl for<'w> FnOnce(FormulaWriter<'w>) -> Vec<Formula<'w>>,
    ) {
        let path_condition = std::mem::replace(&mut self.path.condition, TRUE);
        let outer = self.facts.optional.take();
        self.optionally(level, |encoder| encoder.offer(write));
        self.facts.optional = outer;
        self.path.condition = path_condition;
    }

    /// Looks at the quantifier that is the whole fact, or its conclusion.
    fn has_valid_triggers(&self, fact: Term) -> bool {
        match self.terms.node(fact) {
            Node::Apply(Op::Implies, operands) => self.has_valid_triggers(operands[1]),
            Node::Forall { triggers, .. } => {
                triggers.iter().flatten().all(|&term| triggers::is_matchable(&self.terms, term))
            }
            _ => true,
        }
    }

    /// A recursive definition under a quantifier is unfolded anew for each instance, so it is
    /// optional. `call` is any term that holds the arguments. Gives the level to go back to.
    pub(super) fn begin_definition(&mut self, function: FunctionId, call: Term) -> Option<Level> {
        let outer = self.facts.optional;
        let is_quantified = self.terms.free_variables(call) != 0;
        if is_quantified && !cycle(self.db, function).is_empty() {
            self.facts.optional = Some(Level::Last);
        }
        outer
    }

    pub(super) fn marked_if_optional(&mut self, fact: Term) -> Term {
        match self.facts.optional {
            Some(level) if fact != TRUE => {
                self.terms.apply(Op::Optional { level: level as u8 }, &[fact])
            }
            _ => fact,
        }
    }
}
