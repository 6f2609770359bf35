//! Calls a function or a predicate on values from outside, which are checked first.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::Arc;

use vera_hir::{DataId, Db, FunctionId, RefinementId};
use vera_types::core::{Code, ExprId, LocalId};
use vera_types::{Effect, Ty, invariant, signature};

use crate::compile::compile_expression;
use crate::compile::types::needs_guard;
use crate::journal::Journal;
use crate::machine::Machine;
use crate::meter::Meter;
use crate::native::NativeTier;
use crate::program::{Address, GuardLevel, Program, Routine};
use crate::shape::parts;
use crate::{
    EvalOptions, Evaluation, Limits, Rejection, RemovedChecks, SimulatedWorld, Stop, Unsupported,
    Value, World,
};

/// Keeps the code that it has compiled, so many calls are cheaper on one than on several.
///
/// It may be used inside a query, which then depends on the core of whatever was run. Compiling
/// recurses as deep as the program's syntax, like type checking.
pub struct Evaluator<'db> {
    db: &'db dyn Db,
    program: Program,
    journal: Journal,
    tier: Option<Box<dyn NativeTier>>,
}

/// An expression that one [`Evaluator`] has compiled, and only that one can run.
#[derive(Clone, Copy, Debug)]
pub struct Prepared(Address);

/// A function, and what to run it on.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// Any function: private, generic or a `where` helper.
    pub function: FunctionId,
    /// One for each of its signature's type parameters.
    pub type_args: Vec<Ty>,
    /// One for each parameter, `Unit` included.
    pub args: Vec<Value>,
    /// First values for the `State` cells of its row, by their types with the type arguments put
    /// in. Another cell starts at zero, or empty, if its type has such a value.
    pub cells: Vec<(Ty, Value)>,
}

impl Invocation {
    /// With no type arguments and no cells.
    pub fn new(function: FunctionId, args: Vec<Value>) -> Invocation {
        Invocation { function, type_args: Vec::new(), args, cells: Vec::new() }
    }
}

impl<'db> Evaluator<'db> {
    /// Compiles nothing yet.
    pub fn new(db: &'db dyn Db) -> Self {
        Evaluator { db, program: Program::default(), journal: Journal::Off, tier: None }
    }

    /// For tests of the checker: also confirms, as a run goes, what static types and rows promise.
    ///
    /// A broken promise ends the run with [`Unsupported::WrongType`] or
    /// [`Unsupported::OutsideRow`]. Runs are slower, and only recursive calls are tail calls.
    pub fn auditing(db: &'db dyn Db) -> Self {
        Evaluator {
            program: Program { audit: Some(Vec::new()), ..Program::default() },
            ..Self::new(db)
        }
    }

    /// Leaves out the `removed` checks, and offers hot code to `tier`. The precondition and the
    /// parameter types of a function that is called from outside are checked all the same.
    pub fn optimizing(
        db: &'db dyn Db,
        removed: Arc<RemovedChecks>,
        tier: Option<Box<dyn NativeTier>>,
    ) -> Self {
        Evaluator { program: Program { removed, ..Program::default() }, tier, ..Self::new(db) }
    }

    /// Puts in the trace each call of these functions that returns: a [`TraceEvent::Called`](crate::TraceEvent)
    /// at the function's own site, with a tuple of the arguments and the result. The trace has nothing else.
    pub fn observing(db: &'db dyn Db, functions: impl IntoIterator<Item = FunctionId>) -> Self {
        let observed = functions.into_iter().collect();
        Evaluator { program: Program { observed, ..Program::default() }, ..Self::new(db) }
    }

    /// Runs `call` for up to `fuel` steps. If that is not enough, runs it from its start on the evaluator
    /// that `successor` makes, which must do the same. The operations that were performed meanwhile do
    /// not reach the world again: each has the result that it had.
    ///
    /// It ends alike whether this evaluator has every check, or lacks those that its successor lacks.
    pub fn call_or_restart(
        mut self,
        call: &Invocation,
        options: &EvalOptions<'_>,
        world: &mut dyn World,
        fuel: u64,
        successor: impl FnOnce() -> Self,
    ) -> Evaluation {
        self.journal = Journal::Recording(VecDeque::new());
        let first = EvalOptions { limits: Limits { fuel, ..options.limits }, ..*options };
        let outcome = self.call(call, &first, world);
        let (Err(stop), Journal::Recording(results)) = (&outcome.result, self.journal) else {
            return outcome;
        };
        let journal = Journal::Replaying(results);
        if let Stop::Exhausted(_) = stop {
            return Evaluator { journal, ..successor() }.call(call, options, world);
        }
        if self.program.removed.is_empty() || matches!(stop, Stop::Exited(_) | Stop::Cancelled) {
            return outcome;
        }
        // A removed postcondition can make a tail call, whose caller is missing from the backtrace.
        let checked = Evaluator { journal, ..Self::new(self.db) }.call(call, &first, world);
        if matches!(checked.result, Err(Stop::Exhausted(_))) { outcome } else { checked }
    }

    /// Checks the inputs, and runs the function with its contract.
    pub fn call(
        &mut self,
        call: &Invocation,
        options: &EvalOptions<'_>,
        world: &mut dyn World,
    ) -> Evaluation {
        let db = self.db;
        self.with_machine(options, world, |machine, meter| {
            let signature = signature(db, call.function).as_ref();
            let signature = signature.ok_or(Stop::Unsupported(Unsupported::Unchecked))?;
            if call.args.len() != signature.params.len() {
                return Err(Stop::Rejected(Rejection::Arity));
            }
            for (position, (arg, ty)) in call.args.iter().zip(&signature.params).enumerate() {
                if !has_type(db, machine, meter, arg, &ty.substitute(&call.type_args))? {
                    return Err(Stop::Rejected(Rejection::Argument(position)));
                }
            }
            for effect in signature.effects.substitute(&call.type_args).effects {
                let Effect::State(ty) = effect else { continue };
                let state = initial_state(db, machine, meter, &call.cells, &ty)?;
                machine.add_cell(ty, state);
            }
            let routine = machine.program.routine(Routine::Function {
                function: call.function,
                type_args: call.type_args.as_slice().into(),
                traced: options.trace > 0 && machine.program.observed.is_empty(),
                checks_precondition: true,
            });
            let no_history = Value::Unit;
            machine.run(routine, call.args.iter().cloned().chain([no_history]).collect())
        })
    }

    /// Runs a refinement's predicate, giving a `Bool`. A value outside its base is rejected.
    pub fn refinement(
        &mut self,
        refinement: RefinementId,
        type_args: &[Ty],
        value: &Value,
        options: &EvalOptions<'_>,
    ) -> Evaluation {
        let db = self.db;
        self.with_machine(options, &mut SimulatedWorld::new(0), |machine, meter| {
            let predicate = vera_types::predicate(db, refinement).as_ref();
            let predicate = predicate.ok_or(Stop::Unsupported(Unsupported::Unchecked))?;
            let base = predicate.code.locals[predicate.value].ty.substitute(type_args);
            if !has_type(db, machine, meter, value, &base)? {
                return Err(Stop::Rejected(Rejection::Argument(0)));
            }
            let routine =
                machine.program.routine(Routine::Refinement(refinement, type_args.into()));
            machine.run(routine, vec![value.clone()])
        })
    }

    /// Runs a data type's invariant, giving a `Bool`. A value with a bad field is rejected.
    pub fn invariant(
        &mut self,
        data: DataId,
        type_args: &[Ty],
        value: &Value,
        options: &EvalOptions<'_>,
    ) -> Evaluation {
        let db = self.db;
        self.with_machine(options, &mut SimulatedWorld::new(0), |machine, meter| {
            let rejected = || Stop::Rejected(Rejection::Argument(0));
            for (field, ty) in
                parts(db, value, &Ty::Data(data, type_args.into())).ok_or_else(rejected)?
            {
                if !has_type(db, machine, meter, &field, &ty)? {
                    return Err(rejected());
                }
            }
            if invariant(db, data).is_none() {
                return Ok(Value::Bool(true));
            }
            let routine = machine.program.routine(Routine::Invariant(data, type_args.into()));
            machine.run(routine, vec![value.clone()])
        })
    }

    /// Runs an expression that performs no effect. Each local that is free in it needs a value of
    /// its type, which is not checked.
    pub fn expression(
        &mut self,
        code: &Code,
        id: ExprId,
        type_args: &[Ty],
        locals: &[(LocalId, Value)],
        options: &EvalOptions<'_>,
    ) -> Evaluation {
        let (locals, values): (Vec<_>, Vec<_>) = locals.iter().cloned().unzip();
        let prepared = self.prepare(code, id, type_args, &locals);
        self.run_prepared(prepared, values, options)
    }

    /// Compiles an expression once, for many runs of what [`Evaluator::expression`] does.
    pub fn prepare(
        &mut self,
        code: &Code,
        id: ExprId,
        type_args: &[Ty],
        locals: &[LocalId],
    ) -> Prepared {
        Prepared(compile_expression(self.db, &mut self.program, (code, id), type_args, locals))
    }

    /// `values` are those of the locals that it was prepared with.
    pub fn run_prepared(
        &mut self,
        Prepared(entry): Prepared,
        values: Vec<Value>,
        options: &EvalOptions<'_>,
    ) -> Evaluation {
        self.with_machine(options, &mut SimulatedWorld::new(0), |machine, _| {
            machine.run_from(entry, values)
        })
    }

    /// The functions that its runs have entered, some of them more than once.
    pub fn functions_run(&self) -> impl Iterator<Item = FunctionId> {
        let entered = (0..).zip(&self.program.entries).filter(|(_, entry)| entry.is_some());
        entered.filter_map(|(routine, _)| match self.program.routines.get(routine) {
            Routine::Function { function, .. } => Some(*function),
            Routine::Refinement(..) | Routine::Invariant(..) | Routine::Guard(..) => None,
        })
    }

    /// Whether a value has a type, with all its refinements and invariants.
    pub fn has_type(
        &mut self,
        value: &Value,
        ty: &Ty,
        options: &EvalOptions<'_>,
    ) -> Result<bool, Stop> {
        let db = self.db;
        let outcome = self.with_machine(options, &mut SimulatedWorld::new(0), |machine, meter| {
            has_type(db, machine, meter, value, ty).map(Value::Bool)
        });
        outcome.result.map(|verdict| matches!(verdict, Value::Bool(true)))
    }

    fn with_machine(
        &mut self,
        options: &EvalOptions<'_>,
        world: &mut dyn World,
        work: impl FnOnce(&mut Machine<'_>, &Meter<'_>) -> Result<Value, Stop>,
    ) -> Evaluation {
        let db = self.db;
        let cancelled = || {
            db.unwind_if_revision_cancelled();
            options.cancelled.is_some_and(|cancelled| cancelled())
        };
        let meter = Meter::new(options.limits, &cancelled);
        let mut machine = Machine::new(db, &mut self.program, world, &meter, options);
        (machine.journal, machine.tier) = (std::mem::take(&mut self.journal), self.tier.take());
        let result = work(&mut machine, &meter);
        (self.journal, self.tier) = (std::mem::take(&mut machine.journal), machine.tier.take());
        machine.finish(result)
    }
}

/// The first value of the `State` cell of type `ty`: the one given, or else the type's zero.
fn initial_state(
    db: &dyn Db,
    machine: &mut Machine<'_>,
    meter: &Meter<'_>,
    given: &[(Ty, Value)],
    ty: &Ty,
) -> Result<Option<Value>, Stop> {
    if let Some(position) = given.iter().position(|(cell, _)| cell == ty) {
        let value = &given[position].1;
        if !has_type(db, machine, meter, value, ty)? {
            return Err(Stop::Rejected(Rejection::Cell(position)));
        }
        return Ok(Some(value.clone()));
    }
    let Some(zero) = Value::zero(db, ty) else { return Ok(None) };
    // A zero that breaks a refinement leaves the cell empty.
    if has_type(db, machine, meter, &zero, ty)? { Ok(Some(zero)) } else { Ok(None) }
}

/// Checks the shape of the whole value first, since a guard may only run on one of that shape.
fn has_type(
    db: &dyn Db,
    machine: &mut Machine<'_>,
    meter: &Meter<'_>,
    value: &Value,
    ty: &Ty,
) -> Result<bool, Stop> {
    let mut pending = vec![(value.clone(), ty.clone())];
    while let Some((value, ty)) = pending.pop() {
        meter.spend(1).map_err(|error| Stop::from_error(error, None))?;
        let Some(parts) = parts(db, &value, &ty) else { return Ok(false) };
        pending.extend(parts);
    }
    if !needs_guard(db, ty, GuardLevel::Construction) {
        return Ok(true);
    }
    let guard = machine.program.routine(Routine::Guard(ty.clone(), GuardLevel::Construction));
    Ok(matches!(machine.run(guard, vec![value.clone()])?, Value::Bool(true)))
}
