//! Users' text, split into lines and made fit to quote.

/// Whether a screen would obey `c` and not just show it: a control, a line or paragraph
/// separator, or a mark that reorders text.
pub fn is_unsafe_to_show(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with what is unsafe to show written as an escape. Tabs and line feeds stay.
pub(crate) fn spelled_out(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match is_unsafe_to_show(c) && !matches!(c, '\t' | '\n') {
            true => shown.extend(c.escape_unicode()),
            false => shown.push(c),
        }
    }
    shown
}

/// At most `most` characters of `text`, and dots if it has more.
pub(crate) fn shortened(mut text: String, most: usize) -> String {
    if let Some((cut, _)) = text.char_indices().nth(most) {
        text.replace_range(cut.., "...");
    }
    text
}

/// The lines of `text`, whatever ends them.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split("\r\n").flat_map(|part| part.split(['\n', '\r']))
}

/// What ends the first line of `text`.
pub(crate) fn line_ending(text: &str) -> &'static str {
    match text.find(['\n', '\r']).and_then(|end| text.get(end..)) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}
