//! Replaces a piece of one text with a piece of the same kind from another.

use std::ops::Range;

use fastrand::Rng;
use vera_syntax::ast::{AstNode, Contract, Expr, Item, Pattern, Stmt, Type};
use vera_syntax::{SyntaxKind as K, parse};

/// A span, and a number that it shares with the spans that could stand in its place.
type Piece = (Range<usize>, u16);

pub(crate) fn graft(
    text: &str,
    donor: &str,
    pieces: fn(&str) -> Vec<Piece>,
    rng: &mut Rng,
) -> String {
    let Some((place, class)) = rng.choice(pieces(text)) else { return donor.to_owned() };
    let alike: Vec<_> = pieces(donor).into_iter().filter(|piece| piece.1 == class).collect();
    let scion = rng.choice(alike).map_or("", |piece| &donor[piece.0]);
    let (before, old, after) = (&text[..place.start], &text[place.clone()], &text[place.end..]);
    match rng.u8(..10) {
        0 => format!("{before}{after}"),
        1 => format!("{before}{old} {scion}{after}"),
        2 => format!("{before}{old}, {scion}{after}"),
        _ => format!("{before}{scion}{after}"),
    }
}

/// Nodes, names, numbers, operators and trivia.
pub(crate) fn vera_pieces(text: &str) -> Vec<Piece> {
    let class = |kind| match kind {
        _ if Expr::can_cast(kind) && kind != K::Block => K::Literal,
        _ if Type::can_cast(kind) => K::NamedType,
        _ if Pattern::can_cast(kind) => K::WildcardPattern,
        _ if Stmt::can_cast(kind) => K::LetStmt,
        _ if Contract::can_cast(kind) => K::RequiresClause,
        _ if Item::can_cast(kind) => K::FnDecl,
        _ if kind.is_trivia() => K::Whitespace,
        K::Minus | K::Star | K::Slash | K::Percent | K::AndAnd | K::OrOr | K::Implies => K::Plus,
        K::EqEq | K::NotEq | K::LtEq | K::GtEq => K::Plus,
        _ => kind,
    };
    let elements = parse(text).syntax().descendants_with_tokens().skip(1);
    let pieces = elements.map(|it| (it.text_range().into(), class(it.kind())));
    // Other keywords and symbols could only replace themselves.
    let varied = pieces.filter(|(_, class)| *class == K::Plus || class.text().is_none());
    varied.map(|(range, class)| (range, class as u16)).collect()
}

/// Items, the operands of connectives, the connectives, and words.
pub(crate) fn sl_pieces(text: &str) -> Vec<Piece> {
    const JOINS: [&str; 7] = [" * ", " & ", " | ", " -* ", " |- ", " := ", ". "];
    let mut pieces = Vec::new();
    for item in text.split_inclusive(';') {
        pieces.push((range_in(text, item), 0));
        let mut operands = vec![item.trim_end_matches(';')];
        for (index, join) in JOINS.into_iter().enumerate() {
            let class = if index < 4 { 1 } else { 2 + index as u16 };
            pieces.extend(item.matches(join).map(|found| (range_in(text, found), class)));
            operands = operands.into_iter().flat_map(|part| part.split(join)).collect();
        }
        pieces.extend(operands.into_iter().skip(1).map(|part| (range_in(text, part), 2)));
    }
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    pieces.extend(words.map(|word| (range_in(text, word), 3 + u16::from(word.len() > 2))));
    pieces
}

/// Commands, and the lists and words inside them.
pub(crate) fn script_pieces(text: &str) -> Vec<Piece> {
    let (mut pieces, mut open) = (Vec::new(), Vec::new());
    for (at, bracket) in text.match_indices(['(', ')']) {
        if bracket == "(" {
            open.push(at);
        } else if let Some(start) = open.pop() {
            pieces.push((start..at + 1, u16::from(!open.is_empty())));
        }
    }
    let words = text.split(|c: char| c.is_whitespace() || "()".contains(c));
    pieces.extend(words.filter(|word| !word.is_empty()).map(|word| (range_in(text, word), 2)));
    pieces
}

/// Where `part`, a slice of `text`, lies in it.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
