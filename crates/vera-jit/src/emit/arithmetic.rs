//! The operators, and the built-ins that are one instruction. Whatever would trap exits.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use vera_eval::native::{Kind, Operand, Register, layout};
use vera_types::Builtin;
use vera_types::core::{ArithmeticOp, CompareOp};

use super::Emitter;
use crate::runtime;

impl Emitter<'_, '_> {
    pub(super) fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.scalar(register, Kind::Int),
            Operand::Int(value) => self.int(value.into()),
        }
    }

    pub(super) fn int_arithmetic(
        &mut self,
        op: ArithmeticOp,
        left: Value,
        operand: Operand,
    ) -> Value {
        let right = self.operand(operand);
        let (result, overflows) = match op {
            ArithmeticOp::Add => self.builder.ins().sadd_overflow(left, right),
            ArithmeticOp::Subtract => self.builder.ins().ssub_overflow(left, right),
            ArithmeticOp::Multiply => self.builder.ins().smul_overflow(left, right),
            ArithmeticOp::Divide | ArithmeticOp::Remainder => {
                if let Operand::Int(divisor @ 2..) = operand {
                    return self.divide_by_constant(op, left, divisor.unsigned_abs());
                }
                // Only 0 and -1 can make the instruction fault.
                if !matches!(operand, Operand::Int(..-1 | 1..)) {
                    let shifted = self.plus(right, 1);
                    let is_safe = self.compare_with(IntCC::UnsignedGreaterThan, shifted, 1);
                    self.require(is_safe);
                }
                let instructions = self.builder.ins();
                return if op == ArithmeticOp::Divide {
                    instructions.sdiv(left, right)
                } else {
                    instructions.srem(left, right)
                };
            }
        };
        self.exit_if(overflows);
        result
    }

    /// The quotient or the remainder. A dividend is seldom negative, and a branch on its sign takes
    /// the steps that round towards zero out of the usual path.
    fn divide_by_constant(&mut self, op: ArithmeticOp, dividend: Value, divisor: u32) -> Value {
        let done = self.builder.create_block();
        let quotient = self.builder.append_block_param(done, I64);
        let constant = self.int(divisor.into());
        let is_negative = self.compare_with(IntCC::SignedLessThan, dividend, 0);
        let is_natural = self.when(is_negative);
        self.mark_cold();
        let signed = self.builder.ins().sdiv(dividend, constant);
        self.builder.ins().jump(done, &[signed.into()]);

        self.builder.switch_to_block(is_natural);
        let bits = (divisor - 1).ilog2() + 1;
        let unsigned = if divisor.is_power_of_two() {
            let shift = self.int(bits.into());
            self.builder.ins().ushr(dividend, shift)
        } else {
            // Granlund and Montgomery: for n < 2^63, n / d = n * ceil(2^(63 + bits) / d) >> (63 + bits).
            let reciprocal = (1_u128 << (63 + bits)).div_ceil(divisor.into());
            let (reciprocal, shift) = (self.int(reciprocal as i64), self.int((bits - 1).into()));
            let high = self.builder.ins().umulhi(dividend, reciprocal);
            self.builder.ins().ushr(high, shift)
        };
        self.builder.ins().jump(done, &[unsigned.into()]);

        self.builder.switch_to_block(done);
        if op == ArithmeticOp::Divide {
            return quotient;
        }
        let multiple = self.builder.ins().imul(quotient, constant);
        self.builder.ins().isub(dividend, multiple)
    }

    /// `None` for a remainder, which has no instruction.
    pub(super) fn float_arithmetic(
        &mut self,
        op: ArithmeticOp,
        left: Register,
        right: Register,
    ) -> Option<Value> {
        let [left, right] = [left, right].map(|it| self.scalar(it, Kind::Float));
        Some(match op {
            ArithmeticOp::Add => self.builder.ins().fadd(left, right),
            ArithmeticOp::Subtract => self.builder.ins().fsub(left, right),
            ArithmeticOp::Multiply => self.builder.ins().fmul(left, right),
            ArithmeticOp::Divide => self.builder.ins().fdiv(left, right),
            ArithmeticOp::Remainder => return None,
        })
    }

    /// `None` unless both are unboxed, and of one kind.
    pub(super) fn comparison(
        &mut self,
        op: CompareOp,
        left: Register,
        right: Register,
    ) -> Option<Value> {
        let kind =
            Some(self.before[left]).filter(|&it| it != Kind::Any && it == self.before[right])?;
        let [left, right] = [left, right].map(|it| self.scalar(it, kind));
        let holds = if kind == Kind::Float {
            self.builder.ins().fcmp(float_condition(op), left, right)
        } else {
            self.builder.ins().icmp(int_condition(op), left, right)
        };
        Some(self.builder.ins().uextend(I64, holds))
    }

    /// `None` unless it is unboxed.
    pub(super) fn negation(&mut self, from: Register) -> Option<Value> {
        match self.before[from] {
            Kind::Int => {
                let zero = self.int(0);
                Some(self.int_arithmetic(ArithmeticOp::Subtract, zero, Operand::Register(from)))
            }
            Kind::Float => {
                let value = self.scalar(from, Kind::Float);
                Some(self.builder.ins().fneg(value))
            }
            Kind::Bool | Kind::Any => None,
        }
    }

    /// `None` for a built-in that is left to the interpreter. `kind` is what is expected of it.
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        args: Register,
        kind: Kind,
    ) -> Option<Value> {
        Some(match (builtin, kind) {
            (Builtin::ArrayLength, Kind::Int) => {
                let array = self.pointer(args, layout::ARRAY..=layout::ARRAY);
                self.load(array, layout::ARRAY_LENGTH)
            }
            (Builtin::StringLength, Kind::Int) => {
                let text = self.words(args);
                self.natural_from(runtime::string_length as *const (), &text)
            }
            (Builtin::StringCharCode, Kind::Int) => {
                let ([tag, payload], index) = (self.words(args), self.scalar(args + 1, Kind::Int));
                self.natural_from(runtime::string_byte as *const (), &[tag, payload, index])
            }
            (Builtin::NatToInt, Kind::Int) => self.scalar(args, Kind::Int),
            (Builtin::Abs, Kind::Int) => {
                let value = self.scalar(args, Kind::Int);
                let fits = self.compare_with(IntCC::NotEqual, value, i64::MIN);
                self.require(fits);
                self.builder.ins().iabs(value)
            }
            (Builtin::Min | Builtin::Max, Kind::Int) => {
                let [left, right] = [args, args + 1].map(|it| self.scalar(it, Kind::Int));
                let instructions = self.builder.ins();
                if builtin == Builtin::Min {
                    instructions.smin(left, right)
                } else {
                    instructions.smax(left, right)
                }
            }
            (Builtin::IntToFloat, Kind::Float) => {
                let value = self.scalar(args, Kind::Int);
                self.builder.ins().fcvt_from_sint(F64, value)
            }
            (Builtin::Sqrt, Kind::Float) => {
                let value = self.scalar(args, Kind::Float);
                self.builder.ins().sqrt(value)
            }
            _ => return None,
        })
    }

    /// What a helper gives. It exits if that is negative.
    fn natural_from(&mut self, helper: *const (), arguments: &[Value]) -> Value {
        let result = self.call_runtime(helper, arguments, 1)[0];
        let has_failed = self.compare_with(IntCC::SignedLessThan, result, 0);
        self.exit_if(has_failed);
        result
    }
}

pub(super) fn int_condition(op: CompareOp) -> IntCC {
    match op {
        CompareOp::Equal => IntCC::Equal,
        CompareOp::NotEqual => IntCC::NotEqual,
        CompareOp::Less => IntCC::SignedLessThan,
        CompareOp::LessOrEqual => IntCC::SignedLessThanOrEqual,
        CompareOp::Greater => IntCC::SignedGreaterThan,
        CompareOp::GreaterOrEqual => IntCC::SignedGreaterThanOrEqual,
    }
}

fn float_condition(op: CompareOp) -> FloatCC {
    match op {
        CompareOp::Equal => FloatCC::Equal,
        CompareOp::NotEqual => FloatCC::NotEqual,
        CompareOp::Less => FloatCC::LessThan,
        CompareOp::LessOrEqual => FloatCC::LessThanOrEqual,
        CompareOp::Greater => FloatCC::GreaterThan,
        CompareOp::GreaterOrEqual => FloatCC::GreaterThanOrEqual,
    }
}
