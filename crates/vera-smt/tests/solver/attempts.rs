//! Optional facts, and the axioms that stand in for Z3's strings.

use vera_smt::*;

use crate::builder::Builder;
use crate::{REFUTED, solve};

#[test]
fn an_optional_fact_serves_only_a_goal_of_full_effort() {
    let b = Builder::default();
    let x = b.constant(Sort::Int);
    b.fact(b.op(Op::Optional { level: 1 }, &[b.less(b.int(0), x)]));
    b.fact(b.op(Op::Optional { level: 2 }, &[b.less(b.int(5), x)]));
    b.goal(b.less(b.int(0), x));
    b.goal(b.less(b.int(5), x));
    b.goal(b.less(b.int(6), x));
    b.ask(b.less(b.int(0), x), None, Effort::Modest, &[]);
    assert_eq!(solve(&b.problem()), [Outcome::Proved, Outcome::Proved, REFUTED, REFUTED]);
}

/// `s` and `t` have `length` bytes, of which the first `agreeing` are the same.
fn equality_from_bytes(length: i128, agreeing: i128) -> Problem {
    let b = Builder::default();
    let [s, t] = [(); 2].map(|()| b.constant(Sort::String));
    let i = b.node(Node::Variable { id: 0, sort: Sort::Int });
    let [in_s, in_t] = [s, t].map(|text| b.op(Op::StringCodeAt, &[text, i]));
    let body = b.op(Op::Implies, &[b.between(0, i, agreeing - 1), b.equal(in_s, in_t)]);
    b.fact(b.node(Node::Forall { variables: [i].into(), triggers: [[in_s].into()].into(), body }));
    for text in [s, t] {
        b.fact(b.equal(b.op(Op::StringLength, &[text]), b.int(length)));
    }
    b.goal(b.equal(s, t));
    b.problem()
}

#[test]
fn strings_are_equal_only_if_all_their_bytes_are() {
    assert_eq!(solve(&equality_from_bytes(20, 20)), [Outcome::Proved]);
    assert_ne!(solve(&equality_from_bytes(2, 1)), [Outcome::Proved]);
}

#[test]
fn a_script_has_the_axioms_for_strings() {
    let script = goal_script(&equality_from_bytes(20, 20), 0);
    assert_eq!(crate::scripts::run_script(&script), "unsat\n");
}

/// A substring is cut short, or is empty, wherever it does not fit.
#[test]
fn the_axioms_give_a_substring_no_length_but_its_own() {
    for (start, count, length) in
        [(1, 1, 1), (1, 9, 2), (3, 1, 0), (4, 1, 0), (-1, 3, 0), (1, -1, 0)]
    {
        let b = Builder::default();
        let text = b.constant(Sort::String);
        b.fact(b.equal(b.op(Op::StringLength, &[text]), b.int(3)));
        // Reading a byte brings in the axioms.
        b.fact(b.equal(b.op(Op::StringCodeAt, &[text, b.int(0)]), b.int(97)));
        let part = b.op(Op::StringSubstring, &[text, b.int(start), b.int(count)]);
        let claim = b.equal(b.op(Op::StringLength, &[part]), b.int(length));
        b.goal(claim);
        b.goal(b.not(claim));
        assert_eq!(solve(&b.problem()), [Outcome::Proved, REFUTED], "{start}, {count}");
    }
}
