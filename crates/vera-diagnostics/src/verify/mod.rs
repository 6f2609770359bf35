//! Locates and words the verifier's verdicts.

mod causes;
mod counterexamples;
mod disputes;
mod obligations;
mod strict;
mod wording;

use vera_hir::Module;
use vera_verify::{Db, ProofStatus, Subject};

pub use self::disputes::{dispute, module_dispute};
use self::obligations::describe;
pub use self::obligations::{obligation, status, unlocated_obligation};
pub use self::strict::{denied, deny_assumptions};
use crate::diagnostic::Diagnostic;
use crate::location::{locate, qualified_name};
use crate::report::Obligation;

/// The obligations and diagnostics of `subject`, in the program that starts at `module`.
pub fn locate_report(
    db: &dyn Db,
    module: Module,
    subject: Subject,
) -> (Vec<Obligation>, Vec<Diagnostic>) {
    let function = subject.function(db).map(|function| qualified_name(db, function));
    locate_verdicts(db, vera_verify::report(db, module, subject), &function)
}

/// The diagnostics of [`locate_report`]. Most functions have none, and describing their obligations
/// would be most of the cost of a keystroke.
pub fn diagnostics_of(db: &dyn Db, module: Module, subject: Subject) -> Vec<Diagnostic> {
    let report = vera_verify::report(db, module, subject);
    if is_fully_proved(report) {
        return Vec::new();
    }
    let function = subject.function(db).map(|function| qualified_name(db, function));
    verdict_diagnostics(db, report, &function)
}

/// Whether everything is proved, and from no `assume` or contradiction.
pub fn is_fully_proved(report: &vera_verify::SubjectReport) -> bool {
    report.verdicts.iter().all(|verdict| verdict.status == ProofStatus::Verified)
        && report.assumptions.is_empty()
        && report.contradiction.is_none()
}

/// Whatever cannot be located is an internal error. To leave it out could hide a false claim.
pub fn locate_verdicts(
    db: &dyn Db,
    report: &vera_verify::SubjectReport,
    function: &Option<String>,
) -> (Vec<Obligation>, Vec<Diagnostic>) {
    let mut obligations = Vec::new();
    let mut diagnostics = verdict_diagnostics(db, report, function);
    for verdict in &report.verdicts {
        match obligation(db, verdict, function) {
            Some(found) => obligations.push(found),
            // Any other has its error already.
            None if verdict.status == ProofStatus::Verified => {
                diagnostics.push(unlocated_obligation(verdict).unlocated_error(function));
            }
            None => {}
        }
    }
    (obligations, diagnostics)
}

/// The error for `what`, whose place in `function` is not in the present text.
pub(crate) fn unlocated_error(what: &str, function: &Option<String>) -> Diagnostic {
    let place = wording::place(function.as_deref());
    Diagnostic::internal_error(&format!("{what} in {place} cannot be located."))
}

/// Locates nothing for a check that is proved, so that it reads no position in a callee's file.
fn verdict_diagnostics(
    db: &dyn Db,
    report: &vera_verify::SubjectReport,
    function: &Option<String>,
) -> Vec<Diagnostic> {
    let place = wording::place(function.as_deref());
    let unlocated = |what: &str| unlocated_error(what, function);
    let mut diagnostics = Vec::new();
    for verdict in report.verdicts.iter().filter(|it| it.status != ProofStatus::Verified) {
        let Some(location) = locate(db, verdict.site) else {
            diagnostics.push(unlocated_obligation(verdict).unlocated_error(function));
            continue;
        };
        let description = describe(db, verdict);
        diagnostics.extend(wording::diagnostic(db, verdict, &place, &description, &location));
    }
    for &site in &report.assumptions {
        diagnostics.push(match locate(db, site) {
            Some(location) => wording::assumption(&place, location),
            None => unlocated("an assumption"),
        });
    }
    if let Some((contradiction, site)) = report.contradiction {
        diagnostics.push(match (locate(db, site), report.contradicting_callee) {
            (Some(at), Some(callee)) => wording::contradicting_callee(db, callee, &place, at),
            (Some(at), None) => wording::contradiction(contradiction, &place, at),
            (None, _) => unlocated("a contradiction"),
        });
    }
    diagnostics
}
