//! Verifies a program in short rounds, and holds no database handle between them.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use vera_hir::Module;
use vera_smt::{Background, Batch, Ticket};
use vera_verify::{Db as _, Subject};

use super::intact;
use crate::db::Database;
use crate::threads::parallel_map;
use crate::{Cancelled, Diagnostic, Report, Snapshot, check};

/// No subject is begun after a round has lasted this long.
const ROUND: Duration = Duration::from_millis(100);
/// A result that comes sooner is preceded by no partial one.
const FIRST_PROGRESS: Duration = Duration::from_millis(150);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(400);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub(super) struct Rounds<'a, T> {
    pub(super) checked: Report,
    snapshot: &'a Snapshot,
    gather: fn(&Database, Module, Subject) -> T,
    /// `None` if the file cannot be read.
    program: Option<Program>,
    subjects: Vec<(Subject, State<T>)>,
    /// Errors that belong to no subject's result.
    faults: Vec<Diagnostic>,
}

struct Program {
    module: Module,
    background: Arc<Background>,
    batch: Batch,
}

enum State<T> {
    Untried,
    Waiting(Ticket),
    Found(T),
    Failed(Box<Diagnostic>),
}

impl<'a, T: Send> Rounds<'a, T> {
    /// Checks the program, and proves nothing yet.
    pub(super) fn new(
        snapshot: &'a Snapshot,
        path: &Path,
        gather: fn(&Database, Module, Subject) -> T,
    ) -> Result<Self, Cancelled> {
        let (mut program, mut subjects) = (None, Vec::new());
        let checked = snapshot.report(path, |db, module| {
            if let Some(report) = crate::entail::verify(db, module.file(db)) {
                return report;
            }
            db.prover().expect_problems();
            let checked = Report::checked(check::diagnostics(db, module));
            if checked.is_ok() {
                subjects.clone_from(vera_verify::subjects(db, module));
                db.detached.keep_only(module.file(db), &subjects);
            } else {
                // The proofs of the others go on: most errors last for a few keystrokes.
                subjects = intact::subjects(db, module, &checked);
            }
            let background = Arc::clone(&db.detached.background);
            program = Some(Program { module, batch: background.new_batch(), background });
            checked
        })?;
        let subjects = subjects.into_iter().map(|subject| (subject, State::Untried)).collect();
        Ok(Self { checked, snapshot, gather, program, subjects, faults: Vec::new() })
    }

    /// Runs until every subject has its result.
    pub(super) fn finish(
        &mut self,
        interrupted: &dyn Fn() -> bool,
        mut progress: impl FnMut(&Self),
    ) -> Result<(), Cancelled> {
        let mut next_progress = Instant::now() + FIRST_PROGRESS;
        let mut reported = None;
        loop {
            self.round()?;
            let (pending, Some(program)) = (self.pending(), &self.program) else { return Ok(()) };
            if pending == 0 {
                return Ok(());
            }
            if reported != Some(pending) && Instant::now() >= next_progress {
                progress(self);
                (reported, next_progress) = (Some(pending), Instant::now() + PROGRESS_INTERVAL);
            }
            let any_ready = || self.subjects.iter().any(|(_, state)| state.is_ready());
            program.background.wait(POLL_INTERVAL, any_ready);
            if interrupted() || self.snapshot.is_cancelled() {
                return Err(Cancelled);
            }
        }
    }

    pub(super) fn pending(&self) -> usize {
        let states = self.subjects.iter().map(|(_, state)| state);
        states.filter(|state| matches!(state, State::Untried | State::Waiting(_))).count()
    }

    pub(super) fn found(&self) -> impl Iterator<Item = &T> {
        self.subjects.iter().filter_map(|(_, state)| match state {
            State::Found(found) => Some(found),
            State::Untried | State::Waiting(_) | State::Failed(_) => None,
        })
    }

    pub(super) fn diagnostics(&self, of: fn(&T) -> &Vec<Diagnostic>) -> Vec<Diagnostic> {
        let found = self.subjects.iter().flat_map(|(_, state)| match state {
            State::Found(found) => of(found).as_slice(),
            State::Failed(internal) => std::slice::from_ref(&**internal),
            State::Untried | State::Waiting(_) => &[],
        });
        self.checked.diagnostics.iter().chain(found).chain(&self.faults).cloned().collect()
    }

    /// Tries each subject that is not waiting for a proof, for as long as a round lasts.
    pub(super) fn round(&mut self) -> Result<(), Cancelled> {
        let Some(&Program { module, batch, .. }) = self.program.as_ref() else { return Ok(()) };
        let ready: Vec<_> =
            self.subjects.iter_mut().filter(|(_, state)| state.is_ready()).collect();
        if ready.is_empty() {
            return Ok(());
        }
        let subjects: Vec<Subject> = ready.iter().map(|(subject, _)| *subject).collect();
        let (gather, end) = (self.gather, Instant::now() + ROUND);
        let outcome = self.snapshot.run(|db| {
            let mut db = db.clone();
            db.detached.batch = Some(batch);
            let results = parallel_map(&db, &subjects, |db, &subject| {
                let work = || gather(db, module, subject);
                (Instant::now() < end).then(|| db.detached.attempt(module.file(db), subject, work))
            });
            (results, db.ledger.take_disputes(&db))
        })?;
        let (results, disputes) = outcome.unwrap_or_else(|panic| {
            (subjects.iter().map(|_| Err(panic.clone())).collect(), Vec::new())
        });
        self.faults.extend(disputes);
        for ((_, state), result) in ready.into_iter().zip(results) {
            match result {
                Ok(None) => {}
                Ok(Some(Ok(found))) => *state = State::Found(found),
                Ok(Some(Err(ticket))) => *state = State::Waiting(ticket),
                Err(panic) => *state = State::Failed(Box::new(Diagnostic::internal(&panic))),
            }
        }
        Ok(())
    }
}

impl<T> State<T> {
    fn is_ready(&self) -> bool {
        match self {
            Self::Untried => true,
            Self::Waiting(ticket) => ticket.result().is_some(),
            Self::Found(_) | Self::Failed(_) => false,
        }
    }
}
