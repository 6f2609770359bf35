//! Declarations as written, without positions, trivia, parentheses or pipes.
//!
//! Nothing here is resolved, and reformatting leaves all of it equal.

use std::sync::Arc;

use la_arena::{Arena, Idx};

use crate::{Name, Node};

/// An expression of one [`Store`].
pub type ExprId = Idx<Expr>;
/// A pattern of one [`Store`].
pub type PatId = Idx<Pat>;
/// A type of one [`Store`].
pub type TypeId = Idx<Type>;

/// The expressions, patterns and types of one [`crate::Part`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Store {
    pub exprs: Arena<Expr>,
    pub pats: Arena<Pat>,
    pub types: Arena<Type>,
    /// Each written refinement, except those that only spell the name of a slot.
    pub refinements: Vec<TypeId>,
    /// The part has a syntax error, so what is here is a guess.
    pub broken: bool,
}

/// A function's header, without its contract. No effects means `pure`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub store: Store,
    pub type_params: Vec<Name>,
    pub constraints: Vec<Constraint>,
    pub params: Vec<TypeId>,
    pub result: TypeId,
    pub effects: Vec<EffectRef>,
}

/// `Eq<T>` in a `forall` clause.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    pub node: Node,
    pub ability: Name,
    pub param: Name,
}

/// A function's clauses, in the order written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Contract {
    pub store: Store,
    pub clauses: Vec<Clause>,
}

/// One clause of a contract.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clause {
    pub node: Node,
    pub kind: ClauseKind,
}

/// The keyword of a clause, with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ClauseKind {
    Requires(ExprId),
    Ensures(ExprId),
    Decreases(Vec<ExprId>),
}

/// A function's block, without its `where` helpers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Body {
    pub store: Store,
    pub root: ExprId,
}

/// A `data` declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Data {
    pub store: Store,
    pub type_params: Vec<Name>,
    pub constructors: Vec<Constructor>,
    pub invariant: Option<ExprId>,
}

/// One alternative of a `data` declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constructor {
    pub node: Node,
    pub name: Name,
    pub fields: Vec<TypeId>,
}

/// A `type` declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Alias {
    pub store: Store,
    pub type_params: Vec<Name>,
    pub target: TypeId,
}

/// An effect or an ability.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Interface {
    pub store: Store,
    pub type_params: Vec<Name>,
    pub operations: Vec<Operation>,
}

/// An `op` of an effect or an ability.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub node: Node,
    pub name: Name,
    pub params: Vec<TypeId>,
    pub result: TypeId,
}

/// A written type, with its number in the part.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub node: Node,
    pub kind: TypeKind,
}

/// The form of a written type. `Missing` stands for what a syntax error left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Missing,
    Named {
        name: Name,
        args: Vec<TypeId>,
    },
    Fn {
        params: Vec<TypeId>,
        result: TypeId,
        effects: Vec<EffectRef>,
    },
    Refined {
        base: TypeId,
        predicate: ExprId,
        /// The predicate in a canonical spelling: refinements that share it are the same type.
        text: Name,
    },
}

/// An effect named in a row, a handler, `old` or `new`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EffectRef {
    pub node: Node,
    /// With its dot, if it is qualified.
    pub name: Name,
    pub args: Vec<TypeId>,
}

/// An expression, with its number in the part.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub node: Node,
    pub kind: ExprKind,
}

/// Operands are in the order written. `Missing` stands for what a syntax error left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Missing,
    Literal(Literal),
    Hole,
    /// `@T.n`. An index too large for a `u32` is `u32::MAX`.
    Slot(TypeId, u32),
    Result(TypeId),
    Interpolate(Vec<ExprId>),
    Not(ExprId),
    /// Never of an integer literal, which takes the sign itself.
    Negate(ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Index(ExprId, ExprId),
    Array(Vec<ExprId>),
    /// A constructor without parentheses.
    Nullary(Name),
    Call(Call),
    Closure(Closure),
    If(ExprId, ExprId, ExprId),
    Match(ExprId, Vec<(PatId, ExprId)>),
    /// Has at least one statement.
    Block(Vec<Statement>, ExprId),
    Assert(ExprId),
    Assume(ExprId),
    Quantify {
        universal: bool,
        index: TypeId,
        bound: ExprId,
        predicate: ExprId,
    },
    Old(EffectRef),
    New(EffectRef),
    Handle(Box<Handler>),
}

/// A constant, with its escapes decoded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// One too large for an `i128` is `i128::MAX`, which is outside the range of every type.
    Int(i128),
    /// The bits, so that literals can be compared.
    Float(u64),
    Bool(bool),
    String(Arc<str>),
    Unit,
}

/// Every infix operator but the pipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Implies,
}

/// A call of a function, a constructor or an operation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The call as written: in a pipe, the stage alone.
    pub stage: Node,
    pub target: CallTarget,
    pub name: Name,
    /// A piped value comes first.
    pub args: Vec<ExprId>,
}

/// How the callee is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CallTarget {
    Bare,
    Constructor,
    /// `Owner.name(...)`, of an effect or an ability.
    Operation(Name),
    /// `a.b::name(...)`.
    Module(Name),
}

/// An anonymous `fn`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Closure {
    pub params: Vec<TypeId>,
    pub result: TypeId,
    pub effects: Vec<EffectRef>,
    pub body: ExprId,
}

/// What stands before the last expression of a block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    Let(TypeId, ExprId),
    Destructure { node: Node, name: Name, bindings: Vec<TypeId>, value: ExprId },
    Discard(ExprId),
}

/// A pattern, with its number in the part.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pat {
    pub node: Node,
    pub kind: PatKind,
}

/// What a pattern accepts and binds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PatKind {
    Wildcard,
    Bind(TypeId),
    Literal(Literal),
    /// Without parentheses there are no fields.
    Constructor(Name, Option<Vec<PatId>>),
}

/// A `handle` expression. `state` is the type and the first value of its cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handler {
    pub effect: EffectRef,
    pub state: Option<(TypeId, ExprId)>,
    pub clauses: Vec<HandlerClause>,
    pub body: ExprId,
}

/// The code for one operation. `update` is its `with`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HandlerClause {
    pub node: Node,
    pub operation: Name,
    pub params: Vec<TypeId>,
    pub body: ExprId,
    pub update: Option<(TypeId, ExprId)>,
}

impl BinaryOp {
    /// As it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::Remainder => "%",
            BinaryOp::Equal => "==",
            BinaryOp::NotEqual => "!=",
            BinaryOp::Less => "<",
            BinaryOp::LessOrEqual => "<=",
            BinaryOp::Greater => ">",
            BinaryOp::GreaterOrEqual => ">=",
            BinaryOp::And => "&&",
            BinaryOp::Or => "||",
            BinaryOp::Implies => "==>",
        }
    }
}
