//! Conversions and arithmetic that the standard library does differently, or not at all.

/// By squaring, which decides how the result is rounded.
pub(super) fn power(mut base: f64, exponent: i64) -> f64 {
    let (mut result, mut bits) = (1.0, exponent.unsigned_abs());
    while bits != 0 {
        if bits & 1 == 1 {
            result *= base;
        }
        (base, bits) = (base * base, bits >> 1);
    }
    if exponent < 0 { 1.0 / result } else { result }
}

/// IEEE `minimum(maximum(value, low), high)`: a NaN wins, and -0 is below +0.
pub(super) fn clamp(value: f64, low: f64, high: f64) -> f64 {
    if value.is_nan() || low.is_nan() || high.is_nan() {
        return f64::NAN;
    }
    std::cmp::min_by(std::cmp::max_by(value, low, f64::total_cmp), high, f64::total_cmp)
}

/// The parsers skip spaces, and no other white space.
fn trim(mut text: &[u8]) -> &[u8] {
    while let [b' ', rest @ ..] | [rest @ .., b' '] = text {
        text = rest;
    }
    text
}

/// Whether the sign is a minus, and what follows it.
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

pub(super) fn parse_integer(text: &[u8], signed: bool) -> Result<i64, &'static str> {
    let (negative, digits) = if signed { split_sign(trim(text)) } else { (false, trim(text)) };
    if digits.is_empty() {
        let is_sign_then_space = !trim(text).is_empty() && text.ends_with(b" ");
        return Err(if is_sign_then_space { "invalid digit" } else { "empty string" });
    }
    digits.iter().try_fold(0i64, |value, &byte| {
        let digit = i64::from(char::from(byte).to_digit(10).ok_or("invalid digit")?);
        let digit = if negative { -digit } else { digit };
        value.checked_mul(10).and_then(|value| value.checked_add(digit)).ok_or("out of range")
    })
}

/// Digits with an optional sign and point. The reference takes no exponent.
pub(super) fn parse_float(text: &[u8]) -> Result<f64, &'static str> {
    let (negative, digits) = split_sign(trim(text));
    if matches!(digits, b"" | b".") {
        return Err("empty string");
    }
    let is_plain = digits.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.');
    let parsed =
        str::from_utf8(digits).ok().filter(|_| is_plain).and_then(|it| it.parse::<f64>().ok());
    parsed.map(|value| if negative { -value } else { value }).ok_or("invalid character")
}

pub(super) fn parse_bool(text: &[u8]) -> Result<bool, &'static str> {
    match trim(text) {
        b"true" => Ok(true),
        b"false" => Ok(false),
        _ => Err("expected true or false"),
    }
}
