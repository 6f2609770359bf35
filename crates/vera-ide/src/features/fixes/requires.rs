//! Adds the `requires` that a failed call, division or subtraction needs, where that can be said
//! of the function's parameters.

use std::fmt::Display;
use std::ops::Range;

use vera_db::Cancelled;
use vera_diagnostics::{Obligation, ObligationKind, Status};
use vera_hir::Item;
use vera_syntax::ast::{self, AstNode, BinaryOp};
use vera_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode, TextRange};
use vera_types::Builtin;

use super::builder::{FixBuilder, FixKind, QuickFix, touches};
use crate::analysis::verify_function_in_background;
use crate::features::edits::{self, TextEdit};
use crate::features::names::NameTarget;
use crate::features::parsed::{ParsedFile, name_of};
use crate::features::slots::{BindingNode, SlotUse};
use crate::speculation::parse_alone;

/// In bytes. Inlining a chain of `let`s can double the text at each.
const MAX_CONDITION_BYTES: usize = 400;
const MAX_LETS: usize = 8;

pub(super) struct CandidateClause {
    violated: Obligation,
    condition: String,
    edit: TextEdit,
}

/// For each violation, the clauses to try, weakest first.
pub(super) fn find(
    source: &ParsedFile<'_>,
    range: &Range<usize>,
    known: &[Obligation],
) -> Vec<Vec<CandidateClause>> {
    let path = source.file().path(source.db);
    let is_wanted = |it: &&Obligation| {
        it.status == Status::Violated
            && it.location.file == *path
            && touches(&it.location.range, range)
    };
    known.iter().filter(is_wanted).filter_map(|violated| candidates(source, violated)).collect()
}

fn candidates(source: &ParsedFile<'_>, violated: &Obligation) -> Option<Vec<CandidateClause>> {
    let node = node_at(source, &violated.location.range)?;
    let function = node.ancestors().find_map(ast::FnDecl::cast)?;
    let caller = ExprPrinter::new(source, &function)?;
    let operands = || Some([node.first_child()?, node.last_child()?]);
    let condition = match violated.kind {
        ObligationKind::DivZero => format!("{} != 0", caller.operand(&operands()?[1], 0)?),
        ObligationKind::NatSub => {
            let [left, right] = operands()?.map(|operand| caller.operand(&operand, 0));
            format!("{} >= {}", left?, right?)
        }
        ObligationKind::CallPre => precondition(&caller, &node, violated)?,
        _ => return None,
    };
    let last = function.contracts().filter(|it| it.syntax().kind() == K::RequiresClause).last()?;
    let edit = |condition: &str| match last.syntax().first_child().filter(|it| it.text() == "true")
    {
        Some(trivial) => TextEdit::new(source.location(trivial.text_range()), condition),
        None => {
            let range = last.syntax().text_range();
            let clause = format!("{}requires({condition})", source.separator_after(range));
            TextEdit::new(source.location(TextRange::empty(range.end())), clause)
        }
    };
    let guarded = guard(&caller, &node).map(|guard| format!("{guard} ==> {condition}"));
    // A guard may be one that a contract cannot hold, such as a call with an effect.
    let conditions =
        guarded.filter(|it| it.len() <= MAX_CONDITION_BYTES).into_iter().chain([condition]);
    let candidate = |condition: String| CandidateClause {
        violated: violated.clone(),
        edit: edit(&condition),
        condition,
    };
    Some(conditions.map(candidate).collect())
}

/// What holds whenever `node` runs, as far as that can be said of the parameters.
fn guard(caller: &ExprPrinter<'_>, node: &SyntaxNode) -> Option<String> {
    let steps = node.ancestors().zip(node.ancestors().skip(1));
    let mut conditions = Vec::from_iter(steps.filter_map(|(inner, outer)| {
        let test = outer.first_child().filter(|test| *test != inner)?;
        let holds = match ast::Expr::cast(outer)? {
            ast::Expr::If(choice) => *choice.then_branch()?.syntax() == inner,
            ast::Expr::Binary(binary) => match binary.op()? {
                BinaryOp::And | BinaryOp::Implies => true,
                BinaryOp::Or => false,
                _ => return None,
            },
            _ => return None,
        };
        Some(format!("{}{}", if holds { "" } else { "!" }, caller.operand(&test, 0)?))
    }));
    conditions.reverse();
    if conditions.is_empty() { None } else { Some(conditions.join(" && ")) }
}

fn node_at(source: &ParsedFile<'_>, range: &Range<usize>) -> Option<SyntaxNode> {
    let start = source.offset(range.start)?;
    let range = TextRange::new(start, source.offset(range.end)?.max(start));
    source.root.covering_element(range).into_node()
}

/// The callee's clause that is `violated`, with the call's arguments put in.
fn precondition(
    caller: &ExprPrinter<'_>,
    call: &SyntaxNode,
    violated: &Obligation,
) -> Option<String> {
    let is_pipe = |node: &SyntaxNode| node.kind() == K::PipeExpr;
    let stage = if is_pipe(call) { call.last_child()? } else { call.clone() };
    let piped = stage
        .parent()
        .filter(is_pipe)
        .and_then(|pipe| pipe.first_child())
        .filter(|it| *it != stage);
    let written = stage.children().find(|it| it.kind() == K::ArgList)?.children();
    let args: Vec<SyntaxNode> = piped.into_iter().chain(written).collect();
    let argument = |position: usize| caller.operand(args.get(position)?, 0);
    let callee = match caller.source.classify(&name_of(&stage)?)? {
        NameTarget::Builtin(builtin) => {
            return builtin_precondition(caller.source, builtin, &argument);
        }
        function @ NameTarget::Item(Item::Function(_)) => function.declared(caller.source.db)?,
        _ => return None,
    };
    let declaration = ast::FnDecl::cast(callee.node)?;
    let wanted = violated.callee_condition()?;
    if wanted.file != *callee.source.file().path(callee.source.db) {
        return None;
    }
    let clauses = declaration.contracts().filter(|it| it.syntax().kind() == K::RequiresClause);
    let mut conditions = clauses.filter_map(|clause| clause.syntax().first_child());
    let clause =
        conditions.find(|it| Range::from(it.text_range()).contains(&wanted.range.start))?;
    let callee = ExprPrinter::new(&callee.source, &declaration)?;
    callee.print(&clause, &|binder| argument(callee.position(binder)?))
}

/// The precondition of `builtin`, with an `argument` in place of the slot of each parameter.
fn builtin_precondition(
    source: &ParsedFile<'_>,
    builtin: Builtin,
    argument: &dyn Fn(usize) -> Option<String>,
) -> Option<String> {
    let written = builtin.domain().precondition()?;
    let condition = parse_alone::<ast::Expr>("requires(", written, ") effects(pure)")?;
    let params = builtin.signature(source.db).params;
    let names: Vec<String> = params.iter().map(|ty| ty.display(source.db)).collect();

    let mut text = String::new();
    let mut done = condition.syntax().text_range().start();
    for element in condition.syntax().descendants_with_tokens() {
        let range = element.text_range();
        match element {
            _ if range.start() < done => {}
            SyntaxElement::Token(token) => text += token.text(),
            SyntaxElement::Node(slot) if slot.kind() == K::SlotRef => {
                let is_meant =
                    |&position: &usize| parameter_slot(&names, position) == Some(slot.to_string());
                text += &argument((0..names.len()).find(is_meant)?)?;
                done = range.end();
            }
            SyntaxElement::Node(_) => {}
        }
    }
    Some(text)
}

/// The slot that means the parameter at `position`, given the slot names of all the parameters.
fn parameter_slot<N: PartialEq + Display>(names: &[N], position: usize) -> Option<String> {
    let (name, later) = names.get(position..)?.split_first()?;
    Some(format!("@{name}.{}", later.iter().filter(|&other| other == name).count()))
}

/// Writes the expressions of one function with other text in place of their free slots.
struct ExprPrinter<'a> {
    source: &'a ParsedFile<'a>,
    uses: Vec<SlotUse>,
    params: Vec<TextRange>,
    slot_names: Vec<vera_hir::Name>,
}

impl<'a> ExprPrinter<'a> {
    fn new(source: &'a ParsedFile<'a>, function: &ast::FnDecl) -> Option<Self> {
        Some(Self {
            source,
            uses: source.slot_uses(function.syntax().text_range()),
            params: function.signature()?.params().map(|it| it.syntax().text_range()).collect(),
            slot_names: vera_types::slot_names(
                source.db,
                source.function_around(function.syntax())?,
            )?,
        })
    }

    fn position(&self, binder: &BindingNode) -> Option<usize> {
        self.params.iter().position(|&param| param == binder.range())
    }

    /// `expr` as it would read in a `requires`, fit to stand beside any operator.
    fn operand(&self, expr: &SyntaxNode, lets: usize) -> Option<String> {
        let text = self.print(expr, &|binder| match self.position(binder) {
            Some(position) => parameter_slot(&self.slot_names, position),
            None => self.operand(&binder.let_value().filter(|_| lets < MAX_LETS)?, lets + 1),
        })?;
        let needs_parentheses = matches!(expr.kind(), K::BinaryExpr | K::UnaryExpr | K::PipeExpr);
        Some(if needs_parentheses { format!("({text})") } else { text })
    }

    /// On one line. `None` if `free` has no text for a slot.
    fn print(
        &self,
        expr: &SyntaxNode,
        free: &dyn Fn(&BindingNode) -> Option<String>,
    ) -> Option<String> {
        let (mut text, mut done) = (String::new(), expr.text_range().start());
        for element in expr.descendants_with_tokens() {
            let range = element.text_range();
            match element {
                _ if range.start() < done => continue,
                SyntaxElement::Token(token) if !token.kind().is_trivia() => text += token.text(),
                SyntaxElement::Token(_) if text.ends_with(' ') => {}
                SyntaxElement::Token(_) => text.push(' '),
                SyntaxElement::Node(node) if matches!(node.kind(), K::SlotRef | K::ResultRef) => {
                    let binder = &self.uses.iter().find(|slot| slot.range == range)?.binder;
                    if !expr.text_range().contains_range(binder.range()) {
                        text += &free(binder)?;
                        done = range.end();
                    }
                }
                SyntaxElement::Node(_) => {}
            }
            if text.len() > MAX_CONDITION_BYTES {
                return None;
            }
        }
        Some(text)
    }
}

impl FixBuilder<'_> {
    /// Only the function itself is verified: its callers must meet the new clause in their turn.
    pub(super) fn add_requires(
        &mut self,
        candidate: CandidateClause,
    ) -> Result<Option<QuickFix>, Cancelled> {
        let CandidateClause { violated, condition, edit } = candidate;
        let edits = vec![edit];
        let Range { start, end } = violated.location.range;
        let Some(function) = &violated.function else { return Ok(None) };
        let interrupter = self.speculation.interrupter();
        let snapshot = self.snapshot;
        let interrupted = || interrupter.is_set() || snapshot.is_cancelled();
        let (_, before) = verify_function_in_background(
            &self.with_edits(&[])?,
            self.path,
            function,
            &interrupted,
        )?;
        let Some(edited) = self.checked(&edits)? else { return Ok(None) };
        let moved = edits::Shifts::of(&edits).moved(self.path, start);
        let (obligations, after) =
            verify_function_in_background(&edited, self.path, function, &interrupted)?;
        let same = obligations.iter().find(|it| {
            (it.kind, &it.description) == (violated.kind, &violated.description)
                && it.location.range == (moved..moved + end - start)
        });
        // Under a clause that nothing can meet, the status is not `Verified`.
        let is_mended = same.is_some_and(|it| it.status == Status::Verified)
            && edits::new_error(&before, &after, &edits).is_none();
        if !is_mended {
            return Ok(None);
        }
        let title = format!("Add requires({condition})");
        Ok(Some(QuickFix::new(FixKind::Requires, title, violated.location, edits)))
    }
}
