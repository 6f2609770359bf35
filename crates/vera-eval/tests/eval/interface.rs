//! Calling a function from outside: what is rejected, what is traced, and what is bounded.

use vera_eval::{
    Check, EvalOptions, Evaluation, Evaluator, Invocation, Limits, Rejection, Resource,
    SimulatedWorld, Stop, TraceEvent, Value,
};
use vera_fixture::Fixture;
use vera_hir::{DataId, Name};
use vera_types::{Ty, prelude_tag};

const PROGRAM: &str = "
private data Even invariant(match @Even.0 { Even(@Int) -> @Int.0 % 2 == 0 }) { Even(Int) }
type ToNat = fn(Int -> Nat) effects(pure);

private fn pick(@Option<Even>, @Int -> @Int) requires(@Int.0 != 0) ensures(true) effects(pure) {
  assume(@Int.0 < 100);
  let @Nat = count(1);
  if @Int.0 > 0 then { match @Option<Even>.0 { None -> 0, Some(_) -> 1 } } else { 2 }
}
private fn count(@Nat -> @Nat) requires(true) ensures(true) decreases(@Nat.0) effects(pure) {
  if @Nat.0 == 0 then { 0 } else { count(@Nat.0 - 1) }
}
private fn down(@Int -> @Int) requires(@Int.0 > 0) ensures(true) effects(<Diverge>) {
  down(@Int.0 - 1)
}
private forall<T> fn swap(@T -> @T) requires(true) ensures(true) effects(<State<T>>) {
  let @T = get(());
  put(@T.1);
  @T.0
}
private fn twice(@ToNat -> @Int) requires(true) ensures(true) effects(pure) {
  apply_fn(@ToNat.0, 1) * 10 + apply_fn(@ToNat.0, 2)
}
";

fn fixture() -> Fixture {
    let db = Fixture::new(PROGRAM);
    assert_eq!(vera_types::errors(&db, db.main()), &[]);
    db
}

fn call(db: &Fixture, name: &str, args: impl Into<Vec<Value>>) -> Invocation {
    Invocation::new(db.function(name), args.into())
}

fn run(db: &Fixture, call: &Invocation, options: EvalOptions<'_>) -> Evaluation {
    Evaluator::new(db).call(call, &options, &mut SimulatedWorld::new(0))
}

/// `Even(value)`, whether or not that keeps the invariant.
fn even(db: &Fixture, value: i64) -> Value {
    Value::data(db, db.data("Even"), 0, [Value::Int(value)]).unwrap()
}

fn some_even(db: &Fixture, value: i64) -> Value {
    let option = DataId::new(db, None, Name::new("Option"));
    Value::data(db, option, prelude_tag("Some"), [even(db, value)]).unwrap()
}

#[test]
fn bad_inputs_are_rejected_and_are_no_failures() {
    let db = &fixture();
    let pick = |first, second, check_assumptions| {
        let options = EvalOptions { check_assumptions, ..EvalOptions::default() };
        run(db, &call(db, "pick", [first, Value::Int(second)]), options).result
    };
    assert_eq!(pick(some_even(db, 2), 100, false).unwrap(), Value::Int(1));
    let assumed = pick(some_even(db, 2), 100, true);
    assert!(matches!(assumed, Err(Stop::Rejected(Rejection::Assumption(_)))));
    let required = pick(some_even(db, 2), 0, false);
    assert!(matches!(required, Err(Stop::Rejected(Rejection::Precondition(_)))));
    for bad in [some_even(db, 1), Value::Int(1)] {
        assert!(matches!(pick(bad, 1, false), Err(Stop::Rejected(Rejection::Argument(0)))));
    }
    let too_few = run(db, &call(db, "pick", []), EvalOptions::default()).result;
    assert!(matches!(too_few, Err(Stop::Rejected(Rejection::Arity))));
}

#[test]
fn a_precondition_that_the_program_breaks_fails_at_the_call() {
    let db = &fixture();
    let result = run(db, &call(db, "down", [Value::Int(3)]), EvalOptions::default()).result;
    let Err(Stop::Failed(failure)) = result else { panic!("{result:?}") };
    assert_eq!(failure.check, Check::CallPre);
    assert_eq!(db.text_at(failure.site), "down(@Int.0 - 1)");
    assert_eq!(db.text_at(failure.clause.unwrap()), "requires(@Int.0 > 0)");
}

#[test]
fn an_invariant_is_run_on_a_value_whose_fields_have_their_types() {
    let db = &fixture();
    let holds = |value: Value| {
        Evaluator::new(db).invariant(db.data("Even"), &[], &value, &EvalOptions::default()).result
    };
    assert_eq!(holds(even(db, 2)).unwrap(), Value::Bool(true));
    assert_eq!(holds(even(db, 3)).unwrap(), Value::Bool(false));
    let ill_typed = Value::data(db, db.data("Even"), 0, [Value::Bool(true)]).unwrap();
    assert!(matches!(holds(ill_typed), Err(Stop::Rejected(Rejection::Argument(0)))));
}

#[test]
fn a_trace_follows_only_the_function_that_was_called() {
    let db = &fixture();
    let call = call(db, "pick", [some_even(db, 2), Value::Int(1)]);
    let events = |trace| -> Vec<TraceEvent> {
        let steps = run(db, &call, EvalOptions { trace, ..EvalOptions::default() }).trace;
        steps.into_iter().map(|step| step.event).collect()
    };
    let expected = "[Called(0), Bound(0), Branch(true), Arm(1), Result(1)]";
    assert_eq!(format!("{:?}", events(9)), expected);
    assert_eq!(events(2).len(), 2);
}

#[test]
fn a_loop_takes_fuel_and_no_stack_and_can_be_cancelled() {
    let db = &fixture();
    let limits = Limits { stack_bytes: 1024, ..Limits::TRIAL };
    let count = |steps, cancelled| {
        let options = EvalOptions { limits, cancelled, ..EvalOptions::default() };
        run(db, &call(db, "count", [Value::Int(steps)]), options).result
    };
    assert_eq!(count(100_000, None).unwrap(), Value::Int(0));
    assert!(matches!(count(i64::MAX, None), Err(Stop::Exhausted(Resource::Fuel))));
    assert!(matches!(count(100_000, Some(&|| true)), Err(Stop::Cancelled)));
}

#[test]
fn cells_and_type_arguments_come_from_outside() {
    let db = &fixture();
    let swap = |cells| {
        let call = call(db, "swap", [Value::Int(2)]);
        run(db, &Invocation { type_args: vec![Ty::Nat], cells, ..call }, EvalOptions::default())
    };
    let cell = |value| vec![(Ty::Nat, Value::Int(value))];
    assert_eq!(swap(cell(1)).result.unwrap(), Value::Int(1));
    assert_eq!(swap(cell(1)).cells, cell(2));
    assert_eq!(swap(Vec::new()).result.unwrap(), Value::Int(0));
    assert!(matches!(swap(cell(-1)).result, Err(Stop::Rejected(Rejection::Cell(0)))));
}

#[test]
fn a_table_serves_as_a_function_if_all_its_results_have_the_result_type() {
    let db = &fixture();
    let twice = |otherwise| {
        let cases = vec![(vec![Value::Int(1)], Value::Int(4))];
        let function = Value::function_table(cases, Value::Int(otherwise));
        run(db, &call(db, "twice", [function]), EvalOptions::default()).result
    };
    assert_eq!(twice(2).unwrap(), Value::Int(42));
    assert!(matches!(twice(-2), Err(Stop::Rejected(Rejection::Argument(0)))));
}

#[test]
fn a_value_a_million_deep_is_printed_compared_and_dropped() {
    let nest =
        |inner, depth| if depth % 2 == 0 { Value::array([inner]) } else { Value::tuple([inner]) };
    let deep = (0..1_000_000).fold(Value::Unit, nest);
    assert!(deep == deep.clone() && deep.to_string().len() == 4_500_002);
}
