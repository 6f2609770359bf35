//! The threads on which all analysis runs. Their stacks fit the deepest program that the parser
//! accepts.
//!
//! They are rayon's, and are kept from one piece of work to the next. Each piece borrows a rayon
//! pool for itself alone, and gives every job to a particular thread. A single shared pool would
//! not do, for three reasons:
//!
//! - A rayon worker that waits runs other jobs meanwhile. A hover could end up beneath a slow proof
//!   on one stack, or a second query inside a running one.
//! - Proofs block their threads on the solver, and could take them all. A question that queued
//!   behind them would hold its database handle, and so hold up the next edit.
//! - A pool starts all its threads at once, and checking a small file needs one.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon_core::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use tracing::Span;

use crate::sync::lock;

const STACK_BYTES: usize = 64 << 20;

/// From the smallest to the largest. There are never more than were once in use at the same time.
static IDLE_POOLS: Mutex<Vec<ThreadPool>> = Mutex::new(Vec::new());

/// Runs `work` on an analysis thread, and waits for it. If it unwinds, so does this call.
pub(crate) fn run<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, ThreadPoolBuildError> {
    let span = Span::current();
    with_pool(1, |pool| pool.install(|| span.in_scope(work)))
}

/// Maps `items` on up to `threads` threads, this one included, and keeps their order. Items are
/// begun in order too. Each other thread works with a clone of `state`.
pub(crate) fn map<S: Clone + Send, I: Sync, T: Send>(
    threads: usize,
    state: &S,
    items: &[I],
    work: impl Fn(&S, &I) -> T + Sync,
) -> Vec<T> {
    let span = Span::current();
    let next_index = AtomicUsize::new(0);
    let results = Mutex::new(Vec::with_capacity(items.len()));
    let take_items = |state: &S| {
        let _entered = span.enter();
        let mut done = Vec::new();
        loop {
            let index = next_index.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            done.push((index, work(state, item)));
        }
        lock(&results).append(&mut done);
    };

    let helpers = threads.min(items.len()).saturating_sub(1);
    if helpers == 0 {
        take_items(state);
    } else {
        let states = Mutex::new(vec![state.clone(); helpers]);
        let outcome = with_pool(helpers, |pool| {
            pool.in_place_scope(|scope| {
                scope.spawn_broadcast(|_, _| {
                    // The pool may have more threads than were asked for.
                    let state = lock(&states).pop();
                    if let Some(state) = state {
                        take_items(&state);
                    }
                });
                take_items(state);
            });
        });
        if let Err(error) = outcome {
            tracing::warn!(%error, "cannot start more threads, so one does all the work");
            take_items(state);
        }
    }

    let mut results = std::mem::take(&mut *lock(&results));
    debug_assert_eq!(results.len(), items.len());
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Lends `work` a pool of at least `threads` threads, which nothing else uses meanwhile.
fn with_pool<T>(
    threads: usize,
    work: impl FnOnce(&ThreadPool) -> T,
) -> Result<T, ThreadPoolBuildError> {
    let pool = match take_idle_pool(threads) {
        Some(pool) => pool,
        None => ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .thread_name(|_| "vera-analysis".to_owned())
            .build()?,
    };
    // A cancellation unwinds through here on most keystrokes, and must not cost the threads.
    let outcome = catch_unwind(AssertUnwindSafe(|| work(&pool)));
    let mut idle = lock(&IDLE_POOLS);
    let position =
        idle.partition_point(|other| other.current_num_threads() < pool.current_num_threads());
    idle.insert(position, pool);
    drop(idle);
    match outcome {
        Ok(result) => Ok(result),
        Err(payload) => resume_unwind(payload),
    }
}

/// The smallest idle pool that has enough threads. If all are too small, the largest is ended, to
/// make way for the pool that the caller will start.
fn take_idle_pool(threads: usize) -> Option<ThreadPool> {
    let mut idle = lock(&IDLE_POOLS);
    let position = idle.partition_point(|pool| pool.current_num_threads() < threads);
    if position == idle.len() {
        idle.pop();
        return None;
    }
    Some(idle.remove(position))
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use rustc_hash::FxHashSet;

    use super::*;

    #[test]
    fn blocked_work_holds_up_no_other() {
        const BLOCKED: usize = 6;
        let (started, released) = (Barrier::new(BLOCKED + 1), Barrier::new(BLOCKED + 1));
        let block = |(): &(), (): &()| {
            started.wait();
            released.wait();
        };
        std::thread::scope(|scope| {
            scope.spawn(|| run(|| map(BLOCKED, &(), &[(); BLOCKED], block)));
            started.wait();
            let doubled = run(|| map(3, &2, &[1, 2, 3], |factor, item| factor * item));
            released.wait();
            assert_eq!(doubled.unwrap(), [2, 4, 6]);
        });
    }

    #[test]
    fn a_larger_idle_pool_adds_no_threads() {
        map(8, &(), &[(); 8], |(), ()| ());
        let threads = map(2, &(), &[(); 1_000], |(), ()| {
            std::thread::yield_now();
            std::thread::current().id()
        });
        assert!(FxHashSet::from_iter(threads).len() <= 2);
    }
}
