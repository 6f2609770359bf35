//! Every operation means what Rust computes: in each lane, and in the printed script.

use vera_smt::*;

use crate::builder::Builder;
use crate::scripts::run_script;
use crate::{REFUTED, solve};

const FLOATS: [f64; 11] = [
    f64::NEG_INFINITY,
    f64::MIN,
    -2.5,
    -5e-324,
    -0.0,
    0.0,
    5e-324,
    0.1,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

fn float(value: f64) -> Node {
    Node::Float(value.to_bits())
}

fn string(bytes: &[u8]) -> Node {
    Node::String(bytes.into())
}

/// An operation, its operands and its result.
pub(crate) type Example = (Op, Vec<Node>, Node);

pub(crate) fn examples() -> Vec<Example> {
    [logic(), integers(), floats(), strings()].concat()
}

fn logic() -> Vec<Example> {
    use Node::{Bool, Int};
    let mut all = vec![(Op::And, vec![], Bool(true)), (Op::Or, vec![], Bool(false))];
    for p in [false, true] {
        all.extend([
            (Op::Not, vec![Bool(p)], Bool(!p)),
            (Op::And, vec![Bool(p)], Bool(p)),
            (Op::Ite, vec![Bool(p), Int(1), Int(2)], Int(if p { 1 } else { 2 })),
        ]);
        for q in [false, true] {
            let results =
                [(Op::And, p && q), (Op::Or, p || q), (Op::Implies, !p || q), (Op::Equal, p == q)];
            all.extend(results.map(|(op, it)| (op, vec![Bool(p), Bool(q)], Bool(it))));
        }
    }
    all
}

fn integers() -> Vec<Example> {
    use Node::{Bool, Int};
    let mut all = vec![
        (Op::Add, vec![Int(1), Int(2), Int(3)], Int(6)),
        (Op::Multiply, vec![Int(2), Int(3), Int(4)], Int(24)),
        (Op::Add, vec![Int(i128::MIN), Int(i128::MAX)], Int(-1)),
    ];
    for (x, y) in [(7, 2), (-7, 2), (7, -2), (-7, -2), (3, 3), (i64::MIN.into(), -1)] {
        let results = [
            (Op::Add, Int(x + y)),
            (Op::Subtract, Int(x - y)),
            (Op::Multiply, Int(x * y)),
            (Op::Divide, Int(i128::div_euclid(x, y))),
            (Op::Modulo, Int(i128::rem_euclid(x, y))),
            (Op::Less, Bool(x < y)),
            (Op::LessOrEqual, Bool(x <= y)),
        ];
        all.extend(results.map(|(op, result)| (op, vec![Int(x), Int(y)], result)));
    }
    all
}

fn floats() -> Vec<Example> {
    let mut all = Vec::new();
    for x in FLOATS {
        let results = [
            (Op::FloatSqrt, float(x.sqrt())),
            (Op::FloatNegate, float(-x)),
            (Op::FloatTruncate, float(x.trunc())),
            (Op::FloatIsNan, Node::Bool(x.is_nan())),
            (Op::FloatIsInfinite, Node::Bool(x.is_infinite())),
            (Op::FloatIsNegative, Node::Bool(x.is_sign_negative())),
        ];
        all.extend(results.map(|(op, result)| (op, vec![float(x)], result)));
        for y in FLOATS {
            let results = [
                (Op::Equal, x.to_bits() == y.to_bits()),
                (Op::FloatEqual, x == y),
                (Op::FloatLess, x < y),
                (Op::FloatLessOrEqual, x <= y),
            ];
            all.extend(results.map(|(op, it)| (op, vec![float(x), float(y)], Node::Bool(it))));
        }
    }
    // The second sum is a tie, which goes to the even neighbour.
    for (x, y) in [(0.1, 0.2), (9007199254740992.0, 1.0), (0.0, -0.0), (f64::MAX, f64::MAX)] {
        let results = [
            (Op::FloatAdd, x + y),
            (Op::FloatSubtract, x - y),
            (Op::FloatMultiply, x * y),
            (Op::FloatDivide, x / y),
        ];
        all.extend(results.map(|(op, it)| (op, vec![float(x), float(y)], float(it))));
    }
    all.push((Op::Equal, vec![float(f64::NAN), Node::Float(u64::MAX)], Node::Bool(true)));
    all
}

fn strings() -> Vec<Example> {
    use Node::{Bool, Int};
    let word = || string(b"a\xff\0b");
    let mut all = vec![
        (Op::StringLength, vec![string(br#"\u{41}")(assert false)"#)], Int(22)),
        (Op::StringSubstring, vec![word(), Int(1), Int(2)], string(b"\xff\0")),
        (Op::StringSubstring, vec![word(), Int(3), Int(9)], string(b"b")),
        (Op::StringSubstring, vec![word(), Int(-1), Int(2)], string(b"")),
        (Op::StringCodeAt, vec![word(), Int(1)], Int(255)),
        (Op::StringCodeAt, vec![word(), Int(4)], Int(-1)),
    ];
    let pairs: [(&[u8], &[u8]); 7] = [
        (b"abc", b"a"),
        (b"abc", b"b"),
        (b"abc", b"c"),
        (b"a", b"aba"),
        (b"a", b"a"),
        (b"A", br"\u{41}"),
        (b"\xe9", b"z"),
    ];
    for (x, y) in pairs {
        let results = [
            (Op::Equal, Bool(x == y)),
            (Op::StringConcat, string(&[x, y].concat())),
            (Op::StringContains, Bool(x.windows(y.len()).any(|part| part == y))),
            (Op::StringStartsWith, Bool(x.starts_with(y))),
            (Op::StringEndsWith, Bool(x.ends_with(y))),
            (Op::StringLess, Bool(x < y)),
            (Op::StringLessOrEqual, Bool(x <= y)),
        ];
        all.extend(results.map(|(op, result)| (op, vec![string(x), string(y)], result)));
    }
    all
}

pub(crate) fn sort_of(literal: &Node) -> Sort {
    match literal {
        Node::Bool(_) => Sort::Bool,
        Node::Int(_) => Sort::Int,
        Node::Float(_) => Sort::Float,
        _ => Sort::String,
    }
}

fn near_miss(literal: &Node) -> Node {
    match literal {
        Node::Bool(value) => Node::Bool(!value),
        Node::Int(value) => Node::Int(value + 1),
        Node::Float(bits) if f64::from_bits(*bits).is_nan() => float(f64::INFINITY),
        Node::Float(bits) => Node::Float(bits ^ 1),
        Node::String(bytes) => string(&[bytes, &b"\0"[..]].concat()),
        _ => unreachable!("not a literal"),
    }
}

/// Claims the result and then its near miss. The first `hidden` operands are known only by facts.
fn claims((op, operands, result): &Example, hidden: usize) -> Problem {
    let b = Builder::default();
    let operand = |(index, literal): (usize, &Node)| {
        let value = b.node(literal.clone());
        if index >= hidden {
            return value;
        }
        let name = b.constant(sort_of(literal));
        b.fact(b.equal(name, value));
        name
    };
    let applied = b.op(*op, &operands.iter().enumerate().map(operand).collect::<Vec<_>>());
    b.goal(b.equal(applied, b.node(result.clone())));
    b.goal(b.equal(applied, b.node(near_miss(result))));
    b.problem()
}

#[test]
fn each_operation_gives_its_result_and_no_other() {
    for example in examples() {
        for hidden in 0..=example.1.len() {
            let outcomes = solve(&claims(&example, hidden));
            assert_eq!(outcomes, [Outcome::Proved, REFUTED], "{example:?}, {hidden} hidden");
        }
    }
}

#[test]
fn each_operation_means_the_same_in_a_fresh_context_and_in_a_script() {
    let examples = examples();
    let b = Builder::default();
    let holds = |(op, operands, result): &Example| {
        let operands: Vec<Term> = operands.iter().map(|it| b.node(it.clone())).collect();
        b.equal(b.op(*op, &operands), b.node(result.clone()))
    };
    let equations: Vec<Term> = examples.iter().map(holds).collect();
    let all = b.op(Op::And, &equations);
    b.ask(b.not(all), None, Effort::Full, &equations);
    b.goal(all);
    let problem = b.problem();

    let outcomes = solve(&problem);
    let [Outcome::Refuted(Model(values)), Outcome::Proved] = &outcomes[..] else {
        panic!("{outcomes:?}");
    };
    assert_eq!(*values, vec![SolverValue::Bool(true); examples.len()]);
    assert_eq!(run_script(&goal_script(&problem, 0)), "sat\n");
    assert_eq!(run_script(&goal_script(&problem, 1)), "unsat\n");
}

/// Each claim is proved or refuted as given, by the prover and by its script.
#[track_caller]
fn assert_claims(b: &Builder, claims: &[(Term, bool)]) {
    claims.iter().for_each(|&(claim, _)| b.goal(claim));
    let problem = b.problem();
    for (goal, (outcome, &(_, valid))) in solve(&problem).into_iter().zip(claims).enumerate() {
        assert_eq!(outcome, if valid { Outcome::Proved } else { REFUTED }, "goal {goal}");
        let answer = run_script(&goal_script(&problem, goal));
        assert_eq!(answer, if valid { "unsat\n" } else { "sat\n" }, "script {goal}");
    }
}

#[test]
fn functions_are_congruent_but_not_injective() {
    let b = Builder::default();
    let opaque = Sort::Declared(b.sort(SortDecl::Opaque));
    let (f, x, y) = (b.function(&[opaque], Sort::Int), b.constant(opaque), b.constant(opaque));
    let (same, same_image) = (b.equal(x, y), b.equal(b.op(f, &[x]), b.op(f, &[y])));
    let implies = |p, q| b.op(Op::Implies, &[p, q]);
    assert_claims(&b, &[(implies(same, same_image), true), (implies(same_image, same), false)]);
}

#[test]
fn data_is_built_tested_and_taken_apart() {
    let b = Builder::default();
    let sort = b.list(Sort::Int);
    let (x, rest) = (b.constant(Sort::Int), b.constant(Sort::Declared(sort)));
    let list = b.op(Op::Construct { sort, constructor: 1 }, &[x, rest]);
    let is = |constructor, term| b.op(Op::Is { sort, constructor }, &[term]);
    let field = |field| b.op(Op::Field { sort, constructor: 1, field }, &[list]);
    let claims = [
        (is(1, list), true),
        (is(0, list), false),
        (b.equal(field(0), x), true),
        (b.equal(field(0), b.int(0)), false),
        (b.equal(field(1), rest), true),
        (b.not(b.equal(list, rest)), true),
        (b.op(Op::Or, &[is(0, rest), is(1, rest)]), true),
        (is(1, rest), false),
    ];
    assert_claims(&b, &claims);
}

#[test]
fn unknown_floats_are_ordered_but_for_nan() {
    let b = Builder::default();
    let sort = b.sort(SortDecl::Data(vec![vec![Sort::Float]]));
    let x = b.constant(Sort::Float);
    let y = b.op(Op::Field { sort, constructor: 0, field: 0 }, &[b.constant(Sort::Declared(sort))]);
    let [x_nan, y_nan] = [x, y].map(|it| b.op(Op::FloatIsNan, &[it]));
    let [below, above] = [[x, y], [y, x]].map(|pair| b.op(Op::FloatLessOrEqual, &pair));
    let least = b.op(Op::FloatLessOrEqual, &[b.node(float(f64::NEG_INFINITY)), y]);
    let claims = [
        (b.op(Op::Or, &[below, above, x_nan, y_nan]), true),
        (b.op(Op::Or, &[below, above, x_nan]), false),
        (b.op(Op::Or, &[least, y_nan]), true),
        (b.op(Op::Implies, &[b.op(Op::And, &[x_nan, y_nan]), b.equal(x, y)]), true),
        (b.op(Op::Implies, &[b.op(Op::FloatEqual, &[x, y]), b.equal(x, y)]), false),
    ];
    assert_claims(&b, &claims);
}

#[test]
fn a_character_is_a_byte() {
    let b = Builder::default();
    let code = b.op(Op::StringCodeAt, &[b.constant(Sort::String), b.int(0)]);
    assert_claims(&b, &[(b.between(-1, code, 255), true), (b.between(-1, code, 254), false)]);
}

#[test]
fn division_by_zero_is_some_number() {
    let b = Builder::default();
    let [p, q] = [(); 2].map(|()| b.op(Op::Divide, &[b.int(1), b.int(0)]));
    assert_claims(&b, &[(b.equal(p, q), true), (b.equal(p, b.int(0)), false)]);
}

#[test]
fn arithmetic_on_literals_does_not_wrap() {
    let b = Builder::default();
    let sum = b.op(Op::Add, &[b.int(i128::MAX), b.int(1)]);
    assert_claims(&b, &[(b.less(b.int(0), sum), true), (b.less(sum, b.int(0)), false)]);
}
