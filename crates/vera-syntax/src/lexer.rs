//! Finds the longest token at the start of some text.
//!
//! Holds no state, so the parser can restart it anywhere: inside a string's
//! interpolation, or after taking the `>` off a `>=`.

use crate::SyntaxKind as K;

/// The kind and byte length of the token that opens `text`. Only `Eof` is empty.
pub(crate) fn first_token(text: &str) -> (K, usize) {
    let bytes = text.as_bytes();
    match bytes {
        [] => (K::Eof, 0),
        [b' ' | b'\n', ..] => (K::Whitespace, whitespace_len(text)),
        [b'a'..=b'z', ..] => {
            let len = run_len(bytes, is_word_byte);
            (K::from_keyword(&text[..len]).unwrap_or(K::LowerIdent), len)
        }
        [b'A'..=b'Z', ..] => (K::UpperIdent, run_len(bytes, is_word_byte)),
        [b'0'..=b'9', ..] => number(bytes),
        [b'"', ..] => {
            string_len(bytes).map_or_else(|| (K::Unknown, line_len(bytes)), |len| (K::String, len))
        }
        // An escaped quote opens no string, so no text is searched twice for a closing quote.
        [b'\\', b'"' | b'\\', ..] => (K::Unknown, 2),
        [b'-', b'-', ..] => (K::LineComment, line_len(bytes)),
        [b'{', b'-', ..] => (K::BlockComment, block_comment_len(bytes).unwrap_or(bytes.len())),
        [b'/', b'*', ..] => (K::AnnotationComment, annotation_len(text).unwrap_or(bytes.len())),
        [b'=', b'=', b'>', ..] => (K::Implies, 3),
        [b'=', b'=', ..] => (K::EqEq, 2),
        [b'!', b'=', ..] => (K::NotEq, 2),
        [b'<', b'=', ..] => (K::LtEq, 2),
        [b'>', b'=', ..] => (K::GtEq, 2),
        [b'&', b'&', ..] => (K::AndAnd, 2),
        [b'|', b'|', ..] => (K::OrOr, 2),
        [b'|', b'>', ..] => (K::Pipe, 2),
        [b'-', b'>', ..] => (K::Arrow, 2),
        [b':', b':', ..] => (K::ColonColon, 2),
        [first, ..] => match single_symbol(*first) {
            Some(kind) => (kind, 1),
            None => match whitespace_len(text) {
                0 => (K::Unknown, text.chars().next().map_or(1, char::len_utf8)),
                len => (K::Whitespace, len),
            },
        },
    }
}

fn single_symbol(byte: u8) -> Option<K> {
    Some(match byte {
        b'+' => K::Plus,
        b'-' => K::Minus,
        b'*' => K::Star,
        b'/' => K::Slash,
        b'%' => K::Percent,
        b'<' => K::Lt,
        b'>' => K::Gt,
        b'!' => K::Bang,
        b'=' => K::Eq,
        b'@' => K::At,
        b'.' => K::Dot,
        b',' => K::Comma,
        b';' => K::Semicolon,
        b'|' => K::Bar,
        b'_' => K::Underscore,
        b'?' => K::Question,
        b'(' => K::LParen,
        b')' => K::RParen,
        b'{' => K::LBrace,
        b'}' => K::RBrace,
        b'[' => K::LBracket,
        b']' => K::RBracket,
        _ => return None,
    })
}

fn run_len(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
}

fn line_len(bytes: &[u8]) -> usize {
    run_len(bytes, |byte| byte != b'\n' && byte != b'\r')
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Unicode white space, and the four ASCII separators that the language also skips.
fn whitespace_len(text: &str) -> usize {
    text.find(|c: char| !c.is_whitespace() && !('\x1c'..='\x1f').contains(&c)).unwrap_or(text.len())
}

fn number(bytes: &[u8]) -> (K, usize) {
    let whole = run_len(bytes, |b| b.is_ascii_digit());
    match &bytes[whole..] {
        [b'.', fraction @ ..] if fraction.first().is_some_and(u8::is_ascii_digit) => {
            (K::Float, whole + 1 + run_len(fraction, |b| b.is_ascii_digit()))
        }
        _ => (K::Int, integer_len(bytes)),
    }
}

/// The length of the integer that opens `bytes`. A leading zero stands alone.
pub(crate) fn integer_len(bytes: &[u8]) -> usize {
    if bytes.starts_with(b"0") { 1 } else { run_len(bytes, |b| b.is_ascii_digit()) }
}

/// A backslash hides the next character, unless that is a line break.
fn string_len(bytes: &[u8]) -> Option<usize> {
    let mut len = 1;
    loop {
        match bytes.get(len..)? {
            [] | [b'\\', b'\n' | b'\r', ..] => return None,
            [b'"', ..] => return Some(len + 1),
            [b'\\', ..] => len += 2,
            _ => len += 1,
        }
    }
}

/// The length of the `{- -}` comment that opens `bytes`, if it is closed.
pub(crate) fn block_comment_len(bytes: &[u8]) -> Option<usize> {
    let (mut len, mut open) = (2, 1_usize);
    while open > 0 {
        match bytes.get(len..)? {
            [] => return None,
            [b'{', b'-', ..] => (len, open) = (len + 2, open + 1),
            [b'-', b'}', ..] => (len, open) = (len + 2, open - 1),
            _ => len += 1,
        }
    }
    Some(len)
}

/// The length of the `/* */` comment that opens `text`, if it is closed.
pub(crate) fn annotation_len(text: &str) -> Option<usize> {
    Some(text.get(2..)?.find("*/")? + 4)
}
