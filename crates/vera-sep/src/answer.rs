//! What solving a problem gives.

use crate::{HeapModel, Proof};

/// A verdict, and whether it can be relied on to repeat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntailmentAnswer {
    /// What was found.
    pub verdict: EntailmentVerdict,
    /// Whether the clock or a crash played a part, now or in an earlier try. Such an answer may
    /// differ on the next run, so it must not be remembered.
    pub ever_aborted: bool,
}

/// Whether the left side entails the right, with the evidence.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum EntailmentVerdict {
    /// Every model of the left side satisfies the right.
    Valid(Proof),
    /// The model checker has found that this satisfies the left side and not the right.
    Invalid(HeapModel),
    /// Says nothing either way.
    Unknown(UnknownReason),
}

/// Why there is no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum UnknownReason {
    /// Every method that applies was tried.
    #[error("neither a proof nor a countermodel was found")]
    Inconclusive,
    /// The count of steps that the budget allows was reached.
    #[error("the search used up its steps")]
    OutOfSteps,
    /// The deadline passed, or the search was cancelled.
    #[error("the search ran out of time")]
    Timeout,
    /// Arithmetic on the terms left 64 bits.
    #[error("a number grew past 64 bits")]
    Overflow,
    /// The right side is `false`, and the summaries show that the left side has a model.
    #[error("the left side has a model, but none small enough to build and check")]
    ModelTooLarge,
    /// A method found a countermodel, and the model checker did not agree or could not tell.
    #[error("the model checker could not confirm the countermodel that was found")]
    Unconfirmed,
    /// A worker died or reported this error.
    #[error("Z3 failed: {0}")]
    Solver(String),
    /// A worker passed its memory cap.
    #[error("Z3 ran out of memory")]
    OutOfMemory,
}

impl EntailmentVerdict {
    /// `valid`, `invalid` or `unknown`.
    pub fn as_str(&self) -> &'static str {
        match self {
            EntailmentVerdict::Valid(_) => "valid",
            EntailmentVerdict::Invalid(_) => "invalid",
            EntailmentVerdict::Unknown(_) => "unknown",
        }
    }

    /// The answer to the `check-sat` that the problem came from: `sat`, `unsat` or `unknown`.
    pub fn satisfiability(&self) -> &'static str {
        match self {
            EntailmentVerdict::Valid(_) => "unsat",
            EntailmentVerdict::Invalid(_)
            | EntailmentVerdict::Unknown(UnknownReason::ModelTooLarge) => "sat",
            EntailmentVerdict::Unknown(_) => "unknown",
        }
    }
}
