//! The questions that can be asked. Neither a panic nor salsa's unwinding gets past this layer.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use vera_hir::{Db as _, FileText, Module};
use vera_verify::Db as _;

use crate::db::Database;
use crate::threads::{self, Panic};
use crate::verify::imports::{self, NamedFiles};
use crate::{Diagnostic, Policy, Report, SlotEnvironment, Verification, check, entail, verify};

/// The [`Host`](crate::Host) changed, so the question has no answer. Ask a new snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the analysis was cancelled")]
#[non_exhaustive]
pub struct Cancelled;

/// The files of a [`Host`](crate::Host) at one moment.
///
/// Any thread may ask, however small its stack: the work is done on threads of the snapshot's own.
#[derive(Clone)]
pub struct Snapshot {
    /// Emptied by the host before it writes, because a write waits for every database clone.
    db: Arc<Mutex<Option<Database>>>,
    /// A further limit on the threads for one question.
    most_jobs: NonZeroUsize,
    /// See [`Snapshot::for_run`].
    named: Arc<NamedFiles>,
}

impl Snapshot {
    /// Parses and type-checks the program that starts at `path`.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<Report, Cancelled> {
        self.report(path.as_ref(), |db, module| {
            entail::check(db, module.file(db))
                .unwrap_or_else(|| Report::checked(check::diagnostics(db, module)))
        })
    }

    /// Checks the program that starts at `path` and, if that finds no error, proves its contracts
    /// and those of every module that it reaches, unless
    /// [`Options::trust_imports`](crate::Options::trust_imports) is set.
    pub fn verify(&self, path: impl AsRef<Path>) -> Result<Report, Cancelled> {
        self.verify_part(path.as_ref(), None, &Policy::default())
    }

    /// As [`Snapshot::verify`], but proves only the function `name` and its helpers, taking other
    /// contracts on trust, in imports too. A helper's name is `parent.helper`. With no such function there is no
    /// obligation.
    pub fn verify_function(&self, path: impl AsRef<Path>, name: &str) -> Result<Report, Cancelled> {
        self.verify_part(path.as_ref(), Some(name), &Policy::default())
    }

    /// `policy` is applied to the imports. For the file itself that is left to the caller.
    pub(crate) fn verify_part(
        &self,
        path: &Path,
        only: Option<&str>,
        policy: &Policy,
    ) -> Result<Report, Cancelled> {
        self.report(path, |db, module| {
            if let Some(report) = entail::verify(db, module.file(db)) {
                return report;
            }
            db.prover().expect_problems();
            let mut report = Report::checked(check::diagnostics(db, module));
            if report.is_ok() {
                let (obligations, diagnostics) = verify::verify(db, module, only);
                let modules = imports::modules(db, module, only);
                let own = Verification::new(obligations, &diagnostics);
                report.verification = Some(Verification { modules: 1 + modules.len(), ..own });
                report.diagnostics.extend(diagnostics);
                report.diagnostics.extend(imports::diagnostics(
                    db,
                    module,
                    &modules,
                    policy,
                    &self.named,
                ));
                report.diagnostics.extend(db.ledger.take_disputes(db));
            }
            report
        })
    }

    /// Which parameter each slot means, for every function in `path`, helpers after their parent.
    ///
    /// Empty if the file cannot be analysed; [`Snapshot::check`] says why.
    pub fn slot_environments(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<Vec<SlotEnvironment>, Cancelled> {
        let path = path.as_ref();
        let found = self.run(|db| check::slot_environments(db, db.entry_module(db.file(path))))?;
        Ok(found.unwrap_or_default())
    }

    /// The path by which a [`Location`](crate::Location) names the file at `path`.
    pub fn normalize(&self, path: impl AsRef<Path>) -> Result<PathBuf, Cancelled> {
        let files = self.peek(Database::files)?;
        Ok(files.normalize(path.as_ref()))
    }

    pub(crate) fn report(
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
                FileText::Missing => failure(Diagnostic::plain(crate::files::absence(path))),
                FileText::Unreadable(cause) => {
                    failure(Diagnostic::plain(format!("cannot read {shown}: {cause}")))
                }
            }
        })?;
        Ok(report.unwrap_or_else(|panic| failure(Diagnostic::internal(&panic))))
    }

    pub(crate) fn run<T: Send>(
        &self,
        work: impl FnOnce(&Database) -> T + Send,
    ) -> Result<Result<T, Panic>, Cancelled> {
        let mut db = self.database()?;
        db.limit_jobs(self.most_jobs);
        db.ledger = db.ledger.for_one_question();
        threads::run(db, |db| {
            let answer = work(db);
            db.prover().store().flush();
            answer
        })
    }

    pub(crate) fn new(db: Database) -> Self {
        Self {
            db: Arc::new(Mutex::new(Some(db))),
            most_jobs: NonZeroUsize::MAX,
            named: Arc::default(),
        }
    }

    pub(crate) fn with_jobs_at_most(&self, most_jobs: NonZeroUsize) -> Self {
        Self { most_jobs, ..self.clone() }
    }

    pub(crate) fn with_named_files(&self, named: NamedFiles) -> Self {
        Self { named: Arc::new(named), ..self.clone() }
    }

    /// For what needs no query, and so no thread.
    pub(crate) fn peek<T>(&self, look: impl FnOnce(&Database) -> T) -> Result<T, Cancelled> {
        self.slot().as_ref().map(look).ok_or(Cancelled)
    }

    /// A write waits until the result is dropped.
    pub(crate) fn database(&self) -> Result<Database, Cancelled> {
        self.slot().clone().ok_or(Cancelled)
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.slot().is_none()
    }

    pub(crate) fn cancel(&self) {
        self.slot().take();
    }

    fn slot(&self) -> MutexGuard<'_, Option<Database>> {
        self.db.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
