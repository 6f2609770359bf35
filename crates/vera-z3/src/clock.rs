//! Measures work in processor time, which neither a busy machine nor Ctrl-Z adds to.
//!
//! The wall clock is read only to notice a worker that has stopped working.

use std::cell::Cell;
use std::time::{Duration, Instant};

use nix::time::ClockId;

/// How long a worker that has a request may go without using the processor.
pub(crate) const MAX_STALL: Duration = Duration::from_secs(10);
/// Less than this is the noise of reading the clocks.
const MIN_PROGRESS: Duration = Duration::from_millis(1);
/// A longer gap between two readings means that the observer was itself suspended or starved.
const MAX_GAP: Duration = Duration::from_millis(100);

thread_local! {
    /// The processor time that workers have spent on this thread's requests.
    static WORKER_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Counts the processor time of the thread that starts it, and of the workers that answer that
/// thread. It must be read on the same thread.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    start: Duration,
}

impl Stopwatch {
    /// Starts at zero.
    pub fn start() -> Stopwatch {
        Stopwatch { start: thread_time() + WORKER_TIME.get() }
    }

    /// The processor time used since the start.
    pub fn elapsed(self) -> Duration {
        Stopwatch::start().start.saturating_sub(self.start)
    }
}

/// Adds a worker's time to the stopwatches of this thread.
pub(crate) fn charge_this_thread(worker_time: Duration) {
    WORKER_TIME.set(WORKER_TIME.get() + worker_time);
}

/// The processor time that this thread has used.
pub(crate) fn thread_time() -> Duration {
    read(ClockId::CLOCK_THREAD_CPUTIME_ID).unwrap_or_default()
}

/// The processor time that the other threads of this process have used.
pub(crate) fn other_threads_time() -> Duration {
    read(ClockId::CLOCK_PROCESS_CPUTIME_ID).unwrap_or_default().saturating_sub(thread_time())
}

/// The processor time that another process has used, if the system tells it.
#[cfg(target_os = "linux")]
pub(crate) fn process_time(process: u32) -> Option<Duration> {
    let process = nix::unistd::Pid::from_raw(process.cast_signed());
    read(ClockId::pid_cpu_clock_id(process).ok()?)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn process_time(_process: u32) -> Option<Duration> {
    None
}

fn read(clock: ClockId) -> Option<Duration> {
    clock.now().ok().map(Duration::from)
}

/// The wall clock, less the time for which its reader was suspended. It must be read often.
pub(crate) struct AwakeClock {
    last_reading: Instant,
}

impl AwakeClock {
    pub(crate) fn start() -> AwakeClock {
        AwakeClock { last_reading: Instant::now() }
    }

    /// The time since the last call.
    pub(crate) fn lap(&mut self) -> Duration {
        let previous = self.last_reading;
        self.last_reading = Instant::now();
        (self.last_reading - previous).min(MAX_GAP)
    }
}

/// Tells work that hangs from work that is only short of a processor.
#[derive(Default)]
pub(crate) struct StallDetector {
    /// The processor time at the last sign of progress.
    progress: Duration,
    stalled_for: Duration,
}

impl StallDetector {
    /// Records that `waited` has passed, and that the work has used `used` since it began.
    pub(crate) fn observe(&mut self, waited: Duration, used: Duration) {
        if used >= self.progress + MIN_PROGRESS {
            self.progress = used;
            self.stalled_for = Duration::ZERO;
        } else {
            self.stalled_for += waited;
        }
    }

    pub(crate) fn is_hung(&self) -> bool {
        self.stalled_for >= MAX_STALL
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether work that gets `used` in each second is taken to hang within a minute.
    fn hangs(used: Duration) -> bool {
        let mut detector = StallDetector::default();
        (0..60).any(|second| {
            detector.observe(Duration::from_secs(1), used * second);
            detector.is_hung()
        })
    }

    #[test]
    fn starved_work_does_not_hang_but_idle_work_does() {
        assert!(!hangs(Duration::from_micros(500)));
        assert!(hangs(Duration::from_micros(5)));
        assert!(hangs(Duration::ZERO));
    }
}
