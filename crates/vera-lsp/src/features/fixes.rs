//! Quick fixes, as code actions.

use gen_lsp_types as lsp;
use vera_ide::QuickFix;

use super::workspace_edit;
use crate::context::Context;
use crate::rpc::Result;

pub(super) fn options() -> lsp::CodeActionOptions {
    let code_action_kinds = Some(vec![lsp::CodeActionKind::QuickFix]);
    lsp::CodeActionOptions { code_action_kinds, ..Default::default() }
}

pub(super) fn code_actions(
    context: &Context,
    params: lsp::CodeActionParams,
) -> Result<Option<Vec<lsp::CodeActionResponse>>> {
    let document = context.document(&params.text_document.uri)?;
    let is_wanted =
        |kind: &_| matches!(kind, lsp::CodeActionKind::QuickFix | lsp::CodeActionKind::Empty);
    if params.context.only.is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
        return Ok(Some(Vec::new()));
    }
    let (snapshot, range) = (&context.snapshot, document.offsets(params.range));
    let known = snapshot.obligations_so_far(&document.path)?;
    let fixes = snapshot.quick_fixes(&document.path, range, &known, &context.workspace_files()?)?;
    let action = |fix: QuickFix| {
        let start = document.position(fix.error.range.start);
        let mended = params.context.diagnostics.iter().filter(|it| {
            it.range.start == start && it.severity == Some(lsp::DiagnosticSeverity::Error)
        });
        let action = lsp::CodeAction {
            title: fix.title,
            kind: Some(lsp::CodeActionKind::QuickFix),
            diagnostics: Some(mended.cloned().collect()),
            edit: Some(workspace_edit(context, &fix.edits)?),
            ..Default::default()
        };
        Ok(action.into())
    };
    fixes.into_iter().map(action).collect::<Result<_>>().map(Some)
}
