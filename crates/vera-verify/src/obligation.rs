//! What must be shown, before anything is solved.

use std::sync::Arc;

use vera_hir::{DataId, FunctionId, RefinementId, Site};
use vera_types::Ty;

/// The unit of verification: its obligations are generated, solved and cached together.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct Subject {
    pub kind: SubjectKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SubjectKind {
    /// With no type arguments, a generic function is verified for every type.
    Function(FunctionId, Arc<[Ty]>),
    /// The operations in a predicate, for any value of its base type.
    Refinement(RefinementId),
    /// The operations in an invariant, for any fields.
    Invariant(DataId),
}

impl Subject {
    pub fn of_function(db: &dyn crate::Db, function: FunctionId) -> Subject {
        Subject::new(db, SubjectKind::Function(function, Arc::default()))
    }

    pub fn function(self, db: &dyn crate::Db) -> Option<FunctionId> {
        match self.kind(db) {
            SubjectKind::Function(function, _) => Some(*function),
            SubjectKind::Refinement(_) | SubjectKind::Invariant(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Requires,
    Ensures,
    Decreases,
    CallPre,
    Assert,
    NatSub,
    IntOverflow,
    DivZero,
    IndexBounds,
    FloatToIntDomain,
    NatBind,
    RefineBind,
    StateDecl,
    Invariant,
}

impl Kind {
    /// Whether it takes a proof of failure, and not just a counterexample, to make an error.
    pub(crate) fn needs_two_checks(self) -> bool {
        matches!(
            self,
            Kind::Assert | Kind::IndexBounds | Kind::IntOverflow | Kind::FloatToIntDomain
        )
    }
}

/// How far a solver's model can be believed. A proof can be believed at every level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Fidelity {
    /// In the core fragment, where a model is a fault of the program or its contracts.
    Core,
    /// Comes from the outside world, which a precondition may not rely on.
    Input,
    /// Encoded, but perhaps in part, so a model may be no real execution.
    Modelled,
    /// Stands on a value of which only the type is known.
    Unmodelled,
}

/// What an obligation is about, for its description.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum About {
    /// An expression, or a `decreases` clause.
    Code(Site),
    /// A value that enters a type.
    Narrowing(Site, Ty),
    /// A precondition of the function.
    Precondition { callee: FunctionId, clause: Site, condition: Site },
    /// The precondition of `string_char_code`.
    StringIndex,
    /// The invariant of the type.
    Invariant(DataId, Site),
}

/// Why a proof does not see all of a specification function's definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    OutOfFuel(FunctionId),
    Hidden(FunctionId),
    MayNotTerminate(FunctionId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Check {
    pub(crate) kind: Kind,
    pub(crate) site: Site,
    /// Where a run reports the failure: for a part of a matched value, at the whole.
    pub(crate) trap_site: Site,
    pub(crate) about: About,
    pub(crate) fidelity: Fidelity,
    /// For `ensures`: whether the clause, and not the body, leaves the core fragment.
    pub(crate) clause_is_cause: bool,
    pub(crate) gaps: Vec<Gap>,
    /// Its position among the problem's goals; `None` if it holds by its form.
    pub(crate) goal: Option<usize>,
    pub(crate) stage: Stage,
}

/// The order in which a function's obligations are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Requires,
    Body,
    BodyNarrowings,
    EnsuresOperations,
    Calls,
    Ensures,
    Result,
}
