//! Converts floats to integers and to text.

use crate::{Check, OpError};

/// 2^63, the least float above every `Int`.
const INT_LIMIT: f64 = 9_223_372_036_854_775_808.0;

/// Truncates towards zero.
pub(crate) fn float_to_int(float: f64) -> Result<i64, OpError> {
    if (-INT_LIMIT..INT_LIMIT).contains(&float) {
        Ok(float as i64)
    } else {
        Err(OpError::Failed(Check::FloatToIntDomain))
    }
}

/// `float_to_string`: at most six decimals, and a whole part that fits an `Int`.
pub(crate) fn float_text(float: f64) -> Result<String, OpError> {
    if !float.is_finite() {
        return Ok(float.to_string().to_lowercase());
    }
    let whole = float_to_int(float.abs())?;
    let millionths = float_to_int(float.abs().fract() * 1e6 + 0.5)?;
    let decimals = format!("{:06}", millionths % 1_000_000);
    let decimals = decimals.trim_end_matches('0');
    let sign = if float < 0.0 { "-" } else { "" };
    Ok(format!("{sign}{}.{decimals:0<1}", whole + millionths / 1_000_000))
}

/// The shortest text that reads back as `float`, as Python writes it: `3.0`, `1e+22`, `1e-05`.
pub fn float_repr(float: f64) -> String {
    let text = format!("{float:?}").to_lowercase();
    match text.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent))) => format!("{digits}e{exponent:+03}"),
        _ => text,
    }
}
