//! The operators, and the built-ins that are one instruction. Whatever would trap exits.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use vera_eval::native::{Kind, Operand, Register, layout};
use vera_types::Builtin;
use vera_types::core::{ArithmeticOp, CompareOp};

use super::Emitter;
use crate::runtime;

/// A remainder is computed directly if its operands have no more than 64 bits between them.
const MAX_DIRECT_DIVISOR: u32 = 1 << 16;
const MAX_DIRECT_DIVIDEND: i64 = (1 << 48) - 1;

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
        let range = self.range(left).apply(op, self.range(right));
        let result = match (op, operand) {
            (ArithmeticOp::Divide | ArithmeticOp::Remainder, Operand::Int(divisor @ 2..)) => {
                self.divide_by_constant(op, left, divisor.unsigned_abs())
            }
            _ if range.is_some() => self.unchecked(op, left, right),
            _ => self.checked(op, left, right),
        };
        // An operand that is its own result keeps the range that it has.
        if let Some(range) = range {
            self.ranges.entry(result).or_insert(range);
        }
        result
    }

    fn unchecked(&mut self, op: ArithmeticOp, left: Value, right: Value) -> Value {
        let instructions = self.builder.ins();
        match op {
            ArithmeticOp::Add => instructions.iadd(left, right),
            ArithmeticOp::Subtract => instructions.isub(left, right),
            ArithmeticOp::Multiply => instructions.imul(left, right),
            ArithmeticOp::Divide => instructions.sdiv(left, right),
            ArithmeticOp::Remainder => instructions.srem(left, right),
        }
    }

    fn checked(&mut self, op: ArithmeticOp, left: Value, right: Value) -> Value {
        let (result, overflows) = match op {
            // A result on the wrong side of `left` has wrapped, and that is the quicker test.
            ArithmeticOp::Add | ArithmeticOp::Subtract if self.range(right).least >= 0 => {
                let result = self.unchecked(op, left, right);
                let (low, high) =
                    if op == ArithmeticOp::Add { (left, result) } else { (result, left) };
                (result, self.builder.ins().icmp(IntCC::SignedLessThan, high, low))
            }
            ArithmeticOp::Add => self.builder.ins().sadd_overflow(left, right),
            ArithmeticOp::Subtract => self.builder.ins().ssub_overflow(left, right),
            ArithmeticOp::Multiply => self.builder.ins().smul_overflow(left, right),
            ArithmeticOp::Divide | ArithmeticOp::Remainder => {
                // Only 0 and -1 can make the instruction fault.
                let shifted = self.plus(right, 1);
                let is_safe = self.compare_with(IntCC::UnsignedGreaterThan, shifted, 1);
                self.require(is_safe);
                return self.unchecked(op, left, right);
            }
        };
        self.exit_if(overflows);
        result
    }

    /// The quotient or the remainder. A dividend is seldom negative or huge, and a branch for those
    /// takes several steps out of the usual path.
    fn divide_by_constant(&mut self, op: ArithmeticOp, dividend: Value, divisor: u32) -> Value {
        let range = self.range(dividend);
        if op == ArithmeticOp::Remainder && range.is_reduced(divisor) {
            return dividend;
        }
        let greatest =
            if has_direct_remainder(op, divisor) { MAX_DIRECT_DIVIDEND } else { i64::MAX };
        if range.least >= 0 && range.greatest <= greatest {
            return self.divide_usual(op, dividend, divisor);
        }
        let done = self.builder.create_block();
        let result = self.builder.append_block_param(done, I64);
        let is_unusual = if greatest == i64::MAX {
            self.compare_with(IntCC::SignedLessThan, dividend, 0)
        } else {
            self.compare_with(IntCC::UnsignedGreaterThan, dividend, greatest)
        };
        let is_usual = self.when(is_unusual);
        self.mark_cold();
        let constant = self.int(divisor.into());
        let general = self.unchecked(op, dividend, constant);
        self.builder.ins().jump(done, &[general.into()]);

        self.enter(is_usual);
        let quick = self.divide_usual(op, dividend, divisor);
        self.builder.ins().jump(done, &[quick.into()]);
        self.enter(done);
        result
    }

    /// The dividend is not negative, and is small enough for a direct remainder if there is one.
    fn divide_usual(&mut self, op: ArithmeticOp, dividend: Value, divisor: u32) -> Value {
        let constant = self.int(divisor.into());
        if has_direct_remainder(op, divisor) {
            // Lemire, Kaser and Kurz: the fraction of n / d, in 64 bits, times d is the remainder.
            let reciprocal = self.int((u64::MAX / u64::from(divisor) + 1).cast_signed());
            let fraction = self.builder.ins().imul(dividend, reciprocal);
            return self.builder.ins().umulhi(fraction, constant);
        }
        let quotient = self.natural_quotient(dividend, divisor);
        if op == ArithmeticOp::Divide {
            return quotient;
        }
        let multiple = self.builder.ins().imul(quotient, constant);
        self.builder.ins().isub(dividend, multiple)
    }

    fn natural_quotient(&mut self, dividend: Value, divisor: u32) -> Value {
        let bits = (divisor - 1).ilog2() + 1;
        if divisor.is_power_of_two() {
            let shift = self.int(bits.into());
            return self.builder.ins().ushr(dividend, shift);
        }
        // Granlund and Montgomery: for n < 2^63, n / d = n * ceil(2^(63 + bits) / d) >> (63 + bits).
        let reciprocal = (1_u128 << (63 + bits)).div_ceil(divisor.into());
        let (reciprocal, shift) = (self.int(reciprocal as i64), self.int((bits - 1).into()));
        let high = self.builder.ins().umulhi(dividend, reciprocal);
        self.builder.ins().ushr(high, shift)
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

/// A power of two has a still quicker way.
fn has_direct_remainder(op: ArithmeticOp, divisor: u32) -> bool {
    op == ArithmeticOp::Remainder && divisor < MAX_DIRECT_DIVISOR && !divisor.is_power_of_two()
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
