//! What the operating system has counted for this process and for its ended children.

use std::time::Duration;

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    pub(crate) processor: Duration,
    /// For children, that of the largest.
    pub(crate) peak_bytes: u64,
}

impl Usage {
    pub(crate) fn own() -> Usage {
        Usage::of(libc::RUSAGE_SELF)
    }

    pub(crate) fn of_children() -> Usage {
        Usage::of(libc::RUSAGE_CHILDREN)
    }

    fn of(who: libc::c_int) -> Usage {
        // SAFETY: zeros are a valid `rusage`, and the call only fills it in.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(who, &raw mut usage);
            usage
        };
        let time = |time: libc::timeval| {
            Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
        };
        let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
        Usage {
            processor: time(usage.ru_utime) + time(usage.ru_stime),
            peak_bytes: usage.ru_maxrss as u64 * unit,
        }
    }
}
