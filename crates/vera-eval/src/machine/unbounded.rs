//! The operators of ghost code, on integers of any size.

use num_bigint::{BigInt, Sign};
use vera_types::core::ArithmeticOp;

use super::arithmetic;
use crate::meter::Meter;
use crate::program::UnboundedOp;
use crate::value::big_int::bytes;
use crate::{Check, OpError, Value};

pub(super) fn apply(op: UnboundedOp, args: &[Value], meter: &Meter<'_>) -> Result<Value, OpError> {
    Ok(match (op, args) {
        (UnboundedOp::Fit, [Value::BigInt(_)]) => return Err(OpError::Failed(Check::IntOverflow)),
        (UnboundedOp::Saturate, [Value::BigInt(big)]) => {
            Value::Int(if big.is_negative() { i64::MIN } else { i64::MAX })
        }
        (UnboundedOp::Fit | UnboundedOp::Saturate | UnboundedOp::Identity, [value]) => {
            value.clone()
        }
        // Most operands are small, and need no allocation.
        (UnboundedOp::Arithmetic(op), &[Value::Int(left), Value::Int(right)])
            if let Ok(result) = arithmetic::int(op, left, right) =>
        {
            Value::Int(result)
        }
        (_, [value]) => Value::integer(unary(op, &*integer(value, meter)?)?),
        (_, [left, right]) => {
            Value::integer(binary(op, &*integer(left, meter)?, &*integer(right, meter)?, meter)?)
        }
        _ => return Err(OpError::IllTyped),
    })
}

/// The number in `value`, once one pass over it is paid for.
fn integer<'v>(
    value: &'v Value,
    meter: &Meter<'_>,
) -> Result<std::borrow::Cow<'v, BigInt>, OpError> {
    let integer = value.as_integer().ok_or(OpError::IllTyped)?;
    meter.reserve(bytes(&integer), 1)?;
    Ok(integer)
}

fn unary(op: UnboundedOp, value: &BigInt) -> Result<BigInt, OpError> {
    match op {
        UnboundedOp::Negate => Ok(-value),
        UnboundedOp::Abs => Ok(value.magnitude().clone().into()),
        _ => Err(OpError::IllTyped),
    }
}

fn binary(
    op: UnboundedOp,
    left: &BigInt,
    right: &BigInt,
    meter: &Meter<'_>,
) -> Result<BigInt, OpError> {
    use ArithmeticOp::*;
    if let UnboundedOp::Arithmetic(Multiply | Divide | Remainder) = op {
        // Each word of one operand takes a pass over the other.
        meter.scan(bytes(left).saturating_mul(bytes(right).div_ceil(size_of::<u64>())))?;
    }
    Ok(match op {
        UnboundedOp::NatSubtract if left < right => return Err(OpError::Failed(Check::NatSub)),
        UnboundedOp::Arithmetic(Divide | Remainder) if right.sign() == Sign::NoSign => {
            return Err(OpError::Failed(Check::DivZero));
        }
        UnboundedOp::Arithmetic(Add) => left + right,
        UnboundedOp::Arithmetic(Subtract) | UnboundedOp::NatSubtract => left - right,
        UnboundedOp::Arithmetic(Multiply) => left * right,
        // Both truncate toward zero, as the machine's do.
        UnboundedOp::Arithmetic(Divide) => left / right,
        UnboundedOp::Arithmetic(Remainder) => left % right,
        UnboundedOp::Min => left.min(right).clone(),
        UnboundedOp::Max => left.max(right).clone(),
        _ => return Err(OpError::IllTyped),
    })
}
