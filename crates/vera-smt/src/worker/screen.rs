//! Checks the abstraction of a problem's goals in turn, asserting each fact once.

use rustc_hash::FxHashMap;
use z3_sys::Z3_ast;

use super::abstract_terms::AbstractTerms;
use super::context::{Context, Error, allocated_bytes};
use super::signature::{Encoding, Signature};
use super::solver::{Solver, Strategy};
use crate::wire::{Screening, Verdict};
use crate::{Budget, Goal, Node, Op, Problem, SortDecl};

/// A context never frees a sort and its tables never shrink, so it is replaced past these.
const MOST_SIGNATURES: usize = 256;
const MOST_BYTES: u64 = 96 << 20;
/// Facts between two of the checks that only make Z3 take them in.
const DIGEST_EVERY: usize = 64;

/// Screens one goal in new contexts, with each of the two arithmetic solvers if need be.
pub(super) fn afresh(problem: &Problem, goal: usize, limit: u32) -> Result<Screening, Error> {
    let mut best = Screening { claim: Verdict::Undecided, opposite: None };
    for strategy in [Strategy::Direct, Strategy::OlderArithmetic] {
        Screener::new(strategy)?.screen(problem, &[goal], 1, limit, &mut |screenings| {
            let informative = screenings.iter().find(|it| it.claim != Verdict::Undecided);
            best = *informative.unwrap_or(&best);
            Ok(())
        })?;
        if best.is_decided() {
            break;
        }
    }
    Ok(best)
}

pub(super) struct Screener {
    context: Context,
    strategy: Strategy,
    signatures: FxHashMap<Vec<SortDecl>, Signature>,
    /// A solver with no assertion in it, and its limit.
    spare: Option<(Solver, u32)>,
}

impl Screener {
    fn new(strategy: Strategy) -> Result<Screener, Error> {
        let context = Context::new()?;
        Ok(Screener { context, strategy, signatures: FxHashMap::default(), spare: None })
    }

    /// One to keep, which has already paid for its first check.
    pub(super) fn warm() -> Result<Screener, Error> {
        let mut this = Screener::new(Strategy::Direct)?;
        let limit = Budget::default().warm_limit();
        let solver = Solver::new(&this.context, this.strategy, limit)?;
        solver.push();
        solver.check()?;
        solver.pop();
        this.spare = Some((solver, limit));
        Ok(this)
    }

    pub(super) fn is_worn(&self) -> bool {
        self.signatures.len() > MOST_SIGNATURES || allocated_bytes() > MOST_BYTES
    }

    /// Most goals hold and a check has a fixed cost, so `together` goals are first tried as one.
    pub(super) fn screen(
        &mut self,
        problem: &Problem,
        goals: &[usize],
        together: usize,
        limit: u32,
        report: &mut dyn FnMut(&[Screening]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !self.signatures.contains_key(&problem.sorts) {
            let tag = self.signatures.len();
            let signature = Signature::new(&self.context, &problem.sorts, Encoding::Numbered, tag)?;
            self.signatures.insert(problem.sorts.clone(), signature);
        }
        let solver = self.spare.take().filter(|(_, its)| *its == limit).map(|(solver, _)| solver);
        solver.iter().for_each(Solver::push);
        let mut batch = Batch {
            context: &self.context,
            strategy: self.strategy,
            problem,
            terms: AbstractTerms::new(problem, &self.signatures[&problem.sorts]),
            limit,
            solver,
            facts: 0,
            axioms: 0,
        };
        let goals: Vec<&Goal> = goals.iter().map(|&goal| &problem.goals[goal]).collect();
        for group in goals.chunks(together) {
            // A claim of falsehood asks whether the facts have a model, and would spoil any group.
            let is_likely = |goal: &&&Goal| *problem.node(goal.claim) != Node::Bool(false);
            let likely = &group[..group.iter().take_while(is_likely).count()];
            let held = if likely.len() > 1 && batch.all_hold(likely)? { likely.len() } else { 0 };
            let mut screenings = vec![Screening { claim: Verdict::Valid, opposite: None }; held];
            for goal in &group[held..] {
                screenings.push(batch.screen(goal)?);
            }
            report(&screenings)?;
        }
        batch.solver.iter().for_each(Solver::pop);
        self.spare = batch.solver.map(|solver| (solver, limit));
        Ok(())
    }
}

struct Batch<'a> {
    context: &'a Context,
    strategy: Strategy,
    problem: &'a Problem,
    terms: AbstractTerms<'a>,
    limit: u32,
    /// Holds the first so many facts and axioms, in a scope of their own.
    solver: Option<Solver>,
    facts: usize,
    axioms: usize,
}

impl Batch<'_> {
    fn screen(&mut self, goal: &Goal) -> Result<Screening, Error> {
        let mut verdict = |claim| {
            let claim = self.terms.get(claim)?;
            self.check(goal, claim)
        };
        let claim = verdict(goal.claim)?;
        let opposite = goal.opposite().filter(|_| claim == Verdict::Invalid);
        Ok(Screening { claim, opposite: opposite.map(verdict).transpose()? })
    }

    /// Checks `claim1 and (later facts => claim2 and (...))`, so that no claim sees a later fact.
    fn all_hold(&mut self, group: &[&Goal]) -> Result<bool, Error> {
        let Some(first) = group.first() else { return Ok(true) };
        let mut rest = self.terms.apply(Op::And, &[])?;
        for (index, goal) in group.iter().enumerate().rev() {
            let claim = self.terms.get(goal.claim)?;
            rest = self.terms.apply(Op::And, &[claim, rest])?;
            let before = group[index.saturating_sub(1)];
            let added = &self.problem.facts_of(goal)[before.facts as usize..];
            // The claim before must hold anyway, so assuming it adds nothing.
            let added = added.iter().filter(|&&fact| fact != before.claim);
            let added = added.map(|&fact| self.terms.get(fact)).collect::<Result<Vec<_>, _>>()?;
            if !added.is_empty() {
                let premise = self.terms.apply(Op::And, &added)?;
                rest = self.terms.apply(Op::Implies, &[premise, rest])?;
            }
        }
        Ok(self.check(first, rest)? == Verdict::Valid)
    }

    /// Whether a claim follows from the facts of a goal.
    fn check(&mut self, goal: &Goal, claim: Z3_ast) -> Result<Verdict, Error> {
        let solver = match self.solver.take() {
            Some(solver) => solver,
            None => {
                (self.facts, self.axioms) = (0, 0);
                let solver = Solver::new(self.context, self.strategy, self.limit)?;
                solver.push();
                solver
            }
        };
        let facts = self.problem.facts_of(goal);
        let digest = self.facts > 0 && self.facts / DIGEST_EVERY < facts.len() / DIGEST_EVERY;
        for &fact in &facts[self.facts..] {
            solver.assert(self.terms.get(fact)?);
        }
        let axioms = self.terms.axioms();
        axioms[self.axioms..].iter().for_each(|&axiom| solver.assert(axiom));
        (self.facts, self.axioms) = (facts.len(), axioms.len());

        // Z3 walks again, at every check, each fact that no check outside the goal's scope has met.
        if digest && solver.check_assuming(self.terms.apply(Op::Or, &[])?)? == Verdict::Undecided {
            return Ok(Verdict::Undecided);
        }
        solver.push();
        solver.assert(self.terms.apply(Op::Not, &[claim])?);
        let verdict = solver.check()?;
        // A solver that was stopped halfway may have lost assertions.
        if verdict != Verdict::Undecided {
            solver.pop();
            self.solver = Some(solver);
        }
        Ok(verdict)
    }
}
