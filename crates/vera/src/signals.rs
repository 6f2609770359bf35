//! The two exceptions to the rule that a signal ends the process at once.

use nix::sys::signal::{SigSet, SigmaskHow, Signal};

/// Makes a write past `ulimit -f` fail like one to a full disk. Call it before any thread starts.
pub(crate) fn report_file_size_limit() {
    _ = SigSet::from(Signal::SIGXFSZ).thread_block();
}

/// Delays SIGINT, SIGTERM and SIGHUP until `work` is done, provided that no other thread runs.
pub(crate) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let held = Signal::SIGINT | Signal::SIGTERM | Signal::SIGHUP;
    let before = held.thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let result = work();
    _ = before.and_then(|before| before.thread_set_mask());
    result
}
