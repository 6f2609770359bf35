//! The code and the words for each verdict. `place` names the function, in quotes.

use vera_hir::FunctionId;
use vera_verify::{
    CheckKind, CheckTarget, CheckVerdict, Contradiction, Counterexample, Db, DeferralReason,
    ProofStatus, Replay, SolverLimit,
};

use super::{causes, counterexamples};
use crate::codes::DiagnosticCode::{self, *};
use crate::diagnostic::{Diagnostic, Severity};
use crate::location::{Location, locate};

const SOLVER_FAILURE: DiagnosticCode = E571;

impl Diagnostic {
    /// `consequence` is the start of a sentence that says what was not done.
    pub(crate) fn solver_failure(consequence: &str, cause: &str, at: Option<Location>) -> Self {
        let description = format!("{consequence}, because the solver failed: {cause}.");
        Self::new(Severity::Error, Some(SOLVER_FAILURE), description, at)
    }

    #[doc(hidden)]
    pub fn is_solver_failure(&self) -> bool {
        self.has_code(SOLVER_FAILURE)
    }
}

pub(super) fn place(function: Option<&str>) -> String {
    function.map_or("a type's predicate".to_owned(), |name| format!("'{name}'"))
}

/// The code that goes with a verdict, if it draws a diagnostic or is withheld by one.
pub(super) fn code(verdict: &CheckVerdict) -> Option<DiagnosticCode> {
    match verdict.status {
        ProofStatus::Verified => None,
        ProofStatus::Vacuous(contradiction) => Some(contradiction_code(contradiction)),
        ProofStatus::Violated(_) => violation_code(verdict.kind),
        ProofStatus::SolverFailed(_) => Some(SOLVER_FAILURE),
        ProofStatus::GaveUp(_) if verdict.kind == CheckKind::Ensures => Some(E524),
        ProofStatus::GaveUp(_) => {
            deferral_code(verdict.kind, DeferralReason::MayFail).or(Some(E570))
        }
        ProofStatus::Deferred(reason) => {
            let is_limited = verdict.limit.is_some() || verdict.explanation.advice.is_some();
            match deferral_code(verdict.kind, reason) {
                None if failing_input(verdict).is_some() => Some(E581),
                None if is_limited => Some(E572),
                code => code,
            }
        }
    }
}

fn violation_code(kind: CheckKind) -> Option<DiagnosticCode> {
    Some(match kind {
        CheckKind::Ensures => E500,
        CheckKind::CallPre => E501,
        CheckKind::NatSub => E502,
        CheckKind::NatBind => E503,
        CheckKind::RefineBind => E505,
        CheckKind::Assert => E507,
        CheckKind::DivZero => E526,
        CheckKind::IndexBounds => E527,
        CheckKind::IntOverflow => E528,
        CheckKind::FloatToIntDomain => E529,
        CheckKind::StateDecl => E533,
        CheckKind::Invariant => E550,
        CheckKind::Decreases => E580,
        CheckKind::Requires => return None,
    })
}

/// The input that is shown with a check that is left to run time. Nearly all arithmetic overflows
/// on some input, so that is not shown.
fn failing_input(verdict: &CheckVerdict) -> Option<&Counterexample> {
    verdict.explanation.failing_input.as_deref().filter(|_| verdict.kind != CheckKind::IntOverflow)
}

fn deferral_code(kind: CheckKind, reason: DeferralReason) -> Option<DiagnosticCode> {
    Some(match (kind, reason) {
        (CheckKind::Requires | CheckKind::Ensures, DeferralReason::Generic) => E520,
        (CheckKind::Requires, _) => E521,
        (CheckKind::Ensures, DeferralReason::Clause) => E523,
        (CheckKind::Ensures, _) => E522,
        (CheckKind::Decreases, _) => E525,
        (CheckKind::CallPre, _) => E532,
        (CheckKind::Assert, _) => E535,
        (CheckKind::RefineBind, _) => E506,
        (CheckKind::Invariant, _) => E551,
        (
            CheckKind::NatSub
            | CheckKind::NatBind
            | CheckKind::DivZero
            | CheckKind::IndexBounds
            | CheckKind::IntOverflow
            | CheckKind::FloatToIntDomain
            | CheckKind::StateDecl,
            _,
        ) => return None,
    })
}

fn contradiction_code(contradiction: Contradiction) -> DiagnosticCode {
    match contradiction {
        Contradiction::Written => E538,
        Contradiction::Derived => E539,
        Contradiction::Undecided => E540,
    }
}

pub(super) fn diagnostic(
    db: &dyn Db,
    verdict: &CheckVerdict,
    place: &str,
    text: &str,
    at: &Location,
) -> Option<Diagnostic> {
    let claim = || claim(db, verdict, text);
    let warning = |why: &str| {
        let description = format!(
            "In {place}, it is not proved that {}: {why}. It is checked at run time.",
            claim()
        );
        Some(Diagnostic::warning(code(verdict)?, description, at.clone()).with_tier(3))
    };
    let diagnostic = match &verdict.status {
        ProofStatus::Verified | ProofStatus::Vacuous(_) => return None,
        ProofStatus::SolverFailed(failure) => {
            let consequence = format!("In {place}, it is not known whether {}", claim());
            Diagnostic::solver_failure(&consequence, &failure.cause, Some(at.clone()))
        }
        ProofStatus::Deferred(_) if failing_input(verdict).is_some() => {
            let description = format!(
                "In {place}, {}. It is checked at run time.",
                possible_failure(db, verdict, text)
            );
            Diagnostic::warning(code(verdict)?, description, at.clone()).with_tier(3)
        }
        ProofStatus::GaveUp(SolverLimit::Budget) => warning("the solver ran out of budget")?,
        ProofStatus::GaveUp(SolverLimit::Memory) => warning("the solver ran out of memory")?,
        ProofStatus::Deferred(_) if let Some(limit) = verdict.limit => {
            warning(&format!("the verifier reached its limit of {limit}"))?
        }
        ProofStatus::Deferred(_) if verdict.kind == CheckKind::Requires => {
            let description = format!(
                "In {place}, the precondition `{text}` uses something that the verifier \
                 does not model. \
                 It is checked at run time."
            );
            Diagnostic::warning(code(verdict)?, description, at.clone()).with_tier(3)
        }
        ProofStatus::Deferred(reason) => warning(match reason {
            _ if let Some(cause) = causes::summary(&verdict.explanation) => cause,
            DeferralReason::MayFail => "it does not follow from what is known there",
            DeferralReason::Code => "it depends on code that the verifier models only in part",
            DeferralReason::Clause => {
                "the clause uses something that the verifier models only in part"
            }
            DeferralReason::Generic => {
                "it does not follow for every type, and the program uses none in particular"
            }
        })?,
        ProofStatus::Violated(found) => {
            let is_confirmed =
                matches!(found, Some(Counterexample { run: Replay::Failed { .. }, .. }));
            let description = format!("In {place}, {}.", failure(db, verdict, text, is_confirmed));
            Diagnostic::error(code(verdict)?, description, at.clone())
        }
    };
    let mut diagnostic = causes::locate_cause(db, diagnostic, &verdict.explanation);
    if let ProofStatus::Violated(Some(found)) = &verdict.status {
        diagnostic = counterexamples::attach(db, diagnostic, verdict, found);
    } else if let Some(found) = failing_input(verdict) {
        diagnostic = counterexamples::attach(db, diagnostic, verdict, found);
    }
    let diagnostic = causes::advise(db, diagnostic, &verdict.explanation);
    let related = match verdict.target {
        CheckTarget::Precondition { condition: site, .. } => Some(("The precondition", site)),
        CheckTarget::Invariant(_, site) => Some(("The invariant", site)),
        CheckTarget::Code(_) | CheckTarget::Narrowing(..) | CheckTarget::BuiltinPrecondition(_) => {
            None
        }
    };
    Some(match related.and_then(|(message, site)| Some((message, locate(db, site)?))) {
        Some((message, location)) => diagnostic.with_related(message, location),
        None => diagnostic,
    })
}

/// The condition that must hold, as a noun phrase.
fn condition(db: &dyn Db, verdict: &CheckVerdict, text: &str) -> String {
    match &verdict.target {
        CheckTarget::Precondition { callee, .. } => {
            format!("the precondition `{text}` of '{}'", callee.name(db))
        }
        CheckTarget::BuiltinPrecondition(builtin) => {
            format!("the precondition `{text}` of '{}'", builtin.name())
        }
        CheckTarget::Invariant(data, _) => format!("the invariant `{text}` of '{}'", data.name(db)),
        CheckTarget::Code(_) if verdict.kind == CheckKind::Ensures => {
            format!("the postcondition `{text}`")
        }
        CheckTarget::Code(_) if verdict.kind == CheckKind::Assert => {
            format!("the assertion `{text}`")
        }
        CheckTarget::Code(_) | CheckTarget::Narrowing(..) => format!("the check on `{text}`"),
    }
}

fn claim(db: &dyn Db, verdict: &CheckVerdict, text: &str) -> String {
    if let CheckTarget::Narrowing(_, ty) = &verdict.target {
        return format!("`{text}` has the type {}", ty.display(db));
    }
    match verdict.kind {
        CheckKind::Decreases => format!(
            "the measure `{text}` falls, and stays at or above zero, on every call of the cycle"
        ),
        CheckKind::Requires => format!("the precondition `{text}` can be met"),
        CheckKind::DivZero => format!("the divisor of `{text}` is never zero"),
        CheckKind::NatSub => format!("`{text}` never goes below zero"),
        CheckKind::IndexBounds => format!("the index of `{text}` is in bounds"),
        CheckKind::IntOverflow => format!("`{text}` never overflows"),
        CheckKind::FloatToIntDomain => {
            format!("the float in `{text}` is within the range of an Int")
        }
        CheckKind::Ensures
        | CheckKind::CallPre
        | CheckKind::Assert
        | CheckKind::NatBind
        | CheckKind::RefineBind
        | CheckKind::StateDecl
        | CheckKind::Invariant => format!("{} holds", condition(db, verdict, text)),
    }
}

/// What a run has shown of a check that is an error only if it always fails.
fn possible_failure(db: &dyn Db, verdict: &CheckVerdict, text: &str) -> String {
    match verdict.kind {
        CheckKind::IndexBounds => format!("the index of `{text}` can be out of bounds"),
        CheckKind::FloatToIntDomain => {
            format!("the float in `{text}` can be outside the range of an Int")
        }
        _ => format!("{} can be false", condition(db, verdict, text)),
    }
}

/// `is_confirmed` is whether a run has failed the check.
fn failure(db: &dyn Db, verdict: &CheckVerdict, text: &str, is_confirmed: bool) -> String {
    let may = if is_confirmed { "can" } else { "may" };
    match (verdict.kind, &verdict.target) {
        (CheckKind::NatBind, _) => format!("`{text}` {may} be negative where a Nat is needed"),
        (_, CheckTarget::Narrowing(_, ty)) => {
            format!("`{text}` {may} fail to have the type {}", ty.display(db))
        }
        (CheckKind::NatSub, _) => format!("the Nat subtraction `{text}` {may} go below zero"),
        (CheckKind::DivZero, _) => format!("the divisor of `{text}` {may} be zero"),
        (CheckKind::IndexBounds, _) => format!("the index of `{text}` is out of bounds"),
        (CheckKind::IntOverflow, _) => format!("`{text}` overflows the 64 bits of an Int"),
        (CheckKind::FloatToIntDomain, _) => {
            format!("the float in `{text}` is outside the range of an Int")
        }
        (CheckKind::StateDecl, _) => {
            "an instantiation gives the handler's state another type than its cell".to_owned()
        }
        (CheckKind::Decreases, _) => format!("the measure `{text}` {may} fail to fall"),
        (CheckKind::Assert, _) => format!("{} is false", condition(db, verdict, text)),
        (
            CheckKind::Requires
            | CheckKind::Ensures
            | CheckKind::CallPre
            | CheckKind::RefineBind
            | CheckKind::Invariant,
            _,
        ) => format!("{} {may} be false", condition(db, verdict, text)),
    }
}

pub(super) fn assumption(place: &str, at: Location) -> Diagnostic {
    Diagnostic::warning(W003, format!("An assumption in {place} is believed without proof."), at)
}

/// A derived contradiction that goes away without the contract of `callee`.
pub(super) fn contradicting_callee(
    db: &dyn Db,
    callee: FunctionId,
    place: &str,
    at: Location,
) -> Diagnostic {
    let name = callee.name(db);
    let description = format!(
        "The contract of '{name}' contradicts what else is known in {place}, so nothing in \
         {place} counts as proved."
    );
    let diagnostic = Diagnostic::warning(E539, description, at).with_fix(format!(
        "Mend any error in '{name}' first. If it has none, compare its `ensures` with the \
         `requires` and `assume`s of {place}."
    ));
    match locate(db, callee.site()) {
        Some(at) => diagnostic.with_related("The callee", at),
        None => diagnostic,
    }
}

pub(super) fn contradiction(contradiction: Contradiction, place: &str, at: Location) -> Diagnostic {
    let (severity, finding) = match contradiction {
        Contradiction::Written => {
            (Severity::Error, "contradict each other, so no call can meet them")
        }
        Contradiction::Derived => (
            Severity::Warning,
            "contradict something that follows from the program, such as a callee's contract",
        ),
        Contradiction::Undecided => {
            (Severity::Warning, "are non-linear, and no input that meets them was found")
        }
    };
    let description = format!("The premises of {place} {finding}. Nothing in it counts as proved.");
    Diagnostic::new(severity, Some(contradiction_code(contradiction)), description, Some(at))
}
