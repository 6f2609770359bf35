//! Replaces a contract clause. Text from outside is parsed before it is pasted.

use std::ops::Range;
use std::path::Path;

use vera_db::{Cancelled, DbSnapshot};
use vera_diagnostics::text::{line_ending, lines};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxNode, TextRange};

use super::scratch::{FileEdit, ScratchFiles};
use crate::source::{self, Source};

/// A contract clause that [`replace_clause`](crate::Speculation::replace_clause) can replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    /// The precondition.
    Requires,
    /// The postcondition.
    Ensures,
}

/// Why no edit can be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// A file to be edited is missing, unreadable or has a syntax error.
    #[error("the file cannot be read or does not parse")]
    Unparsed,
    /// No top-level function has this name. A `where` helper does not count.
    #[error("the file has no top-level function named '{0}'")]
    NoSuchFunction(String),
    /// The function of this name lacks the kind of clause to be replaced.
    #[error("'{0}' has no such clause")]
    NoSuchClause(String),
    /// The new condition does not parse, or would reach outside its clause.
    #[error("the text is not exactly one expression")]
    NotOneExpression,
    /// The effect to be added does not parse, or is a list of several.
    #[error("the text is not exactly one effect")]
    NotOneEffect,
    /// A draft of a function holds something else, or something more.
    #[error("the text is not exactly one function")]
    NotOneFunction,
    /// The text to be replaced occurs this many times.
    #[error("the old text of edit {number} occurs {count} times in the file, and must occur once")]
    NotUnique {
        /// Which replacement it is, counting from 1.
        number: usize,
        /// Counted after the replacements before it.
        count: usize,
    },
    /// A bug in the analysis, with the message of its panic.
    #[error("internal error: {0}")]
    Internal(String),
    /// The speculation was interrupted.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

pub(crate) fn replace_clause(
    scratch: &mut ScratchFiles,
    path: &Path,
    function: &str,
    kind: ClauseKind,
    expression: &str,
) -> Result<FileEdit, EditError> {
    let snapshot = scratch.with_edits(&[])?;
    let (path, expression) = (snapshot.normalize(path)?, expression.trim());
    let (source, range) = in_function(&snapshot, &path, function, |declaration| {
        parse_alone::<ast::Expr>("requires(", expression, ") effects(pure)")
            .ok_or(EditError::NotOneExpression)?;
        let old = declaration.contracts().find_map(|clause| match (clause, kind) {
            (ast::Contract::Requires(clause), ClauseKind::Requires) => clause.expr(),
            (ast::Contract::Ensures(clause), ClauseKind::Ensures) => clause.expr(),
            _ => None,
        });
        let old = old.ok_or_else(|| EditError::NoSuchClause(function.to_owned()))?;
        Ok(old.syntax().text_range())
    })?;
    Ok(splice(&path, &source, vec![(range, expression.to_owned())]))
}

/// The text at `path`, and what `read` finds in one of its top-level functions.
pub(super) fn in_function<T: Send>(
    snapshot: &DbSnapshot,
    path: &Path,
    name: &str,
    read: impl FnOnce(&ast::FnDecl) -> Result<T, EditError> + Send,
) -> Result<(Source, T), EditError> {
    let source = source::source(snapshot, path)?.ok_or(EditError::Unparsed)?;
    let found = snapshot.run(|db| {
        let parse = vera_hir::parse(db, vera_hir::Db::file(db, path));
        if !parse.errors().is_empty() {
            return Err(EditError::Unparsed);
        }
        let mut functions = parse.syntax().children().filter_map(ast::FnDecl::cast);
        let function = functions.find(|it| it.name().is_some_and(|found| found.text() == name));
        read(&function.ok_or_else(|| EditError::NoSuchFunction(name.to_owned()))?)
    })?;
    Ok((source, found.map_err(|panic| EditError::Internal(panic.message))??))
}

/// `text` as one node, if it is one where it stands between `before` and `after` in a header.
pub(crate) fn parse_alone<N: AstNode<Language = vera_syntax::Vera>>(
    before: &str,
    text: &str,
    after: &str,
) -> Option<N> {
    let before = format!("private fn f(-> @Unit) requires(true) ensures(true) {before}");
    let parse = vera_syntax::parse(&format!("{before}{text}{after} {{ () }}"));
    let wanted = before.len()..before.len() + text.len();
    let spans_text = |node: &SyntaxNode| Range::<usize>::from(node.text_range()) == wanted;
    let node = parse.syntax().descendants().filter(spans_text).find_map(N::cast);
    node.filter(|_| parse.errors().is_empty())
}

/// Makes replacements that do not overlap. Their line endings become the file's.
pub(super) fn splice(
    path: &Path,
    source: &Source,
    mut parts: Vec<(TextRange, String)>,
) -> FileEdit {
    let old = source.text();
    let ending = line_ending(old);
    parts.sort_by_key(|(range, _)| range.start());
    let (mut text, mut done) = (String::new(), 0);
    for (range, part) in parts {
        text += old.get(done..range.start().into()).unwrap_or_default();
        text += &Vec::from_iter(lines(&part)).join(ending);
        done = range.end().into();
    }
    text += old.get(done..).unwrap_or_default();
    FileEdit { path: path.to_path_buf(), text: text.into() }
}
