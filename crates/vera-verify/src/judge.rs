//! Gives one check its status.
//!
//! Unknown is not false. A model of the solver's is an error by itself only in the core fragment,
//! where the encoding is exact. Elsewhere the check is left to run time, unless `replay` finds an
//! input on which a run fails it.

use vera_smt::{Audit, Effort, Lanes, Outcome, Work};

use crate::encode::{Diagnosis, Purpose};
use crate::obligation::{Fidelity, RaisedCheck, SubjectCheck};
use crate::replay::SmallRuns;
use crate::solve::{LoneGoal, OutcomeReader, Task, obligations, totality};
use crate::{CheckKind, Db, DeferralReason, ProofStatus, SolverLimit, models};

/// The status of a check of which the small runs show enough to spare the solver some work.
pub(crate) fn judge_by_runs(
    outcomes: &OutcomeReader,
    check: SubjectCheck,
    runs: &SmallRuns,
) -> Option<ProofStatus> {
    let may_fail = ProofStatus::Deferred(DeferralReason::MayFail);
    let is_passed = runs.passed.contains(&check.position);
    // No proof is tried, since none can succeed.
    if runs.failed.contains_key(&check.position) {
        audit(outcomes.db, check);
        let is_error = !check.raised.kind.is_error_only_if_always_false()
            || !is_passed && fails_wherever_reached(outcomes, check);
        return Some(if is_error { ProofStatus::Violated(None) } else { may_fail });
    }
    // An overflow that does not always happen is no error, so only a proof is of use. One that
    // follows a limit of the verifier's is left to the usual way, which names that limit.
    let task = Task::of(outcomes.db, check.subject, Purpose::Checks);
    let is_harmless =
        is_passed && check.raised.kind == CheckKind::IntOverflow && check.raised.limit.is_none();
    let goal =
        check.raised.goal.filter(|&goal| is_harmless && outcomes.needs_solving(task, goal))?;
    let claim = obligations(outcomes.db, task).problem.goals[goal].claim;
    let outcome =
        outcomes.alone(task, LoneGoal::new(goal).claiming(claim).in_lanes(Lanes::Solving));
    Some(if *outcome == Outcome::Proved { ProofStatus::Verified } else { may_fail })
}

/// As [`always_fails`], for a check that is known not to hold. That spares the solver a refutation.
fn fails_wherever_reached(outcomes: &OutcomeReader, check: SubjectCheck) -> bool {
    let db = outcomes.db;
    let task = Task::of(db, check.subject, Purpose::Checks);
    let is_open = |&goal: &usize| *outcomes.screened(task, Some(goal)) == Outcome::Unknown;
    let Some(goal) = check.raised.goal.filter(is_open) else {
        return always_fails(outcomes, check);
    };
    let Some(opposite) = obligations(db, task).problem.goals[goal].opposite() else { return false };
    // Solving is slow on floats, and screening knows their bounds.
    let is_about_floats = check.raised.kind == CheckKind::FloatToIntDomain;
    let lanes = if is_about_floats { Lanes::Screening } else { Lanes::All };
    match outcomes.alone(task, LoneGoal::new(goal).claiming(opposite).in_lanes(lanes)) {
        Outcome::Proved => true,
        Outcome::Unknown | Outcome::Saturated => always_fails_without_quantifiers(outcomes, check),
        Outcome::Refuted(_) | Outcome::OppositeProved(_) | Outcome::Aborted(_) => false,
    }
}

/// While the store is audited, the proof is tried all the same. If it succeeds, some fact of the
/// encoding is false, and the run would otherwise have hidden that.
fn audit(db: &dyn Db, check: SubjectCheck) {
    let is_proved = || judge(&OutcomeReader::new(db), check, false) == ProofStatus::Verified;
    if db.prover().store().audits() && is_proved() {
        db.note_work(check.subject, Work { solved: 0, replayed: 0, audit: Audit::RunDiffered });
    }
}

/// The status by the solver's outcomes alone.
pub(crate) fn judge(
    outcomes: &OutcomeReader,
    subject_check: SubjectCheck,
    may_search: bool,
) -> ProofStatus {
    let SubjectCheck { subject, position, raised: check } = subject_check;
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
    let must_always_fail = check.kind.is_error_only_if_always_false();
    let may_fail = ProofStatus::Deferred(DeferralReason::MayFail);
    let out_of_budget = ProofStatus::GaveUp(SolverLimit::Budget);
    let had_full_effort = check.kind.gets_full_effort();
    // The solver vouches for no model beside a quantifier, even one that has no bearing. So the
    // model is sought again without the quantifiers.
    let has_model_without_quantifiers = || {
        may_search
            && is_quantified(db, task)
            && (!must_always_fail || always_fails(outcomes, subject_check))
            && models::candidates(outcomes, subject, position, Effort::Full).next().is_some()
    };
    match (outcomes.outcome(task, check.goal), is_core(check)) {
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

/// Whether the check is stated exactly, so that a model of the solver's is an error.
pub(crate) fn is_core(check: &RaisedCheck) -> bool {
    match check.fidelity {
        Fidelity::Core => true,
        Fidelity::Input => check.kind == CheckKind::CallPre,
        Fidelity::Modelled | Fidelity::Unmodelled => false,
    }
}

/// Whether a run that fails the check would make it an error, or confirm it as one.
pub(crate) fn is_error_if_reproduced(
    outcomes: &OutcomeReader,
    check: SubjectCheck,
    status: &ProofStatus,
) -> bool {
    match status {
        ProofStatus::Verified | ProofStatus::Vacuous(_) => false,
        _ if !check.raised.kind.can_fail_in_a_run() => false,
        ProofStatus::Violated(_) => true,
        ProofStatus::Deferred(_) | ProofStatus::GaveUp(_) | ProofStatus::SolverFailed(_) => {
            !check.raised.kind.is_error_only_if_always_false() || always_fails(outcomes, check)
        }
    }
}

/// Whether the check is proved to fail wherever it is reached.
fn always_fails(outcomes: &OutcomeReader, check: SubjectCheck) -> bool {
    let task = Task::of(outcomes.db, check.subject, Purpose::Checks);
    match outcomes.outcome(task, check.raised.goal) {
        Outcome::OppositeProved(_) => true,
        Outcome::Unknown | Outcome::Saturated => always_fails_without_quantifiers(outcomes, check),
        Outcome::Proved | Outcome::Refuted(_) | Outcome::Aborted(_) => false,
    }
}

/// Asks again with each quantifier spelled out, if the subject has any.
fn always_fails_without_quantifiers(outcomes: &OutcomeReader, check: SubjectCheck) -> bool {
    let db = outcomes.db;
    let checks = Task::of(db, check.subject, Purpose::Checks);
    if !check.raised.kind.gets_full_effort() || !is_quantified(db, checks) {
        return false;
    }
    let purpose = Purpose::Explain { check: check.position, diagnosis: Diagnosis::Inputs };
    let search = Task::of(db, check.subject, purpose);
    outcomes.proves(search, obligations(db, search).always_fails)
}

fn is_quantified(db: &dyn Db, task: Task) -> bool {
    obligations(db, task).problem.is_quantified()
}
