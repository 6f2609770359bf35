//! Splits the facts and the negated claim of a goal into small formulas that must all be met.
//!
//! This is trusted: values that meet every constraint make the facts true and the claim false.

use super::assignment::Assignment;
use crate::{Effort, Goal, Node, Op, Problem, Term};

/// A formula, and the truth that it must have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Constraint {
    pub(super) term: Term,
    pub(super) truth: bool,
}

impl Constraint {
    pub(super) fn is_met(self, assignment: &Assignment) -> bool {
        assignment.value(self.term) == self.truth.into()
    }
}

pub(super) struct Constraints {
    /// In the order of their terms.
    pub(super) all: Vec<Constraint>,
    /// The terms that they are made of, in order. None is under a quantifier or an optional fact.
    pub(super) terms: Vec<Term>,
    /// Whether a model of them is one of the goal itself, and not only of its abstraction.
    pub(super) is_exact: bool,
}

impl Constraints {
    pub(super) fn new(problem: &Problem, goal: &Goal, claim: Term) -> Constraints {
        let all = split(problem, problem.facts_of(goal), claim);
        let is_optional = |op| matches!(op, Op::Optional { .. });
        let terms = problem.terms_under(all.iter().map(|it| it.term), |op| !is_optional(op));
        let is_exact = terms.iter().all(|&term| match problem.node(term) {
            // Only a goal of full effort is ever given its optional facts.
            Node::Apply(op, _) if is_optional(*op) => goal.effort != Effort::Full,
            node => !is_left_abstract(node),
        });
        Constraints { all, terms, is_exact }
    }
}

/// Whether the search chooses the value of a term that has a meaning of its own.
pub(super) fn is_left_abstract(node: &Node) -> bool {
    match node {
        Node::Apply(op, _) => op.is_on_strings(),
        other => matches!(other, Node::Forall { .. }),
    }
}

fn split(problem: &Problem, facts: &[Term], claim: Term) -> Vec<Constraint> {
    let holds = |term| Constraint { term, truth: true };
    let fails = |term| Constraint { term, truth: false };
    let mut pending: Vec<Constraint> = facts.iter().copied().map(holds).collect();
    pending.push(fails(claim));
    // Terms are shared, so one may be met along very many paths.
    let mut is_seen = vec![[false; 2]; problem.nodes.len()];
    let mut all = Vec::new();
    while let Some(next @ Constraint { term, truth }) = pending.pop() {
        if std::mem::replace(&mut is_seen[term.index()][usize::from(truth)], true) {
            continue;
        }
        let Node::Apply(op, operands) = problem.node(term) else {
            all.push(next);
            continue;
        };
        match (op, &**operands, truth) {
            (Op::And, parts, true) => pending.extend(parts.iter().copied().map(holds)),
            (Op::Or, parts, false) => pending.extend(parts.iter().copied().map(fails)),
            (Op::Implies, &[premise, result], false) => {
                pending.extend([holds(premise), fails(result)]);
            }
            (Op::Not, &[term], _) => pending.push(Constraint { term, truth: !truth }),
            _ => all.push(next),
        }
    }
    all.sort_unstable();
    all
}
