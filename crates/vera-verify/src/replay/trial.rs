//! One run of a subject, with bounded fuel and no real effects.

use std::sync::Arc;

use vera_eval::{
    EvalOptions, Evaluation, Evaluator, Invocation, Limits, SimulatedWorld, Stop, Value,
};
use vera_hir::outline;
use vera_types::core::Predicate;
use vera_types::{Effect, Ty, contract, invariant, predicate, signature};

use super::values::value_of;
use crate::models::{ModelInputs, slot_names};
use crate::obligation::RunCheck;
use crate::type_structure::holds_function;
use crate::{Counterexample, Db, PathEvent, PathStep, Replay, Subject, SubjectKind};

const MAX_PATH_STEPS: usize = 40;
const MAX_VALUE_LENGTH: usize = 300;
/// A value with a longer text gets no command.
const MAX_WORD_LENGTH: usize = 10_000;
/// For testing the refinements and invariants of one part of an input.
const MAX_TYPE_TEST_FUEL: u64 = 2_000;
/// What each such test is charged.
const TYPE_TEST_COST: u64 = 20;

/// The inputs of a run are the subject's parameters, and then the cells of its effect row.
pub(super) struct TrialRunner<'db> {
    pub(super) db: &'db dyn Db,
    pub(super) subject: Subject,
    evaluator: Evaluator<'db>,
    type_args: Arc<[Ty]>,
    names: Vec<String>,
    pub(super) types: Vec<Ty>,
    parameters: usize,
    /// Whether a command line can supply all that the run depends on.
    repeatable: bool,
    pub(super) fuel_used: u64,
}

pub(super) struct Trial(pub(super) Evaluation);

impl Trial {
    /// Whether the run stopped at `check`.
    pub(super) fn fails(&self, check: RunCheck) -> bool {
        matches!(&self.0.result, Err(Stop::Failed(failure)) if check.is_failed_by(failure))
    }
}

impl<'db> TrialRunner<'db> {
    pub(super) fn new(db: &'db dyn Db, subject: Subject) -> Self {
        let mut trials = TrialRunner {
            db,
            subject,
            evaluator: Evaluator::new(db),
            type_args: Arc::default(),
            names: Vec::new(),
            types: Vec::new(),
            parameters: 0,
            repeatable: false,
            fuel_used: 0,
        };
        match subject.kind(db) {
            SubjectKind::Function(function, type_args) => {
                trials.take_function(*function, type_args)
            }
            SubjectKind::Refinement(id) => trials.take_predicate(predicate(db, *id)),
            SubjectKind::Invariant(data) => trials.take_predicate(invariant(db, *data)),
        }
        trials
    }

    fn take_function(&mut self, function: vera_hir::FunctionId, type_args: &Arc<[Ty]>) {
        let db = self.db;
        let (Some(signature), Some(contract)) = (signature(db, function), contract(db, function))
        else {
            return;
        };
        // `Int` has every built-in ability, so it stands for any type.
        let any_type = || signature.type_params.iter().map(|_| Ty::Int).collect();
        self.type_args = if type_args.is_empty() { any_type() } else { type_args.clone() };
        self.names = slot_names(&contract.code, &contract.params);
        self.types = signature.params.iter().map(|ty| ty.substitute(&self.type_args)).collect();
        self.parameters = self.types.len();
        let entry = outline(db, function.module(db)).function(function.name(db));
        self.repeatable = function.parent(db).is_none()
            && entry.is_some_and(|entry| entry.is_public())
            && self.type_args.is_empty()
            && !self.types.iter().any(|ty| holds_function(db, ty));
        for effect in signature.effects.substitute(&self.type_args).effects {
            self.repeatable &= matches!(effect, Effect::Exn(_) | Effect::Diverge | Effect::Async);
            if let Effect::State(ty) = effect {
                self.names.push(format!("old(State<{}>)", ty.display(db)));
                self.types.push(ty);
            }
        }
    }

    fn take_predicate(&mut self, predicate: &Option<Predicate>) {
        let Some(Predicate { code, value, .. }) = predicate else { return };
        self.names = slot_names(code, &[*value]);
        self.types = vec![code.locals[*value].ty.clone()];
        self.parameters = 1;
    }

    pub(super) fn inputs_of(&self, model: &ModelInputs) -> Option<Vec<Value>> {
        let inputs = model.inputs.iter().zip(&self.types);
        let values: Vec<Value> =
            inputs.map(|(input, ty)| value_of(self.db, input, ty)).collect::<Option<_>>()?;
        (values.len() == self.types.len()).then_some(values)
    }

    /// Whether one run can differ from another.
    pub(super) fn has_inputs(&self) -> bool {
        self.types.iter().any(|ty| *ty != Ty::Unit)
    }

    /// Whether a part of an input meets its refinements and invariants. If it has none, it is left
    /// to the run to check, which costs less than asking here.
    pub(super) fn has_type(&mut self, value: &Value, ty: &Ty) -> bool {
        if matches!(ty, Ty::Data(data, _) if invariant(self.db, *data).is_none()) {
            return true;
        }
        let mut options = EvalOptions::default();
        options.limits.fuel = MAX_TYPE_TEST_FUEL;
        self.fuel_used += TYPE_TEST_COST;
        matches!(self.evaluator.has_type(value, ty, &options), Ok(true))
    }

    pub(super) fn run(&mut self, inputs: &[Value]) -> Trial {
        self.run_on_fuel(inputs, Limits::TRIAL.fuel)
    }

    pub(super) fn run_on_fuel(&mut self, inputs: &[Value], fuel: u64) -> Trial {
        self.run_with(inputs, fuel, 0)
    }

    pub(super) fn trace(&mut self, inputs: &[Value]) -> Trial {
        self.run_with(inputs, Limits::TRIAL.fuel, MAX_PATH_STEPS)
    }

    fn run_with(&mut self, inputs: &[Value], fuel: u64, trace: usize) -> Trial {
        let limits = Limits { fuel, ..Limits::TRIAL };
        let options = EvalOptions { limits, check_assumptions: true, trace, cancelled: None };
        let only = inputs.first().cloned().unwrap_or_default();
        let outcome = match self.subject.kind(self.db) {
            SubjectKind::Function(function, _) => {
                let mut inputs = inputs.iter().cloned();
                let args = inputs.by_ref().take(self.parameters).collect();
                let cells = self.types.iter().skip(self.parameters).cloned().zip(inputs).collect();
                let call = Invocation {
                    function: *function,
                    type_args: self.type_args.to_vec(),
                    args,
                    cells,
                };
                self.evaluator.call(&call, &options, &mut SimulatedWorld::new(0))
            }
            SubjectKind::Refinement(id) => self.evaluator.refinement(*id, &[], &only, &options),
            SubjectKind::Invariant(data) => {
                let type_args = match self.types.first() {
                    Some(Ty::Data(_, args)) => vec![Ty::Int; args.len()],
                    _ => Vec::new(),
                };
                self.evaluator.invariant(*data, &type_args, &only, &options)
            }
        };
        self.fuel_used += outcome.fuel_used;
        Trial(outcome)
    }

    fn named(&self, texts: impl Iterator<Item = String>) -> Vec<(String, String)> {
        self.names.iter().cloned().zip(texts).collect()
    }

    pub(super) fn describe_failure(&self, inputs: &[Value], trial: &Trial) -> Counterexample {
        let path = trial
            .0
            .trace
            .iter()
            .map(|step| PathStep { site: step.site, event: event(&step.event) })
            .collect();
        let words = inputs.iter().filter(|value| !matches!(value, Value::Unit)).map(word);
        let function = self.subject.function(self.db).filter(|_| self.repeatable);
        let rerun = function.zip(words.collect::<Option<_>>());
        Counterexample {
            inputs: self.named(inputs.iter().map(value_text)),
            run: Replay::Failed { path, rerun },
        }
    }

    /// A model on which the check was not seen to fail.
    pub(super) fn describe_model(&mut self, model: &ModelInputs) -> Counterexample {
        let Some(inputs) = self.inputs_of(model) else {
            let texts = model.inputs.iter().map(|input| input.display(self.db));
            return Counterexample { inputs: self.named(texts), run: Replay::Inconclusive };
        };
        let Trial(outcome) = self.trace(&inputs);
        let surprise = outcome.trace.iter().find_map(|step| {
            let vera_eval::TraceEvent::Called(actual) = &step.event else { return None };
            let call = model.calls.iter().find(|call| call.site == step.site)?;
            let modelled = value_of(self.db, &call.result, &call.ty);
            if modelled.as_ref() == Some(actual) { None } else { Some(call.function) }
        });
        let run = if outcome.result.is_ok() {
            Replay::Passed { weak_callee: surprise }
        } else {
            Replay::Inconclusive
        };
        Counterexample { inputs: self.named(inputs.iter().map(value_text)), run }
    }
}

pub(crate) fn value_text(value: &Value) -> String {
    value.abbreviated(MAX_VALUE_LENGTH)
}

/// The value as one word of a command line.
fn word(value: &Value) -> Option<String> {
    match value.as_bytes() {
        Some(bytes) => str::from_utf8(bytes)
            .ok()
            .filter(|text| !text.contains(char::is_control))
            .map(str::to_owned),
        None => value.text_within(MAX_WORD_LENGTH).ok().map(|_| value.to_argument()),
    }
}

fn event(event: &vera_eval::TraceEvent) -> PathEvent {
    match event {
        vera_eval::TraceEvent::Branch(taken) => PathEvent::Branch(*taken),
        vera_eval::TraceEvent::Arm(position) => PathEvent::Arm(*position),
        vera_eval::TraceEvent::Bound(value) => PathEvent::Bound(value_text(value)),
        vera_eval::TraceEvent::Called(value) => PathEvent::Called(value_text(value)),
        vera_eval::TraceEvent::Result(value) => PathEvent::Result(value_text(value)),
    }
}
