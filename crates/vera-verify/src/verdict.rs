//! What verification finds, as plain data. `judge` makes it from the solver's outcomes.

use vera_hir::{FunctionId, Site};
use vera_smt::Abort;

use crate::{About, Counterexample, Gap, Kind, Limit, Subject};

/// All that is found about one subject.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// In the order in which they are listed.
    pub verdicts: Vec<Verdict>,
    /// Every `assume`.
    pub assumptions: Vec<Site>,
    /// If present, the proofs are vacuous.
    pub contradiction: Option<(Contradiction, Site)>,
}

/// What became of one obligation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Verdict {
    pub kind: Kind,
    pub site: Site,
    pub about: About,
    pub status: Status,
    pub explanation: Explanation,
    /// A limit of the verifier's that may be why the check is left to run time.
    pub limit: Option<Limit>,
    pub(crate) source: Source,
}

/// What it takes to look at a verdict again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub(crate) subject: Subject,
    /// Its position among the subject's checks; `None` for a measure.
    pub(crate) check: Option<usize>,
    pub(crate) trap_site: Site,
    /// Whether a run that fails the check would make it an error, or confirm it as one.
    pub(crate) error_if_seen: bool,
}

/// Whether an obligation holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// Proved for every input.
    Verified,
    /// Proved only from contradictory premises.
    Vacuous(Contradiction),
    /// Left to run time.
    Deferred(Doubt),
    /// The solver met one of its limits, so it is left to run time.
    GaveUp(Exhausted),
    /// Nothing is known, and that is an error.
    SolverFailed(SolverFailure),
    /// False for some input, which is given if one was found.
    Violated(Option<Counterexample>),
}

/// What the solver ran out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exhausted {
    /// Its resource count, or the processor time that backs that up.
    Budget,
    /// The memory that one worker may hold.
    Memory,
}

/// Why an obligation is neither proved nor an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// It may fail, and only certain failure is an error for its kind.
    MayFail,
    /// The code that it is about leaves the core fragment.
    Code,
    /// The clause itself leaves the core fragment.
    Clause,
    /// It is not shown for every type, and the program uses the function at none.
    Generic,
}

/// On every attempt a worker died, hung or could not start. The run that meets this has failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SolverFailure {
    /// What happened on the last attempt.
    pub cause: String,
}

/// Why the proofs of a function may be vacuous.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contradiction {
    /// Among the parameters' types, `requires` and `assume`.
    Written,
    /// Between those and something derived, such as a callee's `ensures`.
    Derived,
    /// The premises are non-linear, and the solver cannot tell whether anything meets them.
    Undecided,
}

/// Why a check is not proved, as far as can be told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// The first operand of an `&&` that is not proved.
    pub conjunct: Option<Site>,
    /// Given only where the check is left to run time.
    pub advice: Option<Advice>,
}

/// What might complete a proof that reads a specification function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// The check is proved with this much fuel.
    MoreFuel(FunctionId, u32),
    /// The proof lacks this, which may or may not be the cause.
    Mind(Gap),
}

impl Status {
    /// Higher is worse.
    pub(crate) fn severity(&self) -> u8 {
        match self {
            Status::Verified => 0,
            Status::Deferred(_) => 1,
            Status::GaveUp(_) => 2,
            Status::Vacuous(_) => 3,
            Status::SolverFailed(_) => 4,
            Status::Violated(_) => 5,
        }
    }

    /// Takes on the status of an aborted question, if that is worse. A proof stands regardless.
    pub(crate) fn interrupt(&mut self, aborted: Status) {
        if *self != Status::Verified && self.severity() < aborted.severity() {
            *self = aborted;
        }
    }
}

impl From<Abort> for Status {
    fn from(abort: Abort) -> Status {
        match abort {
            Abort::Cancelled | Abort::Deadline => Status::GaveUp(Exhausted::Budget),
            Abort::MemoryCap => Status::GaveUp(Exhausted::Memory),
            Abort::Failed(cause) => Status::SolverFailed(SolverFailure { cause }),
        }
    }
}
