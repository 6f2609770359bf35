//! Compares measures across the calls on a cycle.

use vera_hir::{FunctionId, Site};
use vera_smt::{Effort, Question, Term};
use vera_types::core::{Contract, ExprId};
use vera_types::{Ty, share_a_cycle};

use super::calls::SymbolicCall;
use super::measure_claims::MeasureClaims;
use super::sizes::{Sizing, has_size};
use super::{Encoder, Frame, Mode, Purpose};
use crate::terms::{FALSE, TRUE};

/// One call on the cycle, measured by one `decreases` clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RecursiveCall {
    pub(crate) clause: usize,
    pub(crate) callee: FunctionId,
    /// The goal that the measure falls; `None` if it plainly does.
    pub(crate) falls: Option<usize>,
    /// The goal that it does not rise.
    pub(crate) never_rises: Option<usize>,
    pub(crate) site: Site,
    /// `None` if the callee's measure could not be stated.
    pub(crate) claims: Option<MeasureClaims>,
}

#[derive(Default)]
pub(super) struct Descent {
    pub(super) function: Option<FunctionId>,
    /// The components of each clause, on entry.
    measures: Vec<Vec<Term>>,
    /// How sizes are counted, if the problem compares any.
    pub(super) sizing: Option<Sizing>,
}

impl<'db> Encoder<'db> {
    pub(super) fn begin_function(&mut self, function: FunctionId, contract: &Contract) {
        self.descent.function = Some(function);
        let mut components = contract.decreases.iter().flat_map(|clause| &clause.components);
        if let Purpose::Descent(attempt) = self.purpose
            && components.any(|&component| has_size(&contract.code.exprs[component].ty))
        {
            self.descent.sizing = Some(attempt.sizing);
        }
    }

    pub(super) fn measure_entry(&mut self, frame: &mut Frame<'db>, contract: &Contract) {
        self.descent.measures = contract
            .decreases
            .iter()
            .map(|clause| self.measure(frame, &clause.components))
            .collect();
    }

    /// Whether `function` is the subject or on its cycle.
    pub(super) fn is_own(&self, function: FunctionId) -> bool {
        self.descent
            .function
            .is_some_and(|own| own == function || share_a_cycle(self.db, own, function))
    }

    /// Whether the termination of `function` is in question.
    fn is_being_measured(&self, function: FunctionId) -> bool {
        matches!(self.purpose, Purpose::Descent(_)) && self.is_own(function)
    }

    /// Whether nothing is to be known of the result of a call of `function`.
    ///
    /// It is sound to know the postcondition. The goals of a call are raised before it, so none
    /// sees its own, and a later call is made only if the earlier one has returned and met it.
    pub(super) fn withholds_postcondition(&self, function: FunctionId) -> bool {
        matches!(self.purpose, Purpose::Descent(attempt) if !attempt.with_postconditions)
            && self.is_own(function)
    }

    // g(a) on the cycle, with the measure m on entry:  two goals, that 0 <= measure_g(a) < m
    // lexicographically, and that it is below or equal
    pub(super) fn assert_descent(
        &mut self,
        call: &SymbolicCall,
        contract: &'db Contract,
        site: Site,
    ) {
        if self.context.mode != Mode::Assert || !self.is_being_measured(call.function) {
            return;
        }
        for (clause, entry) in self.descent.measures.clone().iter().enumerate() {
            let next = contract.decreases.get(clause).and_then(|measure| {
                self.expand(Mode::Guard, |encoder| {
                    encoder.measure(&mut call.frame(contract), &measure.components)
                })
            });
            let claims = next.as_ref().map(|next| self.measure_claims(next, entry));
            let (falls, level) =
                next.map_or((FALSE, FALSE), |next| self.lexicographic(&next, entry));
            let never_rises = self.terms.or(falls, level);
            let falls = self.goal(falls, Question::Valid, Effort::Full);
            let never_rises = if Some(call.function) == self.descent.function {
                falls
            } else {
                self.goal(never_rises, Question::Valid, Effort::Full)
            };
            self.output.recursive_calls.push(RecursiveCall {
                clause,
                callee: call.function,
                falls,
                never_rises,
                site,
                claims,
            });
        }
    }

    /// Whether `next` is below `entry`, and whether they are level. A missing component counts
    /// as greater than any number.
    pub(super) fn lexicographic(&mut self, next: &[Term], entry: &[Term]) -> (Term, Term) {
        let (mut falls, mut level) = (FALSE, TRUE);
        for (&next, &entry) in next.iter().zip(entry) {
            let below = self.terms.in_bounds(next, entry);
            let decides = self.terms.and(level, below);
            falls = self.terms.or(falls, decides);
            let same = self.terms.same(next, entry);
            level = self.terms.and(level, same);
        }
        (falls, if next.len() >= entry.len() { level } else { FALSE })
    }

    pub(super) fn measure(&mut self, frame: &mut Frame<'db>, components: &[ExprId]) -> Vec<Term> {
        let component = |encoder: &mut Self, frame: &mut Frame<'db>, id| {
            let value = encoder.eval(frame, id);
            if has_size(&value.ty) {
                encoder.size(&value)
            } else {
                encoder.coerce(value, &Ty::Int).term
            }
        };
        self.with(
            |context| context.in_specification = true,
            |encoder| components.iter().map(|&id| component(encoder, frame, id)).collect(),
        )
    }
}
