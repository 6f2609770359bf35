//! Declarations as written, without positions, trivia, parentheses or pipes.
//!
//! Nothing here is resolved, and reformatting leaves all of it equal.

use std::sync::Arc;

use la_arena::{Arena, Idx};

use crate::{Name, Node};

pub type ExprId = Idx<Expr>;
pub type PatId = Idx<Pat>;
pub type TypeId = Idx<Type>;

/// The expressions, patterns and types of one [`crate::Part`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Store {
    pub exprs: Arena<Expr>,
    pub pats: Arena<Pat>,
    pub types: Arena<Type>,
    /// Each written refinement, but for those that only spell a slot's name.
    pub refinements: Vec<TypeId>,
    /// The part has a syntax error, so what is here is a guess.
    pub broken: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub store: Store,
    pub type_params: Vec<Name>,
    pub constraints: Vec<Constraint>,
    pub params: Vec<TypeId>,
    pub result: TypeId,
    pub effects: Vec<EffectRef>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraint {
    pub node: Node,
    pub ability: Name,
    pub param: Name,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contract {
    pub store: Store,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    pub node: Node,
    pub kind: ClauseKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Requires(ExprId),
    Ensures(ExprId),
    Decreases(Vec<ExprId>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    pub store: Store,
    pub root: ExprId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    pub store: Store,
    pub type_params: Vec<Name>,
    pub constructors: Vec<Constructor>,
    pub invariant: Option<ExprId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constructor {
    pub node: Node,
    pub name: Name,
    pub fields: Vec<TypeId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    pub store: Store,
    pub type_params: Vec<Name>,
    pub target: TypeId,
}

/// An effect or an ability.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    pub store: Store,
    pub type_params: Vec<Name>,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operation {
    pub node: Node,
    pub name: Name,
    pub params: Vec<TypeId>,
    pub result: TypeId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub node: Node,
    pub kind: TypeKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EffectRef {
    pub node: Node,
    /// With its dot, if it is qualified.
    pub name: Name,
    pub args: Vec<TypeId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub node: Node,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    Missing,
    Literal(Literal),
    Hole,
    /// The index saturates.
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    /// Saturates, far outside the range of any type.
    Int(i128),
    /// The bits, so that literals can be compared.
    Float(u64),
    Bool(bool),
    String(Arc<str>),
    Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The call as written: in a pipe, the stage alone.
    pub stage: Node,
    pub target: CallTarget,
    pub name: Name,
    /// A piped value comes first.
    pub args: Vec<ExprId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallTarget {
    Bare,
    Constructor,
    /// `Owner.name(...)`, of an effect or an ability.
    Operation(Name),
    /// `a.b::name(...)`.
    Module(Name),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Closure {
    pub params: Vec<TypeId>,
    pub result: TypeId,
    pub effects: Vec<EffectRef>,
    pub body: ExprId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    Let(TypeId, ExprId),
    Destructure { node: Node, name: Name, bindings: Vec<TypeId>, value: ExprId },
    Discard(ExprId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pat {
    pub node: Node,
    pub kind: PatKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PatKind {
    Wildcard,
    Bind(TypeId),
    Literal(Literal),
    /// Without parentheses there are no fields.
    Constructor(Name, Option<Vec<PatId>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handler {
    pub effect: EffectRef,
    pub state: Option<(TypeId, ExprId)>,
    pub clauses: Vec<HandlerClause>,
    pub body: ExprId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HandlerClause {
    pub node: Node,
    pub operation: Name,
    pub params: Vec<TypeId>,
    pub body: ExprId,
    pub update: Option<(TypeId, ExprId)>,
}

impl BinaryOp {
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
