//! Lowers the syntax of one part to [`hir`], numbering its pieces as it goes.
//!
//! Trivia and parentheses take no number. Number 0 is the declaration itself.

mod expressions;

use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxElement, SyntaxKind, SyntaxNode, SyntaxToken, TextRange};

use crate::hir::{self, TypeId, TypeKind};
use crate::{Name, Node};

/// The range of each [`Node`].
pub(crate) type SourceMap = Vec<TextRange>;

pub(crate) fn signature(function: &ast::FnDecl, broken: bool) -> (hir::Signature, SourceMap) {
    let mut lowerer = Lowerer::new(function.syntax(), broken);
    let constraints = function.constraints().map(|constraint| hir::Constraint {
        node: lowerer.node(constraint.syntax()),
        ability: name(constraint.ability()),
        param: name(constraint.type_var()),
    });
    let constraints = constraints.collect();
    let (params, result) = lowerer.signature(function.signature());
    let effects = lowerer.row(function.effects());
    let type_params = names(function.type_params());
    let Lowerer { store, ranges, .. } = lowerer;
    (hir::Signature { store, type_params, constraints, params, result, effects }, ranges)
}

pub(crate) fn contract(function: &ast::FnDecl, broken: bool) -> (hir::Contract, SourceMap) {
    let mut lowerer = Lowerer::new(function.syntax(), broken);
    let clauses = function.contracts().map(|clause| hir::Clause {
        node: lowerer.node(clause.syntax()),
        kind: match clause {
            ast::Contract::Requires(it) => hir::ClauseKind::Requires(lowerer.expr(it.expr())),
            ast::Contract::Ensures(it) => hir::ClauseKind::Ensures(lowerer.expr(it.expr())),
            ast::Contract::Decreases(it) => hir::ClauseKind::Decreases(lowerer.exprs(it.exprs())),
        },
    });
    let clauses = clauses.collect();
    (hir::Contract { store: lowerer.store, clauses }, lowerer.ranges)
}

pub(crate) fn body(function: &ast::FnDecl, broken: bool) -> (hir::Body, SourceMap) {
    let mut lowerer = Lowerer::new(function.syntax(), broken);
    let root = lowerer.block(function.body());
    (hir::Body { store: lowerer.store, root }, lowerer.ranges)
}

pub(crate) fn data(data: &ast::DataDecl, broken: bool) -> (hir::Data, SourceMap) {
    let mut lowerer = Lowerer::new(data.syntax(), broken);
    let constructors = data.constructors().map(|constructor| hir::Constructor {
        node: lowerer.node(constructor.syntax()),
        name: name(constructor.name()),
        fields: lowerer.types(constructor.fields()),
    });
    let constructors = constructors.collect();
    // Last, so that editing it renumbers no field's refinement.
    let invariant = data.invariant().map(|clause| lowerer.expr(clause.expr()));
    let type_params = names(data.type_params());
    (hir::Data { store: lowerer.store, type_params, constructors, invariant }, lowerer.ranges)
}

pub(crate) fn alias(alias: &ast::TypeAlias, broken: bool) -> (hir::Alias, SourceMap) {
    let mut lowerer = Lowerer::new(alias.syntax(), broken);
    let target = lowerer.ty(alias.ty());
    let type_params = names(alias.type_params());
    (hir::Alias { store: lowerer.store, type_params, target }, lowerer.ranges)
}

pub(crate) fn interface(
    declaration: &SyntaxNode,
    type_params: impl Iterator<Item = SyntaxToken>,
    operations: impl Iterator<Item = ast::OpDecl>,
    broken: bool,
) -> (hir::Interface, SourceMap) {
    let mut lowerer = Lowerer::new(declaration, broken);
    let operations = operations.map(|operation| {
        let node = lowerer.node(operation.syntax());
        let (params, result) = lowerer.signature(operation.signature());
        hir::Operation { node, name: name(operation.name()), params, result }
    });
    let operations = operations.collect();
    let type_params = names(type_params);
    (hir::Interface { store: lowerer.store, type_params, operations }, lowerer.ranges)
}

pub(crate) fn name(token: Option<SyntaxToken>) -> Name {
    token.map(|token| token.text().into()).unwrap_or_default()
}

pub(crate) fn dotted(path: &ast::ModulePath) -> Name {
    names(path.segments()).join(".").into()
}

fn names(tokens: impl Iterator<Item = SyntaxToken>) -> Vec<Name> {
    tokens.map(Some).map(name).collect()
}

struct Lowerer {
    store: hir::Store,
    ranges: SourceMap,
}

impl Lowerer {
    fn new(declaration: &SyntaxNode, broken: bool) -> Self {
        let store = hir::Store { broken, ..hir::Store::default() };
        Lowerer { store, ranges: vec![ast::location(declaration)] }
    }

    fn node(&mut self, syntax: &SyntaxNode) -> Node {
        self.ranges.push(ast::location(syntax));
        Node(self.ranges.len() as u32 - 1)
    }

    /// The number for something that a syntax error left out.
    fn missing(&mut self) -> Node {
        self.store.broken = true;
        Node(0)
    }

    fn signature(&mut self, signature: Option<ast::Signature>) -> (Vec<TypeId>, TypeId) {
        let params = self.types(signature.iter().flat_map(ast::Signature::params));
        (params, self.ty(signature.and_then(|signature| signature.return_type())))
    }

    fn types(&mut self, types: impl Iterator<Item = ast::Type>) -> Vec<TypeId> {
        types.map(|ty| self.ty(Some(ty))).collect()
    }

    fn ty(&mut self, ty: Option<ast::Type>) -> TypeId {
        let Some(ty) = ty else {
            let node = self.missing();
            return self.store.types.alloc(hir::Type { node, kind: TypeKind::Missing });
        };
        let node = self.node(ty.syntax());
        let kind = match &ty {
            ast::Type::Named(named) => {
                TypeKind::Named { name: name(named.name()), args: self.types(named.args()) }
            }
            ast::Type::Fn(function) => {
                let (params, result) = self.signature(function.signature());
                TypeKind::Fn { params, result, effects: self.row(function.effects()) }
            }
            ast::Type::Refinement(refinement) => {
                let mut text = String::new();
                if let Some(predicate) = refinement.predicate() {
                    write_canonical(predicate.syntax(), false, &mut text);
                }
                let base = self.ty(refinement.base());
                let predicate = self.expr(refinement.predicate());
                TypeKind::Refined { base, predicate, text: text.into() }
            }
        };
        let id = self.store.types.alloc(hir::Type { node, kind });
        if matches!(ty, ast::Type::Refinement(_)) {
            self.store.refinements.push(id);
        }
        id
    }

    fn row(&mut self, clause: Option<ast::EffectClause>) -> Vec<hir::EffectRef> {
        self.store.broken |= clause.is_none();
        let effects = clause.iter().flat_map(ast::EffectClause::effects);
        effects.map(|effect| self.effect(Some(effect))).collect()
    }

    fn effect(&mut self, effect: Option<ast::EffectRef>) -> hir::EffectRef {
        let Some(effect) = effect else {
            return hir::EffectRef {
                node: self.missing(),
                name: Name::default(),
                args: Vec::new(),
            };
        };
        hir::EffectRef {
            node: self.node(effect.syntax()),
            name: names(effect.qualifier().into_iter().chain(effect.name())).join(".").into(),
            args: self.types(effect.args()),
        }
    }
}

/// Writes an expression so that layout, comments and needless parentheses make no difference.
fn write_canonical(node: &SyntaxNode, is_operand: bool, text: &mut String) {
    use SyntaxKind::{BinaryExpr, IndexExpr, ParenExpr, PipeExpr, UnaryExpr};
    let kind = node.kind();
    if kind == ParenExpr {
        return node.children().for_each(|inner| write_canonical(&inner, is_operand, text));
    }
    let is_infix = matches!(kind, BinaryExpr | PipeExpr);
    let is_wrapped = is_operand && (is_infix || kind == UnaryExpr);
    if is_wrapped {
        text.push('(');
    }
    for child in node.children_with_tokens().filter(|child| !child.kind().is_trivia()) {
        match child {
            SyntaxElement::Node(child) => {
                write_canonical(&child, is_infix || matches!(kind, UnaryExpr | IndexExpr), text);
            }
            SyntaxElement::Token(token) if is_infix => text.extend([" ", token.text(), " "]),
            SyntaxElement::Token(token) => {
                let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
                let would_join = text.ends_with(is_word) && token.text().starts_with(is_word);
                if would_join || text.ends_with(',') {
                    text.push(' ');
                }
                text.push_str(token.text());
            }
        }
    }
    if is_wrapped {
        text.push(')');
    }
}
