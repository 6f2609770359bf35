//! Values as text: as `show` gives them, and as they are written in Vera.

use std::fmt::{self, Write as _};

use super::{Callable, Value, float_repr, float_text};
use crate::OpError;

use crate::meter::Meter;

/// What is left to print, last first.
enum Piece {
    Text(&'static str),
    Value(Value),
}

fn push_list(
    pending: &mut Vec<Piece>,
    parts: impl DoubleEndedIterator<Item = Value>,
    end: &'static str,
) {
    pending.push(Piece::Text(end));
    for (position, part) in parts.rev().enumerate() {
        if position > 0 {
            pending.push(Piece::Text(", "));
        }
        pending.push(Piece::Value(part));
    }
}

/// Appends what `show` and interpolation make of a value.
pub(crate) fn show(value: &Value, out: &mut Vec<u8>, meter: &Meter<'_>) -> Result<(), OpError> {
    let mut pending = vec![Piece::Value(value.clone())];
    while let Some(piece) = pending.pop() {
        meter.grow(out.len())?;
        match piece {
            Piece::Text(text) => out.extend(text.bytes()),
            Piece::Value(Value::Unit) => out.extend(b"unit"),
            Piece::Value(Value::Byte(byte)) => out.push(byte),
            Piece::Value(Value::Float(float)) => out.extend(float_text(float)?.bytes()),
            Piece::Value(Value::Decimal(decimal)) => out.extend(decimal.to_string().bytes()),
            Piece::Value(Value::String(text)) => {
                meter.reserve(text.len(), 1)?;
                out.extend(text.read(meter)?);
            }
            Piece::Value(Value::Array(array)) => {
                out.push(b'[');
                push_list(&mut pending, array.iter(), "]");
            }
            Piece::Value(Value::Tuple(record)) => {
                out.push(b'(');
                push_list(&mut pending, record.fields().iter().cloned(), ")");
            }
            Piece::Value(Value::Data(record)) => {
                out.extend(record.name().bytes());
                if !record.fields().is_empty() {
                    out.push(b'(');
                    push_list(&mut pending, record.fields().iter().cloned(), ")");
                }
            }
            Piece::Value(value @ (Value::Bool(_) | Value::Int(_) | Value::BigInt(_))) => {
                out.extend(value.to_string().bytes());
            }
            Piece::Value(Value::Map(_) | Value::Set(_) | Value::Function(_)) => {
                return Err(OpError::NotShowable);
            }
        }
    }
    Ok(())
}

impl Value {
    /// Its Vera text, cut with `...` after about `limit` bytes. The time is bounded too.
    pub fn abbreviated(&self, limit: usize) -> String {
        self.text_within(limit).unwrap_or_else(|start| start + "...")
    }

    /// Its whole Vera text, or as an error the start of one that is longer than `limit` bytes.
    pub fn text_within(&self, limit: usize) -> Result<String, String> {
        let mut out = BoundedWriter { text: String::new(), limit };
        let written = write!(out, "{self}");
        if written.is_ok() { Ok(out.text) } else { Err(out.text) }
    }

    /// A number as the command line takes and prints it; anything else as Vera text.
    pub fn to_argument(&self) -> String {
        match self {
            Value::Float(float) => float_repr(*float),
            other => other.to_string(),
        }
    }
}

/// Keeps the first `limit` bytes that are written, and fails on any more.
struct BoundedWriter {
    text: String,
    limit: usize,
}

impl fmt::Write for BoundedWriter {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let room = self.limit.saturating_sub(self.text.len());
        let fitting = piece.floor_char_boundary(room);
        self.text.push_str(&piece[..fitting]);
        if fitting < piece.len() { Err(fmt::Error) } else { Ok(()) }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.abbreviated(1000))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pending = Vec::new();
        write_head(self, &mut pending, out)?;
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(text) => out.write_str(text)?,
                Piece::Value(value) => write_head(&value, &mut pending, out)?,
            }
        }
        Ok(())
    }
}

/// Writes the start of a value, and leaves its parts in `pending`.
fn write_head(
    value: &Value,
    pending: &mut Vec<Piece>,
    out: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    match value {
        Value::Unit => out.write_str("()"),
        Value::Bool(value) => write!(out, "{value}"),
        Value::Int(value) => write!(out, "{value}"),
        Value::BigInt(value) => write!(out, "{value}"),
        Value::Byte(value) => write!(out, "{value}"),
        Value::Float(float) if float.is_nan() => out.write_str("nan()"),
        Value::Float(float) if float.is_infinite() => {
            out.write_str(if *float < 0.0 { "-infinity()" } else { "infinity()" })
        }
        Value::Float(float) if float.fract() == 0.0 => write!(out, "{float}.0"),
        Value::Float(float) => write!(out, "{float}"),
        Value::String(text) => write_string(text.as_bytes(), out),
        Value::Decimal(decimal) => match decimal.to_string() {
            text if text.parse::<i64>().is_ok() => write!(out, "decimal_from_int({text})"),
            text => {
                write!(
                    out,
                    "option_unwrap_or(decimal_from_string(\"{text}\"), decimal_from_int(0))"
                )
            }
        },
        Value::Array(array) => {
            push_list(pending, array.iter(), "]");
            out.write_str("[")
        }
        Value::Map(map) | Value::Set(map) => {
            let is_map = matches!(value, Value::Map(_));
            for (key, value) in map.entries().into_iter().rev() {
                let args = if is_map { vec![key, value] } else { vec![key] };
                push_list(pending, args.into_iter(), ")");
                pending.push(Piece::Text(if is_map { " |> map_insert(" } else { " |> set_add(" }));
            }
            out.write_str(if is_map { "map_new()" } else { "set_new()" })
        }
        Value::Data(record) if record.fields().is_empty() => out.write_str(record.name()),
        Value::Data(record) | Value::Tuple(record) => {
            push_list(pending, record.fields().iter().cloned(), ")");
            write!(out, "{}(", record.name())
        }
        Value::Function(function) => {
            let Callable::Table { cases, otherwise } = function.callable() else {
                return out.write_str("<function>");
            };
            pending.extend([
                Piece::Text(">"),
                Piece::Value(otherwise.clone()),
                Piece::Text("_ -> "),
            ]);
            for (args, result) in cases.iter().rev() {
                pending.extend([Piece::Text(", "), Piece::Value(result.clone())]);
                push_list(pending, args.iter().cloned(), ") -> ");
                pending.push(Piece::Text("("));
            }
            out.write_str("<function: ")
        }
    }
}

/// A literal cannot hold a byte that is no character, so that is interpolated.
fn write_string(bytes: &[u8], out: &mut fmt::Formatter<'_>) -> fmt::Result {
    out.write_char('"')?;
    for chunk in bytes.utf8_chunks() {
        let may_need_escape =
            |byte: &u8| !matches!(byte, b' '..=b'~') || matches!(byte, b'"' | b'\\');
        let plain_length = chunk.valid().as_bytes().iter().position(may_need_escape);
        let (plain, rest) = chunk.valid().split_at(plain_length.unwrap_or(chunk.valid().len()));
        out.write_str(plain)?;
        for character in rest.chars() {
            match character {
                '"' | '\\' | '\n' | '\t' | '\r' => write!(out, "{}", character.escape_default())?,
                '\'' => out.write_char(character)?,
                _ if character.escape_debug().len() > 1 => {
                    write!(out, "\\u{{{:X}}}", u32::from(character))?;
                }
                _ => out.write_char(character)?,
            }
        }
        for byte in chunk.invalid() {
            write!(out, "\\(string_from_char_code({byte}))")?;
        }
    }
    out.write_char('"')
}
