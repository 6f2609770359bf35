//! The operations that an agent asks for: try a draft, propose it, strengthen a contract, add an
//! effect.
//!
//! Each operation comes down to new texts for whole files. These are verified in a
//! [`Speculation`], together with every file that imports them, so the user's files are untouched.
//! The *gate* then decides whether the edits may be made: see [`Assessment::is_acceptable`].
//!
//! Making the edits is left to the front end, which alone knows whether they go to an editor's
//! buffers or to the disk. It must also see to it that the files have not changed meanwhile.
//!
//! [`Assessment::is_acceptable`]: vera_ide::Assessment::is_acceptable

mod assessment;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use vera_ide::{ClauseKind, EditError, FileEdit, Speculation};

pub use self::assessment::{AssessmentJson, ProofDeltaJson};

/// What an agent wants done to one file.
pub enum Operation {
    /// Says what a new text would do, and approves no edit.
    TryDraft { draft: Draft },
    /// Replaces the file's text.
    ProposeDraft { draft: Draft, force: Force },
    /// Replaces the first `kind` clause of a top-level function.
    StrengthenContract { function: String, kind: ClauseKind, expression: String },
    /// Adds an effect to a function, and to each caller that then needs it.
    AddEffect { function: String, effect: String },
}

/// A new text for a file, in whichever form is shortest.
pub enum Draft {
    /// The whole file.
    Text(Arc<str>),
    /// Made in order.
    Edits(Vec<Replacement>),
    /// One function, in place of the one of its name or else at the end.
    Function(String),
}

/// One edit of a [`Draft`].
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    /// It must occur just once.
    pub old: String,
    pub new: String,
}

/// A request has none of the forms of a [`Draft`], or several.
#[derive(Debug, thiserror::Error)]
#[error("give exactly one of `text`, `edits` and `function`")]
pub struct NotOneDraft;

impl Draft {
    /// From the three parameters of a request.
    pub fn one_of(
        text: Option<String>,
        edits: Option<Vec<Replacement>>,
        function: Option<String>,
    ) -> Result<Self, NotOneDraft> {
        match (text, edits, function) {
            (Some(text), None, None) => Ok(Self::Text(text.into())),
            (None, Some(edits), None) => Ok(Self::Edits(edits)),
            (None, None, Some(function)) => Ok(Self::Function(function)),
            _ => Err(NotOneDraft),
        }
    }

    fn edit(&self, speculation: &mut Speculation, path: &Path) -> Result<FileEdit, EditError> {
        match self {
            Self::Text(text) => Ok(FileEdit { path: path.to_path_buf(), text: Arc::clone(text) }),
            Self::Edits(edits) => {
                let pairs = edits.iter().map(|edit| (edit.old.clone(), edit.new.clone()));
                speculation.replace_texts(path, &Vec::from_iter(pairs))
            }
            Self::Function(text) => speculation.replace_function(path, text),
        }
    }
}

/// Whether a draft is approved even if the gate refuses it.
///
/// Only the JSON value `true` forces. Any other is accepted and does not, so that `"false"` or `1`
/// cannot open the gate by accident.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Force(pub bool);

impl<'de> Deserialize<'de> for Force {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Value::deserialize(deserializer)? == Value::Bool(true)))
    }
}

/// The name of a clause is not one that [`clause_kind`] knows.
#[derive(Debug, thiserror::Error)]
#[error("`kind` must be `requires` or `ensures`")]
pub struct UnknownClauseKind;

/// The clause that an agent calls `name`.
pub fn clause_kind(name: &str) -> Result<ClauseKind, UnknownClauseKind> {
    match name {
        "requires" => Ok(ClauseKind::Requires),
        "ensures" => Ok(ClauseKind::Ensures),
        _ => Err(UnknownClauseKind),
    }
}

/// What came of an [`Operation`].
pub struct Decision {
    /// What to tell the agent.
    pub assessment: AssessmentJson,
    /// The edits to make. Empty if the gate refused them, if the draft was only tried, or if there
    /// is nothing to change.
    pub approved_edits: Vec<FileEdit>,
}

impl Operation {
    /// Assesses this operation on the file at `path`, which must be normalized.
    ///
    /// The gate sees only the importers that were given to [`Speculation::set_workspace`].
    /// `uri_of` gives the name by which the agent knows a file.
    pub fn decide(
        &self,
        speculation: &mut Speculation,
        path: &Path,
        uri_of: &dyn Fn(&Path) -> String,
    ) -> Result<Decision, EditError> {
        let _span = tracing::debug_span!("agent_operation", file = %path.display()).entered();
        let (edits, rewritten) = self.edits(speculation, path)?;
        if edits.is_empty() {
            let assessment = AssessmentJson::without_edits(rewritten);
            return Ok(Decision { assessment, approved_edits: Vec::new() });
        }
        let assessment = speculation.assess(path, &edits)?;
        let passes_gate = assessment.is_acceptable();
        let is_approved = match self {
            Self::TryDraft { .. } => false,
            Self::ProposeDraft { force: Force(is_forced), .. } => passes_gate || *is_forced,
            Self::StrengthenContract { .. } | Self::AddEffect { .. } => passes_gate,
        };
        tracing::debug!(passes_gate, is_approved);
        Ok(Decision {
            assessment: AssessmentJson::new(&assessment, path, rewritten, uri_of),
            approved_edits: if is_approved { edits } else { Vec::new() },
        })
    }

    /// The new texts and, for [`Operation::AddEffect`], the functions that gain the effect.
    fn edits(
        &self,
        speculation: &mut Speculation,
        path: &Path,
    ) -> Result<(Vec<FileEdit>, Option<Vec<String>>), EditError> {
        match self {
            Self::TryDraft { draft } | Self::ProposeDraft { draft, .. } => {
                Ok((vec![draft.edit(speculation, path)?], None))
            }
            Self::StrengthenContract { function, kind, expression } => {
                Ok((vec![speculation.replace_clause(path, function, *kind, expression)?], None))
            }
            Self::AddEffect { function, effect } => {
                let edit = speculation.add_effect(path, function, effect)?;
                let names = edit.rewritten.iter().map(|(file, name)| qualify(name, file, path));
                Ok((edit.edits, Some(names.collect())))
            }
        }
    }
}

/// A function in another file than `edited_file` is named `file::function`.
fn qualify(name: &str, file: &Path, edited_file: &Path) -> String {
    match file.file_stem() {
        Some(stem) if file != edited_file => format!("{}::{name}", stem.display()),
        _ => name.to_owned(),
    }
}
