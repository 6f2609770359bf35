//! The code and the words for each verdict. `place` names the function, in quotes.

use vera_verify::{
    About, Advice, Contradiction, Counterexample, Db, Doubt, Exhausted, Gap, Kind, Run, Status,
    Verdict,
};

use super::{counterexamples, locate, one_line};
use crate::{Diagnostic, Location, Severity};

const SOLVER_FAILURE: &str = "E571";

impl Diagnostic {
    /// `consequence` is the start of a sentence that says what was not done.
    pub(crate) fn solver_failure(consequence: &str, cause: &str, at: Option<Location>) -> Self {
        let description = format!("{consequence}, because the solver failed: {cause}.");
        Self::new(Severity::Error, Some(SOLVER_FAILURE), description, at)
    }

    pub(crate) fn is_solver_failure(&self) -> bool {
        self.code == Some(SOLVER_FAILURE)
    }
}

pub(super) fn place(function: Option<&str>) -> String {
    function.map_or("a type's predicate".to_owned(), |name| format!("'{name}'"))
}

/// The code that goes with a verdict, if it draws a diagnostic or is withheld by one.
pub(super) fn code(verdict: &Verdict) -> Option<&'static str> {
    match verdict.status {
        Status::Verified => None,
        Status::Vacuous(contradiction) => Some(contradiction_code(contradiction)),
        Status::Violated(_) => violation_code(verdict.kind),
        Status::SolverFailed(_) => Some(SOLVER_FAILURE),
        Status::GaveUp(_) if verdict.kind == Kind::Ensures => Some("E524"),
        Status::GaveUp(_) => deferral_code(verdict.kind, Doubt::MayFail).or(Some("E570")),
        Status::Deferred(doubt) => {
            let is_limited = verdict.limit.is_some() || verdict.explanation.advice.is_some();
            deferral_code(verdict.kind, doubt).or(is_limited.then_some("E572"))
        }
    }
}

fn violation_code(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Ensures => "E500",
        Kind::CallPre => "E501",
        Kind::NatSub => "E502",
        Kind::NatBind => "E503",
        Kind::RefineBind => "E505",
        Kind::Assert => "E507",
        Kind::DivZero => "E526",
        Kind::IndexBounds => "E527",
        Kind::IntOverflow => "E528",
        Kind::FloatToIntDomain => "E529",
        Kind::StateDecl => "E533",
        Kind::Invariant => "E550",
        Kind::Requires | Kind::Decreases => return None,
    })
}

fn deferral_code(kind: Kind, doubt: Doubt) -> Option<&'static str> {
    Some(match (kind, doubt) {
        (Kind::Requires | Kind::Ensures, Doubt::Generic) => "E520",
        (Kind::Requires, _) => "E521",
        (Kind::Ensures, Doubt::Clause) => "E523",
        (Kind::Ensures, _) => "E522",
        (Kind::Decreases, _) => "E525",
        (Kind::CallPre, _) => "E532",
        (Kind::Assert, _) => "E535",
        (Kind::RefineBind, _) => "E506",
        (Kind::Invariant, _) => "E551",
        (
            Kind::NatSub
            | Kind::NatBind
            | Kind::DivZero
            | Kind::IndexBounds
            | Kind::IntOverflow
            | Kind::FloatToIntDomain
            | Kind::StateDecl,
            _,
        ) => return None,
    })
}

fn contradiction_code(contradiction: Contradiction) -> &'static str {
    match contradiction {
        Contradiction::Written => "E538",
        Contradiction::Derived => "E539",
        Contradiction::Undecided => "E540",
    }
}

pub(super) fn diagnostic(
    db: &dyn Db,
    verdict: &Verdict,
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
        Status::Verified | Status::Vacuous(_) => return None,
        Status::SolverFailed(failure) => {
            let consequence = format!("In {place}, it is not known whether {}", claim());
            Diagnostic::solver_failure(&consequence, &failure.cause, Some(at.clone()))
        }
        Status::GaveUp(Exhausted::Budget) => warning("the solver ran out of budget")?,
        Status::GaveUp(Exhausted::Memory) => warning("the solver ran out of memory")?,
        Status::Deferred(_) if let Some(limit) = verdict.limit => {
            warning(&format!("the verifier reached its limit of {limit}"))?
        }
        Status::Deferred(_) if verdict.kind == Kind::Requires => {
            let description = format!(
                "In {place}, the precondition `{text}` uses something that the verifier does not model. \
                 It is checked at run time."
            );
            Diagnostic::warning(code(verdict)?, description, at.clone()).with_tier(3)
        }
        Status::Deferred(doubt) => warning(match doubt {
            _ if verdict.explanation.advice.is_some() => "a definition is known only in part",
            Doubt::MayFail => "it does not follow from what is known there",
            Doubt::Code => "it depends on code that the verifier models only in part",
            Doubt::Clause => "the clause uses something that the verifier models only in part",
            Doubt::Generic => {
                "it does not follow for every type, and the program uses none in particular"
            }
        })?,
        Status::Violated(found) => {
            let seen = matches!(found, Some(Counterexample { run: Run::Failed { .. }, .. }));
            let description = format!("In {place}, {}.", failure(db, verdict, text, seen));
            Diagnostic::error(code(verdict)?, description, at.clone())
        }
    };
    let mut diagnostic = explained(db, diagnostic, verdict);
    if let Status::Violated(Some(found)) = &verdict.status {
        diagnostic = counterexamples::attach(db, diagnostic, found);
    }
    let related = match verdict.about {
        About::Precondition { condition: site, .. } => Some(("The precondition", site)),
        About::Invariant(_, site) => Some(("The invariant", site)),
        About::Code(_) | About::Narrowing(..) | About::BuiltinPrecondition(_) => None,
    };
    Some(match related.and_then(|(message, site)| Some((message, locate(db, site)?))) {
        Some((message, location)) => diagnostic.with_related(message, location),
        None => diagnostic,
    })
}

/// Adds which part of the claim fails, and what would help.
fn explained(db: &dyn Db, mut diagnostic: Diagnostic, verdict: &Verdict) -> Diagnostic {
    if let Some(at) = verdict.explanation.conjunct.and_then(|site| locate(db, site)) {
        diagnostic.description +=
            &format!(" The first conjunct that fails to follow is `{}`.", one_line(at.text()));
        diagnostic = diagnostic.with_related("The failing conjunct", at);
    }
    let (finding, fix) = match verdict.explanation.advice {
        None => return diagnostic,
        Some(Advice::MoreFuel(function, fuel)) => {
            let name = function.name(db);
            (
                format!("The proof ran out of fuel for '{name}'."),
                format!(
                    "Add the line `--@ reveal {name} fuel {fuel}` inside the function; the claim is then proved."
                ),
            )
        }
        Some(Advice::Mind(Gap::OutOfFuel(function))) => {
            let name = function.name(db);
            (
                format!("The proof ran out of fuel for '{name}'."),
                format!(
                    "If the claim needs induction, prove it in a recursive lemma and call that. \
                     Otherwise unfold further with `--@ reveal {name} fuel N`."
                ),
            )
        }
        Some(Advice::Mind(Gap::Hidden(function))) => {
            let name = function.name(db);
            (
                format!("The definition of '{name}' is hidden here."),
                format!(
                    "Remove `--@ hide {name}`, or call a lemma that states what is needed of it."
                ),
            )
        }
        Some(Advice::Mind(Gap::MayNotTerminate(function))) => {
            let name = function.name(db);
            (
                format!(
                    "The definition of '{name}' is not used, since it is not proved to terminate."
                ),
                format!("Give '{name}' a `decreases` clause that is proved."),
            )
        }
    };
    diagnostic.description += &format!(" {finding}");
    diagnostic.with_fix(fix)
}

/// The condition that must hold, as a noun phrase.
fn condition(db: &dyn Db, verdict: &Verdict, text: &str) -> String {
    match &verdict.about {
        About::Precondition { callee, .. } => {
            format!("the precondition `{text}` of '{}'", callee.name(db))
        }
        About::BuiltinPrecondition(builtin) => {
            format!("the precondition `{text}` of '{}'", builtin.name())
        }
        About::Invariant(data, _) => format!("the invariant `{text}` of '{}'", data.name(db)),
        About::Code(_) if verdict.kind == Kind::Ensures => format!("the postcondition `{text}`"),
        About::Code(_) if verdict.kind == Kind::Assert => format!("the assertion `{text}`"),
        About::Code(_) | About::Narrowing(..) => format!("the check on `{text}`"),
    }
}

fn claim(db: &dyn Db, verdict: &Verdict, text: &str) -> String {
    match &verdict.about {
        About::Narrowing(_, ty) => format!("`{text}` has the type {}", ty.display(db)),
        _ if verdict.kind == Kind::Decreases => {
            format!(
                "the measure `{text}` falls, and stays at or above zero, on every call of the cycle"
            )
        }
        _ if verdict.kind == Kind::Requires => format!("the precondition `{text}` can be met"),
        _ if verdict.kind == Kind::DivZero => format!("the divisor of `{text}` is never zero"),
        _ if verdict.kind == Kind::NatSub => format!("`{text}` never goes below zero"),
        _ if verdict.kind == Kind::IndexBounds => format!("the index of `{text}` is in bounds"),
        _ if verdict.kind == Kind::IntOverflow => format!("`{text}` never overflows"),
        _ if verdict.kind == Kind::FloatToIntDomain => {
            format!("the float in `{text}` is within the range of an Int")
        }
        _ => format!("{} holds", condition(db, verdict, text)),
    }
}

/// `seen` is whether a run has failed the check.
fn failure(db: &dyn Db, verdict: &Verdict, text: &str, seen: bool) -> String {
    let may = if seen { "can" } else { "may" };
    match (verdict.kind, &verdict.about) {
        (Kind::NatBind, _) => format!("`{text}` {may} be negative where a Nat is needed"),
        (_, About::Narrowing(_, ty)) => {
            format!("`{text}` {may} fail to have the type {}", ty.display(db))
        }
        (Kind::NatSub, _) => format!("the Nat subtraction `{text}` {may} go below zero"),
        (Kind::DivZero, _) => format!("the divisor of `{text}` {may} be zero"),
        (Kind::IndexBounds, _) => format!("the index of `{text}` is out of bounds"),
        (Kind::IntOverflow, _) => format!("`{text}` overflows the 64 bits of an Int"),
        (Kind::FloatToIntDomain, _) => {
            format!("the float in `{text}` is outside the range of an Int")
        }
        (Kind::StateDecl, _) => {
            "an instantiation gives the handler's state another type than its cell".to_owned()
        }
        (Kind::Assert, _) => format!("{} is false", condition(db, verdict, text)),
        _ => format!("{} {may} be false", condition(db, verdict, text)),
    }
}

pub(super) fn assumption(place: &str, at: Location) -> Diagnostic {
    Diagnostic::warning("W003", format!("An assumption in {place} is believed without proof."), at)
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
