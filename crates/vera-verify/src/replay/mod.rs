//! Runs the subject, to see a check fail.
//!
//! Running reads the bodies of callees. So nothing here runs until a check is open, and each search
//! is a query of its own. All are seeded and bounded by counts, and find the same on every run.

mod search;
mod small_inputs;
mod trial;
pub(crate) mod values;

use vera_eval::{FailedDescent, Value};
use vera_hir::Site;
use vera_smt::{Abort, Effort, Outcome};

pub(crate) use self::search::shrink;
use self::search::{LONG_SEARCH, Search};
pub(crate) use self::small_inputs::{SmallRuns, small_runs};
use self::trial::TrialRunner;
pub(crate) use self::trial::value_text;
use crate::encode::Purpose;
use crate::models::{self, ModelInputs};
use crate::obligation::{RunCheck, SubjectCheck};
use crate::solve::{OutcomeReader, Task, obligations};
use crate::{
    CheckKind, CheckVerdict, Counterexample, Db, SolverFailure, Subject, SubjectKind, samples,
};

/// Inputs on which a run fails the check of a verdict that is not proved, if any are found.
pub fn witness(db: &dyn Db, verdict: &CheckVerdict) -> Option<Counterexample> {
    if let Some(found) = &verdict.explanation.failing_input {
        return Some(Counterexample::clone(found));
    }
    let (subject, position) = (verdict.provenance.subject, verdict.provenance.check?);
    replayed(db, subject, position, Effort::Full).0.clone()
}

/// Inputs on which a run fails `check`. The solver gets its full effort only for an error.
pub(crate) fn reproduce(
    outcomes: &OutcomeReader,
    check: SubjectCheck,
    is_error: bool,
) -> Option<Counterexample> {
    let effort = if is_error { Effort::Full } else { Effort::Modest };
    let (found, abort) = replayed(outcomes.db, check.subject, check.position, effort);
    // A warning is not worth a change of status.
    if let Some(abort) = abort.as_ref().filter(|_| is_error && found.is_none()) {
        outcomes.note(abort);
    }
    found.clone()
}

/// The solver's first model of a check that no run has failed, and what came of running it.
pub(crate) fn first_model(outcomes: &OutcomeReader, check: SubjectCheck) -> Option<Counterexample> {
    let model = candidates(outcomes, check.subject, check.position, Effort::Full).next()?;
    Some(TrialRunner::new(outcomes.db, check.subject).describe_model(&model))
}

/// Runs each model as it comes, and then inputs like them. Also gives the reason why a model is
/// lacking, if one is.
#[salsa::tracked]
fn replayed(
    db: &dyn Db,
    subject: Subject,
    position: usize,
    max_effort: Effort,
) -> (Option<Counterexample>, Option<Abort>) {
    let _span = tracing::debug_span!("replayed", subject = subject.label(db)).entered();
    let check = obligations(db, Task::of(db, subject, Purpose::Checks)).checks[position].in_runs();
    let outcomes = OutcomeReader::new(db);
    let mut trials = TrialRunner::new(db, subject);
    let mut from_models: Vec<Vec<Value>> = Vec::new();
    // The solver is slow on floats at any effort, and chance soon finds one that is too large.
    let is_left_to_chance = check.kind == CheckKind::FloatToIntDomain && max_effort != Effort::Full;
    if trials.has_inputs() && !is_left_to_chance {
        for model in candidates(&outcomes, subject, position, max_effort) {
            let Some(inputs) = trials.inputs_of(&model) else { continue };
            if trials.run(&inputs).fails(check) {
                return (search::minimized(&mut trials, check, inputs).map(|it| it.0), None);
            }
            from_models.push(inputs);
        }
    }
    let failing = Search::new(&trials, LONG_SEARCH, from_models).find(&mut trials, check);
    let found = failing.and_then(|inputs| search::minimized(&mut trials, check, inputs));
    (found.map(|it| it.0), outcomes.abort())
}

fn candidates(
    outcomes: &OutcomeReader,
    subject: Subject,
    position: usize,
    max_effort: Effort,
) -> impl Iterator<Item = ModelInputs> {
    let db = outcomes.db;
    let task = Task::of(db, subject, Purpose::Checks);
    let goal = obligations(db, task).checks[position].goal;
    let max_effort = match OutcomeReader::new(db).outcome(task, goal) {
        // A solver that ran past its deadline or failed is not asked again.
        Outcome::Aborted(_) => None,
        // With no quantifier to spell out, the question is the one that has just spent its budget.
        Outcome::Unknown if !obligations(db, task).problem.is_quantified() => Some(Effort::Modest),
        _ => Some(max_effort),
    };
    let models = max_effort.map(|effort| models::candidates(outcomes, subject, position, effort));
    models.into_iter().flatten()
}

/// A run in which a measure did not fall.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FailedMeasure {
    pub(crate) counterexample: Counterexample,
    pub(crate) descent: Option<FailedDescent>,
    /// The innermost call on the stack. A tail call is not on it.
    pub(crate) call: Option<Site>,
}

/// Seeks an input on which a run fails the `decreases` clause that `check` stands for.
#[salsa::tracked]
pub(crate) fn failed_measure(
    db: &dyn Db,
    subject: Subject,
    check: RunCheck,
) -> Result<Option<FailedMeasure>, SolverFailure> {
    let _span = tracing::debug_span!("failed_measure", subject = subject.label(db)).entered();
    let SubjectKind::Function(function, type_args) = subject.kind(db) else { return Ok(None) };
    let mut trials = TrialRunner::new(db, subject);
    let mut search = Search::new(&trials, LONG_SEARCH, Vec::new());
    let mut failing = search.find(&mut trials, check);
    if failing.is_none() {
        let outcomes = OutcomeReader::new(db);
        let models = models::of_open_descents(&outcomes, *function, &trials.types);
        outcomes.failure().map_or(Ok(()), Err)?;
        let mut given: Vec<_> = models.iter().filter_map(|model| trials.inputs_of(model)).collect();
        if search.was_mostly_rejected() {
            given.extend(samples(db, *function, type_args)?);
        }
        if !given.is_empty() {
            failing = Search::new(&trials, LONG_SEARCH, given).find(&mut trials, check);
        }
    }
    let found = failing.and_then(|inputs| search::minimized(&mut trials, check, inputs));
    Ok(found.map(|(counterexample, run)| FailedMeasure {
        counterexample,
        descent: run.failed_descent,
        call: run.backtrace.get(1).copied(),
    }))
}
