//! How much work a goal may cost.
//!
//! The main budget is Z3's resource count, which repeats exactly. The clock is only the backstop.

use std::time::Duration;

/// Derived from the wall-clock deadline of one goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Budget {
    timeout_ms: u64,
}

impl Budget {
    pub const fn from_timeout_ms(timeout_ms: u64) -> Budget {
        Budget { timeout_ms }
    }

    pub const fn timeout_ms(self) -> u64 {
        self.timeout_ms
    }

    pub const fn deadline(self) -> Duration {
        Duration::from_millis(self.timeout_ms)
    }
}

impl Default for Budget {
    fn default() -> Budget {
        Budget::from_timeout_ms(10_000)
    }
}
