//! How a run ends, and what it leaves behind: its result, backtrace, cells and trace.

use vera_hir::Site;
use vera_types::{BuiltinOperation, Effect, Ty};

use crate::{Check, OpError, Resource, Value};

/// All that is known of a run once it is over.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The value, or why there is none.
    pub result: Result<Value, Stop>,
    /// Where a run that stopped was, and then each call that led there. Tail calls leave no
    /// entry, and only the innermost [`Evaluation::MAX_BACKTRACE`] are kept.
    pub backtrace: Vec<Site>,
    /// The last value of each `State` cell in the row of the function that was called.
    pub cells: Vec<(Ty, Value)>,
    /// The first [`EvalOptions::trace`](crate::EvalOptions) steps of the function that was called.
    pub trace: Vec<TraceStep>,
    /// In the units of [`Limits::fuel`](crate::Limits).
    pub fuel_used: u64,
    /// How the measure changed, if the run failed a [`Check::Decreases`].
    pub failed_descent: Option<FailedDescent>,
}

/// The values of the component that decided the comparison of two measures. For a data value that
/// is its size, and they are equal if no component differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FailedDescent {
    /// At the function's last entry on the chain of recursive calls.
    pub before: i128,
    /// At this entry.
    pub after: i128,
}

impl Evaluation {
    /// The most sites in a backtrace.
    pub const MAX_BACKTRACE: usize = 32;
}

/// Why a run gave no value.
#[derive(Clone, Debug)]
pub enum Stop {
    /// The inputs are not ones that the function accepts. This is no fault of the program.
    Rejected(Rejection),
    Failed(CheckFailure),
    /// No handler caught this value.
    Thrown(Value),
    /// `IO.exit`.
    Exited(i64),
    Exhausted(Resource),
    Cancelled,
    Unsupported(Unsupported),
}

/// Why inputs are not ones that a function accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// The number of arguments is wrong.
    Arity,
    /// The argument at this position breaks its type, a refinement or an invariant.
    Argument(usize),
    /// The value at this position of [`Invocation::cells`](crate::Invocation) breaks its type.
    Cell(usize),
    /// This `requires` clause of the function that was called is false.
    Precondition(Site),
    /// This `assume` is false.
    Assumption(Site),
}

/// A check of the program that did not hold.
#[derive(Clone, Debug)]
pub struct CheckFailure {
    /// Which kind of check.
    pub check: Check,
    /// Where the verifier raises the obligation of the same kind.
    pub site: Site,
    /// The `requires` clause, for a [`Check::CallPre`] of a user's function.
    pub clause: Option<Site>,
    /// The value and the type that it could not enter, for the two kinds of binding.
    pub binding: Option<(Value, Ty)>,
}

/// Something that the machine cannot run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unsupported {
    /// An operation of `Http`, `Inference` or `DB` that no handler takes.
    Operation(BuiltinOperation),
    /// An operation of a user's effect that no handler takes.
    Unhandled(Effect),
    /// An operation of a user's ability: the language has no way to implement one.
    Ability,
    /// A written `?`.
    Hole,
    /// Code that has an error.
    Unchecked,
    /// A `State` cell was read before it had a value.
    EmptyCell,
    /// A clause neither resumed nor gave a value of its handler's type.
    NoClauseValue,
    /// An instantiation gave a handler's state another type than its cell.
    StateDiffersFromCell,
    /// An instantiation put a row variable into the type argument of a handled effect.
    StoredRowVariable,
    /// Recursion made a type argument grow without bound.
    TypeTooLarge,
    /// `json_stringify` met a NaN or an infinity.
    NonFiniteJson,
    /// `show` of a map, a set or a function. As in the reference, the checker lets it pass.
    NotShowable,
    /// An operation met a value of the wrong type.
    IllTyped,
    /// An audit found a value that does not have the shape of this, its static type.
    WrongType(Ty),
    /// An audit found an operation of this effect leaving a function whose row lacks it.
    OutsideRow(Effect),
}

impl Unsupported {
    /// Whether it shows that the checker accepted a program which it should have refused.
    pub fn is_unsound(&self) -> bool {
        matches!(self, Self::IllTyped | Self::WrongType(_) | Self::OutsideRow(_))
    }
}

impl Stop {
    /// `site` is where the operation that failed is written, if it is.
    pub(crate) fn from_error(error: OpError, site: Option<Site>) -> Stop {
        match (error, site) {
            (OpError::Exhausted(resource), _) => Stop::Exhausted(resource),
            (OpError::NonFiniteJson, _) => Stop::Unsupported(Unsupported::NonFiniteJson),
            (OpError::NotShowable, _) => Stop::Unsupported(Unsupported::NotShowable),
            (OpError::Cancelled, _) => Stop::Cancelled,
            (OpError::Failed(check), Some(site)) => {
                Stop::Failed(CheckFailure { check, site, clause: None, binding: None })
            }
            (OpError::Failed(_), None) | (OpError::IllTyped, _) => {
                Stop::Unsupported(Unsupported::IllTyped)
            }
        }
    }
}

/// One entry of a trace.
#[derive(Clone, Debug)]
pub struct TraceStep {
    pub site: Site,
    pub event: TraceEvent,
}

/// What happened at a [`TraceStep`].
#[derive(Clone, Debug)]
pub enum TraceEvent {
    /// The value of the condition of an `if`, at that condition.
    Branch(bool),
    /// The position of the arm that matched, at its body.
    Arm(usize),
    /// The value that a `let` or a pattern bound, at the written type of the binding.
    Bound(Value),
    /// The result of a function, a closure or an effect's operation, at the call.
    Called(Value),
    /// The result of the function itself before any check, at its body.
    Result(Value),
}
