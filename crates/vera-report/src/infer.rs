//! The report of `vera infer`.

use serde::Serialize;
use similar::TextDiff;
use vera_ide::{Inference, InferredClause, Obligation};

/// What was inferred for one file, and what is left to prove once that is written.
#[derive(Serialize)]
pub struct InferenceJson<'a> {
    ok: bool,
    file: &'a str,
    clauses: Vec<ClauseJson<'a>>,
    open: Vec<OpenJson<'a>>,
    diff: String,
    written: bool,
}

#[derive(Serialize)]
struct ClauseJson<'a> {
    function: &'a str,
    kind: &'static str,
    expression: &'a str,
}

#[derive(Serialize)]
struct OpenJson<'a> {
    function: Option<&'a str>,
    kind: &'static str,
    status: &'static str,
    description: &'a str,
    line: u32,
    column: u32,
}

impl<'a> InferenceJson<'a> {
    /// `old` is the text that inference started from.
    pub fn new(file: &'a str, old: &str, inference: &'a Inference, written: bool) -> Self {
        let clause = |it: &'a InferredClause| ClauseJson {
            function: &it.function,
            kind: it.keyword,
            expression: &it.expression,
        };
        let open = |it: &'a Obligation| OpenJson {
            function: it.function.as_deref(),
            kind: it.kind.as_str(),
            status: it.status.as_str(),
            description: &it.description,
            line: it.location.start.line,
            column: it.location.start.column,
        };
        Self {
            ok: inference.open.is_empty(),
            file,
            clauses: inference.clauses.iter().map(clause).collect(),
            open: inference.open.iter().map(open).collect(),
            diff: unified_diff(file, old, &inference.text),
            written,
        }
    }
}

/// In the form that `patch -p1` and `git apply` take.
pub fn unified_diff(name: &str, old: &str, new: &str) -> String {
    TextDiff::from_lines(old, new)
        .unified_diff()
        .header(&format!("a/{name}"), &format!("b/{name}"))
        .to_string()
}
