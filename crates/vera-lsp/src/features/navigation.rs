//! Definition, references and renaming.

use gen_lsp_types as lsp;
use vera_ide::IgnoreFiles;

use crate::client::Client;
use crate::context::Context;
use crate::rpc::{Error, Result};

pub(super) fn definition(
    context: &Context,
    params: lsp::DefinitionParams,
) -> Result<Option<lsp::DefinitionResponse>> {
    let (document, offset) = context.cursor(&params.text_document_position_params)?;
    let Some(found) = context.snapshot.definition(&document.path, offset)? else { return Ok(None) };
    Ok(Some(lsp::Definition::Location(context.location(&found)?).into()))
}

pub(super) fn references(
    context: &Context,
    params: lsp::ReferenceParams,
) -> Result<Option<Vec<lsp::Location>>> {
    let (document, offset) = context.cursor(&params.text_document_position_params)?;
    let workspace = context.workspace_files(IgnoreFiles::Disregarded)?;
    let found = context.snapshot.references(&document.path, offset, &workspace)?;
    let wanted = found.iter().filter(|it| params.context.include_declaration || !it.is_declaration);
    wanted.map(|it| context.location(&it.location)).collect::<Result<_>>().map(Some)
}

pub(super) fn highlights(
    context: &Context,
    params: lsp::DocumentHighlightParams,
) -> Result<Option<Vec<lsp::DocumentHighlight>>> {
    let (document, offset) = context.cursor(&params.text_document_position_params)?;
    let found = context.snapshot.references(&document.path, offset, &[])?.into_iter();
    let here = found.filter(|it| it.location.file == document.path);
    let highlight = |range| lsp::DocumentHighlight { range: document.range(range), kind: None };
    Ok(Some(here.map(|it| highlight(it.location.range)).collect()))
}

pub(super) fn rename_provider(client: &Client) -> lsp::RenameProvider {
    if client.supports("/textDocument/rename/prepareSupport") {
        lsp::RenameOptions { prepare_provider: Some(true), ..Default::default() }.into()
    } else {
        true.into()
    }
}

pub(super) fn prepare_rename(
    context: &Context,
    params: lsp::PrepareRenameParams,
) -> Result<Option<lsp::PrepareRenameResult>> {
    let (document, offset) = context.cursor(&params.text_document_position_params)?;
    let range = context.snapshot.prepare_rename(&document.path, offset)?.map_err(Error::failed)?;
    Ok(Some(document.range(range).into()))
}

pub(super) fn rename(
    context: &Context,
    params: lsp::RenameParams,
) -> Result<Option<lsp::WorkspaceEdit>> {
    let (document, offset) = context.cursor(&params.text_document_position_params)?;
    let workspace = context.workspace_files(IgnoreFiles::Disregarded)?;
    let edits = context.snapshot.rename(&document.path, offset, &params.new_name, &workspace)?;
    context.workspace_edit(&edits.map_err(Error::failed)?).map(Some)
}
