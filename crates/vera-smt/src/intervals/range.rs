//! Sets of consecutive integers. An operation gives at least every value that it could produce.

/// A bound beyond this is loosened, so that no operation on bounds can wrap.
const MAX_BOUND: i128 = 1 << 100;
/// Stands for no bound. It stays beyond the limit when a real bound is added to it.
const UNBOUNDED: i128 = 1 << 125;

/// Never empty. A Boolean is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    low: i128,
    high: i128,
}

impl Range {
    pub(super) const ALL: Range = Range { low: -UNBOUNDED, high: UNBOUNDED };
    pub(super) const FALSE: Range = Range { low: 0, high: 0 };
    pub(super) const TRUE: Range = Range { low: 1, high: 1 };
    pub(super) const EITHER: Range = Range { low: 0, high: 1 };

    pub(super) fn new(low: i128, high: i128) -> Range {
        Range {
            low: if low < -MAX_BOUND { -UNBOUNDED } else { low.min(MAX_BOUND) },
            high: if high > MAX_BOUND { UNBOUNDED } else { high.max(-MAX_BOUND) },
        }
    }

    pub(super) fn of(value: i128) -> Range {
        Range::new(value, value)
    }

    /// The least and the greatest member.
    pub(super) fn bounds(self) -> (i128, i128) {
        (self.low, self.high)
    }

    pub(super) fn value(self) -> Option<i128> {
        if self.low == self.high { Some(self.low) } else { None }
    }

    /// The least and the greatest member, where there is one.
    pub(super) fn finite_bounds(self) -> (Option<i128>, Option<i128>) {
        let finite = |bound: i128| Some(bound).filter(|bound| bound.abs() != UNBOUNDED);
        (finite(self.low), finite(self.high))
    }

    pub(super) fn nearest_zero(self) -> i128 {
        0.clamp(self.low, self.high)
    }

    pub(super) fn meet(self, other: Range) -> Option<Range> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        if low <= high { Some(Range { low, high }) } else { None }
    }

    pub(super) fn join(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Leaves out the one value of `other`, where it is at an end. `None` if nothing is left.
    pub(super) fn without(self, other: Range) -> Option<Range> {
        match other.value() {
            Some(value) if value == self.low => self.meet(other.above(1)),
            Some(value) if value == self.high => self.meet(other.below(1)),
            Some(_) | None => Some(self),
        }
    }

    /// The numbers that exceed some member by `gap` or more.
    pub(super) fn above(self, gap: i128) -> Range {
        Range::new(self.low + gap, UNBOUNDED)
    }

    /// The numbers that some member exceeds by `gap` or more.
    pub(super) fn below(self, gap: i128) -> Range {
        Range::new(-UNBOUNDED, self.high - gap)
    }

    pub(super) fn plus(self, other: Range) -> Range {
        Range::new(self.low + other.low, self.high + other.high)
    }

    pub(super) fn minus(self, other: Range) -> Range {
        Range::new(self.low - other.high, self.high - other.low)
    }

    pub(super) fn times(self, other: Range) -> Range {
        let [a, b] = [other.low, other.high].map(|it| self.low.saturating_mul(it));
        let [c, d] = [other.low, other.high].map(|it| self.high.saturating_mul(it));
        Range::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    pub(super) fn quotient(self, divisor: Range) -> Range {
        let Some(divisor @ 1..) = divisor.value() else { return Range::ALL };
        let divide =
            |bound: i128| if bound.abs() == UNBOUNDED { bound } else { bound.div_euclid(divisor) };
        Range::new(divide(self.low), divide(self.high))
    }

    pub(super) fn remainder(self, divisor: Range) -> Range {
        match (self.value(), divisor.value()) {
            (Some(value), Some(divisor @ 1..)) => Range::of(value.rem_euclid(divisor)),
            (None, Some(divisor @ 1..)) => Range::new(0, divisor - 1),
            (_, Some(_) | None) => Range::ALL,
        }
    }

    /// The negation of a Boolean.
    pub(super) fn not(self) -> Range {
        Range::TRUE.minus(self)
    }

    /// The conjunction of two Booleans.
    pub(super) fn and(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.min(other.high) }
    }

    /// The disjunction of two Booleans.
    pub(super) fn or(self, other: Range) -> Range {
        Range { low: self.low.max(other.low), high: self.high.max(other.high) }
    }

    /// Whether `other` exceeds this by `gap` or more.
    pub(super) fn is_below(self, other: Range, gap: i128) -> Range {
        let Range { low, high } = other.minus(self);
        Range { low: (low >= gap).into(), high: (high >= gap).into() }
    }

    pub(super) fn equals(self, other: Range) -> Range {
        self.is_below(other, 0).and(other.is_below(self, 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(range: Range, value: i128) -> bool {
        (range.low == -UNBOUNDED || range.low <= value)
            && (range.high == UNBOUNDED || value <= range.high)
    }

    #[test]
    fn every_operation_holds_each_result_that_members_give() {
        let sizes = [
            0,
            1,
            2,
            7,
            1 << 26,
            MAX_BOUND - 1,
            MAX_BOUND,
            MAX_BOUND + 1,
            UNBOUNDED,
            i128::MAX - 1,
        ];
        let values: Vec<i128> = sizes.into_iter().flat_map(|it| [it, -it]).collect();
        let members: Vec<(i128, Range)> = values
            .iter()
            .flat_map(|&x| values.iter().map(move |&y| (x, Range::new(x.min(y), x.max(y)))))
            .collect();
        for &(x, a) in &members {
            for &(y, b) in &members {
                let results = [
                    (a.plus(b), Some(x.saturating_add(y))),
                    (a.minus(b), Some(x.saturating_sub(y))),
                    (a.times(b), Some(x.saturating_mul(y))),
                    (a.quotient(b), x.checked_div_euclid(y)),
                    (a.remainder(b), x.checked_rem_euclid(y)),
                    (a.is_below(b, 1), Some((x < y).into())),
                    (a.is_below(b, 0), Some((x <= y).into())),
                    (a.equals(b), Some((x == y).into())),
                    (a.above(1), (y > x).then_some(y)),
                    (a.below(1), (y < x).then_some(y)),
                ];
                for (operation, (range, value)) in results.into_iter().enumerate() {
                    assert!(value.is_none_or(|it| holds(range, it)), "{operation}: {a:?} {b:?}");
                }
                assert!(x == y || a.without(b).is_some_and(|it| holds(it, x)), "{a:?} {b:?}");
            }
        }
    }
}
