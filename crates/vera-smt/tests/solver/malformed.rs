//! A malformed problem is refused before any worker starts.

use vera_smt::*;

use crate::ONE;
use crate::builder::Builder;
use crate::operations::{examples, sort_of};

#[track_caller]
fn assert_refused(problem: &Problem, reason: &str) {
    let prover = Prover::new(ONE);
    let answer = prover.solve(problem, Budget::default(), &|| false);
    assert!(!answer.outcomes.is_empty());
    for outcome in &answer.outcomes {
        let refused = matches!(outcome, Outcome::Aborted(Abort::Failed(it)) if it.contains(reason));
        assert!(refused, "{outcome:?} for {problem:?}");
    }
    assert_eq!(prover.stats(), Stats::default());
    assert!(goal_script(problem, 0).starts_with("; ill-sorted"));
}

/// Even a claim that is literally true goes down with its problem.
#[track_caller]
fn assert_refuses(reason: &str, spoil: impl FnOnce(&Builder)) {
    let b = Builder::default();
    spoil(&b);
    b.goal(b.node(Node::Bool(true)));
    assert_refused(&b.problem(), reason);
}

#[test]
fn every_operation_checks_each_operand() {
    for (op, operands, _) in examples() {
        // One wrong operand at each place, and then one too many.
        for wrong in 0..=operands.len() {
            assert_refuses("applies", |b| {
                let mut terms: Vec<_> = operands.iter().map(|it| b.constant(sort_of(it))).collect();
                terms.insert(wrong, b.constant(Sort::Declared(b.sort(SortDecl::Opaque))));
                if wrong < operands.len() {
                    terms.remove(wrong + 1);
                }
                b.op(op, &terms);
            });
        }
    }
}

#[test]
fn a_boolean_is_no_integer() {
    assert_refuses("applies", |b| _ = b.op(Op::Add, &[b.int(1), b.node(Node::Bool(true))]));
}

#[test]
fn declared_operations_are_checked() {
    let (sort, absent) = (SortRef(0), SortRef(9));
    let list = Sort::Declared(sort);
    let cases: [(Op, &[Sort]); 10] = [
        (Op::Function(FunctionRef(0)), &[Sort::Bool]),
        (Op::Function(FunctionRef(0)), &[]),
        (Op::Function(FunctionRef(9)), &[]),
        (Op::Construct { sort, constructor: 1 }, &[list, Sort::Int]),
        (Op::Construct { sort, constructor: 2 }, &[]),
        (Op::Construct { sort: absent, constructor: 0 }, &[]),
        (Op::Is { sort, constructor: 0 }, &[Sort::Int]),
        (Op::Is { sort, constructor: 2 }, &[list]),
        (Op::Field { sort, constructor: 0, field: 0 }, &[list]),
        (Op::Field { sort, constructor: 1, field: 0 }, &[Sort::Int]),
    ];
    for (op, operands) in cases {
        assert_refuses("applies", |b| {
            b.list(Sort::Int);
            b.function(&[Sort::Int], Sort::Int);
            b.op(op, &operands.iter().map(|&sort| b.constant(sort)).collect::<Vec<_>>());
        });
    }
}

#[test]
fn declarations_are_checked() {
    let first = Sort::Declared(SortRef(0));
    assert_refuses("not declared", |b| _ = b.function(&[first], Sort::Int));
    assert_refuses("no finite value", |b| _ = b.sort(SortDecl::Data(vec![vec![first]])));
    assert_refuses("no finite value", |b| _ = b.sort(SortDecl::Data(vec![])));
}

#[test]
fn references_are_checked() {
    assert_refuses("before it is defined", |b| _ = b.not(Term(0)));
    assert_refuses("before it is defined", |b| b.fact(Term(7)));
    assert_refuses("not a Boolean", |b| b.fact(b.int(1)));
    assert_refuses("not a Boolean", |b| b.goal(b.int(1)));
    assert_refuses("not a Boolean", |b| {
        b.ask(b.constant(Sort::Bool), Some(b.int(1)), Effort::Full, &[]);
    });
    assert_refuses("too many facts", |b| {
        b.goal(b.constant(Sort::Bool));
        b.0.borrow_mut().goals[0].facts = 1;
    });
}

#[test]
fn quantifiers_are_checked() {
    let variable = |b: &Builder| b.node(Node::Variable { id: 0, sort: Sort::Bool });
    let forall = |b: &Builder, variables: &[Term], trigger: Term, body| {
        let triggers = [[trigger].into()].into();
        b.node(Node::Forall { variables: variables.into(), triggers, body });
    };
    assert_refuses("no quantifier binds", |b| b.fact(b.not(variable(b))));
    assert_refuses("distinct variables", |b| {
        let constant = b.constant(Sort::Bool);
        forall(b, &[constant], constant, constant);
    });
    assert_refuses("misses a variable", |b| {
        forall(b, &[variable(b)], b.constant(Sort::Bool), variable(b));
    });
}
