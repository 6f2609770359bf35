//! The only facts that come from outside: which text each path holds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::item_tree::LastParse;

/// A database that can load files.
#[salsa::db]
pub trait Db: salsa::Database {
    /// The one input for `path`, made on first use. A path with no file has an input too, so
    /// that creating the file later invalidates whoever looked for it.
    fn file(&self, path: &Path) -> File;
}

/// A path, and what it holds.
#[salsa::input(debug)]
pub struct File {
    /// Absolute and normalised. Only import resolution and diagnostics may read it.
    pub path: PathBuf,
    /// What the editor has, or else the disk.
    pub text: FileText,
    /// Spares work, and bears on no result.
    #[default]
    pub(crate) last_parse: LastParse,
}

/// The result of reading a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileText {
    /// With any byte-order mark still in it.
    Present(Arc<str>),
    /// There is no such file.
    Missing,
    /// Holds the cause, in words for the user.
    Unreadable(Arc<str>),
}
