//! Turns the values of a model into values that can be run.

use vera_eval::{Generator, Value};
use vera_types::Ty;

use crate::Db;
use crate::models::ModelValue;

/// A longer array in a model is not built.
const MAX_ARRAY_LENGTH: usize = 10_000;

/// What the model leaves open is filled with the simplest value of its type.
pub(crate) fn value_of(db: &dyn Db, input: &ModelValue, ty: &Ty) -> Option<Value> {
    let each = |inputs: &[ModelValue], constructor: u32| -> Option<Vec<Value>> {
        let types = ty.field_types(db, constructor);
        inputs.iter().zip(&types).map(|(input, ty)| value_of(db, input, ty)).collect()
    };
    let simplest = |ty: &Ty| Generator::new(db, 0).value(ty, 0);
    Some(match (input, ty.unrefined()) {
        (ModelValue::Int(value), Ty::Byte) => Value::Byte(u8::try_from(*value).ok()?),
        (ModelValue::Int(value), _) => Value::Int(i64::try_from(*value).ok()?),
        (ModelValue::Bool(value), _) => Value::Bool(*value),
        (ModelValue::Float(bits), _) => Value::Float(f64::from_bits(*bits)),
        (ModelValue::String(bytes), _) => Value::string(bytes.clone()),
        (ModelValue::Array { first, length }, Ty::Array(element)) => {
            let length =
                usize::try_from(*length).ok().filter(|&length| length <= MAX_ARRAY_LENGTH)?;
            let elements = first.iter().map(|input| value_of(db, input, element));
            let mut elements: Vec<Value> = elements.collect::<Option<_>>()?;
            // Repeating the last element keeps a sorted array sorted.
            if let Some(last) = elements.last().cloned() {
                elements.resize(length, last);
            }
            Value::array(elements)
        }
        (ModelValue::Tuple(_), Ty::Unit) => Value::Unit,
        (ModelValue::Tuple(parts), _) => Value::tuple(each(parts, 0)?),
        (ModelValue::Data { data, constructor, fields }, _) => {
            Value::data(db, *data, *constructor, each(fields, *constructor)?)?
        }
        (ModelValue::Any | ModelValue::Array { .. }, _) => simplest(ty)?,
    })
}
