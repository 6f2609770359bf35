//! Quick fixes, as code actions.

use gen_lsp_types as lsp;
use vera_ide::{IgnoreFiles, QuickFix};

use crate::client::Client;
use crate::context::Context;
use crate::rpc::Result;

/// A client without this takes only commands, and a quick fix is an edit.
const LITERALS: &str = "/textDocument/codeAction/codeActionLiteralSupport";

pub(super) fn provider(client: &Client) -> Option<lsp::CodeActionProvider> {
    let code_action_kinds = kind(client).map(|kind| vec![kind]);
    let options = lsp::CodeActionOptions { code_action_kinds, ..Default::default() };
    if client.announces(LITERALS) { Some(options.into()) } else { None }
}

/// Every action is of the kind `quickfix`, which is named only to a client that knows it.
fn kind(client: &Client) -> Option<lsp::CodeActionKind> {
    let is_known = client.lists(&format!("{LITERALS}/codeActionKind/valueSet"), "quickfix");
    if is_known { Some(lsp::CodeActionKind::QuickFix) } else { None }
}

pub(super) fn code_actions(
    context: &Context,
    params: lsp::CodeActionParams,
) -> Result<Option<Vec<lsp::CodeActionResponse>>> {
    let document = context.document(&params.text_document.uri)?;
    let is_wanted =
        |kind: &_| matches!(kind, lsp::CodeActionKind::QuickFix | lsp::CodeActionKind::Empty);
    let is_asked_for = params.context.only.is_none_or(|kinds| kinds.iter().any(is_wanted));
    if !is_asked_for || !context.client.announces(LITERALS) {
        return Ok(Some(Vec::new()));
    }
    let (snapshot, range) = (&context.snapshot, document.offsets(params.range));
    let known = snapshot.obligations_so_far(&document.path)?;
    let workspace = || context.workspace_files(IgnoreFiles::Respected);
    let interrupter = &context.interrupter;
    let fixes =
        snapshot.quick_fixes_on_demand(&document.path, range, &known, workspace, interrupter)?;
    let action = |fix: QuickFix| {
        let start = document.position(fix.error.range.start);
        let mended = params.context.diagnostics.iter().filter(|it| {
            it.range.start == start && it.severity == Some(lsp::DiagnosticSeverity::Error)
        });
        let action = lsp::CodeAction {
            title: fix.title,
            kind: kind(&context.client),
            diagnostics: Some(mended.cloned().collect()),
            edit: Some(context.workspace_edit(&fix.edits)?),
            ..Default::default()
        };
        Ok(action.into())
    };
    fixes.into_iter().map(action).collect::<Result<_>>().map(Some)
}
