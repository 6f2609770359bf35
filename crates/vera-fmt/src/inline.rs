//! Prints any construct on one line: its own tokens, respaced, with only the parentheses it needs.
//!
//! Comments are left out here; the layout places them.

use vera_syntax::ast::{AstNode, Expr, Precedence, UnaryExpr, UnaryOp};
use vera_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode, SyntaxToken};

use crate::literal;

/// An expression, type, pattern or clause in canonical form on one line, without its comments.
pub fn one_line(node: &SyntaxNode) -> String {
    let mut line = LineWriter::default();
    line.node(node);
    line.finish()
}

#[derive(Default)]
pub(crate) struct LineWriter {
    text: String,
    wants_space: bool,
}

impl LineWriter {
    pub(crate) fn finish(self) -> String {
        self.text
    }

    pub(crate) fn node(&mut self, node: &SyntaxNode) {
        self.children(&without_parens(node), |_| false);
    }

    /// Prints the children of `node` that come before the first one that `stop` accepts.
    pub(crate) fn children(&mut self, node: &SyntaxNode, stop: impl Fn(&SyntaxElement) -> bool) {
        let mut is_first_operand = true;
        for child in node.children_with_tokens().take_while(|child| !stop(child)) {
            match child {
                SyntaxElement::Token(token) => self.token(node.kind(), &token),
                SyntaxElement::Node(child) if Expr::can_cast(child.kind()) => {
                    self.operand(node, &without_parens(&child), is_first_operand);
                    is_first_operand = false;
                }
                SyntaxElement::Node(child) => self.node(&child),
            }
        }
    }

    pub(crate) fn word(&mut self, text: &str) {
        if self.wants_space && !self.text.is_empty() {
            self.text.push(' ');
        }
        self.wants_space = false;
        self.text.push_str(text);
    }

    pub(crate) fn spaced(&mut self, text: &str) {
        self.wants_space = true;
        self.word(text);
        self.wants_space = true;
    }

    /// `text` after a space, and with none after it.
    pub(crate) fn suffix(&mut self, text: &str) {
        self.wants_space = true;
        self.word(text);
    }

    fn operand(&mut self, parent: &SyntaxNode, operand: &SyntaxNode, is_first: bool) {
        match parent.kind() {
            K::MatchArm => self.node(&without_braces(operand)),
            K::HandlerClause if operand.kind() != K::Block => {
                self.spaced("{");
                self.statement_start(operand);
                self.suffix("}");
            }
            K::Block | K::ExprStmt => self.statement_start(operand),
            K::ClosureExpr => {
                self.wants_space = true;
                self.node(operand);
            }
            _ if needs_parens(parent, operand, is_first) => self.parenthesised(operand),
            _ => self.node(operand),
        }
    }

    /// An expression where a statement could start. There a function named `let` is the keyword.
    pub(crate) fn statement_start(&mut self, expr: &SyntaxNode) {
        let mut tokens = std::iter::successors(expr.first_token(), SyntaxToken::next_token);
        let first = tokens.find(|token| token.kind() != K::LParen && !token.kind().is_trivia());
        if first.is_some_and(|token| token.text() == "let") {
            self.parenthesised(expr);
        } else {
            self.node(expr);
        }
    }

    fn parenthesised(&mut self, expr: &SyntaxNode) {
        self.word("(");
        self.node(expr);
        self.word(")");
    }

    pub(crate) fn token(&mut self, parent: K, token: &SyntaxToken) {
        let text = token.text();
        match token.kind() {
            kind if kind.is_trivia() => {}
            _ if matches!(parent, K::BinaryExpr | K::PipeExpr) => self.spaced(text),
            K::Float => self.word(&literal::float(text)),
            K::String | K::StringFragment => {
                self.word("");
                literal::string(text, &mut self.text);
            }
            K::LBrace if parent == K::Block || parent == K::RefinementType => self.prefix(text),
            K::Arrow if self.text.ends_with('(') => self.prefix(text),
            K::FnKw if parent == K::FnDecl => self.spaced(text),
            K::LBrace | K::Arrow | K::Eq | K::Bar => self.spaced(text),
            K::ThenKw | K::ElseKw | K::InKw | K::WithKw | K::WhereKw => self.spaced(text),
            K::RBrace | K::EffectsKw | K::InvariantKw => self.suffix(text),
            K::Comma | K::Semicolon | K::IfKw | K::MatchKw | K::LetKw | K::OpKw => {
                self.prefix(text);
            }
            K::ModuleKw | K::ImportKw | K::PublicKw | K::PrivateKw => self.prefix(text),
            K::TypeKw | K::DataKw | K::EffectKw | K::AbilityKw => self.prefix(text),
            _ => self.word(text),
        }
    }

    fn prefix(&mut self, text: &str) {
        self.word(text);
        self.wants_space = true;
    }
}

pub(crate) fn without_parens(node: &SyntaxNode) -> SyntaxNode {
    let mut node = node.clone();
    while let (K::ParenExpr, Some(inner)) = (node.kind(), node.first_child()) {
        node = inner;
    }
    node
}

/// The expression inside any parentheses and any blocks that have no statement.
pub(crate) fn without_braces(node: &SyntaxNode) -> SyntaxNode {
    let mut node = without_parens(node);
    while node.kind() == K::Block
        && let Some(result) = node.first_child().filter(|first| Expr::can_cast(first.kind()))
    {
        node = without_parens(&result);
    }
    node
}

fn needs_parens(parent: &SyntaxNode, operand: &SyntaxNode, is_first: bool) -> bool {
    match parent.kind() {
        // The grammar needs no parentheses around a base that ends in a brace, but the canonical
        // form has them.
        K::IndexExpr => {
            is_first && (Precedence::of(operand) < Precedence::Primary || ends_in_brace(operand))
        }
        // Two minus signs would open a comment.
        K::UnaryExpr if is_negation(parent) && is_negation(operand) => true,
        K::UnaryExpr | K::BinaryExpr | K::PipeExpr => {
            let (left, right) = Precedence::of(parent).operands();
            let loosest_bare = if is_first { left } else { right };
            Precedence::of(operand) < loosest_bare
        }
        _ => false,
    }
}

fn is_negation(node: &SyntaxNode) -> bool {
    UnaryExpr::cast(node.clone()).and_then(|unary| unary.op()) == Some(UnaryOp::Neg)
}

fn ends_in_brace(node: &SyntaxNode) -> bool {
    matches!(node.kind(), K::IfExpr | K::MatchExpr | K::HandleExpr | K::ClosureExpr | K::Block)
}
