//! Tells cheaply that a mutant changes no verdict on a function.
//!
//! Most of the time of a real run goes into counterexamples, and this check looks for none.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use salsa::{Database as _, Durability};
use vera_fixture::Fixture;
use vera_verify::{Subject, SubjectReport};

use super::switch::{self, Coverage};

pub(super) struct Precheck {
    db: Rc<RefCell<Fixture>>,
    subjects: Vec<Subject>,
    /// Without a mutant.
    reports: Option<Vec<SubjectReport>>,
    coverage: Coverage,
}

impl Precheck {
    /// For a function and its helpers, or else for the whole program.
    pub(super) fn new(db: &Rc<RefCell<Fixture>>, function: Option<&str>) -> Precheck {
        let subjects: Vec<Subject> = {
            let db = &*db.borrow();
            let is_within = |subject: &&Subject| {
                let mut outwards = std::iter::successors(subject.function(db), |it| it.parent(db));
                function.is_none_or(|name| outwards.any(|it| it.name(db).as_str() == name))
            };
            vera_verify::subjects(db, db.main()).iter().filter(is_within).copied().collect()
        };
        let (reports, coverage) = switch::unmutated(|| reports(&mut db.borrow_mut(), &subjects));
        Precheck { db: Rc::clone(db), subjects, reports, coverage }
    }

    /// Whether the mutant is reached here, and leaves every verdict as it was.
    pub(super) fn clears(&self, id: usize) -> bool {
        let run = || reports(&mut self.db.borrow_mut(), &self.subjects);
        self.coverage.reached.contains(&id)
            && switch::mutated(id, &self.coverage, run) == self.reports
    }
}

/// `None` after a panic.
fn reports(db: &mut Fixture, subjects: &[Subject]) -> Option<Vec<SubjectReport>> {
    // A new revision, in which the mutated queries run again.
    db.synthetic_write(Durability::LOW);
    let report = |&subject: &Subject| vera_verify::report(db, db.main(), subject).clone();
    catch_unwind(AssertUnwindSafe(|| subjects.iter().map(report).collect())).ok()
}
