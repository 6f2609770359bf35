//! What the screening of a goal's abstraction shows about the goal itself.
//!
//! All lanes share these rules, so that they give the same outcomes.

use vera_smt_ir::{Screening, Validity};

use crate::{Effort, Goal, Lanes, Model, Outcome};

/// The outcome of a goal, unless the goal itself must be solved to know it. `is_exact` says whether
/// the models that the screening has found are those of the goal itself.
pub(crate) fn settle(
    goal: &Goal,
    screening: Screening,
    is_exact: bool,
    lanes: Lanes,
) -> Option<Outcome> {
    let needs_model = !goal.observe.is_empty();
    let outcome = match (screening.claim, screening.opposite) {
        // Every model of the goal is one of its abstraction, so a proof always carries over.
        (Validity::Valid, _) => Some(Outcome::Proved),
        (Validity::Invalid | Validity::Undecided, _) if !is_exact => None,
        (Validity::Undecided, _) => Some(Outcome::Unknown),
        // Screening gives no model, because a model depends on the history of its context.
        (Validity::Invalid, None | Some(Validity::Valid)) if needs_model => None,
        (Validity::Invalid, Some(Validity::Valid)) => {
            Some(Outcome::OppositeProved(Model::default()))
        }
        (Validity::Invalid, None | Some(Validity::Invalid | Validity::Undecided)) => {
            Some(Outcome::Refuted(Model::default()))
        }
    };
    match goal.effort {
        Effort::Quick => outcome.or(Some(Outcome::Unknown)),
        Effort::Minimal if screening.claim == Validity::Valid => outcome,
        Effort::Minimal => Some(Outcome::Unknown),
        Effort::Modest | Effort::Full if lanes == Lanes::Screening => {
            outcome.or(Some(Outcome::Unknown))
        }
        Effort::Modest | Effort::Full => outcome,
    }
}
