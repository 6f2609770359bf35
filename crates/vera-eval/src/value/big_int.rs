//! Integers beyond 64 bits, which only ghost code computes.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use super::Value;
use crate::heap::Charge;

/// An integer that is no `i64`, so each integer has one form as a [`Value`].
#[derive(Clone)]
#[repr(transparent)]
pub struct BigInt(Rc<(num_bigint::BigInt, Charge)>);

impl BigInt {
    /// `None` if it is beyond that type too.
    pub fn to_i128(&self) -> Option<i128> {
        self.get().try_into().ok()
    }

    pub(crate) fn get(&self) -> &num_bigint::BigInt {
        &self.0.0
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.get().sign() == num_bigint::Sign::Minus
    }
}

impl fmt::Display for BigInt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(out)
    }
}

/// The bytes that the digits of an integer take.
pub(crate) fn bytes(integer: &num_bigint::BigInt) -> usize {
    usize::try_from(integer.bits().div_ceil(8)).unwrap_or(usize::MAX)
}

impl Value {
    /// An integer of any size.
    pub(crate) fn integer(integer: num_bigint::BigInt) -> Value {
        if let Ok(small) = i64::try_from(&integer) {
            return Value::Int(small);
        }
        let charge = Charge::new(bytes(&integer));
        Value::BigInt(BigInt(Rc::new((integer, charge))))
    }

    /// The number that an integer of any size holds.
    pub(crate) fn as_integer(&self) -> Option<Cow<'_, num_bigint::BigInt>> {
        match self {
            Value::BigInt(big) => Some(Cow::Borrowed(big.get())),
            other => other.as_int().map(|small| Cow::Owned(small.into())),
        }
    }
}
