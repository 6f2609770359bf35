//! Which binding each `@T.n` means, as the checker resolved it, and how to name that binding.

use std::ops::Range;

use rustc_hash::FxHashMap;
use vera_db::Database;
use vera_diagnostics::Location;
use vera_diagnostics::bindings::{self, label_after};
use vera_hir::{FunctionId, Module, Name, Part, Site};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken, TextRange, TextSize};
use vera_types::core::{ExprKind, Local};

use super::parsed::{ParsedFile, name_of};

/// A note for an editor to show just after a slot.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InlayHint {
    /// The end of the slot.
    pub offset: usize,
    /// The binding's `/* label */`, or else a few words such as `param 2` or `let, line 7`.
    pub label: String,
    /// The written type of the binding.
    pub binding: Location,
}

/// One `@T.n` in a function, and what it means.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlotReference {
    /// The slot itself.
    pub location: Location,
    /// The binding's label and origin, such as `width: param 1` or `let, line 7`.
    pub binding: String,
}

pub(super) struct SlotUse {
    pub range: TextRange,
    /// What stands between `@` and the index.
    pub slot: Name,
    pub binder: BindingNode,
}

/// The written type of a binding; for an invariant's value, the data declaration.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct BindingNode(SyntaxNode);

pub(crate) fn inlay_hints(source: &ParsedFile<'_>, range: Range<usize>) -> Vec<InlayHint> {
    let clamped =
        |offset: usize| TextSize::try_from(offset.min(source.text.len())).unwrap_or_default();
    let range = TextRange::new(clamped(range.start.min(range.end)), clamped(range.end));
    let uses = source.slot_uses(range).into_iter();
    uses.filter(|slot| range.contains_inclusive(slot.range.end()) && !slot.binder.is_result())
        .map(|SlotUse { range, binder, .. }| InlayHint {
            offset: range.end().into(),
            label: binder.label().unwrap_or_else(|| binder.origin(source)),
            binding: binder.location(source),
        })
        .collect()
}

/// The slots in the body of each function of `module`, in order.
pub(crate) fn slot_references(
    db: &Database,
    module: Module,
) -> FxHashMap<FunctionId, Vec<SlotReference>> {
    let source = ParsedFile::of(db, module);
    let mut references: FxHashMap<FunctionId, Vec<SlotReference>> = FxHashMap::default();
    for SlotUse { range, binder, .. } in source.slot_uses(source.root.text_range()) {
        let is_body = |node: &SyntaxNode| {
            node.kind() == K::Block && node.parent().is_some_and(|it| it.kind() == K::FnDecl)
        };
        let body = source.root.covering_element(range).ancestors().find(is_body);
        let Some(function) = body.and_then(|body| source.function_around(&body)) else { continue };
        let (location, binding) = (source.location(range), binder.description(&source));
        references.entry(function).or_default().push(SlotReference { location, binding });
    }
    references
}

impl ParsedFile<'_> {
    /// The resolved slots of every declaration that touches `range`, in order.
    pub(super) fn slot_uses(&self, range: TextRange) -> Vec<SlotUse> {
        let db = self.db;
        let touches =
            |site| vera_hir::locate(db, site).is_some_and(|(_, at)| at.intersect(range).is_some());
        let items = vera_hir::outline(db, self.module).items(db, self.module).into_iter();
        let items = items.filter(|&(entry, site, _)| !entry.duplicate && touches(site));
        let parts = items.flat_map(|(_, _, item)| item.parts());
        let mut uses = Vec::new();
        for code in parts.flat_map(|part| vera_types::code_in(db, part)) {
            uses.extend(code.exprs.values().filter_map(|expr| {
                let ExprKind::Local(local) = expr.kind else { return None };
                let (_, range) = vera_hir::locate(db, expr.site)?;
                let Local { slot, site, .. } = &code.locals[local];
                Some(SlotUse { range, slot: slot.clone(), binder: self.binder(*site)? })
            }));
        }
        uses.sort_by_key(|slot| slot.range.start());
        uses.dedup_by_key(|slot| slot.range);
        uses
    }

    /// The slot name of the binding whose written type is at `range`.
    pub(super) fn slot_bound_at(&self, range: TextRange) -> Option<Name> {
        let db = self.db;
        let site = *vera_hir::sites_at(db, self.module, range.start()).first()?;
        let mut locals = vera_types::code_in(db, site.part).flat_map(|code| code.locals.values());
        let is_there =
            |local: &&Local| vera_hir::locate(db, local.site) == Some((self.file(), range));
        locals.find(is_there).map(|local| local.slot.clone())
    }

    /// The slot that `token` is part of.
    pub(super) fn slot_around(&self, token: &SyntaxToken) -> Option<SlotUse> {
        let range = slot_node(token)?.text_range();
        self.slot_uses(range).into_iter().find(|slot| slot.range == range)
    }

    pub(super) fn binder(&self, site: Site) -> Option<BindingNode> {
        let is_invariant = matches!(site.part, Part::Data(_)) && site == site.part.declaration();
        let node = self.node_of(site)?;
        if is_invariant || ast::Type::can_cast(node.kind()) {
            Some(BindingNode(node))
        } else {
            None
        }
    }
}

pub(super) fn slot_node(token: &SyntaxToken) -> Option<SyntaxNode> {
    token.parent_ancestors().find(|node| matches!(node.kind(), K::SlotRef | K::ResultRef))
}

impl BindingNode {
    /// The binding that is declared by the `@` or the outermost type name at `token`.
    pub(super) fn declared_at(token: &SyntaxToken) -> Option<Self> {
        let ty = match token.kind() {
            K::At => token.next_sibling_or_token()?.into_node()?,
            _ => token.parent()?,
        };
        let is_bound = ty.prev_sibling_or_token()?.kind() == K::At && slot_node(token).is_none();
        if is_bound && ast::Type::can_cast(ty.kind()) { Some(Self(ty)) } else { None }
    }

    pub(super) fn node(&self) -> &SyntaxNode {
        &self.0
    }

    pub(super) fn range(&self) -> TextRange {
        let name = name_of(&self.0).filter(|_| self.0.kind() == K::DataDecl);
        name.map_or(self.0.text_range(), |name| name.text_range())
    }

    pub(super) fn location(&self, source: &ParsedFile<'_>) -> Location {
        Location::new(source.db, source.file(), self.range())
    }

    pub(super) fn is_result(&self) -> bool {
        self.0.parent().is_some_and(|parent| parent.kind() == K::ReturnType)
    }

    pub(super) fn is_parameter(&self) -> bool {
        self.0.parent().is_some_and(|it| matches!(it.kind(), K::Signature | K::HandlerClause))
    }

    pub(super) fn let_value(&self) -> Option<SyntaxNode> {
        Some(ast::LetStmt::cast(self.0.parent()?)?.value()?.syntax().clone())
    }

    pub(super) fn label(&self) -> Option<String> {
        label_after(&self.0)
    }

    /// The label, if there is one, and where the binding comes from.
    pub(super) fn description(&self, source: &ParsedFile<'_>) -> String {
        bindings::description(source.db, source.file(), &self.0)
    }

    fn origin(&self, source: &ParsedFile<'_>) -> String {
        bindings::origin(source.db, source.file(), &self.0)
    }
}
