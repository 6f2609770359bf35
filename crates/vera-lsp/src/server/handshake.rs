//! The server's answer to `initialize`.

use gen_lsp_types as lsp;
use serde_json::{Value, json};
use vera_ide::Encoding;

use crate::client::Client;
use crate::features;

/// How documents are kept in step, and then the capability of each feature.
pub(super) fn initialize_result(client: &Client) -> Value {
    let mut capabilities = lsp::ServerCapabilities {
        position_encoding: Some(match client.encoding {
            Encoding::Utf8 => lsp::PositionEncodingKind::UTF8,
            Encoding::Utf16 => lsp::PositionEncodingKind::UTF16,
            Encoding::Utf32 => lsp::PositionEncodingKind::UTF32,
        }),
        text_document_sync: Some(lsp::TextDocumentSync::Options(lsp::TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(lsp::TextDocumentSyncKind::Incremental),
            save: Some(lsp::Save::Bool(false)),
            ..Default::default()
        })),
        workspace: Some(lsp::WorkspaceOptions {
            workspace_folders: Some(lsp::WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(lsp::ChangeNotifications::Bool(true)),
            }),
            ..Default::default()
        }),
        ..Default::default()
    };
    features::advertise(&mut capabilities, client);
    json!({
        "capabilities": capabilities,
        "serverInfo": { "name": "vera-lsp", "version": vera_ide::LANGUAGE_VERSION },
    })
}
