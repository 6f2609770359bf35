//! Reads and writes registers, boxed or not. A place on the machine's stack always owns a valid value.
//!
//! Inlined code has no places. It keeps a boxed register in two variables, which own nothing.

use std::ops::RangeInclusive;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};
use cranelift_frontend::Variable;
use vera_eval::native::{Kind, Op, Register, layout};

use super::Emitter;
use crate::raw::tag_of;
use crate::runtime;

/// The tag and the payload of a value.
pub(super) type Words = [Value; 2];

/// The payload of a register whose tag has been tested.
#[derive(Clone)]
pub(super) struct Pointer {
    tags: RangeInclusive<i64>,
    payload: Value,
    /// The count of its fields or captured values, and the address of the first.
    parts: Option<[Value; 2]>,
}

impl Emitter<'_, '_> {
    fn variable(&mut self, register: Register, kind: Kind) -> Variable {
        let ty = type_of(kind);
        *self.variables.entry((register, kind)).or_insert_with(|| self.builder.declare_var(ty))
    }

    /// The variables of a boxed register, in inlined code.
    fn borrowed(&mut self, register: Register) -> [Variable; 2] {
        let declare = || [(); 2].map(|()| self.builder.declare_var(I64));
        *self.borrowed.entry(register).or_insert_with(declare)
    }

    pub(super) fn define(&mut self, register: Register, kind: Kind, value: Value) {
        let variable = self.variable(register, kind);
        self.builder.def_var(variable, value);
    }

    /// The bits of an unboxed register.
    pub(super) fn word(&mut self, register: Register, kind: Kind) -> Value {
        let variable = self.variable(register, kind);
        let value = self.builder.use_var(variable);
        self.word_of_scalar(kind, value)
    }

    pub(super) fn word_of_scalar(&mut self, kind: Kind, value: Value) -> Value {
        if kind == Kind::Float {
            self.builder.ins().bitcast(I64, MemFlagsData::new(), value)
        } else {
            value
        }
    }

    /// Only the first byte of a Boolean's payload means anything.
    pub(super) fn scalar_of_word(&mut self, kind: Kind, word: Value) -> Value {
        match kind {
            Kind::Float => self.builder.ins().bitcast(F64, MemFlagsData::new(), word),
            Kind::Bool => {
                let one = self.int(1);
                self.builder.ins().band(word, one)
            }
            Kind::Int | Kind::Any => word,
        }
    }

    /// The number or the Boolean in a register. It exits if that holds anything else.
    pub(super) fn scalar(&mut self, register: Register, kind: Kind) -> Value {
        if self.before[register] == kind {
            let variable = self.variable(register, kind);
            return self.builder.use_var(variable);
        }
        let words = self.words(register);
        self.unbox(kind, words)
    }

    pub(super) fn unbox(&mut self, kind: Kind, [tag, payload]: Words) -> Value {
        let has_kind = self.has_kind(tag, kind);
        self.require(has_kind);
        self.scalar_of_word(kind, payload)
    }

    pub(super) fn has_kind(&mut self, tag: Value, kind: Kind) -> Value {
        match tag_of(kind) {
            Some(wanted) => self.compare_with(IntCC::Equal, tag, wanted),
            None => self.compare_with(IntCC::SignedGreaterThanOrEqual, tag, 0),
        }
    }

    /// The payload of a register whose tag is among `tags`. It exits on any other.
    pub(super) fn pointer(&mut self, register: Register, tags: RangeInclusive<i64>) -> Value {
        if let Some(known) = self.known.get(&register).filter(|known| known.tags == tags) {
            return known.payload;
        }
        let [tag, payload] = self.words(register);
        let position = self.plus(tag, -tags.start());
        let is_among =
            self.compare_with(IntCC::UnsignedLessThanOrEqual, position, tags.end() - tags.start());
        self.require(is_among);
        self.known.insert(register, Pointer { tags, payload, parts: None });
        payload
    }

    /// The count of the values that a record or a closure holds, and the address of the first.
    pub(super) fn parts(
        &mut self,
        register: Register,
        tags: RangeInclusive<i64>,
        slice: layout::Slice,
    ) -> [Value; 2] {
        let owner = self.pointer(register, tags);
        let parts = self.known[&register].parts;
        let parts = parts
            .unwrap_or_else(|| [self.load_u32(owner, slice.count), self.load(owner, slice.first)]);
        self.remember_parts(register, parts);
        parts
    }

    pub(super) fn remember_parts(&mut self, register: Register, parts: [Value; 2]) {
        self.known.entry(register).and_modify(|known| known.parts = Some(parts));
    }

    /// A pointer stays known only across an op that moves no value out of a register.
    pub(super) fn forget_pointers_after(&mut self, op: Op) {
        let moves_nothing = self.continuation.is_some()
            || matches!(
                op,
                Op::JumpIf { .. }
                    | Op::JumpIfInts { .. }
                    | Op::JumpUnlessTag { .. }
                    | Op::Int { .. }
                    | Op::IntArithmetic { .. }
                    | Op::Field { .. }
                    | Op::Captured { .. }
                    | Op::Index { .. }
            );
        let written = self.plan.region.flows[&self.at].written();
        self.known.retain(|register, _| moves_nothing && written >> register & 1 == 0);
    }

    /// The address of a register's place.
    pub(super) fn place(&mut self, register: Register) -> Value {
        self.plus(self.window, offset(register).into())
    }

    /// The value in a register, which keeps its reference.
    pub(super) fn words(&mut self, register: Register) -> Words {
        let kind = self.before[register];
        match tag_of(kind) {
            Some(tag) => [self.int(tag), self.word(register, kind)],
            None if self.continuation.is_some() => {
                self.borrowed(register).map(|variable| self.builder.use_var(variable))
            }
            None => self.load_words(self.window, offset(register)),
        }
    }

    /// The same, without the loads if its tag has been tested.
    pub(super) fn known_words(&mut self, register: Register) -> Words {
        match self.known.get(&register) {
            Some(&Pointer { ref tags, payload, .. }) if tags.start() == tags.end() => {
                [self.int(*tags.start()), payload]
            }
            _ => self.words(register),
        }
    }

    /// The value in a register, with its reference.
    pub(super) fn take(&mut self, register: Register) -> Words {
        let words = self.words(register);
        if self.before[register] == Kind::Any {
            let unit = self.int(layout::UNIT);
            self.store(unit, self.window, offset(register));
        }
        words
    }

    pub(super) fn load_words(&mut self, address: Value, offset: i32) -> Words {
        [self.load(address, offset), self.load(address, offset + layout::PAYLOAD)]
    }

    fn store_words(&mut self, register: Register, [tag, payload]: Words) {
        self.store(tag, self.window, offset(register));
        self.store(payload, self.window, offset(register) + layout::PAYLOAD);
    }

    /// Gives `to` a copy of a value that something else owns, boxed or not as the next op expects.
    pub(super) fn copy_into(&mut self, to: Register, words: Words) {
        let kind = self.after[to];
        if kind != Kind::Any {
            let value = self.unbox(kind, words);
            return self.define(to, kind, value);
        }
        if self.continuation.is_none() {
            self.retain(words);
        }
        self.replace(to, words);
    }

    /// Counts one more reference to a value.
    pub(super) fn retain(&mut self, [tag, payload]: Words) {
        let is_shared =
            self.compare_with(IntCC::SignedGreaterThanOrEqual, tag, layout::FIRST_SHARED);
        let next = self.when(is_shared);
        let count = self.load(payload, layout::STRONG_COUNT);
        let count = self.plus(count, 1);
        self.store(count, payload, layout::STRONG_COUNT);
        self.rejoin(next);
    }

    /// Puts a value and its reference in a register's place, and drops what was there.
    pub(super) fn replace(&mut self, register: Register, words: Words) {
        if self.continuation.is_some() {
            for (variable, word) in self.borrowed(register).into_iter().zip(words) {
                self.builder.def_var(variable, word);
            }
            return;
        }
        let [tag, payload] = self.load_words(self.window, offset(register));
        self.store_words(register, words);
        let is_shared =
            self.compare_with(IntCC::SignedGreaterThanOrEqual, tag, layout::FIRST_SHARED);
        let next = self.when(is_shared);
        let count = self.load(payload, layout::STRONG_COUNT);
        let is_last = self.compare_with(IntCC::Equal, count, 1);
        let has_others = self.when(is_last);
        self.mark_cold();
        self.call_runtime(runtime::release as *const (), &[tag, payload], 0);
        self.builder.ins().jump(next, &[]);
        self.enter(has_others);
        let count = self.plus(count, -1);
        self.store(count, payload, layout::STRONG_COUNT);
        self.rejoin(next);
    }

    /// Writes an unboxed register to its place too.
    pub(super) fn spill(&mut self, register: Register, kind: Kind) {
        if let Some(tag) = tag_of(kind) {
            let words = [self.int(tag), self.word(register, kind)];
            self.replace(register, words);
        }
    }

    pub(super) fn swap_places(&mut self, one: Register, other: Register) {
        let first = self.load_words(self.window, offset(one));
        let second = self.load_words(self.window, offset(other));
        self.store_words(one, second);
        self.store_words(other, first);
    }
}

pub(super) fn type_of(kind: Kind) -> Type {
    if kind == Kind::Float { F64 } else { I64 }
}

pub(super) fn offset(register: Register) -> i32 {
    register as i32 * layout::VALUE_BYTES
}
