//! A SARIF 2.1.0 log with one run.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use vera_ide::{Diagnostic, Location};

use super::render::{self, Root};
use super::{FileFindings, Findings};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// The rule of a diagnostic that has no code.
const UNCODED: &str = "uncoded";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn findings(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    let root = Root::new();
    let found: Vec<_> = render::distinct(findings, |_, _| true).collect();
    let codes: BTreeSet<_> = found.iter().map(|(_, it)| it.code.unwrap_or(UNCODED)).collect();
    let mut run = run(codes.into_iter().map(rule).collect(), json!({"executionSuccessful": true}));
    run["results"] = found.iter().map(|(file, it)| result(&root, file, it)).collect();
    if let Some(stats) = findings.stats {
        run["properties"] = json!({"stats": crate::json::StatsJson::from(stats)});
    }
    write(out, run)
}

/// Has no `results`, which tells a reader that nothing was analysed.
pub(super) fn refusal(out: &mut impl Write, why: &str) -> io::Result<()> {
    let notifications = [json!({"level": "error", "message": message(why)})];
    let invocation =
        json!({"executionSuccessful": false, "toolExecutionNotifications": notifications});
    write(out, run(Vec::new(), invocation))
}

fn write(out: &mut impl Write, run: Value) -> io::Result<()> {
    crate::json::write(out, &json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn run(rules: Vec<Value>, invocation: Value) -> Value {
    json!({
        "tool": {"driver": {"name": "vera", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
    })
}

fn rule(code: &str) -> Value {
    let info = vera_ide::error_codes().into_iter().find(|info| info.code == code);
    let title = info.map_or("An error that has no code", |info| info.title);
    let mut rule = json!({"id": code, "shortDescription": message(title)});
    let texts = info.iter().flat_map(|it| [("fullDescription", it.rationale), ("help", it.fix)]);
    for (key, text) in texts.filter(|(_, text)| !text.is_empty()) {
        rule[key] = message(text);
    }
    rule
}

fn result(root: &Root, file: &FileFindings, diagnostic: &Diagnostic) -> Value {
    let place = match &diagnostic.location {
        Some(at) => span(root, at),
        None => json!({"artifactLocation": artifact(root, file.names.entry())}),
    };
    let mut result = json!({
        "ruleId": diagnostic.code.unwrap_or(UNCODED),
        "level": diagnostic.severity.as_str(),
        "message": message(&render::message(diagnostic)),
        "locations": [{"physicalLocation": place}],
    });
    if !diagnostic.related.is_empty() {
        let related = diagnostic.related.iter().enumerate().map(|(id, related)| {
            let place = span(root, &related.location);
            json!({"id": id, "message": message(&related.message), "physicalLocation": place})
        });
        result["relatedLocations"] = related.collect();
    }
    result
}

fn span(root: &Root, at: &Location) -> Value {
    json!({
        "artifactLocation": artifact(root, &at.file),
        "region": {
            "startLine": at.start.line,
            "startColumn": at.start.column,
            "endLine": at.end.line,
            "endColumn": at.end.column,
        },
    })
}

fn artifact(root: &Root, file: &Path) -> Value {
    let path = root.relative(file);
    let scheme = if path.is_absolute() { "file://" } else { "" };
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED);
    json!({"uri": format!("{scheme}{path}")})
}

/// In SARIF's plain text `{0}` is a placeholder and `[a](b)` is a link.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({"text": text})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_makes_no_placeholder_and_no_link() {
        assert_eq!(message("@Array<Int>.0[1] {0}")["text"], "@Array<Int>.0[1] {{0}}");
        assert_eq!(message(r"\[here](1)")["text"], r"\\\[here\](1)");
    }
}
