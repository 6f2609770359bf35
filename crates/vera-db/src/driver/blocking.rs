//! Verification for the command line, which waits for every proof.

use std::ops::ControlFlow;
use std::path::Path;

use rustc_hash::FxHashSet;
use vera_diagnostics::verify::deny_assumptions;
use vera_diagnostics::{Diagnostic, Policy, Report, Verification};
use vera_hir::Module;

use super::own::OwnFindings;
use super::scope::chosen_subjects;
use super::{imports, start};
use crate::cancellation::Cancelled;
use crate::database::Database;
use crate::results::{self, Recording};
use crate::run;
use crate::snapshot::DbSnapshot;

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
        let prepare = || run::prepare(db, module, Some(policy).filter(|_| function.is_none()));
        let mut report = match start::check(db, module, prepare) {
            ControlFlow::Continue(checked) => checked,
            ControlFlow::Break(report) => return report,
        };
        if !report.is_ok() {
            report.diagnostics.extend(db.solver_log.take_disputes(db));
            return report;
        }
        let (verified, denied) = verify_checked(db, module, function, policy);
        report.verification = Some(verified.verification);
        report.diagnostics.extend(verified.diagnostics);
        deny_assumptions(&mut report.diagnostics, policy);
        report.diagnostics.extend(denied);
        report
    })
}

/// Verifies the whole of a program that passes the checker, and denies nothing.
pub fn verify_program(db: &Database, module: Module) -> VerifiedProgram {
    let policy = &Policy::default();
    run::prepare(db, module, Some(policy));
    verify_checked(db, module, None, policy).0
}

/// `policy` is applied to the imports. For the file itself, the errors for the obligations that it
/// denies are given apart, and the denial of assumptions is left to the caller.
fn verify_checked(
    db: &Database,
    module: Module,
    function: Option<&str>,
    policy: &Policy,
) -> (VerifiedProgram, Vec<Diagnostic>) {
    let (mut own, imported, in_imports) = if function.is_some() {
        let subjects = chosen_subjects(db, module, function);
        (OwnFindings::of_subjects(db, module, &subjects, policy), Vec::new(), Vec::new())
    } else {
        let imported = imports::unseen_imports(db, module, &mut FxHashSet::default());
        let record = results::verified_blocking(db, &[(module, Recording::ForTheStore)], policy);
        let own = OwnFindings::of_record(db, module, &record[0], policy);
        let in_imports = imports::diagnostics(db, module, &imported, policy);
        (own, imported, in_imports)
    };
    let (mut verification, mut diagnostics) = own.take_verification();
    verification.modules += imported.len();
    let import_errors = in_imports.iter().filter(|it| it.is_error()).count();
    diagnostics.extend(in_imports);
    diagnostics.extend(db.solver_log.take_disputes(db));
    (VerifiedProgram { verification, diagnostics, import_errors }, own.denied)
}
