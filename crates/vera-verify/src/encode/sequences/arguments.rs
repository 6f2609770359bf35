//! A closure that is written in the call of an array built-in is called by that built-in alone. So
//! its body is checked on the array's elements, and not on any values. The same goes for what
//! an `Option` or a `Result` holds.

use std::sync::Arc;

use vera_smt::Sort;
use vera_types::core::{Callee, ExprId, ExprKind};
use vera_types::{Builtin, FnTy, Ty};

use crate::encode::closure_identity::only_calls_its_function;
use crate::encode::closures::closure_type;
use crate::encode::data::SOME;
use crate::encode::{Encoder, Frame, SymbolicValue};
use crate::obligation::Fidelity;

impl<'db> Encoder<'db> {
    /// Evaluates the arguments of such a call. `None` for any other, of which nothing is run.
    // f(a, fn(x : S -> T) { b }):  in isolation, with 0 <= i < length(a) for a fresh i,
    //                              enter a[i] : S;  x = a[i];  enter b : T
    pub(in crate::encode) fn traversal_arguments(
        &mut self,
        frame: &mut Frame<'db>,
        callee: &Callee,
        declared: &[(ExprId, Ty)],
    ) -> Option<Vec<SymbolicValue>> {
        let Callee::Builtin(builtin) = *callee else { return None };
        let [others @ .., (written, wanted)] = declared else { return None };
        let expr = &frame.code.exprs[*written];
        let (ExprKind::Closure(closure), Ty::Fn(passes)) = (&expr.kind, wanted) else {
            return None;
        };
        let is_plain = closure.effects.is_pure() && closure.params.len() == passes.params.len();
        if !only_calls_its_function(builtin) || !is_plain {
            return None;
        }
        let own = closure_type(frame, closure);
        if self.sort(&Ty::Fn(Arc::new(own.clone()))) != self.sort(wanted) {
            return None;
        }

        let mut args = self.arguments(frame, others.iter().cloned());
        let term = self.closure_term(frame, closure, wanted);
        let function = self.closure_value(frame, closure, term);
        // A run checks the parameters there.
        let body_site = frame.code.exprs[closure.body].site;
        self.check_closure(frame, closure, |encoder, params| {
            let function = SymbolicValue { ty: wanted.clone(), ..function.clone() };
            let passed = encoder.any_call(builtin, &args, &function);
            let enter = |(value, ty)| encoder.narrow(value, ty, body_site);
            passed.into_iter().zip(params).map(enter).collect()
        });
        // The arguments have entered its parameters above, so only its result is left to convert.
        let ty = Ty::Fn(Arc::new(FnTy { params: passes.params.clone(), ..own }));
        args.push(self.narrow(SymbolicValue { ty, ..function }, wanted, expr.site));
        Some(args)
    }

    /// The arguments of any one call that `builtin` makes of `function`. `args` are its own others.
    fn any_call(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        function: &SymbolicValue,
    ) -> Vec<SymbolicValue> {
        if is_on_content(builtin) {
            return vec![self.any_content(&args[0])];
        }
        let (index, element) = self.any_element(&args[0]);
        match (builtin, args) {
            (Builtin::ArrayMapi, _) => vec![element, index],
            (Builtin::ArraySortBy, _) => vec![element, self.any_element(&args[0]).1],
            // Only the steps before this one have been made.
            (Builtin::ArrayFold, [array, seed]) => {
                vec![self.prefix_fold(array, seed, function, index.term), element]
            }
            _ => vec![element],
        }
    }

    /// What an `Option` or a `Result` holds. Execution goes on only if it is `Some` or `Ok`.
    fn any_content(&mut self, wrapped: &SymbolicValue) -> SymbolicValue {
        let is_present = self.is_constructor(wrapped, SOME);
        self.enter(&self.path.clone(), is_present, Fidelity::Core);
        self.content(wrapped, SOME).unwrap_or_else(|| self.havoc(&Ty::Unknown))
    }

    /// Any index and its element. Execution goes on only if there is one.
    fn any_element(&mut self, array: &SymbolicValue) -> (SymbolicValue, SymbolicValue) {
        let (index, length) = (self.fresh(Sort::Int), self.length(array));
        let inside = self.terms.in_bounds(index, length);
        self.enter(&self.path.clone(), inside, Fidelity::Core);
        (SymbolicValue::new(index, Ty::Nat, Fidelity::Core), self.element(array, index))
    }
}

/// Whether the built-in calls its function on what an `Option` or a `Result` holds.
fn is_on_content(builtin: Builtin) -> bool {
    matches!(builtin, Builtin::OptionAndThen | Builtin::OptionMap | Builtin::ResultMap)
}
