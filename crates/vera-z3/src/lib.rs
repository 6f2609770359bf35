//! All that touches Z3: its library, the worker process in which it runs, and the parent's handle
//! on that process.
//!
//! Z3 overruns its own limits and can crash, so it runs in child processes that can be killed. A
//! worker is the parent's own executable, which this crate takes over before `main`. So a program
//! needs no second binary and no set-up call.
//!
//! | Module | Runs in | Job |
//! |---|---|---|
//! | `process` | The parent | Starts a worker, and waits for its replies within limits |
//! | `protocol` | Both | The messages |
//! | `clock` | Both | Processor time, and noticing a hang |
//! | `library` | Both | Finds the library, and loads it in a worker |
//! | `worker` | The worker | Builds Z3's terms, checks them and reads models |
//!
//! Only `library` and `worker` may use `unsafe`.
//!
//! A worker's output is discarded, so debug from the parent: `VERA_LOG=debug` shows each worker's
//! start and death, and `vera_smt::goal_script` prints a goal as a script that `z3` can run. `ps`
//! lists a worker as `vera-z3-worker`.

mod clock;
#[expect(unsafe_code, reason = "loads a C library, and fills the table of its entry points")]
mod library;
mod process;
mod protocol;
#[expect(unsafe_code, reason = "calls Z3's C interface, and runs before `main`")]
mod worker;

pub use crate::clock::Stopwatch;
pub use crate::library::{
    PACKAGED_VARIABLE, Z3_BUILD_FOLDER, Z3_FILE, Z3_PACKAGE_FOLDER, Z3_VERSION, Z3Unavailable,
    check_z3,
};
pub use crate::process::{POLL_INTERVAL, WaitLimits, Worker};
pub use crate::protocol::{Request, RequestKind};
pub use crate::worker::{Z3_OPTIONS, run_script};
