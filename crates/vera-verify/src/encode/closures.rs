//! Closures, checked where they are written and unfolded where they are applied.

use std::rc::Rc;
use std::sync::Arc;

use vera_types::core::{Closure, ExprId};
use vera_types::{FnTy, Ty};

use super::symbols::Meaning;
use super::{Encoder, Frame, Mode, Origin, Val, worst};
use crate::obligation::Fidelity;

/// A pure closure, with the slots that it captured.
#[derive(Clone)]
pub(super) struct Known<'db> {
    closure: &'db Closure,
    frame: Rc<Frame<'db>>,
}

impl<'db> Encoder<'db> {
    pub(super) fn closure(&mut self, frame: &mut Frame<'db>, closure: &'db Closure) -> Val {
        let params: Vec<Ty> = closure.params.iter().map(|&param| frame.local_ty(param)).collect();
        let result = frame.ty(&closure.result);
        let effects = closure.effects.substitute(&frame.type_args);
        if self.context.mode == Mode::Check {
            self.isolated(|encoder| {
                encoder.path.cells = encoder.cells_of(&effects);
                for (&param, ty) in closure.params.iter().zip(&params) {
                    frame.locals.insert(param, encoder.any_value(ty, Fidelity::Core));
                }
                let value = encoder.eval(frame, closure.body);
                encoder.demand_result(value, &result, frame.code.exprs[closure.body].site);
            });
        }
        let pure = effects.is_pure();
        let ty = Ty::Fn(Arc::new(FnTy { params, result, effects }));
        let value = self.any_value(&ty, Fidelity::Modelled);
        if pure {
            self.closures.insert(value.term, Known { closure, frame: Rc::new(frame.clone()) });
        }
        value
    }

    pub(super) fn application(
        &mut self,
        frame: &mut Frame<'db>,
        function: ExprId,
        args: &[ExprId],
        ty: &Ty,
    ) -> Val {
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
    pub(super) fn apply(&mut self, function: &Val, args: &[Val], ty: &Ty) -> Val {
        let Ty::Fn(signature) = function.ty.unrefined() else {
            self.perform_anything();
            return self.unknown(ty);
        };
        if !signature.effects.is_pure() {
            self.perform_all(&signature.effects);
            return self.any_value(&signature.result, Fidelity::Unmodelled);
        }
        let operands: Vec<&Val> = [function].into_iter().chain(args).collect();
        let term = self.symbol_of(Meaning::Apply, &operands, &signature.result);
        let result =
            Val::new(term, signature.result.clone(), worst(operands).max(Fidelity::Modelled));
        self.assume_type(&result);
        if let Some(known) = self.closures.get(&function.term).cloned() {
            self.unfold_closure(&known, args, &result);
        }
        result
    }

    fn unfold_closure(&mut self, known: &Known<'db>, args: &[Val], result: &Val) {
        let handlers = std::mem::take(&mut self.handlers);
        self.expand(Mode::Ask, |encoder| {
            let mut frame = Frame::clone(&known.frame);
            let site = frame.code.exprs[known.closure.body].site;
            encoder.path.cells.clear();
            let reach = encoder.path.reach;
            for (&param, arg) in known.closure.params.iter().zip(args) {
                let arg = encoder.narrow(arg.clone(), &frame.local_ty(param), site);
                frame.locals.insert(param, arg);
            }
            let value = encoder.eval_as(&mut frame, known.closure.body, &result.ty);
            encoder.path.reach = reach;
            let equal = encoder.terms.same(result.term, value.term);
            encoder.assume(equal, Origin::Derived);
        });
        self.handlers = handlers;
    }
}
