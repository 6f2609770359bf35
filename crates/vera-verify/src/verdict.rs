//! What verification finds, as plain data. `judge` makes it from the solver's outcomes.

use vera_hir::{FunctionId, Site};
use vera_smt::Abort;

use crate::{CheckKind, CheckTarget, Counterexample, Limit, MissingDefinition, Subject};

/// All that is found about one subject.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SubjectReport {
    /// In the order in which they are listed.
    pub verdicts: Vec<CheckVerdict>,
    /// Every `assume`.
    pub assumptions: Vec<Site>,
    /// If present, the proofs are vacuous.
    pub contradiction: Option<(Contradiction, Site)>,
}

/// What became of one obligation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckVerdict {
    pub kind: CheckKind,
    pub site: Site,
    pub target: CheckTarget,
    pub status: ProofStatus,
    pub explanation: Explanation,
    /// A limit of the verifier's that may be why the check is left to run time.
    pub limit: Option<Limit>,
    pub(crate) provenance: Provenance,
}

/// What it takes to look at a verdict again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Provenance {
    pub(crate) subject: Subject,
    /// Its position among the subject's checks; `None` for a measure.
    pub(crate) check: Option<usize>,
    pub(crate) trap_site: Site,
    /// Whether a run that fails the check would make it an error, or confirm it as one.
    pub(crate) is_error_if_reproduced: bool,
}

/// Whether an obligation holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProofStatus {
    /// Proved for every input.
    Verified,
    /// Proved only from contradictory premises.
    Vacuous(Contradiction),
    /// Left to run time.
    Deferred(DeferralReason),
    /// The solver met one of its limits, so it is left to run time.
    GaveUp(SolverLimit),
    /// Nothing is known, and that is an error.
    SolverFailed(SolverFailure),
    /// False for some input, which is given if one was found.
    Violated(Option<Counterexample>),
}

/// What the solver ran out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolverLimit {
    /// Its resource count, or the processor time that backs that up.
    Budget,
    /// The memory that one worker may hold.
    Memory,
}

/// Why an obligation is neither proved nor an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeferralReason {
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
    Missing(MissingDefinition),
}

impl ProofStatus {
    /// Higher is worse.
    pub(crate) fn severity(&self) -> u8 {
        match self {
            ProofStatus::Verified => 0,
            ProofStatus::Deferred(_) => 1,
            ProofStatus::GaveUp(_) => 2,
            ProofStatus::Vacuous(_) => 3,
            ProofStatus::SolverFailed(_) => 4,
            ProofStatus::Violated(_) => 5,
        }
    }

    /// Takes on the status of an aborted question, if that is worse. A proof stands regardless.
    pub(crate) fn interrupt(&mut self, aborted: ProofStatus) {
        if *self != ProofStatus::Verified && self.severity() < aborted.severity() {
            *self = aborted;
        }
    }
}

impl From<Abort> for ProofStatus {
    fn from(abort: Abort) -> ProofStatus {
        match abort {
            Abort::Cancelled | Abort::Deadline => ProofStatus::GaveUp(SolverLimit::Budget),
            Abort::MemoryCap => ProofStatus::GaveUp(SolverLimit::Memory),
            Abort::Failed(cause) => ProofStatus::SolverFailed(SolverFailure { cause }),
        }
    }
}
