//! Parses, prints and reads `Json` values. The parser is `serde_json`.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::strings::append;
use crate::meter::Meter;
use crate::value::prelude::{J_ARRAY, J_BOOL, J_NULL, J_NUMBER, J_OBJECT, J_STRING};
use crate::value::{Tag, float_to_int};
use crate::{Array, OpError, Record, Value};

pub(super) fn parse(text: &[u8]) -> Result<Value, String> {
    let parsed = serde_json::from_slice(text).map(|Json(value)| value);
    parsed.map_err(|error| format!("invalid JSON: {error}"))
}

struct Json(Value);

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Json, D::Error> {
        from.deserialize_any(JsonVisitor).map(Json)
    }
}

struct JsonVisitor;

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(J_NULL.with([]))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Value, E> {
        Ok(J_BOOL.with([Value::Bool(value)]))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        Ok(J_NUMBER.with([Value::Float(value)]))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Value, E> {
        Ok(J_STRING.with([Value::string(value)]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        let mut elements = Vec::new();
        while let Some(Json(element)) = from.next_element()? {
            elements.push(element);
        }
        Ok(J_ARRAY.with([Value::array(elements)]))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, Json(value))) = from.next_entry::<String, _>()? {
            entries.push((Value::string(key), value));
        }
        Ok(J_OBJECT.with([Value::map(entries)]))
    }
}

/// As JavaScript writes it: no spaces, and its form of numbers.
pub(super) fn stringify(json: &Value, meter: &Meter<'_>) -> Result<Value, OpError> {
    let quoted = |text: &Value| {
        let text = String::from_utf8_lossy(text.as_bytes().ok_or(OpError::IllTyped)?);
        serde_json::to_string(&text).map_err(|_| OpError::IllTyped)
    };
    let mut out = Vec::new();
    // Each piece is some text and then perhaps a value.
    let mut pending = vec![(String::new(), Some(json.clone()))];
    while let Some((before, json)) = pending.pop() {
        append(&mut out, before.as_bytes(), meter)?;
        let Some(json) = json else { continue };
        let comma = |position| if position > 0 { "," } else { "" }.to_owned();
        let text = match json.as_record().ok_or(OpError::IllTyped)?.fields() {
            [Value::Bool(value)] => value.to_string(),
            [Value::Float(value)] if value.is_finite() => {
                ryu_js::Buffer::new().format(*value).into()
            }
            [Value::Float(_)] => return Err(OpError::NonFiniteJson),
            [text @ Value::String(_)] => quoted(text)?,
            [Value::Array(array)] => {
                pending.push(("]".into(), None));
                pending
                    .extend(array.iter().enumerate().rev().map(|(at, it)| (comma(at), Some(it))));
                "[".into()
            }
            [Value::Map(map)] => {
                pending.push(("}".into(), None));
                for (position, (key, value)) in map.entries().into_iter().enumerate().rev() {
                    pending.push((comma(position) + &quoted(&key)? + ":", Some(value)));
                }
                "{".into()
            }
            _ => "null".into(),
        };
        append(&mut out, text.as_bytes(), meter)?;
    }
    Ok(Value::string(out))
}

pub(super) fn type_name(json: &Record) -> Value {
    let names = [
        (J_NULL, "null"),
        (J_BOOL, "bool"),
        (J_NUMBER, "number"),
        (J_STRING, "string"),
        (J_ARRAY, "array"),
        (J_OBJECT, "object"),
    ];
    let found = names.into_iter().find(|(tag, _)| tag.index() == json.constructor());
    Value::string(found.map_or("", |(_, name)| name))
}

/// What `json` holds, if it was built with `tag`.
pub(super) fn payload(json: &Value, tag: Tag) -> Option<Value> {
    json.as_record().filter(|it| it.constructor() == tag.index())?.fields().first().cloned()
}

pub(super) fn int(json: &Value) -> Option<Value> {
    let Value::Float(number) = payload(json, J_NUMBER)? else { return None };
    float_to_int(number).ok().map(Value::Int)
}

pub(super) fn elements(json: &Value) -> Option<Array> {
    if let Value::Array(array) = payload(json, J_ARRAY)? { Some(array) } else { None }
}

pub(super) fn field(
    json: &Value,
    key: &Value,
    meter: &Meter<'_>,
) -> Result<Option<Value>, OpError> {
    if let Some(Value::Map(map)) = payload(json, J_OBJECT) { map.get(key, meter) } else { Ok(None) }
}
