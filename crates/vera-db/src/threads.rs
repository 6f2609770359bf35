//! Runs queries on the analysis threads, and tells a cancellation from a bug.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use salsa::Database as _;
use vera_diagnostics::Diagnostic;

use crate::cancellation::Cancelled;
use crate::database::Database;
use crate::pool;

/// A bug in the analysis.
#[derive(Clone, Debug)]
pub struct Panic {
    pub message: String,
}

impl Panic {
    /// The internal error that reports it.
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::internal_error(&self.message)
    }
}

/// Runs `work` on an analysis thread, and waits for it.
pub(crate) fn run<T: Send>(
    db: Database,
    work: impl FnOnce(&Database) -> T + Send,
) -> Result<Result<T, Panic>, Cancelled> {
    let answer = move || catch_panic(&db, || work(&db));
    match catch_unwind(AssertUnwindSafe(|| pool::run(answer))) {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(error)) => Ok(Err(Panic { message: format!("cannot start a thread: {error}") })),
        // Only a cancellation unwinds out of `catch_panic`.
        Err(_) => Err(Cancelled),
    }
}

/// Maps `items` on up to [`Database::jobs`] threads, this one included, keeping their order. A
/// panic costs one item. Must be called outside any query.
pub fn parallel_map<I: Sync, T: Send>(
    db: &Database,
    items: &[I],
    work: impl Fn(&Database, &I) -> T + Sync,
) -> Vec<Result<T, Panic>> {
    debug_assert!(salsa::with_attached_database(|_| ()).is_none(), "called from a query");
    pool::map(db.jobs(), db, items, |db, item| {
        catch_panic(db, || retry_after_propagated_panic(db, || work(db, item)))
    })
}

/// Runs `work` again if it waited on a query that unwound on another thread. That query may only
/// have given up on a slow proof; if it has a bug, the bug will show on this thread too.
fn retry_after_propagated_panic<T>(db: &Database, work: impl Fn() -> T) -> T {
    loop {
        match salsa::Cancelled::catch(AssertUnwindSafe(&work)) {
            Ok(result) => return result,
            Err(salsa::Cancelled::PropagatedPanic) => db.unwind_if_revision_cancelled(),
            Err(cancelled) => resume_unwind(Box::new(cancelled)),
        }
    }
}

/// Turns a panic into a value, and lets a cancellation through.
fn catch_panic<T>(db: &Database, work: impl FnOnce() -> T) -> Result<T, Panic> {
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

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;
    use std::sync::{Arc, Barrier};

    use vera_smt::Prover;

    use super::*;
    use crate::options::Options;

    fn database(jobs: usize) -> Database {
        let jobs = NonZeroUsize::new(jobs).unwrap();
        Database::new(&Options { jobs, ..Options::default() }, Arc::new(Prover::new(jobs)), None)
    }

    #[test]
    fn a_panic_becomes_an_internal_error() {
        let panic = run(database(1), |_| panic!("bad {}", 1 + 1)).unwrap().unwrap_err();
        let diagnostic = panic.diagnostic();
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
