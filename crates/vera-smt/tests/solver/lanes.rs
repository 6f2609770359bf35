//! Which lane settles what, and that no history shows in an answer.

use vera_smt::*;

use crate::builder::Builder;
use crate::{ONE, REFUTED, shapes, solve, solve_on};

/// The outcomes, and how many goals needed a fresh context.
fn solve_counting(problem: &Problem) -> (Vec<Outcome>, u64) {
    let prover = Prover::new(ONE);
    (solve_on(&prover, problem), prover.stats().fresh_goals)
}

#[test]
fn a_literally_true_claim_starts_no_worker() {
    let b = Builder::default();
    b.goal(b.node(Node::Bool(true)));
    let prover = Prover::new(ONE);
    assert_eq!(solve_on(&prover, &b.problem()), [Outcome::Proved]);
    assert_eq!(solve_on(&prover, &Problem::default()), []);
    assert_eq!(prover.stats(), Stats::default());
}

#[test]
fn no_goal_sees_a_later_fact() {
    // Every place in and around a group of goals that are checked together.
    for false_one in 0..35 {
        let b = Builder::default();
        let x = b.constant(Sort::Int);
        for index in 0..35 {
            let claim = b.less(b.int(index), x);
            if index != false_one {
                b.fact(b.less(b.int(index), x));
            }
            b.goal(claim);
            b.fact(if index % 2 == 0 { claim } else { b.less(b.int(index), x) });
        }
        let expected = (0..35).map(|it| if it == false_one { REFUTED } else { Outcome::Proved });
        assert_eq!(solve(&b.problem()), expected.collect::<Vec<_>>());
    }
}

#[test]
fn a_possible_overflow_stays_in_the_warm_lane() {
    assert_eq!(solve_counting(&shapes::chain(150, false)), (vec![REFUTED; 150], 0));
}

#[test]
fn values_are_observed_only_if_the_opposite_is_proved() {
    for squared in [false, true] {
        let b = Builder::default();
        let [x, y] = [(); 2].map(|()| b.constant(Sort::Int));
        b.fact(b.equal(x, b.int(3)));
        let nine = b.op(Op::Multiply, &[x, if squared { x } else { b.int(3) }]);
        for claim in [b.less(x, nine), b.less(y, nine), b.less(nine, x)] {
            b.ask(claim, Some(b.not(claim)), Effort::Full, &[x]);
        }
        let certain = Outcome::OppositeProved(Model(vec![SolverValue::Int(3)]));
        let fresh = if squared { 3 } else { 1 };
        assert_eq!(solve_counting(&b.problem()), (vec![Outcome::Proved, REFUTED, certain], fresh));
    }
}

#[test]
fn the_abstraction_proves_but_never_refutes() {
    let b = Builder::default();
    let [x, y] = [(); 2].map(|()| b.constant(Sort::Int));
    let square = |it| b.op(Op::Multiply, &[it, it]);
    b.ask(b.less(x, y), None, Effort::Quick, &[]);
    b.fact(b.equal(x, y));
    b.ask(b.equal(square(x), square(y)), None, Effort::Quick, &[]);
    for effort in [Effort::Quick, Effort::Modest] {
        b.ask(b.less(b.int(-1), square(x)), None, effort, &[]);
        b.ask(b.less(b.int(0), square(x)), None, effort, &[]);
    }
    b.fact(b.equal(square(x), b.int(4)));
    b.ask(b.between(-2, x, 2), None, Effort::Quick, &[]);
    b.ask(b.between(-2, x, 2), None, Effort::Full, &[]);

    use Outcome::{Proved, Unknown};
    let expected = vec![REFUTED, Proved, Unknown, Unknown, Proved, REFUTED, Unknown, Proved];
    assert_eq!(solve_counting(&b.problem()), (expected, 3));
}

#[test]
fn different_operations_are_not_confused_in_the_abstraction() {
    let b = Builder::default();
    let pair = [(); 2].map(|()| b.constant(Sort::Int));
    b.ask(b.equal(b.op(Op::Divide, &pair), b.op(Op::Modulo, &pair)), None, Effort::Quick, &[]);
    let p = b.node(Node::Variable { id: 0, sort: Sort::Bool });
    let forall = |body| b.node(Node::Forall { variables: [p].into(), triggers: [].into(), body });
    b.ask(b.equal(forall(p), forall(b.equal(p, p))), None, Effort::Quick, &[]);
    assert_eq!(solve(&b.problem()), [Outcome::Unknown, Outcome::Unknown]);
}

#[test]
fn a_quick_goal_too_hard_for_the_warm_lane_is_still_decided() {
    let b = Builder::default();
    let x = b.constant(Sort::Int);
    b.fact(b.equal(b.op(Op::Multiply, &[x, x]), b.int(4)));
    b.fact(b.less(b.int(0), x));
    b.ask(shapes::pigeonhole(&b, 7), None, Effort::Quick, &[]);
    b.ask(b.less(b.int(-1), x), None, Effort::Quick, &[]);
    assert_eq!(solve_counting(&b.problem()), (vec![Outcome::Proved; 2], 1));
}

#[test]
fn quantifiers_are_instantiated_on_their_triggers() {
    let b = Builder::default();
    let [f, g, h] = [(); 3].map(|()| b.function(&[Sort::Int], Sort::Int));
    let x = b.node(Node::Variable { id: 0, sort: Sort::Int });
    for (function, trigger) in [(f, f), (g, h)] {
        let body = b.less(x, b.op(function, &[x]));
        let triggers = [[b.op(trigger, &[x])].into()].into();
        b.fact(b.node(Node::Forall { variables: [x].into(), triggers, body }));
    }
    let exceeds = |function, bound| b.less(b.int(bound), b.op(function, &[b.int(3)]));
    [exceeds(f, 3), exceeds(f, 4), exceeds(g, 3)].into_iter().for_each(|claim| b.goal(claim));
    let body = b.less(x, b.op(Op::Add, &[b.op(f, &[x]), b.int(1)]));
    b.goal(b.node(Node::Forall { variables: [x].into(), triggers: [].into(), body }));

    use Outcome::{Proved, Saturated};
    assert_eq!(solve(&b.problem()), [Proved, Saturated, Saturated, Proved]);
}

#[test]
fn a_hopeless_goal_runs_out_of_budget_not_time() {
    let b = Builder::default();
    b.ask(shapes::cubes(&b), None, Effort::Modest, &[]);
    assert_eq!(solve(&b.problem()), [Outcome::Unknown]);
}

#[test]
fn a_matching_loop_is_cut_off() {
    let b = Builder::default();
    b.ask(shapes::matching_loop(&b), None, Effort::Modest, &[]);
    assert_eq!(solve(&b.problem()), [Outcome::Saturated]);
}

#[test]
fn one_number_may_mean_another_data_sort_in_the_next_problem() {
    let prover = Prover::new(ONE);
    // More sorts than one context keeps.
    for count in (1..300).chain([1, 2]) {
        let b = Builder::default();
        let sort = b.sort(SortDecl::Data(vec![vec![]; count]));
        b.goal(b.op(Op::Is { sort, constructor: 0 }, &[b.constant(Sort::Declared(sort))]));
        b.int(prover.stats().problems.into());
        let expected = if count == 1 { Outcome::Proved } else { REFUTED };
        assert_eq!(solve_on(&prover, &b.problem()), [expected]);
    }
    assert_eq!(prover.stats().workers_started, 1);
}

#[test]
fn answers_depend_on_neither_history_nor_threads() {
    let problem = |n: i128| {
        let b = Builder(shapes::small_function(n).into());
        let [x, y, z] = [(); 3].map(|()| b.constant(Sort::Int));
        b.fact(b.less(b.op(Op::Add, &[x, b.int(n)]), b.op(Op::Add, &[y, z])));
        b.ask(b.less(b.op(Op::Multiply, &[x, y]), z), None, Effort::Modest, &[x, y, z]);
        b.ask(b.less(x, y), None, Effort::Full, &[x, y, z]);
        b.problem()
    };
    let problems: Vec<Problem> = (0..12).map(problem).collect();
    let cold: Vec<_> = problems.iter().map(|it| solve_on(&Prover::new(ONE), it)).collect();
    assert!(cold.iter().all(|it| matches!(it[5..], [Outcome::Refuted(_), Outcome::Refuted(_)])));

    let prover = Prover::new(ONE.saturating_add(1));
    std::thread::scope(|scope| {
        for (problem, cold) in problems.iter().zip(&cold).rev() {
            scope.spawn(|| assert_eq!(solve_on(&prover, problem), *cold));
        }
    });
    assert!(prover.stats().workers_started <= 2);
}

#[test]
fn large_problems_stay_in_the_warm_lane() {
    assert_eq!(solve_counting(&shapes::chain(2000, true)), (vec![Outcome::Proved; 2000], 0));
    assert_eq!(solve_counting(&shapes::table(10_000)), (vec![Outcome::Proved, REFUTED], 0));
}

#[test]
fn branches_do_not_multiply() {
    let last = Outcome::Refuted(Model(vec![SolverValue::Int(499)]));
    assert_eq!(solve(&shapes::nested_ite(500)), [Outcome::Proved, last]);
    assert_eq!(solve(&shapes::diamonds(40)), vec![Outcome::Proved; 41]);
}

#[test]
fn a_very_deep_term_overflows_no_stack() {
    let b = Builder::default();
    let (f, x) = (b.function(&[Sort::Int], Sort::Int), b.constant(Sort::Int));
    b.fact(b.equal(b.op(f, &[x]), x));
    b.fact(b.equal(x, b.int(1)));
    let deep = (0..20_000).fold(x, |below, _| b.op(f, &[below]));
    b.goal(b.equal(deep, b.int(1)));
    b.ask(b.equal(deep, b.int(2)), None, Effort::Full, &[x]);
    assert_eq!(
        solve(&b.problem()),
        [Outcome::Proved, Outcome::Refuted(Model(vec![SolverValue::Int(1)]))]
    );
}
