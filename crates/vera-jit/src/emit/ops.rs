//! Chooses for each op between its own instructions, a step of the interpreter, and an exit.

use std::ops::RangeInclusive;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use vera_eval::native::{Kind, Op, Operand, Register, Tag, layout};
use vera_types::core::ArithmeticOp;

use super::Emitter;
use super::arithmetic::int_condition;
use super::inlined::Operands;
use super::registers::{Words, offset};
use crate::raw::RawValue;
use crate::runtime;

const RECORD: RangeInclusive<i64> = layout::TUPLE..=layout::DATA;
const ARRAY: RangeInclusive<i64> = layout::ARRAY..=layout::ARRAY;
pub(super) const FUNCTION: RangeInclusive<i64> = layout::FUNCTION..=layout::FUNCTION;

impl Emitter<'_, '_> {
    pub(super) fn op(&mut self, op: Op) {
        match op {
            // Code that calls nothing ends soon, unless it has a loop, which is counted.
            Op::Enter { .. }
                if self.continuation.is_none()
                    && self.has_op(|op| matches!(op, Op::Call { .. } | Op::Apply { .. })) =>
            {
                self.tick()
            }
            Op::Enter { .. } => {}
            Op::Constant { to, .. } | Op::Copy { to, .. } if self.is_dead(to) => {}
            Op::Constant { to, constant } => {
                // The program keeps the constant for as long as this code can run.
                let RawValue { tag, payload } =
                    RawValue::of(&self.program.constants[constant as usize]);
                let words = [self.int(tag), self.int(payload)];
                match self.after[to] {
                    Kind::Any => self.copy_into(to, words),
                    kind => {
                        let value = self.scalar_of_word(kind, words[1]);
                        self.define(to, kind, value);
                    }
                }
            }
            Op::Copy { to, from } if self.before[from] == Kind::Any => self.copy(to, from),
            Op::Index { to, array, index } => self.index(to, array, index),
            Op::Field { to, record, index } => {
                let fields = self.parts(record, RECORD, layout::RECORD_FIELDS);
                self.part(to, fields, index);
            }
            Op::Captured { to, closure, index } => {
                let captured = self.parts(closure, FUNCTION, layout::CLOSURE_CAPTURED);
                self.part(to, captured, index);
            }
            Op::Construct { to, tag, args, count } => {
                let record = self.record(self.program.tags[tag as usize], args, count);
                let words = [self.int(layout::DATA), record];
                self.give(to, words);
            }
            Op::Tuple { to, args, count } => {
                let record = self.record(Tag::TUPLE, args, count);
                let words = [self.int(layout::TUPLE), record];
                self.give(to, words);
            }
            Op::Push { array, from } => self.push(array, from),
            Op::RequireNatural { from } if self.before[from] == Kind::Int => {
                let value = self.scalar(from, Kind::Int);
                let is_natural = self.compare_with(IntCC::SignedGreaterThanOrEqual, value, 0);
                self.require(is_natural);
            }
            Op::CheckDecreases { history, key: None, measure, .. }
                if self.before[measure] == Kind::Int =>
            {
                self.check_decreases(history, measure);
            }

            Op::Jump { target } => self.go_to(target),
            Op::Repeat { target } => {
                self.tick();
                self.go_to(target);
            }
            Op::JumpIf { condition, is, target } => {
                let value = self.scalar(condition, Kind::Bool);
                let jumps =
                    self.compare_with(if is { IntCC::NotEqual } else { IntCC::Equal }, value, 0);
                self.go_to_if(jumps, target);
            }
            Op::JumpIfInts { op, left, right, target } => {
                let (left, right) = (self.scalar(left, Kind::Int), self.operand(right));
                let jumps = self.builder.ins().icmp(int_condition(op), left, right);
                self.go_to_if(jumps, target);
            }
            Op::JumpUnlessTag { record, constructor, target } => {
                let record = self.pointer(record, RECORD);
                let own = self.load_u32(record, layout::RECORD_CONSTRUCTOR);
                let jumps = self.compare_with(IntCC::NotEqual, own, constructor.into());
                self.go_to_if(jumps, target);
            }
            Op::JumpIfTyped { function, ty, target } => {
                let row = self.closure_row(function);
                let has_type = self.has_type(row, ty);
                self.go_to_if(has_type, target);
            }
            Op::Call { to, routine, args, count } => {
                let operands = Operands { to, args, count, function: None };
                self.inline_or(operands, |emitter| emitter.call_routine(to, routine, args, count));
            }
            Op::Apply { to, function, ty, args, count } => {
                let operands = Operands { to, args, count, function: Some(function) };
                self.inline_or(operands, |emitter| emitter.apply(to, function, ty, args, count));
            }
            Op::Return { from } => match self.continuation {
                Some(continuation) => self.return_inlined(continuation, from),
                None => {
                    let words = self.take(from);
                    self.builder.ins().return_(&words);
                }
            },
            _ if !self.plan.region.flows[&self.at].goes_on => self.exit(),
            _ => match self.unboxed_result(op) {
                Some((to, value)) => self.define(to, self.after[to], value),
                None => self.interpret(),
            },
        }
    }

    /// Computes the number or the Boolean that an op gives, if instructions can.
    fn unboxed_result(&mut self, op: Op) -> Option<(Register, Value)> {
        Some(match op {
            Op::Int { to, value } => (to, self.int(value)),
            Op::Copy { to, from } => (to, self.scalar(from, self.before[from])),
            Op::Not { to, from } => {
                let (value, one) = (self.scalar(from, Kind::Bool), self.int(1));
                (to, self.builder.ins().bxor(value, one))
            }
            Op::Negate { to, from } => (to, self.negation(from)?),
            Op::IntArithmetic { op, to, left, right } => {
                let left = self.scalar(left, Kind::Int);
                (to, self.int_arithmetic(op, left, right))
            }
            Op::NatSubtract { to, left, right } => {
                let left = self.scalar(left, Kind::Int);
                let difference =
                    self.int_arithmetic(ArithmeticOp::Subtract, left, Operand::Register(right));
                let is_natural = self.compare_with(IntCC::SignedGreaterThanOrEqual, difference, 0);
                self.require(is_natural);
                (to, difference)
            }
            Op::FloatArithmetic { op, to, left, right } => {
                (to, self.float_arithmetic(op, left, right)?)
            }
            Op::Compare { op, to, left, right } => (to, self.comparison(op, left, right)?),
            Op::Builtin { builtin, to, args, .. } => {
                (to, self.builtin(builtin, args, self.after[to])?)
            }
            _ => return None,
        })
    }

    fn is_dead(&self, register: Register) -> bool {
        self.plan.region.live[&(self.at + 1)] >> register & 1 == 0
    }

    fn copy(&mut self, to: Register, from: Register) {
        if self.continuation.is_none() && self.owns_window() && self.is_dead(from) {
            self.swap_places(to, from);
        } else {
            let words = self.words(from);
            self.copy_into(to, words);
        }
    }

    /// Puts a new value in a register, unless all that follows is to return it.
    fn give(&mut self, to: Register, words: Words) {
        let mut next = self.at + 1;
        if let Op::Jump { target } = self.program.ops[next as usize] {
            next = target;
        }
        if matches!(self.program.ops[next as usize], Op::Return { from } if from == to) {
            self.builder.ins().return_(&words);
            self.open_unreachable_block();
        } else {
            self.replace(to, words);
        }
    }

    /// The payload of a new record, into which the arguments are moved.
    fn record(&mut self, tag: Tag, args: Register, count: u32) -> Value {
        let arguments = [self.int(tag.address() as i64), self.int(count.into())];
        let record = self.call_runtime(runtime::blank_record as *const (), &arguments, 1)[0];
        let first = self.load(record, layout::RECORD_FIELDS.first);
        for position in 0..count {
            let [tag, payload] = self.take(args + position);
            self.store(tag, first, offset(position));
            self.store(payload, first, offset(position) + layout::PAYLOAD);
        }
        record
    }

    fn index(&mut self, to: Register, array: Register, index: Register) {
        let (array, index) = (self.pointer(array, ARRAY), self.scalar(index, Kind::Int));
        let length = self.load(array, layout::ARRAY_LENGTH);
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, length);
        self.require(is_inside);
        let element = self.element(array, index);
        let words = self.load_words(element, 0);
        self.copy_into(to, words);
    }

    fn push(&mut self, array: Register, from: Register) {
        let before = self.pointer(array, ARRAY);
        let (index, place) = (self.load(before, layout::ARRAY_LENGTH), self.place(array));
        let (buffer, start) =
            (self.load(before, layout::ARRAY_BUFFER), self.load(before, layout::ARRAY_START));
        let (used, places) =
            (self.load(buffer, layout::BUFFER_USED), self.load(buffer, layout::BUFFER_PLACES));
        let (end, owners) =
            (self.builder.ins().iadd(start, index), self.load(before, layout::STRONG_COUNT));
        let (needs_helper, has_grown) = (self.builder.create_block(), self.builder.create_block());
        let element = self.builder.append_block_param(has_grown, I64);
        let is_only_owner = self.compare_with(IntCC::Equal, owners, 1);
        self.require_or(is_only_owner, needs_helper);
        let ends_its_buffer = self.builder.ins().icmp(IntCC::Equal, end, used);
        self.require_or(ends_its_buffer, needs_helper);
        let has_spare_place = self.builder.ins().icmp(IntCC::UnsignedLessThan, used, places);
        self.require_or(has_spare_place, needs_helper);
        let spare = self.buffer_place(buffer, used);
        let (length, used) = (self.plus(index, 1), self.plus(used, 1));
        self.store(length, before, layout::ARRAY_LENGTH);
        self.store(used, buffer, layout::BUFFER_USED);
        self.builder.ins().jump(has_grown, &[spare.into()]);

        self.enter(needs_helper);
        self.mark_cold();
        self.call_runtime(runtime::grow as *const (), &[place], 0);
        let grown = self.load(place, layout::PAYLOAD);
        let added = self.element(grown, index);
        self.builder.ins().jump(has_grown, &[added.into()]);

        self.enter(has_grown);
        let [tag, payload] = self.take(from);
        self.store(tag, element, 0);
        self.store(payload, element, layout::PAYLOAD);
    }

    /// The address of an element that the array is known to have.
    fn element(&mut self, array: Value, index: Value) -> Value {
        let (buffer, start) =
            (self.load(array, layout::ARRAY_BUFFER), self.load(array, layout::ARRAY_START));
        let position = self.builder.ins().iadd(start, index);
        self.buffer_place(buffer, position)
    }

    fn buffer_place(&mut self, buffer: Value, position: Value) -> Value {
        let (first, size) =
            (self.load(buffer, layout::BUFFER_FIRST), self.int(layout::VALUE_BYTES.into()));
        let distance = self.builder.ins().imul(position, size);
        self.builder.ins().iadd(first, distance)
    }

    /// A field of a record, or a value that a closure has captured.
    fn part(&mut self, to: Register, [count, first]: [Value; 2], index: u32) {
        if self.range(count).least <= index.into() {
            let is_inside = self.compare_with(IntCC::UnsignedGreaterThan, count, index.into());
            self.require(is_inside);
        }
        let words = self.load_words(first, offset(index));
        self.copy_into(to, words);
    }

    /// Only an integer that falls is dealt with here.
    fn check_decreases(&mut self, history: Register, measure: Register) {
        let ([tag, last], next) =
            (self.load_words(self.window, offset(history)), self.scalar(measure, Kind::Int));
        let is_int = self.compare_with(IntCC::Equal, tag, layout::INT);
        let is_lower = self.builder.ins().icmp(IntCC::SignedLessThan, next, last);
        let is_natural = self.compare_with(IntCC::SignedGreaterThanOrEqual, next, 0);
        let falls = self.builder.ins().band(is_lower, is_natural);
        let falls = self.builder.ins().band(falls, is_int);
        if self.before[history] != Kind::Any {
            return self.interpret();
        }
        let (otherwise, done) = (self.when(falls), self.builder.create_block());
        self.store(next, self.window, offset(history) + layout::PAYLOAD);
        self.builder.ins().jump(done, &[]);
        self.enter(otherwise);
        self.mark_cold();
        self.interpret();
        self.rejoin(done);
    }
}
