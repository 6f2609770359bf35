//! Observed values come back exactly.

use vera_smt::*;

use crate::builder::Builder;
use crate::operations::sort_of;
use crate::solve;

fn observe(b: &Builder, terms: &[Term]) -> Vec<SolverValue> {
    b.ask(b.node(Node::Bool(false)), None, Effort::Full, terms);
    match solve(&b.problem()).pop() {
        Some(Outcome::Refuted(Model(values))) => values,
        other => panic!("{other:?}"),
    }
}

#[test]
fn values_of_the_primitive_sorts() {
    let mut cases = vec![(Node::Bool(true), SolverValue::Bool(true))];
    cases.extend([0, -3, i128::MIN, i128::MAX].map(|it| (Node::Int(it), SolverValue::Int(it))));
    let floats = [f64::NAN, 0.0, -0.0, 5e-324, -1e-310, -1.5, f64::MAX, f64::NEG_INFINITY];
    cases.extend(floats.map(f64::to_bits).map(|it| (Node::Float(it), SolverValue::Float(it))));
    let strings = [Vec::new(), (0..=255).collect(), br#"\u{41}"""#.to_vec()];
    cases.extend(strings.map(|it| (Node::String(it[..].into()), SolverValue::String(it))));

    let b = Builder::default();
    let pin = |(literal, _): &(Node, SolverValue)| {
        let name = b.constant(sort_of(literal));
        b.fact(b.equal(name, b.node(literal.clone())));
        name
    };
    let names: Vec<Term> = cases.iter().map(pin).collect();
    assert_eq!(observe(&b, &names), cases.into_iter().map(|it| it.1).collect::<Vec<_>>());
}

#[test]
fn a_term_that_no_fact_mentions_has_a_value() {
    let b = Builder::default();
    let sorts = [Sort::Bool, Sort::Int, Sort::Float, Sort::String];
    let declared = [b.sort(SortDecl::Opaque), b.list(Sort::Float)].map(Sort::Declared);
    let terms: Vec<Term> = sorts.into_iter().chain(declared).map(|it| b.constant(it)).collect();
    let values = observe(&b, &terms);
    assert!(values.len() == 6 && !values.contains(&SolverValue::Unavailable), "{values:?}");
}

#[test]
fn mutually_recursive_data_keeps_the_sorts_of_the_whole_problem() {
    let b = Builder::default();
    b.sort(SortDecl::Opaque);
    let (tree, forest) = (SortRef(1), SortRef(2));
    b.sort(SortDecl::Data(vec![vec![Sort::Int, Sort::Declared(forest)]]));
    b.list(Sort::Declared(tree));
    let make =
        |sort, constructor, fields: &[Term]| b.op(Op::Construct { sort, constructor }, fields);
    let nil = make(forest, 0, &[]);
    let name = b.constant(Sort::Declared(forest));
    b.fact(b.equal(name, make(forest, 1, &[make(tree, 0, &[b.int(-4), nil]), nil])));

    let data = |sort, constructor, fields| SolverValue::Data { sort, constructor, fields };
    let leaf = data(tree, 0, vec![SolverValue::Int(-4), data(forest, 0, vec![])]);
    assert_eq!(observe(&b, &[name]), [data(forest, 1, vec![leaf, data(forest, 0, vec![])])]);
}

#[test]
fn opaque_elements_are_equal_when_their_numbers_are() {
    let b = Builder::default();
    let sort = Sort::Declared(b.sort(SortDecl::Opaque));
    let [x, y, z] = [(); 3].map(|()| b.constant(sort));
    b.fact(b.not(b.equal(x, y)));
    b.fact(b.equal(x, z));
    assert_eq!(observe(&b, &[x, y, z]), [0, 1, 0].map(SolverValue::Opaque));
}

#[test]
fn what_is_too_large_is_unavailable() {
    let b = Builder::default();
    let own = Sort::Declared(SortRef(0));
    let sort = b.sort(SortDecl::Data(vec![vec![], vec![own, own]]));
    let double = |half, _| b.op(Op::Construct { sort, constructor: 1 }, &[half, half]);
    let tree = (0..500).fold(b.op(Op::Construct { sort, constructor: 0 }, &[]), double);
    let values = observe(&b, &[b.op(Op::Add, &[b.int(i128::MAX), b.int(1)]), tree]);
    assert_eq!(values[0], SolverValue::Unavailable);
    let printed = format!("{:?}", values[1]);
    assert!(printed.starts_with("Data") && printed.contains("Unavailable"));
    assert!(printed.len() < 1 << 20);
}

#[test]
fn a_string_of_a_given_length_is_spelled_out() {
    let b = Builder::default();
    let text = b.constant(Sort::String);
    b.fact(b.equal(b.op(Op::StringLength, &[text]), b.int(9)));
    b.fact(b.op(Op::StringStartsWith, &[text, b.node(Node::String(b"AB"[..].into()))]));
    let values = observe(&b, &[text]);
    let [SolverValue::String(bytes)] = &values[..] else { panic!("{values:?}") };
    assert!(bytes.len() == 9 && bytes.starts_with(b"AB"), "{bytes:?}");
}

#[test]
fn another_seed_changes_the_search_and_the_same_seed_repeats_it() {
    // Eight different numbers below eight have many models, and none is the obvious one.
    let b = Builder::default();
    let numbers: Vec<Term> = (0..8).map(|_| b.constant(Sort::Int)).collect();
    for (position, &number) in numbers.iter().enumerate() {
        b.fact(b.between(0, number, 7));
        numbers[..position].iter().for_each(|&other| b.fact(b.not(b.equal(number, other))));
    }
    b.ask(b.node(Node::Bool(false)), None, Effort::Full, &numbers);
    let with_seed = |seed| {
        let prover = Prover::with_backend(Z3Backend::new(crate::ONE).with_seed(seed));
        crate::solve_on(&prover, &b.problem())
    };
    let usual = solve(&b.problem());
    assert_eq!(with_seed(0), usual);
    assert_eq!(with_seed(1), with_seed(1));
    assert!((1..=5).any(|seed| with_seed(seed) != usual));
}
