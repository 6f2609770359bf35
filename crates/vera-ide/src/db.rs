//! The one salsa database. Clones share every input and memo, so each thread takes its own.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use vera_hir::{File, Module};
use vera_smt::Prover;

use crate::Options;
use crate::executions::ExecutionLog;
use crate::files::Files;

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    files: Arc<Files>,
    #[allow(dead_code)]
    prover: Arc<Prover>,
    jobs: NonZeroUsize,
}

impl Database {
    pub(crate) fn new(options: &Options, prover: Arc<Prover>, log: Option<&ExecutionLog>) -> Self {
        Self {
            storage: salsa::Storage::new(log.map(ExecutionLog::recorder)),
            files: Arc::default(),
            prover,
            jobs: options.jobs,
        }
    }

    pub(crate) fn files(&self) -> Arc<Files> {
        Arc::clone(&self.files)
    }

    /// How many threads may work at once.
    pub(crate) fn jobs(&self) -> usize {
        self.jobs.get()
    }

    /// `file` as the start of a program: its folder is the root for imports.
    pub(crate) fn entry_module(&self, file: File) -> Module {
        let path = file.path(self);
        Module::new(self, file, path.parent().unwrap_or(path).to_path_buf())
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
