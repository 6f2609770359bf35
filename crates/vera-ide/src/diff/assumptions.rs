//! Finds each `assume` that a public function reaches now and did not before.

use rustc_hash::{FxHashMap, FxHashSet};
use vera_db::Database;
use vera_diagnostics::diff::{self, BrokenPromise};
use vera_hir::FunctionId;

use super::pairs::Pair;
use super::reach::Reach;
use crate::features::{Assumption, Fingerprint, assumptions_below};

/// One for each assumption, which names the first function that it is new to.
pub(super) fn new_assumptions(
    db: &Database,
    modules: &[Pair],
    reach: &Reach<'_>,
) -> Vec<BrokenPromise> {
    let now = assumptions_below(db, modules.iter().map(|pair| pair.new));
    if now.is_empty() {
        return Vec::new();
    }
    let mut resting_before: FxHashMap<Fingerprint, FxHashSet<FunctionId>> = FxHashMap::default();
    for (old, fingerprint) in assumptions_below(db, modules.iter().map(|pair| pair.old)) {
        let resting = reach.in_old(&old.location.file, &old.function);
        resting_before.entry(fingerprint).or_default().extend(resting);
    }
    let as_change = |(assumption, fingerprint): (Assumption, Fingerprint)| {
        let Assumption { function, description, location } = assumption;
        let rested =
            |it: &FunctionId| resting_before.get(&fingerprint).is_some_and(|all| all.contains(it));
        let new_to = reach.in_new(&location.file, &function).into_iter().find(|it| !rested(it))?;
        Some(diff::new_assumption(db, new_to, &description, location))
    };
    now.into_iter().filter_map(as_change).collect()
}
