//! Each built-in fails a check exactly outside the domain that its table gives it.
//!
//! The verifier raises an obligation only for that domain. So a built-in that failed anywhere else
//! would make a verified program trap.

use vera_eval::{
    Check, EvalOptions, Evaluator, Generator, Invocation, OpError, SimulatedWorld, Value,
    evaluate_builtin,
};
use vera_fixture::{Fixture, function};
use vera_types::{Builtin, BuiltinDomain, Ty};

use crate::arguments::{INT_LIMIT, boundary_values, combinations};

const SEED: u64 = 1;

/// Half of them are large enough to include the extremes of each type.
const SIZES: std::ops::Range<u32> = 0..2 * Generator::LARGE;

/// Each type parameter is tried at each of these.
const TYPE_ARGUMENTS: [Ty; 3] = [Ty::Int, Ty::Float, Ty::String];

/// The check that must fail on these arguments, if one must.
fn expected_failure(domain: BuiltinDomain, args: &[Value]) -> Option<Check> {
    let (is_inside, check) = match (domain, args) {
        (BuiltinDomain::Total, _) => return None,
        (BuiltinDomain::NotLeastInt, [Value::Int(int)]) => (*int != i64::MIN, Check::IntOverflow),
        (BuiltinDomain::FitsInt, [Value::Float(float)]) => {
            ((-INT_LIMIT..INT_LIMIT).contains(float), Check::FloatToIntDomain)
        }
        (BuiltinDomain::Printable, [Value::Float(float)]) => {
            (!float.is_finite() || float.abs() < INT_LIMIT, Check::FloatToIntDomain)
        }
        (BuiltinDomain::IndexInString, [Value::String(text), Value::Int(index)]) => {
            ((0..text.as_bytes().len() as i64).contains(index), Check::CallPre)
        }
        _ => panic!("{domain:?} says nothing of {args:?}"),
    };
    if is_inside { None } else { Some(check) }
}

/// Generated arguments of each size, and every combination of boundary values.
fn argument_lists(generator: &mut Generator<'_>, params: &[Ty]) -> Vec<Vec<Value>> {
    let mut choices = Vec::new();
    for ty in params {
        let mut values = boundary_values(ty);
        if values.is_empty() {
            values.extend([0, Generator::LARGE].map(|size| generator.value(ty, size).unwrap()));
        }
        choices.push(values);
    }
    let mut lists = combinations(&choices, usize::MAX);
    for size in SIZES {
        lists.push(params.iter().map(|ty| generator.value(ty, size).unwrap()).collect());
    }
    lists
}

/// The parameter types of a built-in: one list, or one for each type argument if it is generic.
fn parameter_lists(db: &Fixture, builtin: Builtin) -> Vec<Vec<Ty>> {
    let signature = builtin.signature(db);
    let mut lists = Vec::new();
    for argument in TYPE_ARGUMENTS {
        let type_args = vec![argument; signature.type_params.len()];
        lists.push(Vec::from_iter(signature.params.iter().map(|ty| ty.substitute(&type_args))));
    }
    lists.dedup();
    lists
}

#[test]
fn a_first_order_builtin_fails_a_check_exactly_outside_its_domain() {
    let db = Fixture::new("");
    let mut generator = Generator::new(&db, SEED);
    for &builtin in Builtin::ALL.iter().filter(|builtin| !builtin.is_higher_order()) {
        let (mut returned, mut failed) = (0, 0);
        for params in parameter_lists(&db, builtin) {
            for args in argument_lists(&mut generator, &params) {
                let call = || format!("{}{args:?}", builtin.name());
                let failure = match evaluate_builtin(builtin, &args) {
                    Ok(_) => {
                        returned += 1;
                        None
                    }
                    Err(OpError::Failed(check)) => {
                        failed += 1;
                        Some(check)
                    }
                    // These end a run, but they are not checks, and no obligation rules them out.
                    Err(OpError::Exhausted(_)) => None,
                    Err(OpError::NonFiniteJson) if builtin == Builtin::JsonStringify => None,
                    Err(other) => panic!("{}: {other:?}", call()),
                };
                assert_eq!(failure, expected_failure(builtin.domain(), &args), "{}", call());
            }
        }
        // Both sides of the boundary were tried.
        assert!(returned > 0, "{}", builtin.name());
        assert_eq!(failed > 0, builtin.domain() != BuiltinDomain::Total, "{}", builtin.name());
    }
}

/// A program whose function `f` passes its parameters to the built-in.
fn caller_of(builtin: Builtin, params: &[String]) -> Fixture {
    let (mut aliases, mut slots, mut args) = (String::new(), Vec::new(), Vec::new());
    for (position, ty) in params.iter().enumerate() {
        aliases += &format!("type P{position} = {ty};\n");
        slots.push(format!("@P{position}"));
        args.push(format!("@P{position}.0"));
    }
    let head = format!("fn f({} -> @Unit)", slots.join(", "));
    let body = format!("{}({}); ()", builtin.name(), args.join(", "));
    Fixture::new(&(aliases + &function(&head, &body)))
}

/// Only the machine can run these, so each is called from a program.
#[test]
fn a_higher_order_builtin_is_total() {
    let prelude = Fixture::new("");
    for &builtin in Builtin::ALL.iter().filter(|builtin| builtin.is_higher_order()) {
        assert_eq!(builtin.domain(), BuiltinDomain::Total, "{}", builtin.name());
        for params in parameter_lists(&prelude, builtin) {
            let written = Vec::from_iter(params.iter().map(|ty| ty.display(&prelude).to_string()));
            let db = caller_of(builtin, &written);
            let f = db.function("f");
            assert!(vera_types::body(&db, f).is_some(), "{}", db.text("main"));

            let params = &vera_types::signature(&db, f).as_ref().unwrap().params;
            let mut evaluator = Evaluator::new(&db);
            for args in argument_lists(&mut Generator::new(&db, SEED), params) {
                let call = Invocation::new(f, args);
                let world = &mut SimulatedWorld::new(0);
                let result = evaluator.call(&call, &EvalOptions::default(), world).result;
                assert!(result.is_ok(), "{}{:?}: {result:?}", builtin.name(), call.args);
            }
        }
    }
}
