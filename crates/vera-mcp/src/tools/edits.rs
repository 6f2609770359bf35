//! The tools that put a draft to the gate.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use vera_ide::{IgnoreFiles, check_z3};
use vera_report::agent::{AssessmentJson, Draft, Force, Operation, Replacement};

use super::{Answer, ApprovedEdit, Call, Job, Tool};
use crate::error::ToolError;
use crate::project::Project;

/// Give exactly one of `text`, `edits` and `function`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DraftArguments {
    /// The .vera file. With `text`, it may be a new one.
    path: String,
    /// The whole new text of the file.
    text: Option<String>,
    /// Replacements, which are made in order.
    edits: Option<Vec<Edit>>,
    /// The whole text of one function. It replaces the function of its name, or else is added.
    function: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct Edit {
    /// Text that occurs exactly once in the file.
    old: String,
    /// What takes its place.
    new: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct TryEdit(DraftArguments);

impl Tool for TryEdit {
    const NAME: &str = "try_edit";
    const DESCRIPTION: &str = "Says what an edit would do, and writes nothing: its errors with \
        failing inputs, the proofs that it gains and loses in the file and its importers, and \
        whether `apply_edit` would accept it (`passes_gate`).";

    fn start(self, project: &mut Project) -> Result<Job, ToolError> {
        self.0.start(project, |draft| Operation::TryDraft { draft })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct ApplyEdit(DraftArguments);

impl Tool for ApplyEdit {
    const NAME: &str = "apply_edit";
    const DESCRIPTION: &str = "As `try_edit`, and then writes the file if the edit leaves no error, \
        adds no `assume` and no unproved check, and weakens no public `ensures`. `applied` says \
        whether it did.";
    const WRITES: bool = true;

    fn start(self, project: &mut Project) -> Result<Job, ToolError> {
        self.0.start(project, |draft| Operation::ProposeDraft { draft, force: Force(false) })
    }
}

#[derive(Serialize)]
struct DecisionJson {
    applied: bool,
    #[serde(flatten)]
    assessment: AssessmentJson,
}

impl DraftArguments {
    fn start(
        self,
        project: &mut Project,
        operation: fn(Draft) -> Operation,
    ) -> Result<Job, ToolError> {
        let path = project.locate(&self.path)?;
        if path.is_dir() {
            return Err(ToolError::Arguments("`path` must name a file"));
        }
        let replacement = |Edit { old, new }| Replacement { old, new };
        let edits = self.edits.map(|edits| edits.into_iter().map(replacement).collect());
        let operation = operation(Draft::one_of(self.text, edits, self.function)?);
        project.open(&path);
        Ok(Box::new(move |call| decide(call, &path, &operation)))
    }
}

fn decide(call: &Call, path: &Path, operation: &Operation) -> Result<Answer, ToolError> {
    check_z3()?;
    let folders = std::slice::from_ref(&call.folder);
    let workspace =
        call.snapshot.search_sources(folders, IgnoreFiles::Disregarded, &call.interrupter)?;
    // The host then notices if any of them changes before the edit is written.
    for file in &workspace {
        call.snapshot.source(file)?;
    }
    let old = call.snapshot.source(path)?.map(|source| source.shared_text());
    let mut speculation = call.snapshot.speculate()?;
    speculation.set_interrupter(call.interrupter.clone());
    speculation.set_workspace(workspace);

    let name_of = |file: &Path| call.relative(file).to_string_lossy().into_owned();
    let mut decision = operation.decide(&mut speculation, path, &name_of)?;
    check_z3()?;
    let approved = decision.approved_edits.pop();
    let edit = approved.map(|edit| ApprovedEdit { path: edit.path, old, new: edit.text });
    let answer =
        Answer::of(&DecisionJson { applied: edit.is_some(), assessment: decision.assessment })?;
    Ok(Answer { edit, ..answer })
}
