//! Solves one goal apart from the others of its task, so that only what is read gets solved.

use std::sync::Arc;

use vera_smt::{Budget, Effort, Goal, Lanes, Outcome, Question, Term};

use super::{Task, ask, obligations, problem};
use crate::Db;

/// A trial's budget is the whole one divided by this.
const TRIAL_DIVISOR: u64 = 10;
/// The same for a probe.
const PROBE_DIVISOR: u64 = 25;
/// A trial's deadline is not cut below this, where the clock would come before the resource count.
const MIN_TRIAL_TIMEOUT_MS: u64 = 1_000;

/// One goal of a task, perhaps with changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LoneGoal {
    position: usize,
    lanes: Lanes,
    /// One more fact.
    given: Option<Term>,
    /// A claim in place of the goal's own.
    claim: Option<Term>,
    effort: Option<Effort>,
    is_trial: bool,
    is_probe: bool,
    observes_parameters: bool,
}

impl LoneGoal {
    pub(crate) fn new(position: usize) -> LoneGoal {
        let lanes = Lanes::All;
        LoneGoal {
            position,
            lanes,
            given: None,
            claim: None,
            effort: None,
            is_trial: false,
            is_probe: false,
            observes_parameters: false,
        }
    }

    /// A trial asks only whether the claim is proved, on a share of the budget. An explanation may
    /// take several, and should not cost much more than the failure that it explains.
    pub(crate) fn trial(position: usize) -> LoneGoal {
        LoneGoal { is_trial: true, ..LoneGoal::new(position) }
    }

    /// A trial of which a search makes hundreds, and expects many to fail.
    pub(crate) fn probe(position: usize) -> LoneGoal {
        LoneGoal { is_probe: true, ..LoneGoal::trial(position) }
    }

    pub(crate) fn in_lanes(self, lanes: Lanes) -> LoneGoal {
        LoneGoal { lanes, ..self }
    }

    pub(crate) fn given(self, fact: Term) -> LoneGoal {
        LoneGoal { given: Some(fact), ..self }
    }

    pub(crate) fn claiming(self, claim: Term) -> LoneGoal {
        LoneGoal { claim: Some(claim), ..self }
    }

    /// A model then holds the value of each of the encoding's `parameters`.
    pub(crate) fn observing_parameters(self) -> LoneGoal {
        LoneGoal { observes_parameters: true, ..self }
    }

    pub(crate) fn with_effort(self, effort: Effort) -> LoneGoal {
        LoneGoal { effort: Some(effort), ..self }
    }
}

#[salsa::tracked]
pub(super) fn solve_alone(db: &dyn Db, task: Task, lone: LoneGoal) -> Outcome {
    let (subject, kind) = (task.subject(db), task.kind(db));
    let _span = tracing::debug_span!("solve", subject = subject.label(db), ?kind).entered();
    let whole = problem(db, task);
    let written = &whole.goals[lone.position];
    let goal = Goal {
        claim: lone.claim.unwrap_or(written.claim),
        effort: lone.effort.unwrap_or(written.effort),
        question: if lone.is_trial || lone.claim.is_some() {
            Question::Valid
        } else {
            written.question
        },
        observe: if lone.observes_parameters {
            obligations(db, task).parameters.clone()
        } else {
            written.observe.clone()
        },
        facts: written.facts,
    };
    let budget = db.settings().budget(db);
    let budget = match (lone.is_probe, lone.is_trial) {
        // It keeps the whole deadline, so that only the resource count ends it.
        (true, _) => Budget::from_timeout_ms(budget.timeout_ms() / PROBE_DIVISOR)
            .with_min_deadline_ms(budget.timeout_ms()),
        (false, true) => share_for_trial(budget),
        (false, false) => budget,
    };
    let problem = Arc::new(vera_smt::isolate(whole, &goal, lone.given));
    // The solver answers every goal of a problem.
    ask(db, subject, &problem, budget.in_lanes(lone.lanes)).swap_remove(0)
}

fn share_for_trial(budget: Budget) -> Budget {
    let whole = budget.timeout_ms();
    Budget::from_timeout_ms((whole / TRIAL_DIVISOR).max(whole.min(MIN_TRIAL_TIMEOUT_MS)))
}
