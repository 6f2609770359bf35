//! An input on which a claim fails, as plain data. `replay` finds and confirms it.

use vera_hir::{FunctionId, Site};

/// Inputs on which a claim fails, as Vera text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// Each parameter's slot, as in `@Int.0`, and its value.
    pub inputs: Vec<(String, String)>,
    /// Whether a run confirms them.
    pub run: Replay,
}

/// What came of running the subject on the inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replay {
    /// It failed that very check.
    Failed {
        /// What the subject did on the way there.
        path: Vec<PathStep>,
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathStep {
    pub site: Site,
    pub event: PathEvent,
}

/// What a run did at one place. Values are Vera text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathEvent {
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
