//! Breaks a file into lines, and places its comments and blank lines among them.
//!
//! Constructs are written in source order, so the leading comments are taken from the front of one
//! queue. A construct claims its trailing comments once written, so the innermost has first choice,
//! and the enclosing item takes whatever is left.

use vera_syntax::ast::{self, AstNode, Expr, Signature, SourceFile};
use vera_syntax::{
    MAX_SOURCE_LEN, SyntaxElement, SyntaxKind as K, SyntaxNode, TextRange, TextSize,
};

use crate::comments::{Comments, labels, single_spaced};
use crate::error::FormatError;
use crate::hints::Hints;
use crate::inline::{LineWriter, one_line, without_braces, without_parens};
use crate::source::{LineSpan, SourceLines};

const INDENT: &str = "  ";

pub(crate) fn file(file: &SourceFile, text: &str, pinned: Hints) -> Result<String, FormatError> {
    let source = SourceLines::new(file.syntax(), text);
    let comments = Comments::new(file, &source, &pinned);
    let mut layout = Printer { comments, pinned, source, out: String::new(), depth: 0 };
    let mut previous = None;
    for item in file.syntax().children() {
        let is_among_imports = previous == Some(K::ImportDecl) && item.kind() == K::ImportDecl;
        if previous.is_some() && !is_among_imports {
            layout.line("");
        }
        layout.top_level_hints(ast::location(&item).start());
        layout.item(&item);
        previous = Some(item.kind());
    }
    layout.top_level_hints(TextSize::of(text));
    while let Some(comment) = layout.comments.take_leading(u32::MAX) {
        comment.text_lines().for_each(|line| layout.line(line.trim_end()));
    }
    layout.out.push('\n');
    if layout.out.len() > MAX_SOURCE_LEN { Err(FormatError::TooLarge) } else { Ok(layout.out) }
}

struct Printer {
    source: SourceLines,
    comments: Comments,
    pinned: Hints,
    /// The last line has no line break yet, so that it can grow.
    out: String,
    depth: usize,
}

/// Declarations.
impl Printer {
    fn item(&mut self, item: &SyntaxNode) {
        let lines = self.source.lines(item.text_range());
        self.leading(lines.first);
        match item.kind() {
            K::FnDecl => self.function(item),
            K::DataDecl => self.members(item, K::Constructor, ","),
            K::EffectDecl | K::AbilityDecl => self.members(item, K::OpDecl, ""),
            _ => self.line(&one_line(item)),
        }
        self.trailing(lines, None);
    }

    fn members(&mut self, item: &SyntaxNode, kind: K, separator: &str) {
        self.line(&head(item, K::LBrace));
        self.braced(|this| {
            let mut members = item.children().filter(|child| child.kind() == kind).peekable();
            while let Some(member) = members.next() {
                let lines = this.source.lines_of(&member);
                this.leading(lines.first);
                this.line(&one_line(&member));
                this.out.push_str(if members.peek().is_some() { separator } else { "" });
                this.trailing(lines, None);
            }
        });
    }

    fn function(&mut self, function: &SyntaxNode) {
        let mut is_first_clause = true;
        for child in function.children() {
            match child.kind() {
                K::ForallClause => {}
                K::Signature => {
                    self.signature(function, &child);
                    for hint in self.pinned.take_inside(function) {
                        self.line(&format!("{INDENT}{}", hint.text().trim_end()));
                    }
                }
                K::Block => {
                    self.line("{");
                    self.block_contents(&child);
                }
                K::WhereBlock => self.helpers(&child),
                _ => {
                    let lines = self.source.lines(clause_range(&child));
                    self.keep_blank_line(lines.first, is_first_clause);
                    is_first_clause = false;
                    self.depth += 1;
                    self.leading(lines.first);
                    self.line(&one_line(&child));
                    self.trailing(lines, None);
                    self.depth -= 1;
                }
            }
        }
    }

    fn signature(&mut self, function: &SyntaxNode, signature: &SyntaxNode) {
        let Some(labels) = Signature::cast(signature.clone()).as_ref().map(labels) else { return };
        let mut labels = labels.params.into_iter().chain([labels.result]);
        let mut line = LineWriter::default();
        line.children(function, |child| child.kind() == K::Signature);
        for child in signature.children_with_tokens() {
            match child {
                SyntaxElement::Token(token) => line.token(K::Signature, &token),
                SyntaxElement::Node(slot) => {
                    line.node(&slot);
                    match labels.next().flatten().as_deref().map(single_spaced).as_deref() {
                        Some("") => line.suffix("/* */"),
                        Some(label) => line.suffix(&format!("/* {label} */")),
                        None => {}
                    }
                }
            }
        }
        self.line(&line.finish());
        let result = signature.last_child().unwrap_or_else(|| signature.clone());
        let first = self.source.lines_of(function).first;
        self.trailing(LineSpan { first, ..self.source.lines_of(&result) }, None);
    }

    fn helpers(&mut self, block: &SyntaxNode) {
        self.leading(self.source.lines_of(block).first);
        self.line("where");
        self.braced(|this| {
            for (index, helper) in block.children().enumerate() {
                if index > 0 {
                    this.line("");
                }
                this.item(&helper);
            }
        });
    }
}

/// Statements and expressions.
impl Printer {
    /// The statements and result of a block whose `{` has been written, and its `}`.
    fn block_contents(&mut self, block: &SyntaxNode) {
        self.depth += 1;
        for (index, child) in block.children().enumerate() {
            let lines = self.source.lines_of(&child);
            self.keep_blank_line(lines.first, index == 0);
            self.leading(lines.first);
            if Expr::can_cast(child.kind()) {
                self.value("", &block_result(block, &child, index == 0));
            } else if let Some(value) = child.last_child() {
                let is_let = child.kind() != K::ExprStmt;
                let opening = if is_let { head(&child, K::Eq) + " = " } else { String::new() };
                self.bound_value(&opening, &value);
                self.out.push(';');
            }
            self.trailing(lines, child.next_sibling());
        }
        self.depth -= 1;
        self.line("}");
    }

    /// The value of a statement or an arm. Comments before a value that takes several lines, or
    /// that stood inside dropped braces, go above the line that introduces it.
    fn bound_value(&mut self, opening: &str, value: &SyntaxNode) {
        let bare = without_braces(value);
        if is_control(&bare) || bare.kind() != K::Block && bare != without_parens(value) {
            self.leading(self.source.lines_of(&bare).first);
        }
        self.value(opening, &bare);
    }

    /// Starts a line with `opening`, and writes `value` in its expanded form if it has one.
    fn value(&mut self, opening: &str, value: &SyntaxNode) {
        match value.kind() {
            K::Block => {
                self.line(&format!("{opening}{{"));
                self.block_contents(value);
            }
            K::IfExpr => {
                self.leading(self.source.lines_of(value).first);
                self.line(&format!("{opening}{}", head(value, K::ThenKw)));
                for (branch, keyword) in value.children().skip(1).zip([" then {", " else {"]) {
                    self.out.push_str(keyword);
                    self.block_contents(&branch);
                }
            }
            K::MatchExpr => self.cases(opening, value, K::MatchArm, Self::arm),
            K::HandleExpr => {
                self.cases(opening, value, K::HandlerClause, Self::handler_clause);
                self.out.push_str(" in {");
                if let Some(body) = value.last_child() {
                    self.block_contents(&body);
                }
            }
            _ if opening.is_empty() => {
                let mut line = LineWriter::default();
                line.statement_start(value);
                self.line(&line.finish());
            }
            _ => self.line(&format!("{opening}{}", one_line(value))),
        }
    }

    /// A `match` or `handle`, up to the brace that closes its arms or clauses.
    fn cases(
        &mut self,
        opening: &str,
        node: &SyntaxNode,
        kind: K,
        case: fn(&mut Self, &SyntaxNode),
    ) {
        self.leading(self.source.lines_of(node).first);
        self.line(&format!("{opening}{}", head(node, K::LBrace)));
        self.braced(|this| {
            for (index, child) in node.children().filter(|it| it.kind() == kind).enumerate() {
                let lines = this.source.lines_of(&child);
                let next = child.next_sibling().filter(|next| next.kind() == kind);
                this.keep_blank_line(lines.first, index == 0);
                this.leading(lines.first);
                case(this, &child);
                this.out.push_str(if next.is_some() { "," } else { "" });
                this.trailing(lines, next);
            }
        });
    }

    fn arm(&mut self, arm: &SyntaxNode) {
        let Some(body) = arm.last_child() else { return };
        let body = without_braces(&body);
        if body.kind() != K::Block {
            self.leading(self.source.lines_of(&body).first);
        }
        self.value(&(head(arm, K::Arrow) + " -> "), &body);
    }

    /// A clause stays on one line, so the comments among its statements go above it.
    fn handler_clause(&mut self, clause: &SyntaxNode) {
        if let Some(body) = clause.children().find(|child| Expr::can_cast(child.kind())) {
            self.leading(self.source.lines_of(&last_line_start(&body)).first);
        }
        self.line(&one_line(clause));
    }
}

/// Lines and comments.
impl Printer {
    fn line(&mut self, text: &str) {
        // Indentation can multiply the size of a file; past the limit the result is refused anyway.
        if self.out.len() > MAX_SOURCE_LEN {
            return;
        }
        if !self.out.is_empty() {
            self.out.push('\n');
        }
        if !text.is_empty() {
            self.out.extend(std::iter::repeat_n(INDENT, self.depth));
            self.out.push_str(text);
        }
    }

    fn braced(&mut self, contents: impl FnOnce(&mut Self)) {
        self.out.push_str(" {");
        self.depth += 1;
        contents(self);
        self.depth -= 1;
        self.line("}");
    }

    /// Keeps a blank line above the construct at `line`, or above its comments.
    fn keep_blank_line(&mut self, line: u32, is_first: bool) {
        let top = self.comments.first_leading_line(line).unwrap_or(line);
        if !is_first && self.source.is_blank(top - 1) {
            self.line("");
        }
    }

    /// Writes the comments that wait for a construct at `line`.
    fn leading(&mut self, line: u32) {
        while let Some(comment) = self.comments.take_leading(line) {
            comment.text_lines().for_each(|line| self.line(line.trim()));
            if self.source.is_blank(comment.lines.last + 1) {
                self.line("");
            }
        }
    }

    /// Writes the pinned hints that lie before `end` and in no function.
    fn top_level_hints(&mut self, end: TextSize) {
        while let Some(hint) = self.pinned.take_outside(end) {
            self.line(hint.text().trim_end());
        }
    }

    /// Ends the last line with the unclaimed comments on `lines` that come before `next`.
    fn trailing(&mut self, lines: LineSpan, next: Option<SyntaxNode>) {
        let range = self.source.range(lines);
        let end = next.map_or(range.end(), |next| ast::location(&next).start());
        let end = end.clamp(range.start(), range.end());
        let comments = self.comments.take_trailing(TextRange::new(range.start(), end));
        if !comments.is_empty() {
            self.out.push_str("  ");
            self.out.push_str(&comments);
        }
    }
}

/// What `node` has before its own first token of this kind.
fn head(node: &SyntaxNode, end: K) -> String {
    let mut line = LineWriter::default();
    line.children(node, |child| child.kind() == end);
    line.finish()
}

/// What to print for `result`, the last expression of `block`. It loses its own braces only if
/// they hold a construct that takes several lines.
fn block_result(block: &SyntaxNode, result: &SyntaxNode, is_only_child: bool) -> SyntaxNode {
    // If `block` is itself a result whose braces were kept, the pairs within it are kept too.
    let braces_are_kept = is_only_child && is_result(block);
    if !braces_are_kept {
        let bare = without_braces(result);
        if is_control(&bare) {
            return bare;
        }
    }
    without_parens(result)
}

fn is_control(node: &SyntaxNode) -> bool {
    matches!(node.kind(), K::IfExpr | K::MatchExpr | K::HandleExpr)
}

fn is_result(node: &SyntaxNode) -> bool {
    let parent = node.ancestors().skip(1).find(|ancestor| ancestor.kind() != K::ParenExpr);
    parent.is_some_and(|parent| parent.kind() == K::Block)
}

/// An `effects` clause counts as its row alone.
fn clause_range(clause: &SyntaxNode) -> TextRange {
    let is_row = |kind| matches!(kind, K::PureKw | K::Lt | K::Gt);
    let row = clause.children_with_tokens().filter(|child| is_row(child.kind()));
    row.map(|child| child.text_range()).reduce(TextRange::cover).unwrap_or(clause.text_range())
}

/// The last part of `body` that would start a line if it were expanded.
fn last_line_start(body: &SyntaxNode) -> SyntaxNode {
    let mut node = without_parens(body);
    while (is_control(&node) || matches!(node.kind(), K::Block | K::MatchArm))
        && let Some(last) = node.last_child()
    {
        node = without_parens(&last);
    }
    node
}
