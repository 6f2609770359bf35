//! Chooses the subjects to verify.

use rustc_hash::FxHashSet;
use vera_diagnostics::{Report, qualified_name};
use vera_hir::Module;
use vera_verify::{Db, Subject};

use super::{imports, unaffected};
use crate::database::Database;

/// What is verified.
pub enum Scope<'a> {
    /// The function of this name, without its helpers.
    Function(&'a str),
    /// The function of this name, and its helpers.
    FunctionAndHelpers(&'a str),
    /// The file's own subjects.
    File,
    /// Those, and for their errors the imports that are not yet in the set, which they join.
    Program(&'a mut FxHashSet<Module>),
}

/// One subject to verify.
#[derive(Clone, Copy)]
pub(super) enum SubjectTask {
    /// One of the file's, whose whole result is wanted.
    Own(Subject),
    /// One of an import's, of which only the errors are wanted.
    Imported(Subject),
}

/// What there is to verify in `scope`, given the checker's report. The file's own subjects come
/// first, so that they are proved first.
pub(super) fn tasks(
    db: &Database,
    module: Module,
    checked: &Report,
    scope: Scope<'_>,
) -> Vec<SubjectTask> {
    let mut own = if checked.is_ok() {
        vera_verify::subjects(db, module).clone()
    } else {
        unaffected::subjects(db, module, checked)
    };
    let mut imported = Vec::new();
    match scope {
        Scope::Function(name) => own.retain(|subject| {
            let function = subject.function(db).filter(|function| function.module(db) == module);
            function.is_some_and(|function| qualified_name(db, function) == name)
        }),
        Scope::FunctionAndHelpers(name) => own.retain(|&subject| is_within(db, subject, name)),
        Scope::File => {}
        // With no unaffected subject, the errors may be in an import, which cannot then be
        // verified.
        Scope::Program(_) if !checked.is_ok() && own.is_empty() => {}
        Scope::Program(verified) => {
            let modules = imports::unseen_imports(db, module, verified);
            let mut all: FxHashSet<Subject> = own.iter().copied().collect();
            for subject in modules.into_iter().flat_map(|it| vera_verify::own_subjects(db, it)) {
                let is_new = all.insert(subject);
                if is_new {
                    imported.push(subject);
                }
            }
            // Beside an error the other proofs go on: most errors last for a few keystrokes.
            if checked.is_ok() {
                db.proofs.keep_only(module.file(db), &all);
            }
        }
    }
    own.into_iter()
        .map(SubjectTask::Own)
        .chain(imported.into_iter().map(SubjectTask::Imported))
        .collect()
}

/// The subjects of `module`. With `only`, just those of the function of that name and its helpers.
pub fn chosen_subjects(db: &dyn Db, module: Module, only: Option<&str>) -> Vec<Subject> {
    let mut subjects = vera_verify::subjects(db, module).clone();
    subjects.retain(|&subject| only.is_none_or(|name| is_within(db, subject, name)));
    subjects
}

fn is_within(db: &dyn Db, subject: Subject, name: &str) -> bool {
    let mut outwards = std::iter::successors(subject.function(db), |function| function.parent(db));
    outwards.any(|function| qualified_name(db, function) == name)
}
