//! What the verifier assumes of each built-in holds of its implementation.
//!
//! The facts are the Vera functions of `vera-types/src/facts`, and these tests run them.

use std::collections::HashSet;

use vera_eval::{
    EvalOptions, Evaluator, Generator, Invocation, SimulatedWorld, Stop, Unsupported, Value,
    evaluate_builtin,
};
use vera_fixture::Fixture;
use vera_hir::{Db, FileText, FunctionId, Module, Site};
use vera_types::core::{ExprKind, LogicOp};
use vera_types::{Builtin, BuiltinFacts, Lemma, LemmaTrigger, Ty, contract, signature};

use crate::arguments::{boundary_values, combinations};

const SEED: u64 = 1;
/// How many argument lists are generated for each function, of each size.
const ROUNDS: usize = 6;
/// A function with more combinations of telling values gets a sample of them.
const MAX_COMBINATIONS: usize = 2_500;

/// Texts on which some string built-in or parser changes its behaviour.
const TEXTS: &[&str] = &[
    " ",
    "  ",
    ",",
    "a,b",
    ",a,,b,",
    "aa",
    "aaa",
    "ab",
    "abab",
    " a b ",
    "\ta\x0b",
    "a\r\nb\n",
    "\n",
    "\r",
    "-",
    "+",
    "-5",
    "+5",
    " 7 ",
    "0",
    "9",
    "007",
    "1.5",
    "1e3",
    "9223372036854775808",
    "true",
    "false",
    " true",
    "YQ==",
    "YR==",
    "YWI=",
    "YWJj",
    "YQ",
    "====",
    "%",
    "%41",
    "%4",
    "%ff",
    "~",
    "a:",
    ":a",
    "http://h/p?q#f",
    "a:b#c?d",
    "a*",
    "(",
    "^$",
    "[ab]",
    "null",
    "{\"a\":[1]}",
    "<p>a</p>",
    "p",
    "# h\n```a\nb\n```",
];

/// Values of the type that are worth trying in every combination.
fn telling_values(db: &Fixture, ty: &Ty, is_alone: bool) -> Vec<Value> {
    let mut values = boundary_values(ty);
    let texts = || TEXTS.iter().map(|&text| Value::string(text));
    let converted = |builtin, values: Vec<Value>| -> Vec<Value> {
        values.into_iter().filter_map(|value| evaluate_builtin(builtin, &[value]).ok()).collect()
    };
    let parsed = |builtin, texts: &[&str]| -> Vec<Value> {
        let results = converted(builtin, texts.iter().map(|&text| Value::string(text)).collect());
        results.iter().map(|result| result.as_record().unwrap().fields()[0].clone()).collect()
    };
    match ty {
        Ty::Int | Ty::Nat => {
            let powers = (0..19).map(|exponent| 10_i64.pow(exponent));
            let edges = powers.chain([3_037_000_500, 1 << 53, (1 << 53) + 1, 1 << 62]);
            let positive = edges.flat_map(|edge| [edge - 1, edge]);
            let signs = if *ty == Ty::Int { &[1, -1][..] } else { &[1] };
            let all = positive.flat_map(|int| signs.iter().map(move |sign| int * sign));
            values.extend(all.filter(|int| *ty == Ty::Int || *int <= 10).map(Value::Int));
        }
        Ty::Float => {
            let magnitudes = [5e-324, 1.0_f64.next_down(), 1.0, 1.0_f64.next_up(), 1.5, 2.5, 1e16];
            values.extend(magnitudes.into_iter().flat_map(|it| [it, -it]).map(Value::Float));
        }
        Ty::String => {
            values.extend(texts());
            if is_alone {
                values.extend((0..=u8::MAX).map(|byte| Value::string([byte])));
            }
        }
        Ty::Decimal => {
            let written = [
                "0",
                "-0",
                "0.00",
                "1",
                "1.0",
                "-1",
                "1e999999",
                "1e-999999",
                "0.1234567890123456789012345678901",
            ];
            values.extend(parsed(Builtin::DecimalFromString, &written));
            let special = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(Value::Float);
            values.extend(converted(Builtin::DecimalFromFloat, special.into()));
        }
        Ty::Data(data, _) if data.name(db) == "Json" => {
            let written = [
                "null",
                "true",
                "-0.0",
                "1.5",
                "1e300",
                "9223372036854775808",
                "-9223372036854775808",
                "\"a\"",
                "[]",
                "[1,2]",
                "{}",
                r#"{"a":1,"":"b","0":true,"p":[],"ab":1e19,"aa":null}"#,
            ];
            values.extend(parsed(Builtin::JsonParse, &written));
        }
        Ty::Data(data, _) if data.name(db) == "HtmlNode" => {
            values.extend(parsed(Builtin::HtmlParse, &["", "<p a=\"b\"><p>c</p><!--d--></p>"]));
        }
        Ty::Data(data, _) if data.name(db) == "MdBlock" => {
            values.extend(parsed(Builtin::MdParse, &["", "# h\n```a\nb\n```"]));
        }
        _ => {}
    }
    let mut generator = Generator::new(db, SEED);
    if boundary_values(ty).is_empty() {
        values.extend((0..Generator::LARGE).map(|size| generator.value(ty, size).unwrap()));
    }
    values
}

fn argument_lists(db: &Fixture, params: &[Ty]) -> Vec<Vec<Value>> {
    let values = params.iter().map(|ty| telling_values(db, ty, params.len() == 1));
    let mut lists = combinations(&values.collect::<Vec<_>>(), MAX_COMBINATIONS);
    let mut generator = Generator::new(db, SEED);
    for size in (0..2 * Generator::LARGE).flat_map(|size| [size; ROUNDS]) {
        lists.push(params.iter().map(|ty| generator.value(ty, size).unwrap()).collect());
    }
    lists
}

fn all_facts(db: &Fixture) -> impl Iterator<Item = (Builtin, &BuiltinFacts)> {
    Builtin::ALL.iter().filter_map(|&builtin| Some((builtin, builtin.facts(db)?)))
}

fn all_lemmas(db: &Fixture) -> impl Iterator<Item = &Lemma> {
    all_facts(db).flat_map(|(_, facts)| &facts.lemmas)
}

fn params(db: &Fixture, function: FunctionId) -> &[Ty] {
    &signature(db, function).as_ref().unwrap().params
}

fn run(evaluator: &mut Evaluator<'_>, function: FunctionId, args: &[Value]) -> Result<Value, Stop> {
    let call = Invocation::new(function, args.to_vec());
    evaluator.call(&call, &EvalOptions::default(), &mut SimulatedWorld::new(0)).result
}

fn text_of(db: &dyn Db, module: Module) -> &str {
    let FileText::Present(text) = module.file(db).text(db) else { panic!("the file has no text") };
    text
}

#[test]
fn every_function_is_well_typed_and_is_used() {
    let db = Fixture::new("");
    let definitions = all_facts(&db).filter_map(|(_, facts)| facts.definition);
    let used: HashSet<FunctionId> =
        definitions.chain(all_lemmas(&db).map(|lemma| lemma.function)).collect();
    assert!(!used.is_empty());
    for module in used.iter().map(|function| function.module(&db)).collect::<HashSet<_>>() {
        assert_eq!(vera_types::errors(&db, module), &[]);
        for function in &vera_types::declarations(&db, module).functions {
            assert!(used.contains(function), "{}", function.name(&db));
            // The encoder would drop a precondition, and would open a callee in the user's proof.
            let contract = contract(&db, *function).as_ref().unwrap();
            let body = vera_types::body(&db, *function).as_ref().unwrap();
            assert!(contract.requires.is_empty() || contract.ensures.is_empty());
            assert_eq!(contract.code.calls().chain(body.code.calls()).count(), 0);
        }
    }
}

#[test]
fn a_lemma_takes_the_arguments_of_its_first_triggers() {
    let db = Fixture::new("");
    for lemma in all_lemmas(&db) {
        let mut rest = params(&db, lemma.function);
        let mut triggers = lemma.triggers.iter();
        while !rest.is_empty() {
            let name = lemma.function.name(&db);
            let Some(LemmaTrigger::Call(builtin)) = triggers.next() else { panic!("{name}") };
            // The encoder matches types only up to `Nat`, so a type parameter must not stand for one.
            let generic = builtin.signature(&db).params;
            let own = Vec::from_iter(generic.iter().map(|ty| ty.substitute(&[Ty::String])));
            rest = rest.strip_prefix(&own[..]).expect(name);
        }
    }
}

#[test]
fn a_definition_gives_the_value_of_its_builtin() {
    let db = Fixture::new("");
    let mut evaluator = Evaluator::new(&db);
    for (builtin, facts) in all_facts(&db) {
        let Some(definition) = facts.definition else { continue };
        let (own, expected) =
            (signature(&db, definition).as_ref().unwrap(), builtin.signature(&db));
        assert_eq!((&own.params, &own.result), (&expected.params, &expected.result));
        for args in argument_lists(&db, &own.params) {
            let defined = run(&mut evaluator, definition, &args).unwrap();
            let real = evaluate_builtin(builtin, &args).unwrap();
            // Unlike `==`, the text tells the two zeros apart.
            assert_eq!(format!("{defined:?}"), format!("{real:?}"), "{}{args:?}", builtin.name());
        }
    }
}

#[test]
fn every_lemma_holds() {
    let db = Fixture::new("");
    let mut evaluator = Evaluator::new(&db);
    let mut failures = Vec::new();
    for lemma in all_lemmas(&db) {
        let name = lemma.function.name(&db);
        let mut returned = 0;
        for args in argument_lists(&db, params(&db, lemma.function)) {
            match run(&mut evaluator, lemma.function, &args) {
                Ok(_) => returned += 1,
                // A run ends at such a call, so nothing after it relies on the lemma.
                Err(Stop::Exhausted(_) | Stop::Unsupported(Unsupported::NonFiniteJson)) => {}
                Err(Stop::Failed(failure)) => {
                    let (check, code) = (failure.check, text_at(&db, failure.site));
                    failures.push(format!("{name}{args:?}: {check:?} at {code}"));
                    break;
                }
                Err(other) => panic!("{name}{args:?}: {other:?}"),
            }
        }
        assert!(returned > 0 || !failures.is_empty(), "{name}");
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn text_at(db: &Fixture, site: Site) -> &str {
    let (_, range) = vera_hir::locate(db, site).unwrap();
    &text_of(db, site.part.module(db).unwrap())[range]
}

/// Otherwise the test above would say nothing of what follows the premise.
#[test]
fn some_tested_input_meets_each_premise() {
    let db = Fixture::new("");
    let mut unmet = Vec::new();
    for lemma in all_lemmas(&db) {
        let contract = contract(&db, lemma.function).as_ref().unwrap();
        let premises: Vec<&str> = (contract.ensures.iter())
            .filter_map(|clause| match contract.code.exprs[clause.condition].kind {
                ExprKind::Logic { op: LogicOp::Implies, .. } => {
                    text_at(&db, clause.site).strip_prefix("ensures(")
                }
                _ => None,
            })
            .map(|clause| clause.split_once(" ==> ").unwrap().0)
            .collect();
        if premises.is_empty() {
            continue;
        }
        let file = text_of(&db, lemma.function.module(&db));
        let aliases =
            Vec::from_iter(file.lines().filter(|line| line.starts_with("type "))).join("\n");
        let slots = contract.params.iter().map(|&it| format!("@{}", contract.code.locals[it].slot));
        let head = format!("fn f({} -> @Bool)", slots.collect::<Vec<_>>().join(", "));
        let lists = argument_lists(&db, params(&db, lemma.function));
        for premise in premises {
            let probe =
                Fixture::new(&format!("{aliases}\n{}", vera_fixture::function(&head, premise)));
            let (mut evaluator, f) = (Evaluator::new(&probe), probe.function("f"));
            if !lists
                .iter()
                .any(|args| matches!(run(&mut evaluator, f, args), Ok(Value::Bool(true))))
            {
                unmet.push(format!("{}: {premise}", lemma.function.name(&db)));
            }
        }
    }
    assert!(unmet.is_empty(), "{}", unmet.join("\n"));
}
