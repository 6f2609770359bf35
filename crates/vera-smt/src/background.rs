//! Solves problems on threads of its own, so that a proof can outlive whoever asked for it.
//!
//! A proof goes on while anyone holds a [`Ticket`] for it, and is killed when the last is dropped.
//! Asking for an equal problem joins the proof under way.

use std::io;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::{Abort, Answer, Audit, Budget, Digest, Outcome, Problem, Prover, Work};

/// How many proofs a batch may run however busy the others keep the solver, and how many may run
/// beyond the cores so that a few long ones do not stop the rest.
const RESERVED_SLOTS: usize = 2;
const STACK_BYTES: usize = 64 << 20;

/// The queue of proofs, and the threads that run them.
pub struct Background {
    prover: Arc<Prover>,
    jobs: usize,
    batches: AtomicU64,
    state: Mutex<State>,
    finished: Condvar,
}

/// The problems of one question. Those of earlier batches do not hold them up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Batch(u64);

/// Keeps a proof going, and gives its result.
#[derive(Clone)]
pub struct Ticket(Arc<Proof>);

struct Proof {
    problem: Arc<Problem>,
    budget: Budget,
    started: OnceLock<Instant>,
    result: OnceLock<(Answer, Work)>,
}

/// Its references are weak, so that only tickets keep a proof going.
#[derive(Default)]
struct State {
    known: FxHashMap<Digest, Weak<Proof>>,
    queued: Vec<(Batch, Weak<Proof>)>,
    running: Vec<Batch>,
    /// Threads that wait for a proof. Each ends when its sender is dropped.
    idle: Vec<Sender<Job>>,
}

/// A proof, with the way back to the thread that it is sent to.
struct Job {
    background: Arc<Background>,
    batch: Batch,
    proof: Weak<Proof>,
    thread: Sender<Job>,
}

impl Background {
    /// How many workers the prover needs beyond one for each job.
    pub const SPARE_WORKERS: usize = 5 * RESERVED_SLOTS;

    /// Runs about `jobs` proofs at once.
    pub fn new(prover: Arc<Prover>, jobs: NonZeroUsize) -> Arc<Background> {
        Arc::new(Background {
            prover,
            jobs: jobs.get(),
            batches: AtomicU64::new(0),
            state: Mutex::default(),
            finished: Condvar::new(),
        })
    }

    /// A batch that no problem is in yet.
    pub fn new_batch(&self) -> Batch {
        Batch(self.batches.fetch_add(1, Ordering::Relaxed))
    }

    /// Starts or queues the proof, or joins an equal one.
    pub fn submit(
        self: &Arc<Self>,
        batch: Batch,
        problem: &Arc<Problem>,
        budget: Budget,
    ) -> Ticket {
        let key = Digest::of_problem(problem, budget);
        let mut state = self.state();
        if let Some(proof) = state.known.get(&key).and_then(Weak::upgrade) {
            return Ticket(proof);
        }
        if state.known.len() == state.known.capacity() {
            state.known.retain(|_, proof| proof.strong_count() > 0);
        }
        let (started, result) = (OnceLock::new(), OnceLock::new());
        let proof = Arc::new(Proof { problem: Arc::clone(problem), budget, started, result });
        state.known.insert(key, Arc::downgrade(&proof));
        state.queued.push((batch, Arc::downgrade(&proof)));
        self.start_queued(&mut state);
        Ticket(proof)
    }

    /// Waits until `is_ready`, which is asked again whenever a proof ends, or until `timeout`.
    pub fn wait(&self, timeout: Duration, mut is_ready: impl FnMut() -> bool) {
        drop(self.finished.wait_timeout_while(self.state(), timeout, |_| !is_ready()));
    }

    /// Starts each queued proof for which there is room, and forgets those that nobody wants.
    fn start_queued(self: &Arc<Self>, state: &mut State) {
        let State { queued, running, idle, .. } = state;
        queued.retain(|(batch, proof)| {
            let own = running.iter().filter(|&other| other == batch).count();
            let limit =
                self.jobs + if own < RESERVED_SLOTS { Self::SPARE_WORKERS } else { RESERVED_SLOTS };
            if running.len() >= limit {
                return proof.strong_count() > 0;
            }
            let Some(proof) = proof.upgrade() else { return false };
            proof.started.get_or_init(Instant::now);
            let start = |thread: Sender<Job>| {
                let (background, proof) = (Arc::clone(self), Arc::downgrade(&proof));
                let job = Job { background, batch: *batch, proof, thread: thread.clone() };
                thread.send(job).map_err(|_| io::ErrorKind::BrokenPipe.into())
            };
            match idle.pop().map_or_else(new_thread, Ok).and_then(start) {
                Ok(()) => running.push(*batch),
                Err(error) => {
                    let reason = format!("cannot start a thread: {error}");
                    proof.result.get_or_init(|| failure(&proof.problem, &reason));
                }
            }
            false
        });
    }

    fn run(self: &Arc<Self>, batch: Batch, proof: &Weak<Proof>, thread: Sender<Job>) {
        let question = proof.upgrade().map(|proof| (Arc::clone(&proof.problem), proof.budget));
        let result = question.map(|(problem, budget)| {
            let unwanted = || proof.strong_count() == 0;
            let solve = || self.prover.solve_counted(&problem, budget, &unwanted);
            catch_unwind(AssertUnwindSafe(solve))
                .unwrap_or_else(|_| failure(&problem, "the solver's driver panicked"))
        });
        let mut state = self.state();
        if let (Some(proof), Some(result)) = (proof.upgrade(), result) {
            proof.result.get_or_init(|| result);
        }
        let position = state.running.iter().position(|&running| running == batch);
        state.running.swap_remove(position.expect("`start_queued` lists each job that it sends"));
        if state.idle.len() < self.jobs + RESERVED_SLOTS {
            state.idle.push(thread);
        }
        self.start_queued(&mut state);
        drop(state);
        self.finished.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ticket {
    /// `None` until the proof has ended.
    pub fn result(&self) -> Option<&(Answer, Work)> {
        self.0.result.get()
    }

    /// `None` while the proof waits for its turn.
    pub fn running_for(&self) -> Option<Duration> {
        self.0.started.get().map(Instant::elapsed)
    }
}

fn new_thread() -> io::Result<Sender<Job>> {
    let (sender, jobs) = mpsc::channel();
    let thread = std::thread::Builder::new().name("vera-proof".to_owned()).stack_size(STACK_BYTES);
    thread.spawn(move || {
        for Job { background, batch, proof, thread } in jobs {
            background.run(batch, &proof, thread);
        }
    })?;
    Ok(sender)
}

fn failure(problem: &Problem, reason: &str) -> (Answer, Work) {
    let outcomes = vec![Outcome::Aborted(Abort::Failed(reason.to_owned())); problem.goals.len()];
    (Answer { outcomes, ever_aborted: true }, Work { solved: 0, replayed: 0, audit: Audit::Passed })
}
