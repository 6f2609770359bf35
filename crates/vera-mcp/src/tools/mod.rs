//! The list of tools. Each is the type of its arguments, whose comments the agent reads.

mod analysis;
mod edits;
mod reference;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use vera_ide::{Interrupter, Snapshot};
use vera_report::FileNames;

use crate::error::ToolError;
use crate::project::Project;

pub(crate) const ALL: &[Entry] = &[
    Entry::of::<analysis::Check>(),
    Entry::of::<analysis::Verify>(),
    Entry::of::<edits::TryEdit>(),
    Entry::of::<edits::ApplyEdit>(),
    Entry::of::<analysis::Diff>(),
    Entry::of::<analysis::Infer>(),
    Entry::of::<analysis::Why>(),
    Entry::of::<analysis::Test>(),
    Entry::of::<reference::Explain>(),
    Entry::of::<reference::Builtins>(),
];

trait Tool: DeserializeOwned + JsonSchema + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const WRITES: bool = false;

    /// Checks the arguments, and gives the work to do. It must be quick.
    fn start(self, project: &mut Project) -> Result<Job, ToolError>;
}

/// The slow part of a call.
pub(crate) type Job = Box<dyn FnOnce(&Call) -> Result<Answer, ToolError> + Send>;
pub(crate) type Start = fn(Value, &mut Project) -> Result<Job, ToolError>;

pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) describe: fn() -> rmcp::model::Tool,
    pub(crate) start: Start,
}

/// What a job works with.
pub(crate) struct Call {
    pub(crate) snapshot: Snapshot,
    pub(crate) folder: PathBuf,
    /// Is set when the call is cancelled.
    pub(crate) interrupter: Interrupter,
}

pub(crate) struct Answer {
    pub(crate) json: String,
    /// To be made before the answer is given.
    pub(crate) edit: Option<ApprovedEdit>,
}

/// An edit that has passed the gate.
pub(crate) struct ApprovedEdit {
    pub(crate) path: PathBuf,
    /// `None` for a new file.
    pub(crate) old: Option<Arc<str>>,
    pub(crate) new: Arc<str>,
}

impl Entry {
    const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            describe: || {
                let hints = ToolAnnotations::new().read_only(!T::WRITES).open_world(false);
                let tool = rmcp::model::Tool::new(T::NAME, T::DESCRIPTION, Arc::default());
                tool.with_input_schema::<T>().with_annotations(hints)
            },
            start: |arguments, project| serde_json::from_value::<T>(arguments)?.start(project),
        }
    }
}

impl Call {
    /// `file` is normalised.
    fn names(&self, file: &Path) -> FileNames {
        let shown = self.relative(file);
        FileNames::new(shown, shown, file.to_owned())
    }

    fn relative<'a>(&self, file: &'a Path) -> &'a Path {
        file.strip_prefix(&self.folder).unwrap_or(file)
    }
}

impl Answer {
    fn of(report: &impl Serialize) -> Result<Self, ToolError> {
        Ok(Self { json: serde_json::to_string(report)?, edit: None })
    }
}
