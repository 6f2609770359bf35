//! What the operating system has counted for this process and for its ended children.

use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    pub(crate) processor: Duration,
    /// For children, that of the largest.
    pub(crate) peak_bytes: u64,
}

impl Usage {
    pub(crate) fn own() -> Usage {
        Usage::of(UsageWho::RUSAGE_SELF)
    }

    pub(crate) fn of_children() -> Usage {
        Usage::of(UsageWho::RUSAGE_CHILDREN)
    }

    fn of(who: UsageWho) -> Usage {
        let usage = getrusage(who).expect("the call fails only on an invalid argument");
        let microseconds = (usage.user_time() + usage.system_time()).num_microseconds();
        let bytes_per_unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
        Usage {
            processor: Duration::from_micros(microseconds as u64),
            peak_bytes: usage.max_rss() as u64 * bytes_per_unit,
        }
    }
}
