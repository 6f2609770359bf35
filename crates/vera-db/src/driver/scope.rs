//! Chooses the subjects to verify.

use rustc_hash::FxHashSet;
use vera_diagnostics::{Report, qualified_name};
use vera_hir::Module;
use vera_verify::{Db, Subject};

use super::{imports, unaffected};
use crate::database::Database;
use crate::results::settled;

/// What is verified.
pub enum Scope<'a> {
    /// The function of this name, without its helpers.
    Function(&'a str),
    /// The file's own subjects.
    File,
    /// Those, and for their errors the imports.
    Program,
    /// The same, but only the imports that are not yet in the set, which they join.
    ProgramExcept(&'a mut FxHashSet<Module>),
}

/// What there is to verify.
pub(super) struct Chosen {
    /// The file's subjects, whose whole results are wanted.
    pub(super) own: Vec<Subject>,
    /// The imports that may have an error, in order. `None` if no import is looked at.
    pub(super) imports: Option<Vec<Module>>,
}

/// What there is to verify in `scope`, given the checker's report.
pub(super) fn choose(db: &Database, module: Module, checked: &Report, scope: Scope<'_>) -> Chosen {
    let mut own = if checked.is_ok() {
        vera_verify::subjects(db, module).clone()
    } else {
        unaffected::subjects(db, module, checked)
    };
    let imports = match scope {
        Scope::Function(name) => {
            own.retain(|subject| {
                let function = subject.function(db).filter(|it| it.module(db) == module);
                function.is_some_and(|function| qualified_name(db, function) == name)
            });
            None
        }
        Scope::File => None,
        // With no unaffected subject, the errors may be in an import, which cannot then be
        // verified.
        Scope::Program | Scope::ProgramExcept(_) if !checked.is_ok() && own.is_empty() => None,
        Scope::Program if db.trusts_imports() => Some(Vec::new()),
        Scope::Program => Some(match settled::imports_to_verify(db, module) {
            Some(unsettled) => unsettled.to_vec(),
            None => imports::unseen_imports(db, module, &mut FxHashSet::default()),
        }),
        Scope::ProgramExcept(verified) => Some(imports::unseen_imports(db, module, verified)),
    };
    Chosen { own, imports }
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
