//! The editor features. Each has a capability in [`advertise`] and a handler in [`router`].
//!
//! A handler converts positions and paths, asks the snapshot one question, and converts the answer.
//! Threads, cancellation, errors and logging are the server's concern.

mod assistance;
mod code_actions;
mod decorations;
mod formatting;
mod navigation;
mod symbols;

use gen_lsp_types as lsp;

use crate::client::Client;
use crate::router::Router;

pub(crate) fn advertise(capabilities: &mut lsp::ServerCapabilities, client: &Client) {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    capabilities.document_formatting_provider = Some(true.into());
    capabilities.hover_provider = Some(true.into());
    capabilities.definition_provider = Some(true.into());
    capabilities.references_provider = Some(true.into());
    capabilities.document_highlight_provider = Some(true.into());
    capabilities.document_symbol_provider = Some(true.into());
    capabilities.workspace_symbol_provider = Some(true.into());
    capabilities.code_action_provider = code_actions::provider(client);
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
    capabilities.rename_provider = Some(navigation::rename_provider(client));
}

pub(crate) fn router() -> Router {
    Router::default()
        .on::<lsp::DocumentFormattingRequest>(formatting::formatting)
        .on::<lsp::HoverRequest>(assistance::hover)
        .on::<lsp::CompletionRequest>(assistance::completion)
        .on::<lsp::SignatureHelpRequest>(assistance::signature_help)
        .on::<lsp::DefinitionRequest>(navigation::definition)
        .on::<lsp::ReferencesRequest>(navigation::references)
        .on::<lsp::DocumentHighlightRequest>(navigation::highlights)
        .on::<lsp::PrepareRenameRequest>(navigation::prepare_rename)
        .on::<lsp::RenameRequest>(navigation::rename)
        .on::<lsp::CodeActionRequest>(code_actions::code_actions)
        .on::<lsp::DocumentSymbolRequest>(symbols::in_document)
        .on::<lsp::WorkspaceSymbolRequest>(symbols::in_workspace)
        .on::<lsp::SemanticTokensRequest>(decorations::semantic_tokens)
        .on::<lsp::InlayHintRequest>(decorations::inlay_hints)
}
