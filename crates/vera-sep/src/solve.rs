//! Tries the methods on a problem, the cheapest first.

use tracing::debug_span;

use crate::checker::{Checker, State};
use crate::clauses::{Heap, System};
use crate::dependencies::{is_recursive, reachable};
use crate::formula::EntailmentProblem;
use crate::meter::{Meter, Resources};
use crate::overflow::without_overflow;
use crate::print::Printer;
use crate::refute::Refutation;
use crate::sample::Sampler;
use crate::shape::{Facts, Theory};
use crate::{
    EntailmentAnswer, EntailmentVerdict, Proof, UnknownReason, boolean, cyclic, refute, segments,
    syntactic,
};

// The numbers below share the budget among the methods. They were chosen by trial. They decide
// what is found before the budget ends, and have no bearing on whether it is right.

/// The steps for comparing the two sides as they are written.
const MAX_SYNTACTIC_STEPS: u64 = 2_000_000;
/// The steps for the first, short run of the procedure for list segments.
const MAX_FIRST_SEGMENT_STEPS: u64 = 2_000_000;
/// What each entailment that a reduction leaves costs before any work on it.
const STEPS_PER_REDUCED_GOAL: usize = 100_000;

// Each of these is a percentage of the steps that remain.

/// For induction on list segments, after the short run of their procedure.
const SEGMENT_INDUCTION_PERCENT: u64 = 20;
/// For the second, long run of that procedure.
const SEGMENT_CASES_PERCENT: u64 = 80;
/// For taking a connective off a recursive problem.
const REDUCTION_PERCENT: u64 = 60;
/// For summarising the predicates.
const SUMMARY_PERCENT: u64 = 30;
/// For the same if only satisfiability is asked, which the summaries usually decide.
const SATISFIABILITY_SUMMARY_PERCENT: u64 = 97;
/// For asking the summaries whether the left side has a model.
const SATISFIABILITY_PERCENT: u64 = 50;
/// For the one search for a large countermodel.
const LARGE_MODEL_PERCENT: u64 = 60;

/// The rounds of proof search where another method is likelier to succeed.
const FEW_ROUNDS: usize = 3;

/// The search for a countermodel that comes before each round of proof search.
const REFUTATIONS: [Refutation; cyclic::ROUNDS] = [
    Refutation { skeletons: 12, max_unfoldings: 24, max_steps: 100_000 },
    Refutation { skeletons: 40, max_unfoldings: 24, max_steps: 200_000 },
    Refutation { skeletons: 100, max_unfoldings: 24, max_steps: 400_000 },
    Refutation::NONE,
    Refutation { skeletons: 1000, max_unfoldings: 40, max_steps: 4_000_000 },
    Refutation::NONE,
    Refutation { skeletons: 2, max_unfoldings: 1100, max_steps: 8_000_000 },
    Refutation { skeletons: 20_000, max_unfoldings: 60, max_steps: 12_000_000 },
    Refutation::NONE,
];
/// The search of [`find_countermodel`], which only the budget ends.
const AUDIT: Refutation =
    Refutation { skeletons: usize::MAX, max_unfoldings: 40, max_steps: u64::MAX };

/// The round after which small countermodels are unlikely, and a large one is tried.
const LARGE_MODEL_ROUND: usize = 2;

/// Decides whether the problem's left side entails its right.
///
/// The searches recurse deeply: give the thread 32 MiB of stack.
pub fn solve(problem: &EntailmentProblem, resources: Resources) -> EntailmentAnswer {
    let meter = Meter::new(resources);
    answer(&meter, || Solver::new(problem, &meter).run())
}

/// Looks only for a countermodel, for as long as the budget lasts. Uses no proof rule, so it can
/// audit a proof.
pub fn find_countermodel(problem: &EntailmentProblem, resources: Resources) -> EntailmentAnswer {
    let meter = Meter::new(resources);
    answer(&meter, || {
        let solver = Solver::new(problem, &meter);
        let system = System::new(problem);
        let theory = meter.share(SUMMARY_PERCENT, || Theory::new(&system, &meter));
        let layouts = problem.layouts();
        let mut sampler = Sampler::new(&theory, &layouts);
        let state = refute::search(problem, &theory, &mut sampler, &solver.checker, AUDIT);
        state.map_or(EntailmentVerdict::Unknown(UnknownReason::Inconclusive), |state| {
            solver.invalid(&state)
        })
    })
}

/// Runs `work`, and accounts for an overflow, an abort or the end of the budget in its verdict.
pub(crate) fn answer(meter: &Meter, work: impl FnOnce() -> EntailmentVerdict) -> EntailmentAnswer {
    let _span = debug_span!("entailment").entered();
    let found =
        without_overflow(work).unwrap_or(EntailmentVerdict::Unknown(UnknownReason::Overflow));
    let verdict = match (found, meter.interruption()) {
        // What was found without the solver may be less than any other run finds.
        (_, Some(failure @ UnknownReason::Solver(_))) => EntailmentVerdict::Unknown(failure),
        (EntailmentVerdict::Unknown(UnknownReason::Inconclusive), Some(reason)) => {
            EntailmentVerdict::Unknown(reason)
        }
        (EntailmentVerdict::Unknown(UnknownReason::Inconclusive), None) if meter.is_spent() => {
            EntailmentVerdict::Unknown(UnknownReason::OutOfSteps)
        }
        (found, _) => found,
    };
    tracing::debug!(verdict = verdict.as_str(), steps_left = meter.remaining());
    EntailmentAnswer { verdict, ever_aborted: meter.ever_aborted() }
}

pub(crate) struct Solver<'a> {
    problem: &'a EntailmentProblem,
    meter: &'a Meter<'a>,
    checker: Checker<'a>,
    /// The parts of the left side that the branches of a proof by unfolding did not use.
    pub(crate) leftovers: Vec<Heap>,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(problem: &'a EntailmentProblem, meter: &'a Meter<'a>) -> Solver<'a> {
        Solver { problem, meter, checker: Checker::new(problem, meter), leftovers: Vec::new() }
    }

    pub(crate) fn run(&mut self) -> EntailmentVerdict {
        let (problem, meter) = (self.problem, self.meter);
        if meter.within(MAX_SYNTACTIC_STEPS, || syntactic::is_evident(&problem.goal, meter)) {
            return self.valid("each part of the right side is on the left");
        }
        let system = System::new(problem);
        let used = reachable(&problem.definitions, problem.goal.predicates());
        let is_finite =
            !used.iter().any(|&predicate| is_recursive(&problem.definitions, predicate));
        let verdict = self.by_segments(&system).or_else(|| {
            if is_finite { self.without_recursion(&system) } else { self.with_recursion(&system) }
        });
        verdict.unwrap_or(EntailmentVerdict::Unknown(UnknownReason::Inconclusive))
    }

    /// For a problem that reaches no recursive predicate.
    fn without_recursion(&mut self, system: &System) -> Option<EntailmentVerdict> {
        if system.is_exact {
            return self.by_unfolding(system, 1).or_else(|| self.by_small_models());
        }
        self.by_small_models()
            .filter(is_settled)
            .or_else(|| self.by_reduction())
            .or_else(|| self.by_unfolding(system, FEW_ROUNDS))
    }

    /// For a problem that reaches a recursive predicate.
    fn with_recursion(&mut self, system: &System) -> Option<EntailmentVerdict> {
        if system.is_exact {
            return self.by_unfolding(system, cyclic::ROUNDS);
        }
        self.by_unfolding(system, 1)
            .or_else(|| self.meter.share(REDUCTION_PERCENT, || self.by_reduction()))
            .or_else(|| self.by_unfolding(system, cyclic::ROUNDS))
    }

    /// A long chain has exponentially many cases but a short proof, so induction is tried too.
    fn by_segments(&mut self, system: &System) -> Option<EntailmentVerdict> {
        let meter = self.meter;
        if !segments::applies(system) {
            return None;
        }
        (meter.within(MAX_FIRST_SEGMENT_STEPS, || self.by_segment_cases(system)))
            .or_else(|| {
                meter.share(SEGMENT_INDUCTION_PERCENT, || self.by_unfolding(system, FEW_ROUNDS))
            })
            .or_else(|| meter.share(SEGMENT_CASES_PERCENT, || self.by_segment_cases(system)))
    }

    fn by_segment_cases(&self, system: &System) -> Option<EntailmentVerdict> {
        let _span = debug_span!("segments").entered();
        match segments::decide(system, self.meter)? {
            segments::Decision::Valid(0) => Some(self.valid("the left side has no model")),
            segments::Decision::Valid(cases) => Some(self.valid(format!(
                "in each of {cases} case(s) of which list segments are empty, the right side follows \
                 the left side's cells and segments exactly once, and no alias can end a segment early"
            ))),
            segments::Decision::Refuted(state) => Some(self.confirm(&state)).filter(is_settled),
        }
    }

    fn by_small_models(&self) -> Option<EntailmentVerdict> {
        let _span = debug_span!("small_models").entered();
        Some(match boolean::decide(self.problem, self.meter)? {
            boolean::Decision::Valid(cells) => self.valid(format!(
                "a countermodel would need at most {cells} cell(s), and Z3 finds that there is none"
            )),
            boolean::Decision::Refuted(state) => self.confirm(&state),
        })
    }

    fn by_reduction(&self) -> Option<EntailmentVerdict> {
        let (parts, reason) = syntactic::reduce(&self.problem.goal, &self.problem.layouts())?;
        let _span = debug_span!("reduction", parts = parts.len()).entered();
        let mut proof = Proof::single(self.statement(), reason);
        for goal in parts {
            let part = EntailmentProblem { goal, ..self.problem.clone() };
            if !self.meter.spend(STEPS_PER_REDUCED_GOAL) {
                return None;
            }
            let EntailmentVerdict::Valid(own) = Solver::new(&part, self.meter).run() else {
                return None;
            };
            proof.append_indented(own);
        }
        Some(EntailmentVerdict::Valid(proof))
    }

    /// Looks for a countermodel and for a proof in turn.
    pub(crate) fn by_unfolding(
        &mut self,
        system: &System,
        rounds: usize,
    ) -> Option<EntailmentVerdict> {
        let (problem, meter) = (self.problem, self.meter);
        let _span = debug_span!("unfolding", rounds).entered();
        let is_satisfiability = system.is_exact && system.right.is_none();
        let percent =
            if is_satisfiability { SATISFIABILITY_SUMMARY_PERCENT } else { SUMMARY_PERCENT };
        let theory = meter.share(percent, || Theory::new(system, meter));
        let layouts = problem.layouts();
        let mut sampler = Sampler::new(&theory, &layouts);
        let mut prover =
            cyclic::CyclicProver::new(&theory, &self.checker, Sampler::new(&theory, &layouts));
        let has_model = |left| Facts::new(&theory, left, &[]).is_satisfiable();
        let is_satisfiable = is_satisfiability
            && meter.share(SATISFIABILITY_PERCENT, || system.left.iter().any(has_model));
        for (round, &refutation) in REFUTATIONS.iter().enumerate().take(rounds) {
            let _span = debug_span!("round", round).entered();
            let found = refute::search(problem, &theory, &mut sampler, &self.checker, refutation);
            if let Some(state) = found {
                return Some(self.invalid(&state));
            }
            if round == LARGE_MODEL_ROUND {
                // It has its own sampler, so that it does not change what the other rounds draw.
                let mut sampler = Sampler::new(&theory, &layouts);
                let search = || refute::search_large(problem, &theory, &mut sampler, &self.checker);
                if let Some(state) = meter.share(LARGE_MODEL_PERCENT, search) {
                    return Some(self.invalid(&state));
                }
            }
            if is_satisfiable {
                if round == LARGE_MODEL_ROUND {
                    return Some(EntailmentVerdict::Unknown(UnknownReason::ModelTooLarge));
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
                return Some(EntailmentVerdict::Valid(proof));
            }
        }
        None
    }

    fn confirm(&self, state: &State) -> EntailmentVerdict {
        if self.checker.confirms(state) {
            self.invalid(state)
        } else {
            EntailmentVerdict::Unknown(UnknownReason::Unconfirmed)
        }
    }

    /// For a state that the checker has confirmed.
    fn invalid(&self, state: &State) -> EntailmentVerdict {
        EntailmentVerdict::Invalid(refute::model(self.problem, state))
    }

    fn valid(&self, reason: impl Into<String>) -> EntailmentVerdict {
        EntailmentVerdict::Valid(Proof::single(self.statement(), reason))
    }

    fn statement(&self) -> String {
        self.problem.to_string()
    }
}

fn is_settled(verdict: &EntailmentVerdict) -> bool {
    !matches!(verdict, EntailmentVerdict::Unknown(_))
}
