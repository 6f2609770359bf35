//! Rebuilds a subject's inputs from the solver's models.

use rustc_hash::FxHashMap;
use vera_hir::{DataId, FunctionId, Site};
use vera_smt::{Effort, Model, Outcome, SolverValue};
use vera_types::core::{Code, LocalId};
use vera_types::{Ty, data_def};

use crate::encode::{Diagnosis, Encoding, Observed, Probe, Purpose, Unfolding};
use crate::solve::{LoneGoal, OutcomeReader, Task, obligations, termination};
use crate::{Db, Subject};

/// One model of a failing check.
pub(crate) struct ModelInputs {
    /// The parameters, and then the cells of the effect row.
    pub(crate) inputs: Vec<ModelValue>,
    pub(crate) calls: Vec<ModelledCall>,
}

pub(crate) struct ModelledCall {
    pub(crate) site: Site,
    pub(crate) function: FunctionId,
    pub(crate) ty: Ty,
    pub(crate) result: ModelValue,
}

pub(crate) enum ModelValue {
    Int(i128),
    Bool(bool),
    /// The bits of the value.
    Float(u64),
    String(Vec<u8>),
    /// The first elements; the model may give the array more.
    Array {
        first: Vec<ModelValue>,
        length: i128,
    },
    /// With no parts, the unit value.
    Tuple(Vec<ModelValue>),
    Data {
        data: DataId,
        constructor: u32,
        fields: Vec<ModelValue>,
    },
    /// The model does not say what it is.
    Any,
}

/// Inputs on which the facts allow the check at this position to fail, the smallest first. Each is
/// asked for only when it is read, and with no more than `max_effort`.
pub(crate) fn candidates(
    outcomes: &OutcomeReader,
    subject: Subject,
    check: usize,
    max_effort: Effort,
) -> impl Iterator<Item = ModelInputs> {
    let db = outcomes.db;
    let task = Task::of(db, subject, Purpose::Explain { check, diagnosis: Diagnosis::Inputs });
    let encoding = obligations(db, task);
    encoding.attempts.iter().filter_map(move |&goal| {
        let goal = match encoding.problem.goals[goal].effort {
            Effort::Full => LoneGoal::new(goal).with_effort(max_effort),
            Effort::Minimal | Effort::Quick | Effort::Modest => LoneGoal::new(goal),
        };
        inputs_in(db, encoding, outcomes.alone(task, goal))
    })
}

/// The inputs in the model of one of the encoding's attempts, if the outcome has a model.
pub(crate) fn inputs_in(
    db: &dyn Db,
    encoding: &Encoding,
    outcome: &Outcome,
) -> Option<ModelInputs> {
    let Outcome::Refuted(model) = outcome else { return None };
    let value = |observed: &Observed| read(db, model, &observed.probe, &observed.ty);
    let calls = encoding.calls.iter().map(|(site, function, result)| ModelledCall {
        site: *site,
        function: *function,
        ty: result.ty.clone(),
        result: value(result),
    });
    Some(ModelInputs {
        inputs: encoding.inputs.iter().map(value).collect(),
        calls: calls.collect(),
    })
}

/// Arguments, of these `types`, for which a call in `function` may not lower the measure.
pub(crate) fn of_open_descents(
    outcomes: &OutcomeReader,
    function: FunctionId,
    types: &[Ty],
) -> Vec<ModelInputs> {
    /// How many calls are asked about.
    const MAX_CALLS: usize = 4;
    let db = outcomes.db;
    let task = termination::task(db, function, Unfolding::WithRecursive);
    let goals = obligations(db, task).recursive_calls.iter().filter_map(|call| call.falls);
    let open =
        goals.filter(|&goal| matches!(outcomes.outcome(task, Some(goal)), Outcome::Refuted(_)));
    let model = |goal| {
        let outcome = outcomes.alone(task, LoneGoal::trial(goal).observing_parameters());
        let Outcome::Refuted(model) = outcome else { return None };
        // The cells come after the parameters, and are left open.
        let input = |(position, ty)| read(db, model, &Probe::Whole(position), ty);
        Some(ModelInputs {
            inputs: types.iter().enumerate().map(input).collect(),
            calls: Vec::new(),
        })
    };
    open.take(MAX_CALLS).filter_map(model).collect()
}

/// How the code refers to each parameter, as in `@Int.0`.
pub(crate) fn slot_names(code: &Code, params: &[LocalId]) -> Vec<String> {
    let mut later: FxHashMap<&str, usize> = FxHashMap::default();
    let name = |&param: &LocalId| {
        let slot = code.locals[param].slot.as_str();
        let count = later.entry(slot).or_default();
        *count += 1;
        format!("@{slot}.{}", *count - 1)
    };
    let mut names: Vec<String> = params.iter().rev().map(name).collect();
    names.reverse();
    names
}

fn read(db: &dyn Db, model: &Model, probe: &Probe, ty: &Ty) -> ModelValue {
    let value = |position: &usize| model.0.get(*position).unwrap_or(&SolverValue::Unavailable);
    match (probe, ty.unrefined()) {
        (Probe::Whole(position), _) => convert(db, value(position), ty),
        (Probe::Array { length, first }, Ty::Array(element)) => match *value(length) {
            SolverValue::Int(length) => {
                let first =
                    (0..length).zip(first).map(|(_, probe)| read(db, model, probe, element));
                ModelValue::Array { first: first.collect(), length }
            }
            _ => ModelValue::Any,
        },
        (Probe::Variants(variants), _) => (0..)
            .zip(variants)
            .find(|(_, (built, _))| *value(built) == SolverValue::Bool(true))
            .map_or(ModelValue::Any, |(constructor, (_, probes))| {
                let types = ty.field_types(db, constructor);
                let fields =
                    probes.iter().zip(&types).map(|(probe, ty)| read(db, model, probe, ty));
                variant(db, ty, constructor, fields.collect())
            }),
        (Probe::Array { .. }, _) => ModelValue::Any,
    }
}

fn convert(db: &dyn Db, value: &SolverValue, ty: &Ty) -> ModelValue {
    match value {
        SolverValue::Bool(value) => ModelValue::Bool(*value),
        SolverValue::Int(value) => ModelValue::Int(*value),
        SolverValue::Float(bits) => ModelValue::Float(*bits),
        SolverValue::String(bytes) => ModelValue::String(bytes.clone()),
        SolverValue::Data { constructor, fields, .. } => {
            let types = ty.field_types(db, *constructor);
            let fields = fields.iter().zip(&types).map(|(field, ty)| convert(db, field, ty));
            variant(db, ty, *constructor, fields.collect())
        }
        SolverValue::Opaque(_) | SolverValue::Unavailable => ModelValue::Any,
    }
}

fn variant(db: &dyn Db, ty: &Ty, constructor: u32, fields: Vec<ModelValue>) -> ModelValue {
    match ty.unrefined() {
        Ty::Data(data, _) if (constructor as usize) < data_def(db, *data).constructors.len() => {
            ModelValue::Data { data: *data, constructor, fields }
        }
        Ty::Tuple(_) | Ty::Unit if constructor == 0 => ModelValue::Tuple(fields),
        _ => ModelValue::Any,
    }
}

impl ModelValue {
    /// The value as Vera text, with `_` for what the model leaves open.
    pub(crate) fn display(&self, db: &dyn Db) -> String {
        let list = |parts: &[ModelValue]| {
            parts.iter().map(|part| part.display(db)).collect::<Vec<_>>().join(", ")
        };
        match self {
            ModelValue::Int(value) => value.to_string(),
            ModelValue::Bool(value) => value.to_string(),
            ModelValue::Float(bits) => vera_eval::Value::Float(f64::from_bits(*bits)).to_string(),
            ModelValue::String(bytes) => vera_eval::Value::string(bytes.clone()).to_string(),
            ModelValue::Array { first, length } if *length > first.len() as i128 => {
                format!("[{}, ...] of length {length}", list(first))
            }
            ModelValue::Array { first, .. } => format!("[{}]", list(first)),
            ModelValue::Tuple(parts) if parts.is_empty() => "()".to_owned(),
            ModelValue::Tuple(parts) => format!("Tuple({})", list(parts)),
            ModelValue::Data { data, constructor, fields } => {
                let name = &data_def(db, *data).constructors[*constructor as usize].name;
                if fields.is_empty() {
                    name.to_string()
                } else {
                    format!("{name}({})", list(fields))
                }
            }
            ModelValue::Any => "_".to_owned(),
        }
    }
}
