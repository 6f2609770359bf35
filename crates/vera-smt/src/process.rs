//! One worker process, seen from its parent. No call here blocks past a deadline or cancellation.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::Abort;
use crate::clock::{self, AwakeClock, MAX_STALL, StallDetector};
use crate::wire::{self, Reply, Request};
use crate::worker::{HUNG, MARKER, OUT_OF_MEMORY};

pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(5);
const TUNABLES: &str = "GLIBC_TUNABLES";
/// In processor time.
const START_ALLOWANCE: Duration = Duration::from_secs(30);

pub(crate) struct Process {
    child: Child,
    socket: UnixStream,
    received: Vec<u8>,
    ready: bool,
    /// How much of its processor time has been charged to some request.
    charged: Duration,
}

/// The reasons to stop waiting for one answer.
pub(crate) struct Patience<'a> {
    /// How much processor time the worker may use.
    allowance: Duration,
    used: Duration,
    awake: AwakeClock,
    stall: StallDetector,
    cancelled: &'a dyn Fn() -> bool,
}

impl<'a> Patience<'a> {
    pub(crate) fn new(allowance: Duration, cancelled: &'a dyn Fn() -> bool) -> Patience<'a> {
        Patience {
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

impl Process {
    /// Runs this same program again, which [`crate::worker`] takes over before `main`.
    pub(crate) fn start(memory_cap: u64) -> Result<Process, Abort> {
        Process::spawn(memory_cap)
            .map_err(|error| Abort::Failed(format!("cannot start a solver process: {error}")))
    }

    fn spawn(memory_cap: u64) -> io::Result<Process> {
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
            // Each Z3 context fills 16 MB of tables, and faulting in small pages is half its cost.
            .env(TUNABLES, std::env::var_os(TUNABLES).unwrap_or("glibc.malloc.hugetlb=1".into()))
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Process { child, socket, received: Vec::new(), ready: false, charged: Duration::ZERO })
    }

    pub(crate) fn if_alive(mut self) -> Option<Process> {
        matches!(self.child.try_wait(), Ok(None)).then_some(self)
    }

    /// Starting is not charged to any goal's deadline.
    pub(crate) fn wait_until_ready(&mut self, cancelled: &dyn Fn() -> bool) -> Result<(), Abort> {
        let mut patience = Patience::new(START_ALLOWANCE, cancelled);
        while !self.ready {
            let reply = self.receive(&mut patience).map_err(|abort| match abort {
                Abort::Deadline => Abort::Failed(format!(
                    "the solver process did not start in {} s",
                    START_ALLOWANCE.as_secs()
                )),
                Abort::MemoryCap => Abort::Failed("the solver has no memory to start".to_owned()),
                Abort::Cancelled | Abort::Failed(_) => abort,
            });
            self.ready = matches!(reply?, Reply::Ready);
        }
        Ok(())
    }

    pub(crate) fn send(&mut self, request: &Request, patience: &mut Patience) -> Result<(), Abort> {
        let frame = wire::frame(request);
        let mut rest = &frame[..];
        while !rest.is_empty() {
            self.charge(patience);
            patience.check()?;
            let written = self.socket.write(rest);
            rest = &rest[self.progress(written)?..];
        }
        Ok(())
    }

    pub(crate) fn receive(&mut self, patience: &mut Patience) -> Result<Reply, Abort> {
        let mut chunk = [0; 4096];
        loop {
            if let Some((body, size)) = wire::first_frame(&self.received) {
                let reply = postcard::from_bytes(body);
                self.received.drain(..size);
                return match reply {
                    Ok(Reply::Failed(reason)) if !self.ready => {
                        crate::library::note_refusal(&reason);
                        Err(Abort::Failed(reason))
                    }
                    Ok(Reply::Failed(reason)) => Err(Abort::Failed(reason)),
                    Ok(reply) => Ok(reply),
                    Err(error) => Err(Abort::Failed(format!("bad reply from the solver: {error}"))),
                };
            }
            // The time is taken before the read and judged after it, so that an answer that came
            // in time counts even if this thread is late.
            self.charge(patience);
            let read = self.socket.read(&mut chunk);
            let count = self.progress(read)?;
            self.received.extend(&chunk[..count]);
            if count == 0 {
                patience.check()?;
            }
        }
    }

    /// Charges to `patience` the processor time that the worker has used since the last call.
    fn charge(&mut self, patience: &mut Patience) {
        let waited = patience.awake.lap();
        // Where the system does not tell, the worker is taken to have had a processor to itself.
        let total = clock::process_time(self.child.id()).unwrap_or(self.charged + waited);
        let used = total.saturating_sub(self.charged);
        self.charged += used;
        clock::charge_this_thread(used);
        patience.used += used;
        patience.stall.observe(waited, patience.used);
    }

    fn progress(&mut self, transferred: io::Result<usize>) -> Result<usize, Abort> {
        match transferred.map_err(|error| error.kind()) {
            Err(ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => Ok(0),
            Ok(0) | Err(_) => Err(self.cause_of_death()),
            Ok(count) => Ok(count),
        }
    }

    fn cause_of_death(&mut self) -> Abort {
        let _ = self.child.kill();
        match self.child.wait() {
            Ok(status) if status.code() == Some(OUT_OF_MEMORY) => Abort::MemoryCap,
            Ok(status) if status.code() == Some(HUNG) => hung(),
            Ok(status) => Abort::Failed(format!("the solver process died ({status})")),
            Err(error) => Abort::Failed(format!("the solver process died ({error})")),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn hung() -> Abort {
    Abort::Failed(format!("the solver process did no work for {} s", MAX_STALL.as_secs()))
}

fn this_program() -> io::Result<PathBuf> {
    // The link still names the running program after an upgrade has replaced its file.
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
