//! Locates and words what `vera-sep` finds in a file of separation logic.

use std::ops::Range;

use vera_hir::{Db, File};
use vera_sep::{EntailmentVerdict, InputError, UnknownReason};
use vera_syntax::TextRange;

use crate::diagnostic::{Diagnostic, Severity, syntax_message};
use crate::location::Location;
use crate::report::{Obligation, ObligationKind, Report, Status, Verification};
use crate::text::lines;

/// A diagnostic shows no more of a countermodel than this.
const MAX_CELLS_SHOWN: usize = 40;

/// A check, a lemma or a `check-sat`, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entailment {
    /// `None` if the claim was given none.
    pub name: Option<String>,
    /// Whether other claims may use it once it is proved.
    pub is_lemma: bool,
    /// The claim, or the `check-sat` command.
    pub location: Location,
    /// With its proof, its countermodel, or why there is neither.
    pub verdict: EntailmentVerdict,
    /// Under [`EntailMode::Frame`], in the text syntax.
    pub frame: Option<String>,
}

impl Entailment {
    /// A check without a name.
    #[doc(hidden)]
    pub fn new(location: Location, verdict: EntailmentVerdict, frame: Option<String>) -> Self {
        Self { name: None, is_lemma: false, location, verdict, frame }
    }
}

/// The claims of a file as obligations. Each comes with whether the cache held another answer.
pub fn report(claims: Vec<(Entailment, bool)>) -> Report {
    let (mut obligations, mut diagnostics) = (Vec::new(), Vec::new());
    for (claim, is_disputed) in claims {
        let noun = if claim.is_lemma { "lemma" } else { "check" };
        let subject = match &claim.name {
            Some(name) => format!("The {noun} '{name}'"),
            None => format!("This {noun}"),
        };
        let error = |description: String| {
            Diagnostic::new(Severity::Error, None, description, Some(claim.location.clone()))
        };
        if is_disputed {
            diagnostics
                .push(error(format!("{subject} had another answer in the cache, now replaced.")));
        }
        let status = match &claim.verdict {
            EntailmentVerdict::Valid(_) => Status::Verified,
            EntailmentVerdict::Invalid(model) => {
                let heap = model.abridged_heap_text(MAX_CELLS_SHOWN);
                let values = model.variables_text();
                let place = if values.is_empty() { "" } else { ", where " };
                diagnostics
                    .push(error(format!("{subject} fails on the heap {heap}{place}{values}.")));
                Status::Violated
            }
            EntailmentVerdict::Unknown(UnknownReason::Solver(_)) => {
                diagnostics.extend(solver_failure(&claim));
                Status::Timeout
            }
            // No check at run time stands behind a claim, so nothing but a proof will do.
            EntailmentVerdict::Unknown(reason) => {
                diagnostics.push(error(format!("{subject} is not proved: {reason}.")));
                Status::Tier3Unguarded
            }
        };
        obligations.push(Obligation {
            kind: ObligationKind::Entailment,
            status,
            description: Vec::from_iter(lines(claim.location.text())).join("\n"),
            location: claim.location,
            code: None,
            function: claim.name,
            callee_condition: None,
        });
    }
    let verification = Verification::new(obligations, &diagnostics);
    Report::verified(diagnostics, verification)
}

/// The error for `claim`, if the solver failed on it.
pub fn solver_failure(claim: &Entailment) -> Option<Diagnostic> {
    let EntailmentVerdict::Unknown(UnknownReason::Solver(cause)) = &claim.verdict else {
        return None;
    };
    let location = Some(claim.location.clone());
    Some(Diagnostic::solver_failure("This entailment has no answer", cause, location))
}

/// The report on a file that has these errors in its text.
pub fn rejection(db: &dyn Db, file: File, errors: &[InputError]) -> Report {
    let diagnostic = |error: &InputError| {
        let location = locate(db, file, &error.range);
        // A quoted symbol may hold line breaks.
        let message = Vec::from_iter(lines(&syntax_message(error, &location))).join("\\n");
        Diagnostic::new(Severity::Error, None, message, Some(location))
    };
    Report::checked(errors.iter().map(diagnostic).collect())
}

/// The offsets fit 32 bits, because a file is far smaller than 4 GiB.
pub fn locate(db: &dyn Db, file: File, range: &Range<usize>) -> Location {
    Location::new(db, file, TextRange::new((range.start as u32).into(), (range.end as u32).into()))
}
