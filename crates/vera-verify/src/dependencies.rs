//! What a subject's obligations are made from, as recorded while they were made.

use indexmap::IndexSet;
use vera_types::cycle;

use crate::encode::{Purpose, Unfolding};
use crate::only_run::has_one_run;
use crate::solve::{Task, obligations, termination, totality};
use crate::subject_report::verdicts;
use crate::{Db, Dependency, Subject};

/// In the order of first use, without the subject's own contract and body.
pub fn dependencies(db: &dyn Db, subject: Subject) -> Vec<Dependency> {
    let function = subject.function(db);
    let recursive = function.filter(|&function| !cycle(db, function).is_empty());
    let descent =
        recursive.map(|function| termination::task(db, function, Unfolding::WithRecursive));
    let induction = totality::induction(db, subject);
    let tasks =
        [Task::of(db, subject, Purpose::Checks)].into_iter().chain(descent).chain(induction);
    let read = tasks.flat_map(|task| &obligations(db, task).dependencies);
    let mut distinct: IndexSet<Dependency> = read.copied().collect();
    if induction.is_some() {
        distinct.extend(totality::bodies_read(db, subject));
    }
    if function.is_some_and(|function| has_one_run(db, function)) {
        let run = &verdicts(db, subject).functions_run;
        distinct.extend(run.iter().copied().map(Dependency::Definition));
    }
    let own_contract = function.map(Dependency::Contract);
    distinct.into_iter().filter(|&dependency| Some(dependency) != own_contract).collect()
}
