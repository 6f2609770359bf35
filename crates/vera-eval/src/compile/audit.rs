//! What is compiled in only for [`Evaluator::auditing`](crate::Evaluator::auditing).

use std::sync::Arc;

use vera_hir::Site;
use vera_types::core::{Callee, ExprId};
use vera_types::{EffectRow, Ty, share_a_cycle};

use super::Compiler;
use crate::program::{Op, Register, WindowOwner};

impl Compiler<'_> {
    pub(super) fn is_audited(&self) -> bool {
        self.program.audit.is_some()
    }

    /// `value` holds the value of the expression.
    pub(super) fn audit_expr(&mut self, id: ExprId, value: Register) {
        if self.is_audited() {
            let expr = self.expr_node(id);
            self.audit(value, &self.ty(&expr.ty), expr.site);
        }
    }

    pub(super) fn audit(&mut self, value: Register, ty: &Ty, site: Site) {
        if self.is_audited() {
            let ty = self.program.types.intern(ty.clone());
            self.emit_at(site, Op::Audit { from: value, ty });
        }
    }

    /// Says that only the effects of `row` may leave the window being compiled.
    pub(super) fn audit_effects(&mut self, row: &EffectRow) {
        if self.is_audited() {
            self.scope.owner = WindowOwner::Function(Arc::new(row.substitute(&self.type_args)));
        }
    }

    /// A tail call hides its caller's row and result type from an audit, so only loops have one.
    pub(super) fn may_replace_frame(&self, callee: &Callee) -> bool {
        if !self.is_audited() {
            return true;
        }
        match (self.body_of, callee) {
            (Some(caller), Callee::Function { function, .. }) => {
                share_a_cycle(self.db, caller, *function)
            }
            _ => false,
        }
    }
}
