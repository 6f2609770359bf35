//! The editor features: each is a capability and a handler.

mod assistance;
mod decorations;
mod fixes;
mod navigation;
mod symbols;

use std::sync::Arc;

use gen_lsp_types as lsp;

use crate::client::Client;
use crate::context::Context;
use crate::documents::Document;
use crate::router::Router;
use crate::rpc::Result;

pub(crate) fn advertise(capabilities: &mut lsp::ServerCapabilities, client: &Client) {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    capabilities.hover_provider = Some(true.into());
    capabilities.definition_provider = Some(true.into());
    capabilities.references_provider = Some(true.into());
    capabilities.document_highlight_provider = Some(true.into());
    capabilities.document_symbol_provider = Some(true.into());
    capabilities.workspace_symbol_provider = Some(true.into());
    capabilities.code_action_provider = fixes::provider(client);
    capabilities.inlay_hint_provider = Some(true.into());
    capabilities.semantic_tokens_provider = Some(decorations::token_options().into());
    capabilities.completion_provider = Some(lsp::CompletionOptions {
        trigger_characters: characters("?@.:"),
        ..Default::default()
    });
    capabilities.signature_help_provider = Some(lsp::SignatureHelpOptions {
        trigger_characters: characters("(,"),
        ..Default::default()
    });
    capabilities.rename_provider =
        Some(match client.supports("/textDocument/rename/prepareSupport") {
            true => {
                lsp::RenameOptions { prepare_provider: Some(true), ..Default::default() }.into()
            }
            false => true.into(),
        });
}

pub(crate) fn route(router: &mut Router) {
    router
        .on::<lsp::HoverRequest>(assistance::hover)
        .on::<lsp::CompletionRequest>(assistance::completion)
        .on::<lsp::SignatureHelpRequest>(assistance::signature_help)
        .on::<lsp::DefinitionRequest>(navigation::definition)
        .on::<lsp::ReferencesRequest>(navigation::references)
        .on::<lsp::DocumentHighlightRequest>(navigation::highlights)
        .on::<lsp::PrepareRenameRequest>(navigation::prepare_rename)
        .on::<lsp::RenameRequest>(navigation::rename)
        .on::<lsp::CodeActionRequest>(fixes::code_actions)
        .on::<lsp::DocumentSymbolRequest>(symbols::in_document)
        .on::<lsp::WorkspaceSymbolRequest>(symbols::in_workspace)
        .on::<lsp::SemanticTokensRequest>(decorations::semantic_tokens)
        .on::<lsp::InlayHintRequest>(decorations::inlay_hints);
}

fn cursor(
    context: &Context,
    at: &lsp::TextDocumentPositionParams,
) -> Result<(Arc<Document>, usize)> {
    let document = context.document(&at.text_document.uri)?;
    let offset = document.offset(at.position);
    Ok((document, offset))
}

/// Guarded by the version of each open document, if the client allows.
fn workspace_edit(context: &Context, edits: &[vera_ide::TextEdit]) -> Result<lsp::WorkspaceEdit> {
    let is_versioned = context.client.supports("/workspace/workspaceEdit/documentChanges");
    let mut result = lsp::WorkspaceEdit::default();
    for edits in edits.chunk_by(|one, next| one.location.file == next.location.file) {
        let Some(first) = edits.first() else { continue };
        let document = context.file(&first.location.file)?;
        let edits =
            edits.iter().map(|it| document.edit(it.location.range.clone(), it.new_text.clone()));
        let uri = document.uri.clone();
        if is_versioned {
            let text_document = lsp::OptionalVersionedTextDocumentIdentifier {
                version: document.version,
                text_document_identifier: lsp::TextDocumentIdentifier { uri },
            };
            let edit =
                lsp::TextDocumentEdit { text_document, edits: edits.map(Into::into).collect() };
            result.document_changes.get_or_insert_default().push(edit.into());
        } else {
            result.changes.get_or_insert_default().insert(uri, edits.collect());
        }
    }
    Ok(result)
}
