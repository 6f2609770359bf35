//! The least and the greatest value of an integer, as the operators that made it show them.

use vera_types::core::ArithmeticOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) least: i64,
    pub(crate) greatest: i64,
}

impl Range {
    pub(crate) const ANY: Range = Range { least: i64::MIN, greatest: i64::MAX };

    pub(crate) fn only(value: i64) -> Range {
        Range { least: value, greatest: value }
    }

    pub(crate) fn union(self, other: Range) -> Range {
        Range { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    /// That of the result. `None` if the operator may overflow, or the divisor may not be positive.
    pub(crate) fn apply(self, op: ArithmeticOp, right: Range) -> Option<Range> {
        let operator = match op {
            ArithmeticOp::Add => i64::checked_add,
            ArithmeticOp::Subtract => i64::checked_sub,
            ArithmeticOp::Multiply => i64::checked_mul,
            ArithmeticOp::Divide | ArithmeticOp::Remainder if right.least <= 0 => return None,
            ArithmeticOp::Divide => i64::checked_div,
            ArithmeticOp::Remainder => {
                let bound = right.greatest - 1;
                let (least, greatest) =
                    (self.least.clamp(-bound, 0), self.greatest.clamp(0, bound));
                return Some(Range { least, greatest });
            }
        };
        // Each of these operators is monotonic in one operand while the other is fixed.
        let mut result = Range::only(operator(self.least, right.least)?);
        for one in [self.least, self.greatest] {
            for other in [right.least, right.greatest] {
                result = result.union(Range::only(operator(one, other)?));
            }
        }
        Some(result)
    }

    /// Whether each of its values is its own remainder.
    pub(crate) fn is_reduced(self, divisor: u32) -> bool {
        self.least.unsigned_abs().max(self.greatest.unsigned_abs()) < divisor.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_every_result_and_rules_out_every_failure() {
        let points =
            [i64::MIN, i64::MIN + 1, -(1 << 32), -7, -2, -1, 0, 1, 2, 7, 1 << 31, i64::MAX];
        let spans = Vec::from_iter(
            (0..points.len()).flat_map(|last| (0..=last).map(move |first| first..=last)),
        );
        let operators = [
            (ArithmeticOp::Add, i64::checked_add as fn(_, _) -> _),
            (ArithmeticOp::Subtract, i64::checked_sub),
            (ArithmeticOp::Multiply, i64::checked_mul),
            (ArithmeticOp::Divide, i64::checked_div),
            (ArithmeticOp::Remainder, i64::checked_rem),
        ];
        let hull = |values: &[i64]| Range { least: values[0], greatest: values[values.len() - 1] };
        for (op, operator) in operators {
            let mut bounded = 0;
            for (lefts, rights) in
                spans.iter().flat_map(|one| spans.iter().map(move |other| (one, other)))
            {
                let (lefts, rights) = (&points[lefts.clone()], &points[rights.clone()]);
                let Some(range) = hull(lefts).apply(op, hull(rights)) else { continue };
                bounded += 1;
                for (&left, &right) in
                    lefts.iter().flat_map(|one| rights.iter().map(move |other| (one, other)))
                {
                    let result = operator(left, right).unwrap();
                    assert!(
                        (range.least..=range.greatest).contains(&result),
                        "{left} {op:?} {right}"
                    );
                }
            }
            assert!(bounded > 1000, "{op:?}");
        }
    }
}
