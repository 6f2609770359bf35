//! What each token is, for colouring.

use std::ops::Range;

use rustc_hash::FxHashSet;
use vera_syntax::{SyntaxKind as K, SyntaxToken, TextRange};

use super::names::{Mention, SymbolKind};
use super::parsed::{ParsedFile, parent_kind};

/// A stretch of one line. The tokens of a file are in order, and never empty or overlapping.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SemanticToken {
    /// Byte offsets into the file's text.
    pub range: Range<usize>,
    /// Chooses its colour.
    pub kind: TokenKind,
    /// Whether it is a name, at the place that declares it.
    pub is_declaration: bool,
    /// Whether it names something that the language provides.
    pub is_builtin: bool,
}

/// What a [`SemanticToken`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TokenKind {
    /// An identifier that resolves, with what it stands for.
    Name(SymbolKind),
    /// The `@`, the dot and the index of a slot that means a parameter.
    Parameter,
    /// The same, of any other slot.
    Slot,
    /// A reserved word, `true` and `false` included.
    Keyword,
    /// A unary or binary operator, or `|>`.
    Operator,
    /// An integer or floating-point literal.
    Number,
    /// A string literal, without the code that it interpolates.
    String,
    /// A comment of any kind. A function that a proof hint names is a token of its own.
    Comment,
}

pub(crate) fn semantic_tokens(source: &ParsedFile<'_>) -> Vec<SemanticToken> {
    let slots = source.slot_uses(source.root.text_range()).into_iter();
    let parameters: FxHashSet<TextRange> =
        slots.filter(|slot| slot.binder.is_parameter()).map(|slot| slot.range).collect();
    let mut tokens = Vec::new();
    for token in source.tokens() {
        let kind = lexical_kind(&token, &parameters);
        let mut rest = Range::<usize>::from(token.text_range());
        if let Some(Mention { range, definition }) = source.mention(&token) {
            let range = Range::<usize>::from(range);
            push_lines(&mut tokens, source.text, rest.start..range.start, kind);
            rest.start = range.end;
            tokens.push(SemanticToken {
                range,
                kind: TokenKind::Name(definition.kind()),
                is_declaration: is_declaration(&token),
                is_builtin: definition.is_builtin(source.db),
            });
        }
        push_lines(&mut tokens, source.text, rest, kind);
    }
    tokens
}

fn lexical_kind(token: &SyntaxToken, parameters: &FxHashSet<TextRange>) -> Option<TokenKind> {
    let parent = token.parent()?;
    Some(match (token.kind(), parent.kind()) {
        (K::Whitespace, _) => return None,
        (kind, _) if kind.is_comment() => TokenKind::Comment,
        (_, K::SlotRef) if parameters.contains(&parent.text_range()) => TokenKind::Parameter,
        (_, K::SlotRef | K::ResultRef) => TokenKind::Slot,
        (kind, _) if kind.is_keyword() => TokenKind::Keyword,
        (K::Int | K::Float, _) => TokenKind::Number,
        (K::String | K::StringFragment | K::Quote, _) => TokenKind::String,
        (_, K::BinaryExpr | K::UnaryExpr | K::PipeExpr) => TokenKind::Operator,
        _ => return None,
    })
}

fn is_declaration(token: &SyntaxToken) -> bool {
    let is_item = |kind| {
        matches!(kind, K::FnDecl | K::DataDecl | K::TypeAlias | K::EffectDecl | K::AbilityDecl)
    };
    let is_member =
        |kind| matches!(kind, K::Constructor | K::OpDecl | K::ForallClause | K::TypeParams);
    !token.kind().is_comment() && (is_item(parent_kind(token)) || is_member(parent_kind(token)))
}

fn push_lines(
    tokens: &mut Vec<SemanticToken>,
    text: &str,
    span: Range<usize>,
    kind: Option<TokenKind>,
) {
    let (Some(kind), Some(text)) = (kind, text.get(span.clone())) else { return };
    let mut start = span.start;
    for line in text.split(['\n', '\r']) {
        if !line.is_empty() {
            let range = start..start + line.len();
            tokens.push(SemanticToken { range, kind, is_declaration: false, is_builtin: false });
        }
        start += line.len() + 1;
    }
}
