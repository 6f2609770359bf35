//! Records how far verification has come, which functions reached the solver, and which cached
//! entries turned out to be false.
//!
//! None of this is part of a query's result, so a warm report equals a cold one.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use vera_diagnostics::verify::{dispute, module_dispute};
use vera_diagnostics::{Diagnostic, qualified_name};
use vera_hir::{FunctionId, Module};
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
    /// Modules of a large project that were set to be analysed ahead of any file's report. Their
    /// functions are not counted above.
    pub modules_asked: u64,
    /// Those of them that are finished.
    pub modules_done: u64,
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
    disputed: Arc<Mutex<Vec<Disputed>>>,
}

/// What an audit found to be false.
enum Disputed {
    Outcome(Subject, Audit),
    Record(Module),
}

/// By names, since the databases of batches count here too.
#[derive(Default)]
struct Counts {
    files: FxHashMap<PathBuf, FileCounts>,
    queries: usize,
}

#[derive(Default)]
struct FileCounts {
    /// For each function that put a goal to the solver, whether any was solved anew.
    was_solved: FxHashMap<String, bool>,
    /// How many functions have goals, if the module's result came from the store.
    recalled: usize,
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

    /// The same for the modules of batches.
    pub(crate) fn advance_modules(&self, asked: usize, done: usize) {
        let mut progress = lock(&self.progress);
        progress.modules_asked += asked as u64;
        progress.modules_done += done as u64;
    }

    pub(crate) fn progress(&self) -> Progress {
        *lock(&self.progress)
    }

    /// Records what answering one problem of `subject` took. It counts towards `function`, if any.
    pub(crate) fn note(
        &self,
        db: &dyn Db,
        subject: Subject,
        function: Option<FunctionId>,
        work: Work,
    ) {
        if work.audit != Audit::Passed {
            lock(&self.disputed).push(Disputed::Outcome(subject, work.audit));
        }
        let named =
            function.map(|it| (it.module(db).file(db).path(db).clone(), qualified_name(db, it)));
        let mut counts = lock(&self.counts);
        counts.queries += work.solved;
        if let Some((path, name)) = named {
            let file = counts.files.entry(path).or_default();
            *file.was_solved.entry(name).or_default() |= work.solved > 0;
        }
    }

    /// Records that the store had the result of the file at `path`.
    pub(crate) fn note_recalled(&self, path: &Path, functions_with_goals: usize) {
        lock(&self.counts).files.entry(path.to_owned()).or_default().recalled =
            functions_with_goals;
    }

    pub(crate) fn dispute_record(&self, module: Module) {
        lock(&self.disputed).push(Disputed::Record(module));
    }

    pub(crate) fn take_stats(&self) -> SolverStats {
        let counts = std::mem::take(&mut *lock(&self.counts));
        let mut stats = SolverStats { solver_queries: counts.queries, ..SolverStats::default() };
        for file in counts.files.values() {
            let solved = file.was_solved.values().filter(|&&solved| solved).count();
            stats.functions_solved += solved;
            stats.functions_replayed += file.was_solved.len().max(file.recalled) - solved;
        }
        stats
    }

    /// One error for each function, type or module that had a false entry.
    pub(crate) fn take_disputes(&self, db: &dyn Db) -> Vec<Diagnostic> {
        let disputed = std::mem::take(&mut *lock(&self.disputed));
        let error = |disputed| match disputed {
            Disputed::Outcome(subject, audit) => dispute(db, subject, audit),
            Disputed::Record(module) => module_dispute(db, module),
        };
        let mut errors: Vec<_> = disputed.into_iter().map(error).collect();
        errors.sort_by_key(|error| error.location.as_ref().map(|at| (at.file.clone(), at.start)));
        errors.dedup();
        errors
    }
}
