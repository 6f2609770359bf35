//! Runs queries on threads whose stacks fit the deepest program that the parser accepts, and
//! tells a cancellation from a bug.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::Builder;

use salsa::Database as _;

use crate::Cancelled;
use crate::db::Database;

const STACK_BYTES: usize = 64 << 20;

/// A bug in the analysis. [`Diagnostic::internal`](crate::Diagnostic) words it.
#[derive(Clone, Debug)]
pub(crate) struct Panic {
    pub(crate) message: String,
}

/// Runs `work` on a new thread, and waits for it.
pub(crate) fn run<T: Send>(
    db: Database,
    work: impl FnOnce(&Database) -> T + Send,
) -> Result<Result<T, Panic>, Cancelled> {
    std::thread::scope(|scope| {
        match builder().spawn_scoped(scope, move || catch_panic(&db, || work(&db))) {
            // Only a cancellation unwinds out of `catch_panic`.
            Ok(thread) => thread.join().map_err(|_| Cancelled),
            Err(error) => Ok(Err(Panic { message: format!("cannot start a thread: {error}") })),
        }
    })
}

/// Maps `items` on up to [`Database::jobs`] threads, this one included, keeping their order. A
/// panic costs one item. Must be called outside any query.
#[allow(dead_code)]
pub(crate) fn parallel_map<I: Sync, T: Send>(
    db: &Database,
    items: &[I],
    work: impl Fn(&Database, &I) -> T + Sync,
) -> Vec<Result<T, Panic>> {
    let next = AtomicUsize::new(0);
    let drain = |db: &Database| {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            done.push((index, catch_panic(db, || work(db, item))));
        }
    };
    let mut done = std::thread::scope(|scope| {
        // A thread that cannot start leaves its share to the others.
        let helpers: Vec<_> = (1..db.jobs().min(items.len()))
            .map_while(|_| {
                let db = db.clone();
                builder().spawn_scoped(scope, move || drain(&db)).ok()
            })
            .collect();
        let mut done = drain(db);
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|cancelled| resume_unwind(cancelled)));
        }
        done
    });
    done.sort_unstable_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Turns a panic into a value, and lets a cancellation through.
pub(crate) fn catch_panic<T>(db: &Database, work: impl FnOnce() -> T) -> Result<T, Panic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        if let Some(salsa::Cancelled::PendingWrite | salsa::Cancelled::Local) =
            payload.downcast_ref()
        {
            resume_unwind(payload);
        }
        // A thread that waited on a cancelled query sees a propagated panic.
        db.unwind_if_revision_cancelled();
        Panic { message: message(&*payload).to_owned() }
    })
}

fn message(payload: &(dyn Any + Send)) -> &str {
    let formatted = || payload.downcast_ref::<String>().map(String::as_str);
    payload.downcast_ref::<&str>().copied().or_else(formatted).unwrap_or("a query panicked")
}

fn builder() -> Builder {
    Builder::new().name("vera-analysis".to_owned()).stack_size(STACK_BYTES)
}
