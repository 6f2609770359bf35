//! Locates and words the verifier's verdicts.

mod counterexamples;
pub(crate) mod inspect;
pub(crate) mod policy;
mod strict;
mod wording;

use vera_hir::{FunctionId, Module};
use vera_verify::{About, Db, Kind, Status as Outcome, Subject, Verdict};

pub(crate) use crate::check::locate;
use crate::db::Database;
use crate::threads::parallel_map;
use crate::{Diagnostic, Obligation, ObligationKind, Status};

/// A description is cut after this many characters.
const LONGEST_DESCRIPTION: usize = 400;
/// Fewer do not repay another thread.
const MANY_SUBJECTS: usize = 64;

/// The obligations of `module`, which has no type error, and the verifier's diagnostics.
/// With `only`, just those of the function of that name and of its helpers.
pub(crate) fn verify(
    db: &Database,
    module: Module,
    only: Option<&str>,
) -> (Vec<Obligation>, Vec<Diagnostic>) {
    let subjects = chosen_subjects(db, module, only);
    db.ledger.advance(subjects.len(), 0);
    let work = |db: &Database, &subject: &Subject| {
        let found = locate_report(db, module, subject);
        db.ledger.advance(0, 1);
        found
    };
    let (mut obligations, mut diagnostics) = (Vec::new(), Vec::new());
    let crowd = (subjects.len() >= MANY_SUBJECTS).then(|| db.for_solving());
    for found in parallel_map(crowd.as_ref().unwrap_or(db), &subjects, work) {
        match found {
            Ok(found) => {
                obligations.extend(found.0);
                diagnostics.extend(found.1);
            }
            Err(panic) => diagnostics.push(Diagnostic::internal(&panic)),
        }
    }
    (obligations, diagnostics)
}

fn chosen_subjects(db: &dyn Db, module: Module, only: Option<&str>) -> Vec<Subject> {
    let mut subjects = vera_verify::subjects(db, module).clone();
    subjects.retain(|&subject| only.is_none_or(|name| is_within(db, subject, name)));
    subjects
}

fn is_within(db: &dyn Db, subject: Subject, name: &str) -> bool {
    let mut outwards = std::iter::successors(subject.function(db), |function| function.parent(db));
    outwards.any(|function| qualified_name(db, function) == name)
}

pub(crate) fn locate_report(
    db: &dyn Db,
    module: Module,
    subject: Subject,
) -> (Vec<Obligation>, Vec<Diagnostic>) {
    let report = vera_verify::report(db, module, subject);
    let function = subject.function(db).map(|function| qualified_name(db, function));
    let place = wording::place(function.as_deref());
    let mut obligations = Vec::new();
    let mut diagnostics = Vec::new();
    for verdict in &report.verdicts {
        let Some(found) = obligation(db, verdict, &function) else { continue };
        diagnostics.extend(wording::diagnostic(
            db,
            verdict,
            &place,
            &found.description,
            &found.location,
        ));
        obligations.push(found);
    }
    let assumptions = report.assumptions.iter().filter_map(|&site| locate(db, site));
    diagnostics.extend(assumptions.map(|location| wording::assumption(&place, location)));
    if let Some((contradiction, site)) = report.contradiction {
        diagnostics
            .extend(locate(db, site).map(|at| wording::contradiction(contradiction, &place, at)));
    }
    (obligations, diagnostics)
}

pub(crate) fn obligation(
    db: &dyn Db,
    verdict: &Verdict,
    function: &Option<String>,
) -> Option<Obligation> {
    Some(Obligation {
        kind: kind(verdict.kind),
        status: status(&verdict.status),
        description: describe(db, verdict),
        location: locate(db, verdict.site)?,
        // As in the reference, the diagnostic alone has this one.
        code: wording::code(verdict).filter(|&code| code != "E500"),
        function: function.clone(),
    })
}

pub(crate) fn qualified_name(db: &dyn Db, function: FunctionId) -> String {
    match function.parent(db) {
        Some(parent) => format!("{}.{}", qualified_name(db, parent), function.name(db)),
        None => function.name(db).to_string(),
    }
}

/// The code that the obligation is about, on one line.
fn describe(db: &dyn Db, verdict: &Verdict) -> String {
    let site = match verdict.about {
        About::StringIndex => return "@Int.0 >= 0 && @Int.0 < string_length(@String.0)".to_owned(),
        About::Code(site)
        | About::Narrowing(site, _)
        | About::Precondition { condition: site, .. }
        | About::Invariant(_, site) => site,
    };
    let Some(location) = locate(db, site) else { return String::new() };
    let mut text = location.text();
    if verdict.kind == Kind::Decreases {
        let components = text.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
        text = components.unwrap_or(text);
    }
    one_line(text)
}

pub(crate) fn one_line(text: &str) -> String {
    let cut = text.char_indices().nth(LONGEST_DESCRIPTION).map(|(cut, _)| cut);
    let lines = text[..cut.unwrap_or(text.len())].split(['\n', '\r']).map(str::trim);
    let parts: Vec<&str> =
        lines.filter(|line| !line.is_empty()).chain(cut.map(|_| "...")).collect();
    parts.join(" ")
}

pub(crate) fn status(outcome: &Outcome) -> Status {
    match outcome {
        Outcome::Verified => Status::Verified,
        Outcome::Vacuous(_) => Status::Tier3Unguarded,
        Outcome::Deferred(_) => Status::Tier3,
        Outcome::GaveUp(_) | Outcome::SolverFailed(_) => Status::Timeout,
        Outcome::Violated(_) => Status::Violated,
    }
}

fn kind(kind: Kind) -> ObligationKind {
    match kind {
        Kind::Requires => ObligationKind::Requires,
        Kind::Ensures => ObligationKind::Ensures,
        Kind::Decreases => ObligationKind::Decreases,
        Kind::CallPre => ObligationKind::CallPre,
        Kind::Assert => ObligationKind::Assert,
        Kind::NatSub => ObligationKind::NatSub,
        Kind::IntOverflow => ObligationKind::IntOverflow,
        Kind::DivZero => ObligationKind::DivZero,
        Kind::IndexBounds => ObligationKind::IndexBounds,
        Kind::FloatToIntDomain => ObligationKind::FloatToIntDomain,
        Kind::NatBind => ObligationKind::NatBind,
        Kind::RefineBind => ObligationKind::RefineBind,
        Kind::StateDecl => ObligationKind::StateDecl,
        Kind::Invariant => ObligationKind::Invariant,
    }
}
