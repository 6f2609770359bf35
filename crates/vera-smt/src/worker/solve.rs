//! Solves one goal as it stands. Given a new context, the outcome and its model repeat exactly.

use super::context::{Context, Error};
use super::signature::{Encoding, Signature};
use super::solver::{Solver, Strategy};
use super::terms::Terms;
use super::values;
use crate::abstraction::Abstraction;
use crate::wire::Verdict;
use crate::{Goal, Model, Node, Op, Outcome, Problem, Sort, SortDecl, Term};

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
        plan: plan(problem, limit),
    };
    let refuter = match attempts.prove(goal.claim)? {
        Found::Proof => return Ok(Outcome::Proved),
        Found::Nothing => return Ok(Outcome::Unknown),
        Found::Refutation(solver) => solver,
    };
    let outcome = match goal.opposite() {
        None => Outcome::Refuted,
        Some(_) if opposite_proved => Outcome::OppositeProved,
        Some(opposite) => match attempts.prove(opposite)? {
            Found::Proof => Outcome::OppositeProved,
            Found::Refutation(_) | Found::Nothing => return Ok(Outcome::Refuted(Model::default())),
        },
    };
    let observed = goal.observe.iter().map(|&term| attempts.terms.get(term));
    let observed = observed.collect::<Result<Vec<_>, _>>()?;
    Ok(outcome(values::observe(&refuter, &signature, &observed)?))
}

/// The strategies to try in turn, each with its share of the limit.
fn plan(problem: &Problem, limit: u32) -> Vec<(Strategy, u32)> {
    let abstraction = Abstraction::new(problem);
    let quantified = problem.nodes.iter().any(|node| matches!(node, Node::Forall { .. }));
    let non_linear = (0..).zip(&problem.nodes).any(|(index, node)| {
        matches!(node, Node::Apply(Op::Multiply | Op::Divide | Op::Modulo, _))
            && abstraction.is_uninterpreted(Term(index))
    });
    let sorts = problem.functions.iter().map(|function| function.result);
    let fields = problem.sorts.iter().flat_map(|sort| match sort {
        SortDecl::Data(constructors) => constructors.concat(),
        SortDecl::Opaque => Vec::new(),
    });
    let wide = sorts.chain(fields).any(|sort| matches!(sort, Sort::Float | Sort::String));

    // A unit takes longer in some theories, and the limit has to bite before the clock does.
    let (first, slowness) = match (quantified, wide) {
        (true, _) => (Strategy::Direct, 4),
        (false, true) => (Strategy::Simplified, 2),
        (false, false) => (Strategy::Simplified, 1),
    };
    let limit = limit.div_ceil(slowness);
    let mut plan = vec![(first, limit)];
    if non_linear {
        plan.push((Strategy::OlderArithmetic, limit.div_ceil(3)));
    }
    plan
}

struct Attempts<'a> {
    context: &'a Context,
    facts: &'a [Term],
    terms: Terms<'a>,
    plan: Vec<(Strategy, u32)>,
}

enum Found {
    Proof,
    Refutation(Solver),
    Nothing,
}

impl Attempts<'_> {
    fn prove(&mut self, claim: Term) -> Result<Found, Error> {
        for &(strategy, limit) in &self.plan {
            let solver = Solver::new(self.context, strategy, limit)?;
            for &fact in self.facts {
                solver.assert(self.terms.get(fact)?);
            }
            let claim = self.terms.get(claim)?;
            solver.assert(self.terms.apply(Op::Not, &[claim])?);
            match solver.check()? {
                Verdict::Valid => return Ok(Found::Proof),
                Verdict::Invalid => return Ok(Found::Refutation(solver)),
                Verdict::Undecided => {}
            }
        }
        Ok(Found::Nothing)
    }
}
