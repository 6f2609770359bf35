//! The operators.

use std::cmp::Ordering;

use vera_types::core::{ArithmeticOp, CompareOp};

use crate::meter::Meter;
use crate::{Check, OpError, Value, value};

const OVERFLOW: OpError = OpError::Failed(Check::IntOverflow);

#[inline(always)]
pub(super) fn int(op: ArithmeticOp, left: i64, right: i64) -> Result<i64, OpError> {
    match op {
        ArithmeticOp::Add => left.checked_add(right).ok_or(OVERFLOW),
        ArithmeticOp::Subtract => left.checked_sub(right).ok_or(OVERFLOW),
        ArithmeticOp::Multiply => left.checked_mul(right).ok_or(OVERFLOW),
        ArithmeticOp::Divide | ArithmeticOp::Remainder if right == 0 => {
            Err(OpError::Failed(Check::DivZero))
        }
        ArithmeticOp::Divide => left.checked_div(right).ok_or(OVERFLOW),
        ArithmeticOp::Remainder => Ok(left.wrapping_rem(right)),
    }
}

#[inline(always)]
pub(super) fn nat_subtract(left: i64, right: i64) -> Result<i64, OpError> {
    if left < right {
        return Err(OpError::Failed(Check::NatSub));
    }
    left.checked_sub(right).ok_or(OVERFLOW)
}

#[inline(always)]
pub(super) fn float(op: ArithmeticOp, left: f64, right: f64) -> f64 {
    match op {
        ArithmeticOp::Add => left + right,
        ArithmeticOp::Subtract => left - right,
        ArithmeticOp::Multiply => left * right,
        ArithmeticOp::Divide => left / right,
        ArithmeticOp::Remainder => left - (left / right).trunc() * right,
    }
}

pub(super) fn negate(value: &Value) -> Result<Value, OpError> {
    match *value {
        Value::Int(value) => value.checked_neg().map(Value::Int).ok_or(OVERFLOW),
        Value::Float(value) => Ok(Value::Float(-value)),
        _ => Err(OpError::IllTyped),
    }
}

#[inline(always)]
pub(super) fn holds(op: CompareOp, order: Ordering) -> bool {
    match op {
        CompareOp::Equal => order.is_eq(),
        CompareOp::NotEqual => order.is_ne(),
        CompareOp::Less => order.is_lt(),
        CompareOp::LessOrEqual => order.is_le(),
        CompareOp::Greater => order.is_gt(),
        CompareOp::GreaterOrEqual => order.is_ge(),
    }
}

#[inline]
pub(super) fn compare(
    op: CompareOp,
    left: &Value,
    right: &Value,
    meter: &Meter<'_>,
) -> Result<bool, OpError> {
    Ok(match (op, left, right) {
        (_, Value::Int(left), Value::Int(right)) => holds(op, left.cmp(right)),
        (CompareOp::Equal, ..) => value::equal(left, right, meter)?,
        (CompareOp::NotEqual, ..) => !value::equal(left, right, meter)?,
        _ => value::order(left, right, meter)?.is_some_and(|order| holds(op, order)),
    })
}
