//! Rebuilds a subject's inputs from the solver's models.

use std::fmt::Write;

use vera_hir::DataId;
use vera_smt::{Model, Outcome, Value};
use vera_types::{Ty, data_def};

use crate::encode::{Means, Probe, Purpose};
use crate::solve::{Task, obligations};
use crate::{Db, Subject, shapes};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counterexample {
    /// Each parameter's slot, as in `@Int.0`, and its value.
    pub inputs: Vec<(String, Input)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Int(i128),
    Bool(bool),
    /// The bits of the value.
    Float(u64),
    String(Vec<u8>),
    /// The first elements; the model may give the array more.
    Array {
        first: Vec<Input>,
        length: i128,
    },
    /// With no parts, the unit value.
    Tuple(Vec<Input>),
    Data {
        data: DataId,
        constructor: u32,
        fields: Vec<Input>,
    },
    /// The model does not say what it is.
    Any(Ty),
}

/// Inputs on which the facts allow the check at this position to fail, the smallest first.
pub(crate) fn candidates(db: &dyn Db, subject: Subject, check: usize) -> Vec<Counterexample> {
    let task = Task::of(db, subject, Purpose::Explain { check, by: Means::Inputs });
    let encoding = obligations(db, task);
    let models = encoding.attempts.iter().filter_map(|&goal| match task.outcome(db, Some(goal)) {
        Outcome::Refuted(model) => Some(model),
        Outcome::Proved
        | Outcome::OppositeProved(_)
        | Outcome::Unknown
        | Outcome::Saturated
        | Outcome::Aborted(_) => None,
    });
    let rebuild = |model: &Model| {
        let inputs = encoding.inputs.iter();
        let inputs =
            inputs.map(|input| (input.slot.clone(), read(db, model, &input.probe, &input.ty)));
        Counterexample { inputs: inputs.collect() }
    };
    models.map(rebuild).collect()
}

fn read(db: &dyn Db, model: &Model, probe: &Probe, ty: &Ty) -> Input {
    let value = |position: &usize| model.0.get(*position).unwrap_or(&Value::Unavailable);
    match (probe, ty.unrefined()) {
        (Probe::Whole(position), _) => convert(db, value(position), ty),
        (Probe::Array { length, first }, Ty::Array(element)) => match *value(length) {
            Value::Int(length) => {
                let first =
                    (0..length).zip(first).map(|(_, probe)| read(db, model, probe, element));
                Input::Array { first: first.collect(), length }
            }
            _ => Input::Any(ty.clone()),
        },
        (Probe::Variants(variants), _) => (0..)
            .zip(variants)
            .find(|(_, (built, _))| *value(built) == Value::Bool(true))
            .map_or(Input::Any(ty.clone()), |(constructor, (_, probes))| {
                let types = shapes::fields(db, ty, constructor);
                let fields =
                    probes.iter().zip(&types).map(|(probe, ty)| read(db, model, probe, ty));
                variant(db, ty, constructor, fields.collect())
            }),
        (Probe::Array { .. }, _) => Input::Any(ty.clone()),
    }
}

fn convert(db: &dyn Db, value: &Value, ty: &Ty) -> Input {
    match value {
        Value::Bool(value) => Input::Bool(*value),
        Value::Int(value) => Input::Int(*value),
        Value::Float(bits) => Input::Float(*bits),
        Value::String(bytes) => Input::String(bytes.clone()),
        Value::Data { constructor, fields, .. } => {
            let types = shapes::fields(db, ty, *constructor);
            let fields = fields.iter().zip(&types).map(|(field, ty)| convert(db, field, ty));
            variant(db, ty, *constructor, fields.collect())
        }
        Value::Opaque(_) | Value::Unavailable => Input::Any(ty.clone()),
    }
}

fn variant(db: &dyn Db, ty: &Ty, constructor: u32, fields: Vec<Input>) -> Input {
    match ty.unrefined() {
        Ty::Data(data, _) if (constructor as usize) < data_def(db, *data).constructors.len() => {
            Input::Data { data: *data, constructor, fields }
        }
        Ty::Tuple(_) | Ty::Unit if constructor == 0 => Input::Tuple(fields),
        _ => Input::Any(ty.clone()),
    }
}

impl Input {
    /// The value as Vera text, with `_` for what the model leaves open.
    pub fn display(&self, db: &dyn Db) -> String {
        let list = |parts: &[Input]| {
            parts.iter().map(|part| part.display(db)).collect::<Vec<_>>().join(", ")
        };
        match self {
            Input::Int(value) => value.to_string(),
            Input::Bool(value) => value.to_string(),
            Input::Float(bits) => float_text(f64::from_bits(*bits)),
            Input::String(bytes) => string_text(bytes),
            Input::Array { first, length } if *length > first.len() as i128 => {
                format!("[{}, ...] of length {length}", list(first))
            }
            Input::Array { first, .. } => format!("[{}]", list(first)),
            Input::Tuple(parts) if parts.is_empty() => "()".to_owned(),
            Input::Tuple(parts) => format!("Tuple({})", list(parts)),
            Input::Data { data, constructor, fields } => {
                let name = &data_def(db, *data).constructors[*constructor as usize].name;
                if fields.is_empty() {
                    name.to_string()
                } else {
                    format!("{name}({})", list(fields))
                }
            }
            Input::Any(_) => "_".to_owned(),
        }
    }
}

fn float_text(value: f64) -> String {
    match value {
        _ if value.is_nan() => "nan()".to_owned(),
        f64::INFINITY => "infinity()".to_owned(),
        f64::NEG_INFINITY => "-infinity()".to_owned(),
        _ => format!("{value:?}"),
    }
}

/// A byte that is no part of a character is written `\xNN`, which Vera has no literal for.
fn string_text(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\'' => text.push(character),
                _ => text.extend(character.escape_debug()),
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text + "\""
}
