//! The one salsa database. Clones share every input and memo, so each thread takes its own.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use salsa::Durability;
use vera_hir::{File, FileText, Module};
use vera_smt::{Answer, Background, Budget, Problem, Prover, Work};
use vera_syntax::Parse;
use vera_verify::{Settings, Subject};

use crate::background::BackgroundProofs;
use crate::executions::ExecutionLog;
use crate::files::Files;
use crate::findings::FindingsMemo;
use crate::options::Options;
use crate::revision_memo::RevisionMemo;
use crate::roots::{FolderMemo, RootFinder, Roots};
use crate::solver_log::SolverLog;
use crate::sync::lock;
use crate::trees::RecentTrees;

/// The inputs and memos of one host, with the state that is kept beside them.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    files: Arc<Files>,
    trees: Arc<RecentTrees>,
    prover: Arc<Prover>,
    pub(crate) solver_log: SolverLog,
    pub(crate) proofs: BackgroundProofs,
    scratch_slot: ScratchSlot,
    /// The imported modules that have nothing to report, each with its longest chain of imports.
    pub(crate) clean_modules: RevisionMemo<FxHashMap<Module, usize>>,
    import_folders: FolderMemo,
    pub(crate) findings: FindingsMemo,
    /// No query reads this: what follows from it is part of a module's identity.
    pub(crate) roots: Arc<Roots>,
    trust_imports: bool,
    /// An input needs a database to live in, so this is filled just after construction.
    settings: OnceLock<Settings>,
    jobs: NonZeroUsize,
    spare_workers: bool,
}

impl Database {
    pub(crate) fn new(options: &Options, prover: Arc<Prover>, log: Option<&ExecutionLog>) -> Self {
        let db = Self {
            storage: salsa::Storage::new(log.map(ExecutionLog::recorder)),
            files: Arc::default(),
            trees: Arc::default(),
            proofs: BackgroundProofs::new(Background::new(Arc::clone(&prover), options.jobs)),
            scratch_slot: ScratchSlot::default(),
            clean_modules: RevisionMemo::default(),
            import_folders: FolderMemo::default(),
            findings: FindingsMemo::default(),
            roots: Arc::new(Roots::new(options.root.as_deref(), &options.folders)),
            trust_imports: options.trust_imports,
            prover,
            solver_log: SolverLog::default(),
            settings: OnceLock::new(),
            jobs: options.jobs,
            spare_workers: options.spare_workers,
        };
        db.settings_or(Budget::from_timeout_ms(options.timeout_ms.get()));
        db
    }

    /// An empty database that shares this one's prover, and so its proofs.
    pub(crate) fn sibling(&self, log: Option<&ExecutionLog>) -> Self {
        let options =
            Options { jobs: self.jobs, trust_imports: self.trust_imports, ..Options::default() };
        let proofs = BackgroundProofs::new(Arc::clone(&self.proofs.background));
        let roots = Arc::clone(&self.roots);
        let trees = Arc::clone(&self.trees);
        Self { proofs, roots, trees, ..Self::new(&options, Arc::clone(&self.prover), log) }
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
        RootFinder { db: self, files: &self.files, roots: &self.roots, memo: &self.import_folders }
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
    /// How many writes it has seen.
    pub(crate) writes: usize,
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
impl vera_hir::Db for Database {
    fn file(&self, path: &Path) -> File {
        self.files.input(self, path)
    }

    fn parse_text(&self, path: &Path, text: &Arc<str>) -> Parse {
        self.trees.parse(path, text)
    }
}

#[salsa::db]
impl vera_verify::Db for Database {
    fn prover(&self) -> &Prover {
        &self.prover
    }

    fn note_work(&self, subject: Subject, work: Work) {
        self.solver_log.note(self, subject, work);
    }

    fn solve(
        &self,
        problem: &Arc<Problem>,
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> (Answer, Work) {
        match self.proofs.batch {
            Some(batch) => self.proofs.solve(batch, problem, budget, cancelled),
            None => self.prover.solve_counted(problem, budget, cancelled),
        }
    }

    fn settings(&self) -> Settings {
        self.settings_or(Budget::default())
    }
}
