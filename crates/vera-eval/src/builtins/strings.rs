//! Strings, as bytes.

use memchr::memmem;

use crate::meter::Meter;
use crate::{Array, OpError, Text, Value};

/// Roughly what a short string in an array costs.
const ELEMENT_BYTES: usize = 96;

/// Unlike [`u8::is_ascii_whitespace`], it includes the vertical tab.
pub(super) fn is_whitespace(byte: &u8) -> bool {
    matches!(byte, b'\t'..=b'\r' | b' ')
}

pub(super) fn trim_start(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| is_whitespace(byte)).count()..]
}

pub(super) fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.len() - text.iter().rev().take_while(|byte| is_whitespace(byte)).count()]
}

pub(super) fn concat(parts: &[&[u8]], meter: &Meter<'_>) -> Result<Value, OpError> {
    Text::copy_of(parts, meter).map(Value::String)
}

pub(super) fn map_first(text: &[u8], change: fn(&mut u8)) -> Value {
    let mut text = text.to_vec();
    text.iter_mut().take(1).for_each(change);
    Value::string(text)
}

pub(super) fn repeat(text: &[u8], times: usize, meter: &Meter<'_>) -> Result<Value, OpError> {
    meter.reserve(times, text.len())?;
    Ok(Value::string(if text.is_empty() { Vec::new() } else { text.repeat(times) }))
}

pub(super) fn pad(
    text: &[u8],
    length: usize,
    fill: &[u8],
    at_start: bool,
    meter: &Meter<'_>,
) -> Result<Value, OpError> {
    let missing = if fill.is_empty() { 0 } else { length.saturating_sub(text.len()) };
    meter.reserve(missing, 1)?;
    let padding: Vec<u8> = fill.iter().copied().cycle().take(missing).collect();
    concat(&if at_start { [&padding[..], text] } else { [text, &padding[..]] }, meter)
}

/// An empty delimiter splits nothing.
pub(super) fn split<'a>(text: &'a [u8], delimiter: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    let found = if delimiter.is_empty() { None } else { Some(memmem::find_iter(text, delimiter)) };
    let mut start = 0;
    found.into_iter().flatten().chain([text.len()]).map(move |end| {
        let piece = &text[start..end];
        start = end + delimiter.len();
        piece
    })
}

pub(super) fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
        text = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
        Some(line)
    })
}

pub(super) fn array<'a>(
    pieces: impl Iterator<Item = &'a [u8]>,
    meter: &Meter<'_>,
) -> Result<Value, OpError> {
    let mut strings = Vec::new();
    for piece in pieces {
        meter.reserve(1, ELEMENT_BYTES)?;
        strings.push(Value::string(piece));
    }
    Ok(Value::array(strings))
}

pub(super) fn replace(
    text: &[u8],
    needle: &[u8],
    replacement: &[u8],
    meter: &Meter<'_>,
) -> Result<Value, OpError> {
    let mut out = Vec::new();
    for (position, piece) in split(text, needle).enumerate() {
        append(&mut out, if position > 0 { replacement } else { b"" }, meter)?;
        out.extend(piece);
    }
    Ok(Value::string(out))
}

pub(super) fn join(parts: &Array, separator: &[u8], meter: &Meter<'_>) -> Result<Value, OpError> {
    let mut out = Vec::new();
    for (position, part) in parts.iter().enumerate() {
        out.extend(if position > 0 { separator } else { b"" });
        append(&mut out, part.as_bytes().ok_or(OpError::IllTyped)?, meter)?;
    }
    Ok(Value::string(out))
}

/// Adds a piece to a text that is being built, and pays for it.
pub(super) fn append(out: &mut Vec<u8>, piece: &[u8], meter: &Meter<'_>) -> Result<(), OpError> {
    meter.grow(out.len() + piece.len())?;
    out.extend(piece);
    meter.scan(piece.len())
}
