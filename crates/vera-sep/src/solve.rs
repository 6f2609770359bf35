//! Tries the methods on a problem, the cheapest first.

use crate::checker::{Checker, State};
use crate::clauses::{Heap, System};
use crate::dependencies::{is_recursive, reachable};
use crate::formula::Problem;
use crate::meter::{Meter, Resources};
use crate::print::Printer;
use crate::sample::Sampler;
use crate::shape::{Facts, Theory};
use crate::term::without_overflow;
use crate::{Answer, Proof, Reason, Verdict, boolean, cyclic, refute, segments, syntactic};

const SYNTACTIC_STEPS: u64 = 2_000_000;
const FIRST_SEGMENT_STEPS: u64 = 2_000_000;
/// Before each round of proof search: skeletons to draw, unfoldings in each, and steps in all.
const REFUTATIONS: [(usize, usize, u64); cyclic::ROUNDS] = [
    (12, 24, 100_000),
    (40, 24, 200_000),
    (100, 24, 400_000),
    (0, 0, 0),
    (1000, 40, 4_000_000),
    (0, 0, 0),
    (2, 1100, 8_000_000),
    (20_000, 60, 12_000_000),
    (0, 0, 0),
];

/// The round after which small countermodels are unlikely, and a large one is tried.
const LARGE_MODEL_ROUND: usize = 2;

/// Decides whether the problem's left side entails its right.
///
/// The searches recurse deeply: give the thread 32 MiB of stack.
pub fn solve(problem: &Problem, resources: Resources) -> Answer {
    let meter = Meter::new(resources);
    answer(&meter, || Solver::new(problem, &meter).run())
}

/// Looks only for a countermodel, for as long as the budget lasts. Uses no proof rule, so it can
/// audit a proof.
pub fn find_countermodel(problem: &Problem, resources: Resources) -> Answer {
    let meter = Meter::new(resources);
    answer(&meter, || {
        let (solver, system) = (Solver::new(problem, &meter), System::new(problem));
        let (theory, layouts) =
            (meter.share(30, || Theory::new(&system, &meter)), problem.layouts());
        let mut sampler = Sampler::new(&theory, &layouts);
        let state =
            refute::search(problem, &theory, &mut sampler, &solver.checker, (usize::MAX, 40));
        state.map_or(Verdict::Unknown(Reason::Inconclusive), |state| solver.invalid(&state))
    })
}

pub(crate) fn answer(meter: &Meter, work: impl FnOnce() -> Verdict) -> Answer {
    let found = without_overflow(work).unwrap_or(Verdict::Unknown(Reason::Overflow));
    let verdict = match (found, meter.interruption()) {
        // What was found without the solver may be less than any other run finds.
        (_, Some(failure @ Reason::Solver(_))) => Verdict::Unknown(failure),
        (Verdict::Unknown(Reason::Inconclusive), Some(reason)) => Verdict::Unknown(reason),
        (Verdict::Unknown(Reason::Inconclusive), None) if meter.is_spent() => {
            Verdict::Unknown(Reason::OutOfSteps)
        }
        (found, _) => found,
    };
    Answer { verdict, ever_aborted: meter.ever_aborted() }
}

pub(crate) struct Solver<'a> {
    problem: &'a Problem,
    meter: &'a Meter<'a>,
    checker: Checker<'a>,
    /// What the branches of a proof by unfolding had to spare.
    pub(crate) leftovers: Vec<Heap>,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(problem: &'a Problem, meter: &'a Meter<'a>) -> Solver<'a> {
        Solver { problem, meter, checker: Checker::new(problem, meter), leftovers: Vec::new() }
    }

    pub(crate) fn run(&mut self) -> Verdict {
        let (problem, meter) = (self.problem, self.meter);
        if meter.within(SYNTACTIC_STEPS, || syntactic::is_evident(&problem.goal, meter)) {
            return self.valid("each part of the right side is on the left");
        }
        let system = System::new(problem);
        let used = reachable(&problem.definitions, problem.goal.predicates());
        let is_finite =
            !used.iter().any(|&predicate| is_recursive(&problem.definitions, predicate));
        let verdict = self.by_segments(&system).or_else(|| match (is_finite, system.is_exact) {
            (true, true) => self.by_unfolding(&system, 1).or_else(|| self.by_small_models()),
            (true, false) => (self.by_small_models().filter(is_settled))
                .or_else(|| self.by_reduction())
                .or_else(|| self.by_unfolding(&system, 3)),
            (false, true) => self.by_unfolding(&system, cyclic::ROUNDS),
            (false, false) => (self.by_unfolding(&system, 1))
                .or_else(|| meter.share(60, || self.by_reduction()))
                .or_else(|| self.by_unfolding(&system, cyclic::ROUNDS)),
        });
        verdict.unwrap_or(Verdict::Unknown(Reason::Inconclusive))
    }

    /// A long chain has exponentially many cases but a short proof, so induction gets a turn too.
    fn by_segments(&mut self, system: &System) -> Option<Verdict> {
        let meter = self.meter;
        segments::applies(system).then_some(())?;
        (meter.within(FIRST_SEGMENT_STEPS, || self.by_segment_cases(system)))
            .or_else(|| meter.share(20, || self.by_unfolding(system, 3)))
            .or_else(|| meter.share(80, || self.by_segment_cases(system)))
    }

    fn by_segment_cases(&self, system: &System) -> Option<Verdict> {
        match segments::decide(system, self.meter)? {
            segments::Decision::Valid(0) => Some(self.valid("the left side has no model")),
            segments::Decision::Valid(cases) => Some(self.valid(format!(
                "in each of {cases} case(s) of which list segments are empty, the right side follows \
                 the left side's cells and segments exactly once, and no alias can end a segment early"
            ))),
            segments::Decision::Refuted(state) => Some(self.confirm(&state)).filter(is_settled),
        }
    }

    fn by_small_models(&self) -> Option<Verdict> {
        Some(match boolean::decide(self.problem, self.meter)? {
            boolean::Decision::Valid(cells) => self.valid(format!(
                "a countermodel would need at most {cells} cell(s), and Z3 finds that there is none"
            )),
            boolean::Decision::Refuted(state) => self.confirm(&state),
        })
    }

    fn by_reduction(&self) -> Option<Verdict> {
        let (parts, reason) = syntactic::reduce(&self.problem.goal, &self.problem.layouts())?;
        let mut proof = Proof::single(self.statement(), reason);
        for goal in parts {
            let part = Problem { goal, ..self.problem.clone() };
            self.meter.spend(100_000).then_some(())?;
            let Verdict::Valid(own) = Solver::new(&part, self.meter).run() else { return None };
            proof.append_indented(own);
        }
        Some(Verdict::Valid(proof))
    }

    /// Looks for a countermodel and for a proof in turn.
    pub(crate) fn by_unfolding(&mut self, system: &System, rounds: usize) -> Option<Verdict> {
        let (problem, meter) = (self.problem, self.meter);
        let is_satisfiability = system.is_exact && system.right.is_none();
        let theory =
            meter.share(if is_satisfiability { 97 } else { 30 }, || Theory::new(system, meter));
        let layouts = problem.layouts();
        let mut sampler = Sampler::new(&theory, &layouts);
        let mut prover =
            cyclic::Prover::new(&theory, &self.checker, Sampler::new(&theory, &layouts));
        let has_model = |left| Facts::new(&theory, left, &[]).is_satisfiable();
        let is_satisfiable =
            is_satisfiability && meter.share(50, || system.left.iter().any(has_model));
        for (round, &(skeletons, limit, steps)) in REFUTATIONS.iter().enumerate().take(rounds) {
            let search = || {
                refute::search(problem, &theory, &mut sampler, &self.checker, (skeletons, limit))
            };
            if let Some(state) = meter.within(steps, search) {
                return Some(self.invalid(&state));
            }
            if round == LARGE_MODEL_ROUND {
                // A sampler of its own leaves the other rounds their draws.
                let mut sampler = Sampler::new(&theory, &layouts);
                let search = || refute::search_large(problem, &theory, &mut sampler, &self.checker);
                if let Some(state) = meter.share(60, search) {
                    return Some(self.invalid(&state));
                }
            }
            if is_satisfiable {
                if round == LARGE_MODEL_ROUND {
                    return Some(Verdict::Unknown(Reason::ModelTooLarge));
                }
            } else if let Some(derivations) = prover.round(round) {
                let names = system.predicates.iter().map(|predicate| &predicate.name[..]);
                let printer = Printer::new(&problem.goal, names.collect());
                let mut proof = Proof::default();
                if derivations.len() != 1 {
                    proof = Proof::single(self.statement(), "take each case of the left side");
                }
                let depth = proof.steps.len();
                for derivation in derivations {
                    derivation.write(&printer, depth, &mut proof);
                    derivation.leftovers(&mut self.leftovers);
                }
                return Some(Verdict::Valid(proof));
            }
        }
        None
    }

    fn confirm(&self, state: &State) -> Verdict {
        if self.checker.confirms(state) {
            self.invalid(state)
        } else {
            Verdict::Unknown(Reason::Unconfirmed)
        }
    }

    /// For a state that the checker has confirmed.
    fn invalid(&self, state: &State) -> Verdict {
        Verdict::Invalid(refute::model(self.problem, state))
    }

    fn valid(&self, reason: impl Into<String>) -> Verdict {
        Verdict::Valid(Proof::single(self.statement(), reason))
    }

    fn statement(&self) -> String {
        self.problem.to_string()
    }
}

fn is_settled(verdict: &Verdict) -> bool {
    !matches!(verdict, Verdict::Unknown(_))
}
