//! Offers the contracts of helpers that inference finds for a failed proof.

use std::ops::Range;
use std::path::Path;

use vera_db::{Cancelled, DbSnapshot, Interrupter};
use vera_diagnostics::Obligation;

use super::builder::{FixKind, QuickFix, touches};
use crate::features::edits::TextEdit;
use crate::features::infer::{infer, is_open, wanted_functions};
use crate::features::parsed::{ParsedFile, in_file};

/// For the first open obligation in `range`, if inference then proves all of its function.
pub(super) fn find(
    snapshot: &DbSnapshot,
    path: &Path,
    range: &Range<usize>,
    known: &[Obligation],
    interrupter: &Interrupter,
) -> Result<Option<QuickFix>, Cancelled> {
    let path = &snapshot.normalize(path)?;
    let is_wanted = |it: &&Obligation| {
        is_open(it) && it.location.file == *path && touches(&it.location.range, range)
    };
    let Some(failed) = known.iter().find(is_wanted) else { return Ok(None) };
    let Some(function) = failed.function.as_deref() else { return Ok(None) };
    let may_help = in_file(snapshot, path, |source| {
        let reached = wanted_functions(source.db, source.module, Some(function));
        let named = reached.first().map(|it| it.in_module(source.db, source.module));
        named.is_some_and(|it| vera_infer::may_help(source.db, it))
    })?;
    if !may_help {
        return Ok(None);
    }
    let Ok(inference) = infer(snapshot, path, Some(function), interrupter)? else {
        return Ok(None);
    };
    if inference.clauses.is_empty()
        || inference.open.iter().any(|it| it.function == failed.function)
    {
        return Ok(None);
    }
    let edits = in_file(snapshot, path, |source| Vec::from_iter(edit(source, &inference.text)))?;
    let title = format!("Infer the contracts that the proof of `{function}` needs");
    let fix = QuickFix::new(FixKind::InferredContracts, title, failed.location.clone(), edits);
    Ok(Some(QuickFix { is_preferred: false, ..fix }))
}

/// Replaces the lines from the first that differs to the last.
fn edit(source: &ParsedFile<'_>, new: &str) -> Option<TextEdit> {
    let shared = |(one, other): (&str, &str)| (one == other).then_some(one.len());
    let (old_lines, new_lines) = (source.text.split_inclusive('\n'), new.split_inclusive('\n'));
    let start: usize = old_lines.zip(new_lines).map_while(shared).sum();
    let (old, new) = (&source.text[start..], &new[start..]);
    let (old_lines, new_lines) = (old.split_inclusive('\n').rev(), new.split_inclusive('\n').rev());
    let kept: usize = old_lines.zip(new_lines).map_while(shared).sum();
    let range = vera_syntax::TextRange::new(
        source.offset(start)?,
        source.offset(source.text.len() - kept)?,
    );
    Some(TextEdit::new(source.location(range), &new[..new.len() - kept]))
}
