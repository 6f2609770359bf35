//! Weaker claims about a measure, which tell how it fails to fall.

use vera_smt::Term;

use super::Encoder;
use crate::terms::{FALSE, TRUE};

/// Claims about one call on a cycle. Neither says that the measure stays at or above zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MeasureClaims {
    /// The callee's measure is lower than the caller's.
    pub(crate) is_lower: Term,
    /// It is lower or the same.
    pub(crate) is_no_higher: Term,
}

impl Encoder<'_> {
    pub(super) fn measure_claims(&mut self, next: &[Term], entry: &[Term]) -> MeasureClaims {
        let terms = &mut self.terms;
        let (mut is_lower, mut is_same) = (FALSE, TRUE);
        for (&next, &entry) in next.iter().zip(entry) {
            let (less, same) = (terms.less(next, entry), terms.same(next, entry));
            let decides = terms.and(is_same, less);
            is_lower = terms.or(is_lower, decides);
            is_same = terms.and(is_same, same);
        }
        let is_no_higher = terms.or(is_lower, is_same);
        MeasureClaims {
            is_lower: terms.implies(self.path.condition, is_lower),
            is_no_higher: terms.implies(self.path.condition, is_no_higher),
        }
    }
}
