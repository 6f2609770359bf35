//! What native code calls, and the state that it shares with Rust.
//!
//! Each helper is called only by code that `tier` has entered, with that tier's [`Context`], and with
//! pointers into the machine's stack. None may unwind, since native code has no tables for that.

use std::any::Any;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};

use vera_eval::native::{Address, CallFrame, Kind, Machine, MachineError, Register, Step, Tag};
use vera_eval::{Record, Value};

use crate::flow::{MAX_REGISTERS, Registers, members};
use crate::raw::{RawValue, scalar};

/// How many calls and turns of loops are made between two looks at the limits.
pub(crate) const TICKS_PER_POLL: i64 = 1 << 16;

/// Native code has its address, and reads the first fields by their offsets.
pub(crate) struct Context {
    /// No window may end above this address.
    pub(crate) stack_end: usize,
    /// No call is made once the real stack has grown down to this address.
    pub(crate) real_stack_floor: usize,
    pub(crate) ticks: i64,
    /// One for each closure code below `closure_count`.
    pub(crate) closures: *const ClosureRow,
    pub(crate) closure_count: usize,
    /// Where an exit puts its unboxed registers, in the order of [`Exit::unboxed`].
    pub(crate) scratch: [i64; MAX_REGISTERS as usize],

    /// The lifetime is not really static: both are set for each entry into native code.
    pub(crate) machine: *mut Machine<'static>,
    pub(crate) stack: *mut Value,
    pub(crate) exits: Vec<Exit>,
    pub(crate) unwinding: Unwinding,
}

/// The native entries of one closure's code. Zero stands for one that is not compiled.
#[derive(Clone, Copy, Default)]
pub(crate) struct ClosureRow {
    pub(crate) ty: u64,
    /// Equal for two types exactly if their parameters have the same kinds.
    pub(crate) shape: u64,
    pub(crate) entry: usize,
    pub(crate) unchecked_entry: usize,
}

/// One place at which native code gives the run back.
pub(crate) struct Exit {
    /// The op that the interpreter goes on with.
    pub(crate) at: Address,
    pub(crate) unboxed: Vec<(Register, Kind)>,
    pub(crate) after_call: Option<AfterCall>,
}

/// The registers of a function whose callee has just returned or exited.
#[derive(Clone, Copy)]
pub(crate) struct AfterCall {
    /// Takes the result.
    pub(crate) to: Register,
    /// Their places may hold values that the interpreter would have overwritten.
    pub(crate) dead: Registers,
}

/// What is gathered as the native calls return from an exit, the innermost first.
#[derive(Default)]
pub(crate) struct Unwinding {
    /// The window and the op of the exit.
    pub(crate) position: (usize, Address),
    pub(crate) frames: Vec<CallFrame>,
    /// The op that called the function which exited last.
    pub(crate) call: Address,
    /// Why the op at the exit failed, if it was run.
    pub(crate) failure: Option<Failure>,
}

pub(crate) enum Failure {
    Error(MachineError),
    /// A bug, or a cancellation of the database.
    Panic(Box<dyn Any + Send>),
}

/// What a helper tells native code to do next.
pub(crate) mod status {
    pub(crate) const NEXT: i64 = 0;
    pub(crate) const JUMP: i64 = 1;
    pub(crate) const EXIT: i64 = 2;
}

impl Context {
    pub(crate) fn new() -> Context {
        Context {
            stack_end: 0,
            real_stack_floor: 0,
            ticks: TICKS_PER_POLL,
            closures: std::ptr::null(),
            closure_count: 0,
            scratch: [0; MAX_REGISTERS as usize],
            machine: std::ptr::null_mut(),
            stack: std::ptr::null_mut(),
            exits: Vec::new(),
            unwinding: Unwinding::default(),
        }
    }

    /// The position of a place on the machine's stack.
    fn index_of(&self, place: *mut Value) -> usize {
        (place.addr() - self.stack.addr()) / size_of::<Value>()
    }

    /// Runs `work` on the machine. If that fails or unwinds, native code must exit.
    #[inline(always)]
    fn with_machine(
        &mut self,
        work: impl FnOnce(&mut Machine<'_>) -> Result<i64, MachineError>,
    ) -> i64 {
        // SAFETY: `tier` has set the pointer from its exclusive borrow, which it does not use meanwhile.
        let machine = unsafe { &mut *self.machine };
        let failure = match catch_unwind(AssertUnwindSafe(|| work(machine))) {
            Ok(Ok(status)) => return status,
            Ok(Err(error)) => Failure::Error(error),
            Err(panic) => Failure::Panic(panic),
        };
        self.unwinding.failure = Some(failure);
        status::EXIT
    }
}

/// Has the interpreter run one op.
pub(crate) extern "C" fn step(context: &mut Context, window: *mut Value, at: Address) -> i64 {
    let base = context.index_of(window);
    context.with_machine(|machine| {
        Ok(match machine.step(base, at)? {
            Step::Next => status::NEXT,
            Step::Jumped => status::JUMP,
            Step::Declined => status::EXIT,
        })
    })
}

/// Gives the payload of a data value or a tuple whose fields are still to be written.
pub(crate) extern "C" fn blank_record(tag: Tag, count: usize) -> i64 {
    RawValue::owning(Value::Data(Record::blank(tag, count))).payload
}

/// The length of a string, or -1 for any other value.
///
/// # Safety
/// The words must be those of a live value.
pub(crate) unsafe extern "C" fn string_length(tag: i64, payload: i64) -> i64 {
    // SAFETY: the caller's promise. The value is not dropped.
    let text = ManuallyDrop::new(unsafe { RawValue { tag, payload }.into_value() });
    if let Value::String(text) = &*text { text.len() as i64 } else { -1 }
}

/// A byte of a string, or -1 where the interpreter has more to do.
///
/// # Safety
/// The words must be those of a live value.
pub(crate) unsafe extern "C" fn string_byte(tag: i64, payload: i64, index: usize) -> i64 {
    // SAFETY: the caller's promise. The value is not dropped.
    let text = ManuallyDrop::new(unsafe { RawValue { tag, payload }.into_value() });
    let Value::String(text) = &*text else { return -1 };
    text.bytes_at_hand().and_then(|bytes| bytes.get(index)).map_or(-1, |&byte| byte.into())
}

/// Appends a unit, which native code then overwrites.
pub(crate) extern "C" fn grow(array: &mut Value) {
    _ = Machine::push(array, || Value::Unit);
}

/// # Safety
/// The words must own their value.
pub(crate) unsafe extern "C" fn release(tag: i64, payload: i64) {
    // SAFETY: the caller's promise.
    drop(unsafe { RawValue { tag, payload }.into_value() });
}

/// Writes one function's state back to the machine. `call` is the op that called that function.
///
/// # Safety
/// After a call, the words must be what it returned.
pub(crate) unsafe extern "C" fn exit(
    context: &mut Context,
    window: *mut Value,
    number: usize,
    call: Address,
    tag: i64,
    payload: i64,
) {
    let base = context.index_of(window);
    // SAFETY: as in `with_machine`.
    let machine = unsafe { &mut *context.machine };
    let (Exit { at, unboxed, after_call }, unwinding) =
        (&context.exits[number], &mut context.unwinding);
    for (&(register, kind), bits) in unboxed.iter().zip(context.scratch) {
        *machine.register(base, register) = scalar(kind, bits);
    }
    match *after_call {
        Some(AfterCall { to, dead }) if tag == RawValue::EXITED => {
            members(dead).for_each(|register| *machine.register(base, register) = Value::Unit);
            unwinding.frames.push(CallFrame {
                next: *at,
                base: base as u32,
                to,
                call: unwinding.call,
            });
        }
        // The result is not of the kind that was expected.
        Some(AfterCall { to, .. }) => {
            // SAFETY: the caller's promise.
            *machine.register(base, to) = unsafe { RawValue { tag, payload }.into_value() };
            unwinding.position = (base, *at);
        }
        None => unwinding.position = (base, *at),
    }
    unwinding.call = call;
}
