//! The one salsa database. Clones share every input and memo, so each thread takes its own.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use salsa::{Durability, Event, EventKind};
use vera_hir::{File, FileText, FunctionId, Module};
use vera_smt::{Answer, Background, Budget, Problem, Prover, Ticket, Work};
use vera_syntax::Parse;
use vera_verify::{Db as _, Settings, Subject};

use crate::background::BackgroundProofs;
use crate::cancellation::Interrupter;
use crate::executions::ExecutionLog;
use crate::files::Files;
use crate::garbage::GarbageMeter;
use crate::options::Options;
use crate::results::{self, Checked, Recording, Records, Removed, Verified};
use crate::roots::{RootFinder, Roots};
use crate::snapshot_state::SnapshotState;
use crate::solver_log::SolverLog;
use crate::sync::lock;
use crate::trees::RecentTrees;

/// In a batch for an editor, a problem that takes longer is left to the host's database, where it
/// can be solved in the background.
const MAX_BATCH_PROBLEM_TIME: Duration = Duration::from_millis(500);

/// Lets a query of this crate reach the records.
#[salsa::db]
pub(crate) trait Db: vera_verify::Db {
    fn database(&self) -> &Database;
}

/// The inputs and memos of one host, with the state that is kept beside them.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    files: Arc<Files>,
    /// Set in the database of a batch, which takes its files from there.
    host: Option<Arc<Mutex<Database>>>,
    trees: Arc<RecentTrees>,
    prover: Arc<Prover>,
    pub(crate) checked_records: Arc<Records<Checked>>,
    pub(crate) verified_records: Arc<Records<Verified>>,
    pub(crate) removed_records: Arc<Records<Removed>>,
    pub(crate) solver_log: SolverLog,
    execution_log: Option<ExecutionLog>,
    /// The functions that have put a goal to the solver from this database.
    functions_with_goals: Arc<Mutex<FxHashSet<FunctionId>>>,
    pub(crate) proofs: BackgroundProofs,
    /// How long a query waits for the solver before it unwinds with [`SlowProof`].
    max_problem_time: Option<Duration>,
    scratch_slot: ScratchSlot,
    /// That of the snapshot from which this handle was taken.
    pub(crate) snapshot: Arc<SnapshotState>,
    /// Stops the speculation that this handle serves.
    pub(crate) interrupter: Interrupter,
    /// No query reads this: what follows from it is part of a module's identity.
    pub(crate) roots: Arc<Roots>,
    trust_imports: bool,
    /// An input needs a database to live in, so this is filled just after construction.
    settings: OnceLock<Settings>,
    /// How many threads this handle may use, and how many the host may.
    jobs: NonZeroUsize,
    all_jobs: NonZeroUsize,
    spare_workers: bool,
    max_batch_bytes: usize,
}

/// What a query of a batch unwinds with when it stops waiting for the solver.
struct SlowProof;

impl Database {
    pub(crate) fn new(options: &Options, prover: Arc<Prover>, log: Option<&ExecutionLog>) -> Self {
        let db = Self {
            storage: salsa::Storage::new(log.map(ExecutionLog::recorder)),
            files: Arc::default(),
            host: None,
            trees: Arc::default(),
            proofs: BackgroundProofs::new(Background::new(Arc::clone(&prover), options.jobs)),
            max_problem_time: None,
            scratch_slot: ScratchSlot::default(),
            snapshot: Arc::default(),
            interrupter: Interrupter::default(),
            roots: Arc::new(Roots::new(options.root.as_deref(), &options.folders)),
            trust_imports: options.trust_imports,
            prover,
            checked_records: Arc::default(),
            verified_records: Arc::default(),
            removed_records: Arc::default(),
            solver_log: SolverLog::default(),
            execution_log: log.cloned(),
            functions_with_goals: Arc::default(),
            settings: OnceLock::new(),
            jobs: options.jobs,
            all_jobs: options.jobs,
            spare_workers: options.spare_workers,
            max_batch_bytes: options.max_batch_bytes,
        };
        let budget = Budget::from_timeout_ms(options.timeout_ms.get());
        db.settings_or(budget.with_min_deadline_ms(options.min_deadline_ms));
        db
    }

    /// An empty database that shares this one's prover and records, and so its proofs.
    pub(crate) fn sibling(&self) -> Self {
        let recorder = self.execution_log.as_ref().map(ExecutionLog::recorder);
        self.emptied(salsa::Storage::new(recorder))
    }

    /// An empty database that sees the files of this one, and is cancelled with it. If this handle
    /// does not wait for slow proofs, nor does that one.
    pub(crate) fn for_batch(&self) -> Self {
        let stops = [self.snapshot.cancellation.clone(), self.interrupter.clone()];
        let recorder = self.execution_log.as_ref().map(ExecutionLog::recorder);
        let on_event = move |event: Event| match (&event.kind, &recorder) {
            (EventKind::WillCheckCancellation, _) if stops.iter().any(Interrupter::is_set) => {
                resume_unwind(Box::new(salsa::Cancelled::PendingWrite))
            }
            (_, Some(recorder)) => recorder(event),
            (_, None) => {}
        };
        Self {
            host: Some(Arc::new(Mutex::new(self.clone()))),
            max_problem_time: self.proofs.batch.map(|_| MAX_BATCH_PROBLEM_TIME),
            solver_log: self.solver_log.clone(),
            ..self.emptied(salsa::Storage::new(Some(Box::new(on_event))))
        }
    }

    /// Shares all that holds no salsa id, except for the counts of the solver's work.
    fn emptied(&self, storage: salsa::Storage<Self>) -> Self {
        let db = Self {
            storage,
            files: Arc::default(),
            solver_log: SolverLog::default(),
            functions_with_goals: Arc::default(),
            proofs: BackgroundProofs::new(Arc::clone(&self.proofs.background)),
            scratch_slot: ScratchSlot::default(),
            snapshot: Arc::default(),
            interrupter: Interrupter::default(),
            settings: OnceLock::new(),
            jobs: self.all_jobs,
            ..self.clone()
        };
        db.settings_or(self.settings().budget(self));
        db
    }

    /// `file` as the start of a program. Must not be called from a query.
    pub fn entry_module(&self, file: File) -> Module {
        self.root_finder().entry_module(file)
    }

    /// The root of the project that `file` belongs to.
    pub fn project_root(&self, file: File) -> &Path {
        self.root_finder().project_root(file)
    }

    fn root_finder(&self) -> RootFinder<'_> {
        let memo = &self.snapshot.folders;
        RootFinder { db: self, files: &self.files, roots: &self.roots, memo }
    }

    /// Every file that was looked for so far.
    pub fn texts(&self) -> Vec<(PathBuf, FileText)> {
        self.files.texts(self)
    }

    /// Where speculation on these files keeps its database between uses.
    pub fn scratch_slot(&self) -> ScratchSlot {
        self.scratch_slot.clone()
    }

    pub(crate) fn files(&self) -> Arc<Files> {
        Arc::clone(&self.files)
    }

    /// Whether the text of `file` was given in memory as one that is likely to change again soon.
    pub(crate) fn is_being_edited(&self, file: File) -> bool {
        self.ask_file_table(file, Files::is_being_edited)
    }

    pub(crate) fn is_from_disk(&self, file: File) -> bool {
        !self.ask_file_table(file, Files::is_overlaid)
    }

    fn ask_file_table(&self, file: File, ask: fn(&Files, File) -> bool) -> bool {
        let Some(host) = &self.host else { return ask(&self.files, file) };
        let host = lock(host);
        ask(&host.files, host.files.input(&*host, file.path(self)))
    }

    /// As `Db::file` for a path that a [`File`] had, which is quicker.
    pub(crate) fn file_named(&self, path: &Path) -> File {
        self.files.known(path).unwrap_or_else(|| vera_hir::Db::file(self, path))
    }

    /// Whether a result that is computed for `module` is also recorded.
    pub(crate) fn records(&self, module: Module, recording: Recording) -> bool {
        let is_wanted = recording == Recording::Always || self.prover.store().is_on();
        is_wanted && !self.is_being_edited(module.file(self))
    }

    pub(crate) fn is_batch(&self) -> bool {
        self.host.is_some()
    }

    pub(crate) fn max_batch_bytes(&self) -> usize {
        self.max_batch_bytes
    }

    /// The result of `work`, unless it stopped waiting for a slow proof or the speculation is over.
    pub(crate) fn unless_slow<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        if self.interrupter.is_set() {
            return None;
        }
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(result) => Some(result),
            Err(payload) if payload.is::<SlowProof>() || payload.is::<Ticket>() => None,
            Err(payload) => resume_unwind(payload),
        }
    }

    /// A handle whose queries do not wait for slow proofs.
    pub(crate) fn impatient(&self) -> Self {
        let mut db = self.clone();
        db.proofs.batch = Some(self.proofs.background.new_batch());
        db
    }

    pub(crate) fn count_functions_with_goals(&self, module: Module) -> usize {
        let declared = &vera_types::declarations(self, module).functions;
        let with_goals = lock(&self.functions_with_goals);
        declared.iter().filter(|function| with_goals.contains(function)).count()
    }

    /// How many threads may work at once.
    pub fn jobs(&self) -> usize {
        self.jobs.get()
    }

    /// A handle for long work that uses the solver. A core idles while a thread hands a problem to
    /// a solver worker, so the handle has one thread more. With spare workers it does not, because
    /// that thread would start one of them.
    pub(crate) fn for_solving(&self) -> Self {
        let extra = !self.spare_workers && self.jobs() > 1;
        Self { jobs: self.jobs.saturating_add(extra.into()), ..self.clone() }
    }

    pub(crate) fn with_jobs(&self, jobs: usize) -> Self {
        Self { jobs: NonZeroUsize::new(jobs).unwrap_or(NonZeroUsize::MIN), ..self.clone() }
    }

    /// For work that the other questions wait for.
    pub(crate) fn with_all_jobs(&self) -> Self {
        self.with_jobs(self.all_jobs.get())
    }

    pub(crate) fn limit_jobs(&mut self, max_jobs: NonZeroUsize) {
        self.jobs = self.jobs.min(max_jobs);
    }

    /// Whether imported modules are left unverified.
    pub fn trusts_imports(&self) -> bool {
        self.trust_imports
    }

    fn settings_or(&self, budget: Budget) -> Settings {
        let create = || Settings::builder(budget).durability(Durability::HIGH).new(self);
        *self.settings.get_or_init(create)
    }
}

/// Holds the database of the last speculation, whose memos serve the next.
#[derive(Clone, Default)]
pub struct ScratchSlot(Arc<Mutex<Option<IdleScratch>>>);

pub(crate) struct IdleScratch {
    pub(crate) db: Database,
    pub(crate) garbage: GarbageMeter,
}

impl ScratchSlot {
    pub(crate) fn take(&self) -> Option<IdleScratch> {
        lock(&self.0).take()
    }

    pub(crate) fn put(&self, scratch: IdleScratch) {
        *lock(&self.0) = Some(scratch);
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn database(&self) -> &Database {
        self
    }
}

#[salsa::db]
impl vera_hir::Db for Database {
    fn file(&self, path: &Path) -> File {
        let Some(host) = &self.host else { return self.files.input(self, path) };
        let host = lock(host);
        let original = host.files.input(&*host, path);
        self.files.copy_of(self, original.path(&*host), original.input_text(&*host))
    }

    fn parse_text(&self, file: File, text: &Arc<str>) -> Parse {
        self.trees.parse(file.path(self), text, self.files.is_being_edited(file))
    }
}

#[salsa::db]
impl vera_verify::Db for Database {
    fn prover(&self) -> &Prover {
        &self.prover
    }

    fn note_work(&self, subject: Subject, work: Work) {
        let function = subject.function(self).filter(|_| work.solved + work.replayed > 0);
        lock(&self.functions_with_goals).extend(function);
        self.solver_log.note(self, subject, function, work);
    }

    fn may_instantiate(&self, user: Module, function: FunctionId) -> bool {
        results::may_instantiate(self, user, function)
    }

    fn solve(
        &self,
        problem: &Arc<Problem>,
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> (Answer, Work) {
        if let Some(batch) = self.proofs.batch {
            return self.proofs.solve(batch, problem, budget, cancelled);
        }
        let Some(max_time) = self.max_problem_time else {
            let is_over = || self.interrupter.is_set() || cancelled();
            let answered = self.prover.solve_counted(problem, budget, &is_over);
            if self.interrupter.is_set() {
                resume_unwind(Box::new(salsa::Cancelled::Local));
            }
            return answered;
        };
        let deadline = Instant::now() + max_time;
        let is_late = || Instant::now() >= deadline;
        let answered = self.prover.solve_counted(problem, budget, &|| is_late() || cancelled());
        if is_late() && answered.0.ever_aborted {
            resume_unwind(Box::new(SlowProof));
        }
        answered
    }

    fn settings(&self) -> Settings {
        self.settings_or(Budget::default())
    }
}
