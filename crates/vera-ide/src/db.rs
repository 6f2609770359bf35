//! The one salsa database. Clones share every input and memo, so each thread takes its own.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use salsa::Durability;
use vera_hir::File;
use vera_smt::{Answer, Background, Budget, Problem, Prover, Work};
use vera_verify::{Settings, Subject};

use crate::Options;
use crate::cache::Ledger;
use crate::check::CleanModules;
use crate::executions::ExecutionLog;
use crate::files::Files;
use crate::proofs::Detached;
use crate::roots::{KnownNeeds, Roots};
use crate::speculation::Spare;
use crate::verify::imports::KnownFindings;

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    files: Arc<Files>,
    prover: Arc<Prover>,
    pub(crate) ledger: Ledger,
    pub(crate) detached: Detached,
    pub(crate) spare: Spare,
    pub(crate) clean: CleanModules,
    pub(crate) needs: KnownNeeds,
    pub(crate) findings: KnownFindings,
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
            detached: Detached::new(Background::new(Arc::clone(&prover), options.jobs)),
            spare: Spare::default(),
            clean: CleanModules::default(),
            needs: KnownNeeds::default(),
            findings: KnownFindings::default(),
            roots: Arc::new(Roots::new(options.root.as_deref(), &options.folders)),
            trust_imports: options.trust_imports,
            prover,
            ledger: Ledger::default(),
            settings: OnceLock::new(),
            jobs: options.jobs,
            spare_workers: options.spare_workers,
        };
        db.settings_or(Budget::from_timeout_ms(options.timeout_ms.get()));
        db
    }

    /// An empty database that shares this one's prover, and so its proofs.
    pub(crate) fn sibling(&self) -> Self {
        self.sibling_with_log(None)
    }

    pub(crate) fn sibling_with_log(&self, log: Option<&ExecutionLog>) -> Self {
        let options =
            Options { jobs: self.jobs, trust_imports: self.trust_imports, ..Options::default() };
        let detached = Detached::new(Arc::clone(&self.detached.background));
        let roots = Arc::clone(&self.roots);
        Self { detached, roots, ..Self::new(&options, Arc::clone(&self.prover), log) }
    }

    pub(crate) fn files(&self) -> Arc<Files> {
        Arc::clone(&self.files)
    }

    /// How many threads may work at once.
    pub(crate) fn jobs(&self) -> usize {
        self.jobs.get()
    }

    /// A handle for long work that uses the solver. A core would idle each time that a thread hands
    /// over to its worker, so it has one thread more, unless that would start a worker too.
    pub(crate) fn for_solving(&self) -> Self {
        let extra = !self.spare_workers && self.jobs() > 1;
        Self { jobs: self.jobs.saturating_add(extra.into()), ..self.clone() }
    }

    pub(crate) fn limit_jobs(&mut self, most: NonZeroUsize) {
        self.jobs = self.jobs.min(most);
    }

    pub(crate) fn trusts_imports(&self) -> bool {
        self.trust_imports
    }

    fn settings_or(&self, budget: Budget) -> Settings {
        let create = || Settings::builder(budget).durability(Durability::HIGH).new(self);
        *self.settings.get_or_init(create)
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl vera_hir::Db for Database {
    fn file(&self, path: &Path) -> File {
        self.files.input(self, path)
    }
}

#[salsa::db]
impl vera_verify::Db for Database {
    fn prover(&self) -> &Prover {
        &self.prover
    }

    fn note_work(&self, subject: Subject, work: Work) {
        self.ledger.note(self, subject, work);
    }

    fn solve(
        &self,
        problem: &Arc<Problem>,
        budget: Budget,
        cancelled: &dyn Fn() -> bool,
    ) -> (Answer, Work) {
        match self.detached.batch {
            Some(batch) => self.detached.solve(batch, problem, budget, cancelled),
            None => self.prover.solve_counted(problem, budget, cancelled),
        }
    }

    fn settings(&self) -> Settings {
        self.settings_or(Budget::default())
    }
}
