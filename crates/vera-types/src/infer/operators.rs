//! Unary and binary operators.

use vera_hir::Node;
use vera_hir::hir::{self, BinaryOp};

use super::Checker;
use crate::core::{ArithmeticOp, CompareOp, Domain, ExprId, ExprKind, LogicOp};
use crate::error::{ErrorKind, MismatchContext};
use crate::relate::{INT_LITERAL, fits};
use crate::{Ability, Ty};

impl Checker<'_> {
    pub(super) fn not(&mut self, node: Node, operand: hir::ExprId) -> ExprId {
        let operand = self.expr(operand, None);
        self.boolean_operand(node, operand, MismatchContext::NotOperand);
        self.alloc(node, ExprKind::Not(operand), Ty::Bool)
    }

    pub(super) fn negate(&mut self, node: Node, operand: hir::ExprId) -> ExprId {
        let operand = self.expr(operand, None);
        let ty = match self.flexible_ty(operand).unrefined() {
            Ty::Int | Ty::Nat => Ty::Int,
            ty if matches!(ty, Ty::Float | Ty::Unknown) || *ty == INT_LITERAL => ty.clone(),
            _ => return self.reject(node, ErrorKind::NotNegatable(self.ty(operand).clone())),
        };
        self.alloc(node, ExprKind::Negate(operand), ty)
    }

    pub(super) fn binary(
        &mut self,
        node: Node,
        op: BinaryOp,
        left: hir::ExprId,
        right: hir::ExprId,
    ) -> ExprId {
        let operands = [self.expr(left, None), self.expr(right, None)];
        match op {
            BinaryOp::Add => self.arithmetic(node, op, ArithmeticOp::Add, operands),
            BinaryOp::Subtract => self.arithmetic(node, op, ArithmeticOp::Subtract, operands),
            BinaryOp::Multiply => self.arithmetic(node, op, ArithmeticOp::Multiply, operands),
            BinaryOp::Divide => self.arithmetic(node, op, ArithmeticOp::Divide, operands),
            BinaryOp::Remainder => self.arithmetic(node, op, ArithmeticOp::Remainder, operands),
            BinaryOp::Equal => self.compare(node, op, CompareOp::Equal, operands),
            BinaryOp::NotEqual => self.compare(node, op, CompareOp::NotEqual, operands),
            BinaryOp::Less => self.compare(node, op, CompareOp::Less, operands),
            BinaryOp::LessOrEqual => self.compare(node, op, CompareOp::LessOrEqual, operands),
            BinaryOp::Greater => self.compare(node, op, CompareOp::Greater, operands),
            BinaryOp::GreaterOrEqual => self.compare(node, op, CompareOp::GreaterOrEqual, operands),
            BinaryOp::And => self.logic(node, op, LogicOp::And, operands),
            BinaryOp::Or => self.logic(node, op, LogicOp::Or, operands),
            BinaryOp::Implies => self.logic(node, op, LogicOp::Implies, operands),
        }
    }

    fn arithmetic(
        &mut self,
        node: Node,
        written: BinaryOp,
        op: ArithmeticOp,
        [left, right]: [ExprId; 2],
    ) -> ExprId {
        let (left_ty, right_ty) = (self.ty(left).clone(), self.ty(right).clone());
        let is_number = |ty: &Ty| matches!(ty, Ty::Int | Ty::Nat | Ty::Float);
        let (domain, ty) = match (left_ty.unrefined(), right_ty.unrefined()) {
            (Ty::Unknown, _) | (_, Ty::Unknown) if self.resolver.findings.has_errors => {
                return self.failed(node);
            }
            (Ty::Nat, Ty::Nat) => (Domain::Nat, Ty::Nat),
            (Ty::Int | Ty::Nat, Ty::Int | Ty::Nat) => {
                let is_literal = *self.flexible_ty(left) == INT_LITERAL
                    && *self.flexible_ty(right) == INT_LITERAL;
                (Domain::Int, if is_literal { INT_LITERAL } else { Ty::Int })
            }
            (Ty::Float, Ty::Float | Ty::Unknown) | (Ty::Unknown, Ty::Float) => {
                (Domain::Float, Ty::Float)
            }
            (Ty::Int | Ty::Nat, Ty::Unknown) | (Ty::Unknown, Ty::Int | Ty::Nat) => {
                (Domain::Int, Ty::Int)
            }
            (Ty::Unknown, Ty::Unknown) => (Domain::Int, Ty::Unknown),
            (one, other) if is_number(one) && is_number(other) => {
                return self.reject(node, ErrorKind::MixedNumbers(written, left_ty, right_ty));
            }
            _ => return self.reject(node, ErrorKind::NotNumeric(written, left_ty, right_ty)),
        };
        let operand = if domain == Domain::Float { Ty::Float } else { Ty::Int };
        if ty != Ty::Unknown {
            self.fill(left, &operand);
            self.fill(right, &operand);
        }
        self.alloc(node, ExprKind::Arithmetic { op, domain, left, right }, ty)
    }

    fn compare(
        &mut self,
        node: Node,
        written: BinaryOp,
        op: CompareOp,
        [left, right]: [ExprId; 2],
    ) -> ExprId {
        if self.refines_byte {
            self.narrow_literal(left, &self.ty(right).clone());
            self.narrow_literal(right, &self.ty(left).clone());
        }
        let (left_ty, right_ty) = (self.ty(left).clone(), self.ty(right).clone());
        let is_equality = matches!(op, CompareOp::Equal | CompareOp::NotEqual);
        let is_orderable = |ty: &Ty| ty.is_orderable() || *ty == Ty::Unknown;
        let error = if !(is_equality || is_orderable(&left_ty) && is_orderable(&right_ty)) {
            Some(ErrorKind::NotOrderable(written, left_ty.clone(), right_ty.clone()))
        } else if !(fits(self.db, &left_ty, &right_ty) || fits(self.db, &right_ty, &left_ty))
            || self.neither_is_known(&left_ty, &right_ty)
        {
            Some(ErrorKind::Incomparable(left_ty.clone(), right_ty.clone()))
        } else if is_equality {
            let types = [left_ty.filled(&right_ty), right_ty.filled(&left_ty)];
            let lacking = types.into_iter().find(|ty| self.operand_lacks(Ability::Eq, ty));
            lacking.map(|ty| ErrorKind::OperandLacks(Ability::Eq, ty))
        } else {
            None
        };
        match error {
            Some(error) => self.resolver.report(node, error),
            None => {
                self.fill(left, &right_ty);
                self.fill(right, &left_ty);
            }
        }
        self.alloc(node, ExprKind::Compare { op, left, right }, Ty::Bool)
    }

    /// One side of an equality must have a whole type: `None == None` does not say what it
    /// compares.
    pub(super) fn neither_is_known(&self, left: &Ty, right: &Ty) -> bool {
        !self.resolver.findings.has_errors
            && [left, right].iter().all(|ty| matches!(ty, Ty::Data(..)) && ty.has_unknown())
    }

    fn logic(
        &mut self,
        node: Node,
        written: BinaryOp,
        op: LogicOp,
        [left, right]: [ExprId; 2],
    ) -> ExprId {
        self.boolean_operand(node, left, MismatchContext::LeftOperand(written));
        self.boolean_operand(node, right, MismatchContext::RightOperand(written));
        self.alloc(node, ExprKind::Logic { op, left, right }, Ty::Bool)
    }

    /// A mismatch is shown at the whole operation.
    fn boolean_operand(&mut self, operation: Node, operand: ExprId, place: MismatchContext) {
        if fits(self.db, self.ty(operand), &Ty::Bool) {
            self.fill(operand, &Ty::Bool);
        } else {
            let found = self.ty(operand).clone();
            self.resolver
                .report(operation, ErrorKind::Mismatch { place, expected: Ty::Bool, found });
        }
    }
}
