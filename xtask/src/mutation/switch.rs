//! Tells the rewritten verifier which mutant is live, and records which ones it reaches.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

const NONE: usize = usize::MAX;
/// What a thread that runs mutants must have. A mutant may use half.
pub(super) const STACK_BYTES: usize = 64 << 20;
/// A mutant may pass this many times more switches than the unmutated run, and
/// `MIN_STEP_LIMIT` more, before it is taken not to end.
const MAX_SLOWDOWN: usize = 20;
const MIN_STEP_LIMIT: usize = 50_000;

static LIVE: AtomicUsize = AtomicUsize::new(NONE);
static STEPS: AtomicUsize = AtomicUsize::new(0);
static MAX_STEPS: AtomicUsize = AtomicUsize::new(usize::MAX);
static REACHED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

thread_local! {
    static STACK_TOP: Cell<usize> = const { Cell::new(0) };
}

/// What a run with no mutant did.
pub(super) struct Coverage {
    pub(super) reached: BTreeSet<usize>,
    /// How many switches it passed.
    pub(super) steps: usize,
}

/// Panics if the mutant seems not to end, which the verifier reports as an internal error.
#[expect(unsafe_code, reason = "the rewritten verifier links to this function by its name")]
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
fn is_live_mutant(id: usize) -> bool {
    let here = (&raw const id).addr();
    let top = STACK_TOP.get().max(here);
    STACK_TOP.set(top);
    let in_time = STEPS.fetch_add(1, Relaxed) < MAX_STEPS.load(Relaxed);
    assert!(in_time && top - here < STACK_BYTES / 2, "the mutant does not end");
    let live = LIVE.load(Relaxed);
    if live == NONE {
        REACHED.lock().unwrap_or_else(PoisonError::into_inner).insert(id);
    }
    id == live
}

pub(super) fn unmutated<T>(work: impl FnOnce() -> T) -> (T, Coverage) {
    let take = || std::mem::take(&mut *REACHED.lock().unwrap_or_else(PoisonError::into_inner));
    take();
    let result = run(NONE, usize::MAX, work);
    (result, Coverage { reached: take(), steps: STEPS.load(Relaxed) })
}

/// `usual` is what the same work does without a mutant.
pub(super) fn mutated<T>(id: usize, usual: &Coverage, work: impl FnOnce() -> T) -> T {
    run(id, MIN_STEP_LIMIT + MAX_SLOWDOWN * usual.steps, work)
}

fn run<T>(id: usize, max_steps: usize, work: impl FnOnce() -> T) -> T {
    LIVE.store(id, Relaxed);
    STEPS.store(0, Relaxed);
    MAX_STEPS.store(max_steps, Relaxed);
    work()
}
