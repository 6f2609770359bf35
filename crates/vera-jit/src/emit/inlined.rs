//! A callee's ops in place of a call, as the plan has chosen them.
//!
//! Each callee has an emitter of its own. Its registers are all variables, and count no references.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use vera_eval::native::{Kind, Register, layout};

use super::ops::FUNCTION;
use super::registers::{Words, type_of};
use super::{Emitter, Output};
use crate::inline::Plan;

/// Where inlined code goes when it ends.
#[derive(Clone, Copy)]
pub(super) struct Continuation {
    /// Makes the outermost call after all.
    pub(super) give_up: Block,
    /// Takes the result: one parameter if `result` is unboxed, and otherwise its two words.
    done: Block,
    result: Kind,
}

/// The registers of a call.
#[derive(Clone, Copy)]
pub(super) struct Operands {
    /// `None` for a tail call.
    pub(super) to: Option<Register>,
    pub(super) args: Register,
    pub(super) count: u32,
    /// The closure that an `Apply` calls.
    pub(super) function: Option<Register>,
}

impl Emitter<'_, '_> {
    /// Tries what is inlined at the op in hand, and has `make_call` emit the call for when that gives up.
    pub(super) fn inline_or(&mut self, operands: Operands, make_call: impl FnOnce(&mut Self)) {
        if let Some(outer) = self.continuation {
            return self.inline_within(outer, operands);
        }
        let Some(callees) = self.plan.callees.get(&self.at) else { return make_call(self) };
        let give_up = self.builder.create_block();
        if !callees.iter().any(|callee| callee.is_partial) {
            self.builder.set_cold_block(give_up);
        }
        let continuation = self.continuation_to(operands.to, give_up);
        self.try_callees(continuation, operands);

        let next = self.builder.create_block();
        self.enter(give_up);
        self.known.clear();
        make_call(self);
        if operands.to.is_some() {
            self.builder.ins().jump(next, &[]);
        }
        self.enter(continuation.done);
        match operands.to {
            Some(to) => {
                self.receive(continuation, to);
                self.rejoin(next);
            }
            None => {
                let words = self.result_words(continuation);
                self.retain(words);
                self.builder.ins().return_(&words);
            }
        }
    }

    /// A call in code that is itself inlined.
    fn inline_within(&mut self, outer: Continuation, operands: Operands) {
        let Some(to) = operands.to else { return self.try_callees(outer, operands) };
        let continuation = self.continuation_to(Some(to), outer.give_up);
        self.try_callees(continuation, operands);
        self.enter(continuation.done);
        self.receive(continuation, to);
    }

    pub(super) fn return_inlined(&mut self, continuation: Continuation, from: Register) {
        let arguments = match continuation.result {
            Kind::Any => self.words(from).to_vec(),
            kind => vec![self.scalar(from, kind)],
        };
        if continuation.result == Kind::Int {
            // The result is not used until every return has widened its range.
            let range = self.range(arguments[0]);
            let result = self.builder.block_params(continuation.done)[0];
            self.ranges.entry(result).and_modify(|all| *all = all.union(range)).or_insert(range);
        }
        let arguments = Vec::from_iter(arguments.into_iter().map(Into::into));
        self.builder.ins().jump(continuation.done, &arguments);
    }

    fn continuation_to(&mut self, to: Option<Register>, give_up: Block) -> Continuation {
        let (done, result) =
            (self.builder.create_block(), to.map_or(Kind::Any, |to| self.after[to]));
        let parameters = if result == Kind::Any { 2 } else { 1 };
        for _ in 0..parameters {
            self.builder.append_block_param(done, type_of(result));
        }
        Continuation { give_up, done, result }
    }

    fn receive(&mut self, continuation: Continuation, to: Register) {
        if continuation.result == Kind::Any {
            let words = self.result_words(continuation);
            self.copy_into(to, words);
        } else {
            let value = self.builder.block_params(continuation.done)[0];
            self.define(to, continuation.result, value);
        }
    }

    fn result_words(&self, continuation: Continuation) -> Words {
        [0, 1].map(|position| self.builder.block_params(continuation.done)[position])
    }

    /// Ends the block. It gives up unless the function is one of the inlined ones.
    fn try_callees(&mut self, continuation: Continuation, operands: Operands) {
        let plan = self.plan;
        let Operands { args, count, function, .. } = operands;
        let arguments = Vec::from_iter((args..args + count).chain(function));
        for callee in plan.callees.get(&self.at).into_iter().flatten() {
            let Some((function, expected)) = function.zip(callee.closure) else {
                return self.inline(&callee.plan, continuation, &arguments);
            };
            let closure = self.pointer(function, FUNCTION);
            // One test of the code and the count together spares the callee a test of each index.
            let count = self.program.closures[expected as usize].captured_count;
            let (own, wanted) = (
                self.load(closure, layout::CLOSURE_CODE),
                i64::from(count) << 32 | i64::from(expected),
            );
            let is_expected = self.compare_with(IntCC::Equal, own, wanted);
            let is_another = self.when(is_expected);
            let first = match layout::captured_in_place(count) {
                Some(offset) => self.plus(closure, offset.into()),
                None => self.load(closure, layout::CLOSURE_CAPTURED.first),
            };
            let (parts, known_before) = ([self.int(count.into()), first], self.known.clone());
            self.remember_parts(function, parts);
            self.inline(&callee.plan, continuation, &arguments);
            self.known = known_before;
            self.enter(is_another);
            self.mark_cold();
        }
        self.builder.ins().jump(continuation.give_up, &[]);
    }

    fn inline(&mut self, plan: &Plan, continuation: Continuation, arguments: &[Register]) {
        let values: Vec<Vec<Value>> =
            Vec::from_iter((0..).zip(arguments).map(|(parameter, &from)| {
                match plan.parameters[parameter] {
                    Kind::Any => self.known_words(from).to_vec(),
                    kind => vec![self.scalar(from, kind)],
                }
            }));
        let known = (0..)
            .zip(arguments)
            .filter_map(|(parameter, from)| Some((parameter, self.known.get(from)?.clone())));
        let known = known.collect();
        let output = Output {
            builder: self.builder,
            links: self.links,
            ranges: self.ranges,
            window: self.window,
            call: self.call,
        };
        let mut callee = Emitter::new(output, self.program, plan, Some(continuation));
        for (parameter, value) in (0..).zip(values) {
            match value[..] {
                [tag, payload] => callee.replace(parameter, [tag, payload]),
                _ => callee.define(parameter, plan.parameters[parameter], value[0]),
            }
        }
        callee.known = known;
        callee.translate_all();
    }
}
