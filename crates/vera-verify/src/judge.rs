//! Turns the solver's outcomes into verdicts.
//!
//! Unknown is not false. A model of the solver's is an error by itself only in the core fragment,
//! where the encoding is exact. Elsewhere the check is left to run time, unless `replay` then finds
//! an input on which a run fails it.

use std::sync::Arc;

use vera_smt::{Outcome, Problem};
use vera_types::contract;

use crate::encode::{Diagnosis, Purpose, Unfolding};
use crate::explain::explain;
use crate::limit::{Limit, MAX_EXPLAINED_FAILURES};
use crate::obligation::{Fidelity, RaisedCheck};
use crate::solve::{OutcomeReader, Task, obligations, termination, totality};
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
    let is_worth_searching =
        !check.kind.is_error_only_if_always_false() && check.kind != CheckKind::Requires;
    if check.limit.is_none() && is_worth_searching && !is_searched {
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
                let limit =
                    obligations(db, termination::task(db, function, Unfolding::WithRecursive))
                        .limit;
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
        return if check.fidelity.is_at_least(Fidelity::Modelled) {
            ProofStatus::Verified
        } else {
            deferred
        };
    }
    if totality::needs_and_has_induction(outcomes, subject, check) {
        return ProofStatus::Verified;
    }
    let task = Task::of(db, subject, Purpose::Checks);
    let is_core = match check.fidelity {
        Fidelity::Core => true,
        Fidelity::Input => check.kind == CheckKind::CallPre,
        Fidelity::Modelled | Fidelity::Unmodelled => false,
    };
    let must_always_fail = check.kind.is_error_only_if_always_false();
    let may_fail = ProofStatus::Deferred(DeferralReason::MayFail);
    let out_of_budget = ProofStatus::GaveUp(SolverLimit::Budget);
    // Most unproved overflows can really happen, so they get a small effort on purpose. Spending it
    // is not running out of budget.
    let had_full_effort = check.kind != CheckKind::IntOverflow;
    // The solver vouches for no model beside a quantifier, even one that has no bearing. So the
    // model is sought again without the quantifiers.
    let has_model_without_quantifiers = || {
        may_search
            && is_quantified(db, task)
            && (!must_always_fail || always_fails(outcomes, subject, position, check))
            && !models::candidates(outcomes, subject, position).is_empty()
    };
    match (outcomes.outcome(task, check.goal), is_core) {
        (Outcome::Proved, _) => ProofStatus::Verified,
        (Outcome::Aborted(abort), _) => abort.clone().into(),

        // Outside the core fragment, a model may be no real run.
        (Outcome::Unknown, false) if had_full_effort => out_of_budget,
        (_, false) => deferred,

        // Inside it, a model is a real run.
        (Outcome::Refuted(_), true) if must_always_fail => may_fail,
        (Outcome::Refuted(_) | Outcome::OppositeProved(_), true) => ProofStatus::Violated(None),
        (Outcome::Unknown | Outcome::Saturated, true) if has_model_without_quantifiers() => {
            ProofStatus::Violated(None)
        }
        (Outcome::Unknown, true) if !had_full_effort => may_fail,
        (Outcome::Saturated, true) if must_always_fail => may_fail,
        // The check is stated exactly, so only the solver's own limits keep it undecided.
        (Outcome::Unknown | Outcome::Saturated, true) => out_of_budget,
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
            !check.kind.is_error_only_if_always_false()
                || always_fails(outcomes, subject, position, check)
        }
    }
}

/// Whether the check is proved to fail wherever it is reached.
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
            let encoding =
                obligations(db, termination::task(db, function, Unfolding::WithRecursive));
            (encoding, encoding.recursive_calls.iter().map(|edge| edge.falls).collect())
        }
        (check, _) => {
            let encoding = obligations(db, Task::of(db, subject, Purpose::Checks));
            let own = check.and_then(|check| encoding.checks.get(check));
            totality::goals(db, subject, own)
                .unwrap_or_else(|| (encoding, vec![own.and_then(|check| check.goal)]))
        }
    };
    goals.into_iter().flatten().map(|goal| (encoding.problem.clone(), goal)).collect()
}
