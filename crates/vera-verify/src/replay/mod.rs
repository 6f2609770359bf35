//! Runs the subject on the solver's models, and on small inputs, to see a check fail.
//!
//! Running reads the bodies of callees, so it is a query of its own after solving, and asks the
//! solver nothing that depends on how a run went.

mod search;
mod trial;
pub(crate) mod values;

use vera_eval::Value;
use vera_smt::Outcome;

use self::trial::{Trial, TrialRunner};
use crate::encode::Purpose;
use crate::judge::verdicts;
use crate::models::{self, ModelInputs};
use crate::solve::{OutcomeReader, Task, obligations};
use crate::{CheckVerdict, Counterexample, Db, ProofStatus, Subject, SubjectReport};

/// The verdicts once each doubtful one has been tried. Only a failure seen makes a new error.
#[salsa::tracked]
pub(crate) fn replayed(db: &dyn Db, subject: Subject) -> Option<SubjectReport> {
    let solved = verdicts(db, subject);
    if !solved.verdicts.iter().any(|verdict| verdict.provenance.is_error_if_reproduced) {
        return None;
    }
    let _span = tracing::debug_span!("replayed", subject = subject.label(db)).entered();
    let mut report = solved.clone();
    let mut trials = TrialRunner::new(db, subject);
    for verdict in
        report.verdicts.iter_mut().filter(|verdict| verdict.provenance.is_error_if_reproduced)
    {
        let outcomes = OutcomeReader::new(db);
        let candidates = candidates(&outcomes, verdict);
        if let Some(found) = reproduce(&mut trials, verdict, &candidates) {
            verdict.status = ProofStatus::Violated(Some(found));
            verdict.explanation.advice = None;
        } else if let (ProofStatus::Violated(found), Some(model)) =
            (&mut verdict.status, candidates.first())
        {
            *found = Some(trials.describe_model(model));
        } else if let Some(abort) = outcomes.abort() {
            // The model that was not found might have shown an error.
            verdict.status.interrupt(abort.into());
        }
    }
    Some(report)
}

/// Inputs on which a run fails the check of a verdict that is not proved, if any are found.
pub fn witness(db: &dyn Db, verdict: &CheckVerdict) -> Option<Counterexample> {
    let candidates = candidates(&OutcomeReader::new(db), verdict);
    reproduce(&mut TrialRunner::new(db, verdict.provenance.subject), verdict, &candidates)
}

fn candidates(outcomes: &OutcomeReader, verdict: &CheckVerdict) -> Vec<ModelInputs> {
    let subject = verdict.provenance.subject;
    let Some(check) = verdict.provenance.check else { return Vec::new() };
    // A solver that ran past its deadline or failed is not asked again.
    if was_aborted(outcomes.db, subject, check) {
        return Vec::new();
    }
    models::candidates(outcomes, subject, check)
}

fn was_aborted(db: &dyn Db, subject: Subject, check: usize) -> bool {
    let task = Task::of(db, subject, Purpose::Checks);
    let goal = obligations(db, task).checks.get(check).and_then(|check| check.goal);
    matches!(OutcomeReader::new(db).outcome(task, goal), Outcome::Aborted(_))
}

fn reproduce(
    trials: &mut TrialRunner<'_>,
    verdict: &CheckVerdict,
    candidates: &[ModelInputs],
) -> Option<Counterexample> {
    let from_models: Vec<Vec<Value>> =
        candidates.iter().filter_map(|model| trials.inputs_of(model)).collect();
    let failing = from_models.iter().find(|inputs| trials.run(inputs).fails(verdict)).cloned();
    let failing = failing.or_else(|| search::find(trials, verdict, &from_models))?;
    let smallest = search::shrink(trials, verdict, failing);
    let trial: Trial = trials.trace(&smallest);
    trial.fails(verdict).then(|| trials.describe_failure(&smallest, &trial))
}
