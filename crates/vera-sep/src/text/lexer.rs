//! Splits the text syntax into tokens. What is no token becomes one that the parser rejects.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    /// Punctuation or a keyword.
    Symbol,
    Stray(char),
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
    pub(super) range: Range<usize>,
}

/// Longer ones first.
const PUNCTUATION: [&str; 26] = [
    "|->", "|-", "-*", "->", ":=", "==", "!=", "<=", ">=", "&&", "||", "=", "<", ">", "|", "&",
    "*", "!", "+", "-", "(", ")", ",", ".", ":", ";",
];
const KEYWORDS: [&str; 6] = ["emp", "true", "false", "nil", "exists", "forall"];

/// The last token is [`Kind::End`].
pub(super) fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest = source.trim_start_matches('\u{feff}').trim_start();
    while let Some(first) = rest.chars().next() {
        let run = |keep: fn(char) -> bool| rest.find(|c| !keep(c)).unwrap_or(rest.len());
        if rest.starts_with("--") {
            rest = rest[run(|c| c != '\n' && c != '\r')..].trim_start();
            continue;
        }
        let (kind, length) = if first.is_ascii_digit() {
            (Kind::Number, run(|c| c.is_ascii_digit()))
        } else if first.is_alphabetic() || first == '_' {
            let length = run(|c| c.is_alphanumeric() || c == '_' || c == '\'');
            (if KEYWORDS.contains(&&rest[..length]) { Kind::Symbol } else { Kind::Name }, length)
        } else if let Some(symbol) = PUNCTUATION.iter().find(|&symbol| rest.starts_with(symbol)) {
            (Kind::Symbol, symbol.len())
        } else {
            (Kind::Stray(first), first.len_utf8())
        };
        let start = source.len() - rest.len();
        tokens.push(Token { kind, text: &rest[..length], range: start..start + length });
        rest = rest[length..].trim_start();
    }
    let end = tokens.last().map_or(0, |token| token.range.end);
    tokens.push(Token { kind: Kind::End, text: "", range: end..end });
    tokens
}
