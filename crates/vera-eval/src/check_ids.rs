//! Names the checks that a run can do without, once they are proved.
//!
//! Overflow, division, indexing and conversion have no name here. They cost little, so they are always
//! checked, and a false proof cannot lead to a wild read.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use vera_hir::Site;

/// One check, with all that evaluating it would run. `S` names its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum CheckId<S = Site> {
    /// Every `requires` of the callee, at this call.
    Precondition(S),
    /// This `ensures` clause.
    Postcondition(S),
    /// This `decreases` clause.
    Measure(S),
    /// This `assert`.
    Assertion(S),
    /// The invariant of the value that is constructed here.
    Invariant(S),
    /// The `Nat`s and refinements of the type that the value of this expression enters.
    Type(S),
    /// This call, whose result nothing reads.
    LemmaCall(S),
}

impl<S> CheckId<S> {
    /// The same check, with its place named in another way.
    pub fn try_map<T>(&self, rename: impl FnOnce(&S) -> Option<T>) -> Option<CheckId<T>> {
        Some(match self {
            Self::Precondition(place) => CheckId::Precondition(rename(place)?),
            Self::Postcondition(place) => CheckId::Postcondition(rename(place)?),
            Self::Measure(place) => CheckId::Measure(rename(place)?),
            Self::Assertion(place) => CheckId::Assertion(rename(place)?),
            Self::Invariant(place) => CheckId::Invariant(rename(place)?),
            Self::Type(place) => CheckId::Type(rename(place)?),
            Self::LemmaCall(place) => CheckId::LemmaCall(rename(place)?),
        })
    }
}

/// The checks that are left out of a run. Any other stays.
pub type RemovedChecks = FxHashSet<CheckId>;
