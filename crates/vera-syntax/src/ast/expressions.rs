//! Expressions, statements and patterns.

use super::{AstNode, EffectClause, EffectRef, ModulePath, Signature, Type, all_tokens, tokens};
use crate::literal::unescape;
use crate::{SyntaxElement, SyntaxKind as K};

choices! {
    /// Anything that has a value.
    Expr {
        Literal(Literal), Unit(UnitExpr), Interpolated(InterpolatedString), Hole(HoleExpr),
        Slot(SlotRef), Result(ResultRef),
        Call(CallExpr), Constructor(ConstructorExpr), QualifiedCall(QualifiedCall), ModuleCall(ModuleCall),
        Closure(ClosureExpr), If(IfExpr), Match(MatchExpr), Block(Block), Handle(HandleExpr),
        Array(ArrayExpr), Index(IndexExpr), Unary(UnaryExpr), Binary(BinaryExpr), Pipe(PipeExpr),
        Paren(ParenExpr), Old(OldExpr), New(NewExpr), Assert(AssertExpr), Assume(AssumeExpr),
        Quantifier(QuantifierExpr),
    }
    /// A part of a block that ends in `;`.
    Stmt { Let(LetStmt), Destructure(DestructureStmt), Expr(ExprStmt) }
    /// What an arm matches.
    Pattern {
        Constructor(ConstructorPattern), Wildcard(WildcardPattern),
        Literal(LiteralPattern), Binding(BindingPattern),
    }
}

nodes! {
    /// A number, a Boolean, or a string without interpolation. A minus sign is an operator.
    Literal {}
    /// `()`
    UnitExpr {}
    /// `"text \(expr)"`
    InterpolatedString {}
    /// `\(expr)`
    Interpolation { expr: child<Expr> }
    /// `?`
    HoleExpr {}
    /// `@Int.0`
    SlotRef { ty: child<Type>, index_token: token(Int) }
    /// `@Int.result`
    ResultRef { ty: child<Type> }
    /// `f(x)`, `resume(x)` included.
    CallExpr { name: token(LowerIdent), arg_list: child<ArgList>, args: within<Expr>(ArgList) }
    /// `Some(x)`, `Tuple(x, y)`, or `None`, which has no argument list.
    ConstructorExpr { name: token(UpperIdent), arg_list: child<ArgList>, args: within<Expr>(ArgList) }
    /// `IO.print(x)`
    QualifiedCall { qualifier: token(UpperIdent), name: token(LowerIdent), arg_list: child<ArgList>, args: within<Expr>(ArgList) }
    /// `a.b::f(x)`
    ModuleCall { path: child<ModulePath>, name: token(LowerIdent), arg_list: child<ArgList>, args: within<Expr>(ArgList) }
    /// The `(x, y)` of any call.
    ArgList { args: children<Expr> }
    /// `fn(@Int -> @Int) effects(pure) { ... }`
    ClosureExpr { signature: child<Signature>, effects: child<EffectClause>, body: child<Block> }
    /// `if condition then { ... } else { ... }`
    IfExpr { condition: child<Expr> }
    /// `match scrutinee { arms }`
    MatchExpr { scrutinee: child<Expr>, arms: children<MatchArm> }
    /// `pattern -> body`
    MatchArm { pattern: child<Pattern>, body: child<Expr> }
    /// `{ statements tail }`
    Block { statements: children<Stmt>, tail: child<Expr> }
    /// `handle[State<Int>](@Int = 0) { clauses } in { body }`
    HandleExpr { effect: child<EffectRef>, state: child<HandlerState>, clauses: children<HandlerClause>, body: child<Block> }
    /// `(@Int = 0)`
    HandlerState { ty: child<Type>, value: child<Expr> }
    /// `put(@Int) -> body with @Int = value`
    HandlerClause { name: token(LowerIdent), params: children<Type>, body: child<Expr>, state_update: child<StateUpdate> }
    /// `with @Int = value`
    StateUpdate { ty: child<Type>, value: child<Expr> }
    /// `[a, b]`
    ArrayExpr { elements: children<Expr> }
    /// `base[index]`
    IndexExpr { base: child<Expr>, index: child<Expr>(1) }
    /// `-operand` or `!operand`
    UnaryExpr { operand: child<Expr> }
    /// `lhs + rhs`, or any other infix operator but the pipe.
    BinaryExpr { lhs: child<Expr>, rhs: child<Expr>(1) }
    /// `lhs |> rhs`. Without a syntax error, `rhs` is a call, perhaps in parentheses.
    PipeExpr { lhs: child<Expr>, rhs: child<Expr>(1) }
    /// `(expr)`
    ParenExpr { expr: child<Expr> }
    /// `old(State<Int>)`
    OldExpr { effect: child<EffectRef> }
    /// `new(State<Int>)`
    NewExpr { effect: child<EffectRef> }
    /// `assert(condition)`
    AssertExpr { expr: child<Expr> }
    /// `assume(condition)`
    AssumeExpr { expr: child<Expr> }
    /// `forall(@Nat, bound, predicate)`, or the same with `exists`.
    QuantifierExpr { ty: child<Type>, bound: child<Expr> }

    /// `let @Int = value;`
    LetStmt { ty: child<Type>, value: child<Expr> }
    /// `let Tuple<@Int, @Bool> = value;`
    DestructureStmt { name: token(UpperIdent), types: children<Type>, value: child<Expr> }
    /// `expr;`
    ExprStmt { expr: child<Expr> }

    /// `Some(p)`, or `None`, which has no fields.
    ConstructorPattern { name: token(UpperIdent), fields: children<Pattern> }
    /// `_`
    WildcardPattern {}
    /// An integer, a Boolean or a string, as a pattern.
    LiteralPattern { literal: child<Literal> }
    /// `@Int`
    BindingPattern { ty: child<Type> }
}

/// What a [`Literal`] stands for.
#[derive(Debug, Clone, PartialEq)]
pub enum LiteralValue {
    /// Saturates at `u128::MAX`, far outside the range of every integer type.
    Int(u128),
    /// The nearest value; infinite if the literal is beyond the largest.
    Float(f64),
    /// `true` or `false`
    Bool(bool),
    /// With escapes decoded, a surrogate read as U+FFFD, and every line break as LF.
    String(String),
}

/// A piece of an [`InterpolatedString`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StringPart {
    /// Decoded like a [`LiteralValue::String`]; never empty.
    Text(String),
    /// An expression between two texts.
    Interpolation(Interpolation),
}

/// A prefix operator.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-`
    Neg,
    /// `!`
    Not,
}

/// An infix operator other than the pipe.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
    Implies,
}

/// Which keyword opens a [`QuantifierExpr`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Forall,
    Exists,
}

impl Expr {
    /// The expression inside any parentheses.
    pub fn without_parens(self) -> Option<Self> {
        let mut expr = self;
        while let Self::Paren(paren) = expr {
            expr = paren.expr()?;
        }
        Some(expr)
    }
}

impl Literal {
    /// Decoded afresh on each call.
    pub fn value(&self) -> Option<LiteralValue> {
        let token = self.0.first_token()?;
        let text = token.text();
        Some(match token.kind() {
            K::Int => LiteralValue::Int(text.parse().unwrap_or(u128::MAX)),
            K::Float => LiteralValue::Float(text.parse().ok()?),
            K::TrueKw => LiteralValue::Bool(true),
            K::FalseKw => LiteralValue::Bool(false),
            _ => LiteralValue::String(unescape(text.strip_prefix('"')?.strip_suffix('"')?)),
        })
    }
}

impl InterpolatedString {
    /// In the order written.
    pub fn parts(&self) -> impl Iterator<Item = StringPart> + use<> {
        self.0.children_with_tokens().filter_map(|child| match child {
            SyntaxElement::Node(node) => Interpolation::cast(node).map(StringPart::Interpolation),
            SyntaxElement::Token(token) if token.kind() == K::StringFragment => {
                Some(StringPart::Text(unescape(token.text())))
            }
            SyntaxElement::Token(_) => None,
        })
    }
}

impl SlotRef {
    /// Saturates at `u32::MAX`, which no scope reaches.
    pub fn index(&self) -> Option<u32> {
        Some(self.index_token()?.text().parse().unwrap_or(u32::MAX))
    }
}

impl IfExpr {
    /// The block after `then`.
    pub fn then_branch(&self) -> Option<Block> {
        Block::cast(self.0.children().nth(1)?)
    }

    /// The block after `else`.
    pub fn else_branch(&self) -> Option<Block> {
        Block::cast(self.0.children().nth(2)?)
    }
}

impl UnaryExpr {
    /// The operator.
    pub fn op(&self) -> Option<UnaryOp> {
        match self.0.first_token()?.kind() {
            K::Minus => Some(UnaryOp::Neg),
            K::Bang => Some(UnaryOp::Not),
            _ => None,
        }
    }
}

impl BinaryExpr {
    /// The operator.
    pub fn op(&self) -> Option<BinaryOp> {
        all_tokens(&self.0).find_map(|token| {
            Some(match token.kind() {
                K::Plus => BinaryOp::Add,
                K::Minus => BinaryOp::Sub,
                K::Star => BinaryOp::Mul,
                K::Slash => BinaryOp::Div,
                K::Percent => BinaryOp::Rem,
                K::EqEq => BinaryOp::Eq,
                K::NotEq => BinaryOp::Ne,
                K::Lt => BinaryOp::Lt,
                K::LtEq => BinaryOp::Le,
                K::Gt => BinaryOp::Gt,
                K::GtEq => BinaryOp::Ge,
                K::AndAnd => BinaryOp::And,
                K::OrOr => BinaryOp::Or,
                K::Implies => BinaryOp::Implies,
                _ => return None,
            })
        })
    }
}

impl QuantifierExpr {
    /// `forall` or `exists`
    pub fn quantifier(&self) -> Quantifier {
        match tokens(&self.0, K::ExistsKw).next() {
            Some(_) => Quantifier::Exists,
            None => Quantifier::Forall,
        }
    }

    /// The closure that is asked of each index.
    pub fn predicate(&self) -> Option<ClosureExpr> {
        ClosureExpr::cast(self.0.children().nth(2)?)
    }
}
