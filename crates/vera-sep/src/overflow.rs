//! Detects arithmetic on terms that leaves 64 bits.
//!
//! Every method adds and scales terms in its innermost loops, and none could do anything about an
//! overflow but give up. So arithmetic does not fail. As with IEEE floats, it raises a flag that
//! stays raised, and goes on with a harmless number. [`without_overflow`] then discards the result
//! of the whole computation.
//!
//! The flag belongs to the thread. Whatever is believed must therefore be computed inside
//! [`without_overflow`], and on the thread that called it.

use std::cell::Cell;

thread_local! {
    static OVERFLOWED: Cell<bool> = const { Cell::new(false) };
}

/// The result of `work`, unless an overflow made it meaningless. Calls may nest, and an overflow
/// discards only the result of the innermost.
pub(crate) fn without_overflow<T>(work: impl FnOnce() -> T) -> Option<T> {
    let outer_overflowed = OVERFLOWED.get();
    OVERFLOWED.set(false);
    let result = work();
    let overflowed = OVERFLOWED.get();
    OVERFLOWED.set(outer_overflowed);
    if overflowed { None } else { Some(result) }
}

/// The value if it fits, and otherwise 1, with the flag raised. `i64::MIN` counts as not fitting,
/// so that negation is always safe.
pub(crate) fn to_i64_or_flag(value: i128) -> i64 {
    match i64::try_from(value) {
        Ok(value) if value != i64::MIN => value,
        Ok(_) | Err(_) => {
            OVERFLOWED.set(true);
            1
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(value: i128) -> Option<i64> {
        without_overflow(|| to_i64_or_flag(value))
    }

    #[test]
    fn only_a_number_that_can_be_negated_fits() {
        let largest = i128::from(i64::MAX);
        assert_eq!([largest, -largest].map(convert), [Some(i64::MAX), Some(-i64::MAX)]);
        assert_eq!([largest + 1, -largest - 1].map(convert), [None, None]);
    }

    #[test]
    fn an_inner_call_neither_raises_nor_clears_the_outer_flag() {
        assert_eq!(without_overflow(|| convert(i128::MAX)), Some(None));
        assert_eq!(without_overflow(|| (to_i64_or_flag(i128::MAX), convert(0))), None);
    }
}
