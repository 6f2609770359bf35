//! Gives a lemma its induction hypotheses: its own contract, at arguments that are smaller.
//!
//! Each hypothesis is a recursive call that the author might have written, and is made under the
//! condition that a measure falls and the precondition holds. No run makes those calls, so a run
//! would not stop where one fails. `solve::totality` says why they may be assumed all the same.
//!
//! One problem has one measure. The arguments come from the recursion of the specification
//! functions: where `f(n)` unfolds to `f(n - 1)`, the lemma is assumed at `n - 1`.

use std::rc::Rc;

use vera_smt::Term;
use vera_types::core::{Callee, Code, Contract, ExprId, ExprKind, LocalId};
use vera_types::{Builtin, Ty, contract, cycle};

use super::calls::SymbolicCall;
use super::sizes::{Sizing, has_size};
use super::{Encoder, Frame, Mode, SymbolicValue};
use crate::obligation::Fidelity;
use crate::terms::{FALSE, TRUE};
use crate::type_structure::erase;

/// How many hypotheses one problem gets.
const MAX_HYPOTHESES: usize = 12;

#[derive(Default)]
pub(super) struct Induction<'db> {
    lemma: Option<Rc<Lemma<'db>>>,
    /// Every step that has been seen, whether or not it could make the measure fall.
    steps: Vec<Step>,
    /// The arguments of each hypothesis so far, with its condition.
    assumed: Vec<(Vec<Term>, Term)>,
    /// Whether a hypothesis is being encoded.
    pub(super) is_assuming: bool,
}

struct Lemma<'db> {
    /// With its parameters as arguments.
    call: SymbolicCall,
    contract: &'db Contract,
    result: Ty,
    measure: Measure<'db>,
    /// The components of the measure on entry.
    entry: Vec<Term>,
}

/// A function of a lemma's parameters. Any function will do, if it is the same at every argument.
struct Measure<'db> {
    source: MeasureSource<'db>,
    /// The positions of the parameters that it reads.
    reads: Vec<usize>,
}

enum MeasureSource<'db> {
    /// The lemma's own `decreases` clause.
    Written(&'db [ExprId]),
    /// That of a function which the contract calls, with the arguments that it reads.
    Callee { code: &'db Code, components: &'db [ExprId], args: Vec<(LocalId, ExprId)> },
    /// The value, size or length of each parameter that is read, compared lexicographically.
    Parameters,
}

/// New values for some parameters, by position, which exist if `condition` holds.
#[derive(Clone)]
struct Step {
    changes: Vec<(usize, SymbolicValue)>,
    condition: Term,
}

impl Step {
    fn changes_any(&self, positions: &[usize]) -> bool {
        self.changes.iter().any(|(position, _)| positions.contains(position))
    }

    fn is_disjoint(&self, other: &Step) -> bool {
        self.changes.iter().all(|(position, _)| !other.changes_any(&[*position]))
    }
}

impl<'db> Encoder<'db> {
    /// Starts an induction on the measure at this position among those that are worth trying.
    pub(super) fn begin_induction(
        &mut self,
        call: SymbolicCall,
        contract: &'db Contract,
        result: Ty,
        position: usize,
    ) {
        let mut distinct: Vec<(Measure<'db>, Vec<Term>)> = Vec::new();
        for measure in self.possible_measures(contract, &call.args) {
            let entry = self.rank(&measure, contract, &call);
            if let Some(entry) = entry.filter(|it| distinct.iter().all(|(_, other)| other != it)) {
                distinct.push((measure, entry));
            }
        }
        self.output.induction_measures = distinct.len();
        let Some((measure, entry)) = distinct.into_iter().nth(position) else { return };
        if measure.reads.iter().any(|&position| has_size(&call.args[position].ty)) {
            self.descent.sizing = Some(Sizing::Deep);
        }
        for &position in &measure.reads {
            self.note_predecessors(position, &call.args[position]);
        }
        self.induction.lemma = Some(Rc::new(Lemma { call, contract, result, measure, entry }));
    }

    /// The likeliest first.
    fn possible_measures(
        &self,
        lemma: &'db Contract,
        params: &[SymbolicValue],
    ) -> Vec<Measure<'db>> {
        let written = lemma.decreases.first().and_then(|clause| {
            let reads = parameters_read(lemma, &clause.components)?;
            Some(Measure { source: MeasureSource::Written(&clause.components), reads })
        });
        let clauses = lemma.ensures.iter().chain(&lemma.requires);
        let parts = clauses.flat_map(|clause| lemma.code.descendants(clause.condition));
        let of_callees = parts.filter_map(|id| self.measure_of_callee(lemma, id));
        let ordered = Vec::from_iter((0..params.len()).filter(|&it| is_ordered(&params[it].ty)));
        let alone = ordered.iter().map(|&position| vec![position]);
        let of_parameters = std::iter::once(ordered.clone())
            .chain(alone)
            .map(|reads| Measure { source: MeasureSource::Parameters, reads });
        let all = written.into_iter().chain(of_callees).chain(of_parameters);
        all.filter(|measure| !measure.reads.is_empty()).collect()
    }

    fn measure_of_callee(&self, lemma: &'db Contract, id: ExprId) -> Option<Measure<'db>> {
        let ExprKind::Call { callee: Callee::Function { function, .. }, args } =
            &lemma.code.exprs[id].kind
        else {
            return None;
        };
        let callee = contract(self.db, *function).as_ref()?;
        let components = &callee.decreases.first()?.components;
        let used = parameters_read(callee, components)?;
        let args: Vec<_> = used.into_iter().map(|it| (callee.params[it], args[it].0)).collect();
        let written: Vec<ExprId> = args.iter().map(|(_, arg)| *arg).collect();
        let reads = parameters_read(lemma, &written)?;
        Some(Measure {
            source: MeasureSource::Callee { code: &callee.code, components, args },
            reads,
        })
    }

    /// The components of `measure` at the arguments of `call`.
    fn rank(
        &mut self,
        measure: &Measure<'db>,
        lemma: &'db Contract,
        call: &SymbolicCall,
    ) -> Option<Vec<Term>> {
        self.expand(Mode::Guard, |encoder| {
            let mut frame = call.frame(lemma);
            match &measure.source {
                MeasureSource::Written(components) => encoder.measure(&mut frame, components),
                MeasureSource::Callee { code, components, args } => {
                    let mut inner = Frame::new(code, &Default::default(), &[], &[]);
                    for &(param, arg) in args {
                        inner.locals.insert(param, encoder.eval(&mut frame, arg));
                    }
                    encoder.measure(&mut inner, components)
                }
                MeasureSource::Parameters => {
                    let values = measure.reads.iter().map(|&position| &call.args[position]);
                    values.map(|value| encoder.rank_of_parameter(value)).collect()
                }
            }
        })
    }

    fn rank_of_parameter(&mut self, value: &SymbolicValue) -> Term {
        match value.ty.unrefined() {
            Ty::Int | Ty::Nat => value.term,
            Ty::Array(_) => self.length(value),
            _ => self.size(value),
        }
    }

    /// Notes the steps of plain induction: to the number below, or to a field of the same type.
    fn note_predecessors(&mut self, position: usize, param: &SymbolicValue) {
        if matches!(param.ty.unrefined(), Ty::Int | Ty::Nat) {
            let below = self.terms.offset(param.term, -1);
            let below = SymbolicValue::new(below, Ty::Int, Fidelity::Modelled);
            return self.note_step(Step { changes: vec![(position, below)], condition: TRUE });
        }
        let own = erase(&param.ty);
        for constructor in 0..param.ty.variants(self.db).len() as u32 {
            let fields = self.fields(param, constructor);
            let children: Vec<_> = fields.iter().filter(|it| erase(&it.ty) == own).collect();
            for child in children {
                let condition = self.is_constructor(param, constructor);
                self.under_condition(condition, |encoder| encoder.learn_size(param, &fields));
                self.note_step(Step { changes: vec![(position, child.clone())], condition });
            }
        }
    }

    /// Notes how the unfolding of `outer` changes the lemma's parameters on its way to `inner`.
    pub(super) fn note_recursion(&mut self, outer: &SymbolicCall, inner: &SymbolicCall) {
        let Some(lemma) = self.induction.lemma.clone() else { return };
        if self.induction.is_assuming || cycle(self.db, inner.function).is_empty() {
            return;
        }
        let mut changes = Vec::new();
        for (position, param) in lemma.call.args.iter().enumerate() {
            let mut passed = outer.args.iter().zip(&inner.args);
            let changed = passed.find(|(old, new)| old.term == param.term && new.term != old.term);
            // Equal sorts would not do: a `Byte` shares its sort with `Int`, and no check bounds it.
            if let Some((_, new)) = changed
                && erase(&new.ty) == erase(&param.ty)
            {
                changes.push((position, new.clone()));
            }
        }
        self.note_step(Step { changes, condition: self.path.condition });
    }

    fn note_step(&mut self, step: Step) {
        let mut terms = step.changes.iter().map(|(_, value)| value.term).chain([step.condition]);
        let is_ground = terms.all(|term| self.terms.free_variables(term) == 0);
        if is_ground && !step.changes.is_empty() && step.condition != FALSE {
            self.induction.steps.push(step);
        }
    }

    /// Assumes the lemma after each step so far that may make the measure fall, alone and together
    /// with each step of other parameters.
    pub(super) fn assume_hypotheses(&mut self) {
        let Some(lemma) = self.induction.lemma.clone() else { return };
        let steps = self.induction.steps.clone();
        let is_leading = |step: &Step| step.changes_any(&lemma.measure.reads);
        for step in steps.iter().filter(|step| is_leading(step)) {
            self.assume_hypothesis(&lemma, &[step]);
        }
        for (position, step) in steps.iter().enumerate() {
            for other in &steps[..position] {
                if step.is_disjoint(other) && (is_leading(step) || is_leading(other)) {
                    self.assume_hypothesis(&lemma, &[step, other]);
                }
            }
        }
    }

    // L(a), for the lemma L(x):  under a : its types && measure(a) < measure(x) && requires(a),
    //                            assume ensures(a, fresh T)
    fn assume_hypothesis(&mut self, lemma: &Lemma<'db>, steps: &[&Step]) {
        let mut call = lemma.call.clone();
        for (position, value) in steps.iter().flat_map(|step| &step.changes) {
            call.args[*position] = value.clone();
        }
        let args: Vec<Term> = call.args.iter().map(|arg| arg.term).collect();
        let condition = self.terms.all(steps.iter().map(|step| step.condition));
        let assumed = &self.induction.assumed;
        let is_covered = |(known, when): &(Vec<Term>, Term)| {
            *known == args && (*when == condition || *when == TRUE)
        };
        if assumed.len() >= MAX_HYPOTHESES || assumed.iter().any(is_covered) {
            return;
        }
        self.induction.assumed.push((args, condition));

        self.induction.is_assuming = true;
        self.expand(Mode::Guard, |encoder| {
            encoder.path.condition = condition;
            encoder.context.function = Some(call.function);
            for (arg, param) in call.args.iter_mut().zip(&lemma.call.args) {
                *arg = encoder.narrow(arg.clone(), &param.ty, call.function.site());
            }
            let Some(next) = encoder.rank(&lemma.measure, lemma.contract, &call) else { return };
            let (falls, _) = encoder.lexicographic(&next, &lemma.entry);
            encoder.path.condition = encoder.terms.and(encoder.path.condition, falls);
            for clause in &lemma.contract.requires {
                let holds = encoder.condition(&mut call.frame(lemma.contract), clause.condition);
                encoder.path.condition = encoder.terms.and(encoder.path.condition, holds.term);
            }
            let result = encoder.havoc(&lemma.result);
            encoder.assume_postconditions(&call, lemma.contract, Vec::new(), result);
        });
        self.induction.is_assuming = false;
    }
}

fn is_ordered(ty: &Ty) -> bool {
    matches!(ty.unrefined(), Ty::Int | Ty::Nat | Ty::Array(_) | Ty::Data(..))
}

/// The positions of the parameters that some expressions read. `None` unless they are plain
/// arithmetic on parameters, which is defined at any argument and so brings no fact with it.
pub(super) fn parameters_read(contract: &Contract, roots: &[ExprId]) -> Option<Vec<usize>> {
    use Builtin::*;
    let mut reads = Vec::new();
    for id in roots.iter().flat_map(|&root| contract.code.descendants(root)) {
        match &contract.code.exprs[id].kind {
            ExprKind::Local(local) => {
                reads.push(contract.params.iter().position(|param| param == local)?);
            }
            ExprKind::Literal(_)
            | ExprKind::Negate(_)
            | ExprKind::Arithmetic { .. }
            | ExprKind::Call {
                callee:
                    Callee::Builtin(
                        Abs | ArrayLength | MapSize | Max | Min | NatToInt | SetSize | StringLength,
                    ),
                ..
            } => {}
            _ => return None,
        }
    }
    reads.sort_unstable();
    reads.dedup();
    Some(reads)
}
