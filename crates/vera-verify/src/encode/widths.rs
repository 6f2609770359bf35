//! Integers that are unbounded: in ghost code, and everywhere in a proof of totality.
//!
//! While an unbounded expression is encoded, it raises no overflow, and no bound of 64 bits is
//! assumed of the values that it makes.

use vera_hir::FunctionId;
use vera_types::core::{ExprId, ExprKind, LocalId, Width};
use vera_types::{Ty, is_ghost, unbounded_parameters};

use super::{Encoder, FactOrigin, Frame, Integers, SymbolicValue};

impl<'db> Encoder<'db> {
    pub(super) fn has_unbounded_integers(&self) -> bool {
        self.context.is_unbounded
            || self.context.ignores_overflow
            || self.purpose.integers() == Integers::Unbounded
    }

    // e, of the width `Checked`:  e with unbounded integers;  assert MIN <= e <= MAX
    /// Runs `encode` for the expression at its own width, whatever that of the one around it.
    pub(super) fn at_width(
        &mut self,
        frame: &mut Frame<'db>,
        id: ExprId,
        encode: impl FnOnce(&mut Self, &mut Frame<'db>) -> SymbolicValue,
    ) -> SymbolicValue {
        let (expr, width) = (&frame.code.exprs[id], frame.code.width(id));
        // A choice makes no value of its own, and the fields that it binds have their bounds.
        let is_choice = matches!(
            expr.kind,
            ExprKind::If { .. } | ExprKind::Match { .. } | ExprKind::Block { .. }
        );
        let is_unbounded = width != Width::Machine && !is_choice;
        let value = self.with_unbounded(is_unbounded, |encoder| encode(encoder, frame));
        if width == Width::Checked {
            self.assert_fits(&value, frame, id);
        }
        value
    }

    /// Checks each unbounded argument whose parameter takes only 64 bits.
    pub(super) fn fit_arguments(
        &mut self,
        frame: &Frame<'db>,
        function: FunctionId,
        written: &[(ExprId, Ty)],
        args: &[SymbolicValue],
    ) {
        for (position, (&(id, _), arg)) in written.iter().zip(args).enumerate() {
            if frame.code.width(id) == Width::Unbounded
                && !unbounded_parameters(self.db, function)[position]
            {
                self.assert_fits(arg, frame, id);
            }
        }
    }

    /// Binds each parameter of the subject to any value that it may be given.
    pub(super) fn parameters_of(
        &mut self,
        function: FunctionId,
        frame: &mut Frame<'db>,
        params: &[LocalId],
    ) -> Vec<SymbolicValue> {
        if !is_ghost(self.db, function) {
            return self.parameters(frame, params);
        }
        let args = self.with_unbounded(true, |encoder| encoder.parameters(frame, params));
        for (arg, &is_unbounded) in args.iter().zip(unbounded_parameters(self.db, function)) {
            if !is_unbounded {
                self.assume_type_as(arg, FactOrigin::Premise);
            }
        }
        args
    }

    fn assert_fits(&mut self, value: &SymbolicValue, frame: &Frame<'db>, id: ExprId) {
        let site = frame.code.exprs[id].site;
        self.with_unbounded(false, |encoder| {
            encoder.assert_in_range(value.term, value.fidelity, site);
        });
    }

    pub(super) fn with_unbounded<T>(
        &mut self,
        is_unbounded: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.context.is_unbounded, is_unbounded);
        let result = work(self);
        self.context.is_unbounded = outer;
        result
    }
}
