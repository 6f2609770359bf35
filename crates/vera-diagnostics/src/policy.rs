//! Which of the things that a verification leaves unproved should fail it.

use std::str::FromStr;

use crate::report::{ObligationKind, Status};

/// What `Snapshot::verify_with_policy` makes an error of.
///
/// The default denies nothing. Where several rules match, the last one decides. No rule excuses
/// what is an error anyway, such as a violated obligation.
///
/// ```
/// # use vera_diagnostics as vera_ide;
/// use vera_ide::{Concern, ObligationKind, Policy};
///
/// let overflow = Concern::Kind(ObligationKind::IntOverflow);
/// let policy = Policy::strict().allow(overflow).deny(Concern::Assume);
/// assert_ne!(policy, Policy::strict());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Policy {
    /// Whether an unproved obligation that no rule matches is denied.
    is_strict: bool,
    rules: Vec<PolicyRule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct PolicyRule {
    concern: Concern,
    denies: bool,
}

impl Policy {
    /// Denies every unproved obligation. It allows `assume`.
    pub fn strict() -> Self {
        Self { is_strict: true, rules: Vec::new() }
    }

    /// Adds a rule that makes an error of `concern`.
    #[must_use]
    pub fn deny(mut self, concern: Concern) -> Self {
        self.rules.push(PolicyRule { concern, denies: true });
        self
    }

    /// Adds a rule that exempts `concern` from what has been denied so far.
    #[must_use]
    pub fn allow(mut self, concern: Concern) -> Self {
        self.rules.push(PolicyRule { concern, denies: false });
        self
    }

    #[doc(hidden)]
    pub fn may_deny(&self) -> bool {
        self.is_strict || self.rules.iter().any(|rule| rule.denies)
    }

    pub(crate) fn denies_obligation(&self, kind: ObligationKind, status: Status) -> bool {
        let concerns: &[Concern] = match status {
            Status::Verified | Status::Violated => return false,
            Status::Tier3 | Status::Tier3Unguarded => &[Concern::Kind(kind)],
            Status::Timeout => &[Concern::Kind(kind), Concern::Timeout],
        };
        self.last_rule_on(concerns).map_or(self.is_strict, |rule| rule.denies)
    }

    pub(crate) fn denies_assumptions(&self) -> bool {
        self.last_rule_on(&[Concern::Assume]).is_some_and(|rule| rule.denies)
    }

    fn last_rule_on(&self, concerns: &[Concern]) -> Option<&PolicyRule> {
        self.rules.iter().rfind(|rule| concerns.contains(&rule.concern))
    }
}

/// What a rule of a [`Policy`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Concern {
    /// An obligation of this kind that is neither proved nor violated.
    Kind(ObligationKind),
    /// An obligation of any kind on which the solver gave up.
    Timeout,
    /// An `assume` statement.
    Assume,
}

impl Concern {
    /// Each kind of obligation, and then the others.
    pub fn all() -> impl Iterator<Item = Self> {
        ObligationKind::ALL.into_iter().map(Self::Kind).chain([Self::Timeout, Self::Assume])
    }

    /// The name that `--deny` and `--allow` take, and that [`str::parse`] reads back.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Kind(kind) => kind.as_str(),
            Self::Timeout => "timeout",
            Self::Assume => "assume",
        }
    }
}

/// A name that no [`Concern`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a kind of obligation, `timeout` or `assume`")]
pub struct UnknownConcern(String);

impl FromStr for Concern {
    type Err = UnknownConcern;

    fn from_str(name: &str) -> Result<Self, UnknownConcern> {
        let found = Self::all().find(|concern| concern.as_str() == name);
        found.ok_or_else(|| UnknownConcern(name.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ObligationKind::{Ensures, IntOverflow};

    /// For an open overflow check and an open postcondition, and then for each after a timeout.
    fn denied(policy: Policy) -> [bool; 4] {
        let cases = [
            (IntOverflow, Status::Tier3),
            (Ensures, Status::Tier3),
            (IntOverflow, Status::Timeout),
            (Ensures, Status::Timeout),
        ];
        cases.map(|(kind, status)| policy.denies_obligation(kind, status))
    }

    #[test]
    fn the_last_rule_that_matches_decides_a_timeout() {
        let (overflow, timeout) = (Concern::Kind(IntOverflow), Concern::Timeout);
        let (lax, strict) = (Policy::default, Policy::strict);
        assert_eq!(denied(lax()), [false; 4]);
        assert_eq!(denied(strict()), [true; 4]);
        assert_eq!(denied(lax().deny(timeout)), [false, false, true, true]);
        assert_eq!(denied(lax().deny(overflow)), [true, false, true, false]);
        assert_eq!(denied(strict().allow(timeout)), [true, true, false, false]);
        assert_eq!(denied(lax().deny(timeout).allow(overflow)), [false, false, false, true]);
        assert_eq!(denied(strict().allow(overflow).deny(timeout)), [false, true, true, true]);
    }
}
