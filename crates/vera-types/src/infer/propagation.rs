//! Carries what the context knows about a type down into an expression that is already checked.

use std::sync::Arc;

use vera_hir::hir;

use super::Checker;
use crate::core::{ExprId, ExprKind, Handler, Literal};
use crate::error::{ErrorKind, MismatchContext};
use crate::relate::{INT_LITERAL, fits};
use crate::{FnTy, Ty, data_def};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Array, tuple and constructor literals take the type, with its `Nat` and refinements.
    Declare,
    /// Only unknown types change.
    Fill,
}

impl Checker<'_> {
    /// Checks an expression whose value enters a declared type.
    pub(super) fn check_against(
        &mut self,
        written: hir::ExprId,
        declared: &Ty,
        place: MismatchContext,
    ) -> ExprId {
        let id = self.expr(written, Some(declared));
        self.enter(id, declared, place);
        id
    }

    pub(super) fn enter(&mut self, id: ExprId, declared: &Ty, place: MismatchContext) {
        self.narrow_literal(id, declared);
        if fits(self.db, self.ty(id), declared) {
            self.declare(id, declared);
        } else {
            self.mismatch(id, declared, place);
        }
    }

    pub(super) fn mismatch(&mut self, id: ExprId, expected: &Ty, place: MismatchContext) {
        let (expected, found) = (expected.clone(), self.ty(id).clone());
        self.report_at(id, ErrorKind::Mismatch { place, expected, found });
    }

    /// Makes a `Byte` of an integer literal, or of branches that all are, if that turns out to be
    /// wanted.
    pub(super) fn narrow_literal(&mut self, id: ExprId, wanted: &Ty) {
        if *wanted.unrefined() != Ty::Byte || *self.flexible_ty(id) != INT_LITERAL {
            return;
        }
        let branches = match self.code.exprs[id].kind {
            ExprKind::Literal(Literal::Int(0..=255)) => Vec::new(),
            ExprKind::Literal(Literal::Int(256..)) => {
                self.report_at(id, ErrorKind::LiteralOutOfRange(Ty::Byte));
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
            self.flexible_types.remove(&id);
        }
    }

    pub(super) fn declare(&mut self, id: ExprId, declared: &Ty) {
        self.propagate(id, declared, Mode::Declare);
    }

    pub(super) fn fill(&mut self, id: ExprId, known: &Ty) {
        self.propagate(id, known, Mode::Fill);
    }

    fn propagate(&mut self, id: ExprId, target: &Ty, mode: Mode) {
        let own = self.ty(id);
        let has_unknown = own.has_unknown();
        let may_hold_literals = matches!(own, Ty::Array(_) | Ty::Tuple(_) | Ty::Data(..));
        if *target == Ty::Unknown || !(has_unknown || mode == Mode::Declare && may_hold_literals) {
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
            _ if !has_unknown => return,
            ExprKind::Call { .. } => return self.complete_call(id, target),
            &ExprKind::Index { array, .. } => {
                (filled.clone(), vec![(array, Ty::Array(Arc::new(filled)), Mode::Fill)])
            }
            ExprKind::Handle(handler) => {
                let outcomes = self.outcomes(handler).into_iter();
                (filled, outcomes.map(|outcome| (outcome, target.clone(), Mode::Fill)).collect())
            }
            &ExprKind::Apply { function, .. } => {
                let mut wanted = match self.ty(function).unrefined() {
                    Ty::Fn(signature) => FnTy::clone(signature),
                    _ => return,
                };
                wanted.result = filled.clone();
                (filled, vec![(function, Ty::Fn(Arc::new(wanted)), Mode::Fill)])
            }
            _ => (filled, Vec::new()),
        };
        self.code.exprs[id].ty = ty;
        for (inner, target, mode) in &inner {
            self.propagate(*inner, target, *mode);
        }
        self.widen_to_branches(id, target);
        self.propagate_to_arguments(id);
        self.learn_from_parts(id);
    }

    /// The expressions that give a handler its value.
    fn outcomes(&self, handler: &Handler) -> Vec<ExprId> {
        let clauses = handler.clauses.iter().map(|clause| clause.body);
        let with_values = clauses.filter(|&body| *self.ty(body).unrefined() != Ty::Unit);
        with_values.chain([handler.body]).collect()
    }

    /// The expressions of which one gives this one its value.
    fn branches(&self, id: ExprId) -> Vec<ExprId> {
        match &self.code.exprs[id].kind {
            ExprKind::Block { value, .. } => vec![*value],
            ExprKind::If { then, otherwise, .. } => vec![*then, *otherwise],
            ExprKind::Match { arms, .. } => arms.iter().map(|arm| arm.body).collect(),
            ExprKind::Handle(handler) => self.outcomes(handler),
            _ => Vec::new(),
        }
    }

    /// A literal in a branch may have taken a wider type than the one at which the branches met.
    fn widen_to_branches(&mut self, id: ExprId, target: &Ty) {
        let own = self.ty(id);
        if self.branches(id).into_iter().any(|branch| !fits(self.db, self.ty(branch), own)) {
            self.code.exprs[id].ty = target.unrefined().filled(own);
        }
    }

    /// Passes what is now known of an applied function's parameters on to its arguments.
    fn propagate_to_arguments(&mut self, id: ExprId) {
        let ExprKind::Apply { function, args } = &self.code.exprs[id].kind else { return };
        let Ty::Fn(signature) = self.ty(*function).unrefined() else { return };
        for (arg, param, mode) in declared(args, signature.params.iter().cloned()) {
            self.propagate(arg, &param, mode);
        }
    }

    /// Filling one unknown type of a part may have decided another, if both are one type argument
    /// of a call. The whole then has that type too, and so have the other parts.
    fn learn_from_parts(&mut self, id: ExprId) {
        let own = self.ty(id);
        if !own.has_unknown() {
            return;
        }
        let learned =
            self.types_from_parts(id).iter().fold(own.clone(), |ty, part| ty.filled(part));
        if learned != *own && learned.is_within_limits() {
            self.fill(id, &learned);
        }
    }

    /// What each part of an expression says of the type of the whole.
    fn types_from_parts(&self, id: ExprId) -> Vec<Ty> {
        let types = |parts: &[ExprId]| parts.iter().map(|&part| self.ty(part).clone()).collect();
        match &self.code.exprs[id].kind {
            ExprKind::Array(elements) => {
                let array_of = |&element: &ExprId| Ty::Array(Arc::new(self.ty(element).clone()));
                elements.iter().map(array_of).collect()
            }
            ExprKind::Tuple(parts) => {
                let parts: Vec<Ty> = types(parts);
                vec![Ty::Tuple(parts.into())]
            }
            ExprKind::Construct { data, constructor, fields } => {
                let definition = data_def(self.db, *data);
                let Some(declared) = definition.constructors.get(*constructor as usize) else {
                    return Vec::new();
                };
                let fields: Vec<Ty> = types(fields);
                let args = self.infer_args(definition.type_params.len(), &declared.fields, &fields);
                vec![Ty::Data(*data, args.into())]
            }
            // The last component is an array's element, and a function's result.
            &ExprKind::Index { array: whole, .. } | &ExprKind::Apply { function: whole, .. } => {
                self.ty(whole).unrefined().components().last().cloned().into_iter().collect()
            }
            _ => types(&self.branches(id)),
        }
    }
}

fn declared(exprs: &[ExprId], types: impl Iterator<Item = Ty>) -> Vec<(ExprId, Ty, Mode)> {
    exprs.iter().zip(types).map(|(&expr, ty)| (expr, ty, Mode::Declare)).collect()
}
