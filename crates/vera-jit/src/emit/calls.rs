//! Calls. One whose callee is not compiled exits, so that the interpreter makes it and counts it.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use vera_eval::native::{Kind, Register, layout};

use super::ops::FUNCTION;
use super::{ARGUMENTS_IN_REGISTERS, Emitter, shape, signature};
use crate::analysis::below;
use crate::runtime::{AfterCall, ClosureRow, Context};

impl Emitter<'_, '_> {
    pub(super) fn call_routine(
        &mut self,
        to: Option<Register>,
        routine: u32,
        args: Register,
        count: u32,
    ) {
        let entry = self.links.callees[&routine];
        // A routine that has an error declares none.
        let Some(kinds) =
            self.program.parameters.get(&entry).filter(|it| it.len() == count as usize)
        else {
            return self.exit_at_call(to);
        };
        if to.is_none() && entry == self.plan.region.entry {
            return self.repeat(args, kinds);
        }
        let cell = self.links.cells.entry(entry).or_default().as_ptr().expose_provenance();
        let cell = self.int(cell as i64);
        let code = self.load(cell, 0);
        self.call_code(code, to, args, kinds);
    }

    pub(super) fn apply(
        &mut self,
        to: Option<Register>,
        function: Register,
        ty: u32,
        args: Register,
        count: u32,
    ) {
        let kinds = self.program.closure_parameters(ty);
        if kinds.len() != count as usize + 1 {
            return self.exit_at_call(to);
        }
        let row = self.closure_row(function);
        let mut field = |offset: usize| self.load(row, offset as i32);
        let own_shape = field(offset_of!(ClosureRow, shape));
        let (entry, unchecked) =
            (field(offset_of!(ClosureRow, entry)), field(offset_of!(ClosureRow, unchecked_entry)));
        let shape = shape(self.links.shapes, kinds.clone());
        let has_shape = self.compare_with(IntCC::Equal, own_shape, shape as i64);
        self.require(has_shape);
        let has_type = self.has_type(row, ty);
        let code = self.builder.ins().select(has_type, unchecked, entry);

        // An exit may still follow, since the interpreter only makes the same copy again.
        let closure = self.words(function);
        self.retain(closure);
        self.replace(args + count, closure);
        // A number that the register held before must not be spilled over the closure.
        self.before[args + count] = Kind::Any;
        self.call_code(code, to, args, &kinds);
    }

    /// The address of the [`ClosureRow`] of a function. It exits if that has none.
    pub(super) fn closure_row(&mut self, function: Register) -> Value {
        let closure = self.pointer(function, FUNCTION);
        let number = self.load_u32(closure, layout::CLOSURE_CODE);
        let known = self.context_field(offset_of!(Context, closure_count));
        let is_known = self.builder.ins().icmp(IntCC::UnsignedLessThan, number, known);
        self.require(is_known);

        let (rows, size) = (
            self.context_field(offset_of!(Context, closures)),
            self.int(size_of::<ClosureRow>() as i64),
        );
        let distance = self.builder.ins().imul(number, size);
        self.builder.ins().iadd(rows, distance)
    }

    /// Whether the closure of a row was written with this very type.
    pub(super) fn has_type(&mut self, row: Value, ty: u32) -> Value {
        let own = self.load(row, offset_of!(ClosureRow, ty) as i32);
        self.compare_with(IntCC::Equal, own, ty.into())
    }

    fn exit_at_call(&mut self, to: Option<Register>) {
        if to.is_some() { self.exit_and_go_on() } else { self.exit() }
    }

    /// A tail call of this very function, which is a jump.
    fn repeat(&mut self, args: Register, kinds: &[Kind]) {
        let values = self.pass(args, kinds, usize::MAX, true);
        let unboxed = (0..).zip(kinds).filter(|(_, kind)| **kind != Kind::Any);
        unboxed
            .zip(values)
            .for_each(|((register, &kind), (_, value))| self.define(register, kind, value));
        let call = self.int(self.at.into());
        self.builder.def_var(self.call, call);
        self.builder.ins().jump(self.blocks[&self.plan.region.entry], &[]);
    }

    fn call_code(&mut self, code: Value, to: Option<Register>, args: Register, kinds: &[Kind]) {
        self.require(code);
        let values = self.pass(args, kinds, ARGUMENTS_IN_REGISTERS, to.is_none());
        let window = if to.is_some() { self.place(args) } else { self.window };
        let call = self.int(self.at.into());
        let mut arguments = vec![window, call];
        arguments.extend(values.into_iter().map(|(kind, value)| self.word_of_scalar(kind, value)));
        arguments.resize(2 + ARGUMENTS_IN_REGISTERS, call);
        let signature = self.builder.import_signature(signature());
        let Some(to) = to else {
            self.builder.ins().return_call_indirect(signature, code, &arguments);
            return;
        };

        let call = self.builder.ins().call_indirect(signature, code, &arguments);
        let words @ [tag, payload] = [0, 1].map(|it| self.builder.inst_results(call)[it]);
        let (next, kind) = (self.at + 1, self.after[to]);
        let kept = self.before.only(self.plan.region.live[&next] & below(args) & !(1 << to));
        let dead = if self.owns_window() { below(args) & !self.plan.region.live[&next] } else { 0 };
        let exit = self.exit_to(next, kept, Some((AfterCall { to, dead }, words)));
        let has_kind = self.has_kind(tag, kind);
        self.require_or(has_kind, exit);
        if kind == Kind::Any {
            self.replace(to, words);
        } else {
            let value = self.scalar_of_word(kind, payload);
            self.define(to, kind, value);
        }
    }

    /// Gives the first `in_registers` unboxed arguments. It puts the others in the callee's window,
    /// which for a tail call is this one.
    fn pass(
        &mut self,
        args: Register,
        kinds: &[Kind],
        in_registers: usize,
        is_tail: bool,
    ) -> Vec<(Kind, Value)> {
        let (mut values, mut in_window) = (Vec::new(), Vec::new());
        for (position, &kind) in (0..).zip(kinds) {
            if kind != Kind::Any && values.len() < in_registers {
                values.push((kind, self.scalar(args + position, kind)));
            } else {
                in_window.push(position);
            }
        }
        for position in in_window {
            self.spill(args + position, self.before[args + position]);
            if is_tail {
                self.swap_places(position, args + position);
            }
        }
        values
    }
}
