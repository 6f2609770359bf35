//! The rule for each kind of expression, or the way to it.

use std::sync::Arc;

use vera_hir::{Node, hir};

use super::Checker;
use crate::core::{Closure, ExprId, ExprKind, Literal, Quantifier};
use crate::error::{ErrorKind, MismatchContext};
use crate::relate::{INT_LITERAL, fits};
use crate::{FnTy, Ty};

impl Checker<'_> {
    /// `expected` guides literals, constructors and holes. The caller tests the result against it.
    pub(super) fn expr(&mut self, id: hir::ExprId, expected: Option<&Ty>) -> ExprId {
        use hir::ExprKind as E;
        let store = self.resolver.store;
        let hir::Expr { node, kind } = &store.exprs[id];
        let node = *node;
        match *kind {
            E::Missing => self.failed(node),
            E::Literal(ref written) => {
                let (literal, ty) = self.literal(node, written, expected);
                self.alloc(node, ExprKind::Literal(literal), ty)
            }
            E::Hole => self.hole(node, expected),
            E::Slot(written, index) => self.slot(node, written, index),
            E::Result(written) => self.result_slot(node, written),
            E::Interpolate(ref parts) => self.interpolation(node, parts),
            E::Not(operand) => self.not(node, operand),
            E::Negate(operand) => self.negate(node, operand),
            E::Binary(op, left, right) => self.binary(node, op, left, right),
            E::Index(array, index) => self.index(node, array, index),
            E::Array(ref elements) => self.array(node, elements, expected),
            E::Nullary(ref name) => self.nullary(node, name, expected),
            E::Call(ref call) => self.call(node, call, expected),
            E::Closure(ref written) => {
                let (closure, ty) = self.closure(node, written);
                self.alloc(node, ExprKind::Closure(closure), ty)
            }
            E::If(condition, then, otherwise) => {
                self.conditional(node, condition, [then, otherwise], expected)
            }
            E::Match(scrutinee, ref arms) => self.matching(node, scrutinee, arms, expected),
            E::Block(ref statements, value) => self.block(node, statements, value, expected),
            E::Assert(condition) => {
                let condition = self.predicate(condition, MismatchContext::Assert);
                self.alloc(node, ExprKind::Assert(condition), Ty::Unit)
            }
            E::Assume(condition) => {
                let condition = self.predicate(condition, MismatchContext::Assume);
                self.alloc(node, ExprKind::Assume(condition), Ty::Unit)
            }
            E::Quantify { universal, index, bound, predicate } => {
                let quantifier = if universal { Quantifier::Forall } else { Quantifier::Exists };
                self.quantify(node, quantifier, index, bound, predicate)
            }
            E::Old(ref effect) => self.state(node, effect, true),
            E::New(ref effect) => self.state(node, effect, false),
            E::Handle(ref handler) => self.handle(node, handler),
        }
    }

    /// Checks expressions only for their own errors.
    pub(super) fn discard(&mut self, exprs: &[hir::ExprId]) {
        for &expr in exprs {
            self.expr(expr, None);
        }
    }

    pub(super) fn literal(
        &mut self,
        node: Node,
        written: &hir::Literal,
        expected: Option<&Ty>,
    ) -> (Literal, Ty) {
        match *written {
            hir::Literal::Int(value) => {
                let is_byte = value >= 0 && expected.is_some_and(|ty| *ty.unrefined() == Ty::Byte);
                let narrow = i64::try_from(value).ok().filter(|&value| !is_byte || value <= 255);
                if narrow.is_none() {
                    let ty = if is_byte { Ty::Byte } else { Ty::Int };
                    self.resolver.report(node, ErrorKind::LiteralOutOfRange(ty));
                }
                (Literal::Int(narrow.unwrap_or(0)), if is_byte { Ty::Byte } else { INT_LITERAL })
            }
            hir::Literal::Float(bits) => (Literal::Float(bits), Ty::Float),
            hir::Literal::Bool(value) => (Literal::Bool(value), Ty::Bool),
            hir::Literal::String(ref text) => (Literal::String(text.clone()), Ty::String),
            hir::Literal::Unit => (Literal::Unit, Ty::Unit),
        }
    }

    fn interpolation(&mut self, node: Node, parts: &[hir::ExprId]) -> ExprId {
        let parts = parts.iter().map(|&part| {
            let part = self.expr(part, None);
            self.fill(part, &Ty::String);
            let ty = self.ty(part);
            if !ty.is_orderable() && !matches!(ty.unrefined(), Ty::Bool | Ty::Never | Ty::Unknown) {
                self.report_at(part, ErrorKind::NotInterpolable(ty.clone()));
            }
            part
        });
        let parts = parts.collect();
        self.alloc(node, ExprKind::Interpolate(parts), Ty::String)
    }

    fn index(&mut self, node: Node, array: hir::ExprId, index: hir::ExprId) -> ExprId {
        let (array, index) = (self.expr(array, None), self.expr(index, None));
        let element = match self.flexible_ty(array).unrefined() {
            Ty::Array(element) => Ty::clone(element),
            Ty::Unknown => Ty::Unknown,
            _ => return self.reject(node, ErrorKind::NotIndexable(self.ty(array).clone())),
        };
        self.enter(index, &Ty::Int, MismatchContext::Index);
        self.alloc(node, ExprKind::Index { array, index }, element)
    }

    fn array(&mut self, node: Node, written: &[hir::ExprId], expected: Option<&Ty>) -> ExprId {
        let mut flexible_ty = Ty::Unknown;
        let mut elements = Vec::with_capacity(written.len());
        for &element in written {
            let element = self.expr(element, None);
            if flexible_ty == Ty::Never && *self.ty(element) != Ty::Unknown {
                flexible_ty = Ty::Unknown;
            }
            if fits(self.db, self.ty(element), &flexible_ty) {
                flexible_ty = flexible_ty.filled(self.flexible_ty(element));
            } else {
                self.mismatch(
                    element,
                    &flexible_ty.with_literals_as(&Ty::Int),
                    MismatchContext::Element,
                );
            }
            elements.push(element);
        }
        let ty = flexible_ty.with_literals_as(&Ty::Int);
        let is_reported = self.resolver.findings.has_errors
            && expected.is_some_and(|it| matches!(it.unrefined(), Ty::Array(each) if **each == ty));
        if ty.is_zero_size(self.db) && !is_reported {
            let error =
                ErrorKind::ZeroSizeElement { container: "Array".into(), element: ty.clone() };
            self.resolver.report(node, error);
        }
        for &element in &elements {
            self.declare(element, &ty);
        }
        self.alloc(node, ExprKind::Array(elements), Ty::Array(Arc::new(flexible_ty)))
    }

    fn closure(&mut self, node: Node, written: &hir::Closure) -> (Closure, Ty) {
        let binders: Vec<_> =
            written.params.iter().map(|&param| self.resolver.binder(param)).collect();
        let (result, effects) =
            (self.resolver.ty(written.result), self.resolver.row(&written.effects));
        let params = binders.iter().map(|binder| binder.ty.clone()).collect();
        let ty = FnTy { params, result: result.clone(), effects: effects.clone() };
        let (params, body) = self.in_closure(node, &effects, |checker| {
            checker.scoped(|checker| {
                let params = binders.into_iter().map(|binder| checker.bind(binder)).collect();
                (params, checker.check_against(written.body, &result, MismatchContext::ClosureBody))
            })
        });
        (Closure { params, result, effects, body }, Ty::Fn(Arc::new(ty)))
    }

    fn quantify(
        &mut self,
        node: Node,
        quantifier: Quantifier,
        index: hir::TypeId,
        bound: hir::ExprId,
        predicate: hir::ExprId,
    ) -> ExprId {
        let store = self.resolver.store;
        let index_ty = self.resolver.ty(index);
        if !index_ty.is_integer() && index_ty != Ty::Unknown {
            self.resolver.report(store.types[index].node, ErrorKind::BadQuantifierIndex(index_ty));
        }
        let bound = self.check_against(bound, &Ty::Int, MismatchContext::QuantifierBound);
        let hir::Expr { node: function, kind: hir::ExprKind::Closure(written) } =
            &store.exprs[predicate]
        else {
            return self.failed(node);
        };
        let (closure, _) = self.closure(*function, written);
        let (&[index], &[param]) = (&closure.params[..], &written.params[..]) else {
            return self.reject(*function, ErrorKind::BadQuantifierArity(closure.params.len()));
        };
        let param_ty = &self.code.locals[index].ty;
        if !matches!(param_ty, Ty::Int | Ty::Nat | Ty::Unknown) {
            self.resolver
                .report(store.types[param].node, ErrorKind::BadQuantifierParam(param_ty.clone()));
        }
        if !matches!(closure.result.unrefined(), Ty::Bool | Ty::Unknown) {
            let error = ErrorKind::BadQuantifierResult(closure.result.clone());
            self.resolver.report(store.types[written.result].node, error);
        }
        // In a predicate, the closure has already answered for what it performs.
        if !self.effects.is_predicate() {
            let name = if quantifier == Quantifier::Forall { "forall" } else { "exists" };
            self.perform_call(node, &name.into(), &closure.effects);
        }
        let Closure { body, result, .. } = closure;
        self.alloc(node, ExprKind::Quantify { quantifier, bound, index, body, result }, Ty::Bool)
    }
}
