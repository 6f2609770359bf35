//! Which overflows ghost code raises. An annotated program cannot say that one is not raised.

use vera_fixture::{Fixture, function_with};
use vera_verify::CheckKind;

use crate::support::{report, with_f};

/// `f` has `clause`, and `next` has `hint`.
fn program(hint: &str, clause: &str) -> Fixture {
    let body = format!("{hint}\n @Int.0 + 1");
    let next = function_with("fn next(@Int -> @Int)", "requires(true)", &body);
    with_f(&next, "@Int -> @Int", clause, "@Int.0")
}

fn overflows(db: &Fixture, function: &str) -> usize {
    let verdicts = report(db, function).verdicts.iter();
    verdicts.filter(|verdict| verdict.kind == CheckKind::IntOverflow).count()
}

#[test]
fn neither_a_ghost_function_nor_a_clause_that_calls_it_can_overflow() {
    let clause = "ensures(next(2 * @Int.0) == 2 * @Int.result + 1)";
    let ghost = program("--@ ghost", clause);
    assert_eq!((overflows(&ghost, "next"), overflows(&ghost, "f")), (0, 0));
    let ordinary = program("", clause);
    assert_eq!((overflows(&ordinary, "next"), overflows(&ordinary, "f")), (1, 3));
}

#[test]
fn removing_the_hint_reaches_the_caller() {
    let mut db = program("--@ ghost", "ensures(next(@Int.0) == @Int.result + 1)");
    assert_eq!(overflows(&db, "f"), 0);
    db.edit("main", "--@ ghost", "");
    assert_eq!(overflows(&db, "f"), 1);
}
