//! What the checker and the verifier find in one module, in a form that outlives the database.
//!
//! A module's *result* is computed by one query. Salsa lists what that query read, and the
//! fingerprints of those reads are the result's *trace*. The two together are a *record*. Wherever
//! the trace still holds, in another database or another process, the record is *recalled* and the
//! module is not parsed. No rule says what an edit affects: a body edit stops at its own module
//! because no other module's trace has that body.
//!
//! | Module | Job |
//! |---|---|
//! | `checked`, `verified` | The two kinds of result that each module has, and how each is computed |
//! | `removed` | A third kind, for a function that is run: the checks that it can do without |
//! | `trace` | What a result rests on |
//! | `records` | Keeps records in memory and in the store |
//! | `batches` | Computes many results in databases that are then dropped, which bounds memory |
//! | `settled` | Tells an editor in one step which imports need a look |
//!
//! `VERA_LOG=vera_db=debug` says why each record that was found was not recalled.

pub(crate) mod batches;
mod checked;
mod records;
mod removed;
pub(crate) mod settled;
mod trace;
mod typing;
mod verified;

pub(crate) use self::checked::{Checked, checked, may_instantiate, well_typed};
pub(crate) use self::records::{Record, Records};
pub(crate) use self::removed::Removed;
pub use self::removed::{recalled_removed_checks, removed_checks, removed_checks_of_run};
pub(crate) use self::verified::{
    ImportedGeneric, Role, SubjectFindings, Verified, recall_verified, verified, verified_blocking,
};

/// Whether a result that has to be computed is also recorded, which takes a walk over its queries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Recording {
    /// For an import, which later questions will meet again.
    Always,
    /// For the file that was asked about, whose own memos serve later questions.
    ForTheStore,
}
