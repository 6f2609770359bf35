//! Compares measures across the calls on a cycle.

use vera_hir::FunctionId;
use vera_smt::{Effort, Question, Term};
use vera_types::core::{Contract, Measure};
use vera_types::{Ty, share_a_cycle};

use super::calls::SymbolicCall;
use super::symbols::Uninterpreted;
use super::{Encoder, FactOrigin, Frame, Mode, Purpose, SymbolicValue};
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
}

#[derive(Default)]
pub(super) struct Descent {
    pub(super) function: Option<FunctionId>,
    /// The components of each clause, on entry.
    measures: Vec<Vec<Term>>,
    structural: bool,
}

impl<'db> Encoder<'db> {
    pub(super) fn begin_function(&mut self, function: FunctionId, contract: &Contract) {
        self.descent.function = Some(function);
        let mut components = contract.decreases.iter().flat_map(|clause| &clause.components);
        self.descent.structural = matches!(self.purpose, Purpose::Descent(_))
            && components.any(|&component| has_size(&contract.code.exprs[component].ty));
    }

    pub(super) fn measure_entry(&mut self, frame: &mut Frame<'db>, contract: &Contract) {
        self.descent.measures =
            contract.decreases.iter().map(|clause| self.measure(frame, clause)).collect();
    }

    /// Whether `function` is the subject or on its cycle.
    pub(super) fn is_own(&self, function: FunctionId) -> bool {
        self.descent
            .function
            .is_some_and(|own| own == function || share_a_cycle(self.db, own, function))
    }

    /// Whether the termination of `function` is in question, so that its contract may be vacuous.
    pub(super) fn is_being_measured(&self, function: FunctionId) -> bool {
        matches!(self.purpose, Purpose::Descent(_)) && self.is_own(function)
    }

    // g(a) on the cycle, with the measure m on entry:  two goals, that 0 <= measure_g(a) < m
    // lexicographically, and that it is below or equal
    pub(super) fn assert_descent(&mut self, call: &SymbolicCall, contract: &'db Contract) {
        if self.context.mode != Mode::Assert || !self.is_being_measured(call.function) {
            return;
        }
        for (clause, entry) in self.descent.measures.clone().iter().enumerate() {
            let next = contract.decreases.get(clause).and_then(|measure| {
                self.expand(Mode::Guard, |encoder| {
                    encoder.measure(&mut call.frame(contract), measure)
                })
            });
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
            });
        }
    }

    /// Whether `next` is below `entry`, and whether they are level. A missing component counts
    /// as greater than any number.
    fn lexicographic(&mut self, next: &[Term], entry: &[Term]) -> (Term, Term) {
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

    fn measure(&mut self, frame: &mut Frame<'db>, measure: &Measure) -> Vec<Term> {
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
            |encoder| measure.components.iter().map(|&id| component(encoder, frame, id)).collect(),
        )
    }

    fn size(&mut self, value: &SymbolicValue) -> Term {
        let size = self.symbol_of(Uninterpreted::Size, &[value], &Ty::Int);
        let natural = self.terms.non_negative(size);
        self.define(natural);
        size
    }

    /// States the size of a value that is built from `fields` where execution is.
    pub(super) fn learn_size(&mut self, value: &SymbolicValue, fields: &[SymbolicValue]) {
        if !self.descent.structural {
            return;
        }
        let mut total = self.terms.int(1);
        for field in fields.iter().filter(|field| has_size(&field.ty)) {
            let size = self.size(field);
            total = self.terms.add(total, size);
        }
        let size = self.size(value);
        let fact = self.terms.same(size, total);
        self.assume(fact, FactOrigin::Derived);
    }
}

fn has_size(ty: &Ty) -> bool {
    matches!(ty.unrefined(), Ty::Data(..) | Ty::Tuple(_) | Ty::Param(..))
}
