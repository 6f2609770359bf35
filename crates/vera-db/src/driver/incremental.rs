//! Verification for an editor: short rounds, between which no database handle is held.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use vera_diagnostics::{Diagnostic, Report};
use vera_smt::{Background, Batch};

use super::scope::Scope;
use super::start;
use super::tasks::{Driver, Gather, SubjectResult};
use crate::cancellation::Cancelled;
use crate::database::Database;
use crate::snapshot::DbSnapshot;

/// A result that comes sooner is preceded by no partial one.
const FIRST_PROGRESS: Duration = Duration::from_millis(150);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(400);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A verification whose slow proofs run in the background, and whose results can be read early.
pub struct Rounds<'a, T> {
    pub checked: Report,
    snapshot: &'a DbSnapshot,
    /// `None` if the file cannot be read, or is not a Vera program.
    program: Option<BackgroundDriver<T>>,
    /// Errors that belong to no subject's result, such as the cache's false entries.
    other_errors: Vec<Diagnostic>,
}

struct BackgroundDriver<T> {
    driver: Driver<T>,
    background: Arc<Background>,
    batch: Batch,
}

impl<'a, T: Send> Rounds<'a, T> {
    /// Checks the program, and proves nothing yet.
    pub fn new(
        snapshot: &'a DbSnapshot,
        path: &Path,
        scope: Scope<'_>,
        gather: Gather<T>,
    ) -> Result<Self, Cancelled> {
        let mut program = None;
        let checked = snapshot.report(path, |db, module| {
            let checked = match start::check(db, module, || ()) {
                ControlFlow::Continue(checked) => checked,
                ControlFlow::Break(report) => return report,
            };
            let driver = Driver::new(db, module, &checked, scope, gather);
            let background = Arc::clone(&db.proofs.background);
            program = Some(BackgroundDriver { driver, batch: background.new_batch(), background });
            checked
        })?;
        Ok(Self { checked, snapshot, program, other_errors: Vec::new() })
    }

    /// Runs until every subject has its result, and calls `progress` now and then on the way.
    pub fn finish(
        &mut self,
        interrupted: &dyn Fn() -> bool,
        mut progress: impl FnMut(&Self),
    ) -> Result<(), Cancelled> {
        let mut next_progress = Instant::now() + FIRST_PROGRESS;
        let mut reported = None;
        loop {
            self.round()?;
            let Some(program) = &self.program else { return Ok(()) };
            if program.driver.is_ready_for_batches() {
                progress(self);
                self.advance(Driver::run_batches)?;
                continue;
            }
            let pending = program.driver.pending();
            if pending == 0 && program.driver.has_unrecorded_imports() {
                return self.advance(Driver::record_imports);
            }
            if pending == 0 {
                return Ok(());
            }
            if reported != Some(pending) && Instant::now() >= next_progress {
                progress(self);
                reported = Some(pending);
                next_progress = Instant::now() + PROGRESS_INTERVAL;
            }
            program.background.wait(POLL_INTERVAL, || program.driver.is_ready());
            if interrupted() || self.snapshot.is_cancelled() {
                return Err(Cancelled);
            }
        }
    }

    /// Tries each subject that is not waiting for a proof, for as long as a round lasts.
    pub fn round(&mut self) -> Result<(), Cancelled> {
        let is_ready = self.program.as_ref().is_some_and(|program| program.driver.is_ready());
        if is_ready { self.advance(Driver::round) } else { Ok(()) }
    }

    /// Runs `step` with a handle that does not wait for slow proofs.
    fn advance(&mut self, step: fn(&mut Driver<T>, &Database)) -> Result<(), Cancelled> {
        let Some(BackgroundDriver { driver, batch, .. }) = &mut self.program else { return Ok(()) };
        let outcome = self.snapshot.run(|db| {
            let mut db = db.clone();
            db.proofs.batch = Some(*batch);
            step(driver, &db);
            db.solver_log.take_disputes(&db)
        })?;
        match outcome {
            Ok(disputes) => self.other_errors.extend(disputes),
            Err(panic) => {
                // The round may have ended its subjects before the panic, which must still be seen.
                driver.fail_round(&panic);
                self.other_errors.push(panic.diagnostic());
            }
        }
        Ok(())
    }

    /// How many subjects have no result yet.
    pub fn pending(&self) -> usize {
        self.program.as_ref().map_or(0, |program| program.driver.pending())
    }

    /// The results of the file's own subjects so far, in their order.
    pub fn found(&self) -> impl Iterator<Item = &SubjectResult<T>> {
        self.program.iter().flat_map(|program| program.driver.found())
    }

    /// The checker's diagnostics, and then the verifier's so far.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let found = self.program.iter().flat_map(|program| program.driver.diagnostics());
        self.checked.diagnostics.iter().chain(found).chain(&self.other_errors).cloned().collect()
    }
}
