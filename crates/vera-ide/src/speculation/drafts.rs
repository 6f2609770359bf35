//! Makes a whole new text from a draft that gives only what changes.

use std::path::Path;

use vera_diagnostics::text::{line_ending, lines};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{TextRange, TextSize};

use super::clauses::{EditError, in_function, splice};
use super::scratch::{FileEdit, ScratchFiles};
use crate::source;

/// A syntax error inside the function is left for the assessment to report.
pub(crate) fn replace_function(
    scratch: &mut ScratchFiles,
    path: &Path,
    text: &str,
) -> Result<FileEdit, EditError> {
    let snapshot = scratch.with_edits(&[])?;
    let (path, text) = (snapshot.normalize(path)?, text.trim());
    let name = snapshot.run(|_| function_name(text))?;
    let name = name.ok().flatten().ok_or(EditError::NotOneFunction)?;
    match in_function(&snapshot, &path, &name, |old| Ok(old.syntax().text_range())) {
        Ok((source, range)) => Ok(splice(&path, &source, vec![(range, text.to_owned())])),
        Err(EditError::NoSuchFunction(_)) => {
            let source = source::source(&snapshot, &path)?.ok_or(EditError::Unparsed)?;
            let kept = source.text().trim_end();
            let end = TextRange::new(TextSize::of(kept), TextSize::of(source.text()));
            let gap = if kept.is_empty() { "" } else { "\n\n" };
            Ok(splice(&path, &source, vec![(end, format!("{gap}{text}\n"))]))
        }
        Err(other) => Err(other),
    }
}

fn function_name(text: &str) -> Option<String> {
    let mut items = vera_syntax::parse(text).syntax().children().filter_map(ast::Item::cast);
    match (items.next()?, items.next()) {
        (ast::Item::Fn(function), None) => Some(function.name()?.text().to_owned()),
        _ => None,
    }
}

pub(crate) fn replace_texts(
    scratch: &mut ScratchFiles,
    path: &Path,
    replacements: &[(String, String)],
) -> Result<FileEdit, EditError> {
    let snapshot = scratch.with_edits(&[])?;
    let source = source::source(&snapshot, path)?.ok_or(EditError::Unparsed)?;
    let as_in_file = |text: &str| Vec::from_iter(lines(text)).join(line_ending(source.text()));
    let mut text = source.text().to_owned();
    for (number, (old, new)) in (1..).zip(replacements) {
        let old = as_in_file(old);
        match text.matches(&old).count() {
            1 => text = text.replacen(&old, &as_in_file(new), 1),
            count => return Err(EditError::NotUnique { number, count }),
        }
    }
    Ok(FileEdit { path: snapshot.normalize(path)?, text: text.into() })
}
