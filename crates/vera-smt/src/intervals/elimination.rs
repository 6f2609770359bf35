//! Shows that linear constraints have no integer solution, by Fourier–Motzkin elimination.
//!
//! This is trusted: each constraint that it derives follows from the given ones. It may drop any
//! constraint, as it does when a number overflows, since that only makes a refutation harder.

use smallvec::SmallVec;

use crate::Term;

/// Elimination can square the number of constraints with each variable.
const MAX_CONSTRAINTS: usize = 200;

/// A sum of multiples of terms, plus a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Linear {
    /// In order of term. No coefficient is zero.
    parts: SmallVec<[(Term, i128); 2]>,
    constant: i128,
}

/// Constraints on integers.
#[derive(Default)]
pub(super) struct System {
    pub(super) zero: Vec<Linear>,
    pub(super) not_zero: Vec<Linear>,
    pub(super) at_least_zero: Vec<Linear>,
}

impl Linear {
    pub(super) fn constant(constant: i128) -> Self {
        Self { parts: SmallVec::new(), constant }
    }

    pub(super) fn variable(term: Term) -> Self {
        Self { parts: SmallVec::from_slice(&[(term, 1)]), constant: 0 }
    }

    pub(super) fn as_constant(&self) -> Option<i128> {
        if self.parts.is_empty() { Some(self.constant) } else { None }
    }

    pub(super) fn variables(&self) -> impl ExactSizeIterator<Item = Term> {
        self.parts.iter().map(|&(term, _)| term)
    }

    /// `factor * self + other_factor * other`. `None` on overflow.
    pub(super) fn combined(&self, factor: i128, other: &Self, other_factor: i128) -> Option<Self> {
        let sum = |own: i128, others: i128| {
            own.checked_mul(factor)?.checked_add(others.checked_mul(other_factor)?)
        };
        let mut terms: SmallVec<[Term; 8]> = self.variables().chain(other.variables()).collect();
        terms.sort_unstable();
        terms.dedup();
        let mut parts = SmallVec::new();
        for term in terms {
            let coefficient = sum(self.coefficient(term), other.coefficient(term))?;
            if coefficient != 0 {
                parts.push((term, coefficient));
            }
        }
        Some(Self { parts, constant: sum(self.constant, other.constant)? })
    }

    /// `factor * self + offset`. `None` on overflow.
    pub(super) fn scaled(&self, factor: i128, offset: i128) -> Option<Self> {
        self.combined(factor, &Self::constant(offset), 1)
    }

    fn coefficient(&self, term: Term) -> i128 {
        self.parts.iter().find(|&&(other, _)| other == term).map_or(0, |&(_, it)| it)
    }

    /// A positive multiple of this, plus the multiple of `other` that cancels `term`. That multiple
    /// is positive if the two coefficients of `term` have opposite signs.
    fn without(&self, term: Term, other: &Self) -> Option<Self> {
        let (own, others) = (self.coefficient(term), other.coefficient(term));
        self.combined(others.checked_abs()?, other, own.checked_mul(-others.signum())?)
    }

    /// Divides `self >= 0` by the common factor of its coefficients. The variables are integers, so
    /// the constant may be rounded down.
    fn tighten(&mut self) {
        let divisor = self.parts.iter().fold(0, |found, &(_, it)| gcd(found, it.unsigned_abs()));
        let Ok(divisor @ 2..) = i128::try_from(divisor) else { return };
        self.parts.iter_mut().for_each(|(_, coefficient)| *coefficient /= divisor);
        self.constant = self.constant.div_euclid(divisor);
    }
}

impl System {
    /// Whether these steps show that it has no solution.
    pub(super) fn refute(mut self) -> bool {
        while let Some(equation) = self.zero.pop() {
            let pivot = equation.parts.iter().min_by_key(|(_, it)| it.unsigned_abs());
            match pivot {
                Some(&(term, _)) => self.substitute(term, &equation),
                None if equation.constant != 0 => return true,
                None => {}
            }
        }
        if self.not_zero.iter().any(|it| it.as_constant() == Some(0)) {
            return true;
        }
        let is_refuted_with = |extra: Option<Linear>| {
            has_no_solution(self.at_least_zero.iter().cloned().chain(extra).collect())
        };
        // A number that is not zero is at least 1 or at most -1. The last is nearest the claim.
        is_refuted_with(None)
            || self.not_zero.last().is_some_and(|it| {
                is_refuted_with(it.scaled(1, -1)) && is_refuted_with(it.scaled(-1, -1))
            })
    }

    /// Removes `term` from every constraint, given that `equation` is zero.
    fn substitute(&mut self, term: Term, equation: &Linear) {
        for constraints in [&mut self.zero, &mut self.not_zero, &mut self.at_least_zero] {
            constraints.retain_mut(|constraint| {
                if constraint.coefficient(term) == 0 {
                    return true;
                }
                let Some(substituted) = constraint.without(term, equation) else { return false };
                *constraint = substituted;
                true
            });
        }
    }
}

/// Whether `constraints` are shown not to be all at least zero.
fn has_no_solution(mut constraints: Vec<Linear>) -> bool {
    loop {
        if constraints.iter().any(|it| it.as_constant().is_some_and(|constant| constant < 0)) {
            return true;
        }
        constraints.retain(|it| !it.parts.is_empty());
        constraints.iter_mut().for_each(Linear::tighten);
        // Of those with the same coefficients, the one with the least constant says the most.
        constraints.sort_unstable();
        constraints.dedup_by(|later, first| later.parts == first.parts);
        let Some(term) = cheapest_variable(&constraints) else { return false };

        let (bounds, mut rest): (Vec<Linear>, Vec<Linear>) =
            constraints.into_iter().partition(|it| it.coefficient(term) != 0);
        let (lower, upper): (Vec<&Linear>, Vec<&Linear>) =
            bounds.iter().partition(|it| it.coefficient(term) > 0);
        if rest.len() + lower.len() * upper.len() > MAX_CONSTRAINTS {
            return false;
        }
        for lower in lower {
            rest.extend(upper.iter().filter_map(|upper| lower.without(term, upper)));
        }
        constraints = rest;
    }
}

/// The variable whose elimination makes the fewest constraints.
fn cheapest_variable(constraints: &[Linear]) -> Option<Term> {
    let parts = constraints.iter().flat_map(|it| &it.parts);
    let mut uses = Vec::from_iter(parts.map(|&(term, coefficient)| (term, coefficient > 0)));
    uses.sort_unstable();
    let pairs = |uses: &&[(Term, bool)]| {
        let upper = uses.partition_point(|&(_, is_lower)| !is_lower);
        upper * (uses.len() - upper)
    };
    let cheapest = uses.chunk_by(|one, next| one.0 == next.0).min_by_key(pairs)?;
    Some(cheapest[0].0)
}

fn gcd(one: u128, other: u128) -> u128 {
    if one == 1 || other == 0 { one } else { gcd(other, one % other) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALUES: std::ops::RangeInclusive<i128> = -4..=4;

    fn value(form: &Linear, point: [i128; 3]) -> i128 {
        form.parts.iter().map(|&(term, it)| it * point[term.index()]).sum::<i128>() + form.constant
    }

    #[test]
    fn no_system_that_has_a_solution_is_refuted() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut refuted = 0;
        for _ in 0..3000 {
            let mut forms = |most: usize| -> Vec<Linear> {
                let count = random.usize(..=most);
                let mut form = || {
                    let constant = Linear::constant(random.i128(-5..=5));
                    (0..3).fold(constant, |sum, term| {
                        sum.combined(1, &Linear::variable(Term(term)), random.i128(-3..=3)).unwrap()
                    })
                };
                (0..count).map(|_| form()).collect()
            };
            let system = System { zero: forms(2), not_zero: forms(2), at_least_zero: forms(6) };
            let mut points =
                VALUES.flat_map(|x| VALUES.flat_map(move |y| VALUES.map(move |z| [x, y, z])));
            let solution = points.find(|&point| {
                system.zero.iter().all(|it| value(it, point) == 0)
                    && system.not_zero.iter().all(|it| value(it, point) != 0)
                    && system.at_least_zero.iter().all(|it| value(it, point) >= 0)
            });
            if system.refute() {
                assert_eq!(solution, None);
                refuted += 1;
            }
        }
        assert!(refuted > 500, "{refuted}");
    }

    #[test]
    fn a_constraint_that_overflows_is_dropped() {
        let x = Linear::variable(Term(0));
        let at_least_zero = vec![x.scaled(i128::MAX, 0).unwrap(), x.scaled(i128::MIN, 5).unwrap()];
        let zero = vec![x.scaled(3, 0).unwrap()];
        assert!(!System { zero, not_zero: Vec::new(), at_least_zero }.refute());
    }
}
