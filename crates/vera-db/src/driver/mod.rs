//! The one driver of verification, for the command line and the editor alike.
//!
//! `vera-verify` says what a subject's verdicts are. This module decides which subjects to ask
//! about, on which threads, and how long to wait. Every verification takes the same steps:
//!
//! 1. `start` runs the checker.
//! 2. `scope` lists the subjects. Beside an error it keeps those that are `unaffected`.
//! 3. `tasks` tries them in a *round*, on several threads.
//!
//! The two entry points differ in how a query waits for the solver.
//!
//! - In [`verify`] it blocks its thread, so one round finishes everything. Then `imports` reports
//!   on the imported modules, and remembers that for the other files of the run.
//! - In [`Rounds`] a slow proof goes on in the background, and a later round picks it up. The
//!   subjects of imports are further tasks, of which only the errors are reported.
//!
//! To debug it, read the spans `verify`, `check` and `round` that `VERA_LOG=vera_db=debug` shows.

mod blocking;
mod imports;
mod incremental;
mod progress;
mod scope;
mod start;
mod tasks;
mod unaffected;

pub use self::blocking::{VerifiedProgram, verify, verify_program};
pub use self::imports::count_modules;
pub use self::incremental::Rounds;
pub use self::scope::{Scope, chosen_subjects};
pub use self::tasks::{Gather, SubjectResult, obligations};
