//! Runs the subject on the solver's models, and on small inputs, to see a check fail.
//!
//! Running reads the bodies of callees, so it is a query of its own after solving, and asks the
//! solver nothing that depends on how a run went.

mod search;
mod trial;
pub(crate) mod values;

use vera_eval::Value;
use vera_hir::{FunctionId, Site};

use self::trial::{Trial, Trials};
use crate::counterexample::{self, Candidate};
use crate::solve::Inquiry;
use crate::verdict::verdicts;
use crate::{Db, Report, Status, Subject, Verdict};

/// Inputs on which a claim fails, as Vera text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// Each parameter's slot, as in `@Int.0`, and its value.
    pub inputs: Vec<(String, String)>,
    /// Whether a run confirms them.
    pub run: Run,
}

/// What came of running the subject on the inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Run {
    /// It failed that very check.
    Failed {
        /// What the subject did on the way there.
        path: Vec<Step>,
        /// The function and the words that repeat the run from a command line, if any can.
        rerun: Option<(FunctionId, Vec<String>)>,
    },
    /// It returned.
    Passed {
        /// The model gave this callee a result that its contract allows and its body does not give.
        weak_callee: Option<FunctionId>,
    },
    /// It could not be run, or ended in some other way.
    Inconclusive,
}

/// One point on the path of a failing run.
#[expect(missing_docs, reason = "a place, and what happened there")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub site: Site,
    pub event: Event,
}

/// What a run did at one place. Values are Vera text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The value of an `if`'s condition.
    Branch(bool),
    /// The position of the arm that matched.
    Arm(usize),
    /// A `let` or a pattern bound this value.
    Bound(String),
    /// A call returned this value.
    Called(String),
    /// The subject's body gave this value.
    Result(String),
}

/// The verdicts once each doubtful one has been tried. Only a failure seen makes a new error.
#[salsa::tracked]
pub(crate) fn replayed(db: &dyn Db, subject: Subject) -> Option<Report> {
    let solved = verdicts(db, subject);
    if !solved.verdicts.iter().any(|verdict| verdict.source.error_if_seen) {
        return None;
    }
    let mut report = solved.clone();
    let mut trials = Trials::new(db, subject);
    for verdict in report.verdicts.iter_mut().filter(|verdict| verdict.source.error_if_seen) {
        let inquiry = Inquiry::new(db);
        let candidates = candidates(&inquiry, verdict);
        if let Some(found) = reproduce(&mut trials, verdict, &candidates) {
            verdict.status = Status::Violated(Some(found));
            verdict.explanation.advice = None;
        } else if let (Status::Violated(found), Some(model)) =
            (&mut verdict.status, candidates.first())
        {
            *found = Some(trials.describe_model(model));
        } else if let Some(abort) = inquiry.abort() {
            // The model that was not found might have shown an error.
            verdict.status.interrupt(abort.into());
        }
    }
    Some(report)
}

/// Inputs on which a run fails the check of a verdict that is not proved, if any are found.
pub fn witness(db: &dyn Db, verdict: &Verdict) -> Option<Counterexample> {
    let candidates = candidates(&Inquiry::new(db), verdict);
    reproduce(&mut Trials::new(db, verdict.source.subject), verdict, &candidates)
}

fn candidates(inquiry: &Inquiry, verdict: &Verdict) -> Vec<Candidate> {
    // A solver that ran past its deadline or failed is not asked again.
    if verdict.source.aborted(inquiry.db) {
        return Vec::new();
    }
    let subject = verdict.source.subject;
    verdict
        .source
        .check
        .map(|check| counterexample::candidates(inquiry, subject, check))
        .unwrap_or_default()
}

fn reproduce(
    trials: &mut Trials<'_>,
    verdict: &Verdict,
    candidates: &[Candidate],
) -> Option<Counterexample> {
    let from_models: Vec<Vec<Value>> =
        candidates.iter().filter_map(|model| trials.inputs_of(model)).collect();
    let failing = from_models.iter().find(|inputs| trials.run(inputs).fails(verdict)).cloned();
    let failing = failing.or_else(|| search::find(trials, verdict, &from_models))?;
    let smallest = search::shrink(trials, verdict, failing);
    let trial: Trial = trials.trace(&smallest);
    trial.fails(verdict).then(|| trials.describe_failure(&smallest, &trial))
}
