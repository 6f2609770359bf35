//! Lowers expressions, statements and patterns.

use vera_syntax::ast::{self, AstNode};

use super::{Lowerer, dotted, name};
use crate::hir::{
    self, BinaryOp, CallTarget, ExprId, ExprKind, Literal, PatId, PatKind, Statement, TypeId,
};

impl Lowerer {
    pub(super) fn exprs(&mut self, exprs: impl Iterator<Item = ast::Expr>) -> Vec<ExprId> {
        exprs.map(|expr| self.expr(Some(expr))).collect()
    }

    pub(super) fn block(&mut self, block: Option<ast::Block>) -> ExprId {
        self.expr(block.map(ast::Expr::Block))
    }

    pub(super) fn expr(&mut self, expr: Option<ast::Expr>) -> ExprId {
        let Some(expr) = expr.and_then(unwrapped) else {
            let node = self.missing();
            return self.store.exprs.alloc(hir::Expr { node, kind: ExprKind::Missing });
        };
        let node = self.node(expr.syntax());
        let kind = self.expr_kind(node, &expr).unwrap_or_else(|| {
            self.missing();
            ExprKind::Missing
        });
        self.store.exprs.alloc(hir::Expr { node, kind })
    }

    fn expr_kind(&mut self, node: crate::Node, expr: &ast::Expr) -> Option<ExprKind> {
        use ast::Expr as E;
        Some(match expr {
            E::Literal(it) => ExprKind::Literal(literal(it)?),
            E::Unit(_) => ExprKind::Literal(Literal::Unit),
            E::Interpolated(it) => self.interpolation(node, it),
            E::Hole(_) => ExprKind::Hole,
            E::Slot(it) => ExprKind::Slot(self.slot_name(it.ty()), it.index()?),
            E::Result(it) => ExprKind::Result(self.slot_name(it.ty())),
            E::Constructor(it) if it.arg_list().is_none() => ExprKind::Nullary(name(it.name())),
            E::Call(_) | E::Constructor(_) | E::QualifiedCall(_) | E::ModuleCall(_) => {
                self.call(node, expr, None)?
            }
            E::Pipe(it) => {
                let piped = self.expr(it.lhs());
                let call = it.rhs()?.without_parens()?;
                let stage = self.node(call.syntax());
                self.call(stage, &call, Some(piped))?
            }
            E::Closure(it) => {
                let (params, result) = self.signature(it.signature());
                let effects = self.row(it.effects());
                let body = self.block(it.body());
                ExprKind::Closure(hir::Closure { params, result, effects, body })
            }
            E::If(it) => ExprKind::If(
                self.expr(it.condition()),
                self.block(it.then_branch()),
                self.block(it.else_branch()),
            ),
            E::Match(it) => ExprKind::Match(
                self.expr(it.scrutinee()),
                it.arms().map(|arm| (self.pat(arm.pattern()), self.expr(arm.body()))).collect(),
            ),
            E::Block(it) => ExprKind::Block(
                it.statements().map(|statement| self.statement(&statement)).collect(),
                self.expr(it.tail()),
            ),
            E::Handle(it) => ExprKind::Handle(self.handler(it)),
            E::Array(it) => ExprKind::Array(self.exprs(it.elements())),
            E::Index(it) => ExprKind::Index(self.expr(it.base()), self.expr(it.index())),
            E::Unary(it) => match (it.op()?, integer(expr)) {
                (_, Some(value)) => ExprKind::Literal(Literal::Int(value)),
                (ast::UnaryOp::Neg, None) => ExprKind::Negate(self.expr(it.operand())),
                (ast::UnaryOp::Not, None) => ExprKind::Not(self.expr(it.operand())),
            },
            E::Binary(it) => {
                ExprKind::Binary(operator(it.op()?), self.expr(it.lhs()), self.expr(it.rhs()))
            }
            E::Paren(_) => unreachable!("`expr` has taken off the parentheses"),
            E::Old(it) => ExprKind::Old(self.effect(it.effect())),
            E::New(it) => ExprKind::New(self.effect(it.effect())),
            E::Assert(it) => ExprKind::Assert(self.expr(it.expr())),
            E::Assume(it) => ExprKind::Assume(self.expr(it.expr())),
            E::Quantifier(it) => ExprKind::Quantify {
                universal: it.quantifier() == ast::Quantifier::Forall,
                index: self.ty(it.ty()),
                bound: self.expr(it.bound()),
                predicate: self.expr(it.predicate().map(E::Closure)),
            },
        })
    }

    /// Each stretch of text is a literal that has the site of the whole string.
    fn interpolation(&mut self, node: crate::Node, string: &ast::InterpolatedString) -> ExprKind {
        let parts = string.parts().map(|part| match part {
            ast::StringPart::Text(text) => {
                let kind = ExprKind::Literal(Literal::String(text.into()));
                self.store.exprs.alloc(hir::Expr { node, kind })
            }
            ast::StringPart::Interpolation(part) => self.expr(part.expr()),
        });
        ExprKind::Interpolate(parts.collect())
    }

    /// A refinement here only spells a name, and declares nothing.
    fn slot_name(&mut self, ty: Option<ast::Type>) -> TypeId {
        let declared = self.store.refinements.len();
        let ty = self.ty(ty);
        self.store.refinements.truncate(declared);
        ty
    }

    fn call(
        &mut self,
        stage: crate::Node,
        call: &ast::Expr,
        piped: Option<ExprId>,
    ) -> Option<ExprKind> {
        let (target, callee, list) = match call {
            ast::Expr::Call(it) => (CallTarget::Bare, it.name(), it.arg_list()),
            ast::Expr::Constructor(it) => (CallTarget::Constructor, it.name(), it.arg_list()),
            ast::Expr::QualifiedCall(it) => {
                (CallTarget::Operation(name(it.qualifier())), it.name(), it.arg_list())
            }
            ast::Expr::ModuleCall(it) => {
                (CallTarget::Module(dotted(&it.path()?)), it.name(), it.arg_list())
            }
            _ => return None,
        };
        let written = list.iter().flat_map(ast::ArgList::args).map(|arg| self.expr(Some(arg)));
        let args = piped.into_iter().chain(written).collect();
        Some(ExprKind::Call(hir::Call { stage, target, name: name(callee), args }))
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Statement {
        match statement {
            ast::Stmt::Let(it) => Statement::Let(self.ty(it.ty()), self.expr(it.value())),
            ast::Stmt::Destructure(it) => Statement::Destructure {
                node: self.node(it.syntax()),
                name: name(it.name()),
                bindings: self.types(it.types()),
                value: self.expr(it.value()),
            },
            ast::Stmt::Expr(it) => Statement::Discard(self.expr(it.expr())),
        }
    }

    fn handler(&mut self, handle: &ast::HandleExpr) -> Box<hir::Handler> {
        let effect = self.effect(handle.effect());
        let state = handle.state().map(|state| (self.ty(state.ty()), self.expr(state.value())));
        let clauses = handle.clauses().map(|clause| hir::HandlerClause {
            node: self.node(clause.syntax()),
            operation: name(clause.name()),
            params: self.types(clause.params()),
            body: self.expr(clause.body()),
            update: clause.state_update().map(|it| (self.ty(it.ty()), self.expr(it.value()))),
        });
        let clauses = clauses.collect();
        Box::new(hir::Handler { effect, state, clauses, body: self.block(handle.body()) })
    }

    fn pat(&mut self, pattern: Option<ast::Pattern>) -> PatId {
        let mut node = match &pattern {
            Some(pattern) => self.node(pattern.syntax()),
            None => self.missing(),
        };
        let kind = match pattern {
            None | Some(ast::Pattern::Wildcard(_)) => PatKind::Wildcard,
            Some(ast::Pattern::Binding(it)) => PatKind::Bind(self.ty(it.ty())),
            Some(ast::Pattern::Literal(it)) => match it.literal().as_ref().and_then(literal) {
                Some(literal) => PatKind::Literal(literal),
                None => {
                    node = self.missing();
                    PatKind::Wildcard
                }
            },
            Some(ast::Pattern::Constructor(it)) => {
                let fields: Vec<PatId> = it.fields().map(|field| self.pat(Some(field))).collect();
                let fields = if fields.is_empty() { None } else { Some(fields) };
                PatKind::Constructor(name(it.name()), fields)
            }
        };
        self.store.pats.alloc(hir::Pat { node, kind })
    }
}

/// The expression inside any parentheses and blocks without statements.
fn unwrapped(mut expr: ast::Expr) -> Option<ast::Expr> {
    loop {
        expr = match expr {
            ast::Expr::Paren(paren) => paren.expr()?,
            ast::Expr::Block(block) if block.statements().next().is_none() => block.tail()?,
            other => return Some(other),
        };
    }
}

/// The value of an integer literal under any number of minus signs.
fn integer(expr: &ast::Expr) -> Option<i128> {
    match expr {
        ast::Expr::Unary(unary) if unary.op()? == ast::UnaryOp::Neg => {
            Some(-integer(&unwrapped(unary.operand()?)?)?)
        }
        ast::Expr::Literal(it) => match literal(it)? {
            Literal::Int(value) => Some(value),
            _ => None,
        },
        _ => None,
    }
}

fn literal(literal: &ast::Literal) -> Option<Literal> {
    Some(match literal.value()? {
        ast::LiteralValue::Int(value) => Literal::Int(value.try_into().unwrap_or(i128::MAX)),
        ast::LiteralValue::Float(value) => Literal::Float(value.to_bits()),
        ast::LiteralValue::Bool(value) => Literal::Bool(value),
        ast::LiteralValue::String(text) => Literal::String(text.into()),
    })
}

fn operator(op: ast::BinaryOp) -> BinaryOp {
    match op {
        ast::BinaryOp::Add => BinaryOp::Add,
        ast::BinaryOp::Sub => BinaryOp::Subtract,
        ast::BinaryOp::Mul => BinaryOp::Multiply,
        ast::BinaryOp::Div => BinaryOp::Divide,
        ast::BinaryOp::Rem => BinaryOp::Remainder,
        ast::BinaryOp::Eq => BinaryOp::Equal,
        ast::BinaryOp::Ne => BinaryOp::NotEqual,
        ast::BinaryOp::Lt => BinaryOp::Less,
        ast::BinaryOp::Le => BinaryOp::LessOrEqual,
        ast::BinaryOp::Gt => BinaryOp::Greater,
        ast::BinaryOp::Ge => BinaryOp::GreaterOrEqual,
        ast::BinaryOp::And => BinaryOp::And,
        ast::BinaryOp::Or => BinaryOp::Or,
        ast::BinaryOp::Implies => BinaryOp::Implies,
    }
}
