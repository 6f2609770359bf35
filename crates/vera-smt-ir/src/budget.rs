//! How much work a goal may cost.
//!
//! The main budget is Z3's resource count, which repeats exactly. The deadline is only the
//! backstop, and is counted in processor time.

use std::time::Duration;

use serde::Serialize;

use crate::Effort;

/// Resource units for each millisecond of the deadline: about a quarter of what Z3 spends in one
/// on non-linear arithmetic.
const UNITS_PER_MS: u64 = 1000;

/// A shorter deadline gets no fewer units than this one, and so is left to the clock: a count
/// small enough for it would not even set a goal up, and that failure would be remembered.
const MIN_TIMEOUT_MS: u64 = 250;

/// The whole resource limit is divided by this for a quick or a modest goal.
const MODEST_DIVISOR: u32 = 25;
/// The whole resource limit is divided by this for a goal of minimal effort.
const MINIMAL_DIVISOR: u32 = 200;
/// The whole resource limit is divided by this for the warm lane.
const WARM_DIVISOR: u32 = 100;

/// The deadline of one goal, and the resource limits that are derived from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Budget {
    timeout_ms: u64,
    deadline_ms: u64,
    lanes: Lanes,
}

/// Which lanes a goal may take. A caller that asks for the two halves in turn can settle a goal in
/// some other way between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Lanes {
    /// Screening, and then solving.
    All,
    /// Only the goal's abstraction is decided. A goal that this does not settle is `Unknown`.
    Screening,
    /// Only the goal itself is solved. This is for a goal that screening has left `Unknown`.
    Solving,
}

impl Budget {
    /// The budget that goes with a deadline.
    pub const fn from_timeout_ms(timeout_ms: u64) -> Budget {
        Budget { timeout_ms, deadline_ms: timeout_ms, lanes: Lanes::All }
    }

    /// The same resource limits, with a deadline that is no earlier than this one.
    pub fn with_min_deadline_ms(self, deadline_ms: u64) -> Budget {
        Budget { deadline_ms: self.deadline_ms.max(deadline_ms), ..self }
    }

    /// The same limits, in only these lanes.
    pub const fn in_lanes(self, lanes: Lanes) -> Budget {
        Budget { lanes, ..self }
    }

    /// The lanes that a goal may take.
    pub const fn lanes(self) -> Lanes {
        self.lanes
    }

    /// The time from which the resource limits are derived, in milliseconds.
    pub const fn timeout_ms(self) -> u64 {
        self.timeout_ms
    }

    /// How much processor time a worker may spend on one goal before it is killed.
    pub const fn deadline(self) -> Duration {
        Duration::from_millis(self.deadline_ms)
    }

    /// The resource limit in a fresh context.
    pub fn limit(self, effort: Effort) -> u32 {
        match effort {
            Effort::Quick | Effort::Modest => self.share(MODEST_DIVISOR),
            Effort::Full => self.share(1),
            Effort::Minimal => self.share(MINIMAL_DIVISOR),
        }
    }

    /// The resource limit in the context that a worker reuses.
    pub fn warm_limit(self) -> u32 {
        self.share(WARM_DIVISOR)
    }

    fn share(self, divisor: u32) -> u32 {
        let full = u32::try_from(self.timeout_ms.max(MIN_TIMEOUT_MS).saturating_mul(UNITS_PER_MS))
            .unwrap_or(u32::MAX);
        // To Z3, zero means no limit.
        (full / divisor).max(1)
    }
}

impl Default for Budget {
    fn default() -> Budget {
        Budget::from_timeout_ms(10_000)
    }
}
