//! The state of one verification, and the round that advances it.

use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use vera_diagnostics::verify::locate_report;
use vera_diagnostics::{Diagnostic, Obligation, Policy, Report};
use vera_hir::Module;
use vera_smt::Ticket;
use vera_verify::{Subject, own_subjects};

use super::imports;
use super::scope::{self, Chosen, Scope};
use crate::database::Database;
use crate::results::batches::Request;
use crate::results::{self, Recording, Role};
use crate::threads::{Panic, parallel_map};

/// No subject is begun after a round has lasted this long.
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
    /// The file's own subjects come first, so that they are proved first.
    tasks: Vec<(Task, TaskState<T>)>,
    /// Imports that are so many that they are analysed in batches, once the file has had its turn.
    deferred: Option<DeferredImports>,
    /// The imports whose subjects are tasks, because they have no record.
    unrecorded: Vec<Module>,
    /// Whether the proofs of subjects that the program no longer has are stopped.
    stops_other_proofs: bool,
}

struct DeferredImports {
    modules: Vec<Module>,
    /// How many subjects those without a record have.
    subjects: usize,
}

#[derive(Clone, Copy)]
enum Task {
    /// A subject of the file, whose whole result is wanted.
    Own(Subject),
    /// A subject of an import, of which only the errors are wanted.
    Imported(Subject),
    /// Stands for errors that an import's record holds.
    Recalled,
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
        let Chosen { own, imports } = scope::choose(db, module, checked, scope);
        let mut driver = Self {
            module,
            gather,
            tasks: own.into_iter().map(|it| (Task::Own(it), TaskState::Untried)).collect(),
            deferred: None,
            unrecorded: Vec::new(),
            // Beside an error the other proofs go on: most errors last for a few keystrokes.
            stops_other_proofs: checked.is_ok(),
        };
        let Some(modules) = imports else { return driver };
        match Request::to_verify(&modules, &Policy::default()).plan(db) {
            Some(plan) => {
                let checked = plan.modules().map(|it| results::checked(db, it, Recording::Always));
                let subjects = checked.map(|it| it.subject_count().unwrap_or(1)).sum::<usize>();
                driver.deferred = Some(DeferredImports { modules, subjects: subjects.max(1) });
            }
            None => driver.add_imports(db, &modules),
        }
        driver
    }

    /// Whether there are deferred imports, and each of the file's own subjects has been tried.
    pub(super) fn is_ready_for_batches(&self) -> bool {
        self.deferred.is_some() && !self.is_ready()
    }

    /// Analyses the deferred imports. Any that has a slow proof becomes tasks.
    pub(super) fn run_batches(&mut self, db: &Database) {
        let Some(DeferredImports { modules, .. }) = self.deferred.take() else { return };
        Request::to_verify(&modules, &Policy::default()).run(db);
        self.add_imports(db, &modules);
    }

    pub(super) fn has_unrecorded_imports(&self) -> bool {
        !self.unrecorded.is_empty()
    }

    /// Once every task is done, lets later analyses skip the imports that were verified here.
    pub(super) fn record_imports(&mut self, db: &Database) {
        let modules = self.unrecorded.drain(..).map(|module| (module, Recording::Always));
        results::verified(db, &Vec::from_iter(modules), &Policy::default());
    }

    fn add_imports(&mut self, db: &Database, modules: &[Module]) {
        // An imported generic function may be a subject of the file too.
        let mut listed: FxHashSet<Subject> = self.subjects().collect();
        let mut add_subject = |tasks: &mut Vec<_>, subject: Subject| {
            let is_new = listed.insert(subject);
            if is_new {
                tasks.push((Task::Imported(subject), TaskState::Untried));
            }
        };
        for &module in modules {
            let Some(record) = results::recall_verified(db, module, &Policy::default()) else {
                own_subjects(db, module)
                    .into_iter()
                    .for_each(|it| add_subject(&mut self.tasks, it));
                if db.records(module, Recording::Always) {
                    self.unrecorded.push(module);
                }
                continue;
            };
            for subject in &record.result.subjects {
                let errors = subject.diagnostics.iter().filter(|found| found.is_error());
                match &subject.role {
                    Role::Own if errors.clone().next().is_some() => {
                        let errors = errors.map(|error| error.restore(db)).collect();
                        self.tasks.push((Task::Recalled, TaskState::Errors(errors)));
                    }
                    Role::OpenGeneric(name) => {
                        let generic = Subject::of_function(db, name.in_module(db, module));
                        add_subject(&mut self.tasks, generic);
                    }
                    Role::Own | Role::ProvedImport(_) | Role::OpenImport(_) => {}
                }
            }
        }
        if self.stops_other_proofs {
            db.proofs.keep_only(self.module.file(db), &listed);
        }
    }

    fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.tasks.iter().filter_map(|(task, _)| task.subject())
    }

    /// Tries each subject that is not waiting for a proof. `db` must not wait for slow proofs.
    pub(super) fn round(&mut self, db: &Database) {
        let (module, gather) = (self.module, self.gather);
        let ready: Vec<_> = self.tasks.iter_mut().filter(|(_, state)| state.is_ready()).collect();
        let tasks: Vec<Task> = ready.iter().map(|(task, _)| *task).collect();
        let _span = tracing::debug_span!("round", subjects = tasks.len()).entered();

        let deadline = Instant::now() + MAX_ROUND_TIME;
        let results = parallel_map(db, &tasks, |db, &task| {
            let subject = task.subject().filter(|_| Instant::now() < deadline)?;
            let verify = || match task {
                Task::Own(_) => TaskState::Found(gather(db, module, subject)),
                Task::Imported(_) | Task::Recalled => {
                    TaskState::Errors(imports::errors(db, module, subject))
                }
            };
            let attempt = db.proofs.attempt(module.file(db), subject, verify);
            Some(attempt.unwrap_or_else(TaskState::Waiting))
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
        let open = states.filter(|it| matches!(it, TaskState::Untried | TaskState::Waiting(_)));
        open.count() + self.deferred.as_ref().map_or(0, |deferred| deferred.subjects)
    }

    /// The results of the file's own subjects so far, in their order.
    pub(super) fn found(&self) -> impl Iterator<Item = &SubjectResult<T>> {
        self.tasks.iter().filter_map(|(_, state)| match state {
            TaskState::Found(found) => Some(found),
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

impl Task {
    fn subject(self) -> Option<Subject> {
        match self {
            Self::Own(subject) | Self::Imported(subject) => Some(subject),
            Self::Recalled => None,
        }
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
