//! A database for this crate's tests.

use std::path::{Path, PathBuf};

use vera_hir::{Db, File, FileText, Module};

#[salsa::db]
#[derive(Clone, Default)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> File {
        File::new(self, path.to_owned(), FileText::Missing)
    }
}

impl Database {
    /// A program of one file.
    pub(crate) fn module(&self, text: &str) -> Module {
        let file = File::new(self, "/main.vera".into(), FileText::Present(text.into()));
        Module::new(self, file, PathBuf::from("/"))
    }
}
