//! The ways back to the interpreter, for one op or for good.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Value};
use vera_eval::native::{Address, Kind};

use super::registers::{Words, offset};
use super::{Emitter, words_signature};
use crate::analysis::Kinds;
use crate::flow::members;
use crate::raw::RawValue;
use crate::runtime::{self, AfterCall, Context, Exit, status};

/// An exit whose block is still empty.
pub(super) struct PendingExit {
    block: Block,
    exit: Exit,
    /// What the call before it returned.
    returned: Option<Words>,
}

impl Emitter<'_, '_> {
    /// A block that has the interpreter go on at `at`, where the registers have these kinds.
    pub(super) fn exit_to(
        &mut self,
        at: Address,
        kinds: Kinds,
        call: Option<(AfterCall, Words)>,
    ) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        let (after_call, returned) = call.unzip();
        let exit = Exit { at, unboxed: kinds.unboxed().collect(), after_call };
        self.pending_exits.push(PendingExit { block, exit, returned });
        block
    }

    /// The exit that repeats the op in hand, which must not have changed anything yet. Inlined code
    /// gives up instead.
    fn exit_block(&mut self) -> Block {
        if let Some(continuation) = self.continuation {
            return continuation.give_up;
        }
        let block = self.exit.unwrap_or_else(|| self.exit_to(self.at, self.before, None));
        *self.exit.insert(block)
    }

    pub(super) fn exit(&mut self) {
        let exit = self.exit_block();
        self.builder.ins().jump(exit, &[]);
    }

    pub(super) fn exit_and_go_on(&mut self) {
        self.exit();
        self.open_unreachable_block();
    }

    /// For the ops after one that has ended its block, which are emitted all the same.
    pub(super) fn open_unreachable_block(&mut self) {
        let block = self.builder.create_block();
        self.builder.switch_to_block(block);
    }

    /// Exits unless `condition` holds.
    pub(super) fn require(&mut self, condition: Value) {
        let exit = self.exit_block();
        self.require_or(condition, exit);
    }

    pub(super) fn require_or(&mut self, condition: Value, exit: Block) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, next, &[], exit, &[]);
        self.enter(next);
    }

    pub(super) fn exit_if(&mut self, condition: Value) {
        let (exit, next) = (self.exit_block(), self.builder.create_block());
        self.builder.ins().brif(condition, exit, &[], next, &[]);
        self.enter(next);
    }

    pub(super) fn finish_exits(&mut self) {
        let shared = self.builder.create_block();
        self.builder.set_cold_block(shared);
        let [number, tag, payload] = [(); 3].map(|()| self.builder.append_block_param(shared, I64));
        for PendingExit { block, exit, returned } in std::mem::take(&mut self.pending_exits) {
            self.builder.switch_to_block(block);
            let context = self.context();
            for (position, &(register, kind)) in exit.unboxed.iter().enumerate() {
                let word = self.word(register, kind);
                self.store(word, context, (offset_of!(Context, scratch) + 8 * position) as i32);
            }
            let number = self.int(self.links.exits.len() as i64);
            self.links.exits.push(exit);
            let [tag, payload] = returned.unwrap_or([number; 2]);
            self.builder.ins().jump(shared, &[number, tag, payload].map(BlockArg::from));
        }
        self.builder.switch_to_block(shared);
        let (context, call) = (self.context(), self.builder.use_var(self.call));
        self.call_runtime(
            runtime::exit as *const (),
            &[context, self.window, number, call, tag, payload],
            0,
        );
        let exited = self.int(RawValue::EXITED);
        self.builder.ins().return_(&[exited, exited]);
    }

    /// Calls a helper that takes words, and gives so many.
    pub(super) fn call_runtime(
        &mut self,
        helper: *const (),
        arguments: &[Value],
        results: usize,
    ) -> Vec<Value> {
        let signature =
            words_signature(self.links.target.default_call_conv, arguments.len(), results);
        let signature = self.builder.import_signature(signature);
        let address = self.int(helper.expose_provenance() as i64);
        let call = self.builder.ins().call_indirect(signature, address, arguments);
        self.builder.inst_results(call).to_vec()
    }

    /// Has the interpreter run the op in hand, and then goes on.
    pub(super) fn interpret(&mut self) {
        if self.continuation.is_some() {
            return self.exit_and_go_on();
        }
        let flow = &self.plan.region.flows[&self.at];
        members(flow.read()).for_each(|register| self.spill(register, self.before[register]));
        let (context, at) = (self.context(), self.int(self.at.into()));
        let status =
            self.call_runtime(runtime::step as *const (), &[context, self.window, at], 1)[0];
        let must_exit = self.compare_with(IntCC::Equal, status, status::EXIT);
        self.exit_if(must_exit);
        if let Some(target) = flow.target {
            self.go_to_if(status, target);
        }
        for (to, kind) in self.after.only(flow.written()).unboxed() {
            let mut boxed = self.after.only(self.plan.region.live[&(self.at + 1)]);
            boxed[to] = Kind::Any;
            let [tag, payload] = self.load_words(self.window, offset(to));
            let (has_kind, exit) =
                (self.has_kind(tag, kind), self.exit_to(self.at + 1, boxed, None));
            self.require_or(has_kind, exit);
            let value = self.scalar_of_word(kind, payload);
            self.define(to, kind, value);
        }
    }

    /// Counts a call or a turn of a loop, and now and then exits, so that the limits are looked at.
    /// A call of a helper would force every loop to keep its floats in memory.
    pub(super) fn tick(&mut self) {
        let (context, offset) = (self.context(), offset_of!(Context, ticks) as i32);
        let ticks = self.load(context, offset);
        let ticks = self.plus(ticks, -1);
        self.store(ticks, context, offset);
        let is_due = self.compare_with(IntCC::SignedLessThan, ticks, 0);
        self.exit_if(is_due);
    }
}
