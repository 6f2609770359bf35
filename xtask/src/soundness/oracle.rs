//! Decides whether a check that failed in a run was one that the verifier had proved.

use vera_eval::Failure;
use vera_hir::{Db, Site};
use vera_types::Ty;
use vera_verify::{About, Kind, Status, Verdict};

/// A vacuous proof counts: a run that reaches the check shows that its premises can be met.
pub(super) fn is_proved(verdict: &Verdict) -> bool {
    matches!(verdict.status, Status::Verified | Status::Vacuous(_))
}

/// What is wrong, if no unproved obligation accounts for the failure.
pub(super) fn objection(
    db: &dyn Db,
    verdicts: &[&Verdict],
    failure: &Failure,
) -> Option<&'static str> {
    let kind = Kind::from(failure.check);
    let here = |verdict: &Verdict| {
        let same_clause = match (&verdict.about, failure.clause) {
            (About::Precondition { clause, .. }, Some(failed)) => *clause == failed,
            _ => true,
        };
        verdict.site == failure.site && same_clause
    };
    let select = |test: &dyn Fn(&Verdict) -> bool| -> Vec<&Verdict> {
        verdicts.iter().copied().filter(|verdict| test(verdict)).collect()
    };
    let mut listed = select(&|verdict| verdict.kind == kind && here(verdict));
    if is_binding(kind) {
        // A function is converted in one place, and checked wherever it is applied.
        let converts = |verdict: &Verdict| matches!(verdict.about, About::Narrowing(_, Ty::Fn(_)));
        if verdicts.iter().any(|verdict| converts(verdict) && !is_proved(verdict)) {
            return None;
        }
        // A pattern's check is listed at the part of a written-out value, and fails at the whole.
        if listed.is_empty() {
            listed = select(&|it| is_binding(it.kind) && contains(db, failure.site, it.site));
        }
    }
    match listed[..] {
        [] => Some("has no obligation"),
        _ => listed.into_iter().all(is_proved).then_some("was proved"),
    }
}

fn contains(db: &dyn Db, outer: Site, inner: Site) -> bool {
    let ranges = vera_hir::locate(db, outer).zip(vera_hir::locate(db, inner));
    ranges.is_some_and(|((_, outer), (_, inner))| outer.contains_range(inner))
}

fn is_binding(kind: Kind) -> bool {
    matches!(kind, Kind::NatBind | Kind::RefineBind)
}
