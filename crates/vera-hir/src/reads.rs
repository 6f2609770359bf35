//! What a query read from the files, and a fingerprint of each thing read.
//!
//! Each query that looks at a text notes a [`Read`], with a salsa accumulator. So
//! `query::accumulated::<NotedRead>` lists all that a result rests on, through any chain of other
//! queries. If each of those has the fingerprint that it had, the result is the same. That holds in
//! another process too, where there are no memos to confirm.

use std::hash::{Hash, Hasher};

use salsa::Accumulator;
use serde::{Deserialize, Serialize};

use crate::parts::unresolved_hints;
use crate::{
    Db, File, FunctionId, FunctionName, Module, Part, PartName, file_header, file_outline,
    found_beside, imported_modules, parts,
};

/// One thing that was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    /// Anything in a text, such as a position.
    Text(File),
    Header(File),
    Outline(File),
    /// Which files its imports lead to.
    Imports(File),
    FoundBeside(File),
    Part(Part),
    Hints(FunctionId),
    /// Something that may differ on another run, such as whether the solver met a deadline.
    Unrepeatable,
}

/// A [`Read`], as salsa keeps it beside the memo of the query that made it.
#[salsa::accumulator]
pub struct NotedRead(pub Read);

/// A [`Read`] of a known module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ReadName {
    Text,
    Header,
    Outline,
    Imports,
    FoundBeside,
    Part(PartName),
    Hints(FunctionName),
}

/// A digest of a value. It is comparable only within one build of this crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint([u8; 32]);

impl Read {
    /// Must be called from the query that reads it.
    pub fn note(self, db: &dyn Db) {
        if !self.file(db).is_some_and(|file| file.is_embedded(db)) {
            NotedRead(self).accumulate(db);
        }
    }

    /// What was read of [`Self::file`]. `None` if it cannot be read again.
    pub fn name(self, db: &dyn Db) -> Option<ReadName> {
        Some(match self {
            Self::Text(_) => ReadName::Text,
            Self::Header(_) => ReadName::Header,
            Self::Outline(_) => ReadName::Outline,
            Self::Imports(_) => ReadName::Imports,
            Self::FoundBeside(_) => ReadName::FoundBeside,
            Self::Part(part) => ReadName::Part(PartName::of(db, part)),
            Self::Hints(id) => ReadName::Hints(FunctionName::of(db, id)),
            Self::Unrepeatable => return None,
        })
    }

    /// The file concerned. `None` for the prelude, and for what is unrepeatable.
    pub fn file(self, db: &dyn Db) -> Option<File> {
        match self {
            Self::Text(file)
            | Self::Header(file)
            | Self::Outline(file)
            | Self::Imports(file)
            | Self::FoundBeside(file) => Some(file),
            Self::Part(part) => Some(part.module(db)?.file(db)),
            Self::Hints(id) => Some(id.module(db).file(db)),
            Self::Unrepeatable => None,
        }
    }

    /// Whether the file's text decides it. The others depend on which files there are.
    pub fn follows_from_text(self) -> bool {
        !matches!(self, Self::Imports(_) | Self::FoundBeside(_) | Self::Unrepeatable)
    }
}

impl ReadName {
    /// The fingerprint of what reading this from `module` gives now.
    pub fn fingerprint(&self, db: &dyn Db, module: Module) -> Fingerprint {
        let file = module.file(db);
        match self {
            Self::Text => text_fingerprint(db, file),
            Self::Header => Fingerprint::of(file_header(db, file)),
            Self::Outline => outline_fingerprint(db, file),
            Self::Imports => imports_fingerprint(db, module),
            Self::FoundBeside => Fingerprint::of(found_beside(db, file)),
            Self::Part(name) => part_fingerprint(db, module, name.in_module(db, module)),
            Self::Hints(name) => Fingerprint::of(unresolved_hints(db, name.in_module(db, module))),
        }
    }
}

/// The fingerprint of all that `file` holds.
#[salsa::tracked(returns(copy))]
pub fn text_fingerprint(db: &dyn Db, file: File) -> Fingerprint {
    Fingerprint::of(file.text(db))
}

#[salsa::tracked(returns(copy))]
fn outline_fingerprint(db: &dyn Db, file: File) -> Fingerprint {
    Fingerprint::of(file_outline(db, file))
}

#[salsa::tracked(returns(copy))]
fn imports_fingerprint(db: &dyn Db, module: Module) -> Fingerprint {
    let path = |import: &Option<Module>| import.map(|found| found.file(db).path(db));
    Fingerprint::of(&Vec::from_iter(imported_modules(db, module).iter().map(path)))
}

/// A query, since every importer of `module` asks for the same few.
#[salsa::tracked(returns(copy))]
fn part_fingerprint(db: &dyn Db, module: Module, part: Part) -> Fingerprint {
    match part {
        Part::Signature(id) => Fingerprint::of(&parts::signature(db, id)),
        Part::Contract(id) => Fingerprint::of(&parts::contract(db, id)),
        Part::Body(id) => Fingerprint::of(&parts::body(db, id)),
        Part::Data(id) => Fingerprint::of(&parts::data(db, id)),
        Part::Alias(id) => Fingerprint::of(&parts::alias(db, id)),
        Part::Effect(id) => Fingerprint::of(&parts::effect(db, id)),
        Part::Ability(id) => Fingerprint::of(&parts::ability(db, id)),
        Part::Imports(_) | Part::Entries(_) => outline_fingerprint(db, module.file(db)),
    }
}

impl Fingerprint {
    /// `value` must hold no salsa id, since those differ from one database to the next.
    fn of(value: &impl Hash) -> Self {
        let mut hasher = FingerprintHasher::default();
        value.hash(&mut hasher);
        hasher.fingerprint()
    }
}

/// Makes a [`Fingerprint`] piece by piece. No piece may hold a salsa id.
#[derive(Default)]
pub struct FingerprintHasher(blake3::Hasher);

impl FingerprintHasher {
    /// Of all that was written so far.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint(self.0.finalize().into())
    }
}

impl Hasher for FingerprintHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let mut start = [0; 8];
        self.0.finalize_xof().fill(&mut start);
        u64::from_le_bytes(start)
    }
}
