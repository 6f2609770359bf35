//! The machine's instructions, and the tables that they refer to.
//!
//! A routine's registers are a window on one stack. A call's arguments lie at the top of the
//! caller's window, and become the first registers of the callee's.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use vera_hir::{DataId, Db, FunctionId, RefinementId, Site};
use vera_types::core::{ArithmeticOp, CompareOp, HandledOperation};
use vera_types::{Builtin, Effect, EffectRow, Ty, same_effect};

use crate::native::Kind;
use crate::value::{ClosureOrigin, Tag};
use crate::{Check, RemovedChecks, Unsupported, Value};

pub type Register = u32;
pub type Address = u32;

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Register(Register),
    Int(i32),
}

/// An operation on integers of any size.
#[derive(Clone, Copy, Debug)]
pub enum UnboundedOp {
    Arithmetic(ArithmeticOp),
    NatSubtract,
    Negate,
    Abs,
    Min,
    Max,
    Identity,
    /// Fails with an overflow unless the integer has 64 bits.
    Fit,
    /// The nearest integer of 64 bits.
    Saturate,
}

/// An instruction. `to` is the register of its result. Its arguments, if it has a list of them,
/// are `count` registers in a row from `args`.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// Starts every window, and makes room for it.
    Enter {
        registers: u32,
    },
    Int {
        to: Register,
        value: i64,
    },
    Constant {
        to: Register,
        constant: u32,
    },
    Copy {
        to: Register,
        from: Register,
    },
    Not {
        to: Register,
        from: Register,
    },
    Negate {
        to: Register,
        from: Register,
    },
    IntArithmetic {
        op: ArithmeticOp,
        to: Register,
        left: Register,
        right: Operand,
    },
    NatSubtract {
        to: Register,
        left: Register,
        right: Register,
    },
    Unbounded {
        op: UnboundedOp,
        to: Register,
        args: Register,
        count: u32,
    },
    FloatArithmetic {
        op: ArithmeticOp,
        to: Register,
        left: Register,
        right: Register,
    },
    Compare {
        op: CompareOp,
        to: Register,
        left: Register,
        right: Register,
    },
    /// `compare` of the two arguments.
    ThreeWay {
        to: Register,
        args: Register,
    },
    Hash {
        to: Register,
        from: Register,
    },
    Show {
        to: Register,
        from: Register,
    },
    /// Concatenates the arguments, which are strings.
    Join {
        to: Register,
        args: Register,
        count: u32,
    },
    Index {
        to: Register,
        array: Register,
        index: Register,
    },
    Array {
        to: Register,
        args: Register,
        count: u32,
    },
    /// Appends to an array that only this register holds.
    Push {
        array: Register,
        from: Register,
    },
    /// Gives `array` a buffer of its own if `added` may hold its present one. A buffer that held itself
    /// would never be freed.
    Unshare {
        array: Register,
        added: Register,
    },
    Tuple {
        to: Register,
        args: Register,
        count: u32,
    },
    Construct {
        to: Register,
        tag: u32,
        args: Register,
        count: u32,
    },
    Field {
        to: Register,
        record: Register,
        index: u32,
    },
    /// The array of all that a function table can return.
    Results {
        to: Register,
        function: Register,
    },
    Closure {
        to: Register,
        code: u32,
        args: Register,
        count: u32,
    },
    /// Reads what the running closure has captured.
    Captured {
        to: Register,
        closure: Register,
        index: u32,
    },
    Builtin {
        builtin: Builtin,
        to: Register,
        args: Register,
        count: u32,
    },

    Jump {
        target: Address,
    },
    /// A jump backwards, which costs fuel.
    Repeat {
        target: Address,
    },
    JumpIf {
        condition: Register,
        is: bool,
        target: Address,
    },
    JumpIfInts {
        op: CompareOp,
        left: Register,
        right: Operand,
        target: Address,
    },
    JumpUnlessTag {
        record: Register,
        constructor: u32,
        target: Address,
    },
    /// Jumps if the closure was written with this very type, so that it has checked its result.
    JumpIfTyped {
        function: Register,
        ty: u32,
        target: Address,
    },
    JumpUnlessCheckingAssumptions {
        target: Address,
    },
    /// With no register for the result, a tail call.
    Call {
        to: Option<Register>,
        routine: u32,
        args: Register,
        count: u32,
    },
    /// The arguments have the parameter types of `ty`. The register after them gets a copy of the function.
    Apply {
        to: Option<Register>,
        function: Register,
        ty: u32,
        args: Register,
        count: u32,
    },
    Return {
        from: Register,
    },

    /// Starts a built-in that takes a function, and is no pass over an array.
    Iterate {
        builtin: Builtin,
        args: Register,
        count: u32,
    },
    /// Hands the innermost iteration the last result, in `args`. It puts there the arguments of the
    /// next call or, if it is done, its own result; in that case this jumps.
    Advance {
        args: Register,
        target: Address,
    },

    Handle {
        to: Register,
        handler: u32,
    },
    /// Returns from a handled body.
    Leave {
        from: Register,
    },
    Perform {
        to: Register,
        operation: u32,
        args: Register,
        count: u32,
    },
    /// Unless a handler takes this operation of `Http`, starts it, gives its future and jumps.
    StartRequest {
        to: Register,
        operation: u32,
        args: Register,
        count: u32,
        target: Address,
    },
    /// Reads a `State` cell for `old` or `new`.
    ReadCell {
        to: Register,
        effect: u32,
    },
    /// In a clause that runs in place, replaces the state of its handler.
    SetState {
        from: Register,
    },
    /// Ends a clause that runs in place, and gives the operation its result.
    ResumeInPlace {
        from: Register,
    },
    /// Ends a clause that runs in place and the handled body, and gives `handle` its value.
    Abandon {
        from: Register,
    },
    /// `args` holds the value, and then the handler's new state if it is `updated`.
    Resume {
        to: Register,
        continuation: Register,
        args: Register,
        updated: bool,
    },

    /// Compares a measure with the last one that `history` holds under `key`, and records it.
    CheckDecreases {
        history: Register,
        key: Option<u32>,
        measure: Register,
        lexicographic: bool,
    },
    RequireNatural {
        from: Register,
    },
    FailBinding {
        check: Check,
        from: Register,
        ty: u32,
    },
    FailPrecondition,
    Fail {
        check: Check,
    },
    RejectAssumption,
    /// Ends the run. `reason` is a position in the program's table of them.
    Unsupported {
        reason: u32,
    },
    Trace {
        event: TraceKind,
        from: Register,
    },
    /// Stops the run unless the value has the shape of a type.
    Audit {
        from: Register,
        ty: u32,
    },
}

/// What a window belongs to, as far as an audit of effects needs to know.
#[derive(Clone, Debug, Default)]
pub(crate) enum WindowOwner {
    /// A function, a closure or a predicate, which only the effects of this row may leave.
    Function(Arc<EffectRow>),
    /// A [`ClauseStyle::InPlace`] clause, whose operations do not pass through the handled body.
    InPlaceClause,
    /// A handled body, another clause, or a guard.
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug)]
pub enum TraceKind {
    Branch,
    Arm(u32),
    Bound,
    Called,
    Result,
}

/// Something that is compiled when it is first called.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Routine {
    /// One whose cycle has measures to check takes their history after its arguments.
    Function {
        function: FunctionId,
        type_args: Arc<[Ty]>,
        traced: bool,
        /// False for the callers that are proved to meet it.
        checks_precondition: bool,
    },
    Refinement(RefinementId, Arc<[Ty]>),
    Invariant(DataId, Arc<[Ty]>),
    /// Says whether a value has a type.
    Guard(Ty, GuardLevel),
}

/// How much of a type a guard tests. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum GuardLevel {
    /// Each `Nat` that is not under a refinement.
    Naturals,
    /// Refinements too.
    Refinements,
    /// Every field and invariant too, for a value that no constructor of the program has checked.
    Construction,
}

#[derive(Clone, Copy, Debug)]
pub struct ClosureCode {
    pub(crate) origin: ClosureOrigin,
    pub ty: u32,
    pub captured_count: u32,
    /// Checks the parameters first.
    pub entry: Address,
    /// For a caller that has checked them against the same types.
    pub unchecked_entry: Address,
}

impl ClosureCode {
    /// Where a caller enters that knows the closure by the type `ty`.
    pub fn entry_for(&self, ty: u32) -> Address {
        if self.ty == ty { self.unchecked_entry } else { self.entry }
    }
}

/// The body and the clauses each run in a window that starts with a copy of `shared` registers.
/// In a clause come next the state, the continuation, the last result of resuming, and the
/// operation's arguments.
#[derive(Clone, Debug, Default)]
pub(crate) struct HandlerCode {
    pub(crate) effect: u32,
    pub(crate) shared: u32,
    /// Whether the register after the shared ones holds an initial state.
    pub(crate) has_state: bool,
    pub(crate) body: Address,
    pub(crate) clauses: Vec<ClauseCode>,
}

pub(crate) const CLAUSE_STATE: u32 = 0;
pub(crate) const CLAUSE_CONTINUATION: u32 = 1;
pub(crate) const CLAUSE_RESUME_RESULT: u32 = 2;
pub(crate) const CLAUSE_ARGS: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct ClauseCode {
    pub(crate) operation: HandledOperation,
    pub(crate) entry: Address,
    pub(crate) style: ClauseStyle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClauseStyle {
    /// Never resumes, so the body is dropped first.
    Abandoning,
    /// Resumes only as its last act, so it runs like a call.
    InPlace,
    /// Gets a copy of the body's stack, to resume any number of times.
    Capturing,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct OperationCall {
    pub(crate) operation: HandledOperation,
    pub(crate) effect: u32,
    /// Whether it is written in the body of its handler; only then does a `State` clause run.
    pub(crate) lexical: bool,
}

/// All the code that an evaluator has compiled, and the tables that its ops index.
#[derive(Default)]
pub struct Program {
    pub ops: Vec<Op>,
    /// One for each op; `None` in a guard.
    pub(crate) sites: Vec<Option<Site>>,
    pub(crate) routines: Interner<Routine>,
    /// One for each routine, once it is compiled.
    pub entries: Vec<Option<Address>>,
    pub constants: Vec<Value>,
    pub tags: Vec<Tag>,
    pub(crate) types: Interner<Ty>,
    pub(crate) effects: Interner<Effect>,
    /// Each `decreases` clause, by its function and its position there.
    pub(crate) measures: Interner<(FunctionId, u32)>,
    pub closures: Vec<ClosureCode>,
    /// The body of each written closure, whatever the type arguments that it is compiled at.
    pub(crate) closure_sites: Interner<Site>,
    pub(crate) handlers: Vec<HandlerCode>,
    pub(crate) operations: Vec<OperationCall>,
    pub(crate) unsupported: Vec<Unsupported>,
    /// The most registers that any window needs.
    pub(crate) max_window_size: u32,
    /// For the window of each function, closure, predicate and guard, what it is called with.
    pub parameters: FxHashMap<Address, Vec<Kind>>,
    /// What some ops give, by their types. Native code tests it before it relies on it.
    pub results: FxHashMap<Address, Kind>,
    /// The code of each closure that the interpreter has called at an `Apply`, if there is a native tier.
    pub applied: FxHashMap<Address, SmallVec<[u32; 2]>>,
    pub(crate) removed: Arc<RemovedChecks>,
    /// The functions whose calls are put in the trace.
    pub(crate) observed: FxHashSet<FunctionId>,
    /// If runs are audited, the owner of each op's window.
    pub(crate) audit: Option<Vec<WindowOwner>>,
}

impl Program {
    pub(crate) fn routine(&mut self, routine: Routine) -> u32 {
        let id = self.routines.intern(routine);
        self.entries.resize(self.routines.items.len(), None);
        id
    }

    /// What a closure of this type is called with: its arguments, and then itself.
    pub fn closure_parameters(&self, ty: u32) -> Vec<Kind> {
        let params =
            if let Ty::Fn(function) = self.types.get(ty) { &function.params[..] } else { &[] };
        params.iter().map(Kind::of).chain([Kind::Any]).collect()
    }

    /// The number of an effect. Two effects share it exactly if the checker takes them for one,
    /// which it may do though their refinements or rows are written in different places or orders.
    pub(crate) fn effect(&mut self, db: &dyn Db, effect: Effect) -> u32 {
        let mut has_other_spellings = |ty: &Ty| matches!(ty, Ty::Refined(_) | Ty::Fn(_));
        if !self.effects.ids.contains_key(&effect)
            && effect.args().iter().any(|argument| argument.any(&mut has_other_spellings))
            && let Some(id) = self.effects.items.iter().position(|it| same_effect(db, it, &effect))
        {
            self.effects.ids.insert(effect.clone(), id as u32);
        }
        self.effects.intern(effect)
    }
}

/// Adds an item to a table, and gives its position.
pub(crate) fn add<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}

pub(crate) struct Interner<T> {
    items: Vec<T>,
    ids: FxHashMap<T, u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { items: Vec::new(), ids: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub(crate) fn intern(&mut self, item: T) -> u32 {
        *self.ids.entry(item).or_insert_with_key(|item| add(&mut self.items, item.clone()))
    }

    pub(crate) fn get(&self, id: u32) -> &T {
        &self.items[id as usize]
    }
}
