//! What checking and verifying a program found.

use serde::{Deserialize, Serialize};

use crate::codes::DiagnosticCode;
use crate::diagnostic::Diagnostic;
use crate::location::Location;

/// The answer to `check` or `verify`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The checker's errors and warnings, then the verifier's for the file and for its imports.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if the program was only checked, or if an error kept the verifier from starting.
    pub verification: Option<Verification>,
}

impl Report {
    #[doc(hidden)]
    pub fn verified(diagnostics: Vec<Diagnostic>, verification: Verification) -> Self {
        Self { diagnostics, verification: Some(verification) }
    }

    #[doc(hidden)]
    pub fn checked(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, verification: None }
    }

    /// Whether there is no error. There may be warnings.
    pub fn is_ok(&self) -> bool {
        self.errors().next().is_none()
    }

    /// The diagnostics that reject the program.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
    }

    /// The other diagnostics.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| !diagnostic.is_error())
    }
}

/// What the verifier made of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    /// Those of types' predicates, and then each function's in source order. They are the named
    /// file's, and those of the imported generic functions that it uses. What is found in the rest
    /// of its imports is only in [`Report::diagnostics`].
    pub obligations: Vec<Obligation>,
    /// How many `assume` statements the proofs of those obligations take on trust.
    pub assumptions: usize,
    /// How many modules were verified: the named file, and every module that it reaches. It is 1
    /// if imports are trusted, or if one function was verified.
    pub modules: usize,
    /// For each status, how many obligations were counted but not listed.
    unlisted: [usize; Status::COUNT],
}

impl Verification {
    #[doc(hidden)]
    pub fn new(obligations: Vec<Obligation>, diagnostics: &[Diagnostic]) -> Self {
        let assumptions = diagnostics.iter().filter(|d| d.has_code(DiagnosticCode::W003)).count();
        Self { obligations, assumptions, modules: 1, unlisted: [0; Status::COUNT] }
    }

    #[doc(hidden)]
    pub fn count_unlisted(&mut self, status: Status) {
        self.unlisted[status as usize] += 1;
    }

    /// How many obligations are proved.
    pub fn tier1_verified(&self) -> usize {
        self.count(Status::Verified)
    }

    /// How many obligations are left to a check at run time.
    pub fn tier3_runtime(&self) -> usize {
        self.count(Status::Tier3) + self.count(Status::Timeout)
    }

    /// The sum of both tiers. Violated and unguarded obligations are in neither.
    pub fn total(&self) -> usize {
        self.tier1_verified() + self.tier3_runtime()
    }

    /// How many obligations have this status.
    pub fn count(&self, status: Status) -> usize {
        let listed = self.obligations.iter().filter(|obligation| obligation.status == status);
        listed.count() + self.unlisted[status as usize]
    }
}

/// One claim that the program makes, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obligation {
    /// What is claimed.
    pub kind: ObligationKind,
    /// Whether it is proved.
    pub status: Status,
    /// The expression concerned; for a call, the callee's clause.
    pub description: String,
    /// The clause, call or operation that makes the claim.
    pub location: Location,
    /// The code of the diagnostic that goes with the status.
    pub code: Option<&'static str>,
    /// `parent.helper` for a `where` helper; `None` outside functions, as in a type's predicate.
    pub function: Option<String>,
    pub(crate) callee_condition: Option<Location>,
}

impl Obligation {
    /// For a call of a declared function, the condition of the `requires` that it must meet.
    #[doc(hidden)]
    pub fn callee_condition(&self) -> Option<&Location> {
        self.callee_condition.as_ref()
    }
}

/// What an obligation claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ObligationKind {
    /// A function's own precondition, which its proofs assume.
    Requires,
    /// A postcondition holds on return.
    Ensures,
    /// A measure falls round every cycle of calls.
    Decreases,
    /// A callee's precondition holds at a call.
    CallPre,
    /// An `assert` holds.
    Assert,
    /// A subtraction of `Nat`s does not go below zero.
    NatSub,
    /// A result fits in 64 bits.
    IntOverflow,
    /// A divisor is not zero.
    DivZero,
    /// An index is within its array or string.
    IndexBounds,
    /// A float that is converted is finite and fits an `Int`.
    FloatToIntDomain,
    /// A value that becomes a `Nat` is not negative.
    NatBind,
    /// A value that enters a refined type meets its predicate.
    RefineBind,
    /// The declared type of a handler's state agrees with that of its effect.
    StateDecl,
    /// A constructed value meets its type's invariant.
    Invariant,
    /// A lemma or a check in a `.sl` file.
    Entailment,
}

impl ObligationKind {
    pub(crate) const ALL: [Self; 15] = [
        Self::Requires,
        Self::Ensures,
        Self::Decreases,
        Self::CallPre,
        Self::Assert,
        Self::NatSub,
        Self::IntOverflow,
        Self::DivZero,
        Self::IndexBounds,
        Self::FloatToIntDomain,
        Self::NatBind,
        Self::RefineBind,
        Self::StateDecl,
        Self::Invariant,
        Self::Entailment,
    ];

    /// The name in JSON reports, such as `call_pre`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Requires => "requires",
            Self::Ensures => "ensures",
            Self::Decreases => "decreases",
            Self::CallPre => "call_pre",
            Self::Assert => "assert",
            Self::NatSub => "nat_sub",
            Self::IntOverflow => "int_overflow",
            Self::DivZero => "div_zero",
            Self::IndexBounds => "index_bounds",
            Self::FloatToIntDomain => "float_to_int_domain",
            Self::NatBind => "nat_bind",
            Self::RefineBind => "refine_bind",
            Self::StateDecl => "state_decl",
            Self::Invariant => "invariant",
            Self::Entailment => "entailment",
        }
    }
}

/// What became of an obligation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// Proved for every input.
    Verified,
    /// False for some input.
    Violated,
    /// Neither proved nor refuted, so checked at run time.
    Tier3,
    /// Not proved, and no check at run time covers it.
    Tier3Unguarded,
    /// The solver gave up, so checked at run time.
    Timeout,
}

impl Status {
    const COUNT: usize = Self::Timeout as usize + 1;

    /// The name in JSON reports, such as `tier3_unguarded`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::Violated => "violated",
            Self::Tier3 => "tier3",
            Self::Tier3Unguarded => "tier3_unguarded",
            Self::Timeout => "timeout",
        }
    }
}
