//! Writes contracts from observed runs.
//!
//! The sharpest false claim is that an observed run cannot happen. It fails on one input alone,
//! and is provable exactly when the verifier's facts rule that run out.

use std::fmt;

use fastrand::Rng;
use vera_eval::Value;

use super::program::Program;
use super::types::Type;

/// How many elements or entries of a collection are described.
const MAX_DESCRIBED: usize = 6;

/// How many levels of a value are described.
const MAX_DEPTH: u32 = 5;

#[derive(Clone, PartialEq)]
pub(super) struct Input {
    pub(super) args: Vec<Value>,
    pub(super) cell: Option<Value>,
}

impl fmt::Display for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let args: Vec<String> = self.args.iter().map(ToString::to_string).collect();
        write!(out, "main({})", args.join(", "))?;
        self.cell.iter().try_for_each(|cell| write!(out, " with the state {cell}"))
    }
}

pub(super) struct ObservedRun {
    pub(super) input: Input,
    /// The result and the last value of the cell, if it returned.
    pub(super) ending: Option<(Value, Option<Value>)>,
}

/// The clauses of `main`, all of whose preconditions every one of `runs` meets.
pub(super) fn clauses(program: &Program, runs: &[ObservedRun], random: &mut Rng) -> Vec<String> {
    let mut clauses = vec![format!("requires({})", program.precondition)];
    // With one input left, even a check that is false for most inputs is put to the test.
    if let [only] = runs {
        clauses.push(format!("requires({})", arguments(program, &only.input)));
    }
    if program.postcondition != "true" {
        clauses.push(format!("ensures({})", program.postcondition));
    }
    let mut false_claims = Vec::new();
    for ObservedRun { input, ending } in runs {
        let Some((result, cell)) = ending else { continue };
        let mut before = vec![arguments(program, input)];
        before.extend(input.cell.iter().map(|cell| format!("old(State<Int>) == {cell}")));
        let mut after = vec![equals(
            &format!("@{}.result", program.result),
            &program.result,
            result,
            MAX_DEPTH,
        )];
        after.extend(cell.iter().map(|cell| format!("new(State<Int>) == {cell}")));
        let (before, after) = (all(before), all(after));
        if random.u32(..3) == 0 {
            clauses.push(format!("ensures({before} ==> {after})"));
        }
        false_claims.push(format!("ensures({before} ==> !({after}))"));
    }
    clauses.extend(false_claims);
    clauses
}

fn arguments(program: &Program, input: &Input) -> String {
    let params = program.references().into_iter().zip(&program.params).zip(&input.args);
    all(params.map(|((slot, ty), value)| equals(&slot, ty, value, MAX_DEPTH)).collect())
}

fn all(conditions: Vec<String>) -> String {
    if conditions.is_empty() { "true".to_owned() } else { conditions.join(" && ") }
}

/// A condition that holds where `subject` is `value`, and for as few other values as is cheap.
fn equals(subject: &str, ty: &Type, value: &Value, depth: u32) -> String {
    let Some(depth) = depth.checked_sub(1) else { return "true".to_owned() };
    match value {
        Value::Int(_) | Value::Bool(_) => format!("{subject} == {value}"),
        Value::Byte(_) => format!("byte_to_int({subject}) == {value}"),
        Value::Float(float) if float.is_nan() => format!("float_is_nan({subject})"),
        Value::Float(_) => format!("{subject} == {value}"),
        Value::String(text) => match str::from_utf8(text.as_bytes()) {
            Ok(_) if text.as_bytes().len() < 100 => format!("{subject} == {value}"),
            _ => format!("string_length({subject}) == {}", text.as_bytes().len()),
        },
        Value::Array(array) => {
            let elements = array.iter().take(MAX_DESCRIBED).enumerate();
            let elements = elements
                .map(|(at, value)| equals(&format!("{subject}[{at}]"), &ty.args[0], &value, depth));
            let length = format!("array_length({subject}) == {}", array.len());
            all([length].into_iter().chain(elements).collect())
        }
        Value::Map(map) | Value::Set(map) => {
            let kind = ty.head.to_lowercase();
            let entries = map.entries().into_iter().filter(|(key, _)| is_writable(key));
            let entries = entries.take(MAX_DESCRIBED).map(|(key, value)| match ty.args.get(1) {
                Some(held) => built(
                    &format!("map_get({subject}, {key})"),
                    "Some",
                    std::slice::from_ref(held),
                    &[value],
                    depth,
                ),
                None => format!("set_contains({subject}, {key})"),
            });
            let size = format!("{kind}_size({subject}) == {}", map.len());
            all([size].into_iter().chain(entries).collect())
        }
        Value::Tuple(record) => built(subject, "Tuple", &ty.args, record.fields(), depth),
        Value::Data(record) => {
            let types = match record.name() {
                "Some" | "Ok" | "Tip" | "MkBox" => ty.args[..1].to_vec(),
                "Err" => ty.args[1..].to_vec(),
                "Cons" => vec![ty.args[0].clone(), ty.clone()],
                "Fork" => vec![ty.clone(), ty.clone()],
                "MkSpan" => Type::parse_list("Int, Int"),
                _ => Vec::new(),
            };
            built(subject, record.name(), &types, record.fields(), depth)
        }
        Value::Unit | Value::Decimal(_) | Value::Function(_) | Value::BigInt(_) => {
            "true".to_owned()
        }
    }
}

fn is_writable(key: &Value) -> bool {
    key.as_bytes().is_none_or(|bytes| str::from_utf8(bytes).is_ok())
}

fn built(subject: &str, constructor: &str, types: &[Type], fields: &[Value], depth: u32) -> String {
    let binders: Vec<String> = types.iter().map(|ty| format!("@{ty}")).collect();
    let pattern = match &binders[..] {
        [] => constructor.to_owned(),
        binders => format!("{constructor}({})", binders.join(", ")),
    };
    let field = |(position, (ty, value)): (usize, (&Type, &Value))| {
        let later = types[position + 1..].iter().filter(|other| *other == ty).count();
        equals(&format!("@{ty}.{later}"), ty, value, depth)
    };
    let fields = all(types.iter().zip(fields).enumerate().map(field).collect());
    format!("(match {subject} {{ {pattern} -> {fields}, _ -> false }})")
}
