//! What an edit would do, as an agent is told it. The keys are in alphabetical order.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use vera_ide::{Assessment, Assumption, Diagnostic, Obligation, ProofChange, ProofDelta};

use crate::diagnostic::DiagnosticJson;
use crate::diff::ChangeJson;
use crate::names::FileNames;

type UriOf<'a> = &'a dyn Fn(&Path) -> String;

/// The errors, the new assumptions and the changes of proof that an edit would bring.
#[derive(Serialize)]
pub struct AssessmentJson {
    /// Each has the shape of a change in `vera diff --json`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    broken_promises: Vec<Value>,
    /// The number of errors.
    diagnostics: usize,
    /// Each has the shape of a diagnostic in `vera verify --json`.
    errors: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    new_assumptions: Vec<AssumptionJson>,
    ok: bool,
    /// Whether the gate lets the edit be made without `force`.
    passes_gate: bool,
    /// Null if there is no edit, or if the edited program does not type-check.
    proof_delta: Option<ProofDeltaJson>,
    /// The functions that gain an effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    rewritten: Option<Vec<String>>,
}

impl AssessmentJson {
    pub(super) fn new(
        assessment: &Assessment,
        path: &Path,
        rewritten: Option<Vec<String>>,
        uri_of: UriOf,
    ) -> Self {
        let assumptions = assessment.new_assumptions.iter();
        let names = FileNames::new(path, path, path.to_owned());
        let error = |error: &Diagnostic| {
            // The command would run the file as it is, and not the draft.
            let mut error = error.clone();
            error.counterexample.iter_mut().for_each(|found| found.rerun = None);
            json!(DiagnosticJson::new(&names, &error))
        };
        let broken = assessment.broken_promises.iter();
        Self {
            broken_promises: broken.map(|change| json!(ChangeJson::new(&names, change))).collect(),
            errors: assessment.errors.iter().map(error).collect(),
            passes_gate: assessment.is_acceptable(),
            diagnostics: assessment.errors.len(),
            new_assumptions: assumptions.map(|it| AssumptionJson::new(it, uri_of)).collect(),
            ok: assessment.errors.is_empty(),
            proof_delta: assessment.delta.as_ref().map(|delta| ProofDeltaJson::new(delta, uri_of)),
            rewritten,
        }
    }

    pub(super) fn without_edits(rewritten: Option<Vec<String>>) -> Self {
        Self {
            broken_promises: Vec::new(),
            diagnostics: 0,
            errors: Vec::new(),
            new_assumptions: Vec::new(),
            ok: true,
            passes_gate: true,
            proof_delta: None,
            rewritten,
        }
    }
}

#[derive(Serialize)]
struct AssumptionJson {
    column: u32,
    expr: String,
    r#fn: String,
    line: u32,
    uri: String,
}

impl AssumptionJson {
    fn new(assumption: &Assumption, uri_of: UriOf) -> Self {
        Self {
            column: assumption.location.start.column,
            expr: assumption.description.clone(),
            r#fn: own_name(assumption.function.as_deref()),
            line: assumption.location.start.line,
            uri: uri_of(&assumption.location.file),
        }
    }
}

/// How the obligations of a program differ after an edit.
#[derive(Serialize)]
pub struct ProofDeltaJson {
    newly_discharged: Vec<ProofChangeJson>,
    newly_undischarged: Vec<ProofChangeJson>,
    /// Those of `newly_undischarged` and `timed_out` that were proved before.
    proof_regressions: Vec<ProofChangeJson>,
    removed: Vec<ProofChangeJson>,
    timed_out: Vec<ProofChangeJson>,
    unchanged: usize,
}

impl ProofDeltaJson {
    /// `uri_of` gives the name by which the reader knows a file.
    pub fn new(delta: &ProofDelta, uri_of: &dyn Fn(&Path) -> String) -> Self {
        let changed = |change| ProofChangeJson::changed(change, uri_of);
        let regressed = |change| ProofChangeJson::regressed(change, uri_of);
        let removed = |obligation| ProofChangeJson::removed(obligation, uri_of);
        Self {
            newly_discharged: delta.newly_discharged.iter().map(changed).collect(),
            newly_undischarged: delta.newly_undischarged.iter().map(changed).collect(),
            proof_regressions: delta.regressions().map(regressed).collect(),
            removed: delta.removed.iter().map(removed).collect(),
            timed_out: delta.timed_out.iter().map(changed).collect(),
            unchanged: delta.unchanged,
        }
    }
}

#[derive(Serialize)]
struct ProofChangeJson {
    column: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    column_before: Option<u32>,
    expr: String,
    r#fn: String,
    kind: &'static str,
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    line_before: Option<u32>,
    status_after: Option<&'static str>,
    status_before: Option<&'static str>,
    uri: String,
}

impl ProofChangeJson {
    fn changed(change: &ProofChange, uri_of: UriOf) -> Self {
        Self {
            status_after: Some(change.after.status.as_str()),
            status_before: change.before.as_ref().map(|before| before.status.as_str()),
            ..Self::without_status(&change.after, uri_of)
        }
    }

    /// A regression also says where the obligation was.
    fn regressed(change: &ProofChange, uri_of: UriOf) -> Self {
        let start_before = change.before.as_ref().map(|before| before.location.start);
        Self {
            column_before: start_before.map(|start| start.column),
            line_before: start_before.map(|start| start.line),
            ..Self::changed(change, uri_of)
        }
    }

    fn removed(obligation: &Obligation, uri_of: UriOf) -> Self {
        let status_before = Some(obligation.status.as_str());
        Self { status_before, ..Self::without_status(obligation, uri_of) }
    }

    fn without_status(obligation: &Obligation, uri_of: UriOf) -> Self {
        Self {
            column: obligation.location.start.column,
            column_before: None,
            expr: obligation.description.clone(),
            r#fn: own_name(obligation.function.as_deref()),
            kind: obligation.kind.as_str(),
            line: obligation.location.start.line,
            line_before: None,
            status_after: None,
            status_before: None,
            uri: uri_of(&obligation.location.file),
        }
    }
}

/// The name of a function without that of a helper's parent. Empty outside functions.
fn own_name(function: Option<&str>) -> String {
    let qualified = function.unwrap_or_default();
    qualified.rsplit_once('.').map_or(qualified, |(_parent, helper)| helper).to_owned()
}
