//! The analysis database: its files, its threads, and the driver that schedules proofs.
//!
//! A [`DbHost`] owns the [`Database`] and makes every change to it. A [`DbSnapshot`] runs questions
//! on other threads, until the next change cancels it. `vera-ide` wraps the two for embedders.
//!
//! | Module | Job |
//! |---|---|
//! | `files`, `reading`, `roots` | One input for each file, and the folders in which imports are sought |
//! | `walk`, `watcher` | Find the sources below a folder, and say when they may have changed |
//! | `pool`, `threads` | The threads, and the place where panics and cancellations are caught |
//! | [`check`], [`driver`], [`entail`] | Run the checker, the verifier and the separation logic prover |
//! | `results`, `run` | Each module's result, which is kept in memory and on disk with what it rests on |
//! | `background` | Keeps a slow proof running after its query has stopped waiting |
//!
//! Invalidation is salsa's job, and that of the traces in `results`, which come from salsa's graph.
//! The other state that is kept beside the database needs none:
//!
//! - `snapshot_state`, which is dropped with its snapshot;
//! - `trees`, the recent syntax trees, each with its text;
//! - the tickets of the proofs that run in the background;
//! - `solver_log`, which counts the solver's work and collects the cache's false entries;
//! - the file table, with the state of each file on disk when it was read;
//! - the database of the last speculation, in a [`ScratchSlot`].
//!
//! To see what an edit makes run again, set [`Options::count_executions`] and read [`Executions`].
//! `VERA_LOG=vera_db=debug` shows each write, check and round of proofs.

mod background;
mod cache;
mod cancellation;
mod change;
pub mod check;
mod database;
pub mod driver;
mod earlier;
pub mod entail;
mod executions;
mod files;
mod folder_names;
mod garbage;
mod host;
mod import_order;
mod missing_imports;
mod options;
mod pool;
mod progress;
mod reading;
mod results;
mod revision;
mod roots;
mod run;
mod snapshot;
mod snapshot_state;
mod solver_log;
mod sync;
mod threads;
mod trees;
mod walk;
mod watcher;

pub use crate::cache::{cache_usage, clear_cache};
pub use crate::cancellation::{Cancelled, Interrupter};
pub use crate::change::Change;
pub use crate::database::{Database, ScratchSlot};
pub use crate::earlier::earlier_path;
pub use crate::executions::Executions;
pub use crate::host::DbHost;
pub use crate::missing_imports::{Supplier, suppliers};
pub use crate::options::Options;
pub use crate::reading::{MAX_FILE_BYTES, ReadError, read_source};
pub use crate::results::{recalled_removed_checks, removed_checks, removed_checks_of_run};
pub use crate::revision::{RevisionError, RevisionFiles, read_revision};
pub use crate::snapshot::DbSnapshot;
pub use crate::solver_log::{Progress, SolverStats};
pub use crate::threads::{Panic, parallel_map};
pub use crate::walk::{
    FolderSearch, IgnoreFiles, LeftOut, LeftOutReason, SearchError, files_in, has_extension,
    search_folder,
};
pub use crate::watcher::{FolderWatcher, WatchError};
