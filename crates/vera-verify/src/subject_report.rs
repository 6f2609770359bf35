//! Makes the report on one subject, with the cheapest step that settles each check.
//!
//! 1. The checks are screened. If that proves them all, no function is run, so the report does not
//!    depend on the body of any callee.
//! 2. The subject is run on small inputs. The solver is far slower to refute than a run is.
//! 3. Each check that is still open is solved alone.
//! 4. For one that is not proved, the solver's models are run, and then more inputs.
//! 5. If no run fails it, `explain` looks for the cause.
//! 6. If the subject has only one possible run and that returns, it proves what is still open.

use vera_types::contract;

use crate::encode::{Purpose, Unfolding};
use crate::explain::{explain, measure_fault};
use crate::judge::{is_error_if_reproduced, judge, judge_by_runs};
use crate::limit::{Limit, SearchAllowance};
use crate::obligation::{RaisedCheck, SubjectCheck};
use crate::replay::{self, SmallRuns};
use crate::solve::{OutcomeReader, Task, obligations, termination};
use crate::verdict::Provenance;
use crate::{
    CheckKind, CheckTarget, CheckVerdict, Contradiction, Db, DeferralReason, Explanation,
    ProofStatus, SolverFailure, Subject, SubjectReport, only_run, premises,
};

#[salsa::tracked]
pub(crate) fn verdicts(db: &dyn Db, subject: Subject) -> SubjectReport {
    let _span = tracing::debug_span!("verdicts", subject = subject.label(db)).entered();
    let encoding = obligations(db, Task::of(db, subject, Purpose::Checks));
    let runs = replay::small_runs(db, subject);
    let mut allowance = SearchAllowance::default();
    let checks = encoding.listed_checks().into_iter();
    let mut verdicts: Vec<CheckVerdict> = checks
        .map(|(position, raised)| SubjectCheck { subject, position, raised })
        .map(|check| verdict(db, check, runs, &mut allowance))
        .collect();
    let functions_run = only_run::settle(db, subject, &mut verdicts);
    verdicts.extend(measures(db, subject));

    let outcomes = OutcomeReader::new(db);
    let contradiction = premises::contradiction(&outcomes, subject).zip(encoding.premises.site);
    let contradicting_callee = match contradiction {
        Some((Contradiction::Derived, _)) if db.explains() => {
            premises::contradicting_callee(&outcomes, subject)
        }
        Some(_) | None => None,
    };
    if let Some(failure) = outcomes.failure() {
        fail_premises(&mut verdicts, failure);
    }
    if let Some((contradiction, _)) = contradiction {
        for verdict in verdicts.iter_mut().filter(|verdict| verdict.status == ProofStatus::Verified)
        {
            verdict.status = ProofStatus::Vacuous(contradiction);
        }
    }
    let assumptions = encoding.assumptions.clone();
    SubjectReport { verdicts, assumptions, contradiction, contradicting_callee, functions_run }
}

fn verdict(
    db: &dyn Db,
    check: SubjectCheck,
    runs: &SmallRuns,
    allowance: &mut SearchAllowance,
) -> CheckVerdict {
    let SubjectCheck { subject, position, raised } = check;
    let outcomes = OutcomeReader::new(db);
    let is_left_to_only_run = only_run::spares_solver(&outcomes, check);
    let may_search = db.explains() && allowance.has_room_for(raised.kind) && !is_left_to_only_run;
    let by_runs = if is_left_to_only_run {
        Some(ProofStatus::Deferred(DeferralReason::Code))
    } else {
        judge_by_runs(&outcomes, check, runs)
    };
    let is_judged_by_runs = by_runs.is_some();
    let mut status = by_runs.unwrap_or_else(|| judge(&outcomes, check, may_search));
    let mut failing_input = runs.failed.get(&position).cloned().flatten();
    // Whether a run that fails the check makes it an error.
    let is_error = may_search
        && if is_judged_by_runs {
            matches!(status, ProofStatus::Violated(_))
        } else {
            is_error_if_reproduced(&outcomes, check, &status)
        };
    let is_open = status != ProofStatus::Verified;
    let is_searched = is_error || may_search && is_open && raised.kind.warns_if_it_can_fail();
    if is_searched {
        allowance.spend(raised.kind);
    }
    if is_searched && failing_input.is_none() {
        failing_input = replay::reproduce(&outcomes, check, is_error);
    }
    let mut explanation = Explanation::default();
    match failing_input {
        Some(found) if is_error || matches!(status, ProofStatus::Violated(_)) => {
            status = ProofStatus::Violated(Some(found));
        }
        Some(found) if !matches!(status, ProofStatus::SolverFailed(_)) => {
            status = ProofStatus::Deferred(DeferralReason::MayFail);
            explanation.failing_input = Some(Box::new(found));
        }
        Some(_) | None => {}
    }
    if is_searched && status == ProofStatus::Violated(None) {
        status = ProofStatus::Violated(replay::first_model(&outcomes, check));
    }
    // The answer that was lacking might have shown an error.
    if let Some(abort) = outcomes.abort() {
        status.interrupt(abort.into());
    }
    if is_error || is_searched && raised.kind == CheckKind::Assert {
        explanation = explain(&outcomes, check, &status, explanation);
        // A limit that only an explanation meets costs no more than the explanation.
        if let Some(failure) = outcomes.failure() {
            status.interrupt(ProofStatus::SolverFailed(failure));
        }
    }
    CheckVerdict {
        limit: limit_behind(raised, &status, may_search || !db.explains()),
        kind: raised.kind,
        site: raised.site,
        target: raised.target.clone(),
        status,
        explanation,
        provenance: Provenance { subject, check: Some(position), trap_site: raised.trap_site },
    }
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
        let mut verdict = CheckVerdict {
            kind: CheckKind::Decreases,
            site: clause.site,
            target: CheckTarget::Code(clause.site),
            status: ProofStatus::Verified,
            explanation: Explanation::default(),
            limit: None,
            provenance: Provenance { subject, check: None, trap_site: clause.site },
        };
        verdict.status = match termination::clause_holds(db, function, position) {
            Ok(true) => return verdict,
            Ok(false) => {
                let task = termination::task(db, function, Unfolding::WithRecursive);
                verdict.limit = obligations(db, task).limit;
                ProofStatus::Deferred(DeferralReason::MayFail)
            }
            Err(abort) => abort.into(),
        };
        if !db.explains() || matches!(verdict.status, ProofStatus::SolverFailed(_)) {
            return verdict;
        }
        let failed = match replay::failed_measure(db, subject, verdict.in_runs()) {
            Ok(failed) => failed.as_ref(),
            Err(failure) => {
                return CheckVerdict {
                    status: ProofStatus::SolverFailed(failure.clone()),
                    ..verdict
                };
            }
        };
        let outcomes = OutcomeReader::new(db);
        verdict.explanation.measure =
            measure_fault(&outcomes, function, position, failed).map(Box::new);
        if let Some(failed) = failed {
            verdict.status = ProofStatus::Violated(Some(failed.counterexample.clone()));
            verdict.limit = None;
        }
        if let Some(failure) = outcomes.failure() {
            verdict.status.interrupt(ProofStatus::SolverFailed(failure));
        }
        verdict
    };
    clauses.enumerate().map(verdict).collect()
}
