//! String literals, whose interpolations become expressions in the same tree.

use std::ops::Range;

use super::expressions::expr;
use crate::literal::{first_bad_escape, interpolations};
use crate::parser::{Parser, Token};
use crate::{SyntaxErrorKind as Error, SyntaxKind as K};

/// A string where an expression is wanted. Returns the kind of its node.
pub(super) fn string_expr(p: &mut Parser<'_>) -> K {
    let string = p.token();
    let content = string.start + 1..string.end - 1;
    match interpolations(p.slice(content.clone())) {
        Ok(ranges) if ranges.is_empty() => plain_string(p),
        Ok(ranges) => {
            let ranges =
                ranges.iter().map(|range| content.start + range.start..content.start + range.end);
            interpolated(p, string, ranges);
            return K::InterpolatedString;
        }
        Err(error) => {
            p.report(Error::BadEscape(error), string.range());
            p.bump();
        }
    }
    K::Literal
}

/// A string in which `\(` has no meaning.
pub(super) fn plain_string(p: &mut Parser<'_>) {
    let string = p.token();
    check_escapes(p, string, string.start + 1..string.end - 1);
    p.bump();
}

fn interpolated(p: &mut Parser<'_>, string: Token, ranges: impl Iterator<Item = Range<usize>>) {
    push(p, K::Quote, string.start..string.start + 1);
    for range in ranges {
        if p.is_stalled() {
            break;
        }
        fragment(p, string, range.start - 2);
        let mark = p.mark();
        p.wrap(mark, |p| {
            push(p, K::InterpolationStart, range.start - 2..range.start);
            p.interpolation(string, range.clone(), expr);
            push(p, K::RParen, range.end..range.end + 1);
            K::Interpolation
        });
    }
    fragment(p, string, string.end - 1);
    push(p, K::Quote, string.end - 1..string.end);
    p.resume_after(string);
}

/// The literal text from the last token up to `end`.
fn fragment(p: &mut Parser<'_>, string: Token, end: usize) {
    let range = p.previous().end..end;
    if !range.is_empty() {
        check_escapes(p, string, range.clone());
        push(p, K::StringFragment, range);
    }
}

fn check_escapes(p: &mut Parser<'_>, string: Token, text: Range<usize>) {
    if let Some(error) = first_bad_escape(p.slice(text)) {
        p.report(Error::BadEscape(error), string.range());
    }
}

fn push(p: &mut Parser<'_>, kind: K, range: Range<usize>) {
    p.push(Token { kind, start: range.start, end: range.end });
}
