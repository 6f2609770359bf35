use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use salsa::{Database as _, EventKind, IngredientIndex, Setter as _};
use vera_hir::{Db, File, FileText, FunctionId, Module, Site};
use vera_types::core::Body;
use vera_types::error::ErrorKind;

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Project {
    storage: salsa::Storage<Self>,
    files: Arc<Mutex<HashMap<PathBuf, File>>>,
    executed: Arc<Mutex<Vec<IngredientIndex>>>,
}

#[salsa::db]
impl salsa::Database for Project {}

#[salsa::db]
impl Db for Project {
    fn file(&self, path: &Path) -> File {
        let new = || File::new(self, path.to_owned(), FileText::Missing);
        *self.files.lock().unwrap().entry(path.to_owned()).or_insert_with(new)
    }
}

pub(crate) fn function(head: &str, body: &str) -> String {
    format!("public {head}\n  requires(true)\n  effects(pure)\n{{ {body} }}\n")
}

impl Project {
    pub(crate) fn new(main: &str) -> Project {
        let executed = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&executed);
        let storage = salsa::Storage::new(Some(Box::new(move |event: salsa::Event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(database_key.ingredient_index());
            }
        })));
        let mut project = Project { storage, files: Arc::default(), executed };
        project.set("main", main);
        project
    }

    pub(crate) fn set(&mut self, module: &str, text: &str) {
        let file = self.file(Path::new(&format!("/project/{module}.vera")));
        file.set_text(self).to(FileText::Present(text.into()));
    }

    pub(crate) fn main(&self) -> Module {
        Module::new(self, self.file(Path::new("/project/main.vera")), PathBuf::from("/project"))
    }

    pub(crate) fn id(&self, name: &str) -> FunctionId {
        FunctionId::new(self, self.main(), None, vera_hir::Name::from(name))
    }

    pub(crate) fn body(&self, name: &str) -> &Body {
        let body = vera_types::body(self, self.id(name)).as_ref();
        body.unwrap_or_else(|| panic!("{:?}", self.problems()))
    }

    /// Those of the main module and of all that it imports.
    pub(crate) fn problems(&self) -> Vec<ErrorKind> {
        let modules = vera_hir::transitive_imports(self, self.main()).iter().copied();
        let errors = modules.chain([self.main()]).flat_map(|it| vera_types::errors(self, it));
        errors.map(|error| error.kind.clone()).collect()
    }

    /// Checks everything, and names the typing queries that had to run since the last call.
    pub(crate) fn retyped(&self) -> Vec<String> {
        self.problems();
        let executed = std::mem::take(&mut *self.executed.lock().unwrap());
        let names = executed.into_iter().map(|query| self.ingredient_debug_name(query));
        let mut names: Vec<String> =
            names.filter_map(|name| Some(name.strip_prefix("checked_")?.to_owned())).collect();
        names.sort();
        names
    }

    pub(crate) fn text_at(&self, site: Site) -> &str {
        let (file, range) = vera_hir::locate(self, site).unwrap();
        let FileText::Present(text) = file.text(self) else { panic!("no text") };
        &text[range]
    }
}
