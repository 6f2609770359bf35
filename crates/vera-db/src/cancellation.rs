//! The two ways in which a question is stopped: by a change to the files, or on request.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The `Host` changed, so the question has no answer. Ask a new snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the analysis was cancelled")]
#[non_exhaustive]
pub struct Cancelled;

impl Cancelled {
    #[doc(hidden)]
    pub const fn new() -> Self {
        Self
    }
}

/// Stops a `Speculation`, a search for files or one for quick fixes from another thread, for good.
#[derive(Clone, Debug, Default)]
pub struct Interrupter(Arc<AtomicBool>);

impl Interrupter {
    /// Makes the question in hand, and every later one, fail with [`Cancelled`].
    pub fn interrupt(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    #[doc(hidden)]
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
