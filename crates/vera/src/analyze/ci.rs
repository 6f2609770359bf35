//! What the two formats for continuous integration, `github` and `sarif`, have in common.

use std::path::{Path, PathBuf};

use vera_ide::Diagnostic;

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
    if let Some(found) = diagnostic.counterexample.as_ref().filter(|it| !it.inputs.is_empty()) {
        let inputs = found.inputs.iter().map(|(slot, value)| format!("{slot} = {value}"));
        message += &format!("\nCounterexample: {}", inputs.collect::<Vec<_>>().join(", "));
    }
    if let Some(fix) = &diagnostic.fix {
        message += &format!("\nFix: {fix}");
    }
    message
}
