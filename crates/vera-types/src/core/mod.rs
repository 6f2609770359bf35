//! The typed core: what the verifier and the evaluator read.
//!
//! Slots are resolved to locals, names to items, and pipes to calls. Nothing here holds a
//! position or a spelling, so reformatting leaves it equal. Only code without errors has a core,
//! and every core has passed the validator, so none of its types has an unknown type.
//!
//! The checker lets `Int`, `Nat` and refinements stand for each other, so [`Expr::ty`] promises
//! nothing about a value. Each place where a value enters a declared type carries that type, and
//! whoever reads the core checks the value there.

mod traversal;

use std::sync::Arc;

use la_arena::{Arena, Idx};
use rustc_hash::FxHashMap;
use vera_hir::{DataId, EffectId, FunctionId, Name, RefinementId, Site};

pub use self::traversal::FunctionCall;
use crate::{Builtin, BuiltinOperation, Effect, EffectRow, Ty};

/// An expression of one [`Code`].
pub type ExprId = Idx<Expr>;
/// A pattern of one [`Code`].
pub type PatId = Idx<Pat>;
/// A binding of one [`Code`].
pub type LocalId = Idx<Local>;

/// The clauses of a function, each kind in the order written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contract {
    pub code: Code,
    pub params: Vec<LocalId>,
    pub result: LocalId,
    pub requires: Vec<Clause>,
    pub ensures: Vec<Clause>,
    pub decreases: Vec<Measure>,
}

/// A `requires` or an `ensures`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// The whole clause, from its keyword.
    pub site: Site,
    pub condition: ExprId,
}

/// A `decreases`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Measure {
    /// The whole clause, from its keyword.
    pub site: Site,
    /// Compared lexicographically.
    pub components: Vec<ExprId>,
}

/// The code of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    pub code: Code,
    pub params: Vec<LocalId>,
    pub root: ExprId,
}

/// A refinement's predicate or a data type's invariant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Predicate {
    pub code: Code,
    pub value: LocalId,
    pub condition: ExprId,
}

/// A data type as declared. Constructors are numbered by their position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataDef {
    pub type_params: Vec<Name>,
    pub constructors: Vec<Constructor>,
}

impl DataDef {
    /// The type of every field of every constructor.
    pub fn fields(&self) -> impl Iterator<Item = &Ty> {
        self.constructors.iter().flat_map(|constructor| &constructor.fields)
    }
}

/// One way to build a value of a data type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constructor {
    pub name: Name,
    pub fields: Vec<Ty>,
}

impl Constructor {
    /// The types of its fields in a value whose type has these arguments.
    pub fn field_types(&self, type_args: &[Ty]) -> Vec<Ty> {
        self.fields.iter().map(|field| field.substitute(type_args)).collect()
    }
}

/// Everything that the ids of one contract, body or predicate refer to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    pub exprs: Arena<Expr>,
    pub pats: Arena<Pat>,
    pub locals: Arena<Local>,
    /// Whether a `?` is written in it.
    pub has_hole: bool,
    /// Those that are not [`Width::Machine`].
    pub widths: FxHashMap<ExprId, Width>,
}

impl Code {
    /// Whether the expression computes with integers beyond 64 bits.
    pub fn width(&self, id: ExprId) -> Width {
        self.widths.get(&id).copied().unwrap_or(Width::Machine)
    }
}

/// How large the integer that an expression gives may be. Only ghost code exceeds 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// It has 64 bits, or is no integer.
    Machine,
    /// It has any size, and the operation that gives it cannot overflow. For the closure of a
    /// fold, this is said of the accumulator.
    Unbounded,
    /// It is computed at any size, and it is then an overflow unless it fits in 64 bits.
    Checked,
    /// It is computed at any size, and is an index or a bound, for which the nearest integer of 64
    /// bits does as well.
    Saturated,
}

/// A parameter, or what a `let`, a pattern or a clause binds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    /// As declared.
    pub ty: Ty,
    /// What stands between `@` and the index in a reference to it.
    pub slot: Name,
    /// The written type of the binding.
    pub site: Site,
}

/// An expression, with the type that the checker gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    /// For a piped call, the whole pipe. For a block, from its first statement to its end.
    pub site: Site,
}

/// What an expression does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    Literal(Literal),
    Hole,
    Local(LocalId),
    Interpolate(Vec<ExprId>),
    Not(ExprId),
    /// Never directly of an integer literal: the sign is part of that literal.
    Negate(ExprId),
    Arithmetic {
        op: ArithmeticOp,
        domain: Domain,
        left: ExprId,
        right: ExprId,
    },
    /// `eq(a, b)` is lowered to this too.
    Compare {
        op: CompareOp,
        left: ExprId,
        right: ExprId,
    },
    Logic {
        op: LogicOp,
        left: ExprId,
        right: ExprId,
    },
    Index {
        array: ExprId,
        index: ExprId,
    },
    /// The elements enter the element type of [`Expr::ty`], which is the type that the context
    /// declares, refinements and all, where it declares one.
    Array(Vec<ExprId>),
    /// The parts enter the part types of [`Expr::ty`], as the elements of an array do.
    Tuple(Vec<ExprId>),
    /// The fields enter their declared types, at the type arguments of [`Expr::ty`].
    Construct {
        data: DataId,
        constructor: u32,
        fields: Vec<ExprId>,
    },
    /// Each argument enters the parameter type beside it, and the result has [`Expr::ty`]: both
    /// are the callee's declared types with the type arguments put in.
    Call {
        callee: Callee,
        args: Vec<(ExprId, Ty)>,
    },
    /// `apply_fn`. The arguments enter the parameter types of the function's type.
    Apply {
        function: ExprId,
        args: Vec<ExprId>,
    },
    Closure(Closure),
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Match {
        scrutinee: ExprId,
        arms: Vec<Arm>,
    },
    /// Has at least one statement; a block without any is just its value.
    Block {
        statements: Vec<Statement>,
        value: ExprId,
    },
    Assert(ExprId),
    Assume(ExprId),
    Quantify {
        quantifier: Quantifier,
        bound: ExprId,
        index: LocalId,
        body: ExprId,
        /// What the value of the body enters at each index: `Bool`, perhaps refined.
        result: Ty,
    },
    Old(Effect),
    New(Effect),
    Handle(Box<Handler>),
    /// The value enters the result type of the operation whose clause this is.
    Resume {
        value: ExprId,
        expected: Ty,
    },
}

/// A constant that is written out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    /// Of type `Int` or `Byte`.
    Int(i64),
    /// The bits, so that literals can be compared.
    Float(u64),
    Bool(bool),
    String(Arc<str>),
    Unit,
}

/// `+`, `-`, `*`, `/` or `%`. Integer division truncates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArithmeticOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// The numbers that an arithmetic operation works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Int,
    /// Both operands are typed `Nat`, so subtraction traps below zero.
    Nat,
    Float,
}

/// `==`, `!=`, `<`, `<=`, `>` or `>=`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// `&&`, `||` or `==>`. The right side runs only if the left does not decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicOp {
    And,
    Or,
    Implies,
}

/// Ranges over the numbers from 0 that are below a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Forall,
    Exists,
}

/// What a call reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Callee {
    /// Has a type argument for each of [`Signature::type_params`].
    Function {
        function: FunctionId,
        type_args: Arc<[Ty]>,
    },
    Builtin(Builtin),
    Compare,
    Hash,
    Show,
    /// An operation of a built-in effect, and the instance of that effect which it reaches.
    Operation {
        operation: BuiltinOperation,
        effect: Effect,
    },
    /// An operation of a user's effect, by its position in the declaration.
    UserOperation {
        effect: Effect,
        operation: u32,
    },
    AbilityOperation {
        ability: EffectId,
        operation: u32,
    },
}

/// An anonymous function. Its body shares the [`Code`] around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Closure {
    pub params: Vec<LocalId>,
    pub result: Ty,
    pub effects: EffectRow,
    pub body: ExprId,
}

/// One case of a `match`. The first that matches runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arm {
    pub pattern: PatId,
    pub body: ExprId,
}

/// What precedes the value of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// The pattern is a binding, or a tuple or constructor of bindings.
    Let {
        pattern: PatId,
        value: ExprId,
    },
    Discard(ExprId),
}

/// What a value is matched against.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pat {
    Wildcard,
    /// Always matches; the value enters the local's type.
    Bind(LocalId),
    Literal(Literal),
    Tuple(Vec<PatId>),
    Constructor {
        data: DataId,
        constructor: u32,
        fields: Vec<PatId>,
    },
}

/// `handle[effect](state) { clauses } in { body }`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handler {
    pub effect: Effect,
    pub state: Option<HandlerState>,
    pub clauses: Vec<HandlerClause>,
    pub body: ExprId,
}

/// What a handler keeps between operations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HandlerState {
    /// In scope in every clause.
    pub local: LocalId,
    pub initial: ExprId,
}

/// What a handler does for one operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HandlerClause {
    pub operation: HandledOperation,
    /// Each local that the clause declares, with the type that the operation passes to it.
    pub params: Vec<(LocalId, Ty)>,
    pub body: ExprId,
    /// `with @T = update`.
    pub update: Option<ExprId>,
}

/// An operation of a handler's effect; a user's by its position in the declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HandledOperation {
    Builtin(BuiltinOperation),
    User(u32),
}

/// What a module declares that can raise an obligation, in source order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declarations {
    pub refinements: Vec<RefinementId>,
    pub data: Vec<DataId>,
    /// Each `where` helper follows its parent.
    pub functions: Vec<FunctionId>,
}
