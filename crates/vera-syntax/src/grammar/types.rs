//! Types, signatures and effect rows.

use super::expressions::expr;
use super::{list, separated, upper_name};
use crate::parser::Parser;
use crate::{Expected, SyntaxErrorKind as Error, SyntaxKind as K};

pub(super) fn ty(p: &mut Parser<'_>) {
    p.allow_brace();
    match p.kind() {
        K::UpperIdent => named_type(p),
        K::LBrace => p.node(K::RefinementType, |p| {
            p.bump();
            slot_type(p);
            p.expect(K::Bar);
            expr(p);
            p.expect(K::RBrace);
        }),
        _ if p.at_prefix(K::FnKw) => p.node(K::FnType, |p| {
            p.expect(K::FnKw);
            bare_signature(p);
            effect_clause(p);
        }),
        _ => p.unexpected(Expected::Construct("a type")),
    }
}

pub(super) fn named_type(p: &mut Parser<'_>) {
    p.node(K::NamedType, |p| {
        upper_name(p);
        type_args(p);
    });
}

/// `@Type`
pub(super) fn slot_type(p: &mut Parser<'_>) {
    p.expect(K::At);
    ty(p);
}

fn type_args(p: &mut Parser<'_>) {
    if p.at_prefix(K::Lt) {
        p.node(K::TypeArgs, |p| {
            p.expect(K::Lt);
            list(p, K::Gt, ty);
        });
    }
}

/// `(@A, @B -> @C)`, which binds slots.
pub(super) fn slot_signature(p: &mut Parser<'_>) {
    signature(p, slot_type);
}

/// `(A, B -> C)`, which binds none.
pub(super) fn bare_signature(p: &mut Parser<'_>) {
    signature(p, ty);
}

fn signature(p: &mut Parser<'_>, entry: fn(&mut Parser<'_>)) {
    p.node(K::Signature, |p| {
        p.expect(K::LParen);
        if !p.at(K::Arrow) {
            separated(p, entry);
        }
        if !p.eat(K::Arrow) {
            p.unexpected(Expected::Either(K::Comma, K::Arrow));
        }
        p.node(K::ReturnType, entry);
        p.expect(K::RParen);
    });
}

pub(super) fn effect_clause(p: &mut Parser<'_>) {
    if !p.at_prefix(K::EffectsKw) {
        return p.fail(Expected::Token(K::EffectsKw), Error::MissingEffects);
    }
    p.node(K::EffectClause, |p| {
        p.expect(K::EffectsKw);
        p.expect(K::LParen);
        if p.eat_prefix(K::Lt) {
            list(p, K::Gt, effect_ref);
        } else if !p.eat_prefix(K::PureKw) {
            p.unexpected(Expected::Construct("`pure` or a row such as `<IO>`"));
        }
        p.expect(K::RParen);
    });
    if matches!(p.kind(), K::RequiresKw | K::EnsuresKw | K::DecreasesKw) {
        p.fail(Expected::Token(K::LBrace), Error::ContractAfterEffects);
    }
}

/// `Name`, `Module.Name`, either with type arguments.
pub(super) fn effect_ref(p: &mut Parser<'_>) {
    p.node(K::EffectRef, |p| {
        upper_name(p);
        if p.eat(K::Dot) {
            upper_name(p);
        }
        type_args(p);
    });
}
