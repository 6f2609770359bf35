//! Large and hard problems, shared by the tests and the benchmark.

use vera_smt::*;

use crate::builder::Builder;

pub(crate) fn fits(b: &Builder, term: Term) -> Term {
    b.between(i64::MIN.into(), term, i64::MAX.into())
}

/// Five easy goals, as a small function raises. One in four uses a data sort.
pub(crate) fn small_function(n: i128) -> Problem {
    let b = Builder::default();
    let (x, y) = (b.constant(Sort::Int), b.constant(Sort::Int));
    b.fact(fits(&b, x));
    b.fact(b.between(0, x, 500 + n));
    b.fact(b.between(1, y, 97));
    let mut z = y;
    if n % 4 == 0 {
        let sort = b.list(Sort::Int);
        let list = b.constant(Sort::Declared(sort));
        let head = b.op(Op::Field { sort, constructor: 1, field: 0 }, &[list]);
        let is_cons = b.op(Op::Is { sort, constructor: 1 }, &[list]);
        b.fact(b.op(Op::Implies, &[is_cons, b.between(1, head, 97)]));
        z = b.op(Op::Ite, &[is_cons, head, y]);
    }
    let product = b.op(Op::Multiply, &[x, b.int(2 + n % 90)]);
    let sum = b.op(Op::Add, &[product, z]);
    let clamped = b.op(Op::Ite, &[b.less(sum, b.int(n)), b.int(n), sum]);
    let last = b.op(Op::LessOrEqual, &[b.int(n), clamped]);
    for claim in [fits(&b, product), fits(&b, sum), b.less(x, sum), b.less(b.int(0), z), last] {
        b.goal(claim);
        b.fact(claim);
    }
    b.problem()
}

/// `x + 1`, `x + 1 + 1` and so on each fit, if `x` is bounded.
pub(crate) fn chain(length: usize, bounded: bool) -> Problem {
    let b = Builder::default();
    let mut sum = b.constant(Sort::Int);
    b.fact(if bounded { b.between(0, sum, 1000) } else { fits(&b, sum) });
    let one = b.int(1);
    for _ in 0..length {
        sum = b.op(Op::Add, &[sum, one]);
        let claim = fits(&b, sum);
        b.ask(claim, Some(b.not(claim)), Effort::Full, &[]);
        b.fact(claim);
    }
    b.problem()
}

/// A true and then a false claim about a chain of `if`s.
pub(crate) fn nested_ite(depth: i128) -> Problem {
    let b = Builder::default();
    let x = b.constant(Sort::Int);
    let branch = |rest, n| b.op(Op::Ite, &[b.equal(x, b.int(n)), b.int(n + 1), rest]);
    let value = (0..depth).fold(b.int(0), branch);
    b.goal(b.between(0, value, depth));
    b.ask(b.between(0, value, depth - 1), None, Effort::Full, &[x]);
    b.problem()
}

/// Each step adds or takes one, so the paths double each time.
pub(crate) fn diamonds(steps: i128) -> Problem {
    let b = Builder::default();
    let (start, one) = (b.constant(Sort::Int), b.int(1));
    b.fact(b.between(0, start, 1000));
    let end = (0..steps).fold(start, |x, n| {
        let (down, up) = (b.op(Op::Subtract, &[x, one]), b.op(Op::Add, &[x, one]));
        let next = b.op(Op::Ite, &[b.less(b.int(n), x), down, up]);
        b.goal(fits(&b, next));
        next
    });
    b.goal(b.op(Op::LessOrEqual, &[end, b.op(Op::Add, &[start, b.int(steps)])]));
    b.problem()
}

/// False, but the axiom has two new instances for each one that it uses.
pub(crate) fn matching_loop(b: &Builder) -> Term {
    let [f, g, h] = [(); 3].map(|()| b.function(&[Sort::Int], Sort::Int));
    let x = b.node(Node::Variable { id: 0, sort: Sort::Int });
    let sum = b.op(Op::Add, &[g, h].map(|inner| b.op(f, &[b.op(inner, &[x])])));
    let call = b.op(f, &[x]);
    let triggers = [[call].into()].into();
    b.fact(b.node(Node::Forall { variables: [x].into(), triggers, body: b.less(sum, call) }));
    b.less(b.op(f, &[b.int(0)]), b.int(0))
}

/// A true and then a false claim about an array literal.
pub(crate) fn table(size: i128) -> Problem {
    let b = Builder::default();
    let array = Sort::Declared(b.sort(SortDecl::Opaque));
    let (at, a) = (b.function(&[array, Sort::Int], Sort::Int), b.constant(array));
    let element = |index| b.op(at, &[a, b.int(index)]);
    (0..size).for_each(|index| b.fact(b.equal(element(index), b.int(index))));
    b.goal(b.less(element(7), element(size - 1)));
    b.goal(b.less(element(7), element(size)));
    b.problem()
}

/// True, decidable, and exponentially hard: the pigeons cannot have a hole each.
pub(crate) fn pigeonhole(b: &Builder, holes: i128) -> Term {
    let pigeons: Vec<Term> = (0..=holes).map(|_| b.constant(Sort::Int)).collect();
    let mut parts: Vec<Term> = pigeons.iter().map(|&it| b.between(1, it, holes)).collect();
    for (index, &one) in pigeons.iter().enumerate() {
        parts.extend(pigeons[..index].iter().map(|&other| b.not(b.equal(one, other))));
    }
    b.not(b.op(Op::And, &parts))
}

/// True, and beyond any solver: no two positive cubes add up to a cube.
pub(crate) fn cubes(b: &Builder) -> Term {
    let roots = [(); 3].map(|()| b.constant(Sort::Int));
    let [x, y, z] = roots.map(|it| b.op(Op::Multiply, &[it, it, it]));
    let positive = b.op(Op::And, &roots.map(|it| b.less(b.int(0), it)));
    b.op(Op::Implies, &[positive, b.not(b.equal(b.op(Op::Add, &[x, y]), z))])
}
