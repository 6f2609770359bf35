//! Records how far verification has come, which functions reached the solver, and which cached
//! entries turned out to be false.
//!
//! None of this is part of a query's result, so a warm report equals a cold one.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use vera_diagnostics::Diagnostic;
use vera_diagnostics::verify::dispute;
use vera_hir::FunctionId;
use vera_smt::{Audit, Work};
use vera_verify::{Db, Subject};

use crate::sync::lock;

/// Counts that only grow, over the life of a `Host`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Functions and predicates whose verification was asked for.
    pub asked: u64,
    /// Those of them that have their verdicts.
    pub done: u64,
}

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

#[derive(Clone, Default)]
pub(crate) struct SolverLog {
    counts: Arc<Mutex<Counts>>,
    progress: Arc<Mutex<Progress>>,
    /// Shared only by the threads that answer one question.
    disputed: Arc<Mutex<Vec<(Subject, Audit)>>>,
}

#[derive(Default)]
struct Counts {
    was_solved: FxHashMap<FunctionId, bool>,
    queries: usize,
}

impl SolverLog {
    /// The same counts, with disputes of its own.
    pub(crate) fn for_one_question(&self) -> Self {
        Self { disputed: Arc::default(), ..self.clone() }
    }

    /// Adds to the subjects that were asked for, and to those that are done.
    pub(crate) fn advance(&self, asked: usize, done: usize) {
        let mut progress = lock(&self.progress);
        progress.asked += asked as u64;
        progress.done += done as u64;
    }

    pub(crate) fn progress(&self) -> Progress {
        *lock(&self.progress)
    }

    /// Records what answering one problem of `subject` took.
    pub(crate) fn note(&self, db: &dyn Db, subject: Subject, work: Work) {
        if work.audit != Audit::Passed {
            lock(&self.disputed).push((subject, work.audit));
        }
        let function = subject.function(db).filter(|_| work.solved + work.replayed > 0);
        let mut counts = lock(&self.counts);
        counts.queries += work.solved;
        if let Some(function) = function {
            *counts.was_solved.entry(function).or_default() |= work.solved > 0;
        }
    }

    pub(crate) fn take_stats(&self) -> SolverStats {
        let counts = std::mem::take(&mut *lock(&self.counts));
        let functions_solved = counts.was_solved.values().filter(|&&solved| solved).count();
        SolverStats {
            functions_solved,
            functions_replayed: counts.was_solved.len() - functions_solved,
            solver_queries: counts.queries,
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
