//! What the checker can find wrong, as data. Codes, wording and positions are added by the caller.

use vera_hir::hir::BinaryOp;
use vera_hir::resolve::QualifiedError;
use vera_hir::{AliasId, DataId, EntryKind, FunctionId, Name, Site};

use crate::{Ability, Binding, Effect, EffectRow, Ty};

/// An error or a warning, and the piece of syntax that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeError {
    pub site: Site,
    pub kind: ErrorKind,
}

/// What is wrong, with all that a message needs to say so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    // Imports.
    ImportPrivate {
        name: Name,
        path: Name,
    },
    ImportHelper {
        name: Name,
        parent: Name,
    },
    ImportClash {
        what: Supplied,
        name: Name,
        first: Name,
        second: Name,
    },

    // Declarations.
    MissingVisibility(Name),
    Reserved(Reservation, Name),
    Duplicate(Declared, Name),
    SharedConstructor {
        name: Name,
        owner: Name,
    },
    /// The aliases on the cycle, from the one reported.
    CyclicAlias(Vec<AliasId>),
    IrregularRecursion {
        data: DataId,
        occurrence: Ty,
    },
    UnknownAbility(Name),
    UnknownConstrainedParam(Name),

    // Written types and effects.
    UnknownType(Name),
    FloatTypeName,
    AliasArity {
        name: Name,
        expected: usize,
        found: usize,
    },
    BuiltinTakesNoArguments(Name),
    DataTakesNoArguments(Name),
    ZeroSizeElement {
        container: Name,
        element: Ty,
    },
    TypeTooLarge,
    UnknownEffect(Name),
    /// A row variable in a field, in an operation's signature, or in an argument of an effect.
    StoredRowVariable(Name),

    // Slots.
    UnboundSlot {
        slot: Name,
        index: u32,
        in_scope: usize,
        /// The first few of those bindings, by index.
        nearest: Vec<Site>,
    },
    /// A warning, at the binding. `reference` reads an older one, at `index`.
    UnreadBinding {
        slot: Name,
        reference: Site,
        index: u32,
    },
    ZeroSizeSlot(Name),
    ZeroSizeLet(Ty),
    ResultOutsideEnsures(Name),
    WrongResultSlot {
        written: Name,
        actual: Name,
    },
    StateOutsideEnsures {
        old: bool,
    },
    StateNotInRow {
        old: bool,
        effect: Name,
    },
    /// A warning. `fitting` has the slots in scope that could fill it, nearest first.
    Hole {
        expected: Ty,
        fitting: Vec<Binding>,
    },

    // Operators and literals.
    Mismatch {
        place: MismatchContext,
        expected: Ty,
        found: Ty,
    },
    NotNumeric(BinaryOp, Ty, Ty),
    MixedNumbers(BinaryOp, Ty, Ty),
    Incomparable(Ty, Ty),
    NotOrderable(BinaryOp, Ty, Ty),
    NotNegatable(Ty),
    NotInterpolable(Ty),
    NotIndexable(Ty),
    LiteralOutOfRange(Ty),
    BadMeasure(Ty),
    BadQuantifierIndex(Ty),
    BadQuantifierArity(usize),
    BadQuantifierParam(Ty),
    BadQuantifierResult(Ty),

    // Calls.
    UnknownFunction(Name),
    HelperOutOfScope {
        name: Name,
        parent: Name,
    },
    UnknownOperation {
        owner: Name,
        name: Name,
    },
    BadQualifiedCall {
        path: Name,
        name: Name,
        error: QualifiedError,
    },
    BareOperation {
        effect: Name,
        name: Name,
    },
    Arity {
        callee_kind: CalleeKind,
        name: Name,
        expected: usize,
        found: usize,
    },
    NotAFunction(Ty),
    ConflictingTypeArgument {
        callee: Name,
        param: Name,
    },
    /// The effect that a call performs has a type argument that nothing decides.
    UninferredEffect {
        callee: Name,
        effect: Effect,
    },
    /// No choice of the type arguments that the code leaves open keeps this rule.
    InconsistentTypeArguments(BrokenRule),
    ZeroSizeTypeArgument {
        callee: Name,
        param: Name,
        argument: Ty,
    },
    /// The operand of `==`, `eq` or `compare` lacks the ability.
    OperandLacks(Ability, Ty),
    UnmetConstraint {
        callee: Name,
        ability: Ability,
        argument: Ty,
    },
    SqlNotLiteral,
    SqlPlaceholderCount {
        placeholders: usize,
        values: usize,
    },
    SqlNamedPlaceholder,

    // Constructors and patterns.
    /// With an owner it is a warning: the constructor works, but its type is not imported.
    UnknownConstructor {
        name: Name,
        usage: ConstructorUse,
        owner: Option<Name>,
    },
    ConstructorTakesNothing(Name),
    ConstructorNeedsFields {
        name: Name,
        fields: usize,
    },
    EmptyTuple,
    PatternArity {
        name: Name,
        expected: usize,
        found: usize,
    },
    PatternMismatch {
        pattern: Ty,
        value: Ty,
    },
    RefutableLet(Ty),
    /// `missing` is a pattern that no arm covers.
    NotExhaustive {
        scrutinee: Ty,
        missing: String,
    },
    MatchTooComplex,
    /// A warning.
    UnreachableArm,

    // Effects.
    /// The function's name, or none for a closure.
    ImpureFunction(Option<Name>, EffectRow),
    EffectNotAllowed {
        callee: Name,
        missing: EffectRow,
        allowed: EffectRow,
    },
    /// The handler around a call has no clause for `operation`, and nothing further out takes it.
    UnhandledOperation {
        callee: Name,
        effect: Effect,
        operation: Name,
    },
    EffectInPredicate {
        callee: Option<Name>,
        effects: EffectRow,
    },
    /// A warning.
    EagerAsync(EffectRow),
    UnknownHandledEffect(Name),
    HandlerArity {
        effect: Name,
        found: usize,
    },
    NoSuchOperation {
        effect: Effect,
        name: Name,
    },
    StateDiffersFromCell {
        declared: Ty,
        cell: Ty,
    },
    UpdateWithoutState,
    UpdateOfOtherSlot {
        written: Name,
        state: Name,
    },

    // Recursion.
    /// Holds a function of the cycle that it calls.
    MissingDecreases {
        function: FunctionId,
        callee: FunctionId,
    },
    CircularContract(FunctionId),

    // Ghost functions.
    GhostCall(FunctionId),
    ImpureGhost(FunctionId),

    /// A fault of the toolchain: inference accepted code whose core breaks this rule.
    InvalidCore(BrokenRule),
}

/// The typing rule that a core breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BrokenRule {
    /// This type has an unknown type.
    IncompleteType(Ty),
    /// A value stands in a place of another type.
    Mismatch {
        /// The type of the place.
        expected: Ty,
        /// The type of the value.
        found: Ty,
    },
    /// This effect is neither handled nor in the row.
    EscapingEffect(Effect),
    /// The expression has the wrong form, in the way described.
    Malformed(&'static str),
}

/// Where a value failed to have the type that was wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MismatchContext {
    Invariant,
    Body(Name),
    Requires,
    Ensures,
    Refinement,
    QuantifierBound,
    LeftOperand(BinaryOp),
    RightOperand(BinaryOp),
    NotOperand,
    Index,
    Element,
    Let,
    ClosureBody,
    Assert,
    Assume,
    /// The position counts from zero.
    Argument(CalleeKind, Name, usize),
    /// The result of a generic call, once the context has given its type arguments.
    GenericResult,
    Condition,
    ElseBranch,
    Arm,
    HandlerClause,
    InitialState,
    StateUpdate,
}

/// What kind of thing is given arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CalleeKind {
    Function,
    EffectOperation,
    AbilityOperation,
    Constructor,
}

/// Where a constructor is named. Each place has its own code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstructorUse {
    Call,
    Nullary,
    Pattern,
    NullaryPattern,
}

/// The namespaces in which two imports can clash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Supplied {
    Function,
    Type,
    Constructor,
}

/// Why a program may not take a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reservation {
    BuiltinFunction,
    BuiltinEffect,
    BuiltinAbility,
    BuiltinAbilityOperation,
    BuiltinType,
    Keyword,
    /// `Vera` and then a capital or a digit.
    Prefix,
}

/// What kind of thing is declared twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    Item(EntryKind),
    Constructor,
    TypeParam,
    Operation,
    HandlerClause,
}

impl ErrorKind {
    /// Code with only warnings still has a core.
    pub fn is_warning(&self) -> bool {
        matches!(
            self,
            ErrorKind::Hole { .. }
                | ErrorKind::UnreadBinding { .. }
                | ErrorKind::UnreachableArm
                | ErrorKind::EagerAsync(_)
                | ErrorKind::UnknownConstructor { owner: Some(_), .. }
        )
    }

    /// The function, type or constructor that is not in scope, if an import could supply it.
    pub fn missing_name(&self) -> Option<&Name> {
        match self {
            ErrorKind::UnknownType(name)
            | ErrorKind::UnknownFunction(name)
            | ErrorKind::UnknownConstructor { name, .. }
            | ErrorKind::BadQualifiedCall {
                name,
                error: QualifiedError::NoModule | QualifiedError::NotListed,
                ..
            } => Some(name),
            _ => None,
        }
    }
}
