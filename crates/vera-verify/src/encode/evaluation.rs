//! Settles the parts of a specification that depend on nothing but constants, by running them.
//!
//! Pure code gives the same value on every run, so the value of one run that ends is a fact. A run
//! that fails a check or spends its fuel tells the proof nothing.

use std::sync::Arc;

use vera_eval::{EvalOptions, Evaluation, Evaluator, Invocation, Limits, SimulatedWorld, Value};
use vera_types::Ty;
use vera_types::core::{Callee, Code, ExprId, ExprKind, Width};

use super::calls::SymbolicCall;
use super::{Encoder, FactOrigin, Frame, SymbolicValue};
use crate::Dependency;
use crate::limit::{Limit, MAX_EVALUATION_FUEL, MAX_EVALUATION_FUEL_IN_ALL};
use crate::obligation::Fidelity;
use crate::terms::FALSE;

/// The runs that were made for one subject.
#[derive(Default)]
pub(super) struct Runs {
    fuel_used: u64,
    /// How many gave no value.
    pub(super) failures: u32,
}

/// Whether the solver may be unable to compute this kind of expression, even from constants.
pub(super) fn is_worth_running(code: &Code, id: ExprId) -> bool {
    // A run gives the nearest integer of 64 bits, and the term stands for the whole one.
    if code.width(id) == Width::Saturated {
        return false;
    }
    match &code.exprs[id].kind {
        // A term holds no integer beyond 128 bits.
        ExprKind::Compare { left, right, .. } => {
            [left, right].into_iter().any(|&side| code.width(side) == Width::Unbounded)
        }
        ExprKind::Quantify { .. } => true,
        ExprKind::Call { callee: Callee::Builtin(builtin), .. } => builtin.is_higher_order(),
        _ => false,
    }
}

impl<'db> Encoder<'db> {
    // f(c) with result r, where a run gives v:  assume r == v
    /// The constant that a call of constants gives, if it has one that the solver can hold.
    pub(super) fn run_call(
        &mut self,
        call: &SymbolicCall,
        result: &SymbolicValue,
    ) -> Option<SymbolicValue> {
        let args = self.inputs_of_run(&call.type_args, &call.args)?;
        let invocation = Invocation {
            type_args: call.type_args.to_vec(),
            ..Invocation::new(call.function, args)
        };
        let value = self.run(|evaluator, options| {
            evaluator.call(&invocation, options, &mut SimulatedWorld::new(0))
        })?;
        self.learn_value(result, value)
    }

    // e, in which only constants are free, where a run gives v:  its checks hold;  assume e == v
    /// Encodes an expression of a specification, and runs it too if it depends only on constants.
    pub(super) fn run_and_encode(&mut self, frame: &mut Frame<'db>, id: ExprId) -> SymbolicValue {
        let Some(value) = self.run_expression(frame, id) else {
            return self.encode_expression(frame, id);
        };
        // It is still encoded, since what a quantifier says of each index is a fact of its own.
        let encoded = self.with(
            |context| context.is_known_to_pass = true,
            |encoder| encoder.encode_expression(frame, id),
        );
        self.learn_value(&encoded, value).unwrap_or(encoded)
    }

    fn run_expression(&mut self, frame: &Frame<'db>, id: ExprId) -> Option<Value> {
        // A run would compute the parts that the encoding takes to have other values.
        if !frame.replaced.is_empty() {
            return None;
        }
        let (code, type_args) = (frame.code, &frame.type_args);
        let locals = code.free_locals(id);
        let values = locals.iter().map(|&local| frame.locals.get(local).cloned());
        let values = self.inputs_of_run(type_args, &values.collect::<Option<Vec<_>>>()?)?;
        let reads_state =
            |&part: &ExprId| matches!(code.exprs[part].kind, ExprKind::Old(_) | ExprKind::New(_));
        // A function value that left the expression could be run on other arguments later.
        let ty = frame.ty(&code.exprs[id].ty);
        if self.may_perform(code, id)
            || code.descendants(id).iter().any(reads_state)
            || crate::type_structure::holds_function(self.db, &ty)
        {
            return None;
        }
        let locals: Vec<_> = locals.into_iter().zip(values).collect();
        self.run(|evaluator, options| evaluator.expression(code, id, type_args, &locals, options))
    }

    /// The values of `inputs`, if they are all constants and execution can be here.
    fn inputs_of_run(
        &mut self,
        type_args: &Arc<[Ty]>,
        inputs: &[SymbolicValue],
    ) -> Option<Vec<Value>> {
        if self.path.condition == FALSE || type_args.iter().any(Ty::is_generic) {
            return None;
        }
        inputs.iter().map(|input| self.input_of_run(input)).collect()
    }

    /// The value of a run, unless it has none or read a definition that the proof may not.
    fn run(
        &mut self,
        work: impl FnOnce(&mut Evaluator<'db>, &EvalOptions<'_>) -> Evaluation,
    ) -> Option<Value> {
        let left = MAX_EVALUATION_FUEL_IN_ALL.saturating_sub(self.runs.fuel_used);
        let limits = Limits { fuel: left.min(MAX_EVALUATION_FUEL), ..Limits::TRIAL };
        let mut evaluator = Evaluator::new(self.db);
        let evaluation = work(&mut evaluator, &EvalOptions { limits, ..EvalOptions::default() });
        self.runs.fuel_used += evaluation.fuel_used;

        let functions: Vec<_> = evaluator.functions_run().collect();
        let may_be_read = functions.iter().all(|&it| !self.is_hidden(it) && !self.is_own(it));
        match evaluation.result {
            Ok(value) if may_be_read => {
                self.output.dependencies.extend(functions.into_iter().map(Dependency::Definition));
                return Some(value);
            }
            Err(vera_eval::Stop::Exhausted(_)) => self.reach_limit(Limit::EvaluationFuel),
            Ok(_) | Err(_) => {}
        }
        self.runs.failures += 1;
        None
    }

    /// Records that `symbolic` has this value, and gives its constant if the solver can hold one.
    fn learn_value(&mut self, symbolic: &SymbolicValue, value: Value) -> Option<SymbolicValue> {
        let earlier_limit = self.output.limit;
        let quoted = self.quote(&value, &symbolic.ty, &mut 0);
        self.output.limit = earlier_limit;
        let Some(constant) = quoted else {
            // A later call or built-in can still be run on it.
            self.constants.insert(symbolic.term, value);
            return None;
        };
        let equal = self.terms.same(symbolic.term, constant.term);
        self.assume(equal, FactOrigin::Derived);
        // A premise that folds to `false` by this is contradicted by a derived fact.
        self.output.premises.core = false;
        Some(SymbolicValue::new(constant.term, symbolic.ty.clone(), Fidelity::Modelled))
    }
}
