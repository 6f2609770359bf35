//! One worker process, seen from its parent. No call here blocks past a deadline or cancellation.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use vera_smt_ir::{Abort, Outcome, Screening};

use crate::clock::{self, AwakeClock, MAX_STALL, StallDetector};
use crate::library;
use crate::protocol::{self, Reply, Request};
use crate::worker::{HUNG, MARKER, OUT_OF_MEMORY};

/// How often a wait looks at its limits.
pub const POLL_INTERVAL: Duration = Duration::from_millis(5);
const TUNABLES: &str = "GLIBC_TUNABLES";
/// Each Z3 context fills 16 MB of tables, and faulting in their pages is half its cost. So the pages
/// are large, and are kept for the next context.
const ALLOCATOR_SETTINGS: &str = "glibc.malloc.hugetlb=1:glibc.malloc.trim_threshold=0x4000000:\
    glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.arena_max=1:glibc.malloc.tcache_count=1000";
/// How much processor time a worker may take to start.
const MAX_START_TIME: Duration = Duration::from_secs(30);

/// A running worker. Dropping it kills the process.
pub struct Worker {
    child: Child,
    socket: UnixStream,
    /// Bytes of replies that have not been decoded yet.
    received: Vec<u8>,
    ready: bool,
    /// How much of its processor time has been charged to some request.
    charged: Duration,
}

/// The reasons to stop waiting for one answer.
pub struct WaitLimits<'a> {
    /// How much processor time the worker may use.
    allowance: Duration,
    used: Duration,
    awake: AwakeClock,
    stall: StallDetector,
    cancelled: &'a dyn Fn() -> bool,
}

impl<'a> WaitLimits<'a> {
    /// Allows the worker so much processor time, unless `cancelled` is true first.
    pub fn new(allowance: Duration, cancelled: &'a dyn Fn() -> bool) -> WaitLimits<'a> {
        WaitLimits {
            allowance,
            used: Duration::ZERO,
            awake: AwakeClock::start(),
            stall: StallDetector::default(),
            cancelled,
        }
    }

    fn check(&self) -> Result<(), Abort> {
        if (self.cancelled)() {
            Err(Abort::Cancelled)
        } else if self.used >= self.allowance {
            Err(Abort::Deadline)
        } else if self.stall.is_hung() {
            Err(hung())
        } else {
            Ok(())
        }
    }
}

impl Worker {
    /// Runs this same program again, which the module `worker` takes over before `main`.
    pub fn start(memory_cap: u64) -> Result<Worker, Abort> {
        Worker::spawn(memory_cap)
            .map_err(|error| Abort::Failed(format!("cannot start a solver process: {error}")))
    }

    fn spawn(memory_cap: u64) -> io::Result<Worker> {
        // A program that was not taken over must not go on starting copies of itself.
        if std::env::var_os(MARKER).is_some() {
            return Err(io::Error::other(format!("{MARKER} is set")));
        }
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(POLL_INTERVAL))?;
        socket.set_write_timeout(Some(POLL_INTERVAL))?;
        let child = Command::new(this_program()?)
            .arg0("vera-z3-worker")
            .env(MARKER, format!("{} {memory_cap}", std::process::id()))
            .env(TUNABLES, std::env::var_os(TUNABLES).unwrap_or(ALLOCATOR_SETTINGS.into()))
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        tracing::debug!(pid = child.id(), "started a worker");
        Ok(Worker { child, socket, received: Vec::new(), ready: false, charged: Duration::ZERO })
    }

    /// Whether the process is still running.
    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Starting is not charged to any goal's deadline.
    pub fn wait_until_ready(&mut self, cancelled: &dyn Fn() -> bool) -> Result<(), Abort> {
        let mut limits = WaitLimits::new(MAX_START_TIME, cancelled);
        while !self.ready {
            let reply = self.receive(&mut limits).map_err(|abort| match abort {
                Abort::Deadline => Abort::Failed(format!(
                    "the solver process did not start in {} s",
                    MAX_START_TIME.as_secs()
                )),
                Abort::MemoryCap => Abort::Failed("the solver has no memory to start".to_owned()),
                Abort::Cancelled | Abort::Failed(_) => abort,
            });
            self.ready = matches!(reply?, Reply::Ready);
        }
        Ok(())
    }

    /// Sends a request. Every reply to the one before must have been received.
    pub fn send(&mut self, request: &Request, limits: &mut WaitLimits) -> Result<(), Abort> {
        debug_assert!(self.ready && self.received.is_empty(), "the worker is not idle");
        let frame = protocol::frame(request);
        let mut rest = &frame[..];
        while !rest.is_empty() {
            self.charge(limits);
            limits.check()?;
            let written = self.socket.write(rest);
            rest = &rest[self.bytes_transferred(written)?..];
        }
        Ok(())
    }

    /// The reply for the next goal of a request to screen.
    pub fn receive_screening(&mut self, limits: &mut WaitLimits) -> Result<Screening, Abort> {
        match self.receive(limits)? {
            Reply::Screened(screening) => Ok(screening),
            _ => Err(unexpected_reply()),
        }
    }

    /// The reply for the next goal of a request to solve.
    pub fn receive_outcome(&mut self, limits: &mut WaitLimits) -> Result<Outcome, Abort> {
        match self.receive(limits)? {
            Reply::Solved(outcome) => Ok(outcome),
            _ => Err(unexpected_reply()),
        }
    }

    fn receive(&mut self, limits: &mut WaitLimits) -> Result<Reply, Abort> {
        let mut chunk = [0; 4096];
        loop {
            if let Some((body, size)) = protocol::first_frame(&self.received) {
                let reply = postcard::from_bytes(body);
                self.received.drain(..size);
                return match reply {
                    Ok(Reply::CannotLoad(reason)) => {
                        library::record_load_failure(&reason);
                        Err(Abort::Failed(reason))
                    }
                    Ok(Reply::Failed(reason)) => Err(Abort::Failed(reason)),
                    Ok(reply) => Ok(reply),
                    Err(error) => Err(Abort::Failed(format!("bad reply from the solver: {error}"))),
                };
            }
            // The time is taken before the read and judged after it, so that an answer that came
            // in time counts even if this thread is late.
            self.charge(limits);
            let read = self.socket.read(&mut chunk);
            let count = self.bytes_transferred(read)?;
            self.received.extend(&chunk[..count]);
            if count == 0 {
                limits.check()?;
            }
        }
    }

    /// Charges to `limits` the processor time that the worker has used since the last call.
    fn charge(&mut self, limits: &mut WaitLimits) {
        let waited = limits.awake.lap();
        // Where the system does not tell, the worker is taken to have had a processor to itself.
        let total = clock::process_time(self.child.id()).unwrap_or(self.charged + waited);
        let used = total.saturating_sub(self.charged);
        self.charged += used;
        clock::charge_this_thread(used);
        limits.used += used;
        limits.stall.observe(waited, limits.used);
    }

    /// How many bytes a read or write moved, which is zero if it timed out.
    fn bytes_transferred(&mut self, transferred: io::Result<usize>) -> Result<usize, Abort> {
        match transferred.map_err(|error| error.kind()) {
            Err(ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => Ok(0),
            Ok(0) | Err(_) => Err(self.cause_of_death()),
            Ok(count) => Ok(count),
        }
    }

    fn cause_of_death(&mut self) -> Abort {
        let _ = self.child.kill();
        let status = self.child.wait();
        tracing::debug!(pid = self.child.id(), ?status, "a worker died");
        match status {
            Ok(status) if status.code() == Some(OUT_OF_MEMORY) => Abort::MemoryCap,
            Ok(status) if status.code() == Some(HUNG) => hung(),
            Ok(status) => Abort::Failed(format!("the solver process died ({status})")),
            Err(error) => Abort::Failed(format!("the solver process died ({error})")),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn unexpected_reply() -> Abort {
    Abort::Failed("the solver answered another question".to_owned())
}

fn hung() -> Abort {
    Abort::Failed(format!("the solver process did no work for {} s", MAX_STALL.as_secs()))
}

fn this_program() -> io::Result<PathBuf> {
    // The link still names the running program after an upgrade has replaced its file.
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
