//! The register machine. Its stack is data, so depth is a limit and a continuation is a copy.
//!
//! Registers and tables are indexed freely: the compiler made every index. Values are not
//! trusted, and one of the wrong type stops the run.
//!
//! To debug a run, ask for a trace in `EvalOptions`, or print each op in `execute`. That loop is
//! the hot path: time any change to it on `benches/speed.vera`.

mod arithmetic;
mod audit;
mod descent;
mod effects;
mod execute;
mod io;
mod native;
mod unbounded;

use std::cell::Cell;

use vera_hir::{Db, Site};
use vera_types::{Effect, Ty};

use self::effects::HandlerEntry;
pub use self::native::Step;
use crate::builtins::Iteration;
use crate::compile::compile;
use crate::journal::Journal;
use crate::meter::Meter;
use crate::native::NativeTier;
use crate::program::{Address, Op, Program, Register};
use crate::{
    EvalOptions, Evaluation, FailedDescent, OpError, Resource, Stop, TraceStep, Value, World,
};

/// The state of one run.
pub struct Machine<'a> {
    db: &'a dyn Db,
    pub(crate) program: &'a mut Program,
    world: &'a mut dyn World,
    pub(crate) journal: Journal,
    /// It is taken out while it runs.
    pub(crate) tier: Option<Box<dyn NativeTier>>,
    /// Native code is served no op while more bytes than this are live.
    max_native_bytes: usize,
    meter: &'a Meter<'a>,
    options: &'a EvalOptions<'a>,
    stack: Vec<Value>,
    frames: Vec<CallFrame>,
    handlers: Vec<HandlerEntry>,
    iterations: Vec<Iteration>,
    /// The next op, and the start of its window.
    next: Address,
    base: usize,
    trace: Vec<TraceStep>,
    failed_descent: Cell<Option<FailedDescent>>,
}

/// Where a call returns to.
#[derive(Clone, Copy)]
pub struct CallFrame {
    /// The caller's next op, and the start of its window.
    pub next: Address,
    pub base: u32,
    /// The caller's register for the result.
    pub to: Register,
    /// The op that made the call, which a tail call replaces.
    pub call: Address,
}

/// Stands for the op of a call that came from outside.
const OUTSIDE: Address = Address::MAX;

/// Why the machine stops. A [`Stop`] is boxed to keep this small, since every op may return one.
pub enum MachineError {
    Op(OpError),
    Stop(Box<Stop>),
}

impl From<OpError> for MachineError {
    fn from(error: OpError) -> MachineError {
        MachineError::Op(error)
    }
}

impl From<Stop> for MachineError {
    fn from(stop: Stop) -> MachineError {
        MachineError::Stop(Box::new(stop))
    }
}

impl<'a> Machine<'a> {
    pub(crate) fn new(
        db: &'a dyn Db,
        program: &'a mut Program,
        world: &'a mut dyn World,
        meter: &'a Meter<'a>,
        options: &'a EvalOptions<'a>,
    ) -> Self {
        Machine {
            db,
            program,
            world,
            journal: Journal::Off,
            tier: None,
            max_native_bytes: 0,
            meter,
            options,
            stack: Vec::new(),
            frames: Vec::new(),
            handlers: Vec::new(),
            iterations: Vec::new(),
            next: 0,
            base: 0,
            trace: Vec::new(),
            failed_descent: Cell::new(None),
        }
    }

    /// Runs a routine to its end. After a stop, only [`Machine::finish`] may follow.
    pub(crate) fn run(&mut self, routine: u32, args: Vec<Value>) -> Result<Value, Stop> {
        let entry = self.entry(routine);
        self.run_from(entry, args)
    }

    /// The same for code that is compiled already.
    pub(crate) fn run_from(&mut self, entry: Address, args: Vec<Value>) -> Result<Value, Stop> {
        (self.stack, self.base, self.next) = (args, 0, entry);
        self.frames.push(CallFrame { next: OUTSIDE, base: 0, to: 0, call: OUTSIDE });
        self.execute::<false>().map_err(|error| match error {
            MachineError::Stop(stop) => *stop,
            MachineError::Op(error) => Stop::from_error(error, self.site().ok()),
        })
    }

    /// Provides a cell that no handler of the program's owns.
    pub(crate) fn add_cell(&mut self, ty: Ty, state: Option<Value>) {
        let effect = self.program.effect(self.db, Effect::State(ty));
        self.handlers.push(HandlerEntry::cell(effect, state));
    }

    pub(crate) fn finish(self, result: Result<Value, Stop>) -> Evaluation {
        // A handled body has a frame, but is no call.
        let is_call = |&op: &Address| !matches!(self.program.ops[op as usize], Op::Handle { .. });
        let callers = self.frames.iter().skip(1).rev().map(|frame| frame.next - 1).filter(is_call);
        let current = self.frames.first().map(|_| self.next - 1);
        let sites =
            current.into_iter().chain(callers).filter_map(|op| self.program.sites[op as usize]);
        Evaluation {
            result,
            backtrace: sites.take(Evaluation::MAX_BACKTRACE).collect(),
            cells: self.outer_cells(),
            trace: self.trace,
            fuel_used: self.meter.used(),
            failed_descent: self.failed_descent.get(),
        }
    }

    /// The site of the op that is being run.
    fn site(&self) -> Result<Site, OpError> {
        self.program.sites[self.next as usize - 1].ok_or(OpError::IllTyped)
    }

    /// The first op of a routine, which is compiled if it was not yet.
    #[inline]
    pub fn entry(&mut self, routine: u32) -> Address {
        match self.program.entries[routine as usize] {
            Some(entry) => entry,
            None => compile(self.db, self.program, routine),
        }
    }

    #[inline(always)]
    fn get(&self, register: Register) -> &Value {
        &self.stack[self.base + register as usize]
    }

    #[inline(always)]
    fn take(&mut self, register: Register) -> Value {
        std::mem::take(&mut self.stack[self.base + register as usize])
    }

    #[inline(always)]
    fn set(&mut self, register: Register, value: Value) {
        let slot = &mut self.stack[self.base + register as usize];
        // Most registers hold numbers, and the test is cheaper than a call to drop one.
        if slot.is_scalar() {
            std::mem::forget(std::mem::replace(slot, value));
        } else {
            *slot = value;
        }
    }

    #[inline(always)]
    fn int(&self, register: Register) -> Result<i64, OpError> {
        if let Value::Int(value) = *self.get(register) { Ok(value) } else { Err(OpError::IllTyped) }
    }

    fn registers(&self, first: Register, count: u32) -> &[Value] {
        &self.stack[self.base + first as usize..][..count as usize]
    }

    fn take_all<C: FromIterator<Value>>(&mut self, first: Register, count: u32) -> C {
        let registers = &mut self.stack[self.base + first as usize..][..count as usize];
        registers.iter_mut().map(std::mem::take).collect()
    }

    /// Makes the stack at least `length` long.
    #[inline(always)]
    fn make_room(&mut self, length: usize) -> Result<(), OpError> {
        let bytes = length * size_of::<Value>() + self.frames.len() * size_of::<CallFrame>();
        if bytes > self.options.limits.stack_bytes.min(u32::MAX as usize) {
            return Err(OpError::Exhausted(Resource::Stack));
        }
        if length > self.stack.len() {
            self.stack.resize(length, Value::Unit);
        }
        Ok(())
    }

    /// Goes to `entry` with the window at `args`, or for a tail call with this window.
    #[inline(always)]
    fn call(&mut self, to: Option<Register>, entry: Address, args: Register, count: u32) {
        let call = self.next - 1;
        if let Some(to) = to {
            self.frames.push(CallFrame { next: self.next, base: self.base as u32, to, call });
            self.base += args as usize;
        } else {
            let window = &mut self.stack[self.base..];
            for position in 0..count as usize {
                window.swap(position, args as usize + position);
            }
            if let Some(frame) = self.frames.last_mut() {
                frame.call = call;
            }
        }
        self.next = entry;
    }

    /// Returns from the innermost call, and gives the value back if that came from outside.
    #[inline(always)]
    fn leave(&mut self, value: Value) -> Option<Value> {
        match self.frames.pop() {
            Some(CallFrame { next, base, to, .. }) if next != OUTSIDE => {
                (self.next, self.base) = (next, base as usize);
                self.set(to, value);
                None
            }
            _ => Some(value),
        }
    }
}
