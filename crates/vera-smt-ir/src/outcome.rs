//! What the solver answers.

use serde::{Deserialize, Serialize};

use crate::SortRef;

/// The result of solving a problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// One for each goal.
    pub outcomes: Vec<Outcome>,
    /// Whether any attempt at this problem was aborted, now or earlier. Never cleared, so a memo
    /// of the answer can tell its dependents that a retry changed it.
    pub ever_aborted: bool,
}

/// The result of solving one goal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// The claim follows from the facts.
    Proved,
    /// The facts allow the claim to be false.
    Refuted(Model),
    /// The claim is refuted and its opposite is proved.
    OppositeProved(Model),
    /// The solver gave up or spent its budget, as it would on every run.
    Unknown,
    /// Every instance that the triggers allow, to a fixed depth, was tried, and none proves it.
    Saturated,
    /// Says nothing about the goal, and is never remembered.
    Aborted(Abort),
}

/// Why a goal has no answer. The variants are ordered from least to most serious.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Abort {
    /// Nobody wanted the answer any more.
    Cancelled,
    /// The worker used up its processor time.
    Deadline,
    /// Z3 passed the cap on its memory.
    MemoryCap,
    /// On every attempt a worker died, hung, could not start or reported an error.
    Failed(String),
}

/// The values of the terms that a goal observes, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Model(pub Vec<SolverValue>);

/// A term's value in a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SolverValue {
    Bool(bool),
    Int(i128),
    /// The bits of the value.
    Float(u64),
    String(Vec<u8>),
    Data {
        sort: SortRef,
        constructor: u32,
        fields: Vec<SolverValue>,
    },
    /// An element of an opaque sort. Equal numbers in one model are equal elements.
    Opaque(u32),
    /// Too large to read, or not a value that the other variants can hold.
    Unavailable,
}
