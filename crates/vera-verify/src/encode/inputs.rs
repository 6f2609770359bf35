//! A subject's inputs, and the terms to read from a model to rebuild them.

use vera_hir::{FunctionId, Site};
use vera_smt::{Effort, Op, Question, Term};
use vera_types::Ty;
use vera_types::core::LocalId;

use super::quantifiers::MAX_UNROLLED;
use super::{Encoder, FactOrigin, Frame, Mode, Purpose, SymbolicValue};
use crate::obligation::{CheckKind, Fidelity};
use crate::terms::TRUE;

/// Bounds on the integers of a counterexample, tried in turn before none at all.
const SMALL: [i64; 2] = [4, 1_000];
/// How many parts of the inputs are read one by one.
const MAX_PROBES: usize = 600;
const MAX_PROBE_DEPTH: u32 = 4;
/// How many of the inputs' numbers and lengths are steered, to make samples differ.
const MAX_STEERED: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Observed {
    pub(crate) ty: Ty,
    pub(crate) probe: Probe,
}

/// Where in a model's values an input is. Each number is a position there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Probe {
    Whole(usize),
    Array {
        length: usize,
        first: Vec<Probe>,
    },
    /// For each constructor, whether it is the one and its fields.
    Variants(Vec<(usize, Vec<Probe>)>),
}

#[derive(Default)]
pub(super) struct InputSearch {
    observe: Vec<Term>,
    small: [Vec<Term>; SMALL.len()],
    /// The numbers and lengths that every input has.
    sizes: Vec<Term>,
}

impl<'db> Encoder<'db> {
    /// Binds each local to any value of its type.
    pub(super) fn parameters(
        &mut self,
        frame: &mut Frame<'db>,
        params: &[LocalId],
    ) -> Vec<SymbolicValue> {
        let mut values = Vec::new();
        for &param in params {
            let ty = frame.local_ty(param);
            let sort = self.sort(&ty);
            let value = SymbolicValue::new(self.fresh(sort), ty, Fidelity::Core);
            self.assume_type_as(&value, FactOrigin::Premise);
            self.note_input(&value);
            if matches!(self.purpose, Purpose::Descent(_)) {
                self.output.parameters.push(value.term);
            }
            frame.locals.insert(param, value.clone());
            values.push(value);
        }
        values
    }

    pub(super) fn note_input(&mut self, value: &SymbolicValue) {
        if self.purpose.seeks_inputs() {
            let probe = self.probe(value, MAX_PROBE_DEPTH);
            self.output.inputs.push(Observed { ty: value.ty.clone(), probe });
        }
    }

    /// Reads the result of a call from the model too, to compare it with a real run.
    pub(super) fn note_call(&mut self, site: Site, function: FunctionId, result: &SymbolicValue) {
        let wanted = self.purpose.seeks_inputs() && self.context.mode == Mode::Assert;
        if wanted && self.output.attempts.is_empty() && self.search.observe.len() < MAX_PROBES {
            let probe = Probe::Whole(self.observe(result.term));
            self.output.calls.push((site, function, Observed { ty: result.ty.clone(), probe }));
        }
    }

    /// Asks for inputs on which `claim` fails, the smallest first.
    pub(super) fn counterexample_goals(&mut self, kind: CheckKind, claim: Term) {
        if kind.is_error_only_if_always_false() {
            let fails = self.terms.not(claim);
            self.output.always_fails = self.goal(fails, Question::Valid, Effort::Modest);
        }
        let bounds = self.search.small.clone().map(|bounds| self.terms.all(bounds));
        let mut attempts: Vec<_> = bounds.map(|small| (small, Effort::Modest)).into();
        attempts.retain(|(small, _)| *small != TRUE);
        for (small, effort) in attempts.into_iter().chain([(TRUE, Effort::Full)]) {
            let claim = self.terms.implies(small, claim);
            if let Some(goal) = self.goal(claim, Question::Valid, effort) {
                self.goals[goal].observe = self.search.observe.clone();
                self.output.attempts.push(goal);
            }
        }
    }

    /// Asks for inputs that meet the premises: small ones, any at all, and then some that differ.
    pub(super) fn sample_goals(&mut self) {
        let [tiny, small] = self.search.small.clone().map(|bounds| self.terms.all(bounds));
        let mut wishes = vec![tiny, small, TRUE];
        for size in self.search.sizes.clone().into_iter().take(MAX_STEERED) {
            for (low, high) in [(-1_000, -2), (2, 3), (4, 1_000)] {
                let within = self.terms.between(low, size, high);
                wishes.push(self.terms.and(small, within));
            }
        }
        for wish in wishes {
            let claim = self.terms.not(wish);
            if let Some(goal) = self.goal(claim, Question::Valid, Effort::Modest) {
                self.goals[goal].observe = self.search.observe.clone();
                self.output.attempts.push(goal);
            }
        }
    }

    fn observe(&mut self, term: Term) -> usize {
        self.search.observe.push(term);
        self.search.observe.len() - 1
    }

    /// Prefers `term` to be at most `most` in size, and small in any case.
    fn prefer_small(&mut self, term: Term, most: i64) {
        if self.path.condition == TRUE {
            self.search.sizes.push(term);
        }
        for (tier, bound) in SMALL.map(|bound| bound.min(most)).into_iter().enumerate() {
            let within = self.terms.between(-bound, term, bound);
            let preference = self.terms.implies(self.path.condition, within);
            self.search.small[tier].push(preference);
        }
    }

    fn probe(&mut self, value: &SymbolicValue, depth: u32) -> Probe {
        let spent = depth == 0 || self.search.observe.len() > MAX_PROBES;
        match value.ty.unrefined() {
            Ty::Int | Ty::Nat | Ty::Byte => self.prefer_small(value.term, i64::MAX),
            Ty::String => {
                let length = self.terms.apply(Op::StringLength, &[value.term]);
                self.prefer_small(length, 40);
            }
            Ty::Array(_) if !spent => return self.probe_array(value, depth),
            Ty::Data(..) | Ty::Tuple(_) if !spent => return self.probe_variants(value, depth),
            _ => {}
        }
        Probe::Whole(self.observe(value.term))
    }

    fn probe_array(&mut self, array: &SymbolicValue, depth: u32) -> Probe {
        let length = self.length(array);
        self.prefer_small(length, MAX_UNROLLED);
        let first = (0..MAX_UNROLLED)
            .map(|position| {
                let position = self.terms.int(position);
                let inside = self.terms.less(position, length);
                self.under_condition(inside, |encoder| {
                    let element = encoder.element(array, position);
                    encoder.probe(&element, depth - 1)
                })
            })
            .collect();
        Probe::Array { length: self.observe(length), first }
    }

    fn probe_variants(&mut self, value: &SymbolicValue, depth: u32) -> Probe {
        let count = value.ty.variants(self.db).len() as u32;
        let variants = (0..count).map(|constructor| {
            let built = self.is_constructor(value, constructor);
            let fields = self.under_condition(built, |encoder| {
                let fields = encoder.fields(value, constructor);
                let probe = |field: &SymbolicValue| {
                    encoder.assume_type(field);
                    encoder.probe(field, depth - 1)
                };
                fields.iter().map(probe).collect()
            });
            (self.observe(built), fields)
        });
        Probe::Variants(variants.collect())
    }
}
