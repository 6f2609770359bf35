//! Chooses the terms on which the solver instantiates a quantifier.
//!
//! A poor choice can lose a proof, and never make a false one.

use rustc_hash::FxHashSet;
use vera_smt::{Node, Op, Term};

use crate::terms::Terms;

/// Applications that take the variable as an argument. One is dropped, if others remain, where
/// instantiating on it would make a new term of its own shape, as `a[i]` does beside `a[i + 1]`.
pub(super) fn choose(terms: &Terms, variable: Term, body: Term) -> Vec<Term> {
    let applications = applications(terms, variable, body);
    let candidates: Vec<&Application<'_>> = applications
        .iter()
        .filter(|found| found.args.contains(&variable) && found.matchable)
        .collect();
    let bit = terms.free_variables(variable);
    let loops = |candidate: &Application<'_>| {
        applications.iter().any(|other| {
            other.op == candidate.op
                && other.term != candidate.term
                && candidate.args.iter().zip(other.args).all(|(&own, &theirs)| {
                    own == theirs || own == variable && terms.free_variables(theirs) & bit != 0
                })
        })
    };
    let safe: Vec<Term> =
        candidates.iter().filter(|candidate| !loops(candidate)).map(|found| found.term).collect();
    if safe.is_empty() { candidates.iter().map(|found| found.term).collect() } else { safe }
}

/// The amount added to the variable in an argument, where the variable is no argument by itself.
pub(super) fn shift(terms: &Terms, variable: Term, body: Term) -> Option<Term> {
    let applications = applications(terms, variable, body);
    if applications.iter().any(|found| found.args.contains(&variable)) {
        return None;
    }
    let bit = terms.free_variables(variable);
    applications.iter().flat_map(|found| found.args).find_map(|&arg| match terms.node(arg) {
        Node::Apply(Op::Add, parts) => match parts[..] {
            [left, right] if left == variable && terms.free_variables(right) < bit => Some(right),
            [left, right] if right == variable && terms.free_variables(left) < bit => Some(left),
            _ => None,
        },
        _ => None,
    })
}

/// The applications in `body` whose last argument is the variable moved or mirrored, as in
/// `b[i + 2]` or `b[n - i]`. One is left out if a term of its own shape stands beside it.
pub(super) fn displaced(terms: &Terms, variable: Term, body: Term) -> Vec<Term> {
    let applications = applications(terms, variable, body);
    let bit = terms.free_variables(variable);
    let is_displaced = |found: &&Application<'_>| {
        let Some((&index, others)) = found.args.split_last() else { return false };
        let is_alone = !applications.iter().any(|other| {
            other.op == found.op && other.term != found.term && other.args.starts_with(others)
        });
        let is_fixed = |&arg: &Term| terms.free_variables(arg) & bit == 0;
        let is_sum = matches!(terms.node(index), Node::Apply(Op::Add | Op::Subtract, _));
        found.matchable && is_sum && is_alone && others.iter().all(is_fixed)
    };
    applications.iter().filter(is_displaced).map(|found| found.term).collect()
}

/// The value of `variable` at which `sum`, which adds and subtracts, is `wanted`.
pub(super) fn solve(
    terms: &mut Terms,
    variable: Term,
    mut sum: Term,
    mut wanted: Term,
) -> Option<Term> {
    let bit = terms.free_variables(variable);
    while sum != variable {
        let Node::Apply(op, args) = terms.node(sum).clone() else { return None };
        let &[left, right] = &args[..] else { return None };
        let has_variable = [left, right].map(|side| terms.free_variables(side) & bit != 0);
        (sum, wanted) = match (op, has_variable) {
            (Op::Add, [true, false]) => (left, terms.subtract(wanted, right)),
            (Op::Add, [false, true]) => (right, terms.subtract(wanted, left)),
            (Op::Subtract, [true, false]) => (left, terms.add(wanted, right)),
            (Op::Subtract, [false, true]) => (right, terms.subtract(left, wanted)),
            _ => return None,
        };
    }
    Some(wanted)
}

struct Application<'a> {
    term: Term,
    op: Op,
    args: &'a [Term],
    matchable: bool,
}

/// The applications of uninterpreted functions, and the bytes of strings, that mention the
/// variable and no inner one.
fn applications(terms: &Terms, variable: Term, body: Term) -> Vec<Application<'_>> {
    let bit = terms.free_variables(variable);
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = vec![body];
    while let Some(term) = pending.pop() {
        let is_new = seen.insert(term);
        if !is_new || terms.free_variables(term) & bit == 0 {
            continue;
        }
        if let Some(&quantifier) = terms.named_quantifiers.get(&term) {
            pending.push(quantifier);
            continue;
        }
        match terms.node(term) {
            Node::Apply(Op::Optional { .. }, _) => {}
            Node::Apply(op, args) => {
                pending.extend(args.iter().rev());
                if matches!(op, Op::Function(_) | Op::StringCodeAt)
                    && terms.free_variables(term) < bit << 1
                {
                    found.push(Application {
                        term,
                        op: *op,
                        args,
                        matchable: is_matchable(terms, term),
                    });
                }
            }
            Node::Forall { body, .. } => pending.push(*body),
            _ => {}
        }
    }
    found
}

/// Whether the terms are applications that can be matched, and together mention every variable.
pub(super) fn is_valid(terms: &Terms, variables: &[Term], trigger: &[Term]) -> bool {
    let free_in = |all: &[Term]| all.iter().fold(0, |bits, &it| bits | terms.free_variables(it));
    let is_application = |&term: &Term| {
        matches!(terms.node(term), Node::Apply(Op::Function(_) | Op::StringCodeAt, _))
            && is_matchable(terms, term)
    };
    trigger.iter().all(is_application) && free_in(variables) & !free_in(trigger) == 0
}

/// The solver refuses a trigger that holds a connective or a comparison.
pub(super) fn is_matchable(terms: &Terms, term: Term) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![term];
    while let Some(term) = pending.pop() {
        let is_new = seen.insert(term);
        match terms.node(term) {
            _ if !is_new => {}
            Node::Apply(
                Op::Function(_)
                | Op::Construct { .. }
                | Op::Field { .. }
                | Op::Add
                | Op::Subtract
                | Op::Multiply
                | Op::Divide
                | Op::Modulo
                | Op::StringLength
                | Op::StringConcat
                | Op::StringSubstring
                | Op::StringCodeAt,
                args,
            ) => pending.extend(args),
            Node::Apply(..) | Node::Forall { .. } => return false,
            _ => {}
        }
    }
    true
}
