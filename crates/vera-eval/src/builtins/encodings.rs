//! UTF-8, Base64 and URLs.

use base64::Engine as _;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};

use super::{Args, strings};
use crate::meter::Meter;
use crate::value::prelude::URL_PARTS;
use crate::{OpError, Value};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// All but the unreserved characters of RFC 3986.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub(super) fn utf8(bytes: Vec<u8>) -> Result<Value, String> {
    let place = |error: std::string::FromUtf8Error| error.utf8_error().valid_up_to();
    let text = String::from_utf8(bytes).map_err(place);
    text.map(Value::string).map_err(|at| format!("invalid UTF-8 at byte {at}"))
}

pub(super) fn base64_encode(bytes: &[u8], meter: &Meter<'_>) -> Result<Value, OpError> {
    meter.reserve(bytes.len().div_ceil(3), 4)?;
    Ok(Value::string(BASE64.encode(bytes)))
}

pub(super) fn base64_decode(text: &[u8]) -> Result<Vec<u8>, &'static str> {
    if !text.len().is_multiple_of(4) {
        return Err("invalid base64 length");
    }
    BASE64.decode(text).map_err(|_| "invalid base64")
}

pub(super) fn url_encode(text: &[u8], meter: &Meter<'_>) -> Result<Value, OpError> {
    meter.reserve(text.len(), 3)?;
    Ok(Value::string(percent_encode(text, RESERVED).to_string()))
}

pub(super) fn url_decode(text: &[u8]) -> Result<Value, &'static str> {
    let is_escape =
        |rest: &[u8]| rest.get(..2).is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit));
    if !text.split(|&byte| byte == b'%').skip(1).all(is_escape) {
        return Err("invalid percent-encoding");
    }
    Ok(Value::string(percent_decode(text).collect::<Vec<_>>()))
}

/// Only splits: a URL library would also validate and normalise, which the language does not.
pub(super) fn url_parse(text: &[u8]) -> Result<Value, &'static str> {
    let split = |text, delimiter| -> Option<(&[u8], &[u8])> {
        let at = memchr::memchr(delimiter, text)?;
        Some((&text[..at], &text[at + 1..]))
    };
    let (scheme, rest) = split(text, b':').filter(|it| !it.0.is_empty()).ok_or("missing scheme")?;
    let (rest, fragment) = split(rest, b'#').unwrap_or((rest, b""));
    let (rest, query) = split(rest, b'?').unwrap_or((rest, b""));
    let (authority, path) = match rest.strip_prefix(b"//") {
        Some(rest) => rest.split_at(memchr::memchr(b'/', rest).unwrap_or(rest.len())),
        None => (&[][..], rest),
    };
    Ok(URL_PARTS.with([scheme, authority, path, query, fragment].map(Value::string)))
}

pub(super) fn url_join(parts: Args<'_>) -> Result<Value, OpError> {
    let mut pieces: Vec<&[u8]> = Vec::new();
    if !parts.text(0)?.is_empty() {
        pieces.extend([parts.text(0)?, b"://", parts.text(1)?]);
    }
    pieces.push(parts.text(2)?);
    for (mark, part) in [(b"?", parts.text(3)?), (b"#", parts.text(4)?)] {
        if !part.is_empty() {
            pieces.extend([mark, part]);
        }
    }
    strings::concat(&pieces, parts.meter)
}
