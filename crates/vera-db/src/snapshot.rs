//! A view of the database at one moment. Neither a panic nor salsa's unwinding gets past it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use vera_diagnostics::{Diagnostic, Report};
use vera_hir::{Db as _, FileText, Module};
use vera_verify::Db as _;

use crate::cancellation::{Cancelled, Interrupter};
use crate::database::Database;
use crate::pool;
use crate::reading::not_found_message;
use crate::snapshot_state::{Run, SnapshotState};
use crate::solver_log::Progress;
use crate::sync::lock;
use crate::threads::{self, Panic};

/// Each file may use this many threads however many files are in hand, so that a large one at
/// the end does not run alone.
const MIN_THREADS_PER_FILE: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// What `vera_ide::Snapshot` wraps. A *question* is one call of [`Self::run`].
#[derive(Clone)]
pub struct DbSnapshot {
    /// Emptied by the host before it writes, because a write waits for every database clone.
    db: Arc<Mutex<Option<Database>>>,
    /// A further limit on the threads for one question.
    max_jobs: NonZeroUsize,
    state: Arc<SnapshotState>,
    interrupter: Interrupter,
}

impl DbSnapshot {
    pub(crate) fn new(db: Database) -> Self {
        Self {
            db: Arc::new(Mutex::new(Some(db))),
            max_jobs: NonZeroUsize::MAX,
            state: Arc::default(),
            interrupter: Interrupter::default(),
        }
    }

    /// Runs `work` on an analysis thread, and saves the outcomes that it found.
    pub fn run<T: Send>(
        &self,
        work: impl FnOnce(&Database) -> T + Send,
    ) -> Result<Result<T, Panic>, Cancelled> {
        let mut db = self.database()?;
        db.limit_jobs(self.max_jobs);
        db.solver_log = db.solver_log.for_one_question();
        threads::run(db, |db| {
            let answer = work(db);
            db.prover().store().flush();
            answer
        })
    }

    /// Runs `analyze` on the program that starts at `path`. If the file cannot be read, or the
    /// analysis panics, the report says so.
    pub fn report(
        &self,
        path: &Path,
        analyze: impl FnOnce(&Database, Module) -> Report + Send,
    ) -> Result<Report, Cancelled> {
        let failure = |diagnostic| Report::checked(vec![diagnostic]);
        let report = self.run(|db| {
            let file = db.file(path);
            let shown = path.display();
            match file.text(db) {
                FileText::Present(_) => analyze(db, db.entry_module(file)),
                FileText::Missing => failure(Diagnostic::plain(not_found_message(path))),
                FileText::Unreadable(cause) => {
                    failure(Diagnostic::plain(format!("cannot read {shown}: {cause}")))
                }
            }
        })?;
        Ok(report.unwrap_or_else(|panic| failure(panic.diagnostic())))
    }

    /// Runs `ask` on several of `files` at once, and keeps their order.
    pub fn map_files<F: Sync, T: Send>(
        &self,
        files: &[F],
        ask: impl Fn(&Self, &F) -> Result<T, Cancelled> + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        let jobs = self.peek(Database::jobs)?;
        let threads = jobs.min(files.len()).max(1);
        let share = NonZeroUsize::new(jobs / threads).unwrap_or(NonZeroUsize::MIN);
        let snapshot = Self { max_jobs: share.max(MIN_THREADS_PER_FILE), ..self.clone() };
        pool::map(threads, &snapshot, files, ask).into_iter().collect()
    }

    /// The same view, for a run that gives each of `paths` a report of its own.
    pub fn for_run(&self, paths: &[impl AsRef<Path>]) -> Result<Self, Cancelled> {
        let files = paths.iter().map(|path| self.normalize(path)).collect::<Result<Vec<_>, _>>()?;
        let named = files.iter().cloned().collect();
        Ok(self.with_run(Run { files, named, ..self.state.run.clone() }))
    }

    /// The same view, whose reports count their obligations and list none.
    pub fn without_obligations(&self) -> Self {
        self.with_run(Run { omits_obligations: true, ..self.state.run.clone() })
    }

    fn with_run(&self, run: Run) -> Self {
        let cancellation = self.state.cancellation.clone();
        let state = SnapshotState { cancellation, run, ..SnapshotState::default() };
        Self { state: Arc::new(state), ..self.clone() }
    }

    /// The same view, whose batches of modules also stop when `interrupter` is set.
    pub fn interruptible_by(self, interrupter: Interrupter) -> Self {
        Self { interrupter, ..self }
    }

    /// The path by which the database names the file at `path`.
    pub fn normalize(&self, path: impl AsRef<Path>) -> Result<PathBuf, Cancelled> {
        let files = self.peek(Database::files)?;
        Ok(files.normalize(path.as_ref()))
    }

    /// The files that were read from disk and now hold something else, in order of path.
    pub fn outdated_files(&self) -> Result<Vec<PathBuf>, Cancelled> {
        let db = self.database()?;
        Ok(db.files().outdated(&db))
    }

    pub fn progress(&self) -> Result<Progress, Cancelled> {
        self.peek(|db| db.solver_log.progress())
    }

    /// A handle for use on this thread. A write waits until it is dropped.
    pub fn database(&self) -> Result<Database, Cancelled> {
        let mut db = lock(&self.db).clone().ok_or(Cancelled)?;
        db.snapshot = Arc::clone(&self.state);
        db.interrupter = self.interrupter.clone();
        Ok(db)
    }

    pub fn is_cancelled(&self) -> bool {
        lock(&self.db).is_none()
    }

    pub(crate) fn cancel(&self) {
        lock(&self.db).take();
        self.state.cancellation.interrupt();
    }

    /// For what needs no query, and so no thread.
    fn peek<T>(&self, look: impl FnOnce(&Database) -> T) -> Result<T, Cancelled> {
        lock(&self.db).as_ref().map(look).ok_or(Cancelled)
    }
}
