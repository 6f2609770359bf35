//! Pairs the obligations of two versions of a program. Position plays no part in identity.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use vera_diagnostics::{Obligation, ObligationKind, Status};

/// Each obligation of the new version is in exactly one of the first four fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProofDelta {
    /// How many have the status that they had, wherever they moved.
    pub unchanged: usize,
    /// New or changed, and now [`Status::Verified`].
    pub newly_discharged: Vec<ProofChange>,
    /// New or changed, and now [`Status::Timeout`].
    pub timed_out: Vec<ProofChange>,
    /// New or changed, and now of any other status.
    pub newly_undischarged: Vec<ProofChange>,
    /// Those of the old version that are gone.
    pub removed: Vec<Obligation>,
}

/// An obligation that an edit brought, or whose status it changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProofChange {
    /// `None` for a new obligation.
    pub before: Option<Obligation>,
    /// Located in the edited text.
    pub after: Obligation,
}

impl ProofDelta {
    /// Two obligations are the same if their file, function, kind and expression are, whatever
    /// the spacing. So renaming a function or rewording a clause is a removal and an addition.
    pub fn between(before: Vec<Obligation>, after: Vec<Obligation>) -> Self {
        let mut delta = Self::default();
        delta.add(before, after);
        delta
    }

    /// The obligations that were proved and no longer are.
    pub fn regressions(&self) -> impl Iterator<Item = &ProofChange> {
        let was_proved = |before: &Obligation| before.status == Status::Verified;
        let unproved = self.newly_undischarged.iter().chain(&self.timed_out);
        unproved.filter(move |change| change.before.as_ref().is_some_and(was_proved))
    }

    pub(super) fn add(&mut self, before: Vec<Obligation>, after: Vec<Obligation>) {
        let matches = matches(&before, &after);
        let mut before: Vec<Option<Obligation>> = before.into_iter().map(Some).collect();
        for (position, after) in after.into_iter().enumerate() {
            let before = matches.get(&position).and_then(|&old| before.get_mut(old)?.take());
            if before.as_ref().is_some_and(|before| before.status == after.status) {
                self.unchanged += 1;
                continue;
            }
            let list = match after.status {
                Status::Verified => &mut self.newly_discharged,
                Status::Timeout => &mut self.timed_out,
                _ => &mut self.newly_undischarged,
            };
            list.push(ProofChange { before, after });
        }
        self.removed.extend(before.into_iter().flatten());
    }
}

type ObligationKey<'a> = (&'a PathBuf, &'a Option<String>, ObligationKind, String);
/// Positions in a list of obligations, with their statuses.
type Group = Vec<(usize, Status)>;

/// For positions in `after`, the position in `before` of the same obligation.
fn matches(before: &[Obligation], after: &[Obligation]) -> FxHashMap<usize, usize> {
    let mut old_groups = groups(before);
    let mut matches = FxHashMap::default();
    for (identity, mut new) in groups(after) {
        let mut old = old_groups.remove(&identity).unwrap_or_default();
        // Where one of several equal obligations came or went, order no longer says which is which.
        if old.len() != new.len() {
            new.retain(|&(position, status)| {
                let same = old.iter().position(|&(_, old)| old == status);
                matches.extend(same.map(|same| (position, old.remove(same).0)));
                same.is_none()
            });
        }
        matches.extend(new.iter().zip(&old).map(|(new, old)| (new.0, old.0)));
    }
    matches
}

fn groups(obligations: &[Obligation]) -> FxHashMap<ObligationKey<'_>, Group> {
    let mut groups = FxHashMap::<_, Group>::default();
    for (position, obligation) in obligations.iter().enumerate() {
        let Obligation { location, function, kind, description, status, .. } = obligation;
        let identity = (&location.file, function, *kind, description.split_whitespace().collect());
        groups.entry(identity).or_default().push((position, *status));
    }
    groups
}
