//! Turns the solver's outcomes into verdicts.
//!
//! Unknown is not false. A model of the solver's is an error by itself only in the core fragment,
//! where the encoding is exact. Elsewhere the check is left to run time, unless `replay` then finds
//! an input on which a run fails it.

use std::sync::Arc;

use vera_smt::{Outcome, Problem};
use vera_types::contract;

use crate::encode::{Means, Purpose};
use crate::explain::explain;
use crate::limit::{Limit, MAX_EXPLAINED_FAILURES};
use crate::obligation::{Check, Fidelity};
use crate::solve::{Inquiry, Task, obligations, termination};
use crate::verdict::Source;
use crate::{
    About, Db, Doubt, Exhausted, Explanation, Kind, Report, SolverFailure, Status, Subject,
    Verdict, models, premises,
};

#[salsa::tracked]
pub(crate) fn verdicts(db: &dyn Db, subject: Subject) -> Report {
    let encoding = obligations(db, Task::of(db, subject, Purpose::Checks));
    let mut checks: Vec<(usize, &Check)> = encoding.checks.iter().enumerate().collect();
    checks.sort_by_key(|(_, check)| check.stage);
    let mut explained = 0;
    let verdict = |(position, check): (usize, &Check)| {
        let thorough = explained < MAX_EXPLAINED_FAILURES && db.explains();
        let inquiry = Inquiry::new(db);
        let mut status = judge(&inquiry, subject, position, check, thorough);
        let mut explanation = Explanation::default();
        let error_if_seen =
            thorough && is_error_if_seen(&inquiry, subject, position, check, &status);
        if let Some(abort) = inquiry.abort() {
            status.interrupt(abort.into());
        }
        if error_if_seen || thorough && status != Status::Verified && check.kind == Kind::Assert {
            explained += 1;
            explanation = explain(&inquiry, subject, position, check, &status);
            // A limit that only an explanation meets costs no more than the explanation.
            if let Some(failure) = inquiry.failure() {
                status.interrupt(Status::SolverFailed(failure));
            }
        }
        let source =
            Source { subject, check: Some(position), trap_site: check.trap_site, error_if_seen };
        Verdict {
            limit: limit_behind(check, &status, thorough || !db.explains()),
            kind: check.kind,
            site: check.site,
            about: check.about.clone(),
            status,
            explanation,
            source,
        }
    };
    let mut verdicts: Vec<Verdict> = checks.into_iter().map(verdict).collect();
    verdicts.extend(measures(db, subject));

    let inquiry = Inquiry::new(db);
    let contradiction = premises::contradiction(&inquiry, subject).zip(encoding.premises.site);
    if let Some(failure) = inquiry.failure() {
        fail_premises(&mut verdicts, failure);
    }
    if let Some((contradiction, _)) = contradiction {
        for verdict in verdicts.iter_mut().filter(|verdict| verdict.status == Status::Verified) {
            verdict.status = Status::Vacuous(contradiction);
        }
    }
    Report { verdicts, assumptions: encoding.assumptions.clone(), contradiction }
}

/// The limit that may be why a check is left to run time. `is_searched` is false if no input that
/// fails it is sought, because the function has too many such checks.
fn limit_behind(check: &Check, status: &Status, is_searched: bool) -> Option<Limit> {
    // A check in the core fragment is stated exactly, so it is open because it can fail.
    if !matches!(status, Status::Deferred(Doubt::Code | Doubt::Clause)) {
        return None;
    }
    let is_error_if_seen = !check.kind.needs_two_checks() && check.kind != Kind::Requires;
    check.limit.or((is_error_if_seen && !is_searched).then_some(Limit::ExplainedFailures))
}

/// Nobody knows whether the proofs are vacuous. One error is enough to say so, and the first
/// verdict, which is that of a precondition if there is one, carries it.
fn fail_premises(verdicts: &mut [Verdict], failure: SolverFailure) {
    if verdicts.iter().any(|verdict| matches!(verdict.status, Status::SolverFailed(_))) {
        return;
    }
    let first = verdicts.iter_mut().find(|verdict| !matches!(verdict.status, Status::Violated(_)));
    if let Some(verdict) = first {
        verdict.status = Status::SolverFailed(failure);
    }
}

fn measures(db: &dyn Db, subject: Subject) -> Vec<Verdict> {
    let Some(function) = subject.function(db) else { return Vec::new() };
    let clauses = contract(db, function).iter().flat_map(|found| &found.decreases);
    let verdict = |(position, clause): (usize, &vera_types::core::Measure)| {
        let (status, limit) = match termination::clause_holds(db, function, position) {
            Ok(true) => (Status::Verified, None),
            Ok(false) => {
                let limit = obligations(db, termination::task(db, function, true)).limit;
                (Status::Deferred(Doubt::MayFail), limit)
            }
            Err(abort) => (abort.into(), None),
        };
        Verdict {
            kind: Kind::Decreases,
            site: clause.site,
            about: About::Code(clause.site),
            status,
            explanation: Explanation::default(),
            limit,
            source: Source { subject, check: None, trap_site: clause.site, error_if_seen: false },
        }
    };
    clauses.enumerate().map(verdict).collect()
}

fn judge(
    inquiry: &Inquiry,
    subject: Subject,
    position: usize,
    check: &Check,
    thorough: bool,
) -> Status {
    let db = inquiry.db;
    let deferred =
        Status::Deferred(if check.clause_is_cause { Doubt::Clause } else { Doubt::Code });
    if check.kind == Kind::Requires {
        return if check.fidelity < Fidelity::Unmodelled { Status::Verified } else { deferred };
    }
    let task = Task::of(db, subject, Purpose::Checks);
    let core = match check.fidelity {
        Fidelity::Core => true,
        Fidelity::Input => check.kind == Kind::CallPre,
        Fidelity::Modelled | Fidelity::Unmodelled => false,
    };
    let two_checks = check.kind.needs_two_checks();
    match inquiry.outcome(task, check.goal) {
        Outcome::Proved => Status::Verified,
        Outcome::Aborted(abort) => abort.clone().into(),
        Outcome::Unknown if !core && !two_checks => Status::GaveUp(Exhausted::Budget),
        Outcome::Refuted(_)
        | Outcome::OppositeProved(_)
        | Outcome::Unknown
        | Outcome::Saturated
            if !core =>
        {
            deferred
        }
        Outcome::Refuted(_) if two_checks => Status::Deferred(Doubt::MayFail),
        Outcome::Refuted(_) | Outcome::OppositeProved(_) => Status::Violated(None),
        // The solver vouches for no model beside a quantifier, even one that has no bearing.
        Outcome::Unknown | Outcome::Saturated
            if thorough
                && is_quantified(db, task)
                && (!two_checks || always_fails(inquiry, subject, position, check))
                && !models::candidates(inquiry, subject, position).is_empty() =>
        {
            Status::Violated(None)
        }
        Outcome::Unknown | Outcome::Saturated if two_checks => Status::Deferred(Doubt::MayFail),
        Outcome::Unknown | Outcome::Saturated => Status::GaveUp(Exhausted::Budget),
    }
}

fn is_error_if_seen(
    inquiry: &Inquiry,
    subject: Subject,
    position: usize,
    check: &Check,
    status: &Status,
) -> bool {
    match status {
        Status::Verified | Status::Vacuous(_) => false,
        _ if matches!(check.kind, Kind::Requires | Kind::StateDecl) => false,
        Status::Violated(_) => true,
        Status::Deferred(_) | Status::GaveUp(_) | Status::SolverFailed(_) => {
            !check.kind.needs_two_checks() || always_fails(inquiry, subject, position, check)
        }
    }
}

/// Whether a check of a kind that takes two is proved to fail wherever it is reached.
fn always_fails(inquiry: &Inquiry, subject: Subject, position: usize, check: &Check) -> bool {
    let db = inquiry.db;
    let task = Task::of(db, subject, Purpose::Checks);
    match inquiry.outcome(task, check.goal) {
        Outcome::OppositeProved(_) => true,
        Outcome::Unknown | Outcome::Saturated
            if check.kind != Kind::IntOverflow && is_quantified(db, task) =>
        {
            let search =
                Task::of(db, subject, Purpose::Explain { check: position, by: Means::Inputs });
            inquiry.proves(search, obligations(db, search).always_fails)
        }
        Outcome::Proved
        | Outcome::Refuted(_)
        | Outcome::Unknown
        | Outcome::Saturated
        | Outcome::Aborted(_) => false,
    }
}

fn is_quantified(db: &dyn Db, task: Task) -> bool {
    obligations(db, task).problem.is_quantified()
}

/// The solver's goals on which a verdict rests: none if it holds by its form, and for a measure
/// one for each call on the cycle.
pub fn goals(db: &dyn Db, verdict: &Verdict) -> Vec<(Arc<Problem>, usize)> {
    let Source { subject, check, .. } = verdict.source;
    let (encoding, goals): (_, Vec<Option<usize>>) = match (check, subject.function(db)) {
        (None, Some(function)) => {
            let encoding = obligations(db, termination::task(db, function, true));
            (encoding, encoding.edges.iter().map(|edge| edge.falls).collect())
        }
        (check, _) => {
            let encoding = obligations(db, Task::of(db, subject, Purpose::Checks));
            (encoding, vec![check.and_then(|check| encoding.checks.get(check)?.goal)])
        }
    };
    goals.into_iter().flatten().map(|goal| (encoding.problem.clone(), goal)).collect()
}
