//! Verifies a program in short rounds, and holds no database handle between them.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use vera_hir::Module;
use vera_smt::{Background, Batch, Ticket};
use vera_verify::{Db as _, Subject};

use super::intact;
use crate::db::Database;
use crate::threads::parallel_map;
use crate::verify::{imports, qualified_name};
use crate::{Cancelled, Diagnostic, Report, Snapshot, check};

/// No subject is begun after a round has lasted this long.
const ROUND: Duration = Duration::from_millis(100);
/// A result that comes sooner is preceded by no partial one.
const FIRST_PROGRESS: Duration = Duration::from_millis(150);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(400);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// What is verified.
pub(super) enum Scope<'a> {
    /// The function of this name, without its helpers.
    Function(&'a str),
    /// The file's own subjects.
    File,
    /// Those, and for their errors the imports that are not yet in the set, which they join.
    Program(&'a mut FxHashSet<Module>),
}

pub(super) struct Rounds<'a, T> {
    pub(super) checked: Report,
    snapshot: &'a Snapshot,
    gather: fn(&Database, Module, Subject) -> T,
    /// `None` if the file cannot be read.
    program: Option<Program>,
    /// The file's own come first, so that they are proved first.
    tasks: Vec<(Task, State<T>)>,
    /// Errors that belong to no subject's result.
    faults: Vec<Diagnostic>,
}

struct Program {
    module: Module,
    background: Arc<Background>,
    batch: Batch,
}

#[derive(Clone, Copy)]
enum Task {
    Own(Subject),
    Imported(Subject),
}

enum State<T> {
    Untried,
    Waiting(Ticket),
    Found(T),
    /// The errors of an imported subject, or a bug in verifying any subject.
    Errors(Vec<Diagnostic>),
}

impl<'a, T: Send> Rounds<'a, T> {
    /// Checks the program, and proves nothing yet.
    pub(super) fn new(
        snapshot: &'a Snapshot,
        path: &Path,
        scope: Scope<'_>,
        gather: fn(&Database, Module, Subject) -> T,
    ) -> Result<Self, Cancelled> {
        let (mut program, mut tasks) = (None, Vec::new());
        let checked = snapshot.report(path, |db, module| {
            if let Some(report) = crate::entail::verify(db, module.file(db)) {
                return report;
            }
            db.prover().expect_problems();
            let checked = Report::checked(check::diagnostics(db, module));
            tasks = plan(db, module, &checked, scope);
            let background = Arc::clone(&db.detached.background);
            program = Some(Program { module, batch: background.new_batch(), background });
            checked
        })?;
        let tasks = tasks.into_iter().map(|task| (task, State::Untried)).collect();
        Ok(Self { checked, snapshot, gather, program, tasks, faults: Vec::new() })
    }

    /// Runs until every subject has its result.
    pub(super) fn finish(
        &mut self,
        interrupted: &dyn Fn() -> bool,
        mut progress: impl FnMut(&Self),
    ) -> Result<(), Cancelled> {
        let mut next_progress = Instant::now() + FIRST_PROGRESS;
        let mut reported = None;
        loop {
            self.round()?;
            let (pending, Some(program)) = (self.pending(), &self.program) else { return Ok(()) };
            if pending == 0 {
                return Ok(());
            }
            if reported != Some(pending) && Instant::now() >= next_progress {
                progress(self);
                (reported, next_progress) = (Some(pending), Instant::now() + PROGRESS_INTERVAL);
            }
            let any_ready = || self.tasks.iter().any(|(_, state)| state.is_ready());
            program.background.wait(POLL_INTERVAL, any_ready);
            if interrupted() || self.snapshot.is_cancelled() {
                return Err(Cancelled);
            }
        }
    }

    pub(super) fn pending(&self) -> usize {
        let states = self.tasks.iter().map(|(_, state)| state);
        states.filter(|state| matches!(state, State::Untried | State::Waiting(_))).count()
    }

    pub(super) fn found(&self) -> impl Iterator<Item = &T> {
        self.tasks.iter().filter_map(|(_, state)| match state {
            State::Found(found) => Some(found),
            State::Untried | State::Waiting(_) | State::Errors(_) => None,
        })
    }

    pub(super) fn diagnostics(&self, of: fn(&T) -> &Vec<Diagnostic>) -> Vec<Diagnostic> {
        let found = self.tasks.iter().flat_map(|(_, state)| match state {
            State::Found(found) => of(found).as_slice(),
            State::Errors(errors) => errors,
            State::Untried | State::Waiting(_) => &[],
        });
        self.checked.diagnostics.iter().chain(found).chain(&self.faults).cloned().collect()
    }

    /// Tries each subject that is not waiting for a proof, for as long as a round lasts.
    pub(super) fn round(&mut self) -> Result<(), Cancelled> {
        let Some(&Program { module, batch, .. }) = self.program.as_ref() else { return Ok(()) };
        let ready: Vec<_> = self.tasks.iter_mut().filter(|(_, state)| state.is_ready()).collect();
        if ready.is_empty() {
            return Ok(());
        }
        let tasks: Vec<Task> = ready.iter().map(|(task, _)| *task).collect();
        let (gather, end) = (self.gather, Instant::now() + ROUND);
        let outcome = self.snapshot.run(|db| {
            let mut db = db.clone();
            db.detached.batch = Some(batch);
            let results = parallel_map(&db, &tasks, |db, &task| {
                let (Task::Own(subject) | Task::Imported(subject)) = task;
                let work = || match task {
                    Task::Own(_) => State::Found(gather(db, module, subject)),
                    Task::Imported(_) => State::Errors(imports::errors(db, module, subject)),
                };
                (Instant::now() < end).then(|| db.detached.attempt(module.file(db), subject, work))
            });
            (results, db.ledger.take_disputes(&db))
        })?;
        let (results, disputes) = outcome.unwrap_or_else(|panic| {
            (tasks.iter().map(|_| Err(panic.clone())).collect(), Vec::new())
        });
        self.faults.extend(disputes);
        for ((_, state), result) in ready.into_iter().zip(results) {
            match result {
                Ok(None) => {}
                Ok(Some(Ok(done))) => *state = done,
                Ok(Some(Err(ticket))) => *state = State::Waiting(ticket),
                Err(panic) => *state = State::Errors(vec![Diagnostic::internal(&panic)]),
            }
        }
        Ok(())
    }
}

/// What there is to verify in `scope`, given the checker's report.
fn plan(db: &Database, module: Module, checked: &Report, scope: Scope<'_>) -> Vec<Task> {
    let mut own = match checked.is_ok() {
        true => vera_verify::subjects(db, module).clone(),
        false => intact::subjects(db, module, checked),
    };
    let mut imported = Vec::new();
    match scope {
        Scope::Function(name) => own.retain(|subject| {
            let function = subject.function(db).filter(|function| function.module(db) == module);
            function.is_some_and(|function| qualified_name(db, function) == name)
        }),
        Scope::File => {}
        // An intact subject shows that every error is in the file itself.
        Scope::Program(_) if !checked.is_ok() && own.is_empty() => {}
        Scope::Program(verified) => {
            let modules = imports::unseen_imports(db, module, verified);
            let mut all: FxHashSet<Subject> = own.iter().copied().collect();
            for subject in modules.into_iter().flat_map(|it| vera_verify::own_subjects(db, it)) {
                if all.insert(subject) {
                    imported.push(subject);
                }
            }
            // Beside an error the other proofs go on: most errors last for a few keystrokes.
            if checked.is_ok() {
                db.detached.keep_only(module.file(db), &all);
            }
        }
    }
    own.into_iter().map(Task::Own).chain(imported.into_iter().map(Task::Imported)).collect()
}

impl<T> State<T> {
    fn is_ready(&self) -> bool {
        match self {
            Self::Untried => true,
            Self::Waiting(ticket) => ticket.result().is_some(),
            Self::Found(_) | Self::Errors(_) => false,
        }
    }
}
