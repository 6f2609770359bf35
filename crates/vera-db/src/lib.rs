//! The analysis database: its files, its threads, and the driver that schedules proofs.
//!
//! A [`DbHost`] owns the [`Database`] and makes every change to it. A [`DbSnapshot`] runs questions
//! on other threads, until the next change cancels it. `vera-ide` wraps the two for embedders.
//!
//! | Module | Job |
//! |---|---|
//! | `files`, `reading`, `roots` | One input for each file, and the folders in which imports are sought |
//! | `walk` | Finds the sources below a folder |
//! | `pool`, `threads` | The threads, and the place where panics and cancellations are caught |
//! | [`check`], [`driver`], [`entail`] | Run the checker, the verifier and the separation logic prover |
//! | `background` | Keeps a slow proof running after its query has stopped waiting |
//!
//! Invalidation is salsa's job, but some state is kept outside it:
//!
//! - three memos that any edit empties (`revision_memo`): which folders a program's imports need,
//!   which imported modules pass the checker, and what the verifier found in each;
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
pub mod entail;
mod executions;
mod files;
mod findings;
mod folder_names;
mod host;
mod options;
mod pool;
mod reading;
mod revision_memo;
mod roots;
mod snapshot;
mod solver_log;
mod sync;
mod threads;
mod trees;
mod walk;

pub use crate::cache::{cache_usage, clear_cache};
pub use crate::cancellation::{Cancelled, Interrupter};
pub use crate::change::Change;
pub use crate::database::{Database, ScratchSlot};
pub use crate::executions::Executions;
pub use crate::host::DbHost;
pub use crate::options::Options;
pub use crate::reading::{MAX_FILE_BYTES, ReadError, read_source};
pub use crate::snapshot::DbSnapshot;
pub use crate::solver_log::{Progress, SolverStats};
pub use crate::threads::{Panic, parallel_map};
pub use crate::walk::{
    FolderSearch, IgnoreFiles, LeftOut, LeftOutReason, SearchError, has_extension, search_folder,
};
