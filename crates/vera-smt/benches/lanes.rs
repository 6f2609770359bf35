//! Times the prover on the shapes that matter: `cargo bench -p vera-smt`.

#[path = "../tests/solver/builder.rs"]
mod builder;
#[path = "../tests/solver/shapes.rs"]
mod shapes;

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use builder::Builder;
use vera_smt::*;

fn main() {
    time("1 small function", &[shapes::small_function(1)]);
    time("1,000 small functions", &(0..1000).map(shapes::small_function).collect::<Vec<_>>());
    time("2,000 chained proofs", &[shapes::chain(2000, true)]);
    time("2,000 chained refutations", &[shapes::chain(2000, false)]);
    time("500 nested ifs", &[shapes::nested_ite(500)]);
    time("40 ifs in sequence", &[shapes::diamonds(40)]);
    time("10,000 facts", &[shapes::table(10_000)]);
    time("100 models", &(0..100).map(model).collect::<Vec<_>>());
    time("hopeless, non-linear, modest", &[single(Effort::Modest, shapes::cubes)]);
    time("hopeless, non-linear", &[single(Effort::Full, shapes::cubes)]);
    time("hopeless, linear", &[single(Effort::Full, |b| shapes::pigeonhole(b, 14))]);
    time("hopeless, quantifiers", &[single(Effort::Full, shapes::matching_loop)]);
    time("hopeless, floats", &[single(Effort::Full, monotone_square)]);
    time("hopeless, strings", &[single(Effort::Full, long_word)]);
}

fn model(n: i128) -> Problem {
    let b = Builder::default();
    let x = b.constant(Sort::Int);
    b.ask(b.less(x, b.int(n)), None, Effort::Full, &[x]);
    b.problem()
}

fn monotone_square(b: &Builder) -> Term {
    let [x, y] = [(); 2].map(|()| b.constant(Sort::Float));
    let at_most = |x, y| b.op(Op::FloatLessOrEqual, &[x, y]);
    b.fact(at_most(b.node(Node::Float(0)), x));
    b.fact(at_most(x, y));
    at_most(b.op(Op::FloatMultiply, &[x, x]), b.op(Op::FloatMultiply, &[y, y]))
}

fn long_word(b: &Builder) -> Term {
    let word = b.constant(Sort::String);
    b.fact(b.less(b.int(100_000), b.op(Op::StringLength, &[word])));
    b.op(Op::StringContains, &[word, b.node(Node::String([b'a'].into()))])
}

fn single(effort: Effort, claim: fn(&Builder) -> Term) -> Problem {
    let b = Builder::default();
    b.ask(claim(&b), None, effort, &[]);
    b.problem()
}

/// From cold, on two workers.
fn time(name: &str, problems: &[Problem]) {
    if std::env::args().skip(1).any(|filter| filter != "--bench" && !name.contains(&filter)) {
        return;
    }
    let start = Instant::now();
    let prover = Prover::new(NonZeroUsize::MIN.saturating_add(1));
    let (next, undecided) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        while let Some(problem) = problems.get(next.fetch_add(1, Ordering::Relaxed)) {
            for outcome in prover.solve(problem, Budget::default(), &|| false).outcomes {
                if matches!(outcome, Outcome::Unknown | Outcome::Aborted(_)) {
                    undecided.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(work);
        work();
    });
    let Stats { warm_goals, fresh_goals, .. } = prover.stats();
    let (seconds, undecided) = (start.elapsed().as_secs_f64(), undecided.into_inner());
    println!(
        "{name:30}{seconds:7.3} s  warm {warm_goals}, fresh {fresh_goals}, undecided {undecided}"
    );
}
