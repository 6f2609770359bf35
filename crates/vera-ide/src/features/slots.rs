//! Which binding each `@T.n` means, as the checker resolved it, and how to name that binding.

use std::ops::Range;

use vera_diagnostics::Location;
use vera_diagnostics::text::{shortened, spelled_out};
use vera_hir::{Part, Site};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken, TextRange, TextSize};
use vera_types::core::ExprKind;

use super::parsed::{ParsedFile, name_of};

/// A label is cut after this many characters.
const MAX_LABEL_CHARS: usize = 32;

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

pub(super) struct SlotUse {
    pub range: TextRange,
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
        .map(|SlotUse { range, binder }| InlayHint {
            offset: range.end().into(),
            label: binder.label().unwrap_or_else(|| binder.origin(source)),
            binding: binder.location(source),
        })
        .collect()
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
                Some(SlotUse { range, binder: self.binder(code.locals[local].site)? })
            }));
        }
        uses.sort_by_key(|slot| slot.range.start());
        uses.dedup_by_key(|slot| slot.range);
        uses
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
        match self.label() {
            Some(label) => format!("{label}: {}", self.origin(source)),
            None => self.origin(source),
        }
    }

    fn origin(&self, source: &ParsedFile<'_>) -> String {
        let Some(parent) = self.0.parent() else { return String::new() };
        let owner = parent.parent();
        let line = || self.location(source).start.line;
        let name =
            |node: &SyntaxNode| name_of(node).map(|it| it.text().to_owned()).unwrap_or_default();
        // The position of a node among its siblings, counting from 1.
        let place = |node: &SyntaxNode| {
            std::iter::successors(Some(node.clone()), SyntaxNode::prev_sibling).count()
        };
        match (parent.kind(), &owner) {
            (K::Signature, Some(owner)) if owner.kind() == K::FnDecl => {
                format!("param {}", place(&self.0))
            }
            (K::Signature, Some(owner))
                if owner.parent().is_some_and(|it| it.kind() == K::QuantifierExpr) =>
            {
                format!("index, line {}", line())
            }
            (K::Signature, _) => format!("closure param {}, line {}", place(&self.0), line()),
            (K::ReturnType, _) => "the result".to_owned(),
            (K::LetStmt, _) => format!("let, line {}", line()),
            (K::DestructureStmt, _) => format!("let field {}, line {}", place(&self.0), line()),
            (K::BindingPattern, Some(owner)) if owner.kind() == K::ConstructorPattern => {
                format!("{} field {}, line {}", name(owner), place(&parent), line())
            }
            (K::BindingPattern, _) => format!("match, line {}", line()),
            (K::HandlerState, _) => format!("handler state, line {}", line()),
            (K::HandlerClause, _) => format!("{} param {}", name(&parent), place(&self.0)),
            (K::RefinementType, _) => "refined value".to_owned(),
            _ => "checked value".to_owned(),
        }
    }
}

/// The words of the `/* label */` that follows a written type.
pub(super) fn label_after(ty: &SyntaxNode) -> Option<String> {
    let mut following =
        std::iter::successors(ty.last_token()?.next_token(), SyntaxToken::next_token);
    let comment = following.find(|token| token.kind() != K::Whitespace)?;
    let text = comment.text().strip_prefix("/*")?.strip_suffix("*/")?;
    let label = shortened(text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_LABEL_CHARS);
    Some(spelled_out(&label)).filter(|label| !label.is_empty())
}
