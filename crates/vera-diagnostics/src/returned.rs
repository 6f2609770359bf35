//! Values that have left the evaluator, as reports show them.

use vera_eval::Value;

/// A result's Vera text is cut here, since a value that shares its parts can have any length.
pub(crate) const MAX_RESULT_BYTES: usize = 256 << 20;

/// A value that has left the evaluator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Returned {
    /// `()`.
    Unit,
    /// `true` or `false`.
    Bool(bool),
    /// Also a `Nat` or a `Byte`.
    Int(i64),
    /// In its shortest form: `3.0`, `1e+22`, `nan`, `-inf`.
    Float(String),
    /// Its bytes, which slicing may have left invalid as UTF-8.
    String(Vec<u8>),
    /// Any other value, as Vera text.
    Other(String),
}

/// `None` if the value's text would be longer than the limit on a result.
pub fn returned(value: &Value) -> Option<Returned> {
    Some(match value {
        Value::Unit => Returned::Unit,
        Value::Bool(value) => Returned::Bool(*value),
        Value::Int(value) => Returned::Int(*value),
        Value::Byte(value) => Returned::Int((*value).into()),
        Value::Float(_) => Returned::Float(value.to_argument()),
        Value::String(text) => Returned::String(text.as_bytes().to_vec()),
        Value::Decimal(decimal) => Returned::Other(decimal.to_string()),
        // A future is already complete, and stands for its value.
        Value::Data(future) if future.name() == "Future" => {
            future.fields().first().map_or(Some(Returned::Unit), returned)?
        }
        _ => Returned::Other(value.text_within(MAX_RESULT_BYTES).ok()?),
    })
}
