//! Decides what is hot, compiles it, and enters it.

use std::cell::{Cell, UnsafeCell};
use std::panic::resume_unwind;

use cranelift_codegen::ir::Function;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};
use rustc_hash::FxHashMap;
use vera_eval::Value;
use vera_eval::native::{Address, Kind, Machine, MachineError, NativeTier, Op};

use crate::analysis::Region;
use crate::emit::{self, ARGUMENTS_IN_REGISTERS, Links};
use crate::inline::Plan;
use crate::raw::{RawValue, is_layout_known, kind_of};
use crate::runtime::{ClosureRow, Context, Failure, TICKS_PER_POLL};

/// Compiling a small function costs about as much as interpreting so many calls of it.
const DEFAULT_THRESHOLD: u32 = 500;
/// Longer code takes too long to compile, and is seldom hot throughout.
const MAX_OPS: usize = 4_000;
/// How much of the real stack native calls may take. Deeper ones exit, and start afresh.
const REAL_STACK_BYTES: usize = 256 << 10;
/// A native call takes at least a return address and a frame pointer.
const MAX_NATIVE_CALLS: usize = REAL_STACK_BYTES / 16 + 1;
/// How many values the machine's stack is given room for, above the window that is entered.
const STACK_ROOM: usize = 2048;

/// The native tier of one evaluator.
pub struct Jit {
    threshold: u32,
    /// One for each op that has been offered.
    states: Vec<State>,
    /// Made when it is first needed, so a short run pays nothing. `Err` once it has failed.
    compiler: Option<Result<Compiler, CompileError>>,
}

enum State {
    Offered(u32),
    Compiled(Box<Entry>),
    Refused,
}

struct Entry {
    code: usize,
    /// What the code expects in the first registers.
    kinds: Vec<Kind>,
    registers: u32,
}

#[derive(Debug, thiserror::Error)]
enum CompileError {
    #[error("values have another layout in this build")]
    Layout,
    #[error("the code is too large")]
    TooLarge,
    #[error(transparent)]
    Cranelift(#[from] Box<ModuleError>),
}

/// Calls native code: its address, the window, the op of the call, its arguments, and its result.
type Trampoline =
    unsafe extern "C" fn(usize, *mut Value, u64, &[i64; ARGUMENTS_IN_REGISTERS], &mut RawValue);

struct Compiler {
    /// `None` only while it is dropped.
    module: Option<JITModule>,
    trampoline: Trampoline,
    context: Box<UnsafeCell<Context>>,
    /// The address of each window's code, or zero. Callers read it through a pointer that never moves.
    cells: FxHashMap<Address, Box<Cell<usize>>>,
    closures: Vec<ClosureRow>,
    shapes: Vec<Vec<Kind>>,
}

impl Default for Jit {
    fn default() -> Self {
        Self::with_threshold(DEFAULT_THRESHOLD)
    }
}

impl Jit {
    /// Compiles a function or a loop once it has been interpreted so often. Tests use 0.
    pub fn with_threshold(threshold: u32) -> Self {
        Self { threshold, states: Vec::new(), compiler: None }
    }

    #[cold]
    fn compile(&mut self, machine: &mut Machine<'_>, at: Address) -> State {
        let _span = tracing::debug_span!("compile", at).entered();
        let compiled = match self.compiler.get_or_insert_with(Compiler::new) {
            Ok(compiler) => compiler.compile(machine, at).map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        compiled.map(|entry| State::Compiled(Box::new(entry))).unwrap_or_else(|cause| {
            tracing::debug!(cause, "left to the interpreter");
            State::Refused
        })
    }
}

impl NativeTier for Jit {
    fn run(
        &mut self,
        machine: &mut Machine<'_>,
        at: Address,
    ) -> Result<Option<Value>, MachineError> {
        let index = at as usize;
        if self.states.len() <= index {
            self.states.resize_with(machine.program().ops.len(), || State::Offered(0));
        }
        match &mut self.states[index] {
            State::Offered(count) if *count < self.threshold => *count += 1,
            State::Offered(_) => self.states[index] = self.compile(machine, at),
            State::Compiled(_) | State::Refused => {}
        }
        match (&self.states[index], &self.compiler) {
            (State::Compiled(entry), Some(Ok(compiler))) => compiler.enter(machine, entry),
            _ => Ok(None),
        }
    }
}

impl Compiler {
    fn new() -> Result<Self, CompileError> {
        if !is_layout_known() {
            return Err(CompileError::Layout);
        }
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        // Tail calls need frame pointers.
        let flags = [
            ("opt_level", "speed"),
            ("preserve_frame_pointers", "true"),
            ("enable_verifier", verifies),
        ];
        let mut module = JITModule::new(
            JITBuilder::with_flags(&flags, default_libcall_names()).map_err(Box::new)?,
        );
        let trampoline = emit::trampoline(module.target_config());
        let code = define(&mut module, trampoline)?;
        Ok(Self {
            // SAFETY: `emit::trampoline` has this signature, in the platform's convention.
            trampoline: unsafe { std::mem::transmute::<*const u8, Trampoline>(code) },
            module: Some(module),
            context: Box::new(UnsafeCell::new(Context::new())),
            cells: FxHashMap::default(),
            closures: Vec::new(),
            shapes: Vec::new(),
        })
    }

    fn compile(&mut self, machine: &mut Machine<'_>, at: Address) -> Result<Entry, CompileError> {
        let region = Region::new(machine.program(), at, MAX_OPS).ok_or(CompileError::TooLarge)?;
        let mut callees = FxHashMap::default();
        for &at in region.flows.keys() {
            if let Op::Call { routine, .. } = machine.program().ops[at as usize] {
                callees.insert(routine, machine.entry(routine));
            }
        }
        let declared = machine.program().parameters.get(&at).cloned();
        let is_callable = declared.is_some();
        // In the middle of a function, what the registers hold now is the best guess.
        let kinds = declared.unwrap_or_else(|| {
            let (base, live) = (machine.position().0, region.live[&at]);
            let kind = |it| {
                if live >> it & 1 == 1 { kind_of(machine.register(base, it)) } else { Kind::Any }
            };
            (0..region.registers).map(kind).collect()
        });

        let Some(module) = &mut self.module else { unreachable!("it is not being dropped") };
        let links = Links {
            context: self.context.get().expose_provenance(),
            target: module.target_config(),
            callees,
            cells: &mut self.cells,
            shapes: &mut self.shapes,
            exits: &mut self.context.get_mut().exits,
        };
        let registers = region.registers;
        let plan = Plan::new(machine.program(), region, &kinds);
        let function = emit::function(machine.program(), &plan, links);
        tracing::trace!(%function);
        let code = define(module, function)?.expose_provenance();
        if is_callable {
            self.cells.entry(at).or_default().set(code);
        }
        self.list_closures(machine);
        Ok(Entry { code, kinds, registers })
    }

    fn list_closures(&mut self, machine: &Machine<'_>) {
        let program = machine.program();
        for closure in &program.closures[self.closures.len()..] {
            let shape = emit::shape(&mut self.shapes, program.closure_parameters(closure.ty));
            self.closures.push(ClosureRow {
                ty: closure.ty.into(),
                shape,
                ..ClosureRow::default()
            });
        }
        let code = |entry| self.cells.get(&entry).map_or(0, |cell| cell.get());
        for (row, closure) in self.closures.iter_mut().zip(&program.closures) {
            (row.entry, row.unchecked_entry) = (code(closure.entry), code(closure.unchecked_entry));
        }
        let context = self.context.get_mut();
        (context.closures, context.closure_count) = (self.closures.as_ptr(), self.closures.len());
    }

    fn enter(
        &self,
        machine: &mut Machine<'_>,
        entry: &Entry,
    ) -> Result<Option<Value>, MachineError> {
        // SAFETY: no native code is running, so nothing else refers to the context.
        let ticks = unsafe { &mut (*self.context.get()).ticks };
        if *ticks < 0 {
            *ticks = TICKS_PER_POLL;
            machine.spend(TICKS_PER_POLL as usize)?;
        }

        let (base, call) = machine.position();
        let stack = machine.lend_stack(STACK_ROOM, MAX_NATIVE_CALLS);
        let Some(window) = stack.get(base..base + entry.registers as usize) else {
            return Ok(None);
        };
        let mut arguments = [0; ARGUMENTS_IN_REGISTERS];
        let unboxed = window.iter().zip(&entry.kinds).filter(|(_, kind)| **kind != Kind::Any);
        for (position, (value, kind)) in unboxed.enumerate() {
            if kind_of(value) != *kind {
                return Ok(None);
            }
            if let Some(argument) = arguments.get_mut(position) {
                *argument = RawValue::of(value).payload;
            }
        }

        let (mut result, context) = (RawValue::default(), self.context.get());
        let stack = stack.as_mut_ptr_range();
        // SAFETY: nothing else refers to the context. The code was compiled for this machine's program,
        // touches the stack only below `stack_end`, and tests each tag before it follows a pointer. The
        // stack does not move, and `machine` is not used, until it returns.
        unsafe {
            ((*context).stack, (*context).stack_end) = (stack.start, stack.end.addr());
            (*context).real_stack_floor =
                (&raw const result).addr().saturating_sub(REAL_STACK_BYTES);
            (*context).machine = std::ptr::from_mut(machine).cast();
            (self.trampoline)(
                entry.code,
                stack.start.add(base),
                call.into(),
                &arguments,
                &mut result,
            );
        }
        if result.tag != RawValue::EXITED {
            machine.take_back(call, std::iter::empty(), base, 0);
            // SAFETY: native code gives up the value that it returns.
            return Ok(Some(unsafe { result.into_value() }));
        }

        // SAFETY: native code has returned, so nothing else refers to the context.
        let unwinding = unsafe { &mut (*context).unwinding };
        let ((base, at), failure) = (unwinding.position, unwinding.failure.take());
        let next = at + Address::from(failure.is_some());
        machine.take_back(unwinding.call, unwinding.frames.drain(..).rev(), base, next);
        match failure {
            None => Ok(None),
            Some(Failure::Error(error)) => Err(error),
            Some(Failure::Panic(panic)) => resume_unwind(panic),
        }
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: its code is entered only through this compiler, and is not running.
            unsafe { module.free_memory() }
        }
    }
}

fn define(module: &mut JITModule, function: Function) -> Result<*const u8, Box<ModuleError>> {
    let id = module.declare_anonymous_function(&function.signature)?;
    module.define_function(id, &mut cranelift_codegen::Context::for_function(function))?;
    module.finalize_definitions()?;
    Ok(module.get_finalized_function(id))
}
