//! The owner of the database, and the only way to change it.
//!
//! `vera_ide::Host` forwards to the methods here, and documents them.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;

use salsa::{Database as _, Durability, Setter};
use vera_hir::FileText;
use vera_smt::{Budget, CacheError, Prover};
use vera_verify::Db as _;

use crate::change::{Change, Edit};
use crate::database::{Database, IdleScratch, ScratchSlot};
use crate::executions::{ExecutionLog, Executions};
use crate::files::Update;
use crate::garbage::GarbageMeter;
use crate::options::Options;
use crate::roots::Roots;
use crate::snapshot::DbSnapshot;
use crate::solver_log::SolverStats;

/// Files, and everything computed from them so far.
///
/// A file is read from disk when it is first needed, and not again until a [`Change`] says so.
pub struct DbHost {
    db: Database,
    /// Every snapshot of the present state is a clone of this one.
    current: DbSnapshot,
    log: Option<ExecutionLog>,
    garbage: GarbageMeter,
}

impl DbHost {
    pub fn new(options: Options) -> Self {
        let prover = Arc::new(options.prover());
        Self::with_prover(options, prover)
    }

    pub fn with_prover(options: Options, prover: Arc<Prover>) -> Self {
        let log = if options.count_executions { Some(ExecutionLog::default()) } else { None };
        let db = Database::new(&options, prover, log.as_ref());
        Self { current: DbSnapshot::new(db.clone()), db, log, garbage: GarbageMeter::default() }
    }

    pub fn snapshot(&self) -> DbSnapshot {
        self.current.clone()
    }

    pub fn apply(&mut self, change: Change) -> bool {
        let files = self.db.files();
        let mut changed = false;
        for edit in change.edits {
            changed |= self.update(match edit {
                Edit::Overlay(path, text) => files.overlay(&self.db, &path, text),
                Edit::Reload(path) => {
                    files.relist(&path).into_iter().chain(files.reload(&path)).collect()
                }
                Edit::ReloadAll => files.relink().into_iter().chain(files.reload_all()).collect(),
                Edit::ReloadModified => {
                    files.relink().into_iter().chain(files.reload_modified()).collect()
                }
            });
        }
        changed
    }

    pub fn set_timeout_ms(&mut self, timeout_ms: NonZeroU64) {
        self.set_budget(Budget::from_timeout_ms(timeout_ms.get()));
    }

    pub fn set_folders(&mut self, folders: &[PathBuf]) -> bool {
        self.set_roots(Arc::new(self.db.roots.with_folders(folders)))
    }

    fn set_roots(&mut self, roots: Arc<Roots>) -> bool {
        let differs = self.db.roots != roots;
        if differs {
            self.write(|db| {
                db.trigger_cancellation();
                db.roots = roots;
            });
        }
        differs
    }

    fn set_budget(&mut self, budget: Budget) {
        let settings = self.db.settings();
        if settings.budget(&self.db) != budget {
            self.write(|db| _ = settings.set_budget(db).to(budget));
        }
    }

    pub fn cancel(&mut self) {
        self.write(Database::trigger_cancellation);
    }

    pub fn stop_proofs(&mut self) {
        self.cancel();
        self.db.proofs.release(|_| true);
    }

    pub fn stop_proofs_of_closed_files(&mut self) {
        self.cancel();
        let files = self.db.files();
        self.db.proofs.release(|program| !files.is_overlaid(program));
    }

    pub fn retry_timeouts(&mut self) {
        self.write(|db| db.synthetic_write(Durability::LOW));
    }

    pub fn collect_garbage(&mut self) -> bool {
        let is_full = self.current.run(|db| self.garbage.is_full(db));
        if !matches!(is_full, Ok(Ok(true))) || self.db.proofs.is_busy() {
            return false;
        }
        let files = self.db.files();
        let overlays = files.overlays(&self.db);
        self.cancel();
        self.db = self.db.sibling();
        self.current = DbSnapshot::new(self.db.clone());
        self.garbage = GarbageMeter::default();
        self.mirror(&[], &overlays);
        true
    }

    pub fn take_executions(&self) -> Executions {
        self.log.as_ref().map(|log| log.take(&self.db)).unwrap_or_default()
    }

    pub fn known_files(&self) -> Vec<PathBuf> {
        let mut paths = self.db.files().paths();
        paths.sort_unstable();
        paths
    }

    pub fn count_known_files(&self) -> usize {
        self.db.files().count()
    }

    pub fn take_solver_stats(&self) -> SolverStats {
        self.db.solver_log.take_stats()
    }

    pub fn take_cache_warning(&self) -> Option<CacheError> {
        self.db.prover().store().take_warning()
    }

    /// A host for speculation that shares the solver of `db`. It has the memos of the last such
    /// host, if that was [released](Self::release).
    pub fn scratch(db: &Database) -> Self {
        let idle = db.scratch_slot().take();
        let new = || IdleScratch { db: db.sibling(), garbage: GarbageMeter::default() };
        let idle = idle.unwrap_or_else(new);
        let current = DbSnapshot::new(idle.db.clone());
        let mut host = Self { db: idle.db, current, log: None, garbage: idle.garbage };
        host.collect_garbage();
        host.set_budget(db.settings().budget(db));
        host.retry_timeouts();
        host.set_roots(Arc::clone(&db.roots));
        host
    }

    /// Stops the work of a scratch host, and leaves its memos in `slot` for the next one.
    pub fn release(mut self, slot: &ScratchSlot) {
        self.stop_proofs();
        slot.put(IdleScratch { db: self.db, garbage: self.garbage });
    }

    /// Gives each path its text, and reads every other from disk. `copies` stand for files that are
    /// as they were, and `edits`, which hide them, for files that are being edited.
    pub fn mirror(&mut self, copies: &[(PathBuf, FileText)], edits: &[(PathBuf, FileText)]) {
        let updates = self.db.files().mirror(&self.db, copies, edits);
        self.update(updates);
    }

    fn update(&mut self, mut updates: Vec<Update>) -> bool {
        updates.retain(|update| update.changes_anything(&self.db));
        let changed = !updates.is_empty();
        if changed {
            let files = self.db.files();
            self.write(|db| updates.into_iter().for_each(|update| update.write(db, &files)));
        }
        changed
    }

    fn write(&mut self, write: impl FnOnce(&mut Database)) {
        let _span = tracing::debug_span!("write").entered();
        self.current.cancel();
        write(&mut self.db);
        self.current = DbSnapshot::new(self.db.clone());
    }
}
