//! Vera files, items, bodies and name resolution.
//!
//! This layer keeps an edit from spreading. Above it, an item is known by its name and a piece of
//! syntax by a [`Site`], and neither changes when text moves. [`locate`] is the way from a site
//! back to the text.
//!
//! | Step | Modules |
//! |---|---|
//! | The text of a file, and its tree | `input`, `header` |
//! | Its items, with and without positions | `item_tree`, `function_nodes`, `outline`, `ids` |
//! | The signature, contract and body of each | `parts`, `lower`, [`hir`], `hint_comments` |
//! | What a name means | `imports`, [`resolve`], `proof_hints` |
//! | What a result rests on, in terms that outlive the database | `reads`, `portable_names` |
//!
//! To see which queries an edit runs again, set `VERA_LOG=vera_hir=debug`. To pin that down in a
//! test, see `tests/hir/incremental.rs`.

mod function_nodes;
mod header;
mod hint_comments;
pub mod hir;
mod ids;
mod imports;
mod input;
mod item_tree;
mod lower;
mod outline;
mod parts;
mod portable_names;
mod project_root;
mod proof_hints;
mod reads;
pub mod resolve;

pub use crate::header::{Header, file_header};
pub use crate::hint_comments::{Hint, HintError, MAX_FUEL};
pub use crate::ids::{
    AliasId, DataId, EffectId, FunctionId, Module, Name, Node, Part, RefinementId, Site,
    count_function_ids, count_scoped_names,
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
pub use crate::portable_names::{FunctionName, PartName};
pub use crate::project_root::{declared_root, folder_of, found_beside, undeclared_root};
pub use crate::proof_hints::{HINT_PREFIX, WrittenHint, hints, is_marked_ghost, written_hints};
pub use crate::reads::{
    Fingerprint, FingerprintHasher, NotedRead, Read, ReadName, text_fingerprint,
};
