//! Tells how far verification is, which functions reached the solver, and which cached entries
//! proved false.
//!
//! None of this is part of a query's result, so a warm report equals a cold one.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use vera_hir::{FunctionId, Site};
use vera_smt::{Audit, CacheError, CacheOptions, CacheUsage, Store, Work};
use vera_verify::{Db, Subject, SubjectKind};

use crate::{Diagnostic, Progress, Severity, verify};

/// What the solver did. A function whose claims are all plainly true counts nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SolverStats {
    /// Functions of which at least one goal was solved, by Z3 or by intervals.
    pub functions_solved: usize,
    /// Functions whose every outcome came from the store or from memory.
    pub functions_replayed: usize,
    /// Goals that were solved, those of types' predicates included.
    pub solver_queries: usize,
}

/// How much the cache holds. Creates nothing.
pub fn cache_usage(options: &CacheOptions) -> Result<CacheUsage, CacheError> {
    Store::new(options.clone()).usage()
}

/// Deletes the cache's files and no other, and returns their folder.
pub fn clear_cache(options: &CacheOptions) -> Result<std::path::PathBuf, CacheError> {
    Store::new(options.clone()).clear()
}

#[derive(Clone, Default)]
pub(crate) struct Ledger {
    tally: Arc<Mutex<Tally>>,
    progress: Arc<Mutex<Progress>>,
    /// Shared only by the threads that answer one question.
    disputed: Arc<Mutex<Vec<(Subject, Audit)>>>,
}

#[derive(Default)]
struct Tally {
    was_solved: FxHashMap<FunctionId, bool>,
    queries: usize,
}

impl Ledger {
    /// The same tally, with disputes of its own.
    pub(crate) fn for_one_question(&self) -> Self {
        Self { disputed: Arc::default(), ..self.clone() }
    }

    pub(crate) fn advance(&self, asked: usize, done: usize) {
        let mut progress = lock(&self.progress);
        progress.asked += asked as u64;
        progress.done += done as u64;
    }

    pub(crate) fn progress(&self) -> Progress {
        *lock(&self.progress)
    }

    pub(crate) fn note(&self, db: &dyn Db, subject: Subject, work: Work) {
        if work.audit != Audit::Passed {
            lock(&self.disputed).push((subject, work.audit));
        }
        let function = subject.function(db).filter(|_| work.solved + work.replayed > 0);
        let mut tally = lock(&self.tally);
        tally.queries += work.solved;
        if let Some(function) = function {
            *tally.was_solved.entry(function).or_default() |= work.solved > 0;
        }
    }

    pub(crate) fn take_stats(&self) -> SolverStats {
        let tally = std::mem::take(&mut *lock(&self.tally));
        let functions_solved = tally.was_solved.values().filter(|&&solved| solved).count();
        SolverStats {
            functions_solved,
            functions_replayed: tally.was_solved.len() - functions_solved,
            solver_queries: tally.queries,
        }
    }

    /// One error for each function or type that had a false entry.
    pub(crate) fn take_disputes(&self, db: &dyn Db) -> Vec<Diagnostic> {
        let disputed = std::mem::take(&mut *lock(&self.disputed));
        let mut errors: Vec<_> =
            disputed.into_iter().map(|(subject, audit)| dispute(db, subject, audit)).collect();
        errors.sort_by_key(|error| error.location.as_ref().map(|at| (at.file.clone(), at.start)));
        errors.dedup();
        errors
    }
}

fn dispute(db: &dyn Db, subject: Subject, audit: Audit) -> Diagnostic {
    let (name, site): (String, Site) = match *subject.kind(db) {
        SubjectKind::Function(function, _) => {
            (format!("'{}'", verify::qualified_name(db, function)), function.site())
        }
        SubjectKind::Refinement(refinement) => ("a predicate".to_owned(), refinement.site(db)),
        SubjectKind::Invariant(data) => (format!("'{}'", data.name(db)), data.site()),
    };
    let location = verify::locate(db, site);
    if audit == Audit::IntervalsDiffered {
        let description = format!("Internal error: for {name}, intervals and Z3 disagree.");
        return Diagnostic::new(Severity::Error, Some("E699"), description, location)
            .with_rationale("This is a bug in the verifier. This report rests on Z3's outcome.");
    }
    let description = format!("The cache's outcome for {name} differs from the solver's.");
    Diagnostic::new(Severity::Error, None, description, location)
        .with_rationale(
            "The entry had a valid checksum, so it was not damaged by accident. \
             It has been replaced, and this report rests on the solver's outcome.",
        )
        .with_fix("Find out who can write the cache's folder, and run `vera cache clear`.")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
