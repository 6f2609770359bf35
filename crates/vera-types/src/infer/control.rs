//! Blocks, `if` and `match`, and the type at which branches meet.

use vera_hir::{Node, hir};

use super::Checker;
use crate::Ty;
use crate::core::{Arm, ExprId, ExprKind, Literal, Pat, Statement};
use crate::error::{ErrorKind, MismatchContext};
use crate::relate::fits;

impl Checker<'_> {
    pub(super) fn block(
        &mut self,
        node: Node,
        statements: &[hir::Statement],
        value: hir::ExprId,
        expected: Option<&Ty>,
    ) -> ExprId {
        let (statements, value) = self.scoped(|checker| {
            let statements = statements.iter().map(|each| checker.statement(each)).collect();
            (statements, checker.expr(value, expected))
        });
        self.alloc(node, ExprKind::Block { statements, value }, self.flexible_ty(value).clone())
    }

    fn statement(&mut self, statement: &hir::Statement) -> Statement {
        match *statement {
            hir::Statement::Let(written, value) => {
                let binder = self.resolver.binder(written);
                let value = self.check_against(value, &binder.ty, MismatchContext::Let);
                if binder.ty.is_zero_size(self.db) {
                    self.report_at(value, ErrorKind::ZeroSizeLet(binder.ty.clone()));
                }
                let local = self.bind(binder);
                self.let_values.insert(local, value);
                Statement::Let { pattern: self.code.pats.alloc(Pat::Bind(local)), value }
            }
            hir::Statement::Destructure { node, ref name, ref bindings, value } => {
                let value = self.expr(value, None);
                Statement::Let { pattern: self.destructure(node, name, bindings, value), value }
            }
            hir::Statement::Discard(value) => Statement::Discard(self.expr(value, None)),
        }
    }

    pub(super) fn conditional(
        &mut self,
        node: Node,
        condition: hir::ExprId,
        branches: [hir::ExprId; 2],
        expected: Option<&Ty>,
    ) -> ExprId {
        let condition = self.check_against(condition, &Ty::Bool, MismatchContext::Condition);
        let [then, otherwise] = branches.map(|branch| self.expr(branch, expected));
        self.follow_sibling(then, otherwise);
        self.follow_sibling(otherwise, then);
        let flexible_ty =
            self.join(self.flexible_ty(otherwise), self.flexible_ty(then)).unwrap_or_else(|| {
                let (expected, found) = (self.ty(then).clone(), self.ty(otherwise).clone());
                let place = MismatchContext::ElseBranch;
                self.resolver
                    .report(node, ErrorKind::Mismatch { place, expected: expected.clone(), found });
                expected
            });
        let flexible_ty = self.meet(flexible_ty, &[then, otherwise]);
        self.alloc(node, ExprKind::If { condition, then, otherwise }, flexible_ty)
    }

    /// A constructor without fields, such as `None`, gives up a generic type that it took from the
    /// context for that of the other branch. The mismatch is then reported at the whole `if`.
    fn follow_sibling(&mut self, branch: ExprId, sibling: ExprId) {
        let (own, other) = (&self.code.exprs[branch], self.ty(sibling));
        if matches!(&own.kind, ExprKind::Construct { fields, .. } if fields.is_empty())
            && own.ty.is_generic()
            && own.ty.same_head(other)
            && !fits(self.db, other, &own.ty)
        {
            self.code.exprs[branch].ty = other.clone();
        }
    }

    pub(super) fn matching(
        &mut self,
        node: Node,
        scrutinee: hir::ExprId,
        written: &[(hir::PatId, hir::ExprId)],
        expected: Option<&Ty>,
    ) -> ExprId {
        let scrutinee = self.expr(scrutinee, None);
        let mut flexible_ty = Ty::Unknown;
        let mut arms = Vec::with_capacity(written.len());
        // An unknown type in code without errors is a type that the patterns are about to decide.
        let mut patterns_are_valid =
            *self.ty(scrutinee) != Ty::Unknown || !self.resolver.findings.has_errors;
        for &(pattern, body) in written {
            let arm = self.scoped(|checker| {
                let (pattern, is_valid) = checker.arm_pattern(pattern, scrutinee);
                patterns_are_valid &= is_valid;
                Arm { pattern, body: checker.expr(body, expected) }
            });
            match self.join(&flexible_ty, self.flexible_ty(arm.body)) {
                Some(joined) => flexible_ty = joined,
                None => self.mismatch(
                    arm.body,
                    &flexible_ty.with_literals_as(&Ty::Int),
                    MismatchContext::Arm,
                ),
            }
            arms.push(arm);
        }
        let pats = &self.resolver.store.pats;
        let patterns = written.iter().map(|&(pattern, _)| &pats[pattern]);
        let can_fail =
            |each: &&hir::Pat| !matches!(each.kind, hir::PatKind::Wildcard | hir::PatKind::Bind(_));
        // Those after the first pattern that matches everything.
        let patterns = patterns.skip_while(can_fail).skip(1);
        for unreachable in patterns {
            self.resolver.report(unreachable.node, ErrorKind::UnreachableArm);
        }
        if patterns_are_valid {
            self.check_exhaustive(node, scrutinee, &arms);
        }
        let bodies: Vec<ExprId> = arms.iter().map(|arm| arm.body).collect();
        let flexible_ty = self.meet(flexible_ty, &bodies);
        self.alloc(node, ExprKind::Match { scrutinee, arms }, flexible_ty)
    }

    /// A type that both fit: `preferred`, where either would do.
    pub(super) fn join(&self, preferred: &Ty, other: &Ty) -> Option<Ty> {
        if *preferred == Ty::Unknown && *other == Ty::Never {
            Some(Ty::Never)
        } else if *preferred == Ty::Never {
            Some(other.clone())
        } else if fits(self.db, other, preferred) {
            Some(preferred.filled(other))
        } else {
            fits(self.db, preferred, other).then(|| other.filled(preferred))
        }
    }

    /// Fills the unknown types of the branches from their joined type, and gives the type of the
    /// whole.
    fn meet(&mut self, flexible_ty: Ty, branches: &[ExprId]) -> Ty {
        let ty = flexible_ty.with_literals_as(&Ty::Int);
        for &branch in branches {
            self.fill(branch, &ty);
        }
        let is_nat = *flexible_ty.unrefined() == Ty::Nat;
        if is_nat && branches.iter().any(|&branch| self.looks_negative(branch)) {
            return Ty::Int;
        }
        flexible_ty
    }

    /// The reference's test, by form alone. It only picks a type and proves nothing: `0 - 1`
    /// does not look negative.
    pub(super) fn looks_negative(&self, id: ExprId) -> bool {
        if *self.ty(id).unrefined() != Ty::Int {
            return false;
        }
        match self.code.exprs[id].kind {
            ExprKind::Literal(Literal::Int(value)) => value < 0,
            ExprKind::Arithmetic { left, right, .. }
            | ExprKind::If { then: left, otherwise: right, .. } => {
                self.looks_negative(left) || self.looks_negative(right)
            }
            ExprKind::Block { value, .. } => self.looks_negative(value),
            ExprKind::Match { ref arms, .. } => {
                arms.iter().any(|arm| self.looks_negative(arm.body))
            }
            _ => true,
        }
    }
}
