//! Makes an error of each unproved obligation and assumption that a policy denies.

use std::path::Path;

use vera_hir::{Db as _, Module};
use vera_verify::{CheckVerdict, Db, Subject};

use super::policy::Policy;
use super::{
    chosen_subjects, counterexamples, describe, kind, locate, qualified_name, status, wording,
};
use crate::threads::parallel_map;
use crate::{Cancelled, Diagnostic, Report, Severity, Snapshot};

/// How many checks of one function are searched for an input that fails them.
const MAX_WITNESSES: usize = 20;

impl Snapshot {
    /// As [`Snapshot::verify_with_policy`] under [`Policy::strict`].
    pub fn verify_strictly(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
    ) -> Result<Report, Cancelled> {
        self.verify_with_policy(path, function, &Policy::strict())
    }

    /// As [`Snapshot::verify`], or [`Snapshot::verify_function`] if `function` is given, with an
    /// error for each thing that `policy` denies. For an obligation that is E560, with a confirmed
    /// counterexample if one is found. For an `assume` it is E561, in place of W003.
    pub fn verify_with_policy(
        &self,
        path: impl AsRef<Path>,
        function: Option<&str>,
        policy: &Policy,
    ) -> Result<Report, Cancelled> {
        let path = path.as_ref();
        let mut report = self.verify_part(path, function, policy)?;
        if report.verification.is_none() || !policy.may_deny() {
            return Ok(report);
        }
        if policy.denies_assumptions() {
            deny_assumptions(&mut report.diagnostics);
        }
        let found = self.run(|db| {
            let module = db.entry_module(db.file(path));
            parallel_map(db, &chosen_subjects(db, module, function), |db, &subject| {
                denied(db, module, subject, policy)
            })
        })?;
        for errors in found.unwrap_or_else(|panic| vec![Err(panic)]) {
            report
                .diagnostics
                .extend(errors.unwrap_or_else(|panic| vec![Diagnostic::internal(&panic)]));
        }
        Ok(report)
    }
}

pub(super) fn denied(
    db: &dyn Db,
    module: Module,
    subject: Subject,
    policy: &Policy,
) -> Vec<Diagnostic> {
    let function = subject.function(db).map(|function| qualified_name(db, function));
    let place = wording::place(function.as_deref());
    let report = vera_verify::report(db, module, subject);

    let is_denied =
        |it: &&CheckVerdict| policy.denies_obligation(kind(it.kind), status(&it.status));
    let mut errors = Vec::new();
    for verdict in report.verdicts.iter().filter(is_denied) {
        let error = unproved(db, verdict, &place);
        let is_searched = errors.len() < MAX_WITNESSES;
        errors.push(match is_searched.then(|| vera_verify::witness(db, verdict)).flatten() {
            Some(found) => counterexamples::attach(db, error, &found),
            None => error,
        });
    }
    errors
}

fn unproved(db: &dyn Db, verdict: &CheckVerdict, place: &str) -> Diagnostic {
    let (kind, text) = (kind(verdict.kind).as_str(), describe(db, verdict));
    let description = format!("In {place}, the {kind} check on `{text}` is left to run time.");
    Diagnostic::new(Severity::Error, Some("E560"), description, locate(db, verdict.site))
}

/// The error takes the place of the warning.
pub(super) fn deny_assumptions(diagnostics: &mut [Diagnostic]) {
    for warning in diagnostics.iter_mut().filter(|it| it.code == Some("W003")) {
        let (description, location) = (warning.description.clone(), warning.location.clone());
        *warning = Diagnostic::new(Severity::Error, Some("E561"), description, location);
    }
}
