//! Semantic tokens and inlay hints.

use gen_lsp_types as lsp;
use vera_ide::{SymbolKind, TokenKind};

use crate::context::Context;
use crate::rpc::Result;

/// Each of the protocol's token types, and what is shown as it.
const LEGEND: &[(&str, &[TokenKind])] = &[
    ("namespace", &[TokenKind::Name(SymbolKind::Module)]),
    ("function", &[TokenKind::Name(SymbolKind::Function)]),
    ("method", &[TokenKind::Name(SymbolKind::Operation)]),
    ("enum", &[TokenKind::Name(SymbolKind::Data)]),
    ("enumMember", &[TokenKind::Name(SymbolKind::Constructor)]),
    ("type", &[TokenKind::Name(SymbolKind::Alias), TokenKind::Name(SymbolKind::BuiltinType)]),
    ("typeParameter", &[TokenKind::Name(SymbolKind::TypeParameter)]),
    ("interface", &[TokenKind::Name(SymbolKind::Effect), TokenKind::Name(SymbolKind::Ability)]),
    ("parameter", &[TokenKind::Parameter]),
    ("variable", &[TokenKind::Slot]),
    ("keyword", &[TokenKind::Keyword]),
    ("operator", &[TokenKind::Operator]),
    ("number", &[TokenKind::Number]),
    ("string", &[TokenKind::String]),
    ("comment", &[TokenKind::Comment]),
];

pub(super) fn token_options() -> lsp::SemanticTokensOptions {
    let legend = lsp::SemanticTokensLegend {
        token_types: LEGEND.iter().map(|&(name, _)| name.to_owned()).collect(),
        token_modifiers: vec!["declaration".to_owned(), "defaultLibrary".to_owned()],
    };
    lsp::SemanticTokensOptions { legend, full: Some(true.into()), ..Default::default() }
}

pub(super) fn semantic_tokens(
    context: &Context,
    params: lsp::SemanticTokensParams,
) -> Result<Option<lsp::SemanticTokens>> {
    let document = context.document(&params.text_document.uri)?;
    let mut previous = lsp::Position::default();
    let mut data = Vec::new();
    for token in context.snapshot.semantic_tokens(&document.path)? {
        let Some(token_type) = token_type(token.kind) else { continue };
        // The protocol gives each token's start relative to that of the one before.
        let lsp::Range { start, end } = document.range(token.range);
        let origin = if start.line == previous.line { previous.character } else { 0 };
        data.push(lsp::SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character - origin,
            length: end.character - start.character,
            token_type,
            token_modifiers_bitset: u32::from(token.is_declaration)
                | u32::from(token.is_builtin) << 1,
        });
        previous = start;
    }
    Ok(Some(lsp::SemanticTokens { result_id: None, data }))
}

/// The position of `kind` in [`LEGEND`].
fn token_type(kind: TokenKind) -> Option<u32> {
    let position = LEGEND.iter().position(|(_, kinds)| kinds.contains(&kind))?;
    u32::try_from(position).ok()
}

pub(super) fn inlay_hints(
    context: &Context,
    params: lsp::InlayHintParams,
) -> Result<Option<Vec<lsp::InlayHint>>> {
    let document = context.document(&params.text_document.uri)?;
    let hints = context.snapshot.inlay_hints(&document.path, document.offsets(params.range))?;
    let convert = |hint: vera_ide::InlayHint| {
        let location =
            lsp::Location { uri: document.uri.clone(), range: document.range(hint.binding.range) };
        let part = lsp::InlayHintLabelPart {
            value: hint.label,
            location: Some(location),
            ..Default::default()
        };
        lsp::InlayHint {
            position: document.position(hint.offset),
            label: vec![part].into(),
            kind: Some(lsp::InlayHintKind::Parameter),
            text_edits: None,
            tooltip: None,
            padding_left: Some(true),
            padding_right: None,
            data: None,
        }
    };
    Ok(Some(hints.into_iter().map(convert).collect()))
}
