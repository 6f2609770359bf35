//! The only facts that come from outside: which text each path holds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::item_tree::LastParse;

#[salsa::db]
pub trait Db: salsa::Database {
    /// The one input for `path`, made on first use. A path with no file has an input too, so
    /// that creating the file later invalidates whoever looked for it.
    fn file(&self, path: &Path) -> File;
}

#[salsa::input(debug)]
pub struct File {
    /// Absolute and normalised. Only import resolution and diagnostics may read it.
    pub path: PathBuf,
    pub text: FileText,
    /// Spares work, and bears on no result.
    #[default]
    pub(crate) last_parse: LastParse,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileText {
    Present(Arc<str>),
    Missing,
    /// Holds the cause, in words for the user.
    Unreadable(Arc<str>),
}
