//! Verification for the command line: one round that waits for every proof.

use std::ops::ControlFlow;
use std::path::Path;

use rustc_hash::FxHashSet;
use vera_diagnostics::verify::{denied, deny_assumptions};
use vera_diagnostics::{Diagnostic, Policy, Report, Verification};
use vera_hir::Module;

use super::scope::{Scope, chosen_subjects};
use super::tasks::{Driver, obligations};
use super::{imports, start};
use crate::cancellation::Cancelled;
use crate::database::Database;
use crate::snapshot::{DbSnapshot, NamedFiles};
use crate::threads::parallel_map;

/// What the verifier found in a program that passes the checker.
pub struct VerifiedProgram {
    pub verification: Verification,
    /// Those of the file, then those of its imports, then the cache's false entries.
    pub diagnostics: Vec<Diagnostic>,
    /// How many of the diagnostics are errors in imports.
    pub import_errors: usize,
}

/// Checks the program at `path` and, if that finds no error, verifies it under `policy`. With a
/// `function`, only that one and its helpers are verified.
pub fn verify(
    snapshot: &DbSnapshot,
    path: &Path,
    function: Option<&str>,
    policy: &Policy,
) -> Result<Report, Cancelled> {
    let _span = tracing::debug_span!("verify", file = %path.display()).entered();
    snapshot.report(path, |db, module| {
        let mut report = match start::check(db, module) {
            ControlFlow::Continue(checked) if checked.is_ok() => checked,
            ControlFlow::Continue(report) | ControlFlow::Break(report) => return report,
        };
        let verified = verify_checked(db, module, function, policy, snapshot.named_files());
        report.verification = Some(verified.verification);
        report.diagnostics.extend(verified.diagnostics);
        if policy.may_deny() {
            deny_assumptions(&mut report.diagnostics, policy);
            report.diagnostics.extend(denied_obligations(db, module, function, policy));
        }
        report
    })
}

/// Verifies the whole of a program that passes the checker, and denies nothing.
pub fn verify_program(db: &Database, module: Module) -> VerifiedProgram {
    verify_checked(db, module, None, &Policy::default(), &NamedFiles::default())
}

/// `policy` is applied to the imports. For the file itself that is left to the caller.
fn verify_checked(
    db: &Database,
    module: Module,
    function: Option<&str>,
    policy: &Policy,
    named: &NamedFiles,
) -> VerifiedProgram {
    let (scope, imported) = match function {
        Some(name) => (Scope::FunctionAndHelpers(name), Vec::new()),
        None => (Scope::File, imports::unseen_imports(db, module, &mut FxHashSet::default())),
    };
    let no_errors = Report::checked(Vec::new());
    let mut driver = Driver::new(db, module, &no_errors, scope, obligations);
    driver.round(db);
    // Not only in debug builds: a subject that was left out would pass as having nothing to report.
    assert_eq!(driver.pending(), 0, "a blocking round left a subject unverified");

    let mut diagnostics: Vec<Diagnostic> = driver.diagnostics().cloned().collect();
    let mut verification =
        Verification::new(driver.into_gathered().flatten().collect(), &diagnostics);
    verification.modules += imported.len();

    let in_imports = imports::diagnostics(db, module, &imported, policy, named);
    let import_errors = in_imports.iter().filter(|it| it.is_error()).count();
    diagnostics.extend(in_imports);
    diagnostics.extend(db.solver_log.take_disputes(db));
    VerifiedProgram { verification, diagnostics, import_errors }
}

/// An error for each of the file's own obligations that `policy` denies.
fn denied_obligations(
    db: &Database,
    module: Module,
    function: Option<&str>,
    policy: &Policy,
) -> Vec<Diagnostic> {
    let subjects = chosen_subjects(db, module, function);
    let results = parallel_map(db, &subjects, |db, &subject| denied(db, module, subject, policy));
    results
        .into_iter()
        .flat_map(|errors| errors.unwrap_or_else(|panic| vec![panic.diagnostic()]))
        .collect()
}
