//! The only facts that come from outside, which text each path holds, and the parse of that text.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use vera_syntax::Parse;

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
    /// A cache outside salsa. It saves work, and changes no result.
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

/// The latest text of a file with its tree, from which the next parse takes what has not changed.
#[derive(Debug, Default)]
pub struct LastParse(Mutex<Option<(Arc<str>, Parse)>>);

/// A file that is missing or cannot be read parses as an empty one.
// The tree is lossless, so new text never gives an equal one.
#[salsa::tracked(no_eq)]
pub fn parse(db: &dyn Db, file: File) -> Parse {
    let _span = tracing::debug_span!("parse", file = %file.path(db).display()).entered();
    let FileText::Present(text) = file.text(db) else { return vera_syntax::parse("") };
    let mut last = file.last_parse(db).0.lock().unwrap_or_else(PoisonError::into_inner);
    let parse = match last.take() {
        Some((old_text, old)) => vera_syntax::reparse(&old_text, &old, text),
        None => vera_syntax::parse(text),
    };
    *last = Some((Arc::clone(text), parse.clone()));
    parse
}
