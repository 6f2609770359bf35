//! Turns a document's errors, warnings and proof states into `publishDiagnostics`.

use std::fmt::Write;

use gen_lsp_types as lsp;
use serde::Serialize;
use serde_json::{Map, Value, json};
use vera_ide::{Analysis, Diagnostic, FunctionProof, Location, Status};

use crate::context::Context;
use crate::documents::Document;
use crate::rpc::{Outgoing, Result};

#[derive(Serialize)]
struct Params<'a> {
    uri: &'a lsp::Uri,
    version: Option<i32>,
    diagnostics: Vec<lsp::Diagnostic>,
    /// Not in the protocol: tells an agent that another publication will follow.
    pending: usize,
}

pub(crate) fn publication(
    context: &Context,
    document: &Document,
    analysis: &Analysis,
) -> Result<Outgoing> {
    let found = analysis.diagnostics.iter().map(|found| convert(context, document, found));
    let hints = analysis.functions.iter().filter_map(|function| hint(document, function));
    let params = Params {
        uri: &document.uri,
        version: document.version,
        diagnostics: found.chain(hints.map(Ok)).collect::<Result<_>>()?,
        pending: analysis.pending,
    };
    Ok(Outgoing::notification("textDocument/publishDiagnostics", params))
}

/// A diagnostic in an imported file is shown on the `import` that leads to it.
fn convert(
    context: &Context,
    document: &Document,
    diagnostic: &Diagnostic,
) -> Result<lsp::Diagnostic> {
    let relate = |message: &str, location: &Location| -> Result<_> {
        let location = context.location(location)?;
        Ok(lsp::DiagnosticRelatedInformation { location, message: message.to_owned() })
    };
    let related = diagnostic.related.iter().map(|it| relate(&it.message, &it.location));
    let mut related = related.collect::<Result<Vec<_>>>()?;
    let mut message = message(diagnostic);
    let range = match &diagnostic.location {
        Some(here) if here.file == document.path => here.range.clone(),
        Some(elsewhere) => {
            let name = elsewhere.file.file_name().unwrap_or_default().display();
            message.insert_str(0, &format!("In {name}, line {}: ", elsewhere.start.line));
            related.insert(0, relate("the place concerned", elsewhere)?);
            let import = context.snapshot.import_of(&document.path, &elsewhere.file)?;
            import.map_or(0..0, |import| import.range)
        }
        None => 0..0,
    };
    let severity = if diagnostic.is_error() {
        lsp::DiagnosticSeverity::Error
    } else if diagnostic.code == Some(UNREAD_BINDING) {
        // A binding is unread for as long as the code after it is being typed.
        lsp::DiagnosticSeverity::Hint
    } else {
        lsp::DiagnosticSeverity::Warning
    };
    Ok(lsp::Diagnostic {
        related_information: if related.is_empty() { None } else { Some(related) },
        data: data(diagnostic),
        ..plain(document.range(range), severity, diagnostic.code, message)
    })
}

const UNREAD_BINDING: &str = "W006";

fn message(diagnostic: &Diagnostic) -> String {
    let mut message = diagnostic.description.clone();
    if let Some(example) = diagnostic.counterexample.as_ref().filter(|it| !it.inputs.is_empty()) {
        message += "\nCounterexample:";
        for (slot, value) in &example.inputs {
            _ = write!(message, "\n  {slot} = {value}");
        }
    }
    let Diagnostic { rationale, fix, spec_ref, .. } = diagnostic;
    for (label, text) in [("", rationale), ("Fix: ", fix), ("See: ", spec_ref)] {
        if let Some(text) = text {
            _ = write!(message, "\n\n{label}{text}");
        }
    }
    message
}

fn data(diagnostic: &Diagnostic) -> Option<Value> {
    let mut data = Map::new();
    if let Some(tier) = diagnostic.tier {
        data.insert("tier".to_owned(), tier.into());
    }
    if let Some(example) = &diagnostic.counterexample {
        let inputs = example.inputs.iter().map(|(slot, value)| (slot.clone(), json!(value)));
        let example = json!({ "inputs": Map::from_iter(inputs), "confirmed": example.confirmed });
        data.insert("counterexample".to_owned(), example);
    }
    if data.is_empty() { None } else { Some(Value::Object(data)) }
}

/// Clients match on these sentences. A function with a violated obligation has its error instead.
fn hint(document: &Document, function: &FunctionProof) -> Option<lsp::Diagnostic> {
    let (name, all) = (&function.name, function.statuses.len());
    let unguarded = function.count(Status::Tier3Unguarded);
    let runtime = function.count(Status::Tier3) + function.count(Status::Timeout);
    let message = if function.count(Status::Verified) == all {
        format!("{name}: Tier 1 — all contracts proven by Z3")
    } else if function.count(Status::Violated) > 0 {
        return None;
    } else if unguarded > 0 {
        format!(
            "{name}: not verified — {unguarded} of {all} obligation(s) were neither proved nor guarded"
        )
    } else {
        format!("{name}: Tier 3 — {runtime} of {all} obligation(s) fall back to runtime checks")
    };
    let start = lsp::Position { character: 0, ..document.position(function.location.range.start) };
    Some(plain(
        lsp::Range { start, end: start },
        lsp::DiagnosticSeverity::Hint,
        Some("tier"),
        message,
    ))
}

fn plain(
    range: lsp::Range,
    severity: lsp::DiagnosticSeverity,
    code: Option<&str>,
    message: String,
) -> lsp::Diagnostic {
    lsp::Diagnostic {
        range,
        severity: Some(severity),
        code: code.map(|code| lsp::Code::String(code.to_owned())),
        code_description: None,
        source: Some("vera".to_owned()),
        message: lsp::Message::String(message),
        tags: None,
        related_information: None,
        data: None,
    }
}
