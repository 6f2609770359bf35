//! Finds the sources below a folder, for the command line and for an editor's workspace.
//!
//! [`search_folder`] passes over no source in silence: each is found, or is listed as left out. The
//! one exception is a tool's own folder, such as `node_modules`, that is ignored or hidden. An
//! editor's search follows the same rules but makes no such list, and can be cancelled.
//!
//! `rules` reads the ignore files, `git` asks Git what it tracks, and `search` is the walk itself.
//! `vera check --json FOLDER` lists what was left out and why, and `VERA_LOG=vera_db::walk=debug`
//! also shows the tools' folders.

pub(crate) mod git;
mod left_out;
mod rules;
mod search;
mod source_names;
mod workspace;

pub use self::left_out::{LeftOut, LeftOutReason};
pub use self::search::{FolderSearch, SearchError, search_folder};
pub use self::source_names::has_extension;
pub use self::workspace::{IgnoreFiles, files_in};
