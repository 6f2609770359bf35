//! The slots in scope at a place, found by asking the checker about a hole there.

use vera_diagnostics::Location;
use vera_diagnostics::text::lines;
use vera_hir::{FunctionId, Part};
use vera_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode, SyntaxToken, TextRange, TextSize};
use vera_types::{Binding, Hole};

use super::item::{Completion, CompletionKind};
use crate::features::edits::{EditedDatabase, TextEdit};
use crate::features::parsed::{ParsedFile, code_before, parent_kind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SlotFilter {
    /// Only the slots whose type suits the place.
    Fitting,
    /// Those, and then the others.
    All,
}

/// The slots that could replace `range`, innermost first.
pub(super) fn in_scope(
    source: &ParsedFile<'_>,
    range: TextRange,
    keep: SlotFilter,
) -> Vec<Completion> {
    let as_written = || at_hole(source, range.start(), keep).filter(|_| source.slice(range) == "?");
    let with_hole = |range: TextRange| {
        // The line breaks are kept, so that bindings are described by their real lines.
        let breaks = "\n".repeat(lines(source.slice(range)).count() - 1);
        let edit =
            TextEdit::new(Location::new(source.db, source.file(), range), format!("?{breaks}"));
        let edited = EditedDatabase::new(source.db, &[edit]).ok()?;
        at_hole(
            &ParsedFile::of(&edited.db, edited.corresponding_module(source.db, source.module)),
            range.start(),
            keep,
        )
    };
    let in_broken_statement = || {
        let range = TextRange::new(statement_start(source, range.start())?, range.end());
        with_hole(range)
    };
    as_written().or_else(|| with_hole(range)).or_else(in_broken_statement).unwrap_or_default()
}

/// The start of the innermost statement or arm that was still open where the parser gave up.
fn statement_start(source: &ParsedFile<'_>, offset: TextSize) -> Option<TextSize> {
    let cursor = source.root.token_at_offset(offset).right_biased()?;
    let is_parsed =
        |it: &SyntaxToken| it.text_range().end() <= offset && parent_kind(it) != K::Error;
    let last = std::iter::once(cursor.clone())
        .chain(code_before(&cursor))
        .find(|it| is_parsed(it) && !it.kind().is_trivia())?;
    let is_closed =
        |scope: &SyntaxNode| last.kind() == K::RBrace && last.parent().as_ref() == Some(scope);
    let scope = last.parent_ancestors().find(|it| {
        matches!(it.kind(), K::Block | K::MatchArm | K::HandlerClause) && !is_closed(it)
    })?;
    let boundaries = scope.children_with_tokens().filter_map(|child| match child {
        SyntaxElement::Node(node) => node.last_token().filter(|it| it.kind() == K::Semicolon),
        SyntaxElement::Token(token) => match token.kind() {
            K::LBrace | K::Semicolon | K::Arrow => Some(token),
            _ => None,
        },
    });
    Some(boundaries.filter(is_parsed).last()?.text_range().end())
}

fn at_hole(source: &ParsedFile<'_>, offset: TextSize, keep: SlotFilter) -> Option<Vec<Completion>> {
    let db = source.db;
    let sites = vera_hir::sites_at(db, source.module, offset + TextSize::of('?'));
    let hole = sites.into_iter().find_map(|site| vera_types::hole_at(db, site))?;
    let result = in_ensures(source, hole).and_then(|function| result(source, function));
    let result = result.iter().map(|binding| (binding, "result".to_owned()));
    let numbered = hole.bindings.iter().map(|binding| (binding, binding.index.to_string()));
    let (mut slots, others): (Vec<_>, Vec<_>) =
        result.chain(numbered).partition(|(binding, _)| hole.admits(db, binding));
    if keep == SlotFilter::All {
        slots.extend(others);
    }
    let completion = |(binding, index): (&Binding, String)| Completion {
        label: format!("@{}.{index}", binding.slot),
        kind: CompletionKind::Slot,
        detail: Some(binding.ty.display(db)),
        documentation: source.binder(binding.site).map(|binder| binder.description(source)),
    };
    Some(slots.into_iter().map(completion).collect())
}

fn in_ensures(source: &ParsedFile<'_>, hole: &Hole) -> Option<FunctionId> {
    let mut around = source.node_of(hole.site)?.ancestors();
    let clause = around.find(|it| matches!(it.kind(), K::EnsuresClause | K::RefinementType))?;
    hole.site.part.function().filter(|_| clause.kind() == K::EnsuresClause)
}

fn result(source: &ParsedFile<'_>, function: FunctionId) -> Option<Binding> {
    let written = vera_hir::signature(source.db, function)?;
    let site = Part::Signature(function).at(written.store.types[written.result].node);
    let code = vera_types::code_in(source.db, Part::Contract(function)).next()?;
    let local = code.locals.values().find(|local| local.site == site)?;
    Some(Binding { slot: local.slot.clone(), index: 0, ty: local.ty.clone(), site })
}
