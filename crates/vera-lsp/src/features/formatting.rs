//! `textDocument/formatting`.

use gen_lsp_types as lsp;

use crate::context::Context;
use crate::rpc::Result;

pub(super) fn formatting(
    context: &Context,
    params: lsp::DocumentFormattingParams,
) -> Result<Option<Vec<lsp::TextEdit>>> {
    let document = context.document(&params.text_document.uri)?;
    document.require_unicode()?;
    // Text that does not parse is left alone; its errors are already shown.
    let Ok(formatted) = context.snapshot.format(&document.path)? else { return Ok(None) };
    let edits =
        if formatted.changed { vec![document.edit_to(&formatted.text)] } else { Vec::new() };
    Ok(Some(edits))
}
