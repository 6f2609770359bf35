//! The meaning of the text inside string literals.

use std::ops::Range;

/// What is wrong with a backslash sequence.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum EscapeError {
    /// The character after the backslash names no escape.
    Unknown(char),
    /// `\u` without `{`, one to six hexadecimal digits and `}`.
    MalformedUnicode,
    /// A number above `10FFFF`.
    NotACharacter(u32),
    /// `\(` without its `)`.
    UnclosedInterpolation,
    /// `\()`
    EmptyInterpolation,
    /// `\(` in a string that is a pattern.
    InterpolationInPattern,
    /// An unclosed or nested comment in an interpolation.
    BrokenComment,
}

/// Decodes quote-free literal text. A bad escape, which the parser reports, gives U+FFFD.
pub(crate) fn unescape(text: &str) -> String {
    let mut value = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find(['\\', '\r']) {
        value.push_str(&rest[..at]);
        rest = &rest[at..];
        let (decoded, len) = match rest.as_bytes() {
            [b'\r', b'\n', ..] => (Ok('\n'), 2),
            [b'\r', ..] => (Ok('\n'), 1),
            _ => escape(rest),
        };
        value.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
        rest = &rest[len..];
    }
    value + rest
}

/// The first bad escape in quote-free literal text.
pub(crate) fn first_bad_escape(text: &str) -> Option<EscapeError> {
    let mut rest = text;
    loop {
        rest = &rest[rest.find('\\')?..];
        match escape(rest) {
            (Ok(_), len) => rest = &rest[len..],
            (Err(error), _) => return Some(error),
        }
    }
}

/// The meaning and length of the escape whose backslash opens `text`.
fn escape(text: &str) -> (Result<char, EscapeError>, usize) {
    let decoded = match text.chars().nth(1) {
        Some('\\') => '\\',
        Some('"') => '"',
        Some('n') => '\n',
        Some('t') => '\t',
        Some('r') => '\r',
        Some('0') => '\0',
        Some('(') => return (Err(EscapeError::InterpolationInPattern), 2),
        Some('u') => return unicode_escape(text),
        Some(other) => return (Err(EscapeError::Unknown(other)), 1 + other.len_utf8()),
        None => return (Err(EscapeError::Unknown('"')), 1),
    };
    (Ok(decoded), 2)
}

fn unicode_escape(text: &str) -> (Result<char, EscapeError>, usize) {
    let rest = text.strip_prefix("\\u{").unwrap_or_default();
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_hexdigit).count());
    match u32::from_str_radix(digits, 16) {
        Ok(code) if digits.len() <= 6 && after.starts_with('}') => {
            let decoded = match code {
                // The language accepts a surrogate, which UTF-8 cannot hold.
                0xD800..=0xDFFF => Some(char::REPLACEMENT_CHARACTER),
                _ => char::from_u32(code),
            };
            (decoded.ok_or(EscapeError::NotACharacter(code)), digits.len() + 4)
        }
        _ => (Err(EscapeError::MalformedUnicode), 2),
    }
}

/// Where the expression of each `\( )` lies in quote-free literal text.
pub(crate) fn interpolations(text: &str) -> Result<Vec<Range<usize>>, EscapeError> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut at = 0;
    loop {
        match bytes.get(at..).unwrap_or_default() {
            [] => return Ok(found),
            [b'\\', b'(', rest @ ..] => {
                let len = closing_paren(rest).ok_or(EscapeError::UnclosedInterpolation)?;
                let range = at + 2..at + 2 + len;
                if text[range.clone()].trim().is_empty() {
                    return Err(EscapeError::EmptyInterpolation);
                }
                at = range.end + 1;
                found.push(range);
            }
            [b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

fn closing_paren(bytes: &[u8]) -> Option<usize> {
    let mut open = 1_usize;
    for (position, byte) in bytes.iter().enumerate() {
        match byte {
            b'(' => open += 1,
            b')' => open -= 1,
            _ => {}
        }
        if open == 0 {
            return Some(position);
        }
    }
    None
}
