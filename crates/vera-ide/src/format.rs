//! The questions that need only a file's own syntax: its canonical form, and its tree as text.

use std::path::Path;

use vera_syntax::Parse;

use crate::{Cancelled, Diagnostic, Dump, Report, Snapshot, check, dump};

/// A file in canonical form.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Formatted {
    /// The whole file, with LF line endings and no byte-order mark.
    pub text: String,
    /// Whether `text` differs from the file.
    pub changed: bool,
}

impl Snapshot {
    /// The canonical form of the file at `path`, or the errors that leave it without one.
    ///
    /// ```
    /// # use vera_ide::{Change, Host, Options};
    /// let mut host = Host::new(Options::default());
    /// let mut change = Change::new();
    /// change.set_text("id.vera", "type Id=Int;");
    /// host.apply(change);
    /// assert_eq!(host.snapshot().format("id.vera")?.unwrap().text, "type Id = Int;\n");
    /// # Ok::<(), vera_ide::Cancelled>(())
    /// ```
    pub fn format(&self, path: impl AsRef<Path>) -> Result<Result<Formatted, Report>, Cancelled> {
        let path = path.as_ref();
        self.with_syntax(path, |parse| {
            let text = vera_fmt::format(parse)
                .map_err(|cause| format!("cannot format {}: {cause}", path.display()))?;
            Ok(Formatted { changed: parse.syntax().text() != text.as_str(), text })
        })
    }

    /// The tree of the file at `path` as text, or the errors that leave it without one.
    pub fn dump(
        &self,
        path: impl AsRef<Path>,
        form: Dump,
    ) -> Result<Result<String, Report>, Cancelled> {
        let path = path.as_ref();
        self.with_syntax(path, |parse| {
            dump::dump(parse, form)
                .map_err(|cause| format!("cannot print {}: {cause}", path.display()))
        })
    }

    /// Runs `work` if the file can be read and has no syntax error.
    fn with_syntax<T: Send>(
        &self,
        path: &Path,
        work: impl FnOnce(&Parse) -> Result<T, String> + Send,
    ) -> Result<Result<T, Report>, Cancelled> {
        let mut answer = None;
        let report = self.report(path, |db, module| {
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
}
