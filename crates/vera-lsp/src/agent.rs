//! The four `vera/` methods: their parameters, the edit that goes to the client, and their answers.
//!
//! What each does, and whether its edit may be made, is decided in [`vera_report::agent`].

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use gen_lsp_types as lsp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vera_ide::{EditError, FileEdit, IgnoreFiles, Speculation};
use vera_report::agent::{self, AssessmentJson, Draft, Force, NotOneDraft, Operation, Replacement};

use crate::context::{Context, OpenDocuments};
use crate::documents::{self, Document};
use crate::rpc::{self, Error, Outgoing, Request, Result};
use crate::text::Text;

/// A request for one of the methods, with its parameters read.
pub(crate) struct AgentRequest {
    pub(crate) method: String,
    pub(crate) document: Arc<Document>,
    operation: Operation,
}

/// What came of checking a request, before the client has had its say.
pub(crate) struct CheckedEdit {
    pub(crate) assessment: AssessmentJson,
    /// The `WorkspaceEdit` to send, if one was approved.
    pub(crate) workspace_edit: Option<Value>,
}

impl AgentRequest {
    /// `None` if the method is not one of the four.
    pub(crate) fn parse(request: &Request, open: &OpenDocuments) -> Option<Result<Self>> {
        let read_operation = match request.method.as_str() {
            "vera/speculativeEdit" => try_draft,
            "vera/proposeEdit" => propose_draft,
            "vera/strengthenContract" => strengthen_contract,
            "vera/addEffect" => add_effect,
            _ => return None,
        };
        Some(Self::read(request, open, read_operation))
    }

    fn read(
        request: &Request,
        open: &OpenDocuments,
        read_operation: fn(&Value, &Document) -> Result<Operation>,
    ) -> Result<Self> {
        if !request.params.is_object() {
            return Err(Error::invalid_params("the parameters must be an object"));
        }
        let document = target(&request.params, open)?;
        let operation = read_operation(&request.params, &document)?;
        Ok(Self { method: request.method.clone(), document, operation })
    }

    pub(crate) fn run(
        &self,
        mut speculation: Speculation,
        context: Context,
    ) -> Result<CheckedEdit> {
        // The host's own snapshot may be cancelled at any moment.
        let context = context.with_snapshot(speculation.with_edits(&[])?);
        let context = context.with_interrupter(speculation.interrupter());
        speculation.set_workspace(context.workspace_files(IgnoreFiles::Disregarded)?);

        let uri_of = |path: &Path| uri(path, &context.open);
        let decision = self.operation.decide(&mut speculation, &self.document.path, &uri_of)?;
        let mut workspace_edit = None;
        if !decision.approved_edits.is_empty() {
            // Trying the edits cancelled the snapshot that was taken above.
            let context = context.with_snapshot(speculation.with_edits(&[])?);
            workspace_edit = Some(self.workspace_edit(&context, &decision.approved_edits)?);
        }
        Ok(CheckedEdit { assessment: decision.assessment, workspace_edit })
    }

    /// The answer when nothing was sent to the client.
    pub(crate) fn response_without_edit(
        &self,
        id: &Value,
        assessment: &AssessmentJson,
    ) -> Outgoing {
        if matches!(self.operation, Operation::TryDraft { .. }) {
            return Outgoing::response(id, Ok(assessment));
        }
        Outgoing::response(id, Ok(ProposalJson { outcome: ClientOutcome::NOT_ASKED, assessment }))
    }

    fn workspace_edit(&self, context: &Context, edits: &[FileEdit]) -> Result<Value> {
        let change = |FileEdit { path, text }: &FileEdit| {
            let document = if *path == self.document.path {
                Arc::clone(&self.document)
            } else {
                context.file(path)?
            };
            // A draft's own form was tested when it was read. Any other edit is made from the buffer.
            if !matches!(self.operation, Operation::ProposeDraft { .. }) {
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

/// The answer to a method that may edit.
#[derive(Serialize)]
pub(crate) struct ProposalJson<'a> {
    #[serde(flatten)]
    pub(crate) outcome: ClientOutcome,
    #[serde(flatten)]
    pub(crate) assessment: &'a AssessmentJson,
}

/// What the client did with an edit.
#[derive(Serialize)]
pub(crate) struct ClientOutcome {
    /// `None` if that is not known.
    applied: Option<bool>,
    client: Option<&'static str>,
    client_reason: Option<String>,
}

impl ClientOutcome {
    const NOT_ASKED: Self = Self { applied: Some(false), client: None, client_reason: None };

    fn new(applied: Option<bool>, client: &'static str, reason: Option<&str>) -> Self {
        Self { applied, client: Some(client), client_reason: reason.map(str::to_owned) }
    }

    /// From the result or the error with which the client answered `workspace/applyEdit`.
    pub(crate) fn from_answer(answer: std::result::Result<Value, Value>) -> Self {
        match answer {
            Ok(result) => match result["applied"].as_bool() {
                Some(true) => Self::new(Some(true), "applied", None),
                Some(false) => Self::new(Some(false), "declined", result["failureReason"].as_str()),
                None => {
                    Self::new(None, "failed", Some("the client's answer has no boolean `applied`"))
                }
            },
            Err(error) => {
                let message = error["message"].as_str().unwrap_or("it gave no reason");
                let reason = format!("the client answered with an error: {message}");
                Self::new(Some(false), "failed", Some(&reason))
            }
        }
    }

    pub(crate) fn timed_out(waited: Duration) -> Self {
        let seconds = waited.as_secs();
        let reason = format!("the client did not answer in {seconds} s; the edit may still land");
        Self::new(None, "timeout", Some(&reason))
    }

    pub(crate) fn unsupported() -> Self {
        let reason = "the client cannot apply an edit under a version guard";
        Self::new(Some(false), "unsupported", Some(reason))
    }
}

#[derive(Deserialize)]
struct DraftParams {
    text: Option<Text>,
    edits: Option<Edits>,
    function: Option<String>,
    #[serde(default)]
    force: Force,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`edits` must list `{old, new}` objects, or else `TextEdit`s")]
enum Edits {
    Texts(Vec<Replacement>),
    Ranges(Vec<lsp::TextEdit>),
}

fn read_draft(params: &Value, document: &Document) -> Result<(Draft, Force)> {
    let DraftParams { text, edits, function, force } = rpc::params(params)?;
    let text = text.map(|text| text.to_unicode());
    if text.is_none() {
        document.require_unicode()?;
    }
    let draft = match edits {
        Some(Edits::Ranges(edits)) if text.is_none() => {
            Draft::one_of(Some(with_edits(document, edits)?), None, function)
        }
        Some(Edits::Ranges(_)) => Err(NotOneDraft),
        Some(Edits::Texts(edits)) => Draft::one_of(text, Some(edits), function),
        None => Draft::one_of(text, None, function),
    };
    Ok((draft.map_err(Error::invalid_params)?, force))
}

/// As the protocol has it, each range is in the text before any of the edits.
fn with_edits(document: &Document, mut edits: Vec<lsp::TextEdit>) -> Result<String> {
    edits.sort_by_key(|edit| document.offset(edit.range.start));
    let (mut text, mut done) = (String::new(), 0);
    for edit in edits {
        let range = document.offsets(edit.range);
        let kept = document.text().get(done..range.start);
        text += kept.ok_or_else(|| Error::invalid_params("the edits overlap"))?;
        text += &edit.new_text;
        done = range.end;
    }
    Ok(text + document.text().get(done..).unwrap_or_default())
}

fn try_draft(params: &Value, document: &Document) -> Result<Operation> {
    let (draft, _) = read_draft(params, document)?;
    Ok(Operation::TryDraft { draft })
}

fn propose_draft(params: &Value, document: &Document) -> Result<Operation> {
    let (draft, force) = read_draft(params, document)?;
    Ok(Operation::ProposeDraft { draft, force })
}

fn strengthen_contract(params: &Value, _: &Document) -> Result<Operation> {
    #[derive(Deserialize)]
    struct Params {
        r#fn: String,
        kind: String,
        expr: String,
    }
    let Params { r#fn: function, kind, expr: expression } = rpc::params(params)?;
    let kind = agent::clause_kind(&kind).map_err(Error::invalid_params)?;
    Ok(Operation::StrengthenContract { function, kind, expression })
}

fn add_effect(params: &Value, _: &Document) -> Result<Operation> {
    #[derive(Deserialize)]
    struct Params {
        r#fn: String,
        effect: String,
    }
    let Params { r#fn: function, effect } = rpc::params(params)?;
    Ok(Operation::AddEffect { function, effect })
}

/// The open document that the request names, provided that it is at the version that it names.
fn target(params: &Value, open: &OpenDocuments) -> Result<Arc<Document>> {
    #[derive(Deserialize)]
    struct Params {
        uri: String,
        version: Option<i64>,
    }
    let Params { uri, version } = rpc::params(params)?;
    let document =
        open.get(&uri).ok_or_else(|| Error::invalid_params(format!("{uri} is not open")))?;
    match (version, document.version) {
        (Some(asked), Some(open)) if asked != i64::from(open) => {
            Err(Error::invalid_params(format!("{uri} is at version {open}, not {asked}")))
        }
        _ => Ok(Arc::clone(document)),
    }
}

/// As the client spelled it, if the document is open.
fn uri(path: &Path, open: &OpenDocuments) -> String {
    match open.values().find(|document| document.path == path) {
        Some(document) => document.uri.0.clone(),
        None => documents::uri_of(path).0,
    }
}
