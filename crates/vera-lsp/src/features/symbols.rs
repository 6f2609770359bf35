//! Document and workspace symbols.

use gen_lsp_types as lsp;
use vera_ide::{IgnoreFiles, Symbol, SymbolKind};

use crate::context::Context;
use crate::documents::Document;
use crate::rpc::Result;

/// A client asks again as the query grows, so the closest matches are enough.
const MAX_WORKSPACE_SYMBOLS: usize = 1000;

pub(super) fn in_document(
    context: &Context,
    params: lsp::DocumentSymbolParams,
) -> Result<Option<lsp::DocumentSymbolResponse>> {
    let document = context.document(&params.text_document.uri)?;
    let symbols = context.snapshot.document_symbols(&document.path)?;
    if context.client.supports("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return Ok(Some(nested(&document, symbols).into()));
    }
    let (mut pending, mut all) = (Vec::from_iter(symbols.iter().rev()), Vec::new());
    while let Some(symbol) = pending.pop() {
        all.push(flat(symbol, context.location(&symbol.location)?));
        pending.extend(symbol.children.iter().rev());
    }
    Ok(Some(all.into()))
}

pub(super) fn in_workspace(
    context: &Context,
    params: lsp::WorkspaceSymbolParams,
) -> Result<Option<lsp::WorkspaceSymbolResponse>> {
    let workspace = context.workspace_files(IgnoreFiles::Disregarded)?;
    let symbols = context.snapshot.workspace_symbols(&params.query, &workspace)?;
    let closest = symbols.iter().take(MAX_WORKSPACE_SYMBOLS);
    let located = closest.map(|symbol| Ok(flat(symbol, context.location(&symbol.name_location)?)));
    Ok(Some(located.collect::<Result<Vec<_>>>()?.into()))
}

#[expect(deprecated, reason = "the field must be given")]
fn nested(document: &Document, symbols: Vec<Symbol>) -> Vec<lsp::DocumentSymbol> {
    let convert = |symbol: Symbol| lsp::DocumentSymbol {
        name: symbol.name,
        detail: symbol.detail,
        kind: kind(symbol.kind),
        tags: None,
        deprecated: None,
        range: document.range(symbol.location.range),
        selection_range: document.range(symbol.name_location.range),
        children: Some(nested(document, symbol.children)).filter(|children| !children.is_empty()),
    };
    symbols.into_iter().map(convert).collect()
}

#[expect(deprecated, reason = "the field must be given")]
fn flat(symbol: &Symbol, location: lsp::Location) -> lsp::SymbolInformation {
    let base_symbol_information = lsp::BaseSymbolInformation {
        name: symbol.name.clone(),
        kind: kind(symbol.kind),
        tags: None,
        container_name: symbol.container.clone(),
    };
    lsp::SymbolInformation { deprecated: None, location, base_symbol_information }
}

fn kind(kind: SymbolKind) -> lsp::SymbolKind {
    match kind {
        SymbolKind::Function => lsp::SymbolKind::Function,
        SymbolKind::Operation => lsp::SymbolKind::Method,
        SymbolKind::Data => lsp::SymbolKind::Enum,
        SymbolKind::Constructor => lsp::SymbolKind::EnumMember,
        SymbolKind::Effect | SymbolKind::Ability => lsp::SymbolKind::Interface,
        _ => lsp::SymbolKind::Class,
    }
}
