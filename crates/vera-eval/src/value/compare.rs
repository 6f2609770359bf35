//! Equality, order and hashing.

use std::cmp::Ordering;

use vera_types::prelude_tag;

use super::{Callable, Function, Value, big_int};
use crate::OpError;
use crate::meter::Meter;

const SOME: u32 = prelude_tag("Some");
const NONE: u32 = prelude_tag("None");

const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

/// The language's `==`: a NaN equals nothing, at any depth.
pub(crate) fn equal(left: &Value, right: &Value, meter: &Meter<'_>) -> Result<bool, OpError> {
    deep_equal(left, right, false, meter)
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        deep_equal(self, other, true, &Meter::unlimited()) == Ok(true)
    }
}

/// Two values that are still to be compared, and whether a NaN equals another in them.
type Pair = (Value, Value, bool);

fn deep_equal(
    left: &Value,
    right: &Value,
    nans_equal: bool,
    meter: &Meter<'_>,
) -> Result<bool, OpError> {
    let mut pending = Vec::new();
    let mut same = shallow_equal(left, right, nans_equal, &mut pending, meter)?;
    while same {
        let Some((left, right, nans_equal)) = pending.pop() else { break };
        meter.spend(1)?;
        same = shallow_equal(&left, &right, nans_equal, &mut pending, meter)?;
    }
    Ok(same)
}

/// Compares all but the parts of two values, and leaves the pairs of parts in `pending`.
fn shallow_equal(
    left: &Value,
    right: &Value,
    nans_equal: bool,
    pending: &mut Vec<Pair>,
    meter: &Meter<'_>,
) -> Result<bool, OpError> {
    let pair = |(left, right): (Value, Value)| (left, right, nans_equal);
    Ok(match (left, right) {
        (Value::Unit, Value::Unit) => true,
        (Value::Bool(left), Value::Bool(right)) => left == right,
        (Value::Float(left), Value::Float(right)) => {
            left == right || nans_equal && left.is_nan() && right.is_nan()
        }
        (Value::Decimal(left), Value::Decimal(right)) => {
            left.compare(right) == Some(Ordering::Equal)
                || nans_equal && left.is_nan() && right.is_nan()
        }
        (Value::Tuple(left), Value::Tuple(right)) | (Value::Data(left), Value::Data(right)) => {
            let pairs = left.fields().iter().cloned().zip(right.fields().iter().cloned());
            pending.extend(pairs.rev().map(pair));
            left.constructor() == right.constructor() && left.fields().len() == right.fields().len()
        }
        (Value::Array(left), Value::Array(right)) if left.len() == right.len() => {
            meter.spend(left.len())?;
            pending.extend(left.iter().zip(right.iter()).map(pair));
            true
        }
        // The order of keys can be seen, so equal maps agree on it.
        (Value::Map(left), Value::Map(right)) | (Value::Set(left), Value::Set(right)) => {
            meter.spend(left.len() + right.len())?;
            for (left, right) in left.entries().into_iter().zip(right.entries()) {
                pending.extend([(left.0, right.0), (left.1, right.1)].map(pair));
            }
            left.len() == right.len()
        }
        (Value::Function(left), Value::Function(right)) => functions_equal(left, right, pending),
        (Value::String(left), Value::String(right)) => {
            meter.scan(left.len().min(right.len()))?;
            left.len() == right.len() && left.read(meter)? == right.read(meter)?
        }
        (Value::BigInt(_), Value::BigInt(_)) => order(left, right, meter)? == Some(Ordering::Equal),
        _ => left.as_int().is_some_and(|left| Some(left) == right.as_int()),
    })
}

/// Two closures are equal if one expression made both, from equal slots. Their addresses must not
/// count, or two calls of a pure function could be told apart by their results.
fn functions_equal(left: &Function, right: &Function, pending: &mut Vec<Pair>) -> bool {
    if left.is_same_object(right) {
        return true;
    }
    let (
        Callable::Closure { origin, captured: left, .. },
        Callable::Closure { origin: other, captured: right, .. },
    ) = (left.callable(), right.callable())
    else {
        return false;
    };
    for (position, (left, right)) in (0..).zip(left.iter().zip(right)) {
        // A closure equals itself, so it must equal a copy even if both hold a NaN.
        if origin.history != Some(position) {
            pending.push((left.clone(), right.clone(), true));
        }
    }
    origin == other && left.len() == right.len()
}

/// `None` if either is a NaN.
pub(crate) fn order(
    left: &Value,
    right: &Value,
    meter: &Meter<'_>,
) -> Result<Option<Ordering>, OpError> {
    match (left, right) {
        (Value::Float(left), Value::Float(right)) => Ok(left.partial_cmp(right)),
        (Value::String(left), Value::String(right)) => {
            meter.scan(left.len().min(right.len()))?;
            Ok(Some(left.read(meter)?.cmp(right.read(meter)?)))
        }
        (Value::BigInt(big), _) | (_, Value::BigInt(big)) => {
            meter.scan(big_int::bytes(big.get()))?;
            let (left, right) =
                left.as_integer().zip(right.as_integer()).ok_or(OpError::IllTyped)?;
            Ok(Some(left.cmp(&right)))
        }
        _ => {
            let (left, right) = left.as_int().zip(right.as_int()).ok_or(OpError::IllTyped)?;
            Ok(Some(left.cmp(&right)))
        }
    }
}

/// The language's `hash`.
pub(crate) fn hash(value: &Value, meter: &Meter<'_>) -> Result<i64, OpError> {
    fold_hash(value, |float| float, meter).map(u64::cast_signed)
}

/// Agrees with `==` on [`Value`].
pub(super) fn key_hash(value: &Value, meter: &Meter<'_>) -> Result<u64, OpError> {
    fold_hash(value, |float| float + 0.0, meter)
}

fn mix(hash: u64, part: u64) -> u64 {
    (hash ^ part).wrapping_mul(FNV_PRIME)
}

/// FNV-1a over a constructor's number, or an array's length, and then the hashes of the parts.
fn fold_hash(value: &Value, normalize: fn(f64) -> f64, meter: &Meter<'_>) -> Result<u64, OpError> {
    let bits = |float: f64| if float.is_nan() { f64::NAN } else { normalize(float) }.to_bits();
    let mut open: Vec<(u64, std::vec::IntoIter<Value>)> = Vec::new();
    let mut next = value.clone();
    loop {
        let (mut hash, parts) = match &next {
            // A big integer is hashed only as a key that is sought, and no map holds one.
            Value::Unit | Value::Function(_) | Value::BigInt(_) => (0, Vec::new()),
            Value::Bool(value) => ((*value).into(), Vec::new()),
            Value::Int(value) => (value.cast_unsigned(), Vec::new()),
            Value::Byte(value) => ((*value).into(), Vec::new()),
            Value::Float(value) => (bits(*value), Vec::new()),
            Value::Decimal(value) => (bits(value.to_float()), Vec::new()),
            Value::String(text) => {
                meter.scan(text.len())?;
                let bytes = text.read(meter)?.iter().map(|&byte| u64::from(byte));
                (bytes.fold(FNV_BASIS, mix), Vec::new())
            }
            Value::Array(array) => (mix(FNV_BASIS, array.len() as u64), array.iter().collect()),
            Value::Map(map) | Value::Set(map) => {
                let parts = map.entries().into_iter().flat_map(<[Value; 2]>::from);
                (mix(FNV_BASIS, map.len() as u64), parts.collect())
            }
            Value::Tuple(record) | Value::Data(record) => {
                // The reference numbers the constructors of `Option` the other way round.
                let number = match (record.name(), record.constructor()) {
                    ("Some", SOME) => NONE,
                    ("None", NONE) => SOME,
                    (_, number) => number,
                };
                (mix(FNV_BASIS, number.into()), record.fields().to_vec())
            }
        };
        meter.spend(parts.len())?;
        let mut parts = parts.into_iter();
        next = loop {
            if let Some(part) = parts.next() {
                open.push((hash, parts));
                break part;
            }
            let Some((outer, rest)) = open.pop() else { return Ok(hash) };
            (hash, parts) = (mix(outer, hash), rest);
        };
    }
}
