//! Adds a `let` before a statement, removes one that is not read, or swaps two.

use itertools::Itertools;
use vera_hir::Name;
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, SyntaxNode, TextRange, TextSize};

use super::Refactoring;
use super::rewrite::Rewrite;
use crate::features::parsed::ParsedFile;
use crate::features::slots::SlotUse;

/// For how many types a new `let` is offered.
const MAX_TYPES: usize = 4;

/// A `let` that binds one slot.
struct Let {
    statement: TextRange,
    binding: TextRange,
    slot: Name,
    value: SyntaxNode,
}

/// Those for the statement, or the value of a block, whose first token is at `offset`.
pub(super) fn find(source: &ParsedFile<'_>, offset: TextSize) -> Option<Vec<Refactoring>> {
    let token = source.token_at(offset)?;
    let is_in_block = |node: &SyntaxNode| node.parent().is_some_and(|it| it.kind() == K::Block);
    let statement = token.parent_ancestors().find(is_in_block)?;
    let this = Let::of(source, &statement);
    let head_end =
        this.as_ref().map_or(statement.first_token()?.text_range().end(), |it| it.binding.end());
    if offset > head_end {
        return None;
    }
    let scope =
        TextRange::new(statement.text_range().start(), statement.parent()?.text_range().end());
    let block = statement.parent()?.text_range();
    let mut uses = source.slot_uses(block);
    uses.retain(|slot| block.contains_range(slot.range) && !slot.binder.is_result());

    let older = uses.iter().filter(|slot| reaches_past(slot, scope));
    let slots = older.map(|slot| &slot.slot).unique().take(MAX_TYPES);
    let mut found = Vec::from_iter(slots.map(|slot| add(source, &uses, scope, slot)));
    if let Some(this) = &this {
        found.extend(remove(source, &uses, this, statement.next_sibling()?.text_range().start()));
        let neighbour = |node: Option<SyntaxNode>| Let::of(source, &node?);
        let (above, below) =
            (neighbour(statement.prev_sibling()), neighbour(statement.next_sibling()));
        found.extend(above.and_then(|above| swap(source, &uses, [&above, this], "up")));
        found.extend(below.and_then(|below| swap(source, &uses, [this, &below], "down")));
    }
    Some(found)
}

impl Let {
    fn of(source: &ParsedFile<'_>, node: &SyntaxNode) -> Option<Let> {
        let value = ast::LetStmt::cast(node.clone())?.value()?.syntax().clone();
        let binding = node.children().find(|child| ast::Type::can_cast(child.kind()))?.text_range();
        let slot = source.slot_bound_at(binding)?;
        Some(Let { statement: node.text_range(), binding, slot, value })
    }
}

/// Whether the slot is in `scope`, and its binding comes before that.
fn reaches_past(slot: &SlotUse, scope: TextRange) -> bool {
    scope.contains_range(slot.range) && slot.binder.range().start() < scope.start()
}

fn add(source: &ParsedFile<'_>, uses: &[SlotUse], scope: TextRange, slot: &Name) -> Refactoring {
    let mut rewrite = Rewrite::new(source);
    rewrite.insert(scope.start(), format!("let @{slot} = ?;{}", source.separator_after(scope)));
    for older in uses.iter().filter(|it| it.slot == *slot && reaches_past(it, scope)) {
        rewrite.renumber(older, 1);
    }
    Refactoring { title: format!("Add a `let @{slot}` before this"), edits: rewrite.finish() }
}

/// A value that may fail or perform an effect is still computed. `next` is where the next statement starts.
fn remove(
    source: &ParsedFile<'_>,
    uses: &[SlotUse],
    this: &Let,
    next: TextSize,
) -> Option<Refactoring> {
    if uses.iter().any(|slot| slot.binder.range() == this.binding) {
        return None;
    }
    let mut rewrite = Rewrite::new(source);
    let gap = TextRange::new(this.statement.end(), next);
    let end = if !matches!(this.value.kind(), K::Literal | K::SlotRef | K::HoleExpr) {
        this.value.text_range().start()
    } else if source.slice(gap).trim().is_empty() {
        next
    } else {
        this.statement.end()
    };
    rewrite.replace(TextRange::new(this.statement.start(), end), "");
    for slot in uses.iter().filter(|it| it.slot == this.slot && it.range.start() >= next) {
        if slot.binder.range().start() < this.statement.start() {
            rewrite.renumber(slot, -1);
        }
    }
    Some(Refactoring {
        title: format!("Remove this `let @{}`", this.slot),
        edits: rewrite.finish(),
    })
}

fn swap(
    source: &ParsedFile<'_>,
    uses: &[SlotUse],
    [first, second]: [&Let; 2],
    direction: &str,
) -> Option<Refactoring> {
    let mut rewrite = Rewrite::new(source);
    rewrite.swap(first.statement, second.statement);
    for slot in uses {
        let binding = slot.binder.range();
        let is_older = binding.start() < first.statement.start();
        let shift = if first.statement.contains_range(slot.range) {
            i64::from(is_older && slot.slot == second.slot)
        } else if second.statement.contains_range(slot.range) {
            if binding == first.binding {
                return None;
            }
            -i64::from(is_older && slot.slot == first.slot)
        } else if first.slot == second.slot {
            i64::from(binding == second.binding) - i64::from(binding == first.binding)
        } else {
            0
        };
        rewrite.renumber(slot, shift);
    }
    Some(Refactoring { title: format!("Move this `let` {direction}"), edits: rewrite.finish() })
}
