//! Blocks and their statements, `match` with its patterns, and `handle`.

use super::expressions::expr;
use super::strings::plain_string;
use super::types::{effect_ref, slot_type};
use super::{list, upper_name};
use crate::parser::Parser;
use crate::{Expected, SyntaxKind as K};

pub(super) fn block(p: &mut Parser<'_>) {
    p.node(K::Block, block_contents);
    p.allow_brace();
}

/// `"{" statement* expr "}"`
pub(super) fn block_contents(p: &mut Parser<'_>) {
    p.expect(K::LBrace);
    if p.is_stalled() {
        return;
    }
    let level = p.brace_level();
    loop {
        let is_statement = statement(p);
        if p.recover(level, &[K::Semicolon, K::RBrace]) {
            p.eat(K::Semicolon);
            if p.at(K::RBrace) {
                break;
            }
        } else if !is_statement || p.is_stalled() {
            break;
        }
    }
    p.expect(K::RBrace);
}

/// Parses a statement, or else the block's result, and says whether it was a statement.
fn statement(p: &mut Parser<'_>) -> bool {
    let mark = p.mark();
    if p.at(K::LetKw) {
        p.wrap(mark, let_statement);
        return true;
    }
    if p.at(K::RBrace) {
        p.unexpected(Expected::Construct("the block's result, an expression with no `;` after it"));
    }
    expr(p);
    let is_statement = p.at(K::Semicolon);
    if is_statement {
        p.wrap(mark, |p| {
            p.bump();
            K::ExprStmt
        });
    } else if !p.at(K::RBrace) {
        p.unexpected(Expected::Either(K::Semicolon, K::RBrace));
    }
    is_statement
}

fn let_statement(p: &mut Parser<'_>) -> K {
    p.bump();
    let kind = if p.eat(K::UpperIdent) {
        p.expect(K::Lt);
        list(p, K::Gt, slot_type);
        K::DestructureStmt
    } else {
        slot_type(p);
        K::LetStmt
    };
    p.expect(K::Eq);
    expr(p);
    p.expect(K::Semicolon);
    kind
}

pub(super) fn match_expr(p: &mut Parser<'_>) {
    p.bump();
    expr(p);
    p.expect(K::LBrace);
    list(p, K::RBrace, |p| {
        p.node(K::MatchArm, |p| {
            pattern(p);
            p.expect(K::Arrow);
            expr(p);
        });
    });
}

fn pattern(p: &mut Parser<'_>) {
    match p.kind() {
        K::UpperIdent => p.node(K::ConstructorPattern, |p| {
            upper_name(p);
            if p.eat(K::LParen) {
                list(p, K::RParen, pattern);
            }
        }),
        K::Underscore => p.node(K::WildcardPattern, Parser::bump),
        K::At => p.node(K::BindingPattern, slot_type),
        K::String => literal_pattern(p, plain_string),
        K::Int | K::Float => literal_pattern(p, |p| {
            p.eat_integer();
        }),
        _ if p.at_prefix(K::TrueKw) => literal_pattern(p, |p| p.expect(K::TrueKw)),
        _ if p.at_prefix(K::FalseKw) => literal_pattern(p, |p| p.expect(K::FalseKw)),
        _ => p.unexpected(Expected::Construct("a pattern")),
    }
}

fn literal_pattern(p: &mut Parser<'_>, literal: fn(&mut Parser<'_>)) {
    p.node(K::LiteralPattern, |p| p.node(K::Literal, literal));
}

pub(super) fn handle_expr(p: &mut Parser<'_>) {
    p.bump();
    p.expect(K::LBracket);
    effect_ref(p);
    p.expect(K::RBracket);
    if p.at(K::LParen) {
        p.node(K::HandlerState, |p| {
            p.bump();
            assignment(p);
            p.expect(K::RParen);
        });
    }
    p.expect(K::LBrace);
    list(p, K::RBrace, |p| p.node(K::HandlerClause, handler_clause));
    p.expect(K::InKw);
    block(p);
}

fn handler_clause(p: &mut Parser<'_>) {
    p.expect(K::LowerIdent);
    p.expect(K::LParen);
    if !p.eat(K::RParen) {
        list(p, K::RParen, slot_type);
    }
    p.expect(K::Arrow);
    expr(p);
    if p.at_prefix(K::WithKw) {
        p.node(K::StateUpdate, |p| {
            p.expect(K::WithKw);
            assignment(p);
        });
    }
}

/// `@Type = expr`
fn assignment(p: &mut Parser<'_>) {
    slot_type(p);
    p.expect(K::Eq);
    expr(p);
}
