//! Checks the abstraction of a problem's goals in turn, asserting each fact once.

use rustc_hash::FxHashMap;
use vera_smt_ir::{Budget, Effort, Goal, Op, Problem, Screening, SortDecl, Validity};
use z3_sys::Z3_ast;

use super::abstract_terms::AbstractTerms;
use super::context::{Context, Error, allocated_bytes};
use super::solver::{Solver, Strategy};
use super::sort_table::{SortEncoding, SortTable};

/// A context never frees a sort and its tables never shrink, so it is replaced past these.
const MAX_SORT_TABLES: usize = 256;
const MAX_CONTEXT_BYTES: u64 = 96 << 20;
/// How many facts are asserted between two flushes: checks whose only purpose is to make Z3 process
/// the facts, once, outside any goal's scope.
const FACTS_PER_FLUSH: usize = 64;

/// Screens one goal in new contexts, with each of the two arithmetic solvers if need be.
pub(super) fn in_fresh_context(
    problem: &Problem,
    goal: usize,
    limit: u32,
) -> Result<Screening, Error> {
    let mut best = Screening { claim: Validity::Undecided, opposite: None };
    for strategy in [Strategy::Direct, Strategy::OlderArithmetic] {
        Screener::new(strategy)?.screen(problem, &[goal], 1, limit, &mut |screenings| {
            let informative = screenings.iter().find(|it| it.claim != Validity::Undecided);
            best = *informative.unwrap_or(&best);
            Ok(())
        })?;
        if best.is_decided() || problem.goals[goal].effort == Effort::Minimal {
            break;
        }
    }
    Ok(best)
}

/// One Z3 context, in which problem after problem can be screened.
pub(super) struct Screener {
    context: Context,
    strategy: Strategy,
    sort_tables: FxHashMap<Vec<SortDecl>, SortTable>,
    /// A solver with no assertion in it, and its limit.
    idle_solver: Option<(Solver, u32)>,
}

impl Screener {
    fn new(strategy: Strategy) -> Result<Screener, Error> {
        let context = Context::new()?;
        Ok(Screener { context, strategy, sort_tables: FxHashMap::default(), idle_solver: None })
    }

    /// A screener to reuse. It has made one check already, because the first is the slowest.
    pub(super) fn warm() -> Result<Screener, Error> {
        let mut this = Screener::new(Strategy::Incremental)?;
        let limit = Budget::default().warm_limit();
        let solver = Solver::new(&this.context, this.strategy, limit)?;
        solver.push();
        solver.check()?;
        solver.pop();
        this.idle_solver = Some((solver, limit));
        Ok(this)
    }

    pub(super) fn should_be_replaced(&self) -> bool {
        self.sort_tables.len() > MAX_SORT_TABLES || allocated_bytes() > MAX_CONTEXT_BYTES
    }

    /// Most goals hold and a check has a fixed cost, so `group_size` goals are first tried as one.
    pub(super) fn screen(
        &mut self,
        problem: &Problem,
        goals: &[usize],
        group_size: usize,
        limit: u32,
        report: &mut dyn FnMut(&[Screening]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !self.sort_tables.contains_key(&problem.sorts) {
            let tag = self.sort_tables.len();
            let sort_table =
                SortTable::new(&self.context, &problem.sorts, SortEncoding::Numbered, tag)?;
            self.sort_tables.insert(problem.sorts.clone(), sort_table);
        }
        let solver = self
            .idle_solver
            .take()
            .filter(|(_, its_limit)| *its_limit == limit)
            .map(|(solver, _)| solver);
        solver.iter().for_each(Solver::push);
        let mut screener = ProblemScreener {
            context: &self.context,
            strategy: self.strategy,
            problem,
            terms: AbstractTerms::new(problem, &self.sort_tables[&problem.sorts]),
            limit,
            solver,
            facts: 0,
            axioms: 0,
        };
        let goals: Vec<&Goal> = goals.iter().map(|&goal| &problem.goals[goal]).collect();
        for group in goals.chunks(group_size) {
            // A claim of falsehood asks whether the facts have a model, and would spoil any group.
            let can_be_grouped = |goal: &&&Goal| !problem.claims_falsehood(goal);
            let grouped = &group[..group.iter().take_while(can_be_grouped).count()];
            let proved =
                if grouped.len() > 1 && screener.all_hold(grouped)? { grouped.len() } else { 0 };
            let mut screenings = vec![Screening { claim: Validity::Valid, opposite: None }; proved];
            for goal in &group[proved..] {
                screenings.push(screener.screen(goal)?);
            }
            report(&screenings)?;
        }
        screener.solver.iter().for_each(Solver::pop);
        self.idle_solver = screener.solver.map(|solver| (solver, limit));
        Ok(())
    }
}

/// The state of screening the goals of one problem.
struct ProblemScreener<'a> {
    context: &'a Context,
    strategy: Strategy,
    problem: &'a Problem,
    terms: AbstractTerms<'a>,
    limit: u32,
    /// Holds the first `facts` facts and the first `axioms` axioms, in a scope of their own.
    solver: Option<Solver>,
    facts: usize,
    axioms: usize,
}

impl ProblemScreener<'_> {
    fn screen(&mut self, goal: &Goal) -> Result<Screening, Error> {
        let is_exact = self.terms.is_exact(goal);
        let mut validity = |claim| {
            let claim = self.terms.get(claim)?;
            self.check(goal, claim)
        };
        let claim = validity(goal.claim)?;
        // An inexact refutation settles nothing, so it is not worth following up.
        let opposite = goal.opposite().filter(|_| claim == Validity::Invalid && is_exact);
        Ok(Screening { claim, opposite: opposite.map(validity).transpose()? })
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
        Ok(self.check(first, rest)? == Validity::Valid)
    }

    /// Whether a claim follows from the facts of a goal.
    fn check(&mut self, goal: &Goal, claim: Z3_ast) -> Result<Validity, Error> {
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
        debug_assert!(self.facts <= facts.len(), "a goal sees fewer facts than the one before");
        let should_flush =
            self.facts > 0 && self.facts / FACTS_PER_FLUSH < facts.len() / FACTS_PER_FLUSH;
        for &fact in &facts[self.facts..] {
            solver.assert(self.terms.get(fact)?);
        }
        let axioms = self.terms.axioms();
        axioms[self.axioms..].iter().for_each(|&axiom| solver.assert(axiom));
        (self.facts, self.axioms) = (facts.len(), axioms.len());

        // Until a check outside a goal's scope has processed a fact, Z3 walks it again at every
        // check.
        if should_flush
            && solver.check_assuming(self.terms.apply(Op::Or, &[])?)? == Validity::Undecided
        {
            return Ok(Validity::Undecided);
        }
        solver.push();
        solver.assert(self.terms.apply(Op::Not, &[claim])?);
        let validity = solver.check()?;
        // A solver that was stopped halfway may have lost assertions.
        if validity != Validity::Undecided {
            solver.pop();
            self.solver = Some(solver);
        }
        Ok(validity)
    }
}
