//! Solves one goal as it stands. Given a new context, the outcome and its model repeat exactly.

use vera_smt_ir::{Abstraction, Effort, Goal, Model, Node, Op, Outcome, Problem, Term, Validity};

use super::context::{Context, Error};
use super::solver::{Solver, Strategy, Z3Model};
use super::sort_table::{SortEncoding, SortTable};
use super::terms::Terms;
use super::values;

/// The limit is divided by this for a non-linear goal of modest effort.
const MODEST_NON_LINEAR_DIVISOR: u32 = 8;
/// The limit is divided by this for the older arithmetic solver, which is tried second.
const SECOND_STRATEGY_DIVISOR: u32 = 3;
/// The limit is divided by this for eager instantiation, which is tried first.
const EAGER_DIVISOR: u32 = 4;

pub(super) fn solve(
    context: &Context,
    problem: &Problem,
    goal: &Goal,
    opposite_proved: bool,
    limit: u32,
) -> Result<Outcome, Error> {
    let sort_table = SortTable::new(context, &problem.sorts, SortEncoding::Native, 0)?;
    let mut solver = GoalSolver {
        context,
        facts: problem.facts_of(goal),
        terms: Terms::new(problem, &sort_table),
        plan: plan(problem, goal.effort, limit),
    };
    let model = match solver.prove(goal.claim)? {
        ProofResult::Proof => return Ok(Outcome::Proved),
        ProofResult::Undecided { saturated: true } => return Ok(Outcome::Saturated),
        ProofResult::Undecided { saturated: false } => return Ok(Outcome::Unknown),
        ProofResult::Refutation(model) => model,
    };
    let outcome = match goal.opposite() {
        None => Outcome::Refuted,
        Some(_) if opposite_proved => Outcome::OppositeProved,
        Some(opposite) => match solver.prove(opposite)? {
            ProofResult::Proof => Outcome::OppositeProved,
            ProofResult::Refutation(_) | ProofResult::Undecided { .. } => {
                return Ok(Outcome::Refuted(Model::default()));
            }
        },
    };
    let observed = goal.observe.iter().map(|&term| solver.terms.get(term));
    let observed = observed.collect::<Result<Vec<_>, _>>()?;
    Ok(outcome(values::observe(model, &sort_table, &observed)?))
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
        return vec![(first, limit.div_ceil(MODEST_NON_LINEAR_DIVISOR))];
    }
    let mut plan = vec![(first, limit)];
    if quantified && effort == Effort::Full {
        plan.insert(0, (Strategy::Eager, limit.div_ceil(EAGER_DIVISOR)));
    }
    if non_linear {
        plan.push((Strategy::OlderArithmetic, limit.div_ceil(SECOND_STRATEGY_DIVISOR)));
    }
    plan
}

/// How many times longer a resource unit takes in the node's theory. The limit is divided by this,
/// so that it is still reached before the deadline.
fn slowness(node: &Node) -> u32 {
    use Op::*;
    match node {
        Node::Apply(op, _) if op.is_on_strings() => 8,
        Node::Forall { .. } => 4,
        Node::Apply(
            FloatAdd | FloatSubtract | FloatMultiply | FloatDivide | FloatSqrt | FloatTruncate
            | FloatEqual | FloatLess | FloatLessOrEqual,
            _,
        ) => 2,
        _ => 1,
    }
}

struct GoalSolver<'a> {
    context: &'a Context,
    facts: &'a [Term],
    terms: Terms<'a>,
    plan: Vec<(Strategy, u32)>,
}

enum ProofResult {
    Proof,
    Refutation(Z3Model),
    Undecided { saturated: bool },
}

impl GoalSolver<'_> {
    fn prove(&mut self, claim: Term) -> Result<ProofResult, Error> {
        let facts = self.facts.iter().map(|&fact| self.terms.get(fact));
        let mut formulas = facts.collect::<Result<Vec<_>, _>>()?;
        let claim = self.terms.get(claim)?;
        formulas.push(self.terms.apply(Op::Not, &[claim])?);
        let all = self.terms.apply(Op::And, &formulas)?;

        for &(strategy, limit) in &self.plan {
            let solver = Solver::new(self.context, strategy, limit)?;
            formulas.iter().for_each(|&formula| solver.assert(formula));
            match solver.check()? {
                Validity::Valid => return Ok(ProofResult::Proof),
                Validity::Invalid => {
                    // A refutation becomes a user's error, so the model is checked where it can be.
                    let model = solver.model()?;
                    if !model.falsifies(all)? {
                        return Ok(ProofResult::Refutation(model));
                    }
                }
                // Z3 can miss an instance in one order of search that it finds in another.
                Validity::Undecided if matches!(strategy, Strategy::Eager) => {}
                Validity::Undecided if solver.is_saturated() => {
                    return Ok(ProofResult::Undecided { saturated: true });
                }
                Validity::Undecided => {}
            }
        }
        Ok(ProofResult::Undecided { saturated: false })
    }
}
