//! Verification for an editor: verdicts arrive as they are found, and an error in one function
//! leaves the others their proofs.

use std::path::Path;

use rustc_hash::FxHashSet;
use vera_db::driver::{Rounds, Scope, SubjectResult, obligations};
use vera_db::{Cancelled, Database, DbSnapshot};
use vera_diagnostics::{
    Diagnostic, Location, Obligation, Report, Status, Verification, locate, verify,
};
use vera_hir::{FunctionId, Module};
use vera_verify::Subject;

/// What is known about a file so far.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// The checker's errors and warnings, then the verifier's.
    pub diagnostics: Vec<Diagnostic>,
    /// The file's functions that have their verdicts, each `where` helper after its parent. There
    /// are none while an import has an error, since their proofs may rest on a false contract.
    pub functions: Vec<FunctionProof>,
    /// How many functions and predicates are still being proved.
    pub pending: usize,
}

/// How the obligations of one function came out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionProof {
    /// Without the name of a helper's parent.
    pub name: String,
    /// That of its first obligation.
    pub location: Location,
    /// One for each obligation.
    pub statuses: Vec<Status>,
}

impl FunctionProof {
    /// How many obligations have this status.
    pub fn count(&self, status: Status) -> usize {
        self.statuses.iter().filter(|&&found| found == status).count()
    }
}

pub(crate) fn analyze(
    snapshot: &DbSnapshot,
    path: &Path,
    mut progress: impl FnMut(Analysis),
) -> Result<Analysis, Cancelled> {
    let _span = tracing::debug_span!("analyze", file = %path.display()).entered();
    let file = snapshot.normalize(path)?;
    let mut rounds = Rounds::new(snapshot, path, Scope::Program, summarize)?;
    let is_import_error = |found: &Diagnostic| {
        found.is_error() && found.location.as_ref().is_some_and(|at| at.file != file)
    };
    let analysis = |rounds: &Rounds<'_, Option<FunctionProof>>| {
        let diagnostics = rounds.diagnostics();
        let functions = if diagnostics.iter().any(is_import_error) {
            Vec::new()
        } else {
            rounds.found().filter_map(|(function, _)| function.clone()).collect()
        };
        Analysis { diagnostics, functions, pending: rounds.pending() }
    };
    if !rounds.checked.is_ok() && rounds.pending() > 0 {
        progress(analysis(&rounds));
    }
    rounds.finish(&|| false, |rounds| progress(analysis(rounds)))?;
    Ok(analysis(&rounds))
}

pub(crate) fn obligations_so_far(
    snapshot: &DbSnapshot,
    path: &Path,
) -> Result<Vec<Obligation>, Cancelled> {
    let mut rounds = Rounds::new(snapshot, path, Scope::File, obligations)?;
    rounds.round()?;
    Ok(rounds.found().flat_map(|(obligations, _)| obligations).cloned().collect())
}

/// The obligations and the verifier's diagnostics of one function, without its helpers.
pub(crate) fn verify_function_in_background(
    snapshot: &DbSnapshot,
    path: &Path,
    function: &str,
    interrupted: &dyn Fn() -> bool,
) -> Result<(Vec<Obligation>, Vec<Diagnostic>), Cancelled> {
    let mut rounds = Rounds::new(snapshot, path, Scope::Function(function), obligations)?;
    rounds.finish(interrupted, |_| {})?;
    Ok(rounds.found().next().cloned().unwrap_or_default())
}

/// What to do with a file that does not type-check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BesideErrors {
    ProveNothing,
    /// Reports the diagnostics of the functions that cannot reach an error, but no obligations.
    ProveTheRest,
}

/// The report of `Snapshot::verify`, from proofs that other analyses can share. Imports add
/// only their errors, and only if they are not yet in `verified`, which they join.
pub(crate) fn verify_in_background(
    snapshot: &DbSnapshot,
    path: &Path,
    verified: &mut FxHashSet<Module>,
    beside_errors: BesideErrors,
    interrupted: &dyn Fn() -> bool,
) -> Result<Report, Cancelled> {
    let mut rounds = Rounds::new(snapshot, path, Scope::ProgramExcept(verified), obligations)?;
    let is_well_typed = rounds.checked.is_ok();
    if !is_well_typed && beside_errors == BesideErrors::ProveNothing {
        return Ok(rounds.checked);
    }
    rounds.finish(interrupted, |_| {})?;
    let diagnostics = rounds.diagnostics();
    if !is_well_typed {
        return Ok(Report::checked(diagnostics));
    }
    let obligations = rounds.found().flat_map(|(obligations, _)| obligations).cloned();
    let verification = Verification::new(obligations.collect(), &diagnostics);
    Ok(Report::verified(diagnostics, verification))
}

fn summarize(
    db: &Database,
    module: Module,
    subject: Subject,
) -> SubjectResult<Option<FunctionProof>> {
    let verdicts = &vera_verify::report(db, module, subject).verdicts;
    let statuses: Vec<_> = verdicts.iter().map(|verdict| verify::status(&verdict.status)).collect();
    let diagnostics = verify::diagnostics_of(db, module, subject);
    let proof = |function: FunctionId| {
        let location = locate(db, verdicts.first()?.site)?;
        Some(FunctionProof { name: function.name(db).to_string(), location, statuses })
    };
    let own = subject.function(db).filter(|function| function.module(db) == module);
    (own.and_then(proof), diagnostics)
}
