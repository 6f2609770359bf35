//! A SARIF 2.1.0 log with one run.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use vera_ide::{Diagnostic, Location};
use vera_report::{FileFindings, Findings, StatsJson};

use super::ci::{self, WorkingDirectory};
use crate::search;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// The rule of a diagnostic that has no code.
const UNCODED: &str = "uncoded";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn findings(out: &mut impl Write, findings: &Findings) -> io::Result<()> {
    let root = WorkingDirectory::new();
    let found: Vec<_> = findings.distinct(|_, _| true).collect();
    let codes: BTreeSet<_> = found.iter().map(|(_, it)| it.code.unwrap_or(UNCODED)).collect();
    let results = found.iter().map(|(file, it)| result(&root, file, it)).collect();
    let invocation = invocation(true, "warning", &search::notices(&findings.left_out));
    let mut run = run(codes.into_iter().map(rule).collect(), results, invocation);
    if let Some(stats) = findings.stats {
        run["properties"] = json!({"stats": StatsJson::from(stats)});
    }
    write(out, run)
}

/// The invocation says that nothing was analysed. GitHub rejects a run without `results`.
pub(super) fn refusal(out: &mut impl Write, why: &str) -> io::Result<()> {
    write(out, run(Vec::new(), Vec::new(), invocation(false, "error", &[why.to_owned()])))
}

fn invocation(is_successful: bool, level: &str, notices: &[String]) -> Value {
    let mut invocation = json!({"executionSuccessful": is_successful});
    if !notices.is_empty() {
        let notifications =
            notices.iter().map(|it| json!({"level": level, "message": message(it)}));
        invocation["toolExecutionNotifications"] = notifications.collect();
    }
    invocation
}

fn write(out: &mut impl Write, run: Value) -> io::Result<()> {
    vera_report::json::write(out, &json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn run(rules: Vec<Value>, results: Vec<Value>, invocation: Value) -> Value {
    json!({
        "tool": {"driver": {"name": "vera", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "invocations": [invocation],
        "results": results,
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
    })
}

fn rule(code: &str) -> Value {
    let info = vera_ide::error_codes().into_iter().find(|info| info.code == code);
    let (title, rationale, fix) = match info {
        Some(info) => (info.title, info.rationale, info.fix),
        None => ("A finding that has no code", "", ""),
    };
    // GitHub requires all three texts of every rule.
    let rationale = if rationale.is_empty() { title } else { rationale };
    let fix = if fix.is_empty() { "Mend the cause that the message names." } else { fix };
    json!({
        "id": code,
        "shortDescription": message(title),
        "fullDescription": message(rationale),
        "help": message(fix),
    })
}

fn result(root: &WorkingDirectory, file: &FileFindings, diagnostic: &Diagnostic) -> Value {
    let place = match &diagnostic.location {
        Some(at) => span(root, at),
        None => json!({"artifactLocation": artifact(root, file.names.entry())}),
    };
    let mut result = json!({
        "ruleId": diagnostic.code.unwrap_or(UNCODED),
        "level": diagnostic.severity.as_str(),
        "message": message(&ci::message(diagnostic)),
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

fn span(root: &WorkingDirectory, at: &Location) -> Value {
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

fn artifact(root: &WorkingDirectory, file: &Path) -> Value {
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
