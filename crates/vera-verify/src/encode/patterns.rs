//! Tests a value against a pattern, and binds its parts.

use vera_types::Ty;
use vera_types::core::{Code, CompareOp, ExprId, ExprKind, Pat, PatId};

use super::{Encoder, Frame, SymbolicValue, lowest_fidelity};
use crate::obligation::Fidelity;
use crate::terms::TRUE;

/// Whether the pattern compares the value, or a part of it, with a literal.
pub(super) fn has_literal(code: &Code, pattern: PatId) -> bool {
    match &code.pats[pattern] {
        Pat::Wildcard | Pat::Bind(_) => false,
        Pat::Literal(_) => true,
        Pat::Tuple(fields) | Pat::Constructor { fields, .. } => {
            fields.iter().any(|&field| has_literal(code, field))
        }
    }
}

impl<'db> Encoder<'db> {
    /// Whether `value` matches.
    pub(super) fn test(
        &mut self,
        frame: &Frame<'db>,
        pattern: PatId,
        value: &SymbolicValue,
    ) -> SymbolicValue {
        let (constructor, patterns) = match &frame.code.pats[pattern] {
            Pat::Wildcard | Pat::Bind(_) => {
                return SymbolicValue::new(TRUE, Ty::Bool, Fidelity::Core);
            }
            Pat::Literal(literal) => {
                let literal = self.literal(literal, &value.ty);
                return self.compare(CompareOp::Equal, value.clone(), literal);
            }
            Pat::Tuple(fields) => (0, fields),
            Pat::Constructor { constructor, fields, .. } => (*constructor, fields),
        };
        let fields = self.fields(value, constructor);
        if fields.len() != patterns.len() || matches!(value.ty, Ty::Unknown | Ty::Never) {
            return self.havoc(&Ty::Bool);
        }
        let mut tests = vec![SymbolicValue::new(
            self.is_constructor(value, constructor),
            Ty::Bool,
            lowest_fidelity(&fields),
        )];
        for (&pattern, field) in patterns.iter().zip(&fields) {
            tests.push(self.test(frame, pattern, field));
        }
        SymbolicValue::new(
            self.terms.all(tests.iter().map(|test| test.term)),
            Ty::Bool,
            lowest_fidelity(&tests),
        )
    }

    /// Binds the parts of `value`, which matches and is the value of `whole`.
    pub(super) fn bind(
        &mut self,
        frame: &mut Frame<'db>,
        pattern: PatId,
        value: SymbolicValue,
        whole: ExprId,
    ) {
        let raised = self.output.checks.len();
        self.bind_part(frame, pattern, value, whole);
        for check in &mut self.output.checks[raised..] {
            check.trap_site = frame.code.exprs[whole].site;
        }
    }

    /// `written` is the smallest expression that holds the value.
    fn bind_part(
        &mut self,
        frame: &mut Frame<'db>,
        pattern: PatId,
        value: SymbolicValue,
        written: ExprId,
    ) {
        let expr = &frame.code.exprs[written];
        let (constructor, patterns) = match &frame.code.pats[pattern] {
            Pat::Wildcard | Pat::Literal(_) => return,
            Pat::Bind(local) => {
                let value = self.narrow(value, &frame.local_ty(*local), expr.site);
                frame.locals.insert(*local, value);
                return;
            }
            Pat::Tuple(fields) => (0, fields),
            Pat::Constructor { constructor, fields, .. } => (*constructor, fields),
        };
        let mut fields = self.fields(&value, constructor);
        fields.resize_with(patterns.len(), || self.havoc(&Ty::Unknown));
        self.learn_size(&value, &fields);
        let parts = match &expr.kind {
            ExprKind::Tuple(parts) => &parts[..],
            ExprKind::Construct { constructor: built, fields, .. } if *built == constructor => {
                fields
            }
            _ => &[],
        };
        for (position, (&pattern, field)) in patterns.iter().zip(fields).enumerate() {
            self.assume_type(&field);
            self.bind_part(frame, pattern, field, parts.get(position).copied().unwrap_or(written));
        }
    }
}
