//! Native code ends as the interpreter does, with the same output and the same backtrace.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use vera_eval::{EvalOptions, Evaluator, Invocation, Limits, Resource, SimulatedWorld, Stop};
use vera_fixture::Fixture;
use vera_jit::Jit;

const HOT: &str = "
private data List { Nil, Cons(Int, List) }
private data Wide { Wide(Int, Float64, Bool, String, List) }

private fn build(@Int, @List -> @List) requires(true) ensures(true) decreases(@Int.0) effects(pure)
{ if @Int.0 <= 0 then { @List.0 } else { build(@Int.0 - 1, Cons(@Int.0, @List.0)) } }
private fn sum(@List -> @Int) requires(true) ensures(true) decreases(@List.0) effects(pure)
{ match @List.0 { Nil -> 0, Cons(@Int, @List) -> @Int.0 + sum(@List.0) } }
private fn doubled(@Int -> @Int) requires(true) ensures(true) effects(<Diverge>)
{ 1 + doubled(@Int.0 * 2) }
private fn hoard(@List -> @Int) requires(true) ensures(true) effects(<Diverge>) { hoard(Cons(1, @List.0)) }
private fn spin(@Float64 -> @Int) requires(true) ensures(true) effects(<Diverge>) { spin(@Float64.0 + 1.0) }

public fn deep(-> @Int) requires(true) ensures(true) effects(pure) { sum(build(100000, Nil)) }
public fn overflows(-> @Int) requires(true) ensures(true) effects(<Diverge>) { doubled(1) }
public fn wide(-> @String) requires(true) ensures(true) effects(pure) {
  show(array_map(array_range(0, 3), fn(@Int -> @Wide) effects(pure) {
    Wide(@Int.0, int_to_float(@Int.0) / 2.0, @Int.0 > 1, \"n\\(@Int.0)\", build(@Int.0, Nil)) }))
}
public fn past_the_end(-> @Int) requires(true) ensures(true) effects(pure) {
  let @String = string_concat(string_repeat(\"ab\", 200), string_repeat(\"c\", 300));
  array_fold(array_range(0, 701), 0, fn(@Int, @Int -> @Int) effects(pure) {
    @Int.1 + string_char_code(@String.0, @Int.0) + string_length(@String.0) })
}
public fn fills_the_stack(-> @Int) requires(true) ensures(true) effects(<Diverge>) { doubled(0) }
public fn fills_the_heap(-> @Int) requires(true) ensures(true) effects(<Diverge>) { hoard(Nil) }
public fn never_ends(-> @Int) requires(true) ensures(true) effects(<Diverge>) { spin(0.0) }
";

/// Each public function makes its calls hot, and then gives them what inlined code cannot finish.
const INLINED: &str = "
type Step = fn(Int -> Int) effects(pure);
type Size = fn(Int -> Nat) effects(pure);
private data List { Nil, Cons(Int, List) }

private fn scale(@Int -> @Step) requires(true) ensures(true) effects(pure)
{ fn(@Int -> @Int) effects(pure) { @Int.0 * @Int.1 } }
private fn shift(@Int -> @Step) requires(true) ensures(true) effects(pure)
{ fn(@Int -> @Int) effects(pure) { @Int.0 + @Int.1 } }
private fn spell(@Int -> @Step) requires(true) ensures(true) effects(pure)
{ fn(@Int -> @Int) effects(pure) { string_length(show(@Int.0)) } }
private fn compose(@Step, @Step -> @Step) requires(true) ensures(true) effects(pure)
{ fn(@Int -> @Int) effects(pure) { apply_fn(@Step.0, apply_fn(@Step.1, @Int.0)) } }
private fn over(@Step -> @Array<Int>) requires(true) ensures(true) effects(pure)
{ array_map(array_range(0, 9), fn(@Int -> @Int) effects(pure) { apply_fn(@Step.0, @Int.0) }) }
private fn rest(@List -> @List) requires(true) ensures(true) effects(pure)
{ match @List.0 { Nil -> @List.0, Cons(@Int, @List) -> @List.0 } }
private fn second(@List -> @List) requires(true) ensures(true) effects(pure) { rest(rest(@List.0)) }
private fn below_eight(@Int -> @Float64) requires(@Int.0 < 8) ensures(true) effects(pure)
{ if @Int.0 > 3 then { 0.5 } else { int_to_float(@Int.0) } }
private fn sizes(@Size -> @Array<Nat>) requires(true) ensures(true) effects(pure)
{ array_map(array_range(0, 9), fn(@Int -> @Nat) effects(pure) { apply_fn(@Size.0, @Int.0) }) }

public fn closures_change(-> @String) requires(true) ensures(true) effects(pure) {
  let @Step = compose(scale(3), scale(5));
  show([over(@Step.0), over(compose(shift(1), scale(2))), over(compose(@Step.0, @Step.0)),
    over(spell(0)), over(shift(4)), over(@Step.0)])
}
public fn captures_few_or_many(-> @String) requires(true) ensures(true) effects(pure) {
  let @Int = 2;
  let @Float64 = 1.5;
  let @String = \"abc\";
  show([over(fn(@Int -> @Int) effects(pure) { @Int.0 * @Int.1 + string_length(@String.0) }),
    over(fn(@Int -> @Int) effects(pure) {
      if @Float64.0 > 1.0 then { @Int.0 * @Int.1 + string_length(@String.0) } else { 0 } })])
}
public fn overflows_deep_inside(-> @String) requires(true) ensures(true) effects(pure)
{ show([over(compose(scale(3), scale(5))), over(compose(scale(2), scale(1152921504606846976)))]) }
public fn borrowed_results_outlive_their_owners(-> @String) requires(true) ensures(true) effects(pure) {
  show(array_map(array_range(0, 600), fn(@Int -> @List) effects(pure) {
    second(Cons(0, Cons(1, if @Int.0 % 3 == 0 then { Nil } else { Cons(@Int.0, Nil) }))) }))
}
public fn breaks_a_precondition(-> @String) requires(true) ensures(true) effects(pure)
{ show(array_map(array_range(0, 9), fn(@Int -> @Float64) effects(pure) { below_eight(@Int.0) })) }
public fn a_number_was_where_the_closure_goes(-> @Int) requires(true) ensures(true) effects(pure) {
  let @Int = 12345;
  let @Step = fn(@Int -> @Int) effects(pure) { string_length(show(@Int.1 + @Int.0)) };
  array_fold(array_range(0, 9), 0, fn(@Int, @Int -> @Int) effects(pure) {
    @Int.1 + handle[Exn<Int>] { throw(@Int) -> 0 } in { apply_fn(@Step.0, @Int.0 + @Int.0 * 2) } })
}
public fn leaves_the_naturals(-> @String) requires(true) ensures(true) effects(pure)
{ show(sizes(fn(@Int -> @Nat) effects(pure) { 7 - @Int.0 })) }
public fn tuples_and_shared_buffers(-> @String) requires(true) ensures(true) effects(pure) {
  let @Array<Int> = array_filter(array_range(0, 900), fn(@Int -> @Bool) effects(pure) { @Int.0 % 3 > 0 });
  let @Array<Int> = array_append(@Array<Int>.0, 1);
  show(array_map([@Array<Int>.0, array_append(@Array<Int>.1, 2), @Array<Int>.1, @Array<Int>.0],
    fn(@Array<Int> -> @Tuple<Int, Array<Int>>) effects(pure) { Tuple(array_length(@Array<Int>.0), @Array<Int>.0) }))
}
";

/// Each public function takes a few megabytes at a time, and hundreds in all.
const FRUGAL: &str = "
type Count = fn(Unit -> Int) effects(pure);
private data Rose { Node(Array<Rose>), Keyed(Map<Int, Array<Rose>>), Leaf(String) }

private fn descend(@Int -> @Int) requires(true) ensures(true) decreases(@Int.0) effects(pure) {
  if @Int.0 <= 0 then { 0 } else {
    let @Int = array_length(array_range(0, 100000));
    let @Int = @Int.0 + 1;
    @Int.0 + descend(@Int.2 - 1)
  }
}
private fn leaves(@Int -> @Array<Rose>) requires(true) ensures(true) effects(pure) {
  array_append(array_map(array_range(0, @Int.0), fn(@Int -> @Rose) effects(pure) { Node([]) }),
    Leaf(string_repeat(\"x\", 1000000)))
}
private fn often(@Count -> @Int) requires(true) ensures(true) effects(pure) {
  array_fold(array_range(0, 200), 0, fn(@Int, @Int -> @Int) effects(pure) { @Int.1 + @Int.0 + apply_fn(@Count.0, ()) })
}

public fn overwritten_arrays(-> @Int) requires(true) ensures(true) effects(pure) { descend(100) }
public fn appends_itself(-> @Int) requires(true) ensures(true) effects(pure) {
  often(fn(@Unit -> @Int) effects(pure) {
    let @Array<Rose> = leaves(0);
    array_length(array_append(@Array<Rose>.0, Node(@Array<Rose>.0))) })
}
public fn joins_a_map_of_its_slice(-> @Int) requires(true) ensures(true) effects(pure) {
  often(fn(@Unit -> @Int) effects(pure) {
    let @Array<Rose> = leaves(50);
    array_length(array_concat(@Array<Rose>.0, [Keyed(map_insert(map_new(), 1, array_slice(@Array<Rose>.0, 0, 1)))])) })
}
public fn two_arrays_append_each_other(-> @Int) requires(true) ensures(true) effects(pure) {
  often(fn(@Unit -> @Int) effects(pure) {
    let @Array<Rose> = leaves(500);
    let @Array<Rose> = leaves(20);
    array_length(array_append(@Array<Rose>.1, Node(@Array<Rose>.0)))
      + array_length(array_append(@Array<Rose>.0, Node(@Array<Rose>.1))) })
}
public fn appends_a_closure_over_itself(-> @Int) requires(true) ensures(true) effects(pure) {
  often(fn(@Unit -> @Int) effects(pure) {
    let @Array<Rose> = leaves(0);
    let @Array<Count> = array_map(array_range(0, 9), fn(@Int -> @Count) effects(pure) {
      fn(@Unit -> @Int) effects(pure) { array_length(@Array<Rose>.0) } });
    array_length(array_append(@Array<Count>.0, fn(@Unit -> @Int) effects(pure) { array_length(@Array<Count>.0) })) })
}
";

fn native(db: &Fixture, threshold: u32) -> Evaluator<'_> {
    Evaluator::optimizing(db, Arc::default(), Some(Box::new(Jit::with_threshold(threshold))))
}

fn public_functions(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.strip_prefix("public fn ")?.split('(').next())
}

fn assert_tiers_agree(text: &str) {
    let db = Fixture::new(text);
    let limits = Limits { stack_bytes: 32 << 20, memory_bytes: 64 << 20, ..Limits::PROGRAM };
    let names = Vec::from_iter(public_functions(text).filter(|name| *name != "never_ends"));
    assert!(!names.is_empty());
    for name in names {
        let ending = |mut evaluator: Evaluator<'_>| {
            let (call, mut world) =
                (Invocation::new(db.function(name), vec![]), SimulatedWorld::new(0));
            let outcome = evaluator.call(
                &call,
                &EvalOptions { limits, ..EvalOptions::default() },
                &mut world,
            );
            // The tiers notice a limit at different steps.
            let backtrace =
                (!matches!(outcome.result, Err(Stop::Exhausted(_)))).then_some(outcome.backtrace);
            (format!("{:?}", outcome.result), backtrace, world.stdout)
        };
        let expected = ending(Evaluator::new(&db));
        for threshold in [0, 2] {
            assert_eq!(ending(native(&db, threshold)), expected, "{name} at {threshold}");
        }
    }
}

#[test]
fn hot_code_agrees_on_results_traps_and_limits() {
    let db = Fixture::new(HOT);
    assert_eq!(vera_types::errors(&db, db.main()), &[]);
    assert_tiers_agree(HOT);
}

#[test]
fn inlined_calls_agree_where_they_finish_and_where_they_give_up() {
    let db = Fixture::new(INLINED);
    assert_eq!(vera_types::errors(&db, db.main()), &[]);
    assert_tiers_agree(INLINED);
}

#[test]
fn division_by_a_constant_agrees_at_every_boundary() {
    let mut text = String::new();
    for divisor in
        [2, 3, 7, 8, 10, 641, 10007, 65521, 65535, 65537, 1 << 30, 1_000_000_007, i32::MAX.into()]
    {
        let last_multiple = i64::MAX / divisor * divisor;
        let last_direct = (1 << 48) / divisor * divisor;
        let near = [0, divisor, 1 << 32, last_direct, 1 << 48, last_multiple, i64::MAX]
            .map(|it| [it - 1, it]);
        let dividends = Vec::from_iter(near.as_flattened().iter().flat_map(|&it| [it, -it]));
        text += &format!(
            "public fn by_{divisor}(-> @String) requires(true) ensures(true) effects(pure) {{
               show(array_map(array_append({dividends:?}, -9223372036854775807 - 1),
                 fn(@Int -> @Array<Int>) effects(pure) {{ [@Int.0 / {divisor}, @Int.0 % {divisor}] }})) }}\n"
        );
    }
    let db = Fixture::new(&text);
    assert_eq!(vera_types::errors(&db, db.main()), &[]);
    assert_tiers_agree(&text);
}

#[test]
fn tests_that_ranges_spare_change_no_result_and_no_trap() {
    let expressions = [
        "@Int.0 % 7 % 7 + @Int.0 % 8 % 7 + @Int.0 % 7 / 7",
        "(@Int.0 % 7 + 6) / 3 + (@Int.0 % 7 + 5) % 2",
        "@Int.0 % 3 * 4611686018427387903",
        "@Int.0 % 3 * 4611686018427387904",
        "@Int.0 / 2 + @Int.0 / 2",
        "@Int.0 / 2 * 3",
        "@Int.0 + 1",
        "@Int.0 - 1",
        "@Int.0 - (@Int.0 % 2 + 1)",
        "@Int.0 / (@Int.0 % 3 + 3)",
        "@Int.0 % (@Int.0 % 3 + 2)",
        "either(@Int.0) % 5",
        "either(@Int.0) / 3",
    ];
    let mut text = "private fn either(@Int -> @Int) requires(true) ensures(true) effects(pure)
        { if @Int.0 > 5 then { 3 } else { if @Int.0 > 0 then { 4 } else { @Int.0 % 9 } } }\n"
        .to_owned();
    let edges = ["9223372036854775807", "-9223372036854775807 - 1", "-8", "-2", "2", "7"];
    for (number, expression) in expressions.iter().enumerate() {
        for (position, edge) in edges.iter().enumerate() {
            text += &format!(
                "public fn f{number}_{position}(-> @String) requires(true) ensures(true) effects(pure) {{
                   show(array_map([0, 1, 0, 1, {edge}], fn(@Int -> @Int) effects(pure) {{ {expression} }})) }}\n"
            );
        }
    }
    let db = Fixture::new(&text);
    assert_eq!(vera_types::errors(&db, db.main()), &[]);
    assert_tiers_agree(&text);
}

#[test]
fn dead_values_do_not_pile_up_in_either_tier() {
    let db = Fixture::new(FRUGAL);
    assert_eq!(vera_types::errors(&db, db.main()), &[]);
    let limits = Limits { memory_bytes: 64 << 20, ..Limits::PROGRAM };
    for name in public_functions(FRUGAL) {
        for mut evaluator in [Evaluator::new(&db), native(&db, 0)] {
            let call = Invocation::new(db.function(name), vec![]);
            let options = EvalOptions { limits, ..EvalOptions::default() };
            let result = evaluator.call(&call, &options, &mut SimulatedWorld::new(0)).result;
            assert!(result.is_ok(), "{name}: {result:?}");
        }
    }
}

#[test]
fn the_annotated_programs_agree() {
    for name in ["bindings", "builtins", "contracts", "ghost", "handlers", "identity", "operations"]
    {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data/run");
        assert_tiers_agree(
            &std::fs::read_to_string(folder.join(name).with_extension("vera")).unwrap(),
        );
    }
}

#[test]
fn a_native_loop_pays_fuel_and_can_be_cancelled() {
    let db = Fixture::new(HOT);
    let call = Invocation::new(db.function("never_ends"), vec![]);
    let run = |options| native(&db, 0).call(&call, &options, &mut SimulatedWorld::new(0)).result;
    let bounded = EvalOptions { limits: Limits::TRIAL, ..EvalOptions::default() };
    assert!(matches!(run(bounded), Err(Stop::Exhausted(Resource::Fuel))));

    let polls = Cell::new(0);
    let is_cancelled = || polls.replace(polls.get() + 1) > 3;
    let endless =
        EvalOptions { limits: Limits::PROGRAM, cancelled: Some(&is_cancelled), ..bounded };
    assert!(matches!(run(endless), Err(Stop::Cancelled)));
}
