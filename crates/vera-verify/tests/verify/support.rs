//! What these tests ask of the verifier.

use vera_fixture::{Fixture, function_with};
use vera_verify::{CheckKind, CheckVerdict, ProofStatus, Subject, SubjectReport};

/// A program that passes the checker.
pub(crate) fn program(text: &str) -> Fixture {
    let db = Fixture::new(text);
    assert_eq!(vera_types::errors(&db, db.main()), &[], "{text}");
    db
}

/// A program of `declarations` and a function `f`. `signature` is as in `@Int -> @Int`.
pub(crate) fn with_f(declarations: &str, signature: &str, clauses: &str, body: &str) -> Fixture {
    let f = function_with(&format!("fn f({signature})"), clauses, body);
    program(&format!("{declarations}\n{f}"))
}

pub(crate) fn report<'db>(db: &'db Fixture, function: &str) -> &'db SubjectReport {
    vera_verify::report(db, db.main(), Subject::of_function(db, db.function(function)))
}

/// The verdict on the function's one obligation of this kind.
pub(crate) fn verdict<'db>(db: &'db Fixture, function: &str, kind: CheckKind) -> &'db CheckVerdict {
    let verdicts = &report(db, function).verdicts;
    match Vec::from_iter(verdicts.iter().filter(|verdict| verdict.kind == kind))[..] {
        [only] => only,
        _ => panic!("not exactly one {kind:?} in {verdicts:#?}"),
    }
}

/// A [`ProofStatus`] without its details.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Verified,
    Vacuous,
    Deferred,
    Violated,
}

pub(crate) fn status(db: &Fixture, function: &str, kind: CheckKind) -> Status {
    match &verdict(db, function, kind).status {
        ProofStatus::Verified => Status::Verified,
        ProofStatus::Vacuous(_) => Status::Vacuous,
        ProofStatus::Deferred(_) => Status::Deferred,
        ProofStatus::Violated(_) => Status::Violated,
        other @ (ProofStatus::GaveUp(_) | ProofStatus::SolverFailed(_)) => panic!("{other:?}"),
    }
}
