//! Words a document's errors, warnings and proof states as `publishDiagnostics`.

use gen_lsp_types as lsp;
use serde_json::json;
use vera_ide::Diagnostic;

use crate::context::Context;
use crate::documents::Document;
use crate::rpc::{Outgoing, Result};

pub(crate) fn publish(context: &Context, document: &Document) -> Result<Outgoing> {
    let report = context.snapshot.verify(&document.path)?;
    let diagnostics = report.diagnostics.iter().map(|found| convert(context, document, found));
    let params = lsp::PublishDiagnosticsParams {
        uri: document.uri.clone(),
        version: document.version,
        diagnostics: diagnostics.collect::<Result<_>>()?,
    };
    Ok(Outgoing::notification("textDocument/publishDiagnostics", params))
}

pub(crate) fn convert(
    context: &Context,
    document: &Document,
    diagnostic: &Diagnostic,
) -> Result<lsp::Diagnostic> {
    let related = diagnostic.related.iter().map(|related| {
        let location = context.location(&related.location)?;
        Ok(lsp::DiagnosticRelatedInformation { location, message: related.message.clone() })
    });
    let here = diagnostic.location.as_ref().filter(|location| location.file == document.path);
    Ok(lsp::Diagnostic {
        range: document.range(here.map_or(0..0, |location| location.range.clone())),
        severity: Some(match diagnostic.is_error() {
            true => lsp::DiagnosticSeverity::Error,
            false => lsp::DiagnosticSeverity::Warning,
        }),
        code: diagnostic.code.map(|code| lsp::Code::String(code.to_owned())),
        code_description: None,
        source: Some("vera".to_owned()),
        message: lsp::Message::String(diagnostic.description.clone()),
        tags: None,
        related_information: Some(related.collect::<Result<_>>()?),
        data: diagnostic.tier.map(|tier| json!({ "tier": tier })),
    })
}
