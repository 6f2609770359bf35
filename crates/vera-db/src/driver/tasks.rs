//! The state of one verification, and the round that advances it.

use std::time::{Duration, Instant};

use vera_diagnostics::verify::locate_report;
use vera_diagnostics::{Diagnostic, Obligation, Report};
use vera_hir::Module;
use vera_smt::Ticket;
use vera_verify::Subject;

use super::imports;
use super::progress::map_subjects;
use super::scope::{self, Scope, SubjectTask};
use crate::database::Database;
use crate::threads::Panic;

/// In the background, no subject is begun after a round has lasted this long.
const MAX_ROUND_TIME: Duration = Duration::from_millis(100);

/// Verifies one of the file's own subjects, and gives what the caller wants to know of it.
pub type Gather<T> = fn(&Database, Module, Subject) -> SubjectResult<T>;

/// What was gathered from a subject, and its diagnostics.
pub type SubjectResult<T> = (T, Vec<Diagnostic>);

/// The [`Gather`] of a full report.
pub fn obligations(
    db: &Database,
    module: Module,
    subject: Subject,
) -> SubjectResult<Vec<Obligation>> {
    locate_report(db, module, subject)
}

/// The subjects of one program, and how far each has come. It holds no database handle.
pub(super) struct Driver<T> {
    module: Module,
    gather: Gather<T>,
    tasks: Vec<(SubjectTask, TaskState<T>)>,
}

enum TaskState<T> {
    Untried,
    /// Its query has unwound, and is run again when this proof ends.
    Waiting(Ticket),
    Found(SubjectResult<T>),
    /// The errors of an imported subject, or a bug in verifying any subject.
    Errors(Vec<Diagnostic>),
}

impl<T: Send> Driver<T> {
    /// Chooses the subjects, and proves nothing yet.
    pub(super) fn new(
        db: &Database,
        module: Module,
        checked: &Report,
        scope: Scope<'_>,
        gather: Gather<T>,
    ) -> Self {
        let tasks = scope::tasks(db, module, checked, scope).into_iter();
        Self { module, gather, tasks: tasks.map(|task| (task, TaskState::Untried)).collect() }
    }

    /// Tries each subject that is not waiting for a proof. If `db` waits for the solver, that
    /// finishes them all.
    pub(super) fn round(&mut self, db: &Database) {
        let (module, gather) = (self.module, self.gather);
        let ready: Vec<_> = self.tasks.iter_mut().filter(|(_, state)| state.is_ready()).collect();
        let tasks: Vec<SubjectTask> = ready.iter().map(|(task, _)| *task).collect();
        let _span = tracing::debug_span!("round", subjects = tasks.len()).entered();

        let deadline = Instant::now() + MAX_ROUND_TIME;
        let results = map_subjects(db, &tasks, |db, &task| {
            let (SubjectTask::Own(subject) | SubjectTask::Imported(subject)) = task;
            let verify = || match task {
                SubjectTask::Own(_) => TaskState::Found(gather(db, module, subject)),
                SubjectTask::Imported(_) => TaskState::Errors(imports::errors(db, module, subject)),
            };
            if db.proofs.batch.is_none() {
                return Some(verify());
            }
            if Instant::now() >= deadline {
                return None;
            }
            Some(
                db.proofs
                    .attempt(module.file(db), subject, verify)
                    .unwrap_or_else(TaskState::Waiting),
            )
        });
        for ((_, state), result) in ready.into_iter().zip(results) {
            match result {
                Ok(None) => {}
                Ok(Some(next)) => *state = next,
                Err(panic) => *state = TaskState::Errors(vec![panic.diagnostic()]),
            }
        }
    }

    /// Ends the subjects of a round that could not be run.
    pub(super) fn fail_round(&mut self, panic: &Panic) {
        for (_, state) in self.tasks.iter_mut().filter(|(_, state)| state.is_ready()) {
            *state = TaskState::Errors(vec![panic.diagnostic()]);
        }
    }

    /// Whether a round would have anything to do.
    pub(super) fn is_ready(&self) -> bool {
        self.tasks.iter().any(|(_, state)| state.is_ready())
    }

    /// How many subjects have no result yet.
    pub(super) fn pending(&self) -> usize {
        let states = self.tasks.iter().map(|(_, state)| state);
        states.filter(|state| matches!(state, TaskState::Untried | TaskState::Waiting(_))).count()
    }

    /// The results of the file's own subjects so far, in their order.
    pub(super) fn found(&self) -> impl Iterator<Item = &SubjectResult<T>> {
        self.tasks.iter().filter_map(|(_, state)| match state {
            TaskState::Found(found) => Some(found),
            TaskState::Untried | TaskState::Waiting(_) | TaskState::Errors(_) => None,
        })
    }

    /// What was gathered from each subject, without a copy.
    pub(super) fn into_gathered(self) -> impl Iterator<Item = T> {
        self.tasks.into_iter().filter_map(|(_, state)| match state {
            TaskState::Found((gathered, _)) => Some(gathered),
            TaskState::Untried | TaskState::Waiting(_) | TaskState::Errors(_) => None,
        })
    }

    /// The diagnostics of all subjects so far, in their order.
    pub(super) fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.tasks.iter().flat_map(|(_, state)| match state {
            TaskState::Found((_, diagnostics)) | TaskState::Errors(diagnostics) => {
                diagnostics.as_slice()
            }
            TaskState::Untried | TaskState::Waiting(_) => &[],
        })
    }
}

impl<T> TaskState<T> {
    fn is_ready(&self) -> bool {
        match self {
            Self::Untried => true,
            Self::Waiting(ticket) => ticket.result().is_some(),
            Self::Found(_) | Self::Errors(_) => false,
        }
    }
}
