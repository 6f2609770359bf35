//! What an edit would do to a program and to those that import it, and whether it may be made.

mod delta;
mod importers;
mod promises;

use std::hash::Hash;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use vera_db::driver::own_results;
use vera_db::{Cancelled, DbSnapshot};
use vera_diagnostics::diff::BrokenPromise;
use vera_diagnostics::{Diagnostic, Obligation, Report};

pub use self::delta::{ProofChange, ProofDelta};
use self::importers::{Importers, Version};
use crate::analysis::{BesideErrors, verify_in_background};
use crate::features::{self, Assumption, Fingerprint};
use crate::speculation::{FileEdit, ScratchFiles};

/// What an edit would do, as [`assess`](crate::Speculation::assess) found it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assessment {
    /// Every error of the edited program and of its imports, then the errors that are new in other
    /// files.
    pub errors: Vec<Diagnostic>,
    /// `None` if the edited program does not parse or type-check.
    pub delta: Option<ProofDelta>,
    /// Each `assume` that the edit adds or imports, or whose meaning it may change: by its text, the
    /// values of its slots, the branch that it is in, or a function that it calls. Empty if `delta`
    /// is `None`.
    pub new_assumptions: Vec<Assumption>,
    /// Each `ensures` or result type of a public function, in any file, that is not proved to follow
    /// from the edited contract. Empty if `delta` is `None`.
    pub broken_promises: Vec<BrokenPromise>,
}

impl Assessment {
    /// The gate: there is no error, nothing new is assumed, no public function promises less, and
    /// every obligation is either proved or as it was before.
    pub fn is_acceptable(&self) -> bool {
        let keeps_proofs =
            |delta: &ProofDelta| delta.newly_undischarged.is_empty() && delta.timed_out.is_empty();
        self.errors.is_empty()
            && self.new_assumptions.is_empty()
            && self.broken_promises.is_empty()
            && self.delta.as_ref().is_some_and(keeps_proofs)
    }
}

pub(crate) fn assess(
    scratch: &mut ScratchFiles,
    path: &Path,
    edits: &[FileEdit],
) -> Result<Assessment, Cancelled> {
    let _span = tracing::debug_span!("assess", file = %path.display()).entered();
    let interrupter = scratch.interrupter();
    let interrupted = || interrupter.is_set();

    let edited = scratch.with_edits(edits)?;
    let path = edited.normalize(path)?;
    let mut verified = FxHashSet::default();
    let after = verify_in_background(
        &edited,
        &path,
        &mut verified,
        BesideErrors::ProveNothing,
        &interrupted,
    )?;
    let mut errors: Vec<Diagnostic> = after.errors().cloned().collect();
    let Some(after) = after.verification else {
        let (new_assumptions, broken_promises) = Default::default();
        return Ok(Assessment { errors, delta: None, new_assumptions, broken_promises });
    };
    let files = edits.iter().map(|edit| edited.normalize(&edit.path));
    let others = scratch.dependents(&edited, &path, &files.collect::<Result<Vec<_>, _>>()?)?;
    let results_after = own_results(&edited, &others)?;
    let affected = Vec::from_iter([&path].into_iter().chain(&others));
    let assumed_after = assumptions(&edited, &affected, &mut errors)?;
    let mut promised_after = promises::fingerprints(&edited, &[&path])?;

    let unedited = scratch.with_edits(&[])?;
    let mut verified_before = FxHashSet::default();
    let before = verify_in_background(
        &unedited,
        &path,
        &mut verified_before,
        BesideErrors::ProveNothing,
        &interrupted,
    )?;
    let importers = Importers::compare(&others, own_results(&unedited, &others)?, results_after);
    let others_before =
        importers.reports(Version::Before, &unedited, &mut verified_before, &interrupted)?;
    let assumed_before = assumptions(&unedited, &affected, &mut errors)?;
    let compared = [vec![&path], importers.paths()].concat();
    let promised_before = promises::fingerprints(&unedited, &compared)?;

    let mut others_after = Vec::new();
    if !importers.paths().is_empty() {
        let edited = scratch.with_edits(edits)?;
        promised_after.extend(promises::fingerprints(&edited, &importers.paths())?);
        others_after = importers.reports(Version::After, &edited, &mut verified, &interrupted)?;
    }

    let mut old_errors = distinct_errors([&before].into_iter().chain(&others_before));
    // A failure of the solver always counts as new, since it may hide an error that is.
    old_errors.retain(|error| !error.is_solver_failure());
    for error in unmatched(old_errors, distinct_errors(&others_after), error_identity) {
        if !errors.contains(error) {
            errors.push(error.clone());
        }
    }

    let before = before.verification.map(|before| before.obligations).unwrap_or_default();
    let mut delta = ProofDelta::between(before, after.obligations);
    delta.unchanged += importers.unchanged_obligations;
    for (before, after) in others_before.into_iter().zip(others_after) {
        if let (Some(before), Some(after)) = (before.verification, after.verification) {
            delta.add(before.obligations, after.obligations);
        }
    }

    let new_assumptions = new_assumptions(&assumed_before, &assumed_after, &delta);
    let promised = compared.into_iter().zip(promised_before.into_iter().zip(promised_after));
    let changed = promised.filter(|(_, (before, after))| before.is_none() || before != after);
    let changed = Vec::from_iter(changed.map(|(file, _)| file));
    let broken_promises = promises::weakened(scratch, &changed, edits)?;
    Ok(Assessment { errors, delta: Some(delta), new_assumptions, broken_promises })
}

/// Those of all `files` and of what they import, since a new import can bring an old `assume` into
/// a program. A bug in finding them joins `errors`, so that it closes the gate.
fn assumptions(
    snapshot: &DbSnapshot,
    files: &[&PathBuf],
    errors: &mut Vec<Diagnostic>,
) -> Result<Vec<(Assumption, Fingerprint)>, Cancelled> {
    Ok(features::assumptions(snapshot, files)?.unwrap_or_else(|panic| {
        errors.push(panic.diagnostic());
        Vec::new()
    }))
}

fn new_assumptions(
    before: &[(Assumption, Fingerprint)],
    after: &[(Assumption, Fingerprint)],
    delta: &ProofDelta,
) -> Vec<Assumption> {
    let changed = unmatched(before, after, |(it, fingerprint)| (&it.location.file, fingerprint));
    let mut new: Vec<Assumption> = changed.into_iter().map(|(it, _)| it.clone()).collect();
    // One that moves ahead of a check, which is then proved, is taken to be what proves it.
    for change in &delta.newly_discharged {
        let Some(old) = &change.before else { continue };
        let now_ahead = ahead_of(after, &change.after);
        for (moved, _) in unmatched(ahead_of(before, old), now_ahead, |(_, it)| it) {
            if !new.contains(moved) {
                new.push(moved.clone());
            }
        }
    }
    new
}

/// Those of `assumptions` that come before `check` in its function.
fn ahead_of<'a>(
    assumptions: &'a [(Assumption, Fingerprint)],
    check: &Obligation,
) -> Vec<&'a (Assumption, Fingerprint)> {
    let is_ahead = |it: &Assumption| {
        (&it.location.file, &it.function) == (&check.location.file, &check.function)
            && it.location.start < check.location.start
    };
    assumptions.iter().filter(|(assumption, _)| is_ahead(assumption)).collect()
}

/// A module's errors may come both in its own report and in those of its importers.
fn distinct_errors<'a>(reports: impl IntoIterator<Item = &'a Report>) -> Vec<&'a Diagnostic> {
    let errors = reports.into_iter().flat_map(Report::errors);
    let place = |error: &Diagnostic| error.location.as_ref().map(|at| at.range.clone());
    errors.unique_by(|&error| (error_identity(error), place(error))).collect()
}

/// An edit may move an error, or change its counterexample.
fn error_identity(error: &Diagnostic) -> (Option<&str>, Option<&PathBuf>, &str) {
    (error.code, error.location.as_ref().map(|at| &at.file), &error.description)
}

/// What is left of `new` once each of `old` has taken away one that has its identity.
fn unmatched<T: Copy, I: Eq + Hash>(
    old: impl IntoIterator<Item = T>,
    new: impl IntoIterator<Item = T>,
    identity: impl Fn(T) -> I,
) -> Vec<T> {
    let mut unused_counts = FxHashMap::<I, usize>::default();
    for item in old {
        *unused_counts.entry(identity(item)).or_default() += 1;
    }
    let mut left = Vec::new();
    for item in new {
        match unused_counts.get_mut(&identity(item)) {
            Some(count @ 1..) => *count -= 1,
            _ => left.push(item),
        }
    }
    left
}
