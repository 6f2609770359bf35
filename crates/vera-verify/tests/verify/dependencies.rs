//! What a proof is recorded to have read.

use vera_fixture::Fixture;
use vera_verify::{CheckKind, Dependency, Subject};

use crate::support::Status::Verified;
use crate::support::{status, with_f};

const DECLARATIONS: &str = "
type Positive = { @Int | @Int.0 > 0 };
private data Even invariant(match @Even.0 { Even(@Int) -> @Int.0 % 2 == 0 }) { Even(Int) }
private fn inner(-> @Int) requires(true) effects(pure) { 1 }
private fn outer(-> @Int) requires(true) effects(pure) { inner() }
";

fn dependencies(db: &Fixture) -> Vec<Dependency> {
    vera_verify::dependencies(db, Subject::of_function(db, db.function("f")))
}

#[test]
fn a_call_in_a_body_reads_the_contract_alone() {
    let db = with_f(DECLARATIONS, "-> @Int", "ensures(@Int.result == 1)", "outer()");
    assert_eq!(dependencies(&db), [Dependency::Contract(db.function("outer"))]);
}

#[test]
fn a_call_in_a_contract_reads_the_definition_and_those_that_it_calls() {
    let db = with_f(DECLARATIONS, "-> @Int", "ensures(@Int.result == outer())", "1");
    for name in ["outer", "inner"] {
        assert!(dependencies(&db).contains(&Dependency::Definition(db.function(name))), "{name}");
    }
}

#[test]
fn a_hidden_definition_is_not_read() {
    let db =
        with_f(DECLARATIONS, "-> @Int", "ensures(@Int.result == outer())", "--@ hide outer\n 1");
    assert_eq!(dependencies(&db), [Dependency::Contract(db.function("outer"))]);
}

#[test]
fn the_types_of_the_parameters_are_read() {
    let body = "match @Even.0 { Even(@Int) -> @Int.0 / @Positive.0 }";
    let db = with_f(DECLARATIONS, "@Even, @Positive -> @Int", "requires(true)", body);
    let positive = vera_types::declarations(&db, db.main()).refinements[0];
    let (read, even) = (dependencies(&db), db.data("Even"));
    assert!(read.contains(&Dependency::Data(even)));
    assert!(read.contains(&Dependency::Invariant(even)));
    assert!(read.contains(&Dependency::Refinement(positive)));

    let db = with_f(DECLARATIONS, "@Int -> @Int", "requires(true)", "@Int.0");
    assert_eq!(dependencies(&db), []);
}

/// `count(n)` is `2 * n`. Only a run that goes to the bottom calls `start`.
const COUNT: &str = "
private fn start(-> @Int) requires(true) ensures(@Int.result == 0) effects(pure) { 0 }
private fn count(@Nat -> @Int) requires(true) decreases(@Nat.0) effects(pure) {
  if @Nat.0 == 0 then { start() } else { count(@Nat.0 - 1) + 2 }
}
";

#[test]
fn a_run_on_constants_reads_each_body_that_it_enters() {
    let mut db = with_f(COUNT, "-> @Int", "ensures(@Int.result == count(50))", "100");
    assert!(dependencies(&db).contains(&Dependency::Definition(db.function("start"))));
    assert_eq!(status(&db, "f", CheckKind::Ensures), Verified);
    db.edit("main", "{ 0 }", "{ 1 }");
    assert_ne!(status(&db, "f", CheckKind::Ensures), Verified);
}

#[test]
fn an_induction_reads_each_body_that_the_lemma_can_run() {
    let claim = "ensures(count(@Nat.0) == 2 * @Nat.0)";
    let mut db = with_f(COUNT, "@Nat -> @Unit", claim, "--@ hide start\n ()");
    assert!(dependencies(&db).contains(&Dependency::Definition(db.function("start"))));
    assert_eq!(status(&db, "f", CheckKind::Ensures), Verified);
    db.edit("main", "{ 0 }", "{ 1 }");
    assert_ne!(status(&db, "f", CheckKind::Ensures), Verified);
}

#[test]
fn a_run_that_proves_a_check_reads_the_bodies_that_it_enters() {
    let same = vera_fixture::function("forall<T> fn same(@T -> @T)", "@T.0");
    let reads_the_body = |signature, clause| {
        let db = with_f(&same, signature, clause, "same(3)");
        dependencies(&db).contains(&Dependency::Definition(db.function("same")))
    };
    assert!(reads_the_body("-> @Int", "ensures(@Int.result == 3)"));
    assert!(!reads_the_body("-> @Int", "ensures(true)"));
    assert!(!reads_the_body("@Bool -> @Int", "ensures(@Int.result == 3)"));
}
