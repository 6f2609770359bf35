//! The one driver of verification, for the command line and the editor alike.
//!
//! `vera-verify` says what a subject's verdicts are. This module decides which subjects to ask
//! about, on which threads, and how long to wait. Every verification starts with the checker
//! (`start`), and takes the result of a module from its record wherever that holds.
//!
//! The entry points differ in how a query waits for the solver.
//!
//! - In [`verify`] it blocks its thread. The report is made of the results of the file (`own`) and
//!   of its `imports`.
//! - In [`Rounds`] a slow proof goes on in the background, and a later round picks it up. `scope`
//!   lists the subjects, and beside an error keeps those that are `unaffected`. `tasks` tries them.
//!   The subjects of an import that has no record are further tasks, of which only the errors are
//!   reported.
//! - [`own_results`] leaves out any module that has a slow proof.
//!
//! To debug it, read the spans `verify`, `check`, `batches` and `round` that
//! `VERA_LOG=vera_db=debug` shows.

mod blocking;
mod imports;
mod incremental;
mod own;
mod scope;
mod start;
mod tasks;
mod unaffected;

pub use self::blocking::{VerifiedProgram, verify, verify_program};
pub use self::imports::count_modules;
pub use self::incremental::Rounds;
pub use self::own::{OwnResult, own_reports, own_results};
pub use self::scope::{Scope, chosen_subjects};
pub use self::tasks::{Gather, SubjectResult, obligations};
