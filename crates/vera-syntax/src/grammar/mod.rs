//! The grammar of Vera, one function a rule.
//!
//! Rules need not check for errors: after one, the parser is stalled and
//! everything they ask of it does nothing.
//!
//! As in any recursive descent, the modules call each other, and `p.eat(kind)` both tests for a
//! token and takes it.

mod expressions;
mod items;
mod statements;
mod strings;
mod types;

pub(crate) use items::source_file;

use crate::parser::Parser;
use crate::{Expected, SyntaxKind as K};

/// `element ("," element)* close`
fn list(p: &mut Parser<'_>, close: K, element: impl Fn(&mut Parser<'_>)) {
    separated(p, element);
    if !p.eat_prefix(close) {
        p.unexpected(Expected::Either(K::Comma, close));
    }
}

/// `element ("," element)*`
fn separated(p: &mut Parser<'_>, element: impl Fn(&mut Parser<'_>)) {
    element(p);
    while p.eat(K::Comma) {
        element(p);
    }
}

fn upper_name(p: &mut Parser<'_>) {
    p.expect(K::UpperIdent);
}

/// `name ("." name)*`
fn module_path(p: &mut Parser<'_>) {
    p.node(K::ModulePath, |p| {
        p.expect(K::LowerIdent);
        while p.eat(K::Dot) {
            p.expect(K::LowerIdent);
        }
    });
}
