//! Vera files, items, bodies and name resolution.
//!
//! This layer keeps an edit from spreading. Above it, an item is known by its name and a piece of
//! syntax by a [`Site`], and neither changes when text moves. [`locate`] is the way from a site
//! back to the text.
//!
//! | Step | Modules |
//! |---|---|
//! | The text of a file, and its tree | `input` |
//! | Its items, with and without positions | `item_tree`, `outline`, `ids` |
//! | The signature, contract and body of each | `parts`, `lower`, [`hir`] |
//! | What a name means | `imports`, [`resolve`], `proof_hints` |
//!
//! To see which queries an edit runs again, set `VERA_LOG=vera_hir=debug`. To pin that down in a
//! test, see `tests/hir/incremental.rs`.

pub mod hir;
mod ids;
mod imports;
mod input;
mod item_tree;
mod lower;
mod outline;
mod parts;
mod project_root;
mod proof_hints;
pub mod resolve;

pub use crate::ids::{
    AliasId, DataId, EffectId, FunctionId, Module, Name, Node, Part, RefinementId, Site,
};
pub use crate::imports::{
    ImportEdge, ImportGraph, ImportTarget, MAX_IMPORT_DEPTH, find_import, import_graph,
    imported_modules, transitive_imports,
};
pub use crate::input::{Db, File, FileText, parse};
pub use crate::item_tree::{file_outline, outline};
pub use crate::outline::{Entry, EntryKind, Import, Item, NameList, Outline, Visibility};
pub use crate::parts::{
    ability, alias, body, contract, data, effect, locate, refinement, refinements, signature,
    sites_at, store, type_params,
};
pub use crate::project_root::{declared_root, folder_of, found_beside, undeclared_root};
pub use crate::proof_hints::{
    HINT_PREFIX, Hint, HintError, MAX_FUEL, WrittenHint, hints, written_hints,
};
