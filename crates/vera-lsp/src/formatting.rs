//! `textDocument/formatting`.

use gen_lsp_types as lsp;

use crate::context::Context;
use crate::rpc::Result;

pub(crate) fn formatting(
    context: &Context,
    params: lsp::DocumentFormattingParams,
) -> Result<Option<Vec<lsp::TextEdit>>> {
    context.document(&params.text_document.uri)?;
    Ok(None)
}
