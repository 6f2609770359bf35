//! Verification for an editor: verdicts arrive as they are found, and an error in one function
//! leaves the others their proofs.

mod detached;
mod intact;
mod rounds;

use std::path::Path;

use rustc_hash::FxHashSet;
use vera_hir::{FunctionId, Module};
use vera_verify::Subject;

pub(crate) use self::detached::Detached;
use self::rounds::{Rounds, Scope};
use crate::db::Database;
use crate::{
    Cancelled, Diagnostic, Location, Obligation, Report, Snapshot, Status, Verification, verify,
};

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

impl Snapshot {
    /// Like [`Snapshot::verify`], with four differences that suit an editor.
    ///
    /// - `progress` is given the checker's errors at once, and partial results if proofs take long.
    /// - A proof that a change interrupts goes on, and the next analysis picks it up if it still
    ///   needs it. Otherwise that analysis stops it.
    /// - Beside an error inside a function, the functions that cannot reach that one are proved.
    /// - Imports are verified after the file, and only their errors are reported.
    ///
    /// ```
    /// # use vera_ide::{Change, Host, Status};
    /// let mut host = Host::default();
    /// let mut change = Change::new();
    /// change.set_text(
    ///     "main.vera",
    ///     "public fn bad(-> @Int) requires(true) ensures(true) effects(pure) { true }
    ///      public fn one(-> @Int) requires(true) ensures(@Int.result == 1) effects(pure) { 1 }",
    /// );
    /// host.apply(change);
    ///
    /// let analysis = host.snapshot().analyze("main.vera", |partial| {
    ///     println!("{} to go", partial.pending);
    /// })?;
    /// assert_eq!(analysis.diagnostics[0].code, Some("E121"));
    /// assert_eq!(analysis.functions[0].name, "one");
    /// assert_eq!(analysis.functions[0].statuses, [Status::Verified; 2]);
    /// # Ok::<(), vera_ide::Cancelled>(())
    /// ```
    pub fn analyze(
        &self,
        path: impl AsRef<Path>,
        mut progress: impl FnMut(Analysis),
    ) -> Result<Analysis, Cancelled> {
        let (path, file) = (path.as_ref(), self.normalize(&path)?);
        let mut verified = FxHashSet::default();
        let mut rounds = Rounds::new(self, path, Scope::Program(&mut verified), summarize)?;
        let is_import_error = |found: &Diagnostic| {
            found.is_error() && found.location.as_ref().is_some_and(|at| at.file != file)
        };
        let analysis = |rounds: &Rounds<'_, (Option<FunctionProof>, Vec<Diagnostic>)>| {
            let diagnostics = rounds.diagnostics(|(_, diagnostics)| diagnostics);
            let functions = match diagnostics.iter().any(is_import_error) {
                true => Vec::new(),
                false => rounds.found().filter_map(|(function, _)| function.clone()).collect(),
            };
            Analysis { diagnostics, functions, pending: rounds.pending() }
        };
        if !rounds.checked.is_ok() && rounds.pending() > 0 {
            progress(analysis(&rounds));
        }
        rounds.finish(&|| false, |rounds| progress(analysis(rounds)))?;
        Ok(analysis(&rounds))
    }

    /// The obligations of `path` whose verdicts are known or take only a moment to find.
    pub fn obligations_so_far(&self, path: impl AsRef<Path>) -> Result<Vec<Obligation>, Cancelled> {
        let locate = |db: &Database, module, subject| verify::locate_report(db, module, subject).0;
        let mut rounds = Rounds::new(self, path.as_ref(), Scope::File, locate)?;
        rounds.round()?;
        Ok(rounds.found().flatten().cloned().collect())
    }

    /// The obligations and the verifier's diagnostics of one function, without its helpers.
    pub(crate) fn verify_function_detached(
        &self,
        path: &Path,
        function: &str,
        interrupted: &dyn Fn() -> bool,
    ) -> Result<(Vec<Obligation>, Vec<Diagnostic>), Cancelled> {
        let locate = |db: &Database, module, subject| verify::locate_report(db, module, subject);
        let mut rounds = Rounds::new(self, path, Scope::Function(function), locate)?;
        rounds.finish(interrupted, |_| {})?;
        Ok(rounds.found().next().cloned().unwrap_or_default())
    }

    /// The report of [`Snapshot::verify`], from proofs that other analyses can share. Imports add
    /// only their errors, and only if they are not yet in `verified`, which they join.
    pub(crate) fn verify_detached(
        &self,
        path: &Path,
        verified: &mut FxHashSet<Module>,
        interrupted: &dyn Fn() -> bool,
    ) -> Result<Report, Cancelled> {
        let locate = |db: &Database, module, subject| verify::locate_report(db, module, subject);
        let mut rounds = Rounds::new(self, path, Scope::Program(verified), locate)?;
        if !rounds.checked.is_ok() {
            return Ok(rounds.checked);
        }
        rounds.finish(interrupted, |_| {})?;
        let diagnostics = rounds.diagnostics(|(_, diagnostics)| diagnostics);
        let obligations = rounds.found().flat_map(|(obligations, _)| obligations).cloned();
        let verification = Some(Verification::new(obligations.collect(), &diagnostics));
        Ok(Report { diagnostics, verification })
    }
}

fn summarize(
    db: &Database,
    module: Module,
    subject: Subject,
) -> (Option<FunctionProof>, Vec<Diagnostic>) {
    let verdicts = &vera_verify::report(db, module, subject).verdicts;
    let statuses: Vec<_> = verdicts.iter().map(|verdict| verify::status(&verdict.status)).collect();
    let diagnostics = verify::diagnostics_of(db, module, subject);
    let proof = |function: FunctionId| {
        let location = verify::locate(db, verdicts.first()?.site)?;
        Some(FunctionProof { name: function.name(db).to_string(), location, statuses })
    };
    let own = subject.function(db).filter(|function| function.module(db) == module);
    (own.and_then(proof), diagnostics)
}
