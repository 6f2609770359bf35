//! Handlers, state cells and continuations.

use vera_types::core::HandledOperation;
use vera_types::{BuiltinOperation, Ty};

use super::{CallFrame, Machine, MachineError, io};
use crate::builtins::Args;
use crate::journal::Journal;
use crate::meter::Meter;
use crate::program::{CLAUSE_ARGS, ClauseCode, ClauseStyle, OperationCall, Register};
use crate::value::{Callable, Fields};
use crate::{Function, Limits, OpError, Stop, Unsupported, Value, World};

/// An entry of the stack of handlers.
#[derive(Clone)]
pub(super) enum HandlerEntry {
    Handler(ActiveHandler),
    /// A clause is running in place. It hides this many entries below, its own handler the last.
    Mask(usize),
}

#[derive(Clone)]
pub(super) struct ActiveHandler {
    effect: u32,
    state: Option<Value>,
    /// `None` for a cell that was provided from outside.
    code: Option<u32>,
    /// The window of the handled body, and how many frames there are while it runs.
    base: usize,
    pub(super) depth: usize,
}

impl HandlerEntry {
    pub(super) fn cell(effect: u32, state: Option<Value>) -> HandlerEntry {
        HandlerEntry::Handler(ActiveHandler { effect, state, code: None, base: 0, depth: 0 })
    }
}

/// A handled body as it was when it performed an operation.
struct Continuation {
    stack: Vec<Value>,
    /// The last leads back to the operation.
    frames: Vec<CallFrame>,
    /// The first is the handler that captured it.
    handlers: Vec<HandlerEntry>,
    /// Where it was, so that it can be put elsewhere.
    base: usize,
    depth: usize,
}

impl Continuation {
    fn into_value(self) -> Value {
        let size = self.stack.len() + self.frames.len() + self.handlers.len();
        Function::value(Callable::Continuation { saved: Box::new(self), size })
    }
}

impl Machine<'_> {
    pub(super) fn handle(&mut self, to: Register, handler: u32) -> Result<(), OpError> {
        let code = &self.program.handlers[handler as usize];
        let (effect, shared, body) = (code.effect, code.shared, code.body);
        let state = if code.has_state { Some(self.take(shared)) } else { None };
        self.share(self.base, self.base + shared as usize, shared)?;
        self.call(Some(to), body, shared, 0);
        let (base, depth) = (self.base, self.frames.len());
        self.handlers.push(HandlerEntry::Handler(ActiveHandler {
            effect,
            state,
            code: Some(handler),
            base,
            depth,
        }));
        Ok(())
    }

    /// Copies the first registers of one window to a higher one.
    fn share(&mut self, from: usize, to: usize, count: u32) -> Result<(), OpError> {
        let count = count as usize;
        self.make_room(to + count)?;
        let (low, high) = self.stack.split_at_mut(to);
        high[..count].clone_from_slice(&low[from..from + count]);
        Ok(())
    }

    /// The handlers that an operation can reach, innermost first, with their positions.
    fn visible(&self) -> impl Iterator<Item = (usize, &ActiveHandler)> {
        let mut position = self.handlers.len();
        std::iter::from_fn(move || {
            loop {
                position = position.checked_sub(1)?;
                match &self.handlers[position] {
                    HandlerEntry::Handler(handler) => return Some((position, handler)),
                    HandlerEntry::Mask(hidden) => position -= hidden,
                }
            }
        })
    }

    /// The innermost handler of this effect that `serves`.
    fn find(
        &self,
        effect: u32,
        serves: impl Fn(&ActiveHandler) -> bool,
    ) -> Option<(usize, &ActiveHandler)> {
        self.visible().find(|(_, handler)| handler.effect == effect && serves(handler))
    }

    fn clause(&self, handler: &ActiveHandler, operation: HandledOperation) -> Option<ClauseCode> {
        let clauses = &self.program.handlers[handler.code? as usize].clauses;
        clauses.iter().find(|clause| clause.operation == operation).copied()
    }

    fn handler(&mut self, position: usize) -> Result<&mut ActiveHandler, OpError> {
        match self.handlers.get_mut(position) {
            Some(HandlerEntry::Handler(handler)) => Ok(handler),
            Some(HandlerEntry::Mask(_)) | None => Err(OpError::IllTyped),
        }
    }

    pub(super) fn read_cell(&self, effect: u32) -> Value {
        self.find(effect, |_| true).and_then(|(_, cell)| cell.state.clone()).unwrap_or_default()
    }

    pub(super) fn outer_cells(&self) -> Vec<(Ty, Value)> {
        let cell = |entry: &HandlerEntry| match entry {
            HandlerEntry::Handler(ActiveHandler {
                effect, state: Some(state), code: None, ..
            }) => Some((self.program.effects.get(*effect).args().first()?.clone(), state.clone())),
            _ => None,
        };
        self.handlers.iter().filter_map(cell).collect()
    }

    /// The handler that takes an operation, with its position and the clause that then runs.
    fn taker(&self, call: OperationCall) -> Option<(usize, &ActiveHandler, Option<ClauseCode>)> {
        use BuiltinOperation::{StateGet, StatePut};
        let OperationCall { operation, effect, lexical } = call;
        let is_state = matches!(operation, HandledOperation::Builtin(StateGet | StatePut));
        let (position, handler) =
            self.find(effect, |handler| is_state || self.clause(handler, operation).is_some())?;
        let clause = if lexical || !is_state { self.clause(handler, operation) } else { None };
        Some((position, handler, clause))
    }

    pub(super) fn enters_clause(&self, operation: u32) -> bool {
        let taker = self.taker(self.program.operations[operation as usize]);
        taker.is_some_and(|(_, _, clause)| clause.is_some())
    }

    /// `None` if a handler takes the operation.
    pub(super) fn start_request(
        &mut self,
        operation: u32,
        args: Register,
        count: u32,
    ) -> Result<Option<Value>, MachineError> {
        let call = self.program.operations[operation as usize];
        let (HandledOperation::Builtin(operation), None) = (call.operation, self.taker(call))
        else {
            return Ok(None);
        };
        self.reach_world(args, count, |args, world| io::start_request(operation, args, world))
            .map(Some)
    }

    fn reach_world(
        &mut self,
        args: Register,
        count: u32,
        perform: impl FnOnce(Args<'_>, &mut dyn World) -> Result<Value, MachineError>,
    ) -> Result<Value, MachineError> {
        let values = &self.stack[self.base + args as usize..][..count as usize];
        // A run that is to start again must not run out of fuel in the middle of an operation.
        let unhurried = Meter::new(Limits { fuel: u64::MAX, ..self.options.limits }, &|| false);
        let meter =
            if matches!(self.journal, Journal::Recording(_)) { &unhurried } else { self.meter };
        let result = self.journal.next(|| perform(Args { values, meter }, self.world))?;
        self.meter.notice_cancellation()?;
        Ok(result)
    }

    pub(super) fn perform(
        &mut self,
        to: Register,
        operation: u32,
        args: Register,
        count: u32,
    ) -> Result<(), MachineError> {
        let call @ OperationCall { operation, effect, .. } =
            self.program.operations[operation as usize];
        let found = self.taker(call);
        if self.program.audit.is_some() {
            self.audit_operation(effect, found.map_or(0, |(_, handler, _)| handler.depth))?;
        }
        let Some((position, handler, clause)) = found else {
            let result = match operation {
                HandledOperation::Builtin(operation) => {
                    let limits = self.options.limits;
                    self.reach_world(args, count, |args, world| {
                        io::perform(operation, args, world, limits)
                    })?
                }
                HandledOperation::User(_) => {
                    let effect = self.program.effects.get(effect).clone();
                    return Err(Stop::Unsupported(Unsupported::Unhandled(effect)).into());
                }
            };
            self.set(to, result);
            return Ok(());
        };

        // `put` stores first, whatever its clause does.
        let mut before = handler.state.clone();
        let stores = operation == HandledOperation::Builtin(BuiltinOperation::StatePut);
        if stores {
            self.handler(position)?.state = Some(self.get(args).clone());
        }
        let Some(clause) = clause else {
            before = if stores { Some(Value::Unit) } else { before };
            self.set(to, before.ok_or(Stop::Unsupported(Unsupported::EmptyCell))?);
            return Ok(());
        };
        let passed: Fields = self.take_all(args, count);
        Ok(self.start_clause(position, clause, before.unwrap_or_default(), passed, to, args)?)
    }

    /// The operation's window is free from `top` up, and its result goes to `to`.
    fn start_clause(
        &mut self,
        position: usize,
        clause: ClauseCode,
        state: Value,
        args: Fields,
        to: Register,
        top: Register,
    ) -> Result<(), OpError> {
        let ActiveHandler { code, base, depth, .. } = *self.handler(position)?;
        let shared = code.map_or(0, |code| self.program.handlers[code as usize].shared);
        self.call(Some(to), clause.entry, top, 0);
        let mut continuation = Value::Unit;
        if clause.style == ClauseStyle::InPlace {
            self.share(base, self.base, shared)?;
            self.handlers.push(HandlerEntry::Mask(self.handlers.len() - position));
        } else {
            if clause.style == ClauseStyle::Capturing {
                self.meter.reserve(self.base - base, size_of::<Value>())?;
                let saved = Continuation {
                    stack: self.stack[base..self.base].to_vec(),
                    frames: self.frames.split_off(depth),
                    handlers: self.handlers.split_off(position),
                    base,
                    depth,
                };
                continuation = saved.into_value();
            }
            // The clause takes the place of the body, whose window has the shared registers.
            self.frames.truncate(depth);
            self.handlers.truncate(position);
            self.base = base;
        }
        self.make_room(self.base + (shared + CLAUSE_ARGS) as usize + args.len())?;
        for (register, value) in
            (shared..).zip([state, continuation, Value::Unit].into_iter().chain(args))
        {
            self.set(register, value);
        }
        Ok(())
    }

    /// The position of the handler whose clause is running in place.
    fn running(&self) -> Result<usize, OpError> {
        match self.handlers.last() {
            Some(HandlerEntry::Mask(hidden)) => Ok(self.handlers.len() - 1 - hidden),
            Some(HandlerEntry::Handler(_)) | None => Err(OpError::IllTyped),
        }
    }

    pub(super) fn set_state(&mut self, from: Register) -> Result<(), OpError> {
        self.handler(self.running()?)?.state = Some(self.take(from));
        Ok(())
    }

    pub(super) fn abandon(&mut self, from: Register) -> Result<(), OpError> {
        let (position, value) = (self.running()?, self.get(from).clone());
        let depth = self.handler(position)?.depth;
        self.frames.truncate(depth);
        self.handlers.truncate(position);
        self.leave(value);
        Ok(())
    }

    /// Puts a copy of the continuation above this window, as if it had been called.
    pub(super) fn resume(
        &mut self,
        to: Register,
        continuation: Register,
        args: Register,
        updated: bool,
    ) -> Result<(), OpError> {
        let function = self.function(continuation)?.clone();
        let Callable::Continuation { saved, size } = function.callable() else {
            return Err(OpError::IllTyped);
        };
        let saved: &Continuation = saved.downcast_ref().expect("only the machine makes one");
        self.meter.spend(size / 4)?;
        let value = self.take(args);
        let state = if updated { Some(self.take(args + 1)) } else { None };
        self.call(Some(to), self.next, args, 0);
        let (base, depth, position) = (self.base, self.frames.len(), self.handlers.len());
        let moved = |old: usize| old - saved.base + base;

        // Each window that is put back needs all its registers, not only those that were live.
        self.make_room(base + saved.stack.len() + self.program.max_window_size as usize)?;
        self.stack[base..][..saved.stack.len()].clone_from_slice(&saved.stack);
        let frames = saved.frames.iter();
        self.frames.extend(
            frames.map(|&frame| CallFrame { base: moved(frame.base as usize) as u32, ..frame }),
        );
        self.handlers.extend(saved.handlers.iter().cloned().map(|mut entry| {
            if let HandlerEntry::Handler(handler) = &mut entry {
                (handler.base, handler.depth) =
                    (moved(handler.base), handler.depth - saved.depth + depth);
            }
            entry
        }));
        if state.is_some() {
            self.handler(position)?.state = state;
        }
        self.leave(value);
        Ok(())
    }
}
