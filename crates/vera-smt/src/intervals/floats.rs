//! The rules for floats, each of which is held as the range of its rank.
//!
//! Z3 turns float arithmetic into a circuit, and takes seconds to show that a product of bounded
//! factors is bounded. But a rounded operation is monotone in each operand wherever it gives no
//! NaN, so its values at the corners of its operands' ranges bound it.
//!
//! This is trusted: no rule may drop a value that an operation can give or take.

use vera_smt_ir::{INFINITY_RANK, MINUS_INFINITY_RANK, NAN_RANK, float_of_rank, float_rank};

use super::range::Range;
use crate::Op;

pub(super) fn has_rule(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        FloatAdd
            | FloatSubtract
            | FloatMultiply
            | FloatDivide
            | FloatSqrt
            | FloatNegate
            | FloatTruncate
            | FloatEqual
            | FloatLess
            | FloatLessOrEqual
            | FloatIsNan
            | FloatIsInfinite
            | FloatIsNegative
    )
}

/// Every float, NaN included.
pub(super) fn any() -> Range {
    Range::new(MINUS_INFINITY_RANK.into(), NAN_RANK.into())
}

pub(super) fn only(value: f64) -> Range {
    Range::of(rank(value))
}

/// The values that `op` can give for an operand in `a`.
pub(super) fn unary(op: Op, a: Range) -> Range {
    let (least, greatest) = a.bounds();
    match (op, numbers(a)) {
        (Op::FloatIsNan, _) => a.equals(only(f64::NAN)),
        (Op::FloatIsNegative, _) => a.is_below(only(0.0), 1),
        (Op::FloatIsInfinite, _) => {
            a.equals(only(f64::INFINITY)).or(a.equals(only(f64::NEG_INFINITY)))
        }
        (Op::FloatNegate, Some(_)) => Range::new(-greatest - 1, -least - 1),
        (Op::FloatTruncate, Some([low, high])) => between(low.trunc(), high.trunc()),
        (Op::FloatSqrt, Some([low, high])) if low >= 0.0 => between(low.sqrt(), high.sqrt()),
        _ => any(),
    }
}

/// The values that `op` can give for operands in `a` and `b`.
pub(super) fn binary(op: Op, a: Range, b: Range) -> Range {
    match op {
        Op::FloatLess => compare(a, b, |left, right| left < right),
        Op::FloatLessOrEqual => compare(a, b, |left, right| left <= right),
        Op::FloatEqual => {
            let at_most = |a, b| binary(Op::FloatLessOrEqual, a, b);
            at_most(a, b).and(at_most(b, a))
        }
        Op::FloatAdd => corners(a, b, |left, right| left + right),
        Op::FloatSubtract => corners(a, b, |left, right| left - right),
        Op::FloatMultiply => corners(a, b, |left, right| left * right),
        Op::FloatDivide if b.meet(between(0.0, 0.0)).is_none() => {
            corners(a, b, |left, right| left / right)
        }
        _ => any(),
    }
}

/// What an operand in `a` can be, if `op` gives a value in `result`.
pub(super) fn operand(op: Op, result: Range, a: Range) -> Range {
    match (op, result) {
        (Op::FloatIsNan, Range::TRUE) => only(f64::NAN),
        (Op::FloatIsNan, Range::FALSE) => between(f64::NEG_INFINITY, f64::INFINITY),
        (Op::FloatIsInfinite, Range::FALSE) if numbers(a).is_some() => between(f64::MIN, f64::MAX),
        (Op::FloatNegate, _) => unary(Op::FloatNegate, result),
        _ => any(),
    }
}

/// What operands in `a` and `b` can be, if `op` gives a value in `result`.
pub(super) fn operands(op: Op, result: Range, a: Range, b: Range) -> (Range, Range) {
    let are_numbers = numbers(a).is_some() && numbers(b).is_some();
    let swapped = |(right, left)| (left, right);
    match (op, result) {
        (Op::FloatLess, Range::TRUE) => ordered(a, b, 1),
        (Op::FloatLessOrEqual, Range::TRUE) => ordered(a, b, 0),
        // A comparison is also false if either side is NaN.
        (Op::FloatLess, Range::FALSE) if are_numbers => swapped(ordered(b, a, 0)),
        (Op::FloatLessOrEqual, Range::FALSE) if are_numbers => swapped(ordered(b, a, 1)),
        (Op::FloatEqual, Range::TRUE) => {
            let [(a_low, a_high), (b_low, b_high)] = [a, b].map(ends);
            (between(b_low, b_high), between(a_low, a_high))
        }
        _ => (any(), any()),
    }
}

fn rank(value: f64) -> i128 {
    float_rank(value.to_bits()).into()
}

/// From `low` to `high`, neither of which is NaN. An end that is zero stands for both zeros.
fn between(low: f64, high: f64) -> Range {
    let low = if low == 0.0 { -0.0 } else { low };
    let high = if high == 0.0 { 0.0 } else { high };
    Range::new(rank(low), rank(high))
}

/// Bounds on the members that are not NaN.
fn ends(range: Range) -> (f64, f64) {
    let float = |rank: i128| {
        float_of_rank(rank.clamp(MINUS_INFINITY_RANK.into(), INFINITY_RANK.into()) as i64)
    };
    let (low, high) = range.bounds();
    (float(low), float(high))
}

/// The least and the greatest member, if NaN is not one.
fn numbers(range: Range) -> Option<[f64; 2]> {
    let (_, high) = range.bounds();
    if high < NAN_RANK.into() { Some(ends(range).into()) } else { None }
}

/// Finite operands give no NaN, except for zero over zero, which the caller rules out.
fn corners(a: Range, b: Range, operation: fn(f64, f64) -> f64) -> Range {
    let finite = |range| numbers(range).filter(|ends| ends.iter().all(|end| end.is_finite()));
    let (Some(lefts), Some(rights)) = (finite(a), finite(b)) else { return any() };
    let results = lefts.map(|left| rights.map(|right| operation(left, right)));
    let results = results.as_flattened().iter().copied();
    let low = results.clone().fold(f64::INFINITY, f64::min);
    between(low, results.fold(f64::NEG_INFINITY, f64::max))
}

fn compare(a: Range, b: Range, is_ordered: fn(f64, f64) -> bool) -> Range {
    let [(a_low, a_high), (b_low, b_high)] = [a, b].map(ends);
    let are_numbers = numbers(a).is_some() && numbers(b).is_some();
    let must_hold = are_numbers && is_ordered(a_high, b_low);
    Range::new(must_hold.into(), is_ordered(a_low, b_high).into())
}

/// What the two can be if `greater` exceeds `lesser`, or with a `gap` of 0 may also equal it.
fn ordered(lesser: Range, greater: Range, gap: i128) -> (Range, Range) {
    let ((least, _), (_, greatest)) = (ends(lesser), ends(greater));
    if gap == 0 {
        return (between(f64::NEG_INFINITY, greatest), between(least, f64::INFINITY));
    }
    // Neither zero exceeds the other, so the step starts from the nearer one.
    let below = between(greatest, f64::INFINITY).bounds().0 - 1;
    let above = between(f64::NEG_INFINITY, least).bounds().1 + 1;
    // Nothing is past an infinity. A range cannot be empty, so it then keeps that infinity.
    let (minus_infinity, infinity) = (MINUS_INFINITY_RANK.into(), INFINITY_RANK.into());
    (
        Range::new(minus_infinity, below.max(minus_infinity)),
        Range::new(above.min(infinity), infinity),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each float of a sample, with each range between two of the sample that holds it.
    fn members(sizes: &[f64]) -> Vec<(f64, Range)> {
        let values = Vec::from_iter(sizes.iter().flat_map(|&it| [it, -it]).chain([f64::NAN]));
        let mut members = Vec::new();
        for &value in &values {
            for &low in values.iter().filter(|&&low| rank(low) <= rank(value)) {
                for &high in values.iter().filter(|&&high| rank(value) <= rank(high)) {
                    members.push((value, Range::new(rank(low), rank(high))));
                }
            }
        }
        members
    }

    fn truth(holds: bool) -> Range {
        Range::of(holds.into())
    }

    #[test]
    fn a_rule_of_one_operand_drops_no_value() {
        for (x, a) in members(&[0.0, 5e-324, 0.3, 1.0, 2.5, f64::MAX, f64::INFINITY]) {
            let results = [
                (Op::FloatSqrt, only(x.sqrt())),
                (Op::FloatNegate, only(-x)),
                (Op::FloatTruncate, only(x.trunc())),
                (Op::FloatIsNan, truth(x.is_nan())),
                (Op::FloatIsInfinite, truth(x.is_infinite())),
                (Op::FloatIsNegative, truth(x.is_sign_negative() && !x.is_nan())),
            ];
            for (op, result) in results {
                assert!(unary(op, a).meet(result).is_some(), "{op:?} {x} {a:?}");
                assert!(operand(op, result, a).meet(only(x)).is_some(), "{op:?} {x} {a:?}");
            }
        }
    }

    #[test]
    fn a_rule_of_two_operands_drops_no_value() {
        let members = members(&[0.0, 5e-324, 1.5, f64::MAX, f64::INFINITY]);
        for &(x, a) in &members {
            for &(y, b) in &members {
                let results = [
                    (Op::FloatAdd, only(x + y)),
                    (Op::FloatSubtract, only(x - y)),
                    (Op::FloatMultiply, only(x * y)),
                    (Op::FloatDivide, only(x / y)),
                    (Op::FloatEqual, truth(x == y)),
                    (Op::FloatLess, truth(x < y)),
                    (Op::FloatLessOrEqual, truth(x <= y)),
                ];
                for (op, result) in results {
                    let (left, right) = operands(op, result, a, b);
                    let kept =
                        [binary(op, a, b).meet(result), left.meet(only(x)), right.meet(only(y))];
                    assert!(!kept.contains(&None), "{op:?} {x} {y} {a:?} {b:?}");
                }
            }
        }
    }

    #[test]
    fn a_product_of_bounded_factors_is_bounded() {
        let product = binary(Op::FloatMultiply, between(-2.0, 3.0), between(1.0, 10.0));
        assert_eq!(product, between(-20.0, 30.0));
    }
}
