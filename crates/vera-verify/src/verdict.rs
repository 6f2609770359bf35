//! What verification finds, as plain data. `judge` makes it from the solver's outcomes.

use vera_hir::{FunctionId, Site};
use vera_smt::Abort;
use vera_types::Builtin;

use crate::obligation::RunCheck;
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
    /// A callee whose contract takes part in that contradiction.
    pub contradicting_callee: Option<FunctionId>,
    /// The functions that were entered by a run that proved some of the checks.
    pub(crate) functions_run: Vec<FunctionId>,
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
}

impl CheckVerdict {
    /// What raised it, which for a generic function may be one of its instances.
    pub fn subject(&self) -> Subject {
        self.provenance.subject
    }

    /// Whether this is the obligation for the check that a run failed.
    pub fn is_failed_by(&self, failure: &vera_eval::CheckFailure) -> bool {
        self.in_runs().is_failed_by(failure)
    }

    pub(crate) fn in_runs(&self) -> RunCheck {
        RunCheck::new(self.kind, [self.site, self.provenance.trap_site], &self.target)
    }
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// An input on which a run fails a check that is left to run time all the same.
    pub failing_input: Option<Box<Counterexample>>,
    /// The first operand of an `&&` that is not proved.
    pub conjunct: Option<Site>,
    /// The first arm of the body for which a postcondition is not proved.
    pub arm: Option<Site>,
    /// What the claim depends on, and the proof knows only in part.
    pub unknowns: Box<[Unknown]>,
    /// A definition that the proof lacks, which may or may not be the cause.
    pub missing_definition: Option<MissingDefinition>,
    /// A change of hints with which the check is proved.
    pub advice: Option<Advice>,
    /// Where and how a measure fails to fall.
    pub measure: Option<Box<MeasureFault>>,
}

/// Something whose result a proof does not know exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unknown {
    /// Only its contract is known.
    Callee(FunctionId),
    /// Its type is known, and at most a few lemmas.
    UnmodelledBuiltin(Builtin),
    /// Some of its properties are known.
    PartlyModelledBuiltin(Builtin),
}

/// A change of the subject's hints. Each has been tried, and proves the check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advice {
    /// Reveal the function with this much fuel.
    MoreFuel(FunctionId, u32),
    /// Reveal all of these.
    Reveal(Box<[FunctionId]>),
    /// Hide the function. The subject's other proofs still hold then.
    Hide(FunctionId),
    /// Remove the hint that hides the function.
    StopHiding(FunctionId),
}

/// A call on a cycle at which the measure is not proved to fall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeasureFault {
    pub call: Site,
    pub change: MeasureChange,
    /// The deciding component before the call and at it, if a run has shown the fault.
    pub values: Option<(i128, i128)>,
}

/// What a measure does, or may do, in place of falling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeasureChange {
    Rises,
    StaysLevel,
    /// It gets lower, but also negative.
    GoesBelowZero,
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
