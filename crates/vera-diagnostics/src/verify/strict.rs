//! Makes an error of each unproved obligation and assumption that a policy denies.

use vera_hir::Module;
use vera_verify::{CheckVerdict, Db, Subject};

use super::obligations::{describe, kind, status};
use super::{counterexamples, wording};
use crate::codes::DiagnosticCode::{E560, E561, W003};
use crate::diagnostic::{Diagnostic, Severity};
use crate::location::{locate, qualified_name};
use crate::policy::Policy;

/// How many checks of one function are searched for an input that fails them.
const MAX_WITNESSES: usize = 20;

/// An error for each obligation of `subject` that `policy` denies.
pub fn denied(db: &dyn Db, module: Module, subject: Subject, policy: &Policy) -> Vec<Diagnostic> {
    let function = subject.function(db).map(|function| qualified_name(db, function));
    let place = wording::place(function.as_deref());
    let report = vera_verify::report(db, module, subject);

    let is_denied =
        |it: &&CheckVerdict| policy.denies_obligation(kind(it.kind), status(&it.status));
    let mut errors = Vec::new();
    for verdict in report.verdicts.iter().filter(is_denied) {
        let error = unproved(db, verdict, &place);
        let witness =
            if errors.len() < MAX_WITNESSES { vera_verify::witness(db, verdict) } else { None };
        errors.push(match witness {
            Some(found) => counterexamples::attach(db, error, verdict, &found),
            None => error,
        });
    }
    errors
}

fn unproved(db: &dyn Db, verdict: &CheckVerdict, place: &str) -> Diagnostic {
    let (kind, text) = (kind(verdict.kind).as_str(), describe(db, verdict));
    let description = format!("In {place}, the {kind} check on `{text}` is left to run time.");
    Diagnostic::new(Severity::Error, Some(E560), description, locate(db, verdict.site))
}

/// If `policy` denies assumptions, replaces the warning about each by an error.
pub fn deny_assumptions(diagnostics: &mut [Diagnostic], policy: &Policy) {
    if !policy.denies_assumptions() {
        return;
    }
    for warning in diagnostics.iter_mut().filter(|it| it.has_code(W003)) {
        let (description, location) = (warning.description.clone(), warning.location.clone());
        *warning = Diagnostic::new(Severity::Error, Some(E561), description, location);
    }
}
