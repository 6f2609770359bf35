//! What an edit makes the verifier encode and solve again.

use vera_fixture::{Executed, Fixture, function_with};
use vera_smt::Budget;
use vera_verify::{CheckKind, SubjectReport};

use crate::support::Status::{Verified, Violated};
use crate::support::{program, report, status};

/// `caller` calls `callee` in its body, and `user` names `limit` in its contract.
fn functions() -> [String; 4] {
    [
        function_with("fn callee(-> @Int)", "ensures(@Int.result > 0)", "5"),
        function_with("fn caller(-> @Int)", "ensures(@Int.result >= 1)", "callee()"),
        function_with("fn limit(-> @Int)", "requires(true)", "10"),
        function_with("fn user(-> @Int)", "ensures(@Int.result < limit())", "9"),
    ]
}

fn verify(db: &Fixture, functions: &[&str]) -> Executed {
    for function in functions {
        report(db, function);
    }
    db.take_executed()
}

fn verified() -> Fixture {
    let db = program(&functions().concat());
    let cold = verify(&db, &["callee", "caller", "limit", "user"]);
    assert!(cold.count("obligations") >= 4 && cold.count("solve") > 0, "{cold:?}");
    db
}

#[track_caller]
fn assert_untouched(db: &Fixture, functions: &[&str]) {
    let executed = verify(db, functions);
    assert_eq!((executed.count("obligations"), executed.count("solve")), (0, 0), "{executed:?}");
}

#[test]
fn moving_and_reformatting_encode_nothing() {
    let mut db = verified();
    let mut functions = functions();
    functions.reverse();
    db.set("main", &functions.concat().replace("callee() }", "(callee()) -- a note\n}"));
    assert_untouched(&db, &["callee", "caller", "limit", "user"]);
}

#[test]
fn a_body_edit_verifies_that_function_and_not_its_caller() {
    let mut db = verified();
    db.edit("main", "{ 5 }", "{ 0 }");
    assert_untouched(&db, &["caller", "limit", "user"]);
    assert_eq!(status(&db, "caller", CheckKind::Ensures), Verified);
    assert_eq!(status(&db, "callee", CheckKind::Ensures), Violated);
}

#[test]
fn a_contract_edit_reaches_the_caller() {
    let mut db = verified();
    db.edit("main", "@Int.result > 0", "@Int.result >= 0");
    assert_untouched(&db, &["limit", "user"]);
    assert_eq!(status(&db, "caller", CheckKind::Ensures), Violated);
}

#[test]
fn a_body_edit_reaches_the_proofs_that_read_the_definition() {
    let mut db = verified();
    assert_eq!(status(&db, "user", CheckKind::Ensures), Verified);
    db.edit("main", "{ 10 }", "{ 9 }");
    assert_untouched(&db, &["callee", "caller"]);
    assert_eq!(status(&db, "user", CheckKind::Ensures), Violated);
}

#[test]
fn an_edit_that_leaves_the_question_as_it_was_is_encoded_and_not_solved() {
    let mut db = verified();
    db.edit("main", "{ callee() }", "{ let @Int = callee(); @Int.0 }");
    let executed = verify(&db, &["caller"]);
    assert!(executed.count("obligations") > 0);
    assert_eq!(executed.count("solve"), 0, "{executed:?}");
}

#[test]
fn a_new_budget_solves_again_and_encodes_nothing() {
    let mut db = verified();
    db.set_budget(Budget::from_timeout_ms(Budget::default().timeout_ms() * 2));
    let executed = verify(&db, &["caller"]);
    assert!(executed.count("solve") > 0);
    assert_eq!(executed.count("obligations"), 0);
}

#[test]
fn undoing_an_edit_gives_the_first_report_again() {
    let mut db = verified();
    let first: SubjectReport = report(&db, "caller").clone();
    db.edit("main", "@Int.result > 0", "@Int.result >= 0");
    assert_ne!(*report(&db, "caller"), first);
    db.edit("main", "@Int.result >= 0", "@Int.result > 0");
    assert_eq!(*report(&db, "caller"), first);
}
