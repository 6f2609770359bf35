//! Locates and words the verifier's verdicts.

mod counterexamples;
pub(crate) mod imports;
pub(crate) mod inspect;
pub(crate) mod policy;
mod strict;
mod wording;

use vera_hir::{FunctionId, Module};
use vera_verify::{CheckKind, CheckTarget, CheckVerdict, Db, ProofStatus, Subject};

pub(crate) use crate::check::locate;
use crate::db::Database;
use crate::threads::{Panic, parallel_map};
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
    let (mut obligations, mut diagnostics) = (Vec::new(), Vec::new());
    for found in map_subjects(db, &subjects, |db, &subject| locate_report(db, module, subject)) {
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

/// Runs `work`, which verifies one subject, on several threads, and counts it as progress.
fn map_subjects<S: Sync, T: Send>(
    db: &Database,
    subjects: &[S],
    work: impl Fn(&Database, &S) -> T + Sync,
) -> Vec<Result<T, Panic>> {
    db.ledger.advance(subjects.len(), 0);
    let for_many = (subjects.len() >= MANY_SUBJECTS).then(|| db.for_solving());
    parallel_map(for_many.as_ref().unwrap_or(db), subjects, |db, subject| {
        let found = work(db, subject);
        db.ledger.advance(0, 1);
        found
    })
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
    let function = subject.function(db).map(|function| qualified_name(db, function));
    locate_verdicts(db, vera_verify::report(db, module, subject), &function)
}

/// The diagnostics of [`locate_report`]. Most functions have none, and describing their obligations
/// would be most of the cost of a keystroke.
pub(crate) fn diagnostics_of(db: &dyn Db, module: Module, subject: Subject) -> Vec<Diagnostic> {
    match is_quiet(vera_verify::report(db, module, subject)) {
        true => Vec::new(),
        false => locate_report(db, module, subject).1,
    }
}

/// Whether everything is proved, and from no `assume` or contradiction.
fn is_quiet(report: &vera_verify::SubjectReport) -> bool {
    report.verdicts.iter().all(|verdict| verdict.status == ProofStatus::Verified)
        && report.assumptions.is_empty()
        && report.contradiction.is_none()
}

/// Whatever cannot be located is an internal error. To leave it out could hide a false claim.
fn locate_verdicts(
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
        diagnostics.push(match locate(db, site) {
            Some(location) => wording::contradiction(contradiction, &place, location),
            None => unlocated("a contradiction"),
        });
    }
    (obligations, diagnostics)
}

/// `None` if it cannot be located, which [`locate_report`] reports.
pub(crate) fn obligation(
    db: &dyn Db,
    verdict: &CheckVerdict,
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
fn describe(db: &dyn Db, verdict: &CheckVerdict) -> String {
    let site = match verdict.target {
        CheckTarget::BuiltinPrecondition(builtin) => {
            return builtin.domain().precondition().unwrap_or_default().to_owned();
        }
        CheckTarget::Code(site)
        | CheckTarget::Narrowing(site, _)
        | CheckTarget::Precondition { condition: site, .. }
        | CheckTarget::Invariant(_, site) => site,
    };
    let Some(location) = locate(db, site) else { return String::new() };
    let mut text = location.text();
    if verdict.kind == CheckKind::Decreases {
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

pub(crate) fn status(outcome: &ProofStatus) -> Status {
    match outcome {
        ProofStatus::Verified => Status::Verified,
        ProofStatus::Vacuous(_) => Status::Tier3Unguarded,
        ProofStatus::Deferred(_) => Status::Tier3,
        ProofStatus::GaveUp(_) | ProofStatus::SolverFailed(_) => Status::Timeout,
        ProofStatus::Violated(_) => Status::Violated,
    }
}

fn kind(kind: CheckKind) -> ObligationKind {
    match kind {
        CheckKind::Requires => ObligationKind::Requires,
        CheckKind::Ensures => ObligationKind::Ensures,
        CheckKind::Decreases => ObligationKind::Decreases,
        CheckKind::CallPre => ObligationKind::CallPre,
        CheckKind::Assert => ObligationKind::Assert,
        CheckKind::NatSub => ObligationKind::NatSub,
        CheckKind::IntOverflow => ObligationKind::IntOverflow,
        CheckKind::DivZero => ObligationKind::DivZero,
        CheckKind::IndexBounds => ObligationKind::IndexBounds,
        CheckKind::FloatToIntDomain => ObligationKind::FloatToIntDomain,
        CheckKind::NatBind => ObligationKind::NatBind,
        CheckKind::RefineBind => ObligationKind::RefineBind,
        CheckKind::StateDecl => ObligationKind::StateDecl,
        CheckKind::Invariant => ObligationKind::Invariant,
    }
}

#[cfg(test)]
mod tests {
    use vera_hir::{Db as _, Node, Site};
    use vera_verify::Contradiction;

    use super::*;
    use crate::{Change, Host};

    #[test]
    fn what_cannot_be_located_is_an_internal_error() {
        let (mut host, mut change) = (Host::default(), Change::new());
        let text = "public fn f(@Int -> @Int) requires(true) ensures(true) effects(pure) { 1 }";
        change.set_text("main.vera", text);
        host.apply(change);
        let codes = host.snapshot().run(|db| {
            let module = db.entry_module(db.file("main.vera".as_ref()));
            let subject = vera_verify::subjects(db, module)[0];
            let mut report = vera_verify::report(db, module, subject).clone();
            assert_eq!(locate_verdicts(db, &report, &None).1, []);

            let nowhere = Site { node: Node(1_000), ..report.verdicts[0].site };
            report.verdicts[0].site = nowhere;
            report.assumptions.push(nowhere);
            report.contradiction = Some((Contradiction::Written, nowhere));
            let (_, diagnostics) = locate_verdicts(db, &report, &None);
            Vec::from_iter(diagnostics.iter().map(|found| (found.code, found.is_error())))
        });
        assert_eq!(codes.unwrap().unwrap(), [(Some("E699"), true); 3]);
    }
}
