//! The evaluator's own interface, which needs a database.

use std::path::Path;

use vera_eval::{
    Check, EvalOptions, Evaluation, Evaluator, Invocation, Limits, Rejection, Resource,
    SimulatedWorld, Stop, TraceEvent, Value,
};
use vera_hir::{DataId, Db, FunctionId, Module};
use vera_types::Ty;

use crate::{Change, Host};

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

struct Fixture<'db> {
    db: &'db dyn Db,
    module: Module,
}

impl Fixture<'_> {
    fn call(&self, name: &str, args: impl Into<Vec<Value>>) -> Invocation {
        Invocation::new(
            FunctionId::new(self.db, self.module, None, vera_hir::Name::new(name)),
            args.into(),
        )
    }

    fn run(&self, call: &Invocation, options: EvalOptions<'_>) -> Evaluation {
        Evaluator::new(self.db).call(call, &options, &mut SimulatedWorld::new(0))
    }

    fn some_even(&self, value: i64) -> Value {
        let data = |module, name| DataId::new(self.db, module, vera_hir::Name::new(name));
        let even = Value::data(self.db, data(Some(self.module), "Even"), 0, [Value::Int(value)]);
        Value::data(self.db, data(None, "Option"), 0, even).unwrap()
    }
}

fn with_fixture(test: impl FnOnce(&Fixture<'_>) + Send) {
    let (mut host, mut change) = (Host::new(crate::Options::default()), Change::new());
    change.set_text("a.vera", PROGRAM);
    host.apply(change);
    let snapshot = host.snapshot();
    assert_eq!(snapshot.check("a.vera").unwrap().errors().next(), None);
    let ran = snapshot
        .run(|db| test(&Fixture { db, module: db.entry_module(db.file(Path::new("a.vera"))) }));
    ran.unwrap().unwrap();
}

#[test]
fn bad_inputs_are_rejected_and_are_no_failures() {
    with_fixture(|it| {
        let run = |first, second, check_assumptions| {
            let options = EvalOptions { check_assumptions, ..EvalOptions::default() };
            it.run(&it.call("pick", [first, Value::Int(second)]), options).result
        };
        assert_eq!(run(it.some_even(2), 100, false).unwrap(), Value::Int(1));
        assert!(matches!(
            run(it.some_even(2), 100, true),
            Err(Stop::Rejected(Rejection::Assumption(_)))
        ));
        assert!(matches!(
            run(it.some_even(2), 0, false),
            Err(Stop::Rejected(Rejection::Precondition(_)))
        ));
        for bad in [it.some_even(1), Value::Int(1)] {
            assert!(matches!(run(bad, 1, false), Err(Stop::Rejected(Rejection::Argument(0)))));
        }
        let later = it.run(&it.call("down", [Value::Int(3)]), EvalOptions::default()).result;
        assert!(matches!(later, Err(Stop::Failed(failure)) if failure.check == Check::CallPre));
    });
}

#[test]
fn a_trace_follows_only_the_function_that_was_called() {
    with_fixture(|it| {
        let call = it.call("pick", [it.some_even(2), Value::Int(1)]);
        let events = |trace| -> Vec<TraceEvent> {
            let steps = it.run(&call, EvalOptions { trace, ..EvalOptions::default() }).trace;
            steps.into_iter().map(|step| step.event).collect()
        };
        assert_eq!(
            format!("{:?}", events(9)),
            "[Called(0), Bound(0), Branch(true), Arm(1), Result(1)]"
        );
        assert_eq!(events(2).len(), 2);
    });
}

#[test]
fn a_loop_takes_fuel_and_no_stack_and_can_be_cancelled() {
    with_fixture(|it| {
        let limits = Limits { stack_bytes: 1024, ..Limits::TRIAL };
        let run = |steps, cancelled| {
            it.run(
                &it.call("count", [Value::Int(steps)]),
                EvalOptions { limits, cancelled, ..EvalOptions::default() },
            )
            .result
        };
        assert_eq!(run(100_000, None).unwrap(), Value::Int(0));
        assert!(matches!(run(i64::MAX, None), Err(Stop::Exhausted(Resource::Fuel))));
        assert!(matches!(run(100_000, Some(&|| true)), Err(Stop::Cancelled)));
    });
}

#[test]
fn cells_type_arguments_and_stand_ins_come_from_outside() {
    with_fixture(|it| {
        let swap = |first| {
            let cells = vec![(Ty::Nat, Value::Int(first))];
            let call =
                Invocation { type_args: vec![Ty::Nat], cells, ..it.call("swap", [Value::Int(2)]) };
            it.run(&call, EvalOptions::default())
        };
        assert_eq!(swap(1).result.unwrap(), Value::Int(1));
        assert_eq!(swap(1).cells, [(Ty::Nat, Value::Int(2))]);
        assert!(matches!(swap(-1).result, Err(Stop::Rejected(Rejection::Cell(0)))));

        let twice = |otherwise| {
            let cases = vec![(vec![Value::Int(1)], Value::Int(4))];
            let function = Value::stand_in(cases, Value::Int(otherwise));
            it.run(&it.call("twice", [function]), EvalOptions::default()).result
        };
        assert_eq!(twice(2).unwrap(), Value::Int(42));
        assert!(matches!(twice(-2), Err(Stop::Rejected(Rejection::Argument(0)))));
    });
}

#[test]
fn a_value_a_million_deep_is_printed_compared_and_dropped() {
    let nest =
        |inner, depth| if depth % 2 == 0 { Value::array([inner]) } else { Value::tuple([inner]) };
    let deep = (0..1_000_000).fold(Value::Unit, nest);
    assert!(deep == deep.clone() && deep.to_string().len() == 4_500_002);
}
