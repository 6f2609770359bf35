//! Hands a run to native code, serves it meanwhile, and takes the run back.

use super::{CallFrame, Machine, MachineError, OUTSIDE};
use crate::heap::live_bytes;
use crate::program::{Address, Op, Program, Register};
use crate::{OpError, Value};

/// Native code keeps some dead values until it exits. So it has to, once values have grown by this much.
const MAX_GROWTH_BYTES: usize = 8 << 20;

/// How an op that was run for native code ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Next,
    Jumped,
    /// It was not run, since it would enter a handler's clause, or values have grown too much.
    Declined,
}

impl Machine<'_> {
    /// Gives the result if the run is over.
    #[inline(never)]
    pub(super) fn offer_to_native_tier(
        &mut self,
        at: Address,
    ) -> Result<Option<Value>, MachineError> {
        let Some(mut tier) = self.tier.take() else { return Ok(None) };
        let returned = tier.run(self, at);
        self.tier = Some(tier);
        Ok(returned?.and_then(|value| self.leave(value)))
    }

    /// Notes that the op in hand calls a closure with this code, which native code may then expect.
    pub(super) fn note_applied(&mut self, code: u32) {
        let seen = self.program.applied.entry(self.next - 1).or_default();
        if !seen.contains(&code) {
            seen.push(code);
        }
    }

    /// The code that has been compiled so far.
    pub fn program(&self) -> &Program {
        self.program
    }

    /// The start of the running window, and the op that called it.
    pub fn position(&self) -> (usize, Address) {
        (self.base, self.frames.last().map_or(OUTSIDE, |frame| frame.call))
    }

    /// The part of the stack that may be used by calls that take up to `frames` more frames. It has
    /// `room` values above the running window's start, if the limit allows that. It does not move
    /// until the interpreter goes on.
    pub fn lend_stack(&mut self, room: usize, frames: usize) -> &mut [Value] {
        self.max_native_bytes = live_bytes().saturating_add(MAX_GROWTH_BYTES);
        let taken = (self.frames.len() + frames) * size_of::<CallFrame>();
        let bytes = self.options.limits.stack_bytes.min(u32::MAX as usize).saturating_sub(taken);
        let allowed = bytes / size_of::<Value>();
        let wanted = (self.base + room).min(allowed);
        if self.stack.len() < wanted {
            self.stack.resize(wanted, Value::Unit);
        }
        let usable = self.stack.len().min(allowed);
        &mut self.stack[..usable]
    }

    /// A register of the window at `base`.
    #[inline]
    pub fn register(&mut self, base: usize, register: Register) -> &mut Value {
        &mut self.stack[base + register as usize]
    }

    /// Runs one op in the window at `base`. It must be one that neither calls nor returns.
    #[inline]
    pub fn step(&mut self, base: usize, at: Address) -> Result<Step, MachineError> {
        if live_bytes() > self.max_native_bytes
            || matches!(self.program.ops[at as usize], Op::Perform { operation, .. } if self.enters_clause(operation))
        {
            return Ok(Step::Declined);
        }
        (self.base, self.next) = (base, at);
        self.execute::<true>()?;
        Ok(if self.next == at + 1 { Step::Next } else { Step::Jumped })
    }

    /// What [`Op::Push`] does.
    #[inline(always)]
    pub fn push(array: &mut Value, element: impl FnOnce() -> Value) -> Result<(), OpError> {
        let Value::Array(array) = array else { return Err(OpError::IllTyped) };
        array.push(element);
        Ok(())
    }

    /// Pays for so many calls and turns of loops, and so notices a limit or a cancellation.
    pub fn spend(&self, fuel: usize) -> Result<(), OpError> {
        self.meter.spend(fuel)
    }

    /// Goes on at `next`, below the calls that native code had made, the outermost first. `call` is
    /// what has become of the one in [`Machine::position`].
    pub fn take_back(
        &mut self,
        call: Address,
        calls: impl Iterator<Item = CallFrame>,
        base: usize,
        next: Address,
    ) {
        if let Some(frame) = self.frames.last_mut() {
            frame.call = call;
        }
        self.frames.extend(calls);
        (self.base, self.next) = (base, next);
    }
}
