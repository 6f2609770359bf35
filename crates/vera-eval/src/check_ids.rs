//! Names the checks that a run can do without, once they are proved.
//!
//! Overflow, division, indexing and conversion have no name here. They cost little, so they are always
//! checked, and a false proof cannot lead to a wild read.

use rustc_hash::FxHashSet;
use vera_hir::Site;

/// One check, with all that evaluating it would run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CheckId {
    /// Every `requires` of the callee, at this call.
    Precondition(Site),
    /// This `ensures` clause.
    Postcondition(Site),
    /// This `decreases` clause.
    Measure(Site),
    /// This `assert`.
    Assertion(Site),
    /// The invariant of the value that is constructed here.
    Invariant(Site),
    /// The `Nat`s and refinements of the type that the value of this expression enters.
    Type(Site),
    /// This call, whose result nothing reads.
    LemmaCall(Site),
}

/// The checks that are left out of a run. Any other stays.
pub type RemovedChecks = FxHashSet<CheckId>;
