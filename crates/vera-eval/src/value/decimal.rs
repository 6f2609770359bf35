//! Decimal numbers as in the General Decimal Arithmetic specification: 28 digits, ties to even.
//!
//! The exponent and the sign of zero can be seen in the text, and no decimal crate keeps both at
//! this range, so only the big integers are borrowed.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigUint;

use super::float_repr;

const PRECISION: i128 = 28;
const MAX_WRITTEN_EXPONENT: i128 = 999_999;
/// Beyond it a result is infinite or zero.
const MAX_EXPONENT: i128 = 999_999_999_999_999_999;

/// A decimal number, an infinity or a NaN.
#[derive(Clone, Debug)]
pub struct Decimal(Number);

#[derive(Clone, Debug)]
enum Number {
    Finite(Finite),
    /// An infinity or a NaN.
    Special(f64),
}

#[derive(Clone, Debug)]
struct Finite {
    negative: bool,
    coefficient: BigUint,
    exponent: i128,
}

impl From<i64> for Decimal {
    fn from(value: i64) -> Decimal {
        Finite { negative: value < 0, coefficient: value.unsigned_abs().into(), exponent: 0 }
            .exact()
    }
}

impl From<f64> for Decimal {
    fn from(value: f64) -> Decimal {
        Decimal::parse(&float_repr(value)).unwrap_or(Decimal(Number::Special(value)))
    }
}

impl Decimal {
    /// Digits with an optional sign, point and exponent. Only ASCII white space may surround them.
    pub fn parse(text: &str) -> Option<Decimal> {
        let text = text.trim_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']);
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent = i128::from(exponent.parse::<i64>().ok()?);
        let unsigned = digits.strip_prefix(['+', '-']).unwrap_or(digits);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all = [whole, fraction].concat();
        if exponent.abs() > MAX_WRITTEN_EXPONENT || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let (negative, exponent) = (digits.starts_with('-'), exponent - fraction.len() as i128);
        Some(Finite { negative, coefficient: all.parse().ok()?, exponent }.exact())
    }

    /// The nearest float.
    pub fn to_float(&self) -> f64 {
        self.to_string().parse().unwrap_or(f64::NAN)
    }

    pub(crate) fn is_nan(&self) -> bool {
        matches!(self.0, Number::Special(value) if value.is_nan())
    }

    pub(crate) fn is_zero(&self) -> bool {
        matches!(&self.0, Number::Finite(finite) if finite.is_zero())
    }

    pub(crate) fn bytes(&self) -> usize {
        match &self.0 {
            Number::Finite(finite) => (finite.coefficient.bits() / 8) as usize,
            Number::Special(_) => 0,
        }
    }

    pub(crate) fn add(&self, other: &Decimal) -> Decimal {
        self.combine(other, Finite::add, |left, right| left + right)
    }

    pub(crate) fn subtract(&self, other: &Decimal) -> Decimal {
        let subtract = |left: &Finite, right: &Finite| {
            left.add(&Finite { negative: !right.negative, ..right.clone() })
        };
        self.combine(other, subtract, |left, right| left - right)
    }

    pub(crate) fn multiply(&self, other: &Decimal) -> Decimal {
        let multiply = |left: &Finite, right: &Finite| Finite {
            negative: left.negative != right.negative,
            coefficient: &left.coefficient * &right.coefficient,
            exponent: left.exponent + right.exponent,
        };
        self.combine(other, multiply, |left, right| left * right)
    }

    pub(crate) fn divide(&self, other: &Decimal) -> Option<Decimal> {
        if other.is_zero() {
            return None;
        }
        Some(self.combine(other, Finite::divide, |left, right| left / right))
    }

    pub(crate) fn negate(&self) -> Decimal {
        match &self.0 {
            Number::Finite(finite) => {
                Finite { negative: !finite.negative && !finite.is_zero(), ..finite.clone() }
                    .rounded()
            }
            Number::Special(value) => (-value).into(),
        }
    }

    pub(crate) fn abs(&self) -> Decimal {
        match &self.0 {
            Number::Finite(finite) => Finite { negative: false, ..finite.clone() }.rounded(),
            Number::Special(value) => value.abs().into(),
        }
    }

    /// A result that would need more than 28 digits leaves the value as it is.
    pub(crate) fn round(&self, places: i64) -> Decimal {
        let Number::Finite(finite) = &self.0 else { return self.clone() };
        let places = i128::from(places);
        let exponent = if places >= 0 { -places } else { (-places - PRECISION + 1).max(0) };
        let too_long = !finite.is_zero() && finite.magnitude() - exponent > PRECISION;
        if too_long || places.abs() > MAX_WRITTEN_EXPONENT {
            return self.clone();
        }
        let result = finite.rescaled(exponent);
        if result.digits() > PRECISION { self.clone() } else { result.exact() }
    }

    pub(crate) fn compare(&self, other: &Decimal) -> Option<Ordering> {
        let signs = self.sign().partial_cmp(&other.sign());
        let (Number::Finite(left), Number::Finite(right)) = (&self.0, &other.0) else {
            return signs;
        };
        if signs != Some(Ordering::Equal) || left.is_zero() {
            return signs;
        }
        let order = left.magnitude().cmp(&right.magnitude()).then_with(|| {
            let exponent = left.exponent.min(right.exponent);
            left.rescaled(exponent).coefficient.cmp(&right.rescaled(exponent).coefficient)
        });
        Some(if left.negative { order.reverse() } else { order })
    }

    /// -1, 0 or 1, or the special value itself. Next to an infinity, only that much of a number
    /// bears on a result.
    fn sign(&self) -> f64 {
        match &self.0 {
            Number::Special(value) => *value,
            Number::Finite(finite) if finite.is_zero() => 0.0,
            Number::Finite(finite) if finite.negative => -1.0,
            Number::Finite(_) => 1.0,
        }
    }

    fn combine(
        &self,
        other: &Decimal,
        finite: impl Fn(&Finite, &Finite) -> Finite,
        special: impl Fn(f64, f64) -> f64,
    ) -> Decimal {
        match (&self.0, &other.0) {
            (Number::Finite(left), Number::Finite(right)) => finite(left, right).rounded(),
            _ => special(self.sign(), other.sign()).into(),
        }
    }
}

/// Callers keep `exponent` within the digits of their operands and the precision.
fn power_of_ten(exponent: i128) -> BigUint {
    BigUint::from(10u8).pow(u32::try_from(exponent).unwrap_or(0))
}

impl Finite {
    fn exact(self) -> Decimal {
        Decimal(Number::Finite(self))
    }

    fn is_zero(&self) -> bool {
        self.coefficient == BigUint::ZERO
    }

    fn digits(&self) -> i128 {
        self.coefficient.to_string().len() as i128
    }

    /// The least power of ten above the value.
    fn magnitude(&self) -> i128 {
        self.exponent + self.digits()
    }

    fn rescaled(&self, exponent: i128) -> Finite {
        let dropped = exponent - self.exponent;
        let coefficient = if self.is_zero() || dropped > self.digits() {
            BigUint::ZERO
        } else if dropped <= 0 {
            &self.coefficient * power_of_ten(-dropped)
        } else {
            let unit = power_of_ten(dropped);
            let kept = &self.coefficient / &unit;
            let half = (&self.coefficient % &unit * 2u8).cmp(&unit);
            let up = half.is_gt() || half.is_eq() && kept.bit(0);
            kept + u8::from(up)
        };
        Finite { negative: self.negative, coefficient, exponent }
    }

    fn rounded(mut self) -> Decimal {
        // Rounding up may add a digit, which the second turn drops.
        while self.digits() > PRECISION {
            self = self.rescaled(self.magnitude() - PRECISION);
        }
        if self.exponent > MAX_EXPONENT && !self.is_zero() {
            return if self.negative { f64::NEG_INFINITY } else { f64::INFINITY }.into();
        }
        self.rescaled(self.exponent.clamp(-MAX_EXPONENT, MAX_EXPONENT)).exact()
    }

    fn add(&self, other: &Finite) -> Finite {
        let is_larger = other.is_zero() || !self.is_zero() && self.exponent >= other.exponent;
        let (large, mut small) =
            if is_larger { (self, other.clone()) } else { (other, self.clone()) };
        // An operand far below the last digit only decides the rounding, so a nearer one will do.
        let floor = large.exponent + (large.digits() - PRECISION - 2).min(-1);
        if !large.is_zero() && small.magnitude() <= floor {
            (small.coefficient, small.exponent) = (u8::from(!small.is_zero()).into(), floor);
        }
        let exponent = large.exponent.min(small.exponent);
        let (left, right) =
            (large.rescaled(exponent).coefficient, small.rescaled(exponent).coefficient);
        let (negative, coefficient) = match left.cmp(&right) {
            _ if large.negative == small.negative => (large.negative, left + right),
            Ordering::Greater => (large.negative, left - right),
            Ordering::Less => (small.negative, right - left),
            Ordering::Equal => (false, BigUint::ZERO),
        };
        Finite { negative, coefficient, exponent }
    }

    fn divide(&self, other: &Finite) -> Finite {
        let ideal = self.exponent - other.exponent;
        let shift = (other.digits() - self.digits() + PRECISION + 1).max(0);
        let scaled = &self.coefficient * power_of_ten(shift);
        let (mut coefficient, mut exponent) = (&scaled / &other.coefficient, ideal - shift);
        if scaled % &other.coefficient != BigUint::ZERO {
            // One more digit tells a remainder from a tie.
            (coefficient, exponent) = (coefficient * 10u8 + 1u8, exponent - 1);
        }
        while exponent < ideal && &coefficient % 10u8 == BigUint::ZERO {
            (coefficient, exponent) = (coefficient / 10u8, exponent + 1);
        }
        Finite { negative: self.negative != other.negative, coefficient, exponent }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let finite = match &self.0 {
            Number::Finite(finite) => finite,
            Number::Special(value) if value.is_nan() => return out.write_str("NaN"),
            Number::Special(value) if *value < 0.0 => return out.write_str("-Infinity"),
            Number::Special(_) => return out.write_str("Infinity"),
        };
        let (digits, magnitude) = (finite.coefficient.to_string(), finite.magnitude());
        let point = if finite.exponent <= 0 && magnitude > -6 { magnitude } else { 1 };
        out.write_str(if finite.negative { "-" } else { "" })?;
        match usize::try_from(point).ok().and_then(|point| digits.split_at_checked(point)) {
            None | Some(("", _)) => write!(out, "0.{}{digits}", "0".repeat(-point as usize))?,
            Some((whole, "")) => out.write_str(whole)?,
            Some((whole, fraction)) => write!(out, "{whole}.{fraction}")?,
        }
        if point == magnitude { Ok(()) } else { write!(out, "E{:+}", magnitude - point) }
    }
}
