//! The four `vera/` methods: their parameters, and their answers up to the client's part.

use std::path::Path;
use std::sync::Arc;

use gen_lsp_types::Uri;
use serde::Deserialize;
use serde_json::{Value, json};
use vera_ide::{
    Assumption, ClauseKind, EditError, FileEdit, IgnoreFiles, Obligation, ProofChange, ProofDelta,
    Speculation,
};

use crate::context::{Context, OpenDocuments};
use crate::documents::{self, Document};
use crate::rpc::{self, Error, Request, Result};
use crate::text::Text;

pub(crate) struct Call {
    pub(crate) document: Arc<Document>,
    method: Method,
}

enum Method {
    Speculate(Draft),
    Propose(Draft),
    Strengthen(Contract),
    AddEffect(Effect),
}

#[derive(Deserialize)]
struct Target {
    uri: String,
    version: Option<i64>,
}

#[derive(Deserialize)]
struct Draft {
    text: Text,
    #[serde(default)]
    force: Value,
}

#[derive(Deserialize)]
struct Contract {
    #[serde(rename = "fn")]
    function: String,
    kind: String,
    expr: String,
}

#[derive(Deserialize)]
struct Effect {
    #[serde(rename = "fn")]
    function: String,
    effect: String,
}

pub(crate) struct Verdict {
    /// For a proposal, as if the gate had refused.
    pub(crate) response: Value,
    /// The `WorkspaceEdit` to send, if the gate passed.
    pub(crate) edit: Option<Value>,
}

impl Call {
    /// `None` if the method is not one of the four.
    pub(crate) fn parse(request: &Request, open: &OpenDocuments) -> Option<Result<Self>> {
        let params = &request.params;
        let method = match request.method.as_str() {
            "vera/speculativeEdit" => rpc::params(params).map(Method::Speculate),
            "vera/proposeEdit" => rpc::params(params).map(Method::Propose),
            "vera/strengthenContract" => rpc::params(params).map(Method::Strengthen),
            "vera/addEffect" => rpc::params(params).map(Method::AddEffect),
            _ => return None,
        };
        Some(method.and_then(|method| Ok(Self { document: target(params, open)?, method })))
    }

    pub(crate) fn run(&self, mut speculation: Speculation, context: Context) -> Result<Verdict> {
        let path = &self.document.path;
        // The host's own snapshot may be cancelled at any moment.
        let context = context.with_snapshot(speculation.with_edits(&[])?);
        let context = context.with_interrupter(speculation.interrupter());
        speculation.set_workspace(context.workspace_files(IgnoreFiles::Disregarded)?);

        let mut response = json!({ "ok": true, "proof_delta": null, "diagnostics": 0 });
        let edits = match &self.method {
            Method::Speculate(Draft { text, .. }) | Method::Propose(Draft { text, .. }) => {
                vec![FileEdit { path: path.clone(), text: text.to_unicode().into() }]
            }
            Method::Strengthen(Contract { function, kind, expr }) => {
                vec![speculation.replace_clause(path, function, clause_kind(kind)?, expr)?]
            }
            Method::AddEffect(Effect { function, effect }) => {
                let edit = speculation.add_effect(path, function, effect)?;
                let names = edit.rewritten.iter().map(|(file, name)| qualify(name, file, path));
                response["rewritten"] = names.collect();
                edit.edits
            }
        };

        let mut passes = false;
        if !edits.is_empty() {
            let assessment = speculation.assess(path, &edits)?;
            passes = assessment.is_acceptable();
            response["ok"] = assessment.errors.is_empty().into();
            response["diagnostics"] = assessment.errors.len().into();
            response["proof_delta"] = assessment.delta.map(|it| delta(&it, &context.open)).into();
            if !assessment.new_assumptions.is_empty() {
                let new = assessment.new_assumptions.iter();
                response["new_assumptions"] = new.map(|it| assumption(it, &context.open)).collect();
            }
        }
        match &self.method {
            Method::Speculate(_) => return Ok(Verdict { response, edit: None }),
            Method::Propose(Draft { force, .. }) => passes |= *force == Value::Bool(true),
            Method::Strengthen(_) | Method::AddEffect(_) => {}
        }
        response["applied"] = false.into();
        response["client"] = Value::Null;
        response["client_reason"] = Value::Null;
        let context = context.with_snapshot(speculation.with_edits(&[])?);
        let edit = passes.then(|| self.workspace_edit(&context, &edits)).transpose()?;
        Ok(Verdict { response, edit })
    }

    fn workspace_edit(&self, context: &Context, edits: &[FileEdit]) -> Result<Value> {
        let change = |FileEdit { path, text }: &FileEdit| {
            let document = match *path == self.document.path {
                true => Arc::clone(&self.document),
                false => context.file(path)?,
            };
            if !matches!(self.method, Method::Propose(_)) {
                document.require_unicode()?;
            }
            let edit = match document.version {
                Some(_) => document.edit(0..document.text().len(), text.to_string()),
                None => document.edit_to(text),
            };
            let identifier = json!({ "uri": document.uri, "version": document.version });
            Ok(json!({ "textDocument": identifier, "edits": [edit] }))
        };
        Ok(json!({ "documentChanges": edits.iter().map(change).collect::<Result<Value>>()? }))
    }
}

impl From<EditError> for Error {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Cancelled(cancelled) => cancelled.into(),
            EditError::Internal(_) => Self::new(Self::INTERNAL, error),
            _ => Self::invalid_params(error),
        }
    }
}

fn target(params: &Value, open: &OpenDocuments) -> Result<Arc<Document>> {
    if !params.is_object() {
        return Err(Error::invalid_params("the parameters must be an object"));
    }
    let Target { uri, version } = rpc::params(params)?;
    let document =
        open.get(&uri).ok_or_else(|| Error::invalid_params(format!("{uri} is not open")))?;
    match (version, document.version) {
        (Some(asked), Some(open)) if asked != i64::from(open) => {
            Err(Error::invalid_params(format!("{uri} is at version {open}, not {asked}")))
        }
        _ => Ok(Arc::clone(document)),
    }
}

fn clause_kind(kind: &str) -> Result<ClauseKind> {
    match kind {
        "requires" => Ok(ClauseKind::Requires),
        "ensures" => Ok(ClauseKind::Ensures),
        _ => Err(Error::invalid_params("`kind` must be `requires` or `ensures`")),
    }
}

/// A function of another file is `file::function`.
fn qualify(name: &str, file: &Path, home: &Path) -> String {
    match file.file_stem().filter(|_| file != home) {
        Some(stem) => format!("{}::{name}", stem.display()),
        None => name.to_owned(),
    }
}

/// As the client spelled it, if the document is open.
fn uri(path: &Path, open: &OpenDocuments) -> Uri {
    match open.values().find(|document| document.path == path) {
        Some(document) => document.uri.clone(),
        None => documents::uri_of(path),
    }
}

/// Without the name of a helper's parent.
fn own_name(function: Option<&str>) -> Option<&str> {
    function.unwrap_or_default().rsplit('.').next()
}

fn assumption(assumption: &Assumption, open: &OpenDocuments) -> Value {
    json!({
        "uri": uri(&assumption.location.file, open),
        "fn": own_name(assumption.function.as_deref()),
        "expr": assumption.description,
        "line": assumption.location.start.line,
        "column": assumption.location.start.column,
    })
}

fn delta(delta: &ProofDelta, open: &OpenDocuments) -> Value {
    let item = |at: &Obligation, before: Option<&Obligation>, after: Option<&Obligation>| {
        json!({
            "uri": uri(&at.location.file, open),
            "fn": own_name(at.function.as_deref()),
            "kind": at.kind.as_str(),
            "expr": at.description,
            "line": at.location.start.line,
            "column": at.location.start.column,
            "status_before": before.map(|before| before.status.as_str()),
            "status_after": after.map(|after| after.status.as_str()),
        })
    };
    let changed = |it: &ProofChange| item(&it.after, it.before.as_ref(), Some(&it.after));
    let regressed = |change: &ProofChange| {
        let (mut item, start) =
            (changed(change), change.before.as_ref().map(|it| it.location.start));
        item["line_before"] = start.map(|start| start.line).into();
        item["column_before"] = start.map(|start| start.column).into();
        item
    };
    json!({
        "unchanged": delta.unchanged,
        "newly_discharged": Value::from_iter(delta.newly_discharged.iter().map(changed)),
        "newly_undischarged": Value::from_iter(delta.newly_undischarged.iter().map(changed)),
        "timed_out": Value::from_iter(delta.timed_out.iter().map(changed)),
        "removed": Value::from_iter(delta.removed.iter().map(|old| item(old, Some(old), None))),
        "proof_regressions": Value::from_iter(delta.regressions().map(regressed)),
    })
}
