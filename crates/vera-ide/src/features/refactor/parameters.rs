//! Adds a parameter, removes one that is not read, or swaps two, in a function and in its calls.

use std::path::PathBuf;

use itertools::Itertools;
use vera_hir::{FunctionId, Item, Name};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken, TextRange, TextSize};

use super::Refactoring;
use super::rewrite::Rewrite;
use crate::features::names::NameTarget;
use crate::features::navigation::{modules, occurrences};
use crate::features::parsed::{ParsedFile, code_before};
use crate::features::slots::SlotUse;

#[derive(Clone, Copy)]
enum Change<'a> {
    /// A last parameter of this slot name.
    Add(&'a Name),
    Remove(usize),
    /// The parameter at this position and the next.
    Swap(usize),
}

/// The parameters of a function, or the arguments of a call.
struct List {
    /// Where the first item goes if there is none.
    start: TextSize,
    items: Vec<TextRange>,
    /// Whether a first argument comes through a pipe, and so is not among the items.
    is_piped: bool,
}

struct Function<'a> {
    source: &'a ParsedFile<'a>,
    params: List,
    slots: Vec<Name>,
    /// Each slot that reads a parameter, with that parameter's position.
    uses: Vec<(usize, SlotUse)>,
    /// By file. The function's own is among them.
    calls: Vec<(ParsedFile<'a>, Vec<List>)>,
}

/// `None` unless `offset` is in the signature of a named function.
pub(crate) fn is_public_at(source: &ParsedFile<'_>, offset: TextSize) -> Option<bool> {
    let (db, (_, function)) = (source.db, signature_at(source, offset)?);
    let entry = vera_hir::outline(db, source.module).function(function.name(db));
    Some(function.parent(db).is_none() && entry.is_some_and(|it| it.is_public()))
}

pub(super) fn find(
    source: &ParsedFile<'_>,
    offset: TextSize,
    workspace: &[PathBuf],
) -> Option<Vec<Refactoring>> {
    let (signature, id) = signature_at(source, offset)?;
    let function = Function::new(source, &signature, id, workspace)?;
    let usual = Name::new("Int");
    let types = function.slots.iter().chain([&usual]).unique();
    let mut changes: Vec<(Change<'_>, String)> =
        types.map(|slot| (Change::Add(slot), format!("Add a last parameter @{slot}"))).collect();
    if let Some(at) = function.params.items.iter().position(|it| it.contains_inclusive(offset)) {
        if function.uses.iter().all(|(read, _)| *read != at) {
            changes.push((Change::Remove(at), "Remove this parameter".to_owned()));
        }
        if at > 0 {
            changes.push((Change::Swap(at - 1), "Move this parameter left".to_owned()));
        }
        if at + 1 < function.slots.len() {
            changes.push((Change::Swap(at), "Move this parameter right".to_owned()));
        }
    }
    Some(
        changes
            .into_iter()
            .filter_map(|(change, title)| function.refactor(change, title))
            .collect(),
    )
}

fn signature_at(source: &ParsedFile<'_>, offset: TextSize) -> Option<(ast::Signature, FunctionId)> {
    let is_of_function = |it: &SyntaxNode| it.parent().is_some_and(|it| it.kind() == K::FnDecl);
    let ancestors = source.token_at(offset)?.parent_ancestors();
    let signature = ancestors.filter(is_of_function).find_map(ast::Signature::cast)?;
    let function = source.function_around(signature.syntax())?;
    Some((signature, function))
}

impl<'a> Function<'a> {
    fn new(
        source: &'a ParsedFile<'a>,
        signature: &ast::Signature,
        id: FunctionId,
        workspace: &[PathBuf],
    ) -> Option<Self> {
        let db = source.db;
        let types = Vec::from_iter(signature.params().map(|it| it.syntax().clone()));
        let position = |slot: &SlotUse| types.iter().position(|ty| ty == slot.binder.node());
        let uses = source.slot_uses(signature.syntax().parent()?.text_range()).into_iter();
        let params = List {
            start: signature.syntax().first_token()?.text_range().end(),
            items: types.iter().map(with_mark_and_label).collect::<Option<_>>()?,
            is_piped: false,
        };

        let target = NameTarget::Item(Item::Function(id));
        let places = occurrences(db, &modules(source, workspace), id.name(db), &target);
        let mut calls = Vec::new();
        for places in places.chunk_by(|one, next| one.0 == next.0) {
            let caller = ParsedFile::open(db, places[0].0.path(db));
            let call_at = |(_, name): &_| arguments(&caller.root.covering_element(*name).parent()?);
            let lists = places.iter().filter_map(call_at).collect();
            calls.push((caller, lists));
        }
        Some(Self {
            source,
            slots: vera_types::slot_names(db, id).filter(|slots| slots.len() == types.len())?,
            uses: uses.filter_map(|slot| Some((position(&slot)?, slot))).collect(),
            params,
            calls,
        })
    }

    fn refactor(&self, change: Change<'_>, title: String) -> Option<Refactoring> {
        let mut edits = Vec::new();
        for (file, calls) in &self.calls {
            let mut rewrite = Rewrite::new(file);
            for call in calls {
                call.change(&mut rewrite, change, "?")?;
            }
            if file.file() == self.source.file() {
                let added =
                    if let Change::Add(slot) = change { format!("@{slot}") } else { String::new() };
                let gap = if self.params.items.is_empty() { " " } else { "" };
                self.params.change(&mut rewrite, change, &(added + gap))?;
                for (position, slot) in &self.uses {
                    rewrite.renumber(slot, self.shift(change, *position));
                }
            }
            edits.extend(rewrite.finish());
        }
        Some(Refactoring { title, edits })
    }

    /// By how much the number of later parameters with its slot name changes.
    fn shift(&self, change: Change<'_>, position: usize) -> i64 {
        let slots = &self.slots;
        match change {
            Change::Add(added) => i64::from(*added == slots[position]),
            Change::Remove(at) => -i64::from(at > position && slots[at] == slots[position]),
            Change::Swap(at) if slots[at] != slots[at + 1] => 0,
            Change::Swap(at) => i64::from(position == at + 1) - i64::from(position == at),
        }
    }
}

impl List {
    /// `None` if the change concerns a piped argument.
    fn change(&self, rewrite: &mut Rewrite<'_>, change: Change<'_>, added: &str) -> Option<()> {
        let written = |position: usize| {
            position.checked_sub(self.is_piped.into()).filter(|&it| it < self.items.len())
        };
        match (change, self.items.last()) {
            (Change::Add(_), Some(last)) => rewrite.insert(last.end(), format!(", {added}")),
            (Change::Add(_), None) => rewrite.insert(self.start, added),
            (Change::Remove(at), _) => rewrite.remove_item(&self.items, written(at)?),
            (Change::Swap(at), _) => {
                rewrite.swap(self.items[written(at)?], self.items[written(at + 1)?])
            }
        }
        Some(())
    }
}

/// `None` unless `node` is a call.
fn arguments(node: &SyntaxNode) -> Option<List> {
    let list = node.children().find(|child| child.kind() == K::ArgList)?;
    let pipe = node.parent().filter(|parent| parent.kind() == K::PipeExpr);
    Some(List {
        start: list.first_token()?.text_range().end(),
        items: list.children().map(|argument| argument.text_range()).collect(),
        is_piped: pipe.is_some_and(|pipe| pipe.first_child().as_ref() != Some(node)),
    })
}

/// A parameter from its `@` to the end of its label.
fn with_mark_and_label(ty: &SyntaxNode) -> Option<TextRange> {
    let mark = code_before(&ty.first_token()?).next()?;
    let mut after = std::iter::successors(ty.last_token()?.next_token(), SyntaxToken::next_token);
    let next = after.find(|token| token.kind() != K::Whitespace);
    let label = next.filter(|token| token.kind() == K::AnnotationComment);
    Some(mark.text_range().cover(label.map_or(ty.text_range(), |label| label.text_range())))
}
