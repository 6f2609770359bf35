//! Locates and words the verifier's verdicts.

mod causes;
mod counterexamples;
mod disputes;
mod obligations;
mod strict;
mod wording;

use vera_hir::Module;
use vera_verify::{Db, ProofStatus, Subject};

pub use self::disputes::dispute;
use self::obligations::kind;
pub use self::obligations::{obligation, status};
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
    if is_fully_proved(vera_verify::report(db, module, subject)) {
        Vec::new()
    } else {
        locate_report(db, module, subject).1
    }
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
    let place = wording::place(function.as_deref());
    let unlocated =
        |what: &str| Diagnostic::internal_error(&format!("{what} in {place} cannot be located."));
    let mut obligations = Vec::new();
    let mut diagnostics = Vec::new();
    for verdict in &report.verdicts {
        let Some(found) = obligation(db, verdict, function) else {
            let (kind, status) = (kind(verdict.kind).as_str(), status(&verdict.status).as_str());
            diagnostics.push(unlocated(&format!("an obligation ({kind}, {status})")));
            continue;
        };
        diagnostics.extend(wording::diagnostic(
            db,
            verdict,
            &place,
            &found.description,
            &found.location,
        ));
        obligations.push(found);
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
    (obligations, diagnostics)
}
