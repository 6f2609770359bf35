//! Checks the abstraction of a problem's goals in turn, asserting each fact once.

use rustc_hash::FxHashMap;

use super::context::{Context, Error, allocated_bytes};
use super::signature::{Signature, Strings};
use super::solver::{Solver, Strategy};
use super::terms::Terms;
use crate::abstraction::Abstraction;
use crate::wire::{Screening, Verdict};
use crate::{Goal, Problem, SortDecl, Term};

/// A context never frees a sort and its tables never shrink, so it is replaced past these.
const MOST_SIGNATURES: usize = 256;
const MOST_BYTES: u64 = 96 << 20;

pub(super) struct Screener {
    context: Context,
    signatures: FxHashMap<Vec<SortDecl>, Signature>,
    /// A solver with no assertion in it, and its limit.
    spare: Option<(Solver, u32)>,
}

impl Screener {
    pub(super) fn new() -> Result<Screener, Error> {
        Ok(Screener { context: Context::new()?, signatures: FxHashMap::default(), spare: None })
    }

    /// Has Z3 load what its first check needs.
    pub(super) fn warm_up(&mut self) -> Result<(), Error> {
        let limit = crate::Budget::default().warm_limit();
        let solver = Solver::new(&self.context, Strategy::Linear, limit)?;
        solver.push();
        solver.check()?;
        solver.pop();
        self.spare = Some((solver, limit));
        Ok(())
    }

    pub(super) fn is_worn(&self) -> bool {
        self.signatures.len() > MOST_SIGNATURES || allocated_bytes() > MOST_BYTES
    }

    pub(super) fn screen(
        &mut self,
        problem: &Problem,
        goals: &[usize],
        limit: u32,
        report: &mut dyn FnMut(Screening) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !self.signatures.contains_key(&problem.sorts) {
            let tag = self.signatures.len();
            let signature = Signature::new(&self.context, &problem.sorts, Strings::Numbered, tag)?;
            self.signatures.insert(problem.sorts.clone(), signature);
        }
        let abstraction = Abstraction::new(problem);
        let solver = self.spare.take().filter(|(_, its)| *its == limit).map(|(solver, _)| solver);
        solver.iter().for_each(Solver::push);
        let mut batch = Batch {
            context: &self.context,
            problem,
            terms: Terms::new(problem, &self.signatures[&problem.sorts], Some(&abstraction)),
            limit,
            solver,
            asserted: 0,
        };
        for &goal in goals {
            let goal = &problem.goals[goal];
            let claim = batch.check(goal, goal.claim)?;
            let opposite = goal.opposite().filter(|_| claim == Verdict::Invalid);
            let opposite = opposite.map(|opposite| batch.check(goal, opposite)).transpose()?;
            report(Screening { claim, opposite })?;
        }
        batch.solver.iter().for_each(Solver::pop);
        self.spare = batch.solver.map(|solver| (solver, limit));
        Ok(())
    }
}

struct Batch<'a> {
    context: &'a Context,
    problem: &'a Problem,
    terms: Terms<'a>,
    limit: u32,
    /// Holds the first `asserted` facts, in a scope of their own.
    solver: Option<Solver>,
    asserted: usize,
}

impl Batch<'_> {
    fn check(&mut self, goal: &Goal, claim: Term) -> Result<Verdict, Error> {
        let solver = match self.solver.take() {
            Some(solver) => solver,
            None => {
                self.asserted = 0;
                let solver = Solver::new(self.context, Strategy::Linear, self.limit)?;
                solver.push();
                solver
            }
        };
        let facts = self.problem.facts_of(goal);
        for &fact in &facts[self.asserted..] {
            solver.assert(self.terms.get(fact)?);
        }
        self.asserted = facts.len();

        solver.push();
        solver.assert(self.terms.negation(claim)?);
        let verdict = solver.check()?;
        // A solver that was stopped halfway may have lost assertions.
        if verdict != Verdict::Undecided {
            solver.pop();
            self.solver = Some(solver);
        }
        Ok(verdict)
    }
}
