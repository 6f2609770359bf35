//! What a subject's obligations are made from, as recorded while they were made.

use vera_hir::{DataId, FunctionId, RefinementId};
use vera_types::cycle;

use crate::encode::Purpose;
use crate::solve::{Task, obligations};
use crate::{Db, Subject, termination};

/// A declaration, or part of one, that an edit could change a proof through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dependency {
    /// The signature and clauses of a callee.
    Contract(FunctionId),
    /// The body of a specification function.
    Definition(FunctionId),
    /// The constructors of a type.
    Data(DataId),
    /// The invariant of a type.
    Invariant(DataId),
    /// The predicate of a refined type.
    Refinement(RefinementId),
}

/// In the order of first use, without the subject's own contract and body.
pub fn dependencies(db: &dyn Db, subject: Subject) -> Vec<Dependency> {
    let function = subject.function(db);
    let recursive = function.filter(|&function| !cycle(db, function).is_empty());
    let descent = recursive.map(|function| termination::task(db, function, true));
    let tasks = [Task::of(db, subject, Purpose::Checks)].into_iter().chain(descent);
    let mut seen = rustc_hash::FxHashSet::from_iter(function.map(Dependency::Contract));
    let read = tasks.flat_map(|task| &obligations(db, task).dependencies);
    read.copied().filter(|&dependency| seen.insert(dependency)).collect()
}
