//! Lends out a bounded number of workers, starting each when it is first needed.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use vera_z3::{POLL_INTERVAL, Worker};

use crate::Abort;

pub(crate) struct Pool {
    jobs: usize,
    /// How many workers may be lent beyond `jobs`. They are not kept once idle.
    pub(crate) spare: usize,
    memory_cap: u64,
    state: Mutex<State>,
    freed: Condvar,
    started: AtomicU64,
}

#[derive(Default)]
struct State {
    idle: Vec<Worker>,
    lent: usize,
}

/// The use of one worker. Dropping it, by unwinding too, kills the worker, which may be busy.
pub(crate) struct Lease<'a> {
    // Dropped first, so that the worker is dead before another can take its place.
    pub(crate) worker: Worker,
    slot: Slot<'a>,
}

/// One of the places that bound the number of workers. Dropping it frees the place.
struct Slot<'a> {
    pool: &'a Pool,
    returned: Option<Worker>,
}

impl Pool {
    pub(crate) fn new(jobs: NonZeroUsize, memory_cap: u64) -> Pool {
        Pool {
            jobs: jobs.get(),
            spare: 0,
            memory_cap,
            state: Mutex::default(),
            freed: Condvar::new(),
            started: AtomicU64::new(0),
        }
    }

    /// Waits for a worker that is ready for a request.
    pub(crate) fn lease(&self, cancelled: &dyn Fn() -> bool) -> Result<Lease<'_>, Abort> {
        let (slot, idle) = loop {
            if cancelled() {
                return Err(Abort::Cancelled);
            }
            let full = |state: &mut State| state.lent >= self.jobs + self.spare;
            let waited = self.freed.wait_timeout_while(self.state(), POLL_INTERVAL, full);
            let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            if !full(&mut state) {
                state.lent += 1;
                break (Slot { pool: self, returned: None }, state.idle.pop());
            }
        };
        let was_idle = idle.is_some();
        let mut worker = match idle {
            Some(worker) => worker,
            None => self.start()?,
        };
        if was_idle && !worker.is_alive() {
            worker = self.start()?;
        }
        let mut lease = Lease { worker, slot };
        lease.worker.wait_until_ready(cancelled)?;
        Ok(lease)
    }

    /// Starts workers until there are `count`, or one for each job if that is fewer.
    pub(crate) fn fill(&self, count: usize) {
        let mut state = self.state();
        while state.idle.len() + state.lent < self.jobs.min(count) {
            // The first goal to need a worker will meet the same failure and report it.
            let Ok(worker) = self.start() else { return };
            state.idle.insert(0, worker);
        }
    }

    pub(crate) fn started(&self) -> u64 {
        self.started.load(Ordering::Relaxed)
    }

    fn start(&self) -> Result<Worker, Abort> {
        let worker = Worker::start(self.memory_cap)?;
        self.started.fetch_add(1, Ordering::Relaxed);
        Ok(worker)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lease<'_> {
    /// Gives back a worker that has answered all that it was asked.
    pub(crate) fn release(self) {
        let Lease { worker, mut slot } = self;
        slot.returned = Some(worker);
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let mut state = self.pool.state();
        state.lent -= 1;
        if state.idle.len() < self.pool.jobs {
            state.idle.extend(self.returned.take());
        }
        drop(state);
        self.pool.freed.notify_one();
    }
}
