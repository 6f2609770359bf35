//! Text that is not valid Unicode.
//!
//! An editor that counts in UTF-16 can send half of a surrogate pair: its buffer may hold one, or it
//! may describe the change from one emoji to another as a change of the second half. `serde_json`
//! refuses such a message, and to drop a change would leave the server's copy wrong for good.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Visitor};

/// Stands for a byte that is not UTF-8. It is one unit long in every encoding, as that byte was.
const SUBSTITUTE: u16 = 0x1a;

/// The `text` of a document or of a change.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a string")]
pub(crate) enum Text {
    Unicode(String),
    /// UTF-16, as [`repair`] writes it.
    Units(Vec<u16>),
}

impl Text {
    pub(crate) fn from_units(units: Vec<u16>) -> Self {
        match String::from_utf16(&units) {
            Ok(text) if !units.contains(&SUBSTITUTE) => Self::Unicode(text),
            _ => Self::Units(units),
        }
    }

    pub(crate) fn into_units(self) -> Vec<u16> {
        match self {
            Self::Unicode(text) => text.encode_utf16().collect(),
            Self::Units(units) => units,
        }
    }

    /// With U+FFFD for each lone surrogate, which is as long in every encoding.
    pub(crate) fn to_unicode(&self) -> String {
        match self {
            Self::Unicode(text) => text.clone(),
            Self::Units(units) => String::from_utf16_lossy(units),
        }
    }
}

/// Rewrites the strings of a JSON text that are not valid Unicode. The value of a `text` key becomes
/// a list of UTF-16 units, and any other gets U+FFFD. `None` if a string is malformed in another way.
pub(crate) fn repair(json: &[u8]) -> Option<Vec<u8>> {
    let mut repaired = Vec::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = rest.iter().position(|&byte| byte == b'"') {
        let (before, from_quote) = rest.split_at(start);
        repaired.extend(before);
        let mut strings = serde_json::Deserializer::from_slice(from_quote).into_iter();
        let Bytes(content) = strings.next()?.ok()?;
        let (literal, after) = from_quote.split_at_checked(strings.byte_offset())?;
        if str::from_utf8(&content).is_ok() {
            repaired.extend(literal);
        } else if ends_with_text_key(&repaired) {
            serde_json::to_writer(&mut repaired, &units(&content)).ok()?;
        } else {
            let lossy = String::from_utf16_lossy(&units(&content));
            serde_json::to_writer(&mut repaired, &lossy).ok()?;
        }
        rest = after;
    }
    repaired.extend(rest);
    Some(repaired)
}

fn ends_with_text_key(json: &[u8]) -> bool {
    let key = json.trim_ascii_end().strip_suffix(b":");
    key.is_some_and(|key| key.trim_ascii_end().ends_with(br#""text""#))
}

/// Decodes UTF-8 in which a surrogate is encoded like any other code point.
fn units(mut bytes: &[u8]) -> Vec<u16> {
    let mut units = Vec::new();
    while let Some(chunk) = bytes.utf8_chunks().next() {
        units.extend(chunk.valid().encode_utf16());
        bytes = match &bytes[chunk.valid().len()..] {
            [0xed, middle @ 0xa0..=0xbf, last @ 0x80..=0xbf, rest @ ..] => {
                units.push(0xd000 | u16::from(middle & 0x3f) << 6 | u16::from(last & 0x3f));
                rest
            }
            [_, rest @ ..] => {
                units.push(SUBSTITUTE);
                rest
            }
            [] => break,
        };
    }
    units
}

/// A JSON string, unescaped. `serde_json` lets lone surrogates through when it is asked for bytes.
struct Bytes(Vec<u8>);

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(BytesVisitor)
    }
}

struct BytesVisitor;

impl Visitor<'_> for BytesVisitor {
    type Value = Bytes;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Bytes, E> {
        Ok(Bytes(bytes.to_vec()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn repaired(json: &[u8]) -> Value {
        serde_json::from_slice(&repair(json).unwrap()).unwrap()
    }

    #[test]
    fn a_text_keeps_its_units_and_other_strings_become_unicode() {
        let json = br#"{"text" : "\ud83da\ude00\ud83d\ud83d\ude00\n", "uri": "\"\ud83d", "n": 1}"#;
        let units = [0xd83d, 0x61, 0xde00, 0xd83d, 0xd83d, 0xde00, 0x0a];
        assert_eq!(repaired(json), json!({"text": units, "uri": "\"\u{fffd}", "n": 1}));
    }

    #[test]
    fn an_escaped_backslash_starts_no_escape() {
        assert_eq!(repaired(br#"{"text": "\\ud83d"}"#), json!({"text": r"\ud83d"}));
    }

    #[test]
    fn bytes_that_are_not_utf8_keep_their_length() {
        let units = [0xd83d, SUBSTITUTE, 0x61];
        assert_eq!(repaired(b"{\"text\":\"\xed\xa0\xbd\xe9a\"}"), json!({ "text": units }));
    }
}
