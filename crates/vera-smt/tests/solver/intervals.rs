//! Ranges of values give Z3's own outcome, and spare it the easy goals.

use vera_smt::*;

use crate::builder::Builder;
use crate::{ONE, REFUTED, solve, solve_on};

fn with_native_lanes() -> Prover {
    Prover::new(ONE).with_native_lanes()
}

/// Every operation that has a rule, among the kinds of term that a model must account for.
pub(crate) fn random_problem(seed: u64, effort: Effort) -> Problem {
    use Sort::{Bool, Int, String};
    let (b, mut random) = (Builder::default(), fastrand::Rng::with_seed(seed));
    let sort = b.list(Int);
    let list = Sort::Declared(sort);
    let large = [i64::MAX.into(), i64::MIN.into(), 1 << 100, -1 << 100, i128::MAX];
    let literals = [0, 1, random.i128(-4..5), random.i128(-4..5), random.choice(large).unwrap()];
    let mut terms = Vec::from(literals.map(|it| (Int, b.int(it))));
    terms.extend([Bool, Int, Int, list, list, String].map(|it| (it, b.constant(it))));
    let operations: &[(Op, &[Sort], Sort)] = &[
        (Op::Not, &[Bool], Bool),
        (Op::And, &[Bool, Bool], Bool),
        (Op::Or, &[Bool, Bool, Bool], Bool),
        (Op::Implies, &[Bool, Bool], Bool),
        (Op::Ite, &[Bool, Int, Int], Int),
        (Op::Ite, &[Bool, Bool, Bool], Bool),
        (Op::Ite, &[Bool, list, list], list),
        (Op::Equal, &[Int, Int], Bool),
        (Op::Equal, &[Bool, Bool], Bool),
        (Op::Equal, &[list, list], Bool),
        (Op::Less, &[Int, Int], Bool),
        (Op::Less, &[Int, Int], Bool),
        (Op::LessOrEqual, &[Int, Int], Bool),
        (Op::LessOrEqual, &[Int, Int], Bool),
        (Op::Add, &[Int, Int], Int),
        (Op::Subtract, &[Int, Int], Int),
        (Op::Multiply, &[Int, Int], Int),
        (Op::Divide, &[Int, Int], Int),
        (Op::Modulo, &[Int, Int], Int),
        (Op::StringLength, &[String], Int),
        (Op::Construct { sort, constructor: 1 }, &[Int, list], list),
        (Op::Is { sort, constructor: 0 }, &[list], Bool),
        (Op::Is { sort, constructor: 1 }, &[list], Bool),
        (Op::Field { sort, constructor: 1, field: 0 }, &[list], Int),
        (Op::Field { sort, constructor: 1, field: 1 }, &[list], list),
        (b.function(&[Int], Int), &[Int], Int),
        (b.function(&[Int], list), &[Int], list),
        (b.function(&[list], Int), &[list], Int),
    ];
    // Few kinds in one problem make each meet itself.
    let operations = Vec::from_iter(operations.iter().filter(|_| random.bool()));
    for step in 1..=36 {
        let Some(&(op, params, result)) = random.choice(operations.iter().copied()) else { break };
        let mut pick = |sort: Sort| {
            let fitting = Vec::from_iter(terms.iter().filter(|it| it.0 == sort));
            fitting[random.usize(..fitting.len())].1
        };
        let term = b.op(op, &Vec::from_iter(params.iter().map(|&sort| pick(sort))));
        if step > 12 && step % 4 == 0 {
            let (claim, fact) = (pick(Bool), pick(Bool));
            b.ask(claim, Some(b.not(claim)), effort, &[]);
            b.fact(if step % 8 == 0 { fact } else { b.not(fact) });
        }
        terms.push((result, term));
    }
    b.ask(b.node(Node::Bool(false)), None, effort, &[]);
    b.problem()
}

#[test]
fn intervals_agree_with_z3() {
    let prover = with_native_lanes();
    let (mut goals, mut proved) = (0, 0);
    for seed in 0..1500 {
        let problem = random_problem(seed, Effort::Quick);
        let outcomes = solve_on(&prover, &problem);
        assert_eq!(outcomes, solve(&problem), "seed {seed}: {problem:?}");
        goals += outcomes.len();
        proved += outcomes.iter().filter(|&outcome| *outcome == Outcome::Proved).count();
    }
    let settled = prover.stats().native_goals as usize;
    assert!(settled > proved.max(goals - proved), "{settled} of {goals}, {proved} proved");
}

#[test]
fn a_bound_and_its_near_miss_need_no_worker() {
    let b = Builder::default();
    let (x, y) = (b.constant(Sort::Int), b.constant(Sort::Int));
    b.fact(b.between(0, x, 10));
    b.fact(b.equal(y, b.op(Op::Ite, &[b.less(x, b.int(5)), b.op(Op::Add, &[x, b.int(5)]), x])));
    for (least, most) in [(5, 10), (6, 10), (5, 9)] {
        b.goal(b.between(least, y, most));
    }
    let prover = with_native_lanes();
    assert_eq!(solve_on(&prover, &b.problem()), [Outcome::Proved, REFUTED, REFUTED]);
    assert_eq!(prover.stats().workers_started, 0);
}

#[test]
fn a_linear_relation_needs_no_worker_and_its_near_miss_is_not_proved() {
    let solved = |least: i128, slack: i128| {
        let b = Builder::default();
        let (x, y, z) = (b.constant(Sort::Int), b.constant(Sort::Int), b.constant(Sort::Int));
        let times_seven = |term| b.op(Op::Multiply, &[term, b.int(7)]);
        b.fact(b.between(least, y, 1_000_000));
        b.fact(b.equal(z, times_seven(b.op(Op::Subtract, &[x, b.int(1)]))));
        b.goal(b.less(x, b.op(Op::Add, &[x, y])));
        b.goal(b.equal(b.op(Op::Add, &[z, b.int(7 + slack)]), times_seven(x)));
        let prover = with_native_lanes();
        (solve_on(&prover, &b.problem()), prover.stats().workers_started)
    };
    assert_eq!(solved(1, 0), (vec![Outcome::Proved; 2], 0));
    assert_eq!(solved(0, 1).0, [REFUTED; 2]);
}

#[test]
fn a_goal_that_ranges_cannot_express_goes_to_z3() {
    let b = Builder::default();
    let (x, y) = (b.constant(Sort::Int), b.constant(Sort::Int));
    let f = b.function(&[Sort::Int], Sort::Int);
    b.fact(b.between(3, x, 3));
    b.fact(b.equal(x, y));
    b.goal(b.equal(b.op(f, &[x]), b.op(f, &[y])));
    b.goal(b.less(x, b.int(4)));
    let prover = with_native_lanes();
    assert_eq!(solve_on(&prover, &b.problem()), [Outcome::Proved, Outcome::Proved]);
    assert_eq!((prover.stats().native_goals, prover.stats().warm_goals), (1, 1));
}

#[test]
fn thousands_of_bounds_on_one_number_leave_z3_only_the_near_miss() {
    let b = Builder::default();
    let x = b.constant(Sort::Int);
    b.fact(b.between(0, x, 100));
    for offset in 0..=2001 {
        let claim = b.between(0, b.op(Op::Add, &[x, b.int(offset)]), 2100);
        b.goal(claim);
        b.fact(claim);
    }
    let prover = with_native_lanes();
    let outcomes = solve_on(&prover, &b.problem());
    assert_eq!(outcomes, [vec![Outcome::Proved; 2001], vec![REFUTED]].concat());
    assert_eq!(prover.stats().warm_goals, 1);
}
