//! Solves one goal as it stands. Given a new context, the outcome and its model repeat exactly.

use super::context::{Context, Error};
use super::signature::{Encoding, Signature};
use super::solver::{Solver, Strategy, Z3Model};
use super::terms::Terms;
use super::values;
use crate::abstraction::Abstraction;
use crate::wire::Verdict;
use crate::{Effort, Goal, Model, Node, Op, Outcome, Problem, Term};

pub(super) fn solve(
    context: &Context,
    problem: &Problem,
    goal: &Goal,
    opposite_proved: bool,
    limit: u32,
) -> Result<Outcome, Error> {
    let signature = Signature::new(context, &problem.sorts, Encoding::Native, 0)?;
    let mut attempts = Attempts {
        context,
        facts: problem.facts_of(goal),
        terms: Terms::new(problem, &signature),
        plan: plan(problem, goal.effort, limit),
    };
    let model = match attempts.prove(goal.claim)? {
        Found::Proof => return Ok(Outcome::Proved),
        Found::Nothing { saturated: true } => return Ok(Outcome::Saturated),
        Found::Nothing { saturated: false } => return Ok(Outcome::Unknown),
        Found::Refutation(model) => model,
    };
    let outcome = match goal.opposite() {
        None => Outcome::Refuted,
        Some(_) if opposite_proved => Outcome::OppositeProved,
        Some(opposite) => match attempts.prove(opposite)? {
            Found::Proof => Outcome::OppositeProved,
            Found::Refutation(_) | Found::Nothing { .. } => {
                return Ok(Outcome::Refuted(Model::default()));
            }
        },
    };
    let observed = goal.observe.iter().map(|&term| attempts.terms.get(term));
    let observed = observed.collect::<Result<Vec<_>, _>>()?;
    Ok(outcome(values::observe(model, &signature, &observed)?))
}

/// The strategies to try in turn, each with its share of the limit.
fn plan(problem: &Problem, effort: Effort, limit: u32) -> Vec<(Strategy, u32)> {
    let abstraction = Abstraction::new(problem);
    let quantified = problem.is_quantified();
    let non_linear = (0..).zip(&problem.nodes).any(|(index, node)| {
        matches!(node, Node::Apply(Op::Multiply | Op::Divide | Op::Modulo, _))
            && abstraction.is_uninterpreted(Term(index))
    });
    let first = if quantified { Strategy::Direct } else { Strategy::Simplified };
    let limit = limit.div_ceil(problem.nodes.iter().map(slowness).max().unwrap_or(1));
    if non_linear && !quantified && effort == Effort::Modest {
        // A product of bounded factors is settled at once, and any other takes all that it gets.
        return vec![(first, limit.div_ceil(8))];
    }
    let mut plan = vec![(first, limit)];
    if non_linear {
        plan.push((Strategy::OlderArithmetic, limit.div_ceil(3)));
    }
    plan
}

/// A resource unit takes longer in some theories, and the limit has to bite before the clock does.
fn slowness(node: &Node) -> u32 {
    use Op::*;
    match node {
        Node::Apply(
            StringLength | StringConcat | StringSubstring | StringCodeAt | StringContains
            | StringStartsWith | StringEndsWith | StringLess | StringLessOrEqual,
            _,
        ) => 8,
        Node::Forall { .. } => 4,
        Node::Apply(
            FloatAdd | FloatSubtract | FloatMultiply | FloatDivide | FloatSqrt | FloatTruncate
            | FloatEqual | FloatLess | FloatLessOrEqual,
            _,
        ) => 2,
        _ => 1,
    }
}

struct Attempts<'a> {
    context: &'a Context,
    facts: &'a [Term],
    terms: Terms<'a>,
    plan: Vec<(Strategy, u32)>,
}

enum Found {
    Proof,
    Refutation(Z3Model),
    Nothing { saturated: bool },
}

impl Attempts<'_> {
    fn prove(&mut self, claim: Term) -> Result<Found, Error> {
        let facts = self.facts.iter().map(|&fact| self.terms.get(fact));
        let mut formulas = facts.collect::<Result<Vec<_>, _>>()?;
        let claim = self.terms.get(claim)?;
        formulas.push(self.terms.apply(Op::Not, &[claim])?);
        let all = self.terms.apply(Op::And, &formulas)?;

        for &(strategy, limit) in &self.plan {
            let solver = Solver::new(self.context, strategy, limit)?;
            formulas.iter().for_each(|&formula| solver.assert(formula));
            match solver.check()? {
                Verdict::Valid => return Ok(Found::Proof),
                Verdict::Invalid => {
                    // A refutation becomes a user's error, so Z3's word is checked where it can be.
                    let model = solver.model()?;
                    if !model.falsifies(all)? {
                        return Ok(Found::Refutation(model));
                    }
                }
                Verdict::Undecided if solver.is_saturated() => {
                    return Ok(Found::Nothing { saturated: true });
                }
                Verdict::Undecided => {}
            }
        }
        Ok(Found::Nothing { saturated: false })
    }
}
