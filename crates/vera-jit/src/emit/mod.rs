//! Translates one region to a function of Cranelift's.
//!
//! Every such function takes its window, the op that called it, and its first unboxed parameters as
//! words. Other parameters lie in the window. It returns the two words of a value.
//!
//! | Module | What it emits |
//! |---|---|
//! | `registers` | Reads and writes of registers, and the counting of references |
//! | `ops`, `arithmetic` | Each op that does not call |
//! | `calls` | Calls and returns |
//! | `inlined` | A callee's ops in place of a call |
//! | `exits` | The ways back to the interpreter, and calls of the runtime |

mod arithmetic;
mod calls;
mod exits;
mod inlined;
mod ops;
mod registers;

use std::cell::Cell;
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, MemFlagsData, Signature, UserFuncName, Value,
};
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::FxHashMap;
use vera_eval::native::{Address, Kind, Op, Program, Register};

use self::exits::PendingExit;
use self::inlined::Continuation;
use self::registers::Pointer;
use crate::analysis::{Kinds, kinds_after};
use crate::inline::Plan;
use crate::range::Range;
use crate::runtime::{Context, Exit};

/// So many unboxed arguments are passed as words.
pub(crate) const ARGUMENTS_IN_REGISTERS: usize = 4;

/// What the code of a region refers to outside itself.
pub(crate) struct Links<'a> {
    /// The address of the [`Context`].
    pub(crate) context: usize,
    pub(crate) target: TargetFrontendConfig,
    /// The entry of each routine that it calls.
    pub(crate) callees: FxHashMap<u32, Address>,
    pub(crate) cells: &'a mut FxHashMap<Address, Box<Cell<usize>>>,
    pub(crate) shapes: &'a mut Vec<Vec<Kind>>,
    pub(crate) exits: &'a mut Vec<Exit>,
}

/// What a region shares with the callees that it inlines.
struct Output<'a, 'b> {
    builder: &'a mut FunctionBuilder<'b>,
    links: &'a mut Links<'b>,
    ranges: &'a mut FxHashMap<Value, Range>,
    window: Value,
    call: Variable,
}

/// Translates the ops of one plan.
struct Emitter<'a, 'b> {
    builder: &'a mut FunctionBuilder<'b>,
    links: &'a mut Links<'b>,
    /// The ranges that are known of integers. Each holds wherever its value is used.
    ranges: &'a mut FxHashMap<Value, Range>,
    window: Value,
    /// The op that called this function.
    call: Variable,
    program: &'a Program,
    plan: &'a Plan,
    /// `Some` in inlined code.
    continuation: Option<Continuation>,
    /// One for each op that is jumped to.
    blocks: FxHashMap<Address, Block>,
    variables: FxHashMap<(Register, Kind), Variable>,
    /// In inlined code, the two words of each boxed register.
    borrowed: FxHashMap<Register, [Variable; 2]>,
    /// What has been tested and loaded on every path to here, so that it need not be again.
    known: FxHashMap<Register, Pointer>,
    /// The op in hand, and the kinds of the registers before it and after it.
    at: Address,
    before: Kinds,
    after: Kinds,
    /// The exit that repeats the op in hand, once it has one.
    exit: Option<Block>,
    pending_exits: Vec<PendingExit>,
}

pub(crate) fn function(program: &Program, plan: &Plan, links: Links<'_>) -> Function {
    let target = links.target;
    let mut function = Function::with_name_signature(UserFuncName::default(), signature());
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let arguments = start(&mut builder);
    let call = builder.declare_var(I64);
    builder.def_var(call, arguments[1]);

    let links = &mut Links { ..links };
    let ranges = &mut FxHashMap::default();
    let output = Output { builder: &mut builder, links, ranges, window: arguments[0], call };
    let mut emitter = Emitter::new(output, program, plan, None);
    emitter.prologue(&arguments[2..]);
    emitter.translate_all();
    emitter.finish_exits();
    builder.seal_all_blocks();
    builder.finalize(target);
    function
}

/// Calls a function of a region from Rust, as `tier::Trampoline` says.
pub(crate) fn trampoline(target: TargetFrontendConfig) -> Function {
    let own = words_signature(target.default_call_conv, 5, 0);
    let mut function = Function::with_name_signature(UserFuncName::default(), own);
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let [code, window, call, words, result] = start(&mut builder)[..] else {
        unreachable!("the signature has five parameters")
    };
    let mut arguments = vec![window, call];
    for offset in (0..).step_by(8).take(ARGUMENTS_IN_REGISTERS) {
        arguments.push(builder.ins().load(I64, MemFlagsData::trusted(), words, offset));
    }
    let callee = builder.import_signature(signature());
    let returned = builder.ins().call_indirect(callee, code, &arguments);
    for (word, offset) in builder.inst_results(returned).to_vec().into_iter().zip([0, 8]) {
        builder.ins().store(MemFlagsData::trusted(), word, result, offset);
    }
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(target);
    function
}

/// The number of a list of kinds.
pub(crate) fn shape(shapes: &mut Vec<Vec<Kind>>, kinds: Vec<Kind>) -> u64 {
    let known = shapes.iter().position(|it| *it == kinds);
    known.unwrap_or_else(|| {
        shapes.push(kinds);
        shapes.len() - 1
    }) as u64
}

fn signature() -> Signature {
    words_signature(CallConv::Tail, 2 + ARGUMENTS_IN_REGISTERS, 2)
}

fn words_signature(call_conv: CallConv, params: usize, results: usize) -> Signature {
    let words = |count| vec![AbiParam::new(I64); count];
    Signature { params: words(params), returns: words(results), call_conv }
}

/// Opens the first block, and gives the function's parameters.
fn start(builder: &mut FunctionBuilder<'_>) -> Vec<Value> {
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    builder.block_params(block).to_vec()
}

impl<'a, 'b> Emitter<'a, 'b> {
    fn new(
        Output { builder, links, ranges, window, call }: Output<'a, 'b>,
        program: &'a Program,
        plan: &'a Plan,
        continuation: Option<Continuation>,
    ) -> Self {
        let mut blocks = FxHashMap::default();
        let targets = plan.ops.iter().filter_map(|at| plan.region.flows[at].target);
        // Inlined code never goes back to its start.
        let entry = continuation.is_none().then_some(plan.region.entry);
        for target in targets.chain(entry).filter(|at| plan.ops.contains(at)) {
            blocks.entry(target).or_insert_with(|| builder.create_block());
        }
        Emitter {
            builder,
            links,
            ranges,
            window,
            call,
            program,
            plan,
            continuation,
            blocks,
            variables: FxHashMap::default(),
            borrowed: FxHashMap::default(),
            known: FxHashMap::default(),
            at: plan.region.entry,
            before: Kinds::starting_with(&[]),
            after: plan.parameters,
            exit: None,
            pending_exits: Vec::new(),
        }
    }

    fn prologue(&mut self, words: &[Value]) {
        let parameters = Vec::from_iter(self.after.unboxed());
        for (&(register, kind), &word) in parameters.iter().zip(words) {
            let value = self.scalar_of_word(kind, word);
            self.define(register, kind, value);
            self.before[register] = kind;
        }
        let end = self.place(self.plan.region.registers);
        let limit = self.context_field(offset_of!(Context, stack_end));
        let has_room = self.builder.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        self.require(has_room);
        if self
            .has_op(|op| matches!(op, Op::Call { to: Some(_), .. } | Op::Apply { to: Some(_), .. }))
        {
            let floor = self.context_field(offset_of!(Context, real_stack_floor));
            let depth = self.builder.ins().get_stack_pointer(I64);
            let has_room = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, depth, floor);
            self.require(has_room);
        }
        for &(register, kind) in parameters.iter().skip(ARGUMENTS_IN_REGISTERS) {
            let value = self.scalar(register, kind);
            self.define(register, kind, value);
        }
        self.go_to(self.plan.region.entry);
    }

    fn translate_all(&mut self) {
        let plan = self.plan;
        plan.ops.iter().for_each(|&at| self.translate(at));
    }

    fn translate(&mut self, at: Address) {
        if let Some(&block) = self.blocks.get(&at) {
            self.builder.switch_to_block(block);
            self.known.clear();
        }
        (self.at, self.before, self.exit) = (at, self.plan.kinds_at[&at], None);
        self.after = kinds_after(self.program, at, self.before);
        let op = self.program.ops[at as usize];
        self.op(op);
        self.forget_pointers_after(op);
        let ends_block = self.blocks.contains_key(&(at + 1)) || !self.plan.ops.contains(&(at + 1));
        if self.plan.region.flows[&at].goes_on && ends_block {
            self.go_to(at + 1);
        }
    }

    /// A handler's clause may still read a register of a handled body that the body is done with.
    fn owns_window(&self) -> bool {
        self.program.parameters.contains_key(&self.plan.region.entry)
    }

    fn has_op(&self, is_wanted: impl Fn(Op) -> bool) -> bool {
        self.plan.region.flows.keys().any(|&at| is_wanted(self.program.ops[at as usize]))
    }

    /// Ends the block with a jump, and first boxes the registers that `target` wants boxed. Inlined
    /// code gives up if its plan leaves `target` out.
    fn go_to(&mut self, target: Address) {
        let Some(&block) = self.blocks.get(&target) else { return self.exit() };
        let wanted = self.plan.kinds_at[&target];
        for (register, kind) in self.after.only(self.plan.region.live[&target]).unboxed() {
            if wanted[register] == Kind::Any {
                self.spill(register, kind);
            }
        }
        self.builder.ins().jump(block, &[]);
    }

    fn go_to_if(&mut self, condition: Value, target: Address) {
        let next = self.when(condition);
        self.go_to(target);
        self.enter(next);
    }

    /// Opens a block that is entered if `condition` holds, and gives the one that is entered otherwise.
    fn when(&mut self, condition: Value) -> Block {
        let (then, otherwise) = (self.builder.create_block(), self.builder.create_block());
        self.builder.ins().brif(condition, then, &[], otherwise, &[]);
        self.enter(then);
        otherwise
    }

    /// Ends the block with a jump to `next`, and opens that.
    fn rejoin(&mut self, next: Block) {
        self.builder.ins().jump(next, &[]);
        self.enter(next);
    }

    /// Opens a block to which nothing more will jump. A variable keeps its value on the way into such
    /// a block, and with it its range.
    fn enter(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    fn mark_cold(&mut self) {
        if let Some(block) = self.builder.current_block() {
            self.builder.set_cold_block(block);
        }
    }

    fn int(&mut self, value: i64) -> Value {
        let constant = self.builder.ins().iconst(I64, value);
        self.ranges.insert(constant, Range::only(value));
        constant
    }

    fn range(&self, integer: Value) -> Range {
        self.ranges.get(&integer).copied().unwrap_or(Range::ANY)
    }

    fn compare_with(&mut self, condition: IntCC, left: Value, right: i64) -> Value {
        let right = self.int(right);
        self.builder.ins().icmp(condition, left, right)
    }

    fn plus(&mut self, left: Value, right: i64) -> Value {
        let right = self.int(right);
        self.builder.ins().iadd(left, right)
    }

    fn load(&mut self, address: Value, offset: i32) -> Value {
        self.builder.ins().load(I64, MemFlagsData::trusted(), address, offset)
    }

    fn load_u32(&mut self, address: Value, offset: i32) -> Value {
        self.builder.ins().uload32(MemFlagsData::trusted(), address, offset)
    }

    fn store(&mut self, value: Value, address: Value, offset: i32) {
        self.builder.ins().store(MemFlagsData::trusted(), value, address, offset);
    }

    fn context(&mut self) -> Value {
        self.int(self.links.context as i64)
    }

    fn context_field(&mut self, offset: usize) -> Value {
        let context = self.context();
        self.load(context, offset as i32)
    }
}
