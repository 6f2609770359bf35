//! Local search refutes only what Z3 cannot prove, and spares it the goals that have a model.

use vera_smt::*;

use crate::builder::Builder;
use crate::intervals::random_problem;
use crate::{ONE, REFUTED, solve, solve_on};

const MAX: i128 = i64::MAX as i128;

/// The outcomes, and whether they took a worker.
fn natively(b: &Builder) -> (Vec<Outcome>, bool) {
    let prover = Prover::new(ONE).with_native_lanes();
    (solve_on(&prover, &b.problem()), prover.stats().workers_started > 0)
}

/// Asks as the verifier does whether `value` is small enough for a machine integer.
fn ask_whether_it_fits(b: &Builder, value: Term) {
    let fits = b.op(Op::LessOrEqual, &[value, b.int(MAX)]);
    b.ask(fits, Some(b.not(fits)), Effort::Modest, &[]);
}

#[test]
fn local_search_agrees_with_z3() {
    let [prover, without_search] = [(); 2].map(|()| Prover::new(ONE).with_native_lanes());
    for seed in 0..250 {
        // A quick goal gets no local search.
        solve_on(&without_search, &random_problem(seed, Effort::Quick));
        let problem = random_problem(seed, Effort::Modest);
        for (native, by_z3) in solve_on(&prover, &problem).into_iter().zip(solve(&problem)) {
            assert!(native == by_z3 || by_z3 == Outcome::Unknown, "seed {seed}: {problem:?}");
        }
    }
    let found = prover.stats().native_goals - without_search.stats().native_goals;
    assert!(found > 100, "local search decided {found} goals");
}

#[test]
fn a_product_that_can_overflow_needs_no_worker_and_its_near_miss_is_proved() {
    let solved = |most: i128| {
        let b = Builder::default();
        let (x, y) = (b.constant(Sort::Int), b.constant(Sort::Int));
        b.fact(b.between(0, x, most));
        b.fact(b.equal(y, b.op(Op::Add, &[x, b.int(1)])));
        ask_whether_it_fits(&b, b.op(Op::Multiply, &[y, y]));
        natively(&b)
    };
    assert_eq!(solved(MAX.isqrt()), (vec![REFUTED], false));
    assert_eq!(solved(MAX.isqrt() - 1).0, [Outcome::Proved]);
}

#[test]
fn a_product_that_always_overflows_is_not_taken_for_one_that_may() {
    let b = Builder::default();
    let (x, y) = (b.constant(Sort::Int), b.constant(Sort::Int));
    b.fact(b.between(1 << 32, x, MAX));
    b.fact(b.between(1 << 32, y, MAX));
    ask_whether_it_fits(&b, b.op(Op::Multiply, &[x, y]));
    assert_eq!(natively(&b).0, [Outcome::OppositeProved(Model::default())]);
}

#[test]
fn calls_with_equal_arguments_get_equal_results() {
    let solved = |gap: i128| {
        let b = Builder::default();
        let sort = b.list(Sort::Int);
        let (x, y) = (b.constant(Sort::Int), b.constant(Sort::Int));
        let rest = b.constant(Sort::Declared(sort));
        let size = b.function(&[Sort::Declared(sort)], Sort::Int);
        let size_with =
            |it| b.op(size, &[b.op(Op::Construct { sort, constructor: 1 }, &[it, rest])]);
        b.fact(b.equal(y, b.op(Op::Add, &[x, b.int(gap)])));
        b.fact(b.between(0, size_with(x), 1000));
        ask_whether_it_fits(&b, b.op(Op::Multiply, &[size_with(y), size_with(x)]));
        natively(&b)
    };
    assert_eq!(solved(1), (vec![REFUTED], false));
    assert_eq!(solved(0).0, [Outcome::Proved]);
}

#[test]
fn a_model_that_gives_a_string_operation_any_value_refutes_nothing() {
    let b = Builder::default();
    let text = b.node(Node::String(b"abc"[..].into()));
    ask_whether_it_fits(&b, b.op(Op::StringLength, &[text]));
    assert_eq!(natively(&b), (vec![Outcome::Proved], true));
}

#[test]
fn facts_about_data_have_a_model_without_z3_unless_they_contradict_each_other() {
    let solved = |constructor: u32| {
        let b = Builder::default();
        let sort = b.list(Sort::Int);
        let [rest, list] = [(); 2].map(|()| b.constant(Sort::Declared(sort)));
        let longer = b.op(Op::Construct { sort, constructor: 1 }, &[b.int(7), rest]);
        b.fact(b.equal(list, longer));
        b.fact(b.op(Op::Is { sort, constructor }, &[list]));
        b.ask(b.node(Node::Bool(false)), None, Effort::Minimal, &[]);
        natively(&b)
    };
    assert_eq!(solved(1), (vec![Outcome::Unknown], false));
    assert_eq!(solved(0), (vec![Outcome::Proved], true));
}

/// Z3 overruns its limit in search of this model.
#[test]
fn a_long_chain_of_remainders_has_a_model_without_z3() {
    let b = Builder::default();
    let mut x = b.constant(Sort::Int);
    b.fact(b.between(0, x, 1_000_000));
    for _ in 0..30 {
        let scaled =
            b.op(Op::Add, &[b.op(Op::Multiply, &[x, b.int(1_103_515_245)]), b.int(12_345)]);
        x = b.constant(Sort::Int);
        b.fact(b.equal(x, b.op(Op::Modulo, &[scaled, b.int(2_147_483_647)])));
    }
    b.goal(b.node(Node::Bool(false)));
    assert_eq!(natively(&b), (vec![REFUTED], false));
}

/// Leaves each goal open in screening, and then proves it.
struct ProvesOnSolving;

impl Backend for ProvesOnSolving {
    fn decide(
        &self,
        _: &Problem,
        goals: &[usize],
        budget: Budget,
        _: &dyn Fn() -> bool,
    ) -> Vec<Outcome> {
        let is_solving = budget.lanes() == Lanes::Solving;
        vec![if is_solving { Outcome::Proved } else { Outcome::Unknown }; goals.len()]
    }
}

#[test]
fn an_audit_has_a_non_linear_refutation_solved() {
    let b = Builder::default();
    let (x, y) = (b.constant(Sort::Int), b.constant(Sort::Int));
    ask_whether_it_fits(&b, b.op(Op::Multiply, &[x, y]));
    let audit = |prover: Prover| {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(CacheOptions::new(CacheMode::Verify, folder.path()));
        let screening = Budget::default().in_lanes(Lanes::Screening);
        let prover = prover.with_native_lanes().with_store(store);
        prover.solve_counted(&b.problem(), screening, &|| false).1.audit
    };
    assert_eq!(audit(Prover::with_backend(ProvesOnSolving)), Audit::LanesDiffered);
    assert_eq!(audit(Prover::new(ONE)), Audit::Passed);
}
