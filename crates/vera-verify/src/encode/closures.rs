//! Closures, checked where they are written and unfolded where they are applied.

use std::rc::Rc;
use std::sync::Arc;

use vera_types::core::{Closure, ExprId};
use vera_types::{FnTy, Ty};

use super::symbols::Uninterpreted;
use super::{Encoder, FactOrigin, Frame, Mode, SymbolicValue, lowest_fidelity};
use crate::obligation::Fidelity;

/// A pure closure, with the slots that it captured.
#[derive(Clone)]
pub(super) struct KnownClosure<'db> {
    pub(super) closure: &'db Closure,
    pub(super) frame: Rc<Frame<'db>>,
}

impl<'db> Encoder<'db> {
    pub(super) fn closure(
        &mut self,
        frame: &mut Frame<'db>,
        closure: &'db Closure,
    ) -> SymbolicValue {
        let params: Vec<Ty> = closure.params.iter().map(|&param| frame.local_ty(param)).collect();
        let result = frame.ty(&closure.result);
        let effects = closure.effects.substitute(&frame.type_args);
        if self.context.mode == Mode::Assert {
            self.in_isolation(|encoder| {
                encoder.path.cells = encoder.cells_of(&effects);
                for (&param, ty) in closure.params.iter().zip(&params) {
                    frame.locals.insert(param, encoder.fresh_value(ty, Fidelity::Core));
                }
                let value = encoder.eval(frame, closure.body);
                encoder.assert_result(value, &result, frame.code.exprs[closure.body].site);
            });
        }
        let pure = effects.is_pure();
        let ty = Ty::Fn(Arc::new(FnTy { params, result, effects }));
        let value = self.fresh_value(&ty, Fidelity::Modelled);
        if pure {
            self.closures
                .insert(value.term, KnownClosure { closure, frame: Rc::new(frame.clone()) });
        }
        value
    }

    pub(super) fn application(
        &mut self,
        frame: &mut Frame<'db>,
        function: ExprId,
        args: &[ExprId],
        ty: &Ty,
    ) -> SymbolicValue {
        let function = self.eval(frame, function);
        let mut params = match function.ty.unrefined() {
            Ty::Fn(signature) => signature.params.clone(),
            _ => Vec::new(),
        };
        params.resize(args.len(), Ty::Unknown);
        let args = self.arguments(frame, args.iter().copied().zip(params));
        self.apply(&function, &args, ty)
    }

    /// Applies a function to arguments that have its parameter types.
    // Effectful f:  as a call of its row;  fresh T
    // Pure f:  r = apply(f, a);  assume r : T;  if the body b of f is in sight, assume r == b(a)
    pub(super) fn apply(
        &mut self,
        function: &SymbolicValue,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> SymbolicValue {
        let Ty::Fn(signature) = function.ty.unrefined() else {
            self.perform_anything();
            return self.havoc(ty);
        };
        if !signature.effects.is_pure() {
            self.perform_all(&signature.effects);
            return self.fresh_value(&signature.result, Fidelity::Unmodelled);
        }
        let operands: Vec<&SymbolicValue> = [function].into_iter().chain(args).collect();
        let term = self.symbol_of(Uninterpreted::Apply, &operands, &signature.result);
        let result = SymbolicValue::new(
            term,
            signature.result.clone(),
            lowest_fidelity(operands).limited_to(Fidelity::Modelled),
        );
        self.assume_type(&result);
        if let Some(known) = self.closures.get(&function.term).cloned() {
            self.unfold_closure(&known, args, &result);
        }
        result
    }

    fn unfold_closure(
        &mut self,
        known: &KnownClosure<'db>,
        args: &[SymbolicValue],
        result: &SymbolicValue,
    ) {
        let handlers = std::mem::take(&mut self.handlers);
        self.expand(Mode::Guard, |encoder| {
            let mut frame = Frame::clone(&known.frame);
            let site = frame.code.exprs[known.closure.body].site;
            encoder.path.cells.clear();
            let path_condition = encoder.path.condition;
            for (&param, arg) in known.closure.params.iter().zip(args) {
                let arg = encoder.narrow(arg.clone(), &frame.local_ty(param), site);
                frame.locals.insert(param, arg);
            }
            let value = encoder.eval_as(&mut frame, known.closure.body, &result.ty);
            encoder.path.condition = path_condition;
            let equal = encoder.terms.same(result.term, value.term);
            encoder.assume(equal, FactOrigin::Derived);
        });
        self.handlers = handlers;
    }
}
