//! Carries what the context knows about a type down into an expression that is already checked.

use std::sync::Arc;

use vera_hir::hir;

use super::Checker;
use crate::Ty;
use crate::core::{ExprId, ExprKind, Literal};
use crate::error::{Place, Problem};
use crate::relate::{LITERAL, fits};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Array, tuple and constructor literals take the type, with its `Nat` and refinements.
    Declare,
    /// Only gaps change.
    Fill,
}

impl Checker<'_> {
    /// Checks an expression whose value enters a declared type.
    pub(super) fn entering(&mut self, written: hir::ExprId, declared: &Ty, place: Place) -> ExprId {
        let id = self.expr(written, Some(declared));
        self.enter(id, declared, place);
        id
    }

    pub(super) fn enter(&mut self, id: ExprId, declared: &Ty, place: Place) {
        self.narrow_literal(id, declared);
        if fits(self.db, self.ty(id), declared) {
            self.declare(id, declared);
        } else {
            self.mismatch(id, declared, place);
        }
    }

    pub(super) fn mismatch(&mut self, id: ExprId, expected: &Ty, place: Place) {
        let (expected, found) = (expected.clone(), self.ty(id).clone());
        self.report_at(id, Problem::Mismatch { place, expected, found });
    }

    /// Makes a `Byte` of an integer literal, or of branches that all are, if that turns out to be
    /// wanted.
    pub(super) fn narrow_literal(&mut self, id: ExprId, wanted: &Ty) {
        if *wanted.unrefined() != Ty::Byte || *self.shape(id) != LITERAL {
            return;
        }
        let branches = match self.code.exprs[id].kind {
            ExprKind::Literal(Literal::Int(0..=255)) => Vec::new(),
            ExprKind::Literal(Literal::Int(256..)) => {
                self.report_at(id, Problem::LiteralOutOfRange(Ty::Byte));
                Vec::new()
            }
            ExprKind::Block { value, .. } => vec![value],
            ExprKind::If { then, otherwise, .. } => vec![then, otherwise],
            ExprKind::Match { ref arms, .. } => arms.iter().map(|arm| arm.body).collect(),
            _ => return,
        };
        for &branch in &branches {
            self.narrow_literal(branch, wanted);
        }
        if branches.iter().all(|&branch| fits(self.db, self.ty(branch), &Ty::Byte)) {
            self.code.exprs[id].ty = Ty::Byte;
            self.shapes.remove(&id);
        }
    }

    pub(super) fn declare(&mut self, id: ExprId, declared: &Ty) {
        self.settle(id, declared, Mode::Declare);
    }

    pub(super) fn fill(&mut self, id: ExprId, known: &Ty) {
        self.settle(id, known, Mode::Fill);
    }

    fn settle(&mut self, id: ExprId, target: &Ty, mode: Mode) {
        let own = self.ty(id);
        let has_gaps = own.has_gaps();
        let may_hold_literals = matches!(own, Ty::Array(_) | Ty::Tuple(_) | Ty::Data(..));
        if *target == Ty::Unknown || !(has_gaps || mode == Mode::Declare && may_hold_literals) {
            return;
        }
        // An array or a constructor has already given its own type to what it holds.
        let kind = &self.code.exprs[id].kind;
        let has_declared = matches!(kind, ExprKind::Array(_) | ExprKind::Construct { .. });
        if (has_declared || mode == Mode::Fill) && own == target.unrefined() {
            return;
        }
        let filled = own.filled(target);
        let taken = match mode {
            Mode::Declare if own.same_head(target.unrefined()) => target.unrefined().filled(own),
            Mode::Declare | Mode::Fill => filled.clone(),
        };
        let (ty, inner): (Ty, Vec<(ExprId, Ty, Mode)>) = match &self.code.exprs[id].kind {
            &ExprKind::Block { value, .. } => (filled, vec![(value, target.clone(), mode)]),
            &ExprKind::If { then, otherwise, .. } => {
                (filled, [then, otherwise].map(|branch| (branch, target.clone(), mode)).into())
            }
            ExprKind::Match { arms, .. } => {
                (filled, arms.iter().map(|arm| (arm.body, target.clone(), mode)).collect())
            }
            ExprKind::Array(elements) => {
                let element = taken.components().cycle().cloned();
                let inner = declared(elements, element);
                (taken, inner)
            }
            ExprKind::Tuple(parts) => {
                let inner = declared(parts, taken.components().cloned());
                (taken, inner)
            }
            ExprKind::Construct { constructor, fields, .. } => {
                let inner = declared(fields, taken.field_types(self.db, *constructor).into_iter());
                (taken, inner)
            }
            _ if !has_gaps => return,
            ExprKind::Call { .. } => return self.complete_call(id, target),
            &ExprKind::Index { array, .. } => {
                (filled.clone(), vec![(array, Ty::Array(Arc::new(filled)), Mode::Fill)])
            }
            ExprKind::Handle(handler) => (filled, vec![(handler.body, target.clone(), Mode::Fill)]),
            _ => (filled, Vec::new()),
        };
        self.code.exprs[id].ty = ty;
        for (inner, target, mode) in &inner {
            self.settle(*inner, target, *mode);
        }
        // A literal in a branch may have taken a wider type than the one at which the branches met.
        let kind = &self.code.exprs[id].kind;
        if matches!(kind, ExprKind::Block { .. } | ExprKind::If { .. } | ExprKind::Match { .. })
            && inner.iter().any(|(branch, ..)| !fits(self.db, self.ty(*branch), self.ty(id)))
        {
            self.code.exprs[id].ty = target.unrefined().filled(self.ty(id));
        }
    }
}

fn declared(exprs: &[ExprId], types: impl Iterator<Item = Ty>) -> Vec<(ExprId, Ty, Mode)> {
    exprs.iter().zip(types).map(|(&expr, ty)| (expr, ty, Mode::Declare)).collect()
}
