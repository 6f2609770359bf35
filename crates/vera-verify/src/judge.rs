//! Turns the solver's outcomes into verdicts.
//!
//! Unknown is not false. A model of the solver's is an error by itself only in the core fragment,
//! where the encoding is exact. Elsewhere the check is left to run time, unless `replay` then finds
//! an input on which a run fails it.

use std::sync::Arc;

use vera_smt::{Outcome, Problem};
use vera_types::contract;

use crate::encode::{Diagnosis, Purpose};
use crate::explain::explain;
use crate::limit::{Limit, MAX_EXPLAINED_FAILURES};
use crate::obligation::{Fidelity, RaisedCheck};
use crate::solve::{OutcomeReader, Task, obligations, termination};
use crate::verdict::Provenance;
use crate::{
    CheckKind, CheckTarget, CheckVerdict, Db, DeferralReason, Explanation, ProofStatus,
    SolverFailure, SolverLimit, Subject, SubjectReport, models, premises,
};

#[salsa::tracked]
pub(crate) fn verdicts(db: &dyn Db, subject: Subject) -> SubjectReport {
    let _span = tracing::debug_span!("verdicts", subject = subject.label(db)).entered();
    let encoding = obligations(db, Task::of(db, subject, Purpose::Checks));
    let mut checks: Vec<(usize, &RaisedCheck)> = encoding.checks.iter().enumerate().collect();
    checks.sort_by_key(|(_, check)| check.listing_order);
    let mut explained = 0;
    let verdict = |(position, check): (usize, &RaisedCheck)| {
        let may_search = explained < MAX_EXPLAINED_FAILURES && db.explains();
        let outcomes = OutcomeReader::new(db);
        let mut status = judge(&outcomes, subject, position, check, may_search);
        let mut explanation = Explanation::default();
        let is_error_if_reproduced =
            may_search && is_error_if_reproduced(&outcomes, subject, position, check, &status);
        if let Some(abort) = outcomes.abort() {
            status.interrupt(abort.into());
        }
        if is_error_if_reproduced
            || may_search && status != ProofStatus::Verified && check.kind == CheckKind::Assert
        {
            explained += 1;
            explanation = explain(&outcomes, subject, position, check, &status);
            // A limit that only an explanation meets costs no more than the explanation.
            if let Some(failure) = outcomes.failure() {
                status.interrupt(ProofStatus::SolverFailed(failure));
            }
        }
        let provenance = Provenance {
            subject,
            check: Some(position),
            trap_site: check.trap_site,
            is_error_if_reproduced,
        };
        CheckVerdict {
            limit: limit_behind(check, &status, may_search || !db.explains()),
            kind: check.kind,
            site: check.site,
            target: check.target.clone(),
            status,
            explanation,
            provenance,
        }
    };
    let mut verdicts: Vec<CheckVerdict> = checks.into_iter().map(verdict).collect();
    verdicts.extend(measures(db, subject));

    let outcomes = OutcomeReader::new(db);
    let contradiction = premises::contradiction(&outcomes, subject).zip(encoding.premises.site);
    if let Some(failure) = outcomes.failure() {
        fail_premises(&mut verdicts, failure);
    }
    if let Some((contradiction, _)) = contradiction {
        for verdict in verdicts.iter_mut().filter(|verdict| verdict.status == ProofStatus::Verified)
        {
            verdict.status = ProofStatus::Vacuous(contradiction);
        }
    }
    SubjectReport { verdicts, assumptions: encoding.assumptions.clone(), contradiction }
}

/// The limit that may be why a check is left to run time. `is_searched` is false if no input that
/// fails it is sought, because the function has too many such checks.
fn limit_behind(check: &RaisedCheck, status: &ProofStatus, is_searched: bool) -> Option<Limit> {
    // A check in the core fragment is stated exactly, so it is open because it can fail.
    if !matches!(status, ProofStatus::Deferred(DeferralReason::Code | DeferralReason::Clause)) {
        return None;
    }
    let is_error_if_reproduced =
        !check.kind.needs_two_checks() && check.kind != CheckKind::Requires;
    if check.limit.is_none() && is_error_if_reproduced && !is_searched {
        return Some(Limit::ExplainedFailures);
    }
    check.limit
}

/// Nobody knows whether the proofs are vacuous. One error is enough to say so, and the first
/// verdict, which is that of a precondition if there is one, carries it.
fn fail_premises(verdicts: &mut [CheckVerdict], failure: SolverFailure) {
    if verdicts.iter().any(|verdict| matches!(verdict.status, ProofStatus::SolverFailed(_))) {
        return;
    }
    let first =
        verdicts.iter_mut().find(|verdict| !matches!(verdict.status, ProofStatus::Violated(_)));
    if let Some(verdict) = first {
        verdict.status = ProofStatus::SolverFailed(failure);
    }
}

fn measures(db: &dyn Db, subject: Subject) -> Vec<CheckVerdict> {
    let Some(function) = subject.function(db) else { return Vec::new() };
    let clauses = contract(db, function).iter().flat_map(|found| &found.decreases);
    let verdict = |(position, clause): (usize, &vera_types::core::Measure)| {
        let (status, limit) = match termination::clause_holds(db, function, position) {
            Ok(true) => (ProofStatus::Verified, None),
            Ok(false) => {
                let limit = obligations(db, termination::task(db, function, true)).limit;
                (ProofStatus::Deferred(DeferralReason::MayFail), limit)
            }
            Err(abort) => (abort.into(), None),
        };
        CheckVerdict {
            kind: CheckKind::Decreases,
            site: clause.site,
            target: CheckTarget::Code(clause.site),
            status,
            explanation: Explanation::default(),
            limit,
            provenance: Provenance {
                subject,
                check: None,
                trap_site: clause.site,
                is_error_if_reproduced: false,
            },
        }
    };
    clauses.enumerate().map(verdict).collect()
}

fn judge(
    outcomes: &OutcomeReader,
    subject: Subject,
    position: usize,
    check: &RaisedCheck,
    may_search: bool,
) -> ProofStatus {
    let db = outcomes.db;
    let deferred = ProofStatus::Deferred(if check.clause_is_cause {
        DeferralReason::Clause
    } else {
        DeferralReason::Code
    });
    if check.kind == CheckKind::Requires {
        return if check.fidelity < Fidelity::Unmodelled {
            ProofStatus::Verified
        } else {
            deferred
        };
    }
    let task = Task::of(db, subject, Purpose::Checks);
    let core = match check.fidelity {
        Fidelity::Core => true,
        Fidelity::Input => check.kind == CheckKind::CallPre,
        Fidelity::Modelled | Fidelity::Unmodelled => false,
    };
    let two_checks = check.kind.needs_two_checks();
    let may_fail = ProofStatus::Deferred(DeferralReason::MayFail);
    let out_of_budget = ProofStatus::GaveUp(SolverLimit::Budget);
    // Most unproved overflows can really happen, so they get a small effort on purpose. Spending it
    // is not running out of budget.
    let had_full_effort = check.kind != CheckKind::IntOverflow;
    match outcomes.outcome(task, check.goal) {
        Outcome::Proved => ProofStatus::Verified,
        Outcome::Aborted(abort) => abort.clone().into(),
        Outcome::Unknown if !core && had_full_effort => out_of_budget,
        Outcome::Refuted(_)
        | Outcome::OppositeProved(_)
        | Outcome::Unknown
        | Outcome::Saturated
            if !core =>
        {
            deferred
        }
        Outcome::Refuted(_) if two_checks => may_fail,
        Outcome::Refuted(_) | Outcome::OppositeProved(_) => ProofStatus::Violated(None),
        // The solver vouches for no model beside a quantifier, even one that has no bearing.
        Outcome::Unknown | Outcome::Saturated
            if may_search
                && is_quantified(db, task)
                && (!two_checks || always_fails(outcomes, subject, position, check))
                && !models::candidates(outcomes, subject, position).is_empty() =>
        {
            ProofStatus::Violated(None)
        }
        Outcome::Unknown if !had_full_effort => may_fail,
        Outcome::Saturated if two_checks => may_fail,
        Outcome::Unknown | Outcome::Saturated => out_of_budget,
    }
}

fn is_error_if_reproduced(
    outcomes: &OutcomeReader,
    subject: Subject,
    position: usize,
    check: &RaisedCheck,
    status: &ProofStatus,
) -> bool {
    match status {
        ProofStatus::Verified | ProofStatus::Vacuous(_) => false,
        _ if matches!(check.kind, CheckKind::Requires | CheckKind::StateDecl) => false,
        ProofStatus::Violated(_) => true,
        ProofStatus::Deferred(_) | ProofStatus::GaveUp(_) | ProofStatus::SolverFailed(_) => {
            !check.kind.needs_two_checks() || always_fails(outcomes, subject, position, check)
        }
    }
}

/// Whether a check of a kind that takes two is proved to fail wherever it is reached.
fn always_fails(
    outcomes: &OutcomeReader,
    subject: Subject,
    position: usize,
    check: &RaisedCheck,
) -> bool {
    let db = outcomes.db;
    let task = Task::of(db, subject, Purpose::Checks);
    match outcomes.outcome(task, check.goal) {
        Outcome::OppositeProved(_) => true,
        Outcome::Unknown | Outcome::Saturated
            if check.kind != CheckKind::IntOverflow && is_quantified(db, task) =>
        {
            let search = Task::of(
                db,
                subject,
                Purpose::Explain { check: position, diagnosis: Diagnosis::Inputs },
            );
            outcomes.proves(search, obligations(db, search).always_fails)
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
pub fn goals(db: &dyn Db, verdict: &CheckVerdict) -> Vec<(Arc<Problem>, usize)> {
    let Provenance { subject, check, .. } = verdict.provenance;
    let (encoding, goals): (_, Vec<Option<usize>>) = match (check, subject.function(db)) {
        (None, Some(function)) => {
            let encoding = obligations(db, termination::task(db, function, true));
            (encoding, encoding.recursive_calls.iter().map(|edge| edge.falls).collect())
        }
        (check, _) => {
            let encoding = obligations(db, Task::of(db, subject, Purpose::Checks));
            (encoding, vec![check.and_then(|check| encoding.checks.get(check)?.goal)])
        }
    };
    goals.into_iter().flatten().map(|goal| (encoding.problem.clone(), goal)).collect()
}
