//! Top-level declarations, and the clauses of a function.

use super::expressions::{expr, parenthesised};
use super::statements::block;
use super::types::{bare_signature, effect_clause, slot_signature, ty};
use super::{list, module_path, separated, upper_name};
use crate::parser::Parser;
use crate::reuse::ReusableItems;
use crate::{Expected, SyntaxErrorKind as Error, SyntaxKind as K};

const CONTRACTS: [(K, K); 3] = [
    (K::RequiresKw, K::RequiresClause),
    (K::EnsuresKw, K::EnsuresClause),
    (K::DecreasesKw, K::DecreasesClause),
];
const CLAUSE_KEYWORDS: [K; 4] = [K::RequiresKw, K::EnsuresKw, K::DecreasesKw, K::EffectsKw];

/// The parts of a file, in the order they must come.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Section {
    Module,
    Imports,
    Declarations,
}

pub(crate) fn source_file(p: &mut Parser<'_>, reusable: &mut ReusableItems<'_>) {
    let mut section = Section::Module;
    while !p.at(K::Eof) {
        if p.reuse_item(reusable) {
            section = Section::Declarations;
            continue;
        }
        p.item(|p| {
            let kind = item(p, section);
            section = match kind {
                K::Error => section,
                K::ModuleDecl | K::ImportDecl if section < Section::Declarations => {
                    Section::Imports
                }
                _ => Section::Declarations,
            };
            kind
        });
    }
}

fn item(p: &mut Parser<'_>, section: Section) -> K {
    if header_keyword(
        p,
        K::ModuleKw,
        section > Section::Module,
        "a declaration (`module` must open the file)",
    ) {
        module_path(p);
        p.expect(K::Semicolon);
        K::ModuleDecl
    } else if header_keyword(
        p,
        K::ImportKw,
        section > Section::Imports,
        "a declaration (imports must come before the first one)",
    ) {
        import(p);
        K::ImportDecl
    } else if p.eat_prefix(K::TypeKw) {
        declared_name(p);
        p.expect(K::Eq);
        ty(p);
        p.expect(K::Semicolon);
        K::TypeAlias
    } else if p.eat_prefix(K::EffectKw) {
        operations(p);
        K::EffectDecl
    } else if p.eat_prefix(K::AbilityKw) {
        operations(p);
        K::AbilityDecl
    } else {
        let has_visibility = p.eat_prefix(K::PublicKw) || p.eat_prefix(K::PrivateKw);
        if p.eat_prefix(K::DataKw) {
            data(p);
            K::DataDecl
        } else if at_function(p) {
            function(p);
            K::FnDecl
        } else {
            p.unexpected(Expected::Construct(if has_visibility {
                "`fn`, `forall` or `data`"
            } else {
                "a declaration"
            }));
            K::Error
        }
    }
}

/// Takes `module` or `import`. A misplaced one is reported, and still parsed.
fn header_keyword(p: &mut Parser<'_>, keyword: K, misplaced: bool, instead: &'static str) -> bool {
    if misplaced && p.at_prefix(keyword) {
        p.report(
            Error::Unexpected(Expected::Construct(instead), p.found(p.token())),
            p.token().range(),
        );
    }
    p.eat_prefix(keyword)
}

fn import(p: &mut Parser<'_>) {
    module_path(p);
    if p.at(K::LParen) {
        p.node(K::ImportList, |p| {
            p.bump();
            list(p, K::RParen, |p| {
                if p.at_name() {
                    p.bump_name();
                } else if !p.eat(K::UpperIdent) {
                    p.unexpected(Expected::Construct("a name to import"));
                }
            });
        });
    }
    p.expect(K::Semicolon);
}

/// `Name` or `Name<A, B>`
fn declared_name(p: &mut Parser<'_>) {
    upper_name(p);
    if p.at_prefix(K::Lt) {
        p.node(K::TypeParams, |p| {
            p.expect(K::Lt);
            list(p, K::Gt, upper_name);
        });
        p.allow_brace();
    }
}

fn data(p: &mut Parser<'_>) {
    declared_name(p);
    if p.at_prefix(K::InvariantKw) {
        p.node(K::InvariantClause, |p| {
            p.expect(K::InvariantKw);
            parenthesised(p);
        });
    }
    p.expect(K::LBrace);
    list(p, K::RBrace, |p| {
        p.node(K::Constructor, |p| {
            upper_name(p);
            if p.eat(K::LParen) {
                list(p, K::RParen, ty);
            }
        });
    });
}

fn operations(p: &mut Parser<'_>) {
    declared_name(p);
    p.expect(K::LBrace);
    loop {
        p.node(K::OpDecl, |p| {
            p.expect(K::OpKw);
            p.expect(K::LowerIdent);
            bare_signature(p);
            p.expect(K::Semicolon);
        });
        if !p.at_prefix(K::OpKw) {
            break;
        }
    }
    if !p.eat(K::RBrace) {
        p.unexpected(Expected::Either(K::OpKw, K::RBrace));
    }
}

fn at_function(p: &Parser<'_>) -> bool {
    p.at_prefix(K::FnKw) || p.at_prefix(K::ForallKw)
}

fn function(p: &mut Parser<'_>) {
    let level = p.brace_level();
    if p.at_prefix(K::ForallKw) {
        p.node(K::ForallClause, forall_clause);
    }
    p.expect(K::FnKw);
    p.expect(K::LowerIdent);
    slot_signature(p);
    let recovered = p.recover(level, &CLAUSE_KEYWORDS);
    let has_contract = contracts(p, level);
    if p.at(K::LBrace) {
        p.fail(Expected::Token(K::RequiresKw), |_| {
            if has_contract { Error::BodyBeforeEffects } else { Error::MissingContract }
        });
    } else if !has_contract && !recovered {
        p.unexpected(Expected::Construct(
            "a contract clause (`requires`, `ensures` or `decreases`)",
        ));
        p.recover(level, &[K::EffectsKw]);
    }
    effect_clause(p);
    if p.is_stalled() && CONTRACTS.iter().any(|(keyword, _)| p.token().kind == *keyword) {
        p.recover(level, &CLAUSE_KEYWORDS);
        contracts(p, level);
    }
    p.recover(level, &[K::LBrace]);
    block(p);
    if p.at_prefix(K::WhereKw) {
        p.node(K::WhereBlock, where_block);
    }
}

fn forall_clause(p: &mut Parser<'_>) {
    p.expect(K::ForallKw);
    p.expect(K::Lt);
    separated(p, upper_name);
    if p.eat_prefix(K::WhereKw) {
        separated(p, |p| {
            p.node(K::Constraint, |p| {
                upper_name(p);
                p.expect(K::Lt);
                upper_name(p);
                p.expect(K::Gt);
            });
        });
    }
    p.expect(K::Gt);
}

/// Says whether there was a clause.
fn contracts(p: &mut Parser<'_>, level: usize) -> bool {
    let mut any = false;
    while let Some(&(keyword, clause)) = CONTRACTS.iter().find(|(keyword, _)| p.at_prefix(*keyword))
    {
        p.node(clause, |p| {
            p.expect(keyword);
            if clause == K::DecreasesClause {
                p.expect(K::LParen);
                list(p, K::RParen, expr);
            } else {
                parenthesised(p);
            }
        });
        p.recover(level, &CLAUSE_KEYWORDS);
        any = true;
    }
    any
}

fn where_block(p: &mut Parser<'_>) {
    p.expect(K::WhereKw);
    p.expect(K::LBrace);
    if !at_function(p) {
        p.unexpected(Expected::Construct("a helper function"));
    }
    while at_function(p) {
        p.node(K::FnDecl, function);
    }
    if !p.eat(K::RBrace) {
        p.unexpected(Expected::Either(K::FnKw, K::RBrace));
    }
}
