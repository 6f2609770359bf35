//! A generic function is verified for every type, and what that leaves open at each instance.

use vera_fixture::{Fixture, function, function_with};
use vera_types::Ty;
use vera_verify::{CheckKind, DeferralReason, ProofStatus, Subject, instantiations, subjects};

use crate::support::Status::{Verified, Violated};
use crate::support::{program, status, verdict};

/// Its postcondition fails for a NaN, so it holds at some types and not at others.
fn identity() -> String {
    let head = "forall<T where Eq<T>> fn identity(@T -> @T)";
    function_with(head, "ensures(@T.result == @T.0)", "@T.0")
}

/// A function that calls `identity` on a value of the type `ty`.
fn user(name: &str, ty: &str) -> String {
    function(&format!("fn {name}(@{ty} -> @{ty})"), &format!("identity(@{ty}.0)"))
}

fn instances(db: &Fixture, function: &str) -> Vec<Vec<Ty>> {
    let found = instantiations(db, db.main(), db.function(function));
    found.iter().map(|type_args| type_args.to_vec()).collect()
}

#[test]
fn what_holds_for_every_type_needs_no_instance() {
    let returning = |body| {
        let head = "forall<T> fn f(@T -> @Int)";
        let db = program(&function_with(head, "ensures(@Int.result == 1)", body));
        status(&db, "f", CheckKind::Ensures)
    };
    assert_eq!(returning("1"), Verified);
    assert_eq!(returning("2"), Violated);
}

#[test]
fn what_is_open_for_every_type_stays_open_without_an_instance() {
    let db = program(&identity());
    let status = &verdict(&db, "identity", CheckKind::Ensures).status;
    assert_eq!(*status, ProofStatus::Deferred(DeferralReason::Generic));
}

#[test]
fn the_worst_instance_decides() {
    let at_int = identity() + &user("ints", "Int");
    assert_eq!(status(&program(&at_int), "identity", CheckKind::Ensures), Verified);

    let db = program(&(at_int + &user("floats", "Float64")));
    assert_eq!(instances(&db, "identity"), [[Ty::Int], [Ty::Float]]);
    assert_eq!(status(&db, "identity", CheckKind::Ensures), Violated);
}

#[test]
fn an_instance_is_passed_on_through_another_generic_function() {
    let relay = function("forall<U where Eq<U>> fn relay(@U -> @U)", "identity(@U.0)");
    assert!(instances(&program(&(identity() + &relay)), "identity").is_empty());

    let db = program(&(identity() + &relay + &function("fn f(-> @Bool)", "relay(true)")));
    assert_eq!(instances(&db, "identity"), [[Ty::Bool]]);
}

#[test]
fn an_imported_generic_function_is_a_subject_of_the_program_that_uses_it() {
    let mut db = Fixture::new(&format!("import lib; {}", user("f", "Int")));
    db.set("lib", &(identity() + &function("fn unused(-> @Int)", "1")));
    let expected = ["f", "lib::identity"].map(|name| Subject::of_function(&db, db.function(name)));
    assert_eq!(subjects(&db, db.main()), &expected);
    assert_eq!(status(&db, "lib::identity", CheckKind::Ensures), Verified);

    db.set("main", &format!("import lib; {}", user("f", "Float64")));
    assert_eq!(status(&db, "lib::identity", CheckKind::Ensures), Violated);
}
