//! Words an outcome on which the cache, the interval analysis or a run disagreed with Z3.

use vera_hir::{Module, Site};
use vera_smt::Audit;
use vera_syntax::TextRange;
use vera_verify::{Db, Subject, SubjectKind};

use crate::codes::DiagnosticCode;
use crate::diagnostic::{Diagnostic, Severity};
use crate::location::{Location, locate, qualified_name};

/// The error for a failed `audit` of an outcome of `subject`.
pub fn dispute(db: &dyn Db, subject: Subject, audit: Audit) -> Diagnostic {
    let (name, site): (String, Site) = match *subject.kind(db) {
        SubjectKind::Function(function, _) => {
            (format!("'{}'", qualified_name(db, function)), function.site())
        }
        SubjectKind::Refinement(refinement) => ("a predicate".to_owned(), refinement.site(db)),
        SubjectKind::Invariant(data) => (format!("'{}'", data.name(db)), data.site()),
    };
    let location = locate(db, site);
    let bug = match audit {
        Audit::LanesDiffered => Some((
            "Z3 disagrees with the verifier's own reasoning",
            "This report rests on Z3's outcome.",
        )),
        Audit::RunDiffered => {
            Some(("Z3 proves a check that a run fails", "This report rests on the run."))
        }
        Audit::Passed | Audit::Differed => None,
    };
    if let Some((finding, consequence)) = bug {
        let description = format!("Internal error: for {name}, {finding}.");
        return Diagnostic::new(Severity::Error, Some(DiagnosticCode::E699), description, location)
            .with_rationale(format!("This is a bug in the verifier. {consequence}"));
    }
    let description = format!("The cache's outcome for {name} differs from the solver's.");
    false_entry(description, location)
}

/// The error for a stored result of `module` that differs from the one that was just found.
pub fn module_dispute(db: &dyn Db, module: Module) -> Diagnostic {
    let description = "The cache's result for this module differs from the verifier's.".to_owned();
    false_entry(description, Some(Location::new(db, module.file(db), TextRange::default())))
}

fn false_entry(description: String, location: Option<Location>) -> Diagnostic {
    Diagnostic::new(Severity::Error, None, description, location)
        .with_rationale(
            "The entry had a valid checksum, so it was not damaged by accident. \
             It has been replaced, and this report rests on the solver's outcome.",
        )
        .with_fix("Find out who can write the cache's folder, and run `vera cache clear`.")
}
