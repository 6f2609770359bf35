//! Verifies many subjects at once, and counts them for a progress bar.

use crate::database::Database;
use crate::threads::{Panic, parallel_map};

/// Fewer subjects do not repay another thread.
const MIN_SUBJECTS_FOR_EXTRA_THREAD: usize = 64;

/// Runs `work`, which verifies one subject, on several threads, and counts it as progress.
pub(crate) fn map_subjects<S: Sync, T: Send>(
    db: &Database,
    subjects: &[S],
    work: impl Fn(&Database, &S) -> T + Sync,
) -> Vec<Result<T, Panic>> {
    // A subject in the background may be tried many times, so only blocking work is counted.
    // A batch is counted in modules, and has its extra thread already.
    if db.proofs.batch.is_some() || db.is_batch() {
        return parallel_map(db, subjects, work);
    }
    db.solver_log.advance(subjects.len(), 0);
    let db = if subjects.len() >= MIN_SUBJECTS_FOR_EXTRA_THREAD { &db.for_solving() } else { db };
    parallel_map(db, subjects, |db, subject| {
        let found = work(db, subject);
        db.solver_log.advance(0, 1);
        found
    })
}
