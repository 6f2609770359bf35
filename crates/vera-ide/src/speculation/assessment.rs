//! What an edit would do to a program and to those that import it, and whether it may be made.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{FileEdit, ProofDelta, Speculation};
use crate::{Cancelled, Diagnostic, Report};

/// What an edit would do, as [`Speculation::assess`] found it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assessment {
    /// Every error of the edited program, then the errors that are new in other files.
    pub errors: Vec<Diagnostic>,
    /// `None` if the edited program does not parse or type-check.
    pub delta: Option<ProofDelta>,
}

impl Assessment {
    /// The gate: there is no error, and every obligation is either proved or as it was before.
    pub fn is_acceptable(&self) -> bool {
        let keeps_proofs =
            |delta: &ProofDelta| delta.newly_undischarged.is_empty() && delta.timed_out.is_empty();
        self.errors.is_empty() && self.delta.as_ref().is_some_and(keeps_proofs)
    }
}

impl Speculation {
    /// Verifies the program at `path` without and with `edits`, and likewise every other file that
    /// is edited, or is in the workspace and imports an edited one.
    pub fn assess(
        &mut self,
        path: impl AsRef<Path>,
        edits: &[FileEdit],
    ) -> Result<Assessment, Cancelled> {
        let interrupter = self.interrupter();
        let interrupted = || interrupter.is_set();

        let edited = self.with_edits(edits)?;
        let path = edited.normalize(path)?;
        let after = edited.verify_detached(&path, &interrupted)?;
        let mut errors: Vec<Diagnostic> = after.errors().cloned().collect();
        let Some(after) = after.verification else { return Ok(Assessment { errors, delta: None }) };
        let files = edits.iter().map(|edit| edited.normalize(&edit.path));
        let others = self.dependents(&edited, &path, &files.collect::<Result<Vec<_>, _>>()?)?;
        let others_after = others.iter().map(|other| edited.verify_detached(other, &interrupted));
        let others_after = others_after.collect::<Result<Vec<_>, _>>()?;

        let unedited = self.with_edits(&[])?;
        let before = unedited.verify_detached(&path, &interrupted)?.verification;
        let before = before.map(|before| before.obligations).unwrap_or_default();
        let mut delta = ProofDelta::between(before, after.obligations);
        for (other, after) in others.iter().zip(others_after) {
            let before = unedited.verify_detached(other, &interrupted)?;
            let new = new_errors(&before, &after).filter(|error| !errors.contains(error));
            errors.extend(new.cloned().collect::<Vec<_>>());
            if let (Some(before), Some(after)) = (before.verification, after.verification) {
                delta.add(before.obligations, after.obligations);
            }
        }
        Ok(Assessment { errors, delta: Some(delta) })
    }
}

/// Errors are matched by code and text, as an edit may move them or change a counterexample.
/// A failure of the solver is always new, since it may hide one that is.
fn new_errors<'a>(before: &'a Report, after: &'a Report) -> impl Iterator<Item = &'a Diagnostic> {
    let key = |error: &'a Diagnostic| {
        (error.code, error.location.as_ref().map(|at| &at.file), &error.description)
    };
    let mut old = FxHashMap::<_, usize>::default();
    for error in before.errors() {
        *old.entry(key(error)).or_default() += 1;
    }
    after.errors().filter(move |error| match old.get_mut(&key(error)) {
        Some(left @ 1..) if !error.is_solver_failure() => {
            *left -= 1;
            false
        }
        _ => true,
    })
}
