//! What solving a problem gives.

use crate::{Model, Proof};

/// A verdict, and whether it can be relied on to repeat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// What was found.
    pub verdict: Verdict,
    /// Whether the clock or a crash played a part, now or in an earlier try. Such an answer may
    /// differ on the next run, so it must not be remembered.
    pub ever_aborted: bool,
}

/// Whether the left side entails the right, with the evidence.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Verdict {
    /// Every model of the left side satisfies the right.
    Valid(Proof),
    /// The model checker has found that this satisfies the left side and not the right.
    Invalid(Model),
    /// Says nothing either way.
    Unknown(Reason),
}

/// Why there is no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum Reason {
    #[error("neither a proof nor a countermodel was found")]
    Inconclusive,
    #[error("the search used up its steps")]
    OutOfSteps,
    #[error("the search ran out of time")]
    Timeout,
    #[error("a number grew past 64 bits")]
    Overflow,
    /// The right side is `false`, and the summaries show that the left side has a model.
    #[error("the left side has a model, but none small enough to build and check")]
    ModelTooLarge,
    #[error("the model checker could not confirm the countermodel that was found")]
    Unconfirmed,
    #[error("Z3 failed: {0}")]
    Solver(String),
    #[error("Z3 ran out of memory")]
    OutOfMemory,
}

impl Verdict {
    /// `valid`, `invalid` or `unknown`.
    pub fn as_str(&self) -> &'static str {
        match self {
            Verdict::Valid(_) => "valid",
            Verdict::Invalid(_) => "invalid",
            Verdict::Unknown(_) => "unknown",
        }
    }

    /// The answer to the `check-sat` that the problem came from: `sat`, `unsat` or `unknown`.
    pub fn satisfiability(&self) -> &'static str {
        match self {
            Verdict::Valid(_) => "unsat",
            Verdict::Invalid(_) | Verdict::Unknown(Reason::ModelTooLarge) => "sat",
            Verdict::Unknown(_) => "unknown",
        }
    }
}
