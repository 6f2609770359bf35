//! The two spellings of the abstract tree. Neither lets an unreadable character through.

use std::fmt::{self, Write};

use super::tree::AstValue;

/// Indented by two spaces, and all in ASCII.
pub(super) fn json(out: &mut impl Write, value: &AstValue, indent: usize) -> fmt::Result {
    let inner = indent + 2;
    match value {
        AstValue::Null => write!(out, "null"),
        AstValue::Bool(value) => write!(out, "{value}"),
        AstValue::Int(digits) => write!(out, "{digits}"),
        // JSON has no word for infinity, but a reader rounds this to it.
        AstValue::Float(value) if value.is_infinite() => write!(out, "1e999"),
        AstValue::Float(value) => write!(out, "{}", float(*value)),
        AstValue::Text(text) | AstValue::Operator(text) => {
            let quoted = serde_json::to_string(text).map_err(|_| fmt::Error)?;
            quoted.encode_utf16().try_for_each(|unit| match u8::try_from(unit) {
                Ok(byte @ ..=b'~') => out.write_char(byte.into()),
                _ => write!(out, "\\u{unit:04x}"),
            })
        }
        AstValue::Span(start, end) => {
            write!(out, "{{\n{:inner$}\"line\": {}", "", start.line)?;
            let rest =
                [("column", start.column), ("end_line", end.line), ("end_column", end.column)];
            for (name, number) in rest {
                write!(out, ",\n{:inner$}\"{name}\": {number}", "")?;
            }
            write!(out, "\n{:indent$}}}", "")
        }
        AstValue::List(items) if items.is_empty() => write!(out, "[]"),
        AstValue::List(items) => {
            for (index, item) in items.iter().enumerate() {
                write!(out, "{}\n{:inner$}", if index == 0 { '[' } else { ',' }, "")?;
                json(out, item, inner)?;
            }
            write!(out, "\n{:indent$}]", "")
        }
        AstValue::Node(kind, fields) => {
            write!(out, "{{\n{:inner$}\"_type\": \"{kind}\"", "")?;
            for (name, field) in fields {
                write!(out, ",\n{:inner$}\"{name}\": ", "")?;
                json(out, field, inner)?;
            }
            write!(out, "\n{:indent$}}}", "")
        }
    }
}

/// A line for each node and field. Absent fields and the spans of nodes are left out.
pub(super) fn text(out: &mut impl Write, value: &AstValue, indent: usize) -> fmt::Result {
    match value {
        AstValue::Node(kind, fields) => {
            writeln!(out, "{:indent$}{kind}", "")?;
            for (name, field) in fields {
                if matches!(field, AstValue::Null) || matches!(*name, "span" | "stage_span") {
                    continue;
                }
                write!(out, "{:indent$}  {name}:", "")?;
                if has_node(field) {
                    writeln!(out)?;
                    text(out, field, indent + 4)?;
                } else {
                    writeln!(out, " {}", scalar(field))?;
                }
            }
            Ok(())
        }
        AstValue::List(items) => items.iter().try_for_each(|item| text(out, item, indent)),
        _ => writeln!(out, "{:indent$}{}", "", scalar(value)),
    }
}

fn has_node(value: &AstValue) -> bool {
    match value {
        AstValue::List(items) => items.iter().any(has_node),
        _ => matches!(value, AstValue::Node(..)),
    }
}

fn scalar(value: &AstValue) -> String {
    match value {
        AstValue::Null => "None".to_owned(),
        AstValue::Bool(true) => "True".to_owned(),
        AstValue::Bool(false) => "False".to_owned(),
        AstValue::Int(text) | AstValue::Operator(text) => text.clone(),
        AstValue::Float(value) => float(*value),
        AstValue::Text(text) => quoted(text),
        AstValue::Span(start, end) => format!(
            "Span(line={}, column={}, end_line={}, end_column={})",
            start.line, start.column, end.line, end.column
        ),
        AstValue::List(items) => {
            format!("({})", items.iter().map(scalar).collect::<Vec<_>>().join(", "))
        }
        AstValue::Node(kind, _) => (*kind).to_owned(),
    }
}

/// The shortest form, with a sign and at least two digits in any exponent.
fn float(value: f64) -> String {
    let shortest = format!("{value:?}");
    match shortest
        .split_once('e')
        .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)))
    {
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None => shortest,
    }
}

fn quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut out = String::from(quote);
    for character in text.chars() {
        match u32::from(character) {
            _ if character == quote => out.extend(['\\', quote]),
            _ if "\\\n\r\t".contains(character) => out.extend(character.escape_default()),
            _ if !crate::is_unreadable(character) => out.push(character),
            code @ ..=0xFF => out.push_str(&format!("\\x{code:02x}")),
            code @ ..=0xFFFF => out.push_str(&format!("\\u{code:04x}")),
            code => out.push_str(&format!("\\U{code:08x}")),
        }
    }
    out.push(quote);
    out
}
