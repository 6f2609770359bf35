//! The database, and how a test edits its files and names their items.
//!
//! The project's root is `/`, so the module `a.b` is the file `/a/b.vera`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use salsa::{Durability, Storage};
use vera_hir::{DataId, Db, File, FileText, FunctionId, Module, Name, Site};

use crate::query_log::{Executed, QueryLog};

const ROOT: &str = "/";

/// A project whose files are in memory. Its methods panic on a mistake in the test.
#[salsa::db]
#[derive(Clone)]
pub struct Fixture {
    storage: Storage<Self>,
    files: Arc<Mutex<HashMap<PathBuf, File>>>,
    entry: PathBuf,
    log: QueryLog,
    #[cfg(feature = "verify")]
    pub(crate) solver: crate::solver::Solver,
}

#[salsa::db]
impl salsa::Database for Fixture {}

#[salsa::db]
impl Db for Fixture {
    fn file(&self, path: &Path) -> File {
        let missing = || File::create(self, path.to_owned(), FileText::Missing, Durability::LOW);
        *self.files.lock().unwrap().entry(path.to_owned()).or_insert_with(missing)
    }
}

impl Fixture {
    /// A project whose entry module, `main`, has this text.
    pub fn new(main: &str) -> Fixture {
        let log = QueryLog::default();
        let mut fixture = Fixture::empty(Storage::new(Some(log.listener())), path_of("main"), log);
        fixture.set("main", main);
        fixture
    }

    /// A project for a tool that reads it many times and never edits it, so it logs no queries.
    /// Each file is an absolute path and a text, and the first is the entry.
    pub fn read_only(files: &[(String, String)]) -> Fixture {
        let (entry, _) = files.first().expect("a project has an entry");
        let fixture = Fixture::empty(Storage::default(), entry.into(), QueryLog::default());
        for (path, text) in files {
            let text = FileText::Present(text.as_str().into());
            // A new revision then confirms at once all that depends on the files alone.
            let file = File::create(&fixture, path.into(), text, Durability::HIGH);
            fixture.files.lock().unwrap().insert(path.into(), file);
        }
        fixture
    }

    fn empty(storage: Storage<Self>, entry: PathBuf, log: QueryLog) -> Fixture {
        Fixture {
            storage,
            files: Arc::default(),
            entry,
            log,
            #[cfg(feature = "verify")]
            solver: crate::solver::Solver::default(),
        }
    }

    /// Creates or replaces the file of a module.
    pub fn set(&mut self, module: &str, text: &str) {
        self.file(&path_of(module)).set_text(self, FileText::Present(text.into()));
    }

    /// Replaces `old`, which must occur exactly once in the module.
    pub fn edit(&mut self, module: &str, old: &str, new: &str) {
        let text = self.text(module);
        assert_eq!(text.matches(old).count(), 1, "occurrences of {old:?}");
        let edited = text.replace(old, new);
        self.set(module, &edited);
    }

    /// Deletes the file of a module.
    pub fn remove(&mut self, module: &str) {
        self.file(&path_of(module)).set_text(self, FileText::Missing);
    }

    /// The text of a module.
    pub fn text(&self, module: &str) -> &str {
        self.text_of(self.file(&path_of(module)))
    }

    /// The text that a site stands for now.
    pub fn text_at(&self, site: Site) -> &str {
        let (file, range) = vera_hir::locate(self, site).expect("the site exists");
        &self.text_of(file)[range]
    }

    fn text_of(&self, file: File) -> &str {
        match file.text(self) {
            FileText::Present(text) => text,
            other => panic!("{} is {other:?}", file.path(self).display()),
        }
    }

    /// The entry module.
    pub fn main(&self) -> Module {
        Module::new(self, self.file(&self.entry), ROOT.into())
    }

    /// The module with this dotted path.
    pub fn module(&self, path: &str) -> Module {
        Module::new(self, self.file(&path_of(path)), ROOT.into())
    }

    /// The id of a function, which need not exist: `f` in the entry module, its `where` helper
    /// `f.helper`, or `a.b::f` in another module.
    pub fn function(&self, path: &str) -> FunctionId {
        let (module, names) = match path.split_once("::") {
            Some((module, names)) => (self.module(module), names),
            None => (self.main(), path),
        };
        let mut function = None;
        for name in names.split('.') {
            function = Some(FunctionId::new(self, module, function, Name::from(name)));
        }
        function.expect("`split` gives at least one name")
    }

    /// The id of a data type of the entry module, which need not exist.
    pub fn data(&self, name: &str) -> DataId {
        DataId::new(self, Some(self.main()), Name::from(name))
    }

    /// The queries that have run since the last call.
    pub fn take_executed(&self) -> Executed {
        self.log.take(self)
    }
}

fn path_of(module: &str) -> PathBuf {
    PathBuf::from(format!("{ROOT}{}.vera", module.replace('.', "/")))
}
