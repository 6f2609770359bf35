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
            done.push((index, catch_panic(db, || persist(db, || work(db, item)))));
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

/// Runs `work` again if it waited on a query that unwound on another thread. That query may only
/// have given up on a slow proof; if it has a bug, the bug will show on this thread too.
fn persist<T>(db: &Database, work: impl Fn() -> T) -> T {
    loop {
        match salsa::Cancelled::catch(AssertUnwindSafe(&work)) {
            Ok(result) => return result,
            Err(salsa::Cancelled::PropagatedPanic) => db.unwind_if_revision_cancelled(),
            Err(cancelled) => resume_unwind(Box::new(cancelled)),
        }
    }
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

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;
    use std::sync::{Arc, Barrier};

    use vera_smt::Prover;

    use super::*;
    use crate::{Diagnostic, Options};

    fn database(jobs: usize) -> Database {
        let jobs = NonZeroUsize::new(jobs).unwrap();
        Database::new(&Options { jobs, ..Options::default() }, Arc::new(Prover::new(jobs)), None)
    }

    #[test]
    fn a_panic_becomes_an_internal_error() {
        let panic = run(database(1), |_| panic!("bad {}", 1 + 1)).unwrap().unwrap_err();
        let diagnostic = Diagnostic::internal(&panic);
        assert_eq!(diagnostic.code, Some("E699"));
        assert_eq!(diagnostic.description, "Internal error: bad 2");
    }

    #[test]
    fn a_panic_costs_one_item_and_the_order_is_kept() {
        let items: Vec<u32> = (0..100).collect();
        let results = parallel_map(&database(3), &items, |_, &item| {
            assert_ne!(item, 7);
            item
        });
        let expected: Vec<_> = items.iter().map(|&item| (item != 7).then_some(item)).collect();
        assert_eq!(results.into_iter().map(Result::ok).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_write_stops_work_in_progress_on_every_thread() {
        let mut db = database(2);
        let started = Barrier::new(3);
        let spin = |db: &Database, _: &()| {
            started.wait();
            loop {
                db.unwind_if_revision_cancelled();
                std::thread::yield_now();
            }
        };
        std::thread::scope(|scope| {
            let clone = db.clone();
            let asker = scope.spawn(|| run(clone, |db| parallel_map::<_, ()>(db, &[(), ()], spin)));
            started.wait();
            db.trigger_cancellation();
            assert_eq!(asker.join().unwrap().err(), Some(Cancelled));
        });
    }
}
