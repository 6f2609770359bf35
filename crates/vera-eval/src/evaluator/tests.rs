//! An audit notices broken promises. The checker accepts no program that breaks one, so these
//! tests damage the code that was compiled for a sound program.

use std::sync::Arc;

use vera_fixture::Fixture;
use vera_types::{Effect, Ty};

use crate::program::{Op, Program, WindowOwner};

use crate::{EvalOptions, Evaluator, Invocation, SimulatedWorld, Stop, Unsupported, Value};

const PROGRAM: &str = r#"
effect Ask { op ask(Unit -> Int); }

private fn text(-> @Int) requires(true) ensures(true) effects(pure) {
  let @Option<Array<String>> = Some(["a"]);
  1
}
private fn roll(-> @Bool) requires(true) ensures(true) effects(<Random>) {
  Random.random_bool(())
}
private fn relay(-> @Bool) requires(true) ensures(true) effects(<Random>) {
  roll()
}
private fn ask(-> @Int) requires(true) ensures(true) effects(<Ask>) {
  Ask.ask(())
}
private fn answer(-> @Int) requires(true) ensures(true) effects(<Exn<Int>>) {
  handle[Ask] { ask(@Unit) -> { if false then { resume(1) } else { throw(7) } } } in { ask() }
}
private fn catch(-> @Int) requires(true) ensures(true) effects(pure) {
  handle[Exn<Int>] { throw(@Int) -> { @Int.0 } } in { answer() }
}
private fn apply(-> @Bool) requires(true) ensures(true) effects(<IO, Random>) {
  apply_fn(fn(@Unit -> @Bool) effects(<Random>) { Random.random_bool(()) }, ())
}
"#;

/// Runs a function, which must return, and then again after `damage`. Gives why that run stopped.
fn stop_after(
    evaluator: fn(&Fixture) -> Evaluator<'_>,
    name: &str,
    damage: impl FnOnce(&Fixture, &mut Program),
) -> Option<Unsupported> {
    let db = Fixture::new(PROGRAM);
    assert_eq!(vera_types::errors(&db, db.main()), &[]);
    let call = Invocation::new(db.function(name), Vec::new());
    let mut evaluator = evaluator(&db);
    let run = |evaluator: &mut Evaluator<'_>| {
        evaluator.call(&call, &EvalOptions::default(), &mut SimulatedWorld::new(0)).result
    };
    run(&mut evaluator).expect("the sound program returns");
    damage(&db, &mut evaluator.program);
    match run(&mut evaluator) {
        Ok(_) => None,
        Err(Stop::Unsupported(reason)) => Some(reason),
        Err(other) => panic!("{other:?}"),
    }
}

fn auditing(db: &Fixture) -> Evaluator<'_> {
    Evaluator::auditing(db)
}

fn replace_strings(_: &Fixture, program: &mut Program) {
    let strings = program.constants.iter_mut().filter(|it| matches!(it, Value::String(_)));
    strings.for_each(|constant| *constant = Value::Bool(true));
}

/// Empties the row of the code that is written in function `name`, wherever it has `count` effects.
fn purify(name: &str, count: usize) -> impl FnOnce(&Fixture, &mut Program) {
    move |db, program| {
        for (owner, site) in program.audit.iter_mut().flatten().zip(&program.sites) {
            let function = site.and_then(|site| site.part.function());
            if function.is_some_and(|function| function.name(db) == name)
                && matches!(owner, WindowOwner::Function(row) if row.effects.len() == count)
            {
                *owner = WindowOwner::Function(Arc::default());
            }
        }
    }
}

#[test]
fn a_value_of_another_type_is_noticed() {
    let stop = stop_after(auditing, "text", replace_strings);
    assert_eq!(stop, Some(Unsupported::WrongType(Ty::String)));
}

#[test]
fn a_part_of_another_type_is_noticed() {
    let stop = stop_after(auditing, "text", |db, program| {
        replace_strings(db, program);
        for (address, op) in (0..).zip(&mut program.ops) {
            if matches!(*op, Op::Audit { ty, .. } if *program.types.get(ty) == Ty::String) {
                *op = Op::Jump { target: address + 1 };
            }
        }
    });
    assert_eq!(stop, Some(Unsupported::WrongType(Ty::Array(Arc::new(Ty::String)))));
}

#[test]
fn an_effect_that_leaves_a_pure_function_is_noticed() {
    let random = Some(Unsupported::OutsideRow(Effect::Random));
    assert_eq!(stop_after(auditing, "relay", purify("roll", 1)), random);
    assert_eq!(stop_after(auditing, "relay", purify("relay", 1)), random);
    // Only the closure has a row of one effect.
    assert_eq!(stop_after(auditing, "apply", purify("apply", 1)), random);
}

#[test]
fn an_effect_of_a_clause_leaves_the_function_of_its_handler_and_not_the_handled_body() {
    let thrown = Some(Unsupported::OutsideRow(Effect::Exn(Ty::Int)));
    assert_eq!(stop_after(auditing, "catch", purify("answer", 1)), thrown);
    assert_eq!(stop_after(auditing, "catch", |_, _| {}), None);
}

#[test]
fn an_ordinary_run_has_no_audit() {
    let stop = stop_after(
        |db| Evaluator::new(db),
        "text",
        |db, program| {
            assert!(!program.ops.iter().any(|op| matches!(op, Op::Audit { .. })));
            replace_strings(db, program);
        },
    );
    assert_eq!(stop, None);
}
