//! The questions that need only a file's own syntax: its canonical form, and its tree as text.

use std::path::Path;

use vera_db::{Cancelled, DbSnapshot};
use vera_diagnostics::{Diagnostic, Report, check};
use vera_fmt::Dump;
use vera_syntax::Parse;

/// A file in canonical form.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Formatted {
    /// The whole file, with LF line endings and no byte-order mark.
    pub text: String,
    /// Whether `text` differs from the file.
    pub changed: bool,
}

pub(crate) fn format(
    snapshot: &DbSnapshot,
    path: &Path,
) -> Result<Result<Formatted, Report>, Cancelled> {
    with_syntax(snapshot, path, |parse| {
        let text = vera_fmt::format(parse)
            .map_err(|cause| format!("cannot format {}: {cause}", path.display()))?;
        Ok(Formatted { changed: parse.syntax().text() != text.as_str(), text })
    })
}

pub(crate) fn dump(
    snapshot: &DbSnapshot,
    path: &Path,
    form: Dump,
) -> Result<Result<String, Report>, Cancelled> {
    with_syntax(snapshot, path, |parse| {
        vera_fmt::dump(parse, form)
            .map_err(|cause| format!("cannot print {}: {cause}", path.display()))
    })
}

/// Runs `work` if the file can be read and has no syntax error.
fn with_syntax<T: Send>(
    snapshot: &DbSnapshot,
    path: &Path,
    work: impl FnOnce(&Parse) -> Result<T, String> + Send,
) -> Result<Result<T, Report>, Cancelled> {
    let mut answer = None;
    let report = snapshot.report(path, |db, module| {
        let mut errors = check::syntax_errors(db, module);
        if errors.is_empty() {
            match work(vera_hir::parse(db, module.file(db))) {
                Ok(value) => answer = Some(value),
                Err(message) => errors.push(Diagnostic::plain(message)),
            }
        }
        Report::checked(errors)
    })?;
    Ok(answer.ok_or(report))
}
