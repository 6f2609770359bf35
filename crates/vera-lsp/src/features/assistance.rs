//! Hover, completion and signature help.

use gen_lsp_types as lsp;
use vera_ide::{Completion, CompletionKind, Source, SymbolKind};

use crate::context::Context;
use crate::rpc::Result;

pub(super) fn hover(context: &Context, params: lsp::HoverParams) -> Result<Option<lsp::Hover>> {
    let (document, offset) = context.cursor(&params.text_document_position_params)?;
    let mut known = context.snapshot.obligations_so_far(&document.path)?;
    // An imported function has verdicts only while its own file is open.
    let defining_file = context.snapshot.definition(&document.path, offset)?.map(|it| it.file);
    let is_open = |path: &_| context.open.values().any(|open| open.path == *path);
    if let Some(defining_file) = defining_file
        .filter(|defining_file| *defining_file != document.path && is_open(defining_file))
    {
        known.extend(context.snapshot.obligations_so_far(defining_file)?);
    }
    let hover = context.snapshot.hover(&document.path, offset, &known)?;
    Ok(hover.map(|hover| {
        let (kind, value) = if context.client.lacks("/textDocument/hover/contentFormat", "markdown")
        {
            (lsp::MarkupKind::PlainText, hover.to_plain_text())
        } else {
            (lsp::MarkupKind::Markdown, hover.to_markdown())
        };
        let contents = lsp::MarkupContent { kind, value }.into();
        lsp::Hover { contents, range: Some(document.range(hover.range)) }
    }))
}

pub(super) fn completion(
    context: &Context,
    params: lsp::CompletionParams,
) -> Result<Option<lsp::CompletionResponse>> {
    let (document, offset) = context.cursor(&params.text_document_position_params)?;
    let Some(found) = context.snapshot.completions(&document.path, offset)? else {
        return Ok(None);
    };
    let typed = document.text().get(..offset).unwrap_or_default();
    let trigger = params.context.and_then(|context| context.trigger_character);
    // `:` is a trigger only because `::` is.
    let is_lone_colon = trigger.as_deref() == Some(":") && !typed.ends_with("::");
    if found.items.is_empty() || is_lone_colon {
        return Ok(None);
    }
    let at_hole = document.text().get(found.range.clone()) == Some("?");
    let digits = found.items.len().to_string().len().max(4);
    let range = document.range(found.range);
    let item = |(rank, Completion { label, kind, detail, documentation, .. }): (usize, _)| {
        lsp::CompletionItem {
            kind: Some(completion_kind(kind)),
            detail,
            documentation: documentation.map(lsp::Documentation::String),
            sort_text: Some(format!("{rank:0digits$}")),
            // A client hides the items that do not match the text they replace.
            filter_text: if at_hole { Some(format!("?{label}")) } else { None },
            text_edit: Some(lsp::TextEdit { range, new_text: label.clone() }.into()),
            label,
            ..Default::default()
        }
    };
    let items = found.items.into_iter().enumerate().map(item).collect();
    Ok(Some(lsp::CompletionList { is_incomplete: false, items, ..Default::default() }.into()))
}

pub(super) fn signature_help(
    context: &Context,
    params: lsp::SignatureHelpParams,
) -> Result<Option<lsp::SignatureHelp>> {
    let (document, offset) = context.cursor(&params.text_document_position_params)?;
    let Some(help) = context.snapshot.signature_help(&document.path, offset)? else {
        return Ok(None);
    };
    let takes_offsets = context.client.supports(
        "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
    );
    let label = Source::new(help.label.as_str());
    let column = |offset| label.position(offset, document.encoding).1;
    let parameters = help.parameters.iter().map(|range| lsp::ParameterInformation {
        label: if takes_offsets {
            (column(range.start), column(range.end)).into()
        } else {
            help.label.get(range.clone()).unwrap_or_default().to_owned().into()
        },
        documentation: None,
    });
    let notes = Vec::from_iter(help.contract.iter().chain(&help.documentation).map(String::as_str));
    // A client takes a missing index for 0, so "no parameter" is an index past the end.
    let active = help.active_parameter.unwrap_or(help.parameters.len());
    let signature = lsp::SignatureInformation {
        label: help.label.clone(),
        documentation: if notes.is_empty() {
            None
        } else {
            Some(lsp::Documentation::String(notes.join("\n")))
        },
        parameters: Some(parameters.collect()),
        active_parameter: None,
    };
    Ok(Some(lsp::SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: u32::try_from(active).ok().map(lsp::ActiveParameter::Int),
    }))
}

fn completion_kind(kind: CompletionKind) -> lsp::CompletionItemKind {
    use lsp::CompletionItemKind as Kind;
    match kind {
        CompletionKind::Slot => Kind::Variable,
        CompletionKind::Keyword => Kind::Keyword,
        CompletionKind::Name(SymbolKind::Module) => Kind::Module,
        CompletionKind::Name(SymbolKind::Function) => Kind::Function,
        CompletionKind::Name(SymbolKind::Operation) => Kind::Method,
        CompletionKind::Name(SymbolKind::Data) => Kind::Enum,
        CompletionKind::Name(SymbolKind::Constructor) => Kind::EnumMember,
        CompletionKind::Name(SymbolKind::Alias | SymbolKind::BuiltinType) => Kind::Struct,
        CompletionKind::Name(SymbolKind::TypeParameter) => Kind::TypeParameter,
        CompletionKind::Name(SymbolKind::Effect | SymbolKind::Ability) => Kind::Interface,
        _ => Kind::Text,
    }
}
