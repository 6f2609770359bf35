//! Locates and words the verifier's verdicts.

use vera_hir::Module;

use crate::db::Database;
use crate::{Diagnostic, Obligation};

/// The obligations of `module`, which has no type error, and the verifier's diagnostics.
pub(crate) fn verify(_db: &Database, _module: Module) -> (Vec<Obligation>, Vec<Diagnostic>) {
    (Vec::new(), Vec::new())
}
