//! Identities of items. They are made of names, never of positions, so moving text keeps them.
//!
//! None is ever collected: a collected id would take the memos of an unedited file with it.

use std::path::PathBuf;

use crate::{Db, File};

/// An identifier or a dotted path. Cheap to clone.
pub type Name = smol_str::SmolStr;

/// A file, with the folders in which an import is sought if it is not beside the file.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug, constructor = with_entry_folder)]
pub struct Module {
    /// The file that holds its text.
    #[returns(copy)]
    pub file: File,
    /// The project's root, which is searched last.
    pub root: PathBuf,
    /// The entry file's folder, if the program needs it as well as the root.
    pub entry_folder: Option<PathBuf>,
}

impl Module {
    /// A file whose imports are sought beside it, and then in `root`.
    pub fn new(db: &dyn Db, file: File, root: PathBuf) -> Self {
        Self::with_entry_folder(db, file, root, None::<PathBuf>)
    }

    /// What a log calls it.
    pub(crate) fn label(self, db: &dyn Db) -> std::path::Display<'_> {
        self.file(db).path(db).display()
    }
}

/// A function or a `where` helper.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct FunctionId {
    /// Where it is declared.
    #[returns(copy)]
    pub module: Module,
    /// The function whose `where` block holds this one.
    #[returns(copy)]
    pub parent: Option<FunctionId>,
    /// Its own name, without that of its parent.
    pub name: Name,
}

/// A data type.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct DataId {
    /// `None` for a type of the prelude.
    #[returns(copy)]
    pub module: Option<Module>,
    /// As declared.
    pub name: Name,
}

/// A user's effect or ability. An effect and an ability of one name share it.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct EffectId {
    /// Where it is declared.
    #[returns(copy)]
    pub module: Module,
    /// As declared.
    pub name: Name,
}

/// One written `{ @T | predicate }`.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct RefinementId {
    /// The site of the whole refined type.
    #[returns(copy)]
    pub site: Site,
}

/// A `type` declaration.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct AliasId {
    /// Where it is declared.
    #[returns(copy)]
    pub module: Module,
    /// As declared.
    pub name: Name,
}

/// A name as used in a module: the key of the queries that look one name up.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub(crate) struct ScopedName {
    #[returns(copy)]
    pub module: Module,
    pub name: Name,
}

/// How many functions the database has an id for, whether or not they are still declared.
pub fn count_function_ids(db: &dyn Db) -> usize {
    FunctionId::ingredient(db.zalsa()).entries(db.zalsa()).count()
}

/// How many names the database has looked up, whether or not they are still used.
pub fn count_scoped_names(db: &dyn Db) -> usize {
    ScopedName::ingredient(db.zalsa()).entries(db.zalsa()).count()
}

/// A stretch of syntax whose pieces are numbered together. An edit to one part renumbers no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Signature(FunctionId),
    Contract(FunctionId),
    Body(FunctionId),
    Data(DataId),
    Alias(AliasId),
    Effect(EffectId),
    Ability(EffectId),
    /// Numbered as in [`crate::Outline::imports`].
    Imports(Module),
    /// Numbered as in [`crate::Outline::entries`]; for declarations that have no identity.
    Entries(Module),
}

/// The number of a piece of syntax within its [`Part`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(pub u32);

/// A piece of syntax, named by its item and its number there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub part: Part,
    pub node: Node,
}

impl Part {
    /// The piece that has this number.
    pub fn at(self, node: Node) -> Site {
        Site { part: self, node }
    }

    /// The declaration that the part belongs to, from just after `public` or `private`.
    pub fn declaration(self) -> Site {
        self.at(Node(0))
    }

    /// `None` for a type of the prelude.
    pub fn module(self, db: &dyn Db) -> Option<Module> {
        match self {
            Part::Signature(id) | Part::Contract(id) | Part::Body(id) => Some(id.module(db)),
            Part::Data(id) => id.module(db),
            Part::Alias(id) => Some(id.module(db)),
            Part::Effect(id) | Part::Ability(id) => Some(id.module(db)),
            Part::Imports(module) | Part::Entries(module) => Some(module),
        }
    }

    /// The function that the part belongs to, if any.
    pub fn function(self) -> Option<FunctionId> {
        match self {
            Part::Signature(id) | Part::Contract(id) | Part::Body(id) => Some(id),
            _ => None,
        }
    }
}

impl FunctionId {
    /// The whole declaration, from just after `public` or `private`.
    pub fn site(self) -> Site {
        Part::Signature(self).declaration()
    }
}

impl DataId {
    /// The whole declaration, from just after `public` or `private`.
    pub fn site(self) -> Site {
        Part::Data(self).declaration()
    }
}
