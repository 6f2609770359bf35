//! What the formats that programs read, `concise`, `github` and `sarif`, have in common.

use std::path::{Path, PathBuf};

use vera_ide::Diagnostic;

use crate::text;

/// Names files from the working directory, which in CI is the repository's root.
pub(super) struct WorkingDirectory(Option<PathBuf>);

impl WorkingDirectory {
    pub(super) fn new() -> Self {
        Self(Path::new(".").canonicalize().ok())
    }

    /// A file that lies elsewhere keeps its absolute path.
    pub(super) fn relative<'a>(&self, file: &'a Path) -> &'a Path {
        self.0.as_ref().and_then(|root| file.strip_prefix(root).ok()).unwrap_or(file)
    }
}

/// The description, the counterexample and the fix, as lines of plain text.
pub(super) fn message(diagnostic: &Diagnostic) -> String {
    let mut message = diagnostic.description.clone();
    if let Some(inputs) = failing_input(diagnostic) {
        message += &format!("\nCounterexample: {inputs}");
    }
    if let Some(fix) = &diagnostic.fix {
        message += &format!("\nFix: {fix}");
    }
    message
}

/// Each slot of the counterexample with its value, on one line.
pub(super) fn failing_input(diagnostic: &Diagnostic) -> Option<String> {
    let found = diagnostic.counterexample.as_ref().filter(|it| !it.inputs.is_empty())?;
    Some(Vec::from_iter(text::inputs(found)).join(", "))
}
