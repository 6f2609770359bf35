//! Closures, checked where they are written and unfolded where they are applied.

use std::rc::Rc;
use std::sync::Arc;

use vera_smt::Term;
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
        self.check_closure(frame, closure, |encoder, params| {
            params.iter().map(|ty| encoder.fresh_value(ty, Fidelity::Core)).collect()
        });
        let sort = self.sort(&Ty::Fn(Arc::new(closure_type(frame, closure))));
        let term = self.fresh(sort);
        self.closure_value(frame, closure, term)
    }

    /// Raises the checks of the body. `arguments` is given the types of the parameters, and gives
    /// values of those types that stand for every call.
    pub(super) fn check_closure(
        &mut self,
        frame: &mut Frame<'db>,
        closure: &'db Closure,
        arguments: impl FnOnce(&mut Self, &[Ty]) -> Vec<SymbolicValue>,
    ) {
        if self.context.mode != Mode::Assert {
            return;
        }
        let FnTy { params, result, effects } = closure_type(frame, closure);
        self.in_isolation(|encoder| {
            encoder.path.cells = encoder.cells_of(&effects);
            for (&param, value) in closure.params.iter().zip(arguments(encoder, &params)) {
                frame.locals.insert(param, value);
            }
            let value = encoder.eval(frame, closure.body);
            encoder.assert_result(value, &result, frame.code.exprs[closure.body].site);
        });
    }

    /// Makes `term` stand for the closure.
    pub(super) fn closure_value(
        &mut self,
        frame: &Frame<'db>,
        closure: &'db Closure,
        term: Term,
    ) -> SymbolicValue {
        let signature = closure_type(frame, closure);
        if signature.effects.is_pure() {
            self.closures.insert(term, KnownClosure { closure, frame: Rc::new(frame.clone()) });
        }
        SymbolicValue::new(term, Ty::Fn(Arc::new(signature)), Fidelity::Modelled)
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
        if let Some(value) = self.closure_result(function, args, &result.ty) {
            let equal = self.terms.same(result.term, value.term);
            self.assume(equal, FactOrigin::Derived);
            self.sequences.definitions.insert(result.term, value.term);
        }
        result
    }

    /// The value of the body of `function`, if that is in sight.
    pub(super) fn closure_result(
        &mut self,
        function: &SymbolicValue,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        let known = self.closures.get(&function.term)?.clone();
        self.expand_pure(|encoder| {
            let mut frame = Frame::clone(&known.frame);
            let site = frame.code.exprs[known.closure.body].site;
            for (&param, arg) in known.closure.params.iter().zip(args) {
                let arg = encoder.narrow(arg.clone(), &frame.local_ty(param), site);
                frame.locals.insert(param, arg);
            }
            encoder.eval_as(&mut frame, known.closure.body, ty)
        })
    }
}

pub(super) fn closure_type(frame: &Frame<'_>, closure: &Closure) -> FnTy {
    FnTy {
        params: closure.params.iter().map(|&param| frame.local_ty(param)).collect(),
        result: frame.ty(&closure.result),
        effects: closure.effects.substitute(&frame.type_args),
    }
}
