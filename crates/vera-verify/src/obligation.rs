//! What must be shown, before anything is solved.

use std::sync::Arc;

use vera_hir::{DataId, FunctionId, RefinementId, Site};
use vera_smt::Term;
use vera_types::{Builtin, Ty};

use crate::Limit;

/// The unit of verification: its obligations are generated, solved and cached together.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct Subject {
    /// The declaration whose checks it covers.
    pub kind: SubjectKind,
}

/// What can raise obligations.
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
    /// The function itself, and none of its instantiations.
    pub fn of_function(db: &dyn crate::Db, function: FunctionId) -> Subject {
        Subject::new(db, SubjectKind::Function(function, Arc::default()))
    }

    /// What a log calls it.
    pub(crate) fn label(self, db: &dyn crate::Db) -> &str {
        match self.kind(db) {
            SubjectKind::Function(function, _) => function.name(db),
            SubjectKind::Invariant(data) => data.name(db),
            SubjectKind::Refinement(_) => "a refinement",
        }
    }

    /// `None` for a predicate or an invariant.
    pub fn function(self, db: &dyn crate::Db) -> Option<FunctionId> {
        match self.kind(db) {
            SubjectKind::Function(function, _) => Some(*function),
            SubjectKind::Refinement(_) | SubjectKind::Invariant(_) => None,
        }
    }
}

/// Which check an obligation stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CheckKind {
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

impl CheckKind {
    /// A function's own precondition rejects an input, and no run stops at a handler's state.
    pub(crate) fn can_fail_in_a_run(self) -> bool {
        !matches!(self, CheckKind::Requires | CheckKind::StateDecl)
    }

    /// Whether an input that fails the check draws a warning, where it makes no error. Nearly all
    /// arithmetic overflows on some input, so that draws none.
    pub(crate) fn warns_if_it_can_fail(self) -> bool {
        self.is_error_only_if_always_false() && self != CheckKind::IntOverflow
    }

    /// Most overflows and conversions that are not proved at once can really fail, and the solver
    /// is slow to find how. So they get a small effort, and spending it is not running out of budget.
    pub(crate) fn gets_full_effort(self) -> bool {
        !matches!(self, CheckKind::IntOverflow | CheckKind::FloatToIntDomain)
    }

    /// Whether it takes a proof of failure, and not just a counterexample, to make an error.
    pub(crate) fn is_error_only_if_always_false(self) -> bool {
        match self {
            CheckKind::Assert
            | CheckKind::IndexBounds
            | CheckKind::IntOverflow
            | CheckKind::FloatToIntDomain => true,
            CheckKind::Requires
            | CheckKind::Ensures
            | CheckKind::Decreases
            | CheckKind::CallPre
            | CheckKind::NatSub
            | CheckKind::DivZero
            | CheckKind::NatBind
            | CheckKind::RefineBind
            | CheckKind::StateDecl
            | CheckKind::Invariant => false,
        }
    }
}

impl From<vera_eval::Check> for CheckKind {
    fn from(check: vera_eval::Check) -> CheckKind {
        use vera_eval::Check;
        match check {
            Check::IntOverflow => CheckKind::IntOverflow,
            Check::NatSub => CheckKind::NatSub,
            Check::DivZero => CheckKind::DivZero,
            Check::IndexBounds => CheckKind::IndexBounds,
            Check::FloatToIntDomain => CheckKind::FloatToIntDomain,
            Check::Assert => CheckKind::Assert,
            Check::Invariant => CheckKind::Invariant,
            Check::CallPre => CheckKind::CallPre,
            Check::Ensures => CheckKind::Ensures,
            Check::NatBind => CheckKind::NatBind,
            Check::RefineBind => CheckKind::RefineBind,
            Check::Decreases => CheckKind::Decreases,
        }
    }
}

/// How far a solver's model can be believed. A proof can be believed at every level.
/// The variants go from the most to the least believable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

impl Fidelity {
    /// Whether a model can be believed as far as at the level `other`, or further.
    pub(crate) fn is_at_least(self, other: Fidelity) -> bool {
        self as u8 <= other as u8
    }

    /// The less believable of the two.
    pub(crate) fn limited_to(self, other: Fidelity) -> Fidelity {
        if self.is_at_least(other) { other } else { self }
    }

    /// The more believable of the two.
    pub(crate) fn raised_to(self, other: Fidelity) -> Fidelity {
        if self.is_at_least(other) { self } else { other }
    }
}

/// What an obligation is about, for its description.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CheckTarget {
    /// An expression, or a `decreases` clause.
    Code(Site),
    /// A value that enters a type.
    Narrowing(Site, Ty),
    /// A precondition of the function.
    Precondition {
        /// The function that is called.
        callee: FunctionId,
        /// The whole `requires`.
        clause: Site,
        /// The expression in it.
        condition: Site,
    },
    /// The precondition of a built-in function.
    BuiltinPrecondition(Builtin),
    /// The invariant of the type.
    Invariant(DataId, Site),
}

/// A declaration, or part of one, that an edit could change a proof through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dependency {
    /// The signature and clauses of a callee.
    Contract(FunctionId),
    /// The body of a specification function.
    Definition(FunctionId),
    /// The constructors of a type.
    Data(DataId),
    /// The invariant of a type.
    Invariant(DataId),
    /// The predicate of a refined type.
    Refinement(RefinementId),
}

/// Why a proof does not see all of a specification function's definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingDefinition {
    /// It is recursive, and was unfolded as deep as allowed.
    OutOfFuel(FunctionId),
    /// A hint hides it.
    Hidden(FunctionId),
    /// Its measure is not proved.
    MayNotTerminate(FunctionId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RaisedCheck {
    pub(crate) kind: CheckKind,
    pub(crate) site: Site,
    /// Where a run reports the failure: for a part of a matched value, at the whole.
    pub(crate) trap_site: Site,
    pub(crate) target: CheckTarget,
    pub(crate) fidelity: Fidelity,
    /// For `ensures`: whether the clause, and not the body, leaves the core fragment.
    pub(crate) clause_is_cause: bool,
    pub(crate) missing_definitions: Vec<MissingDefinition>,
    /// The last limit that the encoding reached before it.
    pub(crate) limit: Option<Limit>,
    /// Its position among the problem's goals; `None` if it holds by its form.
    pub(crate) goal: Option<usize>,
    /// True exactly when execution comes to it.
    pub(crate) reached: Term,
    pub(crate) listing_order: ListingOrder,
}

/// One check of a subject.
#[derive(Clone, Copy)]
pub(crate) struct SubjectCheck<'db> {
    pub(crate) subject: Subject,
    /// Among the subject's checks.
    pub(crate) position: usize,
    pub(crate) raised: &'db RaisedCheck,
}

impl RaisedCheck {
    pub(crate) fn in_runs(&self) -> RunCheck {
        RunCheck::new(self.kind, [self.site, self.trap_site], &self.target)
    }
}

/// A check, as a run that fails it reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RunCheck {
    pub(crate) kind: CheckKind,
    /// The run names one of these.
    sites: [Site; 2],
    /// The `requires` clause, for a precondition of a user's function.
    clause: Option<Site>,
}

impl RunCheck {
    pub(crate) fn new(kind: CheckKind, sites: [Site; 2], target: &CheckTarget) -> RunCheck {
        let clause = if let CheckTarget::Precondition { clause, .. } = target {
            Some(*clause)
        } else {
            None
        };
        RunCheck { kind, sites, clause }
    }

    pub(crate) fn is_failed_by(self, failure: &vera_eval::CheckFailure) -> bool {
        CheckKind::from(failure.check) == self.kind
            && self.sites.contains(&failure.site)
            && failure.clause == self.clause
    }
}

/// The order in which a function's obligations are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ListingOrder {
    Requires,
    Body,
    BodyNarrowings,
    EnsuresOperations,
    Calls,
    Ensures,
    Result,
}
