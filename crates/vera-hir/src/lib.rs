//! Vera files, items, bodies and name resolution.
//!
//! Positions stop here: [`locate`] is the only way from a [`Site`] back to the text.

pub mod hir;
mod ids;
mod imports;
mod input;
mod item_tree;
mod lower;
mod outline;
mod parts;
mod proof_hints;
pub mod resolve;

pub use crate::ids::{
    AliasId, DataId, EffectId, FunctionId, Module, Name, Node, Part, RefinementId, Site,
};
pub use crate::imports::{
    ImportEdge, ImportGraph, ImportTarget, MAX_IMPORT_DEPTH, NameList, find_import, import_graph,
    imported_modules, transitive_imports,
};
pub use crate::input::{Db, File, FileText};
pub use crate::item_tree::{file_outline, outline, parse};
pub use crate::outline::{Entry, EntryKind, Import, Item, Outline, Visibility};
pub use crate::parts::{
    ability, alias, body, contract, data, effect, locate, refinement, refinements, signature,
    sites_at, store, type_params,
};
pub use crate::proof_hints::{
    HINT_PREFIX, Hint, HintError, MAX_FUEL, WrittenHint, hints, written_hints,
};
