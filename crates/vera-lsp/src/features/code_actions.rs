//! Quick fixes and refactorings, as code actions.

use gen_lsp_types::{self as lsp, CodeActionKind as Kind};
use vera_ide::{IgnoreFiles, QuickFix, Refactoring};

use crate::client::Client;
use crate::context::Context;
use crate::documents::Document;
use crate::rpc::Result;

/// A client without this takes only commands, and each action here is an edit.
const LITERALS: &str = "/textDocument/codeAction/codeActionLiteralSupport";

pub(super) fn provider(client: &Client) -> Option<lsp::CodeActionProvider> {
    let kinds = Vec::from_iter(fix_kind(client).into_iter().chain(refactoring_kind(client)));
    let code_action_kinds = Some(kinds).filter(|kinds| !kinds.is_empty());
    let options = lsp::CodeActionOptions { code_action_kinds, ..Default::default() };
    if client.announces(LITERALS) { Some(options.into()) } else { None }
}

/// A kind is named only to a client that knows it.
fn fix_kind(client: &Client) -> Option<Kind> {
    if knows(client, "quickfix") { Some(Kind::QuickFix) } else { None }
}

/// A client that knows neither kind would show a refactoring as if it were a fix, and gets none.
fn refactoring_kind(client: &Client) -> Option<Kind> {
    let kinds = [("refactor.rewrite", Kind::RefactorRewrite), ("refactor", Kind::Refactor)];
    kinds.into_iter().find(|(name, _)| knows(client, name)).map(|(_, kind)| kind)
}

fn knows(client: &Client, kind: &str) -> bool {
    client.lists(&format!("{LITERALS}/codeActionKind/valueSet"), kind)
}

pub(super) fn code_actions(
    context: &Context,
    params: lsp::CodeActionParams,
) -> Result<Option<Vec<lsp::CodeActionResponse>>> {
    let document = context.document(&params.text_document.uri)?;
    let is_asked_for = |kinds: &[Kind]| {
        let only = params.context.only.as_ref();
        only.is_none_or(|only| only.iter().any(|it| *it == Kind::Empty || kinds.contains(it)))
    };
    let mut actions = Vec::new();
    if context.client.announces(LITERALS) && is_asked_for(&[Kind::QuickFix]) {
        actions.extend(quick_fixes(context, &document, &params)?);
    }
    if let Some(kind) = refactoring_kind(&context.client)
        && is_asked_for(&[Kind::Refactor, Kind::RefactorRewrite])
    {
        actions.extend(refactorings(context, &document, params.range.start, kind)?);
    }
    Ok(Some(actions.into_iter().map(Into::into).collect()))
}

fn quick_fixes(
    context: &Context,
    document: &Document,
    params: &lsp::CodeActionParams,
) -> Result<Vec<lsp::CodeAction>> {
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
        Ok(lsp::CodeAction {
            title: fix.title,
            kind: fix_kind(&context.client),
            diagnostics: Some(mended.cloned().collect()),
            edit: Some(context.workspace_edit(&fix.edits)?),
            ..Default::default()
        })
    };
    fixes.into_iter().map(action).collect()
}

fn refactorings(
    context: &Context,
    document: &Document,
    position: lsp::Position,
    kind: Kind,
) -> Result<Vec<lsp::CodeAction>> {
    // A caller that is missed would still type-check with two arguments of one type swapped.
    let workspace = || context.workspace_files(IgnoreFiles::Disregarded);
    let (path, offset) = (&document.path, document.offset(position));
    let found = context.snapshot.refactorings(path, offset, workspace, &context.interrupter)?;
    let action = |Refactoring { title, edits, .. }| {
        let edit = Some(context.workspace_edit(&edits)?);
        Ok(lsp::CodeAction { title, kind: Some(kind.clone()), edit, ..Default::default() })
    };
    found.into_iter().map(action).collect()
}
