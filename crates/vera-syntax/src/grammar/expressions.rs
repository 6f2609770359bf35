//! Operators, by precedence climbing, and the expressions they join.

use std::ops::Range;

use super::statements::{block, block_contents, handle_expr, match_expr};
use super::strings::string_expr;
use super::types::{effect_clause, effect_ref, named_type, slot_signature, slot_type};
use super::{list, module_path};
use crate::ast::{self, AstNode, Expr, Precedence};
use crate::parser::Parser;
use crate::{Expected, Found, SyntaxErrorKind as Error, SyntaxKind as K};

pub(super) fn expr(p: &mut Parser<'_>) {
    operators(p, Precedence::Pipe);
}

/// `"(" expr ")"`
pub(super) fn parenthesised(p: &mut Parser<'_>) {
    p.expect(K::LParen);
    expr(p);
    p.expect(K::RParen);
}

/// Parses operators that bind at least as tightly as `loosest`.
fn operators(p: &mut Parser<'_>, loosest: Precedence) {
    let mark = p.mark();
    operand(p);
    loop {
        let operator = without_stray_suffix(p.kind());
        let Some(precedence) = Precedence::infix(operator).filter(|&it| it >= loosest) else {
            return;
        };
        let (left, right) = precedence.operands();
        p.wrap(mark, |p| {
            p.expect(operator);
            operators(p, right);
            if operator != K::Pipe {
                return K::BinaryExpr;
            }
            check_pipe_stage(p);
            K::PipeExpr
        });
        if precedence < left && Precedence::infix(p.kind()) == Some(precedence) {
            p.unexpected(Expected::Construct("`&&` or `||` between two comparisons"));
        }
    }
}

/// No expression holds `->`, so it reads as a minus sign and the error is at its `>`.
fn without_stray_suffix(kind: K) -> K {
    if kind == K::Arrow { K::Minus } else { kind }
}

fn check_pipe_stage(p: &mut Parser<'_>) {
    let Some(stage) = p.last_node() else { return };
    let is_call = match Expr::cast(stage.clone()).and_then(Expr::without_parens) {
        Some(Expr::Call(_) | Expr::QualifiedCall(_) | Expr::ModuleCall(_)) => true,
        Some(Expr::Constructor(constructor)) => constructor.arg_list().is_some(),
        _ => false,
    };
    if !is_call {
        let start = p.previous().end - usize::from(stage.text_range().len());
        let range = Range::<usize>::from(ast::location(&stage));
        p.report(Error::PipeIntoNonCall, start + range.start..start + range.end);
    }
}

fn operand(p: &mut Parser<'_>) {
    if matches!(p.kind(), K::Bang | K::NotEq | K::Minus | K::Arrow) {
        return p.node(K::UnaryExpr, |p| {
            if !p.eat_prefix(K::Bang) {
                p.expect(K::Minus);
            }
            operand(p);
        });
    }
    p.stop_at_item(Expected::Construct("an expression"));
    let mark = p.mark();
    p.wrap(mark, primary);
    while p.at(K::LBracket) {
        p.wrap(mark, |p| {
            p.bump();
            expr(p);
            p.expect(K::RBracket);
            K::IndexExpr
        });
    }
    p.allow_brace();
}

/// Returns the kind of the node.
fn primary(p: &mut Parser<'_>) -> K {
    let (kind, rule): (K, fn(&mut Parser<'_>)) = match p.kind() {
        K::Int | K::Float | K::TrueKw | K::FalseKw => (K::Literal, |p| p.bump()),
        K::Question => (K::HoleExpr, |p| p.bump()),
        K::LBrace => (K::Block, block_contents),
        K::LBracket => (K::ArrayExpr, |p| arguments(p, K::LBracket, K::RBracket)),
        K::FnKw => (K::ClosureExpr, closure),
        K::IfKw => (K::IfExpr, if_expr),
        K::MatchKw => (K::MatchExpr, match_expr),
        K::HandleKw => (K::HandleExpr, handle_expr),
        K::AssertKw => (K::AssertExpr, assert_or_assume),
        K::AssumeKw => (K::AssumeExpr, assert_or_assume),
        K::OldKw => (K::OldExpr, |p| effect_state(p, Error::OldWithoutEffect)),
        K::NewKw => (K::NewExpr, |p| effect_state(p, Error::NewWithoutEffect)),
        K::ForallKw | K::ExistsKw => (K::QuantifierExpr, quantifier),
        K::String => return string_expr(p),
        K::At => return slot(p),
        K::UpperIdent => return constructor_or_operation(p),
        K::LParen => {
            p.bump();
            if p.eat(K::RParen) {
                return K::UnitExpr;
            }
            expr(p);
            (K::ParenExpr, |p| p.expect(K::RParen))
        }
        _ if p.at_name() => return call(p),
        _ => (K::Error, |p| p.unexpected(Expected::Construct("an expression"))),
    };
    rule(p);
    kind
}

fn slot(p: &mut Parser<'_>) -> K {
    p.bump();
    named_type(p);
    if !p.eat(K::Dot) {
        p.unexpected(Expected::Construct("`.` and an index, as in `@Int.0`"));
    }
    if p.eat_prefix(K::ResultKw) {
        return K::ResultRef;
    }
    if !p.eat_integer() {
        p.unexpected(Expected::Construct("a slot index or `result`"));
    }
    K::SlotRef
}

fn call(p: &mut Parser<'_>) -> K {
    let kind = if matches!(p.after(p.token()).kind, K::Dot | K::ColonColon) {
        module_path(p);
        if p.at(K::LParen) {
            p.fail(Expected::Token(K::ColonColon), |_| Error::DotInModuleCall);
        }
        p.expect(K::ColonColon);
        K::ModuleCall
    } else {
        K::CallExpr
    };
    p.expect(K::LowerIdent);
    if !p.at(K::LParen) {
        p.unexpected(Expected::Construct(
            "`(` after a function's name (values have no names, only slots)",
        ));
    }
    arg_list(p);
    kind
}

fn constructor_or_operation(p: &mut Parser<'_>) -> K {
    p.bump();
    if p.eat(K::Dot) {
        p.expect(K::LowerIdent);
        arg_list(p);
        return K::QualifiedCall;
    }
    if p.at(K::LParen) {
        arg_list(p);
    }
    K::ConstructorExpr
}

fn arg_list(p: &mut Parser<'_>) {
    p.node(K::ArgList, |p| arguments(p, K::LParen, K::RParen));
}

fn arguments(p: &mut Parser<'_>, open: K, close: K) {
    p.expect(open);
    if !p.eat(close) {
        list(p, close, expr);
    }
}

fn closure(p: &mut Parser<'_>) {
    p.expect(K::FnKw);
    slot_signature(p);
    effect_clause(p);
    block(p);
}

fn if_expr(p: &mut Parser<'_>) {
    p.bump();
    expr(p);
    p.expect(K::ThenKw);
    block(p);
    p.expect(K::ElseKw);
    block(p);
}

/// `assert(...)` or `assume(...)`
fn assert_or_assume(p: &mut Parser<'_>) {
    p.bump();
    parenthesised(p);
}

/// `old(...)` or `new(...)`
fn effect_state(p: &mut Parser<'_>, not_an_effect: fn(Found) -> Error) {
    let keyword = p.token();
    p.bump();
    p.expect(K::LParen);
    if !p.at(K::UpperIdent) && !p.at(K::Eof) {
        p.fail_at(keyword, Expected::Construct("an effect"), not_an_effect);
    }
    effect_ref(p);
    p.expect(K::RParen);
}

fn quantifier(p: &mut Parser<'_>) {
    p.bump();
    p.expect(K::LParen);
    slot_type(p);
    p.expect(K::Comma);
    expr(p);
    p.expect(K::Comma);
    p.node(K::ClosureExpr, closure);
    p.expect(K::RParen);
}
