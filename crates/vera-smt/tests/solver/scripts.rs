//! A goal as SMT-LIB text.

use std::ffi::CString;

use vera_smt::*;

use crate::builder::Builder;
use crate::shapes;

/// What Z3's own front end answers.
pub(crate) fn run_script(script: &str) -> String {
    vera_z3::run_script(&CString::new(script).unwrap()).unwrap()
}

/// With `clutter`, the same goal among unrelated declarations, terms, facts and goals.
fn sample(clutter: bool) -> Problem {
    let b = Builder::default();
    if clutter {
        b.constant(Sort::Declared(b.list(Sort::Bool)));
    }
    let key = Sort::Declared(b.sort(SortDecl::Opaque));
    let sort = b.list(key);
    let list = Sort::Declared(sort);
    let size = b.function(&[list], Sort::Int);
    let x = b.node(Node::Variable { id: 7 + u32::from(clutter), sort: list });
    let call = b.op(size, &[x]);
    let body = b.less(b.int(-1), call);
    b.fact(b.node(Node::Forall { variables: [x].into(), triggers: [[call].into()].into(), body }));
    b.fact(b.equal(b.constant(Sort::String), b.node(Node::String("é\")".as_bytes().into()))));
    b.fact(b.op(Op::FloatLess, &[b.constant(Sort::Float), b.node(Node::Float(0.1f64.to_bits()))]));
    let items = b.constant(list);
    let tail = b.op(Op::Field { sort, constructor: 1, field: 1 }, &[items]);
    let claim = b.less(b.op(size, &[tail]), b.int(-5));
    b.ask(b.not(claim), Some(claim), Effort::Full, &[items]);
    if clutter {
        b.fact(b.constant(Sort::Bool));
        b.goal(claim);
    }
    b.problem()
}

#[test]
fn a_script_stands_alone() {
    let script = goal_script(&sample(false), 0);
    insta::assert_snapshot!(script);
    assert_eq!(run_script(&script), "unsat\nunknown\n");
}

#[test]
fn a_script_shows_nothing_of_the_rest_of_its_problem() {
    assert_eq!(goal_script(&sample(true), 0), goal_script(&sample(false), 0));
}

#[test]
fn a_goal_sees_the_facts_before_it() {
    insta::assert_snapshot!(goal_script(&shapes::small_function(4), 1));
}

#[test]
fn a_script_is_linear_in_a_deep_shared_term() {
    let b = Builder::default();
    let f = b.function(&[Sort::Int, Sort::Int], Sort::Int);
    let term = (0..50_000).fold(b.int(0), |below, _| b.op(f, &[below, below]));
    b.goal(b.less(term, b.int(0)));
    assert!(goal_script(&b.problem(), 0).len() < 50_000 * 50);
}

#[test]
fn a_missing_goal_asks_nothing() {
    assert_eq!(goal_script(&sample(false), 1), "; the problem has no goal 1\n");
}
