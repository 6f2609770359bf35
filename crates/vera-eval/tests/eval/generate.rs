//! Drawn and shrunk values have their types, repeat for a seed, and end at the simplest value.

use vera_eval::{EvalOptions, Evaluator, Generator, Value, shrink};
use vera_fixture::{Fixture, function};
use vera_types::Ty;

const DECLARATIONS: &str = "
    private data List<T> { Cons(T, List<T>), Nil }
    private data Tree { Node(Tree, Array<Tree>, Tree), Leaf(Nat) }
    private data Endless { More(Endless) }
    private data Half { Impossible(Never), Possible(Bool, Bool) }
    type Step = fn(Int -> Option<Nat>) effects(pure);
    type Even = { @Int | @Int.0 % 2 == 0 };
";

/// Each type with its simplest value.
const TYPES: &[(&str, &str)] = &[
    ("Int", "0"),
    ("Nat", "0"),
    ("Byte", "0"),
    ("Bool", "false"),
    ("Float64", "0.0"),
    ("String", "\"\""),
    ("Decimal", "decimal_from_int(0)"),
    ("Array<Array<Nat>>", "[]"),
    ("Set<Byte>", "set_new()"),
    ("Map<String, Nat>", "map_new()"),
    ("Tuple<Nat, Bool>", "Tuple(0, false)"),
    ("List<Nat>", "Nil"),
    ("Tree", "Leaf(0)"),
    ("Half", "Possible(false, false)"),
    ("Json", "JNull"),
    ("Step", "<function: _ -> None>"),
];

/// A database that declares the types above, and the type that is `written` in it.
fn typed(written: &str) -> (Fixture, Ty) {
    let function = function(&format!("fn f(@{written} -> @Int)"), "0");
    let db = Fixture::new(&format!("{DECLARATIONS} {function}"));
    let ty = vera_types::signature(&db, db.function("f")).as_ref().unwrap().params[0].clone();
    (db, ty)
}

fn drawn(generator: &mut Generator<'_>, ty: &Ty) -> Vec<Value> {
    (0..40).map(|size| generator.value(ty, size).unwrap()).collect()
}

#[test]
fn values_have_their_type_and_start_from_the_simplest() {
    for &(written, simplest) in TYPES {
        let (db, ty) = typed(written);
        let mut evaluator = Evaluator::new(&db);
        let values = drawn(&mut Generator::new(&db, 1), &ty);
        assert_eq!(values[0].to_string(), simplest);
        assert!(values.iter().any(|value| value.to_string() != simplest), "{written}");
        for value in values {
            assert!(evaluator.has_type(&value, &ty, &EvalOptions::default()).unwrap(), "{value}");
        }
    }
}

#[test]
fn the_seed_decides_the_values() {
    let (db, ty) = typed("Map<String, List<Float64>>");
    let values = |seed| drawn(&mut Generator::new(&db, seed), &ty);
    assert_eq!(values(1), values(1));
    assert_ne!(values(1), values(2));
}

#[test]
fn a_type_with_no_value_gives_none_and_its_containers_are_empty() {
    let draw = |written, size| {
        let (db, ty) = typed(written);
        Generator::new(&db, 1).value(&ty, size)
    };
    for size in [0, 30] {
        for written in ["Never", "Endless", "Tuple<Int, Endless>"] {
            assert_eq!(draw(written, size), None);
        }
        assert_eq!(draw("Array<Endless>", size), Some(Value::array([])));
    }
}

#[test]
fn extremes_come_only_at_large_sizes_and_favoured_values_at_any() {
    let db = Fixture::new("");
    let mut generator = Generator::new(&db, 1);
    let ints = |generator: &mut Generator<'_>, size| {
        Vec::from_iter((0..2_000).filter_map(|_| generator.value(&Ty::Int, size)?.as_int()))
    };
    assert!(ints(&mut generator, 5).iter().all(|int| (-5..=5).contains(int)));
    let large = ints(&mut generator, Generator::LARGE);
    assert!(large.contains(&i64::MIN) && large.contains(&i64::MAX));
    generator.favour(&Value::Int(4_321));
    let favoured = ints(&mut generator, 5);
    assert!([4_320, 4_321, 4_322].iter().all(|int| favoured.contains(int)));
}

#[test]
fn a_refused_part_is_drawn_again() {
    let (db, ty) = typed("Array<Even>");
    let mut generator = Generator::new(&db, 1);
    let is_even = |value: &Value| value.as_int().is_some_and(|int| int % 2 == 0);
    let mut odd_elements = |guided: bool| {
        let mut accepts = |value: &Value, _: &Ty| !guided || is_even(value);
        let arrays =
            (0..20).filter_map(|_| match generator.value_guided(&ty, 10, &mut accepts)? {
                Value::Array(array) => Some(array),
                _ => None,
            });
        arrays.flat_map(|array| array.iter()).filter(|element| !is_even(element)).count()
    };
    assert!(odd_elements(false) > 0);
    assert_eq!(odd_elements(true), 0);
}

#[test]
fn every_way_of_shrinking_keeps_the_type_and_ends_at_the_simplest_value() {
    let mut random = fastrand::Rng::with_seed(1);
    for &(written, simplest) in TYPES {
        let (db, ty) = typed(written);
        let mut evaluator = Evaluator::new(&db);
        for mut value in drawn(&mut Generator::new(&db, 2), &ty).into_iter().step_by(8) {
            let mut steps = 0;
            while let Some(simpler) = random.choice(shrink(&db, &value, &ty)) {
                assert!(evaluator.has_type(&simpler, &ty, &EvalOptions::default()).unwrap());
                assert!(steps < 2_000, "{value} does not end");
                (value, steps) = (simpler, steps + 1);
            }
            assert_eq!(value.to_string(), simplest);
        }
    }
}

#[test]
fn taking_the_first_candidate_that_still_fails_finds_the_boundary() {
    let (db, ty) = typed("Array<Int>");
    let fails = |value: &Value| match value {
        Value::Array(array) => array.iter().any(|element| element.as_int() >= Some(1_000)),
        _ => false,
    };
    let start = Value::array([3, -7, i64::MAX, 12].map(Value::Int));
    let steps =
        std::iter::successors(Some(start), |value| shrink(&db, value, &ty).into_iter().find(fails));
    assert_eq!(steps.last().unwrap().to_string(), "[1000]");
}
