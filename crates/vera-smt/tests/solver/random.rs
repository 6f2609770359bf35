//! On seeded random problems, the lanes agree with Z3's own reading of each goal's script.

use vera_smt::*;

use crate::builder::Builder;
use crate::scripts::run_script;
use crate::solve;

struct Generator {
    b: Builder,
    random: fastrand::Rng,
    /// Earlier terms, which later ones share.
    terms: Vec<(Sort, Term)>,
}

impl Generator {
    fn pick(&mut self, sort: Sort) -> Term {
        let fitting: Vec<Term> =
            self.terms.iter().filter(|it| it.0 == sort).map(|it| it.1).collect();
        // Later terms are the larger ones.
        fitting[self.random.usize(..fitting.len()).max(self.random.usize(..fitting.len()))]
    }
}

fn problem(seed: u64) -> Problem {
    use Sort::{Bool, Float, Int, String};
    let b = Builder::default();
    let sort = b.sort(SortDecl::Data(vec![vec![Int], vec![String, Sort::Declared(SortRef(0))]]));
    let data = Sort::Declared(sort);
    let mut terms = vec![(Int, b.int(0)), (Int, b.int(2)), (Int, b.int(-3))];
    let floats = [0.0, -0.0, f64::NAN, f64::INFINITY, -1.5];
    terms.extend(floats.map(|it| (Float, b.node(Node::Float(f64::to_bits(it))))));
    terms.extend([b"a", b"b"].map(|it| (String, b.node(Node::String(it[..].into())))));
    terms.extend([Bool, Int, Int, Float, Float, String, data].map(|it| (it, b.constant(it))));
    let operations: &[(Op, &[Sort], Sort)] = &[
        (Op::Not, &[Bool], Bool),
        (Op::Or, &[Bool, Bool], Bool),
        (Op::Implies, &[Bool, Bool], Bool),
        (Op::Ite, &[Bool, Int, Int], Int),
        (Op::Ite, &[Bool, Float, Float], Float),
        (Op::Equal, &[Int, Int], Bool),
        (Op::Equal, &[Float, Float], Bool),
        (Op::Equal, &[String, String], Bool),
        (Op::Equal, &[data, data], Bool),
        (Op::Add, &[Int, Int], Int),
        (Op::Less, &[Int, Int], Bool),
        (Op::Multiply, &[Int, Int], Int),
        (Op::Modulo, &[Int, Int], Int),
        (Op::FloatNegate, &[Float], Float),
        (Op::FloatLess, &[Float, Float], Bool),
        (Op::FloatEqual, &[Float, Float], Bool),
        (Op::FloatIsNan, &[Float], Bool),
        (Op::Construct { sort, constructor: 0 }, &[Int], data),
        (Op::Construct { sort, constructor: 1 }, &[String, data], data),
        (Op::Is { sort, constructor: 0 }, &[data], Bool),
        (Op::Field { sort, constructor: 0, field: 0 }, &[data], Int),
        (b.function(&[Int], Int), &[Int], Int),
    ];
    let mut it = Generator { b, random: fastrand::Rng::with_seed(seed), terms };
    for step in 1..=48 {
        let (op, params, result) = operations[it.random.usize(..operations.len())];
        let operands: Vec<Term> = params.iter().map(|&sort| it.pick(sort)).collect();
        it.terms.push((result, it.b.op(op, &operands)));
        if step > 20 && step % 8 == 0 {
            let (fact, either) = (it.pick(Bool), [it.pick(Bool), it.pick(Bool)]);
            it.b.goal(it.b.op(Op::Or, &either));
            it.b.fact(fact);
        }
    }
    it.b.problem()
}

#[test]
fn the_lanes_agree_with_the_scripts() {
    let (mut proved, mut refuted) = (0, 0);
    for seed in 0..60 {
        let problem = problem(seed);
        for (goal, outcome) in solve(&problem).into_iter().enumerate() {
            let script = goal_script(&problem, goal);
            let (count, expected) = match outcome {
                Outcome::Proved => (&mut proved, "unsat\n"),
                Outcome::Refuted(_) => (&mut refuted, "sat\n"),
                other => panic!("seed {seed}: {other:?} for\n{script}"),
            };
            assert_eq!(run_script(&script), expected, "seed {seed}:\n{script}");
            *count += 1;
        }
    }
    assert!(proved > 30 && refuted > 30, "{proved} proved, {refuted} refuted");
}

/// Z3's own floats, inside data and functions, as the fresh lane meets them.
#[test]
fn nan_is_one_value_wherever_it_is_kept() {
    let b = Builder::default();
    let sort = b.sort(SortDecl::Data(vec![vec![Sort::Float]]));
    let [p, q] = [(); 2].map(|()| b.constant(Sort::Declared(sort)));
    let [x, y] = [p, q].map(|it| b.op(Op::Field { sort, constructor: 0, field: 0 }, &[it]));
    let f = b.function(&[Sort::Float], Sort::Int);
    b.fact(b.op(Op::FloatLess, &[x, b.node(Node::Float(0))]));
    let sum = b.op(Op::FloatAdd, &[y, b.node(Node::Float(0))]);
    b.fact(b.op(Op::FloatIsNan, &[sum]));
    let nan = b.node(Node::Float(f64::NAN.to_bits()));
    b.goal(b.equal(q, b.op(Op::Construct { sort, constructor: 0 }, &[nan])));
    b.goal(b.equal(b.op(f, &[y]), b.op(f, &[sum])));
    b.goal(b.equal(p, q));
    assert_eq!(solve(&b.problem()), [Outcome::Proved, Outcome::Proved, crate::REFUTED]);
}
