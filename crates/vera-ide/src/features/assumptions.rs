//! Finds the `assume`s of a file, each in a form that changes whenever what it assumes may change.
//!
//! That form holds the claim, the conditions under which it is reached, the bindings that its slots
//! name, and the functions and aliases that any of those use. Spacing, comments, contracts and the
//! rest of the function are left out, so an edit to them keeps the assumption.

use std::collections::VecDeque;
use std::path::PathBuf;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use vera_db::{Cancelled, Database, DbSnapshot, Panic};
use vera_diagnostics::{Location, qualified_name, text_of};
use vera_hir::{Db as _, File, Item, Module};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode, SyntaxToken, TextRange};

use super::names::NameTarget;
use super::parsed::{ParsedFile, one_line};
use super::slots::BindingNode;
use crate::module_graph;

/// An `assume`: a claim that proofs rest on, and that nothing proves or checks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assumption {
    /// `parent.helper` for a `where` helper; `None` outside functions.
    pub function: Option<String>,
    /// The whole `assume(...)`, on one line.
    pub description: String,
    /// Where it is written.
    pub location: Location,
}

/// Equal for two versions of an `assume` only if they assume the same.
pub(crate) type Fingerprint = Vec<String>;

/// Those of `files` and of all that they import. Each file's are together, in source order.
pub(crate) fn assumptions(
    snapshot: &DbSnapshot,
    files: &[&PathBuf],
) -> Result<Result<Vec<(Assumption, Fingerprint)>, Panic>, Cancelled> {
    snapshot.run(|db| assumptions_below(db, files.iter().map(|it| db.entry_module(db.file(it)))))
}

/// The same for `modules`. Must not be called from a query.
pub(crate) fn assumptions_below(
    db: &Database,
    modules: impl Iterator<Item = Module>,
) -> Vec<(Assumption, Fingerprint)> {
    let reached = module_graph::reached(db, modules).into_iter().unique_by(|it| it.file(db));
    let candidates = reached.filter(|module| mentions_assume(db, module.file(db)));
    candidates.flat_map(|module| assumptions_in(&ParsedFile::of(db, module))).collect()
}

#[salsa::tracked(returns(copy))]
fn mentions_assume(db: &dyn vera_hir::Db, file: File) -> bool {
    text_of(db, file).contains("assume")
}

fn assumptions_in(source: &ParsedFile<'_>) -> Vec<(Assumption, Fingerprint)> {
    let uses = source.slot_uses(source.root.text_range()).into_iter();
    let binders = uses.map(|slot| (slot.range, slot.binder)).collect();
    let found = source.root.descendants().filter(|node| node.kind() == K::AssumeExpr);
    let describe = |assume: SyntaxNode| {
        let function = source.function_around(&assume).map(|it| qualified_name(source.db, it));
        let fingerprint = fingerprint(source, &binders, &assume, function.as_deref());
        let location = Location::new(source.db, source.file(), assume.text_range());
        (Assumption { function, description: one_line(&assume), location }, fingerprint)
    };
    found.map(describe).collect()
}

fn fingerprint(
    source: &ParsedFile<'_>,
    binders: &FxHashMap<TextRange, BindingNode>,
    assume: &SyntaxNode,
    function: Option<&str>,
) -> Fingerprint {
    let mut writer = FingerprintWriter {
        source,
        binders,
        words: vec![function.unwrap_or_default().to_owned()],
        numbers: FxHashMap::default(),
        unwritten: VecDeque::new(),
        uses_an_effect: false,
    };
    writer.code(assume);
    writer.conditions(assume);
    writer.definitions();
    // What an operation gives depends on those before it, which no slot leads to.
    if writer.uses_an_effect {
        writer.all_before(assume);
        writer.definitions();
    }
    writer.words
}

/// Something that code refers to.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Referent {
    /// The written type of a binding.
    Binding(SyntaxNode),
    Declaration(Item),
}

struct FingerprintWriter<'a, 'db> {
    source: &'a ParsedFile<'db>,
    /// For the range of each slot of `source`.
    binders: &'a FxHashMap<TextRange, BindingNode>,
    words: Fingerprint,
    /// In order of first mention, so a binding keeps its number when its slot's index changes.
    numbers: FxHashMap<Referent, usize>,
    unwritten: VecDeque<Referent>,
    uses_an_effect: bool,
}

impl FingerprintWriter<'_, '_> {
    /// Writes a piece of the declaration that holds the `assume`.
    fn code(&mut self, node: &SyntaxNode) {
        let mut slot_end = node.text_range().start();
        for element in node.descendants_with_tokens() {
            let range = element.text_range();
            match element {
                _ if range.start() < slot_end => {}
                SyntaxElement::Token(token) => self.token(self.source, &token),
                SyntaxElement::Node(slot) if matches!(slot.kind(), K::SlotRef | K::ResultRef) => {
                    if let Some(binder) = self.binders.get(&range) {
                        self.refer_to(Referent::Binding(binder.node().clone()));
                        slot_end = range.end();
                    }
                }
                SyntaxElement::Node(_) => {}
            }
        }
    }

    fn token(&mut self, source: &ParsedFile<'_>, token: &SyntaxToken) {
        if token.kind().is_trivia() {
            return;
        }
        self.words.push(token.text().to_owned());
        match source.mention(token).map(|mention| mention.definition) {
            Some(NameTarget::Item(item @ (Item::Function(_) | Item::Alias(_)))) => {
                self.refer_to(Referent::Declaration(item));
            }
            Some(NameTarget::Operation(..)) => self.uses_an_effect = true,
            _ => {}
        }
    }

    fn refer_to(&mut self, referent: Referent) {
        let next = self.numbers.len();
        let number = *self.numbers.entry(referent.clone()).or_insert(next);
        if number == next {
            self.unwritten.push_back(referent);
        }
        self.words.push(format!("#{number}"));
    }

    /// Writes what decides whether `node` is evaluated.
    fn conditions(&mut self, node: &SyntaxNode) {
        for (part, whole) in node.ancestors().zip(node.ancestors().skip(1)) {
            let is_conditional = matches!(whole.kind(), K::IfExpr | K::MatchExpr | K::BinaryExpr);
            let tested = whole.first_child().filter(|first| is_conditional && *first != part);
            let Some(tested) = tested else { continue };
            self.words.push(format!("branch {}", position(&part)));
            self.code(&tested);
            // The keywords, or the operator.
            for token in whole.children_with_tokens().filter_map(SyntaxElement::into_token) {
                if token.kind() != K::Comma {
                    self.token(self.source, &token);
                }
            }
            let arms = std::iter::successors(Some(part), SyntaxNode::prev_sibling);
            for pattern in arms.filter_map(|arm| ast::MatchArm::cast(arm)?.pattern()) {
                self.code(pattern.syntax());
            }
        }
    }

    /// Writes everything that was referred to, and all that this refers to in its turn.
    fn definitions(&mut self) {
        while let Some(referent) = self.unwritten.pop_front() {
            match referent {
                Referent::Binding(ty) => self.binding(&ty),
                Referent::Declaration(item) => self.declaration(item),
            }
        }
    }

    /// Writes which part of its statement, pattern or parameter list a binding is, and its value.
    fn binding(&mut self, ty: &SyntaxNode) {
        for node in ty.ancestors() {
            let value = match node.kind() {
                K::LetStmt | K::DestructureStmt | K::HandlerState => Some(node),
                K::MatchArm => {
                    self.conditions(&node);
                    None
                }
                K::ReturnType => {
                    let function = node.ancestors().find_map(ast::FnDecl::cast);
                    function.and_then(|it| it.body()).map(|body| body.syntax().clone())
                }
                K::Signature | K::HandlerClause | K::RefinementType | K::DataDecl => {
                    let is_scope = |it: &SyntaxNode| {
                        matches!(it.kind(), K::Signature | K::HandlerClause | K::ClosureExpr)
                    };
                    let depth = node.ancestors().filter(is_scope).count();
                    self.words.push(format!("{:?} at depth {depth}", node.kind()));
                    Some(ty.clone())
                }
                _ => {
                    self.words.push(format!("part {}", position(&node)));
                    continue;
                }
            };
            if let Some(value) = value {
                self.code(&value);
            }
            return;
        }
    }

    /// Writes what an alias stands for, or what a function computes.
    fn declaration(&mut self, item: Item) {
        let Some(declared) = NameTarget::Item(item).declared(self.source.db) else { return };
        let computes = |part: &SyntaxNode| {
            !matches!(
                part.kind(),
                K::RequiresClause
                    | K::EnsuresClause
                    | K::DecreasesClause
                    | K::EffectClause
                    | K::WhereBlock
            )
        };
        for token in declared.node.children().filter(computes).flat_map(|part| tokens(&part)) {
            self.token(&declared.source, &token);
        }
    }

    /// Writes the outermost block around `node`, as far as `node`.
    fn all_before(&mut self, node: &SyntaxNode) {
        let body = node.ancestors().filter(|it| it.kind() == K::Block).last();
        let start = node.text_range().start();
        for token in body.iter().flat_map(tokens).take_while(|it| it.text_range().end() <= start) {
            self.token(self.source, &token);
        }
    }
}

/// How many nodes come before `node` in its parent.
fn position(node: &SyntaxNode) -> usize {
    std::iter::successors(node.prev_sibling(), SyntaxNode::prev_sibling).count()
}

fn tokens(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    node.descendants_with_tokens().filter_map(SyntaxElement::into_token)
}
