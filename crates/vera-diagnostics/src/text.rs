//! Users' text, split into lines and made fit to quote.

/// [`one_line`] cuts its text after this many characters.
const MAX_QUOTED_CHARS: usize = 400;

/// Whether a screen would obey `c` and not just show it: a control, a line or paragraph
/// separator, or a mark that reorders text.
pub fn is_unsafe_to_show(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with what is unsafe to show written as an escape. Tabs and line feeds stay.
pub fn spelled_out(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe_to_show(c) && !matches!(c, '\t' | '\n') {
            shown.extend(c.escape_unicode())
        } else {
            shown.push(c)
        }
    }
    shown
}

/// At most `max_chars` characters of `text`, and dots if it has more.
pub fn shortened(mut text: String, max_chars: usize) -> String {
    if let Some((cut, _)) = text.char_indices().nth(max_chars) {
        text.replace_range(cut.., "...");
    }
    text
}

/// The lines of `text`, whatever ends them.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split("\r\n").flat_map(|part| part.split(['\n', '\r']))
}

/// What ends the first line of `text`.
pub fn line_ending(text: &str) -> &'static str {
    match text.find(['\n', '\r']).and_then(|end| text.get(end..)) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// Code on one line, for a message to quote, with dots at the end if it was cut.
pub fn one_line(text: &str) -> String {
    let cut = text.char_indices().nth(MAX_QUOTED_CHARS).map(|(cut, _)| cut);
    let kept = &text[..cut.unwrap_or(text.len())];
    let mut parts: Vec<&str> = lines(kept).map(str::trim).filter(|line| !line.is_empty()).collect();
    if cut.is_some() {
        parts.push("...");
    }
    parts.join(" ")
}
