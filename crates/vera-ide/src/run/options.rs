//! How a program is run: with which checks, and with or without native code.

use std::sync::Arc;

use vera_db::{Database, removed_checks_of_run};
use vera_eval::native::NativeTier;
use vera_eval::{Evaluator, RemovedChecks};
use vera_hir::FunctionId;

/// Start from the default, which makes every check and only interprets.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Whether a long run verifies what it reaches, and then does without the checks that are proved.
    pub removes_proved_checks: bool,
    /// For the `vera` command, and outside the stability promise: makes a compiler of hot code.
    #[doc(hidden)]
    pub native_tier: Option<fn() -> Box<dyn NativeTier>>,
}

impl RunOptions {
    /// Without a solver, nothing counts as proved.
    pub(crate) fn will_verify(&self) -> bool {
        self.removes_proved_checks && vera_smt::check_z3().is_ok()
    }

    /// Must not be called from a query.
    pub(crate) fn evaluator<'db>(&self, db: &'db Database, entry: FunctionId) -> Evaluator<'db> {
        let removed = if self.will_verify() {
            removed_checks_of_run(db, entry)
        } else {
            RemovedChecks::default()
        };
        Evaluator::optimizing(db, Arc::new(removed), self.native_tier.map(|make| make()))
    }
}
