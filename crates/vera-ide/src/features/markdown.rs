//! Puts any text into Markdown so that it is shown as it is.

use vera_diagnostics::text::lines;

pub(super) fn code_block(code: &str) -> String {
    let fence = "`".repeat(3.max(longest_run_of_backticks(code) + 1));
    format!("{fence}vera\n{code}\n{fence}")
}

pub(super) fn code_span(code: &str) -> String {
    let code = Vec::from_iter(lines(code)).join(" ");
    let ticks = "`".repeat(longest_run_of_backticks(&code) + 1);
    let pad = if ticks.len() > 1 || code.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{code}{pad}{ticks}")
}

/// Prose. CommonMark lets any ASCII punctuation be escaped, but some editors show the backslash,
/// so marks that mean nothing where they stand are left alone.
pub(super) fn escaped(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    for (number, line) in lines(text).enumerate() {
        if number > 0 {
            markdown.push('\n');
        }
        let line = line.trim();
        let first_mark = line.find(|c: char| !c.is_ascii_digit());
        for (index, c) in line.char_indices() {
            let next = line[index + c.len_utf8()..].chars().next();
            let is_markup = match c {
                '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '|' | '$' => true,
                // These would make links of addresses.
                ':' | '.' | '@' if next.is_some_and(|it| it == '/' || it.is_alphabetic()) => true,
                _ => c.is_ascii_punctuation() && Some(index) == first_mark,
            };
            if is_markup {
                markdown.push('\\');
            }
            markdown.push(c);
        }
    }
    markdown
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
