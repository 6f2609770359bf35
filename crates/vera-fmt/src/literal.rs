//! One spelling for each value of a literal.

use unicode_general_category::{GeneralCategory as Category, get_general_category};

/// The shortest decimal with the same value. One too large to have a value stays as written.
pub(crate) fn float(text: &str) -> String {
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() && value.fract() == 0.0 => format!("{value}.0"),
        Ok(value) if value.is_finite() => value.to_string(),
        _ => text.to_owned(),
    }
}

/// Respells the text of a string, or of a part of one. It works on code points, not on the
/// decoded value, because an escape may name a surrogate.
pub(crate) fn string(text: &str, out: &mut String) {
    let mut chars = text.chars().peekable();
    while let Some(next) = chars.next() {
        match next {
            '"' => out.push('"'),
            '\r' => {
                chars.next_if_eq(&'\n');
                out.push_str("\\n");
            }
            '\\' if chars.peek() == Some(&'u') => {
                chars.next();
                let digits =
                    chars.by_ref().take_while(|&c| c != '}').filter_map(|c| c.to_digit(16));
                code_point(digits.fold(0, |code, digit| code << 4 | digit), out);
            }
            '\\' => out.extend(['\\'].into_iter().chain(chars.next())),
            _ => code_point(next.into(), out),
        }
    }
}

fn code_point(code: u32, out: &mut String) {
    match char::from_u32(code) {
        Some('\\') => out.push_str("\\\\"),
        Some('"') => out.push_str("\\\""),
        Some('\n') => out.push_str("\\n"),
        Some('\t') => out.push_str("\\t"),
        Some('\r') => out.push_str("\\r"),
        Some('\0') => out.push_str("\\0"),
        Some(character) if !is_unreadable(character) => out.push(character),
        _ => out.push_str(&format!("\\u{{{code:04X}}}")),
    }
}

/// Whether a character cannot be read reliably, so that a string spells it as an escape.
pub fn is_unreadable(character: char) -> bool {
    character != ' '
        && matches!(
            get_general_category(character),
            Category::Control
                | Category::Format
                | Category::PrivateUse
                | Category::Unassigned
                | Category::LineSeparator
                | Category::ParagraphSeparator
                | Category::SpaceSeparator
        )
}
