//! The child process: the only place where Z3 runs.
//!
//! A worker is the parent's own executable, taken over before `main`. One thread answers requests,
//! and the main thread is a watchdog. A worker never outlives its parent: when idle it sees its
//! socket close, and when busy the watchdog sees the parent change.
//!
//! A request either *screens* a goal, which checks its decidable abstraction (`screen`), or
//! *solves* the goal itself (`solve`). `context` states the rules on which the `unsafe` blocks
//! rest.

mod abstract_terms;
mod context;
mod floats;
mod screen;
mod solve;
mod solver;
mod sort_table;
mod terms;
mod values;

use std::io::{self, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::parent_id;
use std::process::exit;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

use vera_smt_ir::Screening;

use self::context::{Context, Error, allocated_bytes};
pub use self::context::{Z3_OPTIONS, run_script};
use self::screen::Screener;
use crate::clock::{self, AwakeClock, StallDetector};
use crate::library::load_z3;
use crate::protocol::{self, Length, Reply, Request, RequestKind};

/// Marks a worker. Holds the parent's process number and the memory cap.
pub(crate) const MARKER: &str = "VERA_Z3_WORKER";
/// The exit status of a worker that passed its memory cap.
pub(crate) const OUT_OF_MEMORY: i32 = 3;
/// The exit status of a worker whose solving thread stopped using the processor.
pub(crate) const HUNG: i32 = 4;

/// Z3 recurses over terms. Only the pages that it touches are ever backed.
const STACK_SIZE: usize = 256 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(20);

/// Whether a request is being answered. The watchdog sleeps while none is.
static BUSY: AtomicBool = AtomicBool::new(false);

ctor::declarative::ctor! {
    // SAFETY: needs only libc, which is initialised before the executable is.
    #[ctor(unsafe)]
    fn take_over() {
        if let Ok(marker) = std::env::var(MARKER) {
            run(&marker)
        }
    }
}

fn run(marker: &str) -> ! {
    let settings = marker.split_once(' ').map(|(parent, cap)| (parent.parse(), cap.parse()));
    let Some((Ok(parent), Ok(memory_cap))) = settings else {
        eprintln!("{MARKER} is for the solver's own use: unset it.");
        exit(2)
    };
    // A stopped worker could not notice that its parent is gone. The signal is not a fatal one,
    // because it also comes when just the thread that started this process ends.
    #[cfg(target_os = "linux")]
    // SAFETY: this request reads no memory.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGCONT as libc::c_ulong);
    }
    let watchdog = thread::current();
    let server =
        thread::Builder::new().stack_size(STACK_SIZE).spawn(
            move || match std::panic::catch_unwind(|| serve(&watchdog)) {
                Ok(Ok(())) => exit_now(0),
                Ok(Err(_)) | Err(_) => exit_now(1),
            },
        );
    if server.is_err() {
        exit_now(1);
    }
    watch(parent, memory_cap)
}

/// Ends the process if its parent is gone, Z3 passes the memory cap, or the solving thread hangs.
fn watch(parent: u32, memory_cap: u64) -> ! {
    let mut awake = AwakeClock::start();
    let mut stall = StallDetector::default();
    loop {
        while !BUSY.load(Ordering::SeqCst) {
            thread::park();
            stall = StallDetector::default();
        }
        thread::sleep(WATCH_INTERVAL);
        if parent_id() != parent {
            exit_now(1);
        }
        if allocated_bytes() > memory_cap {
            exit_now(OUT_OF_MEMORY);
        }
        // The parent would take this thread's own work for the solver's.
        stall.observe(awake.lap(), clock::other_threads_time());
        if stall.is_hung() {
            exit_now(HUNG);
        }
    }
}

/// Runs no destructor: Z3 may be at work in another thread, and the host's `main` never began.
fn exit_now(status: i32) -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(status) }
}

fn serve(watchdog: &Thread) -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    if let Err(failure) = load_z3() {
        return send(&socket, [Reply::CannotLoad(failure.to_string())]);
    }
    // After an error, nothing that the process holds is trusted again.
    match answer_requests(&socket, watchdog) {
        Ok(()) => Ok(()),
        Err(error) => send(&socket, [Reply::Failed(error.to_string())]),
    }
}

fn answer_requests(socket: &UnixStream, watchdog: &Thread) -> Result<(), Error> {
    context::configure();
    let mut warm = Screener::warm()?;
    send(socket, [Reply::Ready])?;
    let mut reader = BufReader::new(socket);
    let mut current_seed = 0;
    while let Some(bytes) = next_frame(&mut reader)? {
        BUSY.store(true, Ordering::SeqCst);
        watchdog.unpark();
        let Request { problem, goals, kind, limit, seed } = postcard::from_bytes(&bytes)?;
        if seed != current_seed {
            context::set_seed(seed);
            current_seed = seed;
        }
        let report = &mut |screenings: &[Screening]| {
            Ok(send(socket, screenings.iter().copied().map(Reply::Screened))?)
        };
        match kind {
            RequestKind::ScreenWarm { group_size } => {
                warm.screen(&problem, &goals, group_size.get(), limit, report)?;
            }
            RequestKind::ScreenFresh => {
                for &goal in goals.iter() {
                    report(&[screen::in_fresh_context(&problem, goal, limit)?])?;
                }
            }
            RequestKind::Solve { opposite_proved } => {
                for &goal in goals.iter() {
                    let context = Context::new()?;
                    let goal = &problem.goals[goal];
                    let outcome = solve::solve(&context, &problem, goal, opposite_proved, limit)?;
                    send(socket, [Reply::Solved(outcome)])?;
                }
            }
        }
        if warm.should_be_replaced() {
            warm = Screener::warm()?;
        }
        BUSY.store(false, Ordering::SeqCst);
    }
    Ok(())
}

fn next_frame(reader: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut length = Length::default();
    match reader.read_exact(&mut length) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        other => other?,
    }
    let mut bytes = vec![0; u64::from_le_bytes(length) as usize];
    reader.read_exact(&mut bytes)?;
    Ok(Some(bytes))
}

fn send(mut socket: &UnixStream, replies: impl IntoIterator<Item = Reply>) -> io::Result<()> {
    let frames: Vec<u8> = replies.into_iter().flat_map(|reply| protocol::frame(&reply)).collect();
    socket.write_all(&frames)
}
