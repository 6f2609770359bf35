//! A database that holds one program, and gives its verdicts without wording or explaining them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use vera_hir::{File, FileText, Module};
use vera_smt::{Budget, Prover, Work};
use vera_verify::{Settings, Subject};

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    prover: Arc<Prover>,
    inputs: OnceLock<(Vec<File>, Settings)>,
}

impl Database {
    pub(crate) fn new(prover: &Arc<Prover>, budget: Budget, text: &str) -> Database {
        Database::with_files(prover, budget, &[("/main.vera".to_owned(), text.to_owned())])
    }

    /// Each file is a path and a text, and the first is the entry.
    pub(crate) fn with_files(
        prover: &Arc<Prover>,
        budget: Budget,
        files: &[(String, String)],
    ) -> Database {
        let (storage, prover) = (salsa::Storage::default(), Arc::clone(prover));
        let db = Database { storage, prover, inputs: OnceLock::new() };
        let file = |(path, text): &(String, String)| {
            let file = File::builder(PathBuf::from(path), FileText::Present(text.as_str().into()));
            file.durability(salsa::Durability::HIGH).new(&db)
        };
        db.inputs.get_or_init(|| (files.iter().map(file).collect(), Settings::new(&db, budget)));
        db
    }

    pub(crate) fn module(&self) -> Module {
        Module::new(self, self.inputs().0[0], PathBuf::from("/"))
    }

    fn inputs(&self) -> &(Vec<File>, Settings) {
        self.inputs.get().expect("the inputs are made with the database")
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl vera_hir::Db for Database {
    fn file(&self, path: &Path) -> File {
        let known = self.inputs().0.iter().find(|file| file.path(self) == path);
        known.copied().unwrap_or_else(|| File::new(self, path.to_owned(), FileText::Missing))
    }
}

#[salsa::db]
impl vera_verify::Db for Database {
    fn prover(&self) -> &Prover {
        &self.prover
    }

    fn settings(&self) -> Settings {
        self.inputs().1
    }

    fn note_work(&self, _: Subject, _: Work) {}

    fn explains(&self) -> bool {
        false
    }
}
