//! The first step of every verification: the checker.

use std::ops::ControlFlow;

use vera_diagnostics::Report;
use vera_hir::Module;
use vera_verify::Db as _;

use crate::database::Database;
use crate::{check, entail};

/// Continues with the checker's report. A `.sl` file has no subjects, so for one this breaks with
/// its final report. For any other, `prepare` is called before the checker runs.
pub(super) fn check(
    db: &Database,
    module: Module,
    prepare: impl FnOnce(),
) -> ControlFlow<Report, Report> {
    if let Some(report) = entail::verify(db, module.file(db)) {
        return ControlFlow::Break(report);
    }
    // The solver gets ready while the checker runs.
    db.prover().expect_problems();
    prepare();
    ControlFlow::Continue(Report::checked(check::diagnostics(db, module)))
}
