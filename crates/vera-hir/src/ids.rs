//! Identities of items. They are made of names, never of positions, so moving text keeps them.
//!
//! None is ever collected: a collected id would take the memos of an unedited file with it.

use std::path::PathBuf;

use crate::File;

pub type Name = smol_str::SmolStr;

/// A file as seen from an entry file, whose folder is the second place that imports are sought.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct Module {
    #[returns(copy)]
    pub file: File,
    pub root: PathBuf,
}

#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct FunctionId {
    #[returns(copy)]
    pub module: Module,
    /// The function whose `where` block holds this one.
    #[returns(copy)]
    pub parent: Option<FunctionId>,
    pub name: Name,
}

#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct DataId {
    /// `None` for a type of the prelude.
    #[returns(copy)]
    pub module: Option<Module>,
    pub name: Name,
}

/// A user's effect or ability.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct EffectId {
    #[returns(copy)]
    pub module: Module,
    pub name: Name,
}

/// One written `{ @T | predicate }`.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub struct RefinementId {
    #[returns(copy)]
    pub site: Site,
}

/// A piece of syntax, named by its item and its number there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    index: u32,
}
