//! The owner of the database, and the only way to change it.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;

use salsa::{Database as _, Durability, Setter};
use vera_hir::FileText;
use vera_smt::{Background, Budget, Prover, Store, Z3Backend};
use vera_verify::Db as _;

use crate::db::Database;
use crate::executions::ExecutionLog;
use crate::files::Update;
use crate::roots::Roots;
use crate::{CacheError, CacheOptions, Executions, Snapshot, SolverStats};

/// How many writes a database takes before [`Host::collect_garbage`] replaces it.
const LIFETIME: usize = 500;

/// How a [`Host`] works. Start from the default, and set the fields that matter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many problems are solved at once. By default, one for each core.
    pub jobs: NonZeroUsize,
    /// The solver's budget for one goal, in milliseconds.
    pub timeout_ms: NonZeroU64,
    /// Whether to keep the counts for [`Host::take_executions`]. Off by default.
    pub count_executions: bool,
    /// Whether and where outcomes are kept on disk. Off by default.
    pub cache: CacheOptions,
    /// Whether more than `jobs` workers may run, so that long proofs which [`Snapshot::analyze`]
    /// left going hold up no other. On by default. A batch run is quicker without.
    pub spare_workers: bool,
    /// The root of every file's project, whatever its `module` line says, as `--root` gives it.
    /// By default [each file's root is found](Snapshot::project_root).
    pub root: Option<PathBuf>,
    /// The folders that were named on the command line, or those of an editor's workspace. Each is
    /// the root for the files below it whose `module` line implies none.
    pub folders: Vec<PathBuf>,
    /// Whether to believe the contracts of imported modules without verifying them, as the
    /// reference does and `--trust-imports` asks. Off by default.
    pub trust_imports: bool,
}

impl Options {
    /// The reference's default.
    pub const DEFAULT_TIMEOUT_MS: NonZeroU64 = NonZeroU64::new(10_000).unwrap();

    /// For this workspace's tools, and outside the stability promise.
    #[doc(hidden)]
    pub fn prover(&self) -> Prover {
        let spare = if self.spare_workers { Background::SPARE_WORKERS } else { 0 };
        let backend = Z3Backend::new(self.jobs).with_spare_workers(spare);
        Prover::with_backend(backend).with_intervals().with_store(Store::new(self.cache.clone()))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            jobs: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            timeout_ms: Self::DEFAULT_TIMEOUT_MS,
            count_executions: false,
            cache: CacheOptions::default(),
            spare_workers: true,
            root: None,
            folders: Vec::new(),
            trust_imports: false,
        }
    }
}

/// Edits that take effect together, in order. A relative path starts at the working directory.
#[derive(Clone, Debug, Default)]
pub struct Change {
    edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
enum Edit {
    Overlay(PathBuf, Option<Arc<str>>),
    Reload(PathBuf),
    ReloadAll,
    ReloadModified,
}

impl Change {
    /// A change with no edit in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives `path` this text in memory, hiding whatever the disk holds.
    pub fn set_text(&mut self, path: impl Into<PathBuf>, text: impl Into<Arc<str>>) -> &mut Self {
        self.push(Edit::Overlay(path.into(), Some(text.into())))
    }

    /// Forgets the text given to `path`, which is read from disk again.
    pub fn clear_text(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.push(Edit::Overlay(path.into(), None))
    }

    /// Notes that `path` was written, created or deleted on disk. Text in memory still hides it.
    pub fn reload(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.push(Edit::Reload(path.into()))
    }

    /// Reloads every file that was looked for so far, and follows symbolic links again.
    pub fn reload_all(&mut self) -> &mut Self {
        self.push(Edit::ReloadAll)
    }

    /// Like [`Change::reload_all`], but reads only the files whose size or time differs, so it is
    /// cheap enough for every keystroke.
    pub fn reload_modified(&mut self) -> &mut Self {
        self.push(Edit::ReloadModified)
    }

    fn push(&mut self, edit: Edit) -> &mut Self {
        self.edits.push(edit);
        self
    }
}

/// Files, and everything computed from them so far.
///
/// A file is read from disk when it is first needed, and not again until a [`Change`] says so.
pub struct Host {
    db: Database,
    /// Every snapshot of the present state is a clone of this one.
    current: Snapshot,
    log: Option<ExecutionLog>,
    /// How many writes the database has seen.
    age: usize,
}

impl Host {
    /// A host that has read no file and started no worker.
    pub fn new(options: Options) -> Self {
        let prover = Arc::new(options.prover());
        Self::with_prover(options, prover)
    }

    /// For this workspace's tests, and outside the stability promise: lets them share a prover
    /// between hosts, read its statistics, or stage timeouts through its back end.
    #[doc(hidden)]
    pub fn with_prover(options: Options, prover: Arc<Prover>) -> Self {
        let log = options.count_executions.then(ExecutionLog::default);
        let db = Database::new(&options, prover, log.as_ref());
        Self { current: Snapshot::new(db.clone()), db, log, age: 0 }
    }

    /// A view of the present state, for any thread. Holding one never blocks a change.
    pub fn snapshot(&self) -> Snapshot {
        self.current.clone()
    }

    /// Applies `change`, cancelling every snapshot unless no file's text differs. Says whether any
    /// did.
    pub fn apply(&mut self, change: Change) -> bool {
        let files = self.db.files();
        let mut changed = false;
        for edit in change.edits {
            changed |= self.update(match edit {
                Edit::Overlay(path, text) => Vec::from_iter(files.overlay(&self.db, &path, text)),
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

    /// Changes the solver's budget for one goal, cancelling every snapshot if it differs.
    pub fn set_timeout_ms(&mut self, timeout_ms: NonZeroU64) {
        self.set_budget(Budget::from_timeout_ms(timeout_ms.get()));
    }

    /// Changes [`Options::folders`], cancelling every snapshot if they differ. Says whether they did.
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

    /// Cancels every snapshot and waits for its work to stop. What it finished is kept.
    pub fn cancel(&mut self) {
        self.write(Database::trigger_cancellation);
    }

    /// Cancels every snapshot, and stops the proofs that [`Snapshot::analyze`] left running.
    pub fn stop_proofs(&mut self) {
        self.cancel();
        self.db.detached.release(|_| true);
    }

    /// Like [`Host::stop_proofs`], but spares the programs whose text is given in memory.
    pub fn stop_proofs_of_closed_files(&mut self) {
        self.cancel();
        let files = self.db.files();
        self.db.detached.release(|program| !files.is_overlaid(program));
    }

    /// Lets goals that ran out of time be tried again, as any edit would. Cancels every snapshot.
    pub fn retry_timeouts(&mut self) {
        self.write(|db| db.synthetic_write(Durability::LOW));
    }

    /// Keeps a long-lived host's memory flat, if called after each change. What was computed for a
    /// name is kept even once the name is gone, so every 500 changes this starts afresh, and says
    /// so. Then snapshots are cancelled and files on disk are read again, but no proof is repeated.
    pub fn collect_garbage(&mut self) -> bool {
        if self.age < LIFETIME || self.db.detached.is_busy() {
            return false;
        }
        let files = self.db.files();
        let (overlays, budget) = (files.overlays(&self.db), self.db.settings().budget(&self.db));
        self.cancel();
        self.db = self.db.sibling_with_log(self.log.as_ref());
        self.current = Snapshot::new(self.db.clone());
        self.age = 0;
        self.set_budget(budget);
        self.mirror(overlays.into_iter());
        true
    }

    /// The queries that ran since the last call. Empty without [`Options::count_executions`].
    pub fn take_executions(&self) -> Executions {
        self.log.as_ref().map(|log| log.take(&self.db)).unwrap_or_default()
    }

    /// Every file that was looked for so far, found or not, in order of path.
    pub fn known_files(&self) -> Vec<PathBuf> {
        let mut paths = self.db.files().paths();
        paths.sort_unstable();
        paths
    }

    /// What the solver did since the last call.
    pub fn take_solver_stats(&self) -> SolverStats {
        self.db.ledger.take_stats()
    }

    /// The first trouble with the cache, once. It has cost time, and changed no answer.
    pub fn take_cache_warning(&self) -> Option<CacheError> {
        self.db.prover().store().take_warning()
    }

    /// A host for speculation that shares the solver of `db`: `spare`, or else a new one.
    pub(crate) fn scratch(db: &Database, spare: Option<Host>) -> Self {
        let mut host = spare.unwrap_or_else(|| {
            let db = db.sibling();
            Self { current: Snapshot::new(db.clone()), db, log: None, age: 0 }
        });
        host.collect_garbage();
        host.set_budget(db.settings().budget(db));
        host.retry_timeouts();
        host.set_roots(Arc::clone(&db.roots));
        host
    }

    /// Gives each path its text, and reads every other from disk.
    pub(crate) fn mirror(&mut self, texts: impl Iterator<Item = (PathBuf, FileText)>) {
        self.update(self.db.files().mirror(&self.db, texts));
    }

    fn update(&mut self, mut updates: Vec<Update>) -> bool {
        updates.retain(|update| update.changes_anything(&self.db));
        let changed = !updates.is_empty();
        if changed {
            self.write(|db| updates.into_iter().for_each(|update| update.write(db)));
        }
        changed
    }

    fn write(&mut self, write: impl FnOnce(&mut Database)) {
        self.current.cancel();
        write(&mut self.db);
        self.age += 1;
        self.current = Snapshot::new(self.db.clone());
    }
}

impl Default for Host {
    fn default() -> Self {
        Self::new(Options::default())
    }
}
