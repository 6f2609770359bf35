//! Expressions of ghost code whose integers may exceed 64 bits.

use vera_hir::FunctionId;
use vera_types::core::{ArithmeticOp, Callee, Domain, ExprId, ExprKind, Width};
use vera_types::{Builtin, Ty, unbounded_parameters};

use super::Compiler;
use crate::program::{Op, Register, UnboundedOp};

impl Compiler<'_> {
    /// Computes an expression whose width is not the machine's, and brings it to 64 bits if the
    /// place where it goes needs that.
    pub(super) fn compute_unbounded(&mut self, id: ExprId, to: Register) {
        let kind = &self.expr_node(id).kind;
        match operator(kind) {
            Some(op) => {
                let types = match kind {
                    ExprKind::Call { args, .. } => args.iter().map(|(_, ty)| self.ty(ty)).collect(),
                    _ => Vec::new(),
                };
                let (args, count) = self.arguments(&kind.children(), &types);
                self.emit(Op::Unbounded { op, to, args, count });
            }
            None => self.compute(id, to),
        }
        let op = match self.code.width(id) {
            Width::Machine | Width::Unbounded => return,
            Width::Checked => UnboundedOp::Fit,
            Width::Saturated => UnboundedOp::Saturate,
        };
        self.emit(Op::Unbounded { op, to, args: to, count: 1 });
    }

    /// Whether the value goes on just as it is computed.
    pub(super) fn keeps_its_width(&self, id: ExprId) -> bool {
        matches!(self.code.width(id), Width::Machine | Width::Unbounded)
    }

    /// Checks each unbounded argument whose parameter takes only 64 bits.
    pub(super) fn fit_arguments(
        &mut self,
        function: FunctionId,
        args: &[(ExprId, Ty)],
        first: Register,
    ) {
        for (position, (register, &(arg, _))) in (first..).zip(args).enumerate() {
            if self.code.width(arg) == Width::Unbounded
                && !unbounded_parameters(self.db, function)[position]
            {
                let check =
                    Op::Unbounded { op: UnboundedOp::Fit, to: register, args: register, count: 1 };
                self.emit_at(self.expr_node(arg).site, check);
            }
        }
    }
}

/// `None` for an expression that only passes a value on.
fn operator(kind: &ExprKind) -> Option<UnboundedOp> {
    Some(match kind {
        ExprKind::Arithmetic { op: ArithmeticOp::Subtract, domain: Domain::Nat, .. } => {
            UnboundedOp::NatSubtract
        }
        ExprKind::Arithmetic { op, .. } => UnboundedOp::Arithmetic(*op),
        ExprKind::Negate(_) => UnboundedOp::Negate,
        ExprKind::Call { callee: Callee::Builtin(builtin), .. } => match builtin {
            Builtin::Abs => UnboundedOp::Abs,
            Builtin::Max => UnboundedOp::Max,
            Builtin::Min => UnboundedOp::Min,
            Builtin::NatToInt => UnboundedOp::Identity,
            _ => return None,
        },
        _ => return None,
    })
}
