//! What each op does.

use vera_types::Ty;

use super::{Machine, MachineError, OUTSIDE, arithmetic, unbounded};
use crate::builtins::{self, Args, Iteration};
use crate::program::{Op, Operand, Register, TraceKind};
use crate::value::{self, Callable, Function, Record, Tag, prelude};
use crate::{Check, CheckFailure, OpError, Rejection, Stop, Text, TraceEvent, TraceStep, Value};

impl Machine<'_> {
    /// Runs until there is a result, or if `ONE_OP` then for one op.
    #[inline(always)]
    pub(super) fn execute<const ONE_OP: bool>(&mut self) -> Result<Value, MachineError> {
        macro_rules! return_if_over {
            ($result:expr) => {
                if let Some(result) = $result {
                    return Ok(result);
                }
            };
        }
        loop {
            let op = &self.program.ops[self.next as usize];
            self.next += 1;
            match *op {
                Op::Enter { registers } => {
                    self.meter.spend(1)?;
                    self.make_room(self.base + registers as usize)?;
                    if self.tier.is_some() {
                        return_if_over!(self.offer_to_native_tier(self.next - 1)?);
                    }
                }
                Op::Int { to, value } => self.set(to, Value::Int(value)),
                Op::Constant { to, constant } => {
                    self.set(to, self.program.constants[constant as usize].clone());
                }
                Op::Copy { to, from } => match *self.get(from) {
                    Value::Int(value) => self.set(to, Value::Int(value)),
                    ref other => self.set(to, other.clone()),
                },
                Op::IntArithmetic { op, to, left, right } => {
                    let value = arithmetic::int(op, self.int(left)?, self.operand(right)?)?;
                    self.set(to, Value::Int(value));
                }
                Op::NatSubtract { to, left, right } => {
                    let value = arithmetic::nat_subtract(self.int(left)?, self.int(right)?)?;
                    self.set(to, Value::Int(value));
                }
                Op::FloatArithmetic { op, to, left, right } => {
                    let (&Value::Float(left), &Value::Float(right)) =
                        (self.get(left), self.get(right))
                    else {
                        return Err(OpError::IllTyped.into());
                    };
                    self.set(to, Value::Float(arithmetic::float(op, left, right)));
                }
                Op::Compare { op, to, left, right } => {
                    let holds =
                        arithmetic::compare(op, self.get(left), self.get(right), self.meter)?;
                    self.set(to, Value::Bool(holds));
                }
                Op::Index { to, array, index } => {
                    let Value::Array(array) = self.get(array) else {
                        return Err(OpError::IllTyped.into());
                    };
                    let element =
                        usize::try_from(self.int(index)?).ok().and_then(|at| array.get(at));
                    self.set(to, element.ok_or(OpError::Failed(Check::IndexBounds))?);
                }
                Op::Field { to, record, index } => {
                    let field =
                        self.get(record).as_record().and_then(|it| it.fields().get(index as usize));
                    self.set(to, field.ok_or(OpError::IllTyped)?.clone());
                }
                Op::Jump { target } => self.next = target,
                Op::Repeat { target } => {
                    self.meter.spend(1)?;
                    self.next = target;
                    if self.tier.is_some() {
                        return_if_over!(self.offer_to_native_tier(target)?);
                    }
                }
                Op::JumpIf { condition, is, target } => match *self.get(condition) {
                    Value::Bool(value) if value == is => self.next = target,
                    Value::Bool(_) => {}
                    _ => return Err(OpError::IllTyped.into()),
                },
                Op::JumpIfInts { op, left, right, target } => {
                    if arithmetic::holds(op, self.int(left)?.cmp(&self.operand(right)?)) {
                        self.next = target;
                    }
                }
                Op::JumpUnlessTag { record, constructor, target } => {
                    if self.get(record).as_record().ok_or(OpError::IllTyped)?.constructor()
                        != constructor
                    {
                        self.next = target;
                    }
                }
                Op::Call { to, routine, args, count } => {
                    let entry = self.entry(routine);
                    self.call(to, entry, args, count);
                }
                Op::Return { from } => {
                    let value = self.take(from);
                    return_if_over!(self.leave(value));
                }
                Op::RequireNatural { from } => {
                    let is_negative = match self.get(from) {
                        Value::BigInt(big) => big.is_negative(),
                        _ => self.int(from)? < 0,
                    };
                    if is_negative {
                        return self.fail_binding(Check::NatBind, from, Ty::Nat);
                    }
                }
                Op::CheckDecreases { history, key, measure, lexicographic } => {
                    self.check_decreases(history, key, measure, lexicographic)?;
                }
                Op::Builtin { builtin, to, args, count } => {
                    self.set(to, builtins::call(builtin, self.registers(args, count), self.meter)?);
                }
                Op::Push { array, from } => {
                    let element = self.take(from);
                    Self::push(self.register(self.base, array), || element)?;
                }
                op => return_if_over!(self.execute_slow_op(op)?),
            }
            if ONE_OP {
                return Ok(Value::Unit);
            }
        }
    }

    /// The ops that cost more than their dispatch, kept out of line so that the main loop stays
    /// small. Gives the result if the run is over.
    #[inline(never)]
    fn execute_slow_op(&mut self, op: Op) -> Result<Option<Value>, MachineError> {
        match op {
            Op::Not { to, from } => match *self.get(from) {
                Value::Bool(value) => self.set(to, Value::Bool(!value)),
                _ => return Err(OpError::IllTyped.into()),
            },
            Op::Negate { to, from } => self.set(to, arithmetic::negate(self.get(from))?),
            Op::Unbounded { op, to, args, count } => {
                self.set(to, unbounded::apply(op, self.registers(args, count), self.meter)?);
            }
            Op::ThreeWay { to, args } => {
                let order = value::order(self.get(args), self.get(args + 1), self.meter)?;
                self.set(to, prelude::ordering(order));
            }
            Op::Hash { to, from } => {
                self.set(to, Value::Int(value::hash(self.get(from), self.meter)?))
            }
            Op::Show { to, from } if matches!(self.get(from), Value::String(_)) => {
                self.set(to, self.get(from).clone());
            }
            Op::Show { to, from } => {
                let mut text = Vec::new();
                value::show(self.get(from), &mut text, self.meter)?;
                self.set(to, Value::string(text));
            }
            Op::Join { to, args, count } => self.join(to, args, count)?,
            Op::Array { to, args, count } => {
                self.meter.reserve(count as usize, size_of::<Value>())?;
                let elements: Vec<_> = self.take_all(args, count);
                self.set(to, Value::array(elements));
            }
            Op::Tuple { to, args, count } => {
                let record = Record::new(Tag::TUPLE, self.take_all(args, count));
                self.set(to, Value::Tuple(record));
            }
            Op::Construct { to, tag, args, count } => {
                let tag = self.program.tags[tag as usize];
                let fields = &mut self.stack[self.base + args as usize..][..count as usize];
                let record = Record::taking(tag, fields);
                self.set(to, Value::Data(record));
            }
            Op::Unshare { array, added } => {
                let Value::Array(shared) = self.get(array) else {
                    return Err(OpError::IllTyped.into());
                };
                if shared.may_be_held_by(self.get(added)) {
                    let copy = shared.copied(self.meter)?;
                    self.set(array, Value::Array(copy));
                }
            }
            Op::Results { to, function } => {
                let results = self.function(function)?.results().unwrap_or_default();
                self.set(to, Value::array(results));
            }
            Op::Closure { to, code, args, count } => {
                let captured = self.take_all(args, count);
                let origin = self.program.closures[code as usize].origin;
                self.set(to, Function::value(Callable::Closure { code, origin, captured }));
            }
            Op::Captured { to, closure, index } => {
                let Callable::Closure { captured, .. } = self.function(closure)?.callable() else {
                    return Err(OpError::IllTyped.into());
                };
                self.set(to, captured.get(index as usize).ok_or(OpError::IllTyped)?.clone());
            }
            Op::JumpIfTyped { function, ty, target } => {
                if let Callable::Closure { code, .. } = *self.function(function)?.callable()
                    && self.program.closures[code as usize].ty == ty
                {
                    self.next = target;
                }
            }
            Op::JumpUnlessCheckingAssumptions { target } => {
                if !self.options.check_assumptions {
                    self.next = target;
                }
            }
            Op::Apply { to, function, ty, args, count } => {
                self.set(args + count, self.get(function).clone());
                return self.apply(to, ty, args, count);
            }
            Op::Iterate { builtin, args, count } => {
                let iteration = Iteration::new(builtin, self.registers(args, count), self.meter)?;
                self.iterations.push(iteration);
            }
            Op::Advance { args, target } => {
                let iteration = self.iterations.last_mut().ok_or(OpError::IllTyped)?;
                let is_done = iteration.advance(&mut self.stack[self.base + args as usize..])?;
                if is_done {
                    self.iterations.pop();
                    self.next = target;
                }
            }
            Op::Handle { to, handler } => self.handle(to, handler)?,
            Op::Leave { from } | Op::ResumeInPlace { from } => {
                self.handlers.pop();
                let value = self.get(from).clone();
                return Ok(self.leave(value));
            }
            Op::Perform { to, operation, args, count } => {
                self.perform(to, operation, args, count)?
            }
            Op::StartRequest { to, operation, args, count, target } => {
                if let Some(future) = self.start_request(operation, args, count)? {
                    self.set(to, future);
                    self.next = target;
                }
            }
            Op::ReadCell { to, effect } => self.set(to, self.read_cell(effect)),
            Op::SetState { from } => self.set_state(from)?,
            Op::Abandon { from } => self.abandon(from)?,
            Op::Resume { to, continuation, args, updated } => {
                self.resume(to, continuation, args, updated)?;
            }
            Op::FailBinding { check, from, ty } => {
                return self.fail_binding(check, from, self.program.types.get(ty).clone());
            }
            Op::FailPrecondition => return Err(self.failed_precondition()?.into()),
            Op::Fail { check } => return Err(OpError::Failed(check).into()),
            Op::RejectAssumption => {
                return Err(Stop::Rejected(Rejection::Assumption(self.site()?)).into());
            }
            Op::Unsupported { reason } => {
                return Err(
                    Stop::Unsupported(self.program.unsupported[reason as usize].clone()).into()
                );
            }
            Op::Trace { event, from } => self.record(event, from)?,
            Op::Audit { from, ty } => self.audit_value(from, ty)?,
            Op::Enter { .. }
            | Op::Int { .. }
            | Op::Constant { .. }
            | Op::Copy { .. }
            | Op::IntArithmetic { .. }
            | Op::NatSubtract { .. }
            | Op::FloatArithmetic { .. }
            | Op::Compare { .. }
            | Op::Index { .. }
            | Op::Field { .. }
            | Op::Builtin { .. }
            | Op::Push { .. }
            | Op::Jump { .. }
            | Op::Repeat { .. }
            | Op::JumpIf { .. }
            | Op::JumpIfInts { .. }
            | Op::JumpUnlessTag { .. }
            | Op::Call { .. }
            | Op::Return { .. }
            | Op::RequireNatural { .. }
            | Op::CheckDecreases { .. } => unreachable!("the main loop runs this op"),
        }
        Ok(None)
    }

    #[inline(always)]
    fn operand(&self, operand: Operand) -> Result<i64, OpError> {
        match operand {
            Operand::Register(register) => self.int(register),
            Operand::Int(value) => Ok(value.into()),
        }
    }

    pub(super) fn function(&self, register: Register) -> Result<&Function, OpError> {
        if let Value::Function(function) = self.get(register) {
            Ok(function)
        } else {
            Err(OpError::IllTyped)
        }
    }

    fn join(&mut self, to: Register, args: Register, count: u32) -> Result<(), OpError> {
        let parts = Args { values: self.registers(args, count), meter: self.meter };
        let parts: Result<Vec<_>, _> = (0..count as usize).map(|at| parts.string(at)).collect();
        self.meter.spend(count as usize)?;
        let text = Text::concat_all(&parts?, self.meter)?;
        self.set(to, Value::String(text));
        Ok(())
    }

    fn apply(
        &mut self,
        to: Option<Register>,
        ty: u32,
        args: Register,
        count: u32,
    ) -> Result<Option<Value>, MachineError> {
        match self.function(args + count)?.callable() {
            &Callable::Closure { code, .. } => {
                if self.tier.is_some() {
                    self.note_applied(code);
                }
                let entry = self.program.closures[code as usize].entry_for(ty);
                self.call(to, entry, args, count + 1);
                Ok(None)
            }
            Callable::Table { cases, otherwise } => {
                self.meter.spend(cases.len())?;
                let case = cases.iter().find(|(listed, _)| listed == self.registers(args, count));
                let result = case.map_or(otherwise, |(_, result)| result).clone();
                let Some(to) = to else { return Ok(self.leave(result)) };
                self.set(to, result);
                Ok(None)
            }
            Callable::Continuation { .. } => Err(OpError::IllTyped.into()),
        }
    }

    #[cold]
    fn fail_binding<T>(&self, check: Check, from: Register, ty: Ty) -> Result<T, MachineError> {
        let binding = Some((self.get(from).clone(), ty));
        Err(Stop::Failed(CheckFailure { check, site: self.site()?, clause: None, binding }).into())
    }

    /// The callee tests its precondition, but the call is what failed.
    fn failed_precondition(&self) -> Result<Stop, OpError> {
        let clause = self.site()?;
        Ok(match self.frames.last().map_or(OUTSIDE, |frame| frame.call) {
            OUTSIDE => Stop::Rejected(Rejection::Precondition(clause)),
            call => {
                let site = self.program.sites[call as usize].ok_or(OpError::IllTyped)?;
                Stop::Failed(CheckFailure {
                    check: Check::CallPre,
                    site,
                    clause: Some(clause),
                    binding: None,
                })
            }
        })
    }

    fn record(&mut self, event: TraceKind, from: Register) -> Result<(), OpError> {
        if self.trace.len() < self.options.trace {
            let value = self.get(from).clone();
            let event = match event {
                TraceKind::Branch => TraceEvent::Branch(matches!(value, Value::Bool(true))),
                TraceKind::Arm(position) => TraceEvent::Arm(position as usize),
                TraceKind::Bound => TraceEvent::Bound(value),
                TraceKind::Called => TraceEvent::Called(value),
                TraceKind::Result => TraceEvent::Result(value),
            };
            self.trace.push(TraceStep { site: self.site()?, event });
        }
        Ok(())
    }
}
