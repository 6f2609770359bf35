//! Whether a value has the shape of a type. `Int`, `Nat` and their refinements have one shape.

use vera_hir::Db;
use vera_types::{Ty, data_def};

use crate::Value;

/// The parts of a value with their types, or `None` if it does not have the shape of `ty`.
pub(crate) fn parts(db: &dyn Db, value: &Value, ty: &Ty) -> Option<Vec<(Value, Ty)>> {
    first_parts(db, value, ty, usize::MAX)
}

/// As [`parts`], but of an array only the first `max_count` elements, and of a larger map or set
/// none.
pub(crate) fn first_parts(
    db: &dyn Db,
    value: &Value,
    ty: &Ty,
    max_count: usize,
) -> Option<Vec<(Value, Ty)>> {
    let each =
        |values: Vec<Value>, ty: &Ty| values.into_iter().map(|it| (it, ty.clone())).collect();
    let paired = |values: &[Value], types: Vec<Ty>| {
        if values.len() != types.len() {
            return None;
        }
        Some(values.iter().cloned().zip(types).collect())
    };
    match (value, ty.unrefined()) {
        (_, Ty::Param(..) | Ty::Unknown)
        | (Value::Unit, Ty::Unit)
        | (Value::Bool(_), Ty::Bool)
        | (Value::Int(_) | Value::BigInt(_), Ty::Int | Ty::Nat)
        | (Value::Byte(_), Ty::Byte)
        | (Value::Float(_), Ty::Float)
        | (Value::String(_), Ty::String)
        | (Value::Decimal(_), Ty::Decimal) => Some(Vec::new()),
        (Value::Array(array), Ty::Array(element)) => {
            Some(each(array.iter().take(max_count).collect(), element))
        }
        // Their entries can only be listed all at once.
        (Value::Set(table), Ty::Set(_)) | (Value::Map(table), Ty::Map(..))
            if table.len() > max_count =>
        {
            Some(Vec::new())
        }
        (Value::Set(set), Ty::Set(element)) => {
            Some(each(set.entries().into_iter().map(|(key, _)| key).collect(), element))
        }
        (Value::Map(map), Ty::Map(key, held)) => {
            let typed = |(first, second)| [(first, Ty::clone(key)), (second, Ty::clone(held))];
            Some(map.entries().into_iter().flat_map(typed).collect())
        }
        (Value::Tuple(record), Ty::Tuple(types)) => paired(record.fields(), types.to_vec()),
        (Value::Data(record), Ty::Data(data, args)) => {
            let declared = data_def(db, *data).constructors.get(record.constructor() as usize)?;
            if declared.name != record.name() {
                return None;
            }
            paired(record.fields(), declared.field_types(args))
        }
        // A closure is code of the evaluator that made it, so only a table can come from outside.
        (Value::Function(function), Ty::Fn(known)) => {
            Some(each(function.results()?, &known.result))
        }
        _ => None,
    }
}
