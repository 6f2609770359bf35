//! The only facts that come from outside, which text each path holds, and the parse of that text.
//!
//! Code outside this crate can reach a text or a tree only through [`File::text`] and [`parse`],
//! which note the [`Read`]. A query here that uses the private forms must note a narrower one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use salsa::{Durability, Setter};
use vera_syntax::Parse;

use crate::Read;

/// A database that can load files.
#[salsa::db]
pub trait Db: salsa::Database {
    /// The one input for `path`, made on first use. A path with no file has an input too, so
    /// that creating the file later invalidates whoever looked for it.
    fn file(&self, path: &Path) -> File;

    /// Must equal [`vera_syntax::parse`] of `text`. A database may reuse an earlier tree of `file`.
    fn parse_text(&self, _file: File, text: &Arc<str>) -> Parse {
        vera_syntax::parse(text)
    }
}

/// A path, and what it holds.
#[salsa::input(debug)]
pub struct File {
    /// Absolute and normalised. Only import resolution and diagnostics may read it.
    pub path: PathBuf,
    pub(crate) unnoted_text: FileText,
    /// Whether the text is part of this program, and so the same in every run of it.
    #[default]
    #[returns(copy)]
    pub(crate) is_embedded: bool,
}

/// The result of reading a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FileText {
    /// With any byte-order mark still in it.
    Present(Arc<str>),
    /// There is no such file.
    Missing,
    /// Holds the cause, in words for the user.
    Unreadable(Arc<str>),
}

impl File {
    /// A new input. Only [`Db::file`] should need one.
    pub fn create(db: &dyn Db, path: PathBuf, text: FileText, durability: Durability) -> Self {
        Self::builder(path, text).durability(durability).new(db)
    }

    /// A new input for a text that is compiled into this program. No [`Read`] of it is noted.
    pub fn embedded(db: &dyn Db, path: PathBuf, text: &'static str) -> Self {
        let file = Self::builder(path, FileText::Present(text.into())).is_embedded(true);
        file.durability(Durability::HIGH).new(db)
    }

    /// What the editor has, or else the disk.
    pub fn text(self, db: &dyn Db) -> &FileText {
        note_whole_text(db, self);
        self.unnoted_text(db)
    }

    /// As [`File::text`], for code that is not part of a query. It takes no part in cancellation,
    /// and may be called while a query of another database runs.
    pub fn input_text(self, db: &dyn Db) -> &FileText {
        self.unnoted_text(db)
    }

    /// Starts a new revision, even if the text is the same.
    pub fn set_text(self, db: &mut dyn Db, text: FileText) {
        self.set_unnoted_text(db).to(text);
    }
}

/// A file that is missing or cannot be read parses as an empty one.
pub fn parse(db: &dyn Db, file: File) -> &Parse {
    note_whole_text(db, file);
    unnoted::parse(db, file)
}

/// Notes that the calling query depends on all of the text.
#[salsa::tracked]
pub(crate) fn note_whole_text(db: &dyn Db, file: File) {
    Read::Text(file).note(db);
}

/// The query behind [`parse`].
pub(crate) mod unnoted {
    use super::{Db, File, FileText, Parse};

    // The tree is lossless, so new text never gives an equal one.
    #[salsa::tracked(no_eq)]
    pub(crate) fn parse(db: &dyn Db, file: File) -> Parse {
        let _span = tracing::debug_span!("parse", file = %file.path(db).display()).entered();
        match file.unnoted_text(db) {
            FileText::Present(text) => db.parse_text(file, text),
            FileText::Missing | FileText::Unreadable(_) => vera_syntax::parse(""),
        }
    }
}
