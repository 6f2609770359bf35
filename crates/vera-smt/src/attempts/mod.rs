//! The forms in which the fresh lane tries one goal.
//!
//! Facts that are not needed can drown a short proof, so a goal is first tried without its optional
//! facts, and then with one more level of them at a time. Z3's theory of strings is slow beside
//! quantifiers and single bytes, so such a goal is also tried with axioms in its place.
//!
//! A proof of any form is a proof of the goal. Only the *plain* form, which has no optional fact
//! and Z3's own strings, gives a model.

mod rewrite;
mod string_axioms;

use self::rewrite::Rewriter;
use crate::slice::Slice;
use crate::{Effort, Node, Op, Outcome, Problem, Question, Term};

/// The budget of the plain form is divided by this where axioms for strings have been tried beside
/// a quantifier. Z3's own strings seldom do better there.
const QUANTIFIED_STRINGS_DIVISOR: u32 = 4;
/// Of the forms with quantifiers, that with the first level of optional facts gets the whole
/// budget. It is divided by this for the others, so that all end well before the deadline.
const OTHER_LEVELS_DIVISOR: u32 = 2;

/// Decides the one goal of `problem`. `solve` is given a form of it, and what to divide the budget
/// by.
pub(crate) fn decide<E>(
    problem: &Problem,
    mut solve: impl FnMut(&Problem, u32) -> Result<Outcome, E>,
) -> Result<Outcome, E> {
    let goal = &problem.goals[0];
    let has_optional = !optional_levels(problem).is_empty();
    let has_strings = operations(problem).any(Op::is_on_strings);
    if !has_optional && !has_strings {
        return solve(problem, 1);
    }
    let plain = plain_form(problem);
    let is_quantified = plain.problem.is_quantified();
    let reads_bytes = operations(&plain.problem).any(|op| op == Op::StringCodeAt);
    let wants_model = !goal.observe.is_empty();
    let is_plain_last = !wants_model
        && (reads_bytes || is_quantified && operations(&plain.problem).any(Op::is_on_strings));

    let tries_optional = goal.effort == Effort::Full && !wants_model;
    let main_level = optional_levels(problem).first().copied().filter(|_| tries_optional);
    let divisor = |level| match main_level {
        Some(main) if main != level && (level > 0 || is_quantified) => OTHER_LEVELS_DIVISOR,
        _ => 1,
    };

    let mut outcome = Outcome::Unknown;
    if !is_plain_last {
        outcome = plain.restore(solve(&plain.problem, divisor(0))?);
        let is_open = has_optional || outcome == Outcome::Unknown;
        if outcome == Outcome::Proved || wants_model || !is_open {
            return Ok(outcome);
        }
    }

    let restated = has_strings.then(|| string_axioms::restate(problem));
    let whole = restated.as_ref().unwrap_or(problem);
    let mut levels = Vec::from_iter(is_plain_last.then_some(0));
    if tries_optional {
        levels.extend(optional_levels(whole));
    }
    for level in levels {
        match solve(&form_at_level(whole, level).problem, divisor(level))? {
            Outcome::Proved => return Ok(Outcome::Proved),
            Outcome::Saturated if level == 0 => outcome = Outcome::Saturated,
            _ => {}
        }
    }

    if is_plain_last {
        let divisor = if is_quantified { QUANTIFIED_STRINGS_DIVISOR } else { 1 };
        let last = plain.restore(solve(&plain.problem, divisor)?);
        if last != Outcome::Unknown || !is_quantified {
            outcome = last;
        }
    }
    Ok(outcome)
}

/// The one form that stands for all in a script. It has every optional fact, and has axioms for
/// strings if it has a quantifier.
pub(crate) fn fullest_form(problem: Problem) -> Problem {
    if !problem.is_quantified() || !operations(&problem).any(Op::is_on_strings) {
        return problem;
    }
    let restated = string_axioms::restate(&problem);
    Slice::new(&restated, &restated.goals[0]).problem
}

fn operations(problem: &Problem) -> impl Iterator<Item = Op> {
    problem.nodes.iter().filter_map(|node| match node {
        Node::Apply(op, _) => Some(*op),
        _ => None,
    })
}

/// In ascending order.
fn optional_levels(problem: &Problem) -> Vec<u8> {
    let level = |op| if let Op::Optional { level } = op { Some(level) } else { None };
    let mut levels: Vec<u8> = operations(problem).filter_map(level).collect();
    levels.sort_unstable();
    levels.dedup();
    levels
}

/// Z3 rewrites its operations on strings, so a trigger that holds one would never match.
fn plain_form(problem: &Problem) -> Slice {
    let mut holds_string_operation: Vec<bool> = Vec::with_capacity(problem.nodes.len());
    for node in &problem.nodes {
        let is_one = matches!(node, Node::Apply(op, _) if op.is_on_strings());
        let holds = is_one || node.children().any(|child| holds_string_operation[child.index()]);
        holds_string_operation.push(holds);
    }
    let mut problem = problem.clone();
    for node in &mut problem.nodes {
        if let Node::Forall { triggers, .. } = node {
            let can_match =
                |trigger: &[Term]| !trigger.iter().any(|it| holds_string_operation[it.index()]);
            *triggers = triggers.iter().filter(|trigger| can_match(trigger)).cloned().collect();
        }
    }
    let problem = with_optional_facts(&problem, 0);
    Slice::new(&problem, &problem.goals[0])
}

/// Asks only for a proof, with the optional facts up to `level`.
fn form_at_level(problem: &Problem, level: u8) -> Slice {
    let mut problem = with_optional_facts(problem, level);
    problem.goals[0].question = Question::Valid;
    Slice::new(&problem, &problem.goals[0])
}

fn with_optional_facts(problem: &Problem, most: u8) -> Problem {
    let mut rewriter = Rewriter::new(problem);
    rewriter.rewrite(problem, |rewriter, _, node| match node {
        Node::Apply(Op::Optional { level }, operands) if level <= most => operands[0],
        Node::Apply(Op::Optional { .. }, _) => rewriter.add(Node::Bool(true)),
        other => rewriter.add_simplified(other),
    });
    rewriter.finish()
}
