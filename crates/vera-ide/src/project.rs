//! Asks one question of many files at once, on one database.

use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::Builder;

use crate::{Cancelled, Snapshot};

/// Each file may use this many threads however many files are in hand, so that a large one at
/// the end does not run alone.
const LEAST_THREADS_PER_FILE: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// Counts that only grow, over the life of a [`Host`](crate::Host).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Functions and predicates whose verification was asked for.
    pub asked: u64,
    /// Those of them that have their verdicts.
    pub done: u64,
}

impl Snapshot {
    /// Runs `ask` on up to [`Options::jobs`](crate::Options::jobs) of `files` at once, and keeps
    /// their order. What several files import is analysed once.
    pub fn map_files<F: Sync, T: Send>(
        &self,
        files: &[F],
        ask: impl Fn(&Snapshot, &F) -> Result<T, Cancelled> + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        let jobs = self.peek(|db| db.jobs())?;
        let threads = jobs.min(files.len()).max(1);
        let share = NonZeroUsize::new(jobs / threads).unwrap_or(NonZeroUsize::MIN);
        let snapshot = self.with_jobs_at_most(share.max(LEAST_THREADS_PER_FILE));

        let next = AtomicUsize::new(0);
        let drain = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let taken = indices.map_while(|index| Some((index, files.get(index)?)));
            taken.map(|(index, file)| (index, ask(&snapshot, file))).collect::<Vec<_>>()
        };
        let mut done = std::thread::scope(|scope| {
            // A thread that cannot start leaves its share to the others.
            let helpers: Vec<_> = (1..threads)
                .map_while(|_| Builder::new().spawn_scoped(scope, drain).ok())
                .collect();
            let mut done = drain();
            for helper in helpers {
                done.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
            }
            done
        });
        done.sort_unstable_by_key(|&(index, _)| index);
        done.into_iter().map(|(_, answer)| answer).collect()
    }

    /// Answers at once, even while other threads are verifying.
    pub fn progress(&self) -> Result<Progress, Cancelled> {
        self.peek(|db| db.ledger.progress())
    }
}
