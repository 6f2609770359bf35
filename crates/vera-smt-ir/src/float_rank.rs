//! Numbers the floats in order, so that comparing them is integer arithmetic.
//!
//! The ranks are in one-to-one correspondence with SMT-LIB's floats, so nothing is lost: `+0` is 0,
//! `-0` is -1, the others follow in order out to the infinities, and NaN comes last.

const SIGN: u64 = 1 << 63;
/// The greatest rank of a number.
pub const INFINITY_RANK: i64 = f64::INFINITY.to_bits() as i64;
/// The least rank.
pub const MINUS_INFINITY_RANK: i64 = -INFINITY_RANK - 1;
/// The greatest rank.
pub const NAN_RANK: i64 = INFINITY_RANK + 1;

/// The integer that stands for the float with these bits.
pub fn float_rank(bits: u64) -> i64 {
    let magnitude = (bits & !SIGN) as i64;
    match bits & SIGN {
        _ if magnitude > INFINITY_RANK => NAN_RANK,
        0 => magnitude,
        _ => -magnitude - 1,
    }
}

/// The float that `rank` stands for.
pub fn float_of_rank(rank: i64) -> f64 {
    if rank >= 0 { f64::from_bits(rank as u64) } else { -f64::from_bits(!rank as u64) }
}
