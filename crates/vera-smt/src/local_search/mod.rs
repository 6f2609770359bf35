//! The local search lane: refutes goals without Z3, by changing one value at a time until the facts
//! hold and the claim does not.
//!
//! It takes only the goals that are expected to have a model: most overflow checks that ranges leave
//! open, and the question whether the facts contradict each other. Z3 is slow to find such a model,
//! above all beside a product. The search never proves anything, and is seeded and bounded by a
//! count, so it finds the same on every run. It gives up on any operation on floats.
//!
//! The moves are those of Niemetz, Preiner and Biere's propagation-based local search. `assignment`
//! and `constraints` are trusted. Of `moves`, it matters only that each value is of the right sort.

mod assignment;
mod constraints;
mod moves;

use fastrand::Rng;
use vera_smt_ir::{Screening, Validity};

use self::assignment::Assignment;
use self::constraints::{Constraint, Constraints};
use self::moves::{Move, Proposer, Style};
use crate::screening::settle;
use crate::sorts::TermSorts;
use crate::{Effort, Goal, Lanes, Outcome, Problem, Term};

// A step evaluates one term. These limits keep a failure cheaper than asking Z3.

const MAX_STEPS_PER_TERM: usize = 120;
const MAX_STEPS_PER_CLAIM: usize = 100_000;
const MAX_STEPS_PER_PROBLEM: usize = 1_000_000;
/// Also ends a search that finds no move to make, and so takes no step.
const MAX_MOVES: usize = 120;
/// How often the constraints are taken in order, as definitions, before any move is weighed.
const SWEEPS: usize = 2;
/// How many moves are weighed against each other.
const MOVES_PER_CHOICE: usize = 4;

/// The search among the goals of one well-sorted problem.
pub(crate) struct LocalSearch<'a> {
    problem: &'a Problem,
    sorted: &'a TermSorts,
    steps: usize,
}

impl<'a> LocalSearch<'a> {
    pub(crate) fn new(problem: &'a Problem, sorted: &'a TermSorts) -> LocalSearch<'a> {
        LocalSearch { problem, sorted, steps: 0 }
    }

    /// The outcome of `goal`, if a model that the search finds decides it.
    pub(crate) fn decide(&mut self, goal: &Goal, lanes: Lanes) -> Option<Outcome> {
        if !self.is_worth_trying(goal) {
            return None;
        }
        let _span = tracing::debug_span!("local_search_lane", claim = goal.claim.0).entered();
        let mut is_exact = self.refute(goal, goal.claim)? == Found::ExactModel;
        let opposite = goal.opposite().filter(|_| is_exact);
        if let Some(opposite) = opposite {
            is_exact = self.refute(goal, opposite)? == Found::ExactModel;
        }
        let opposite = opposite.map(|_| Validity::Invalid);
        settle(goal, Screening { claim: Validity::Invalid, opposite }, is_exact, lanes)
    }

    fn is_worth_trying(&self, goal: &Goal) -> bool {
        // Z3 can overrun its limit in search of any model, so that question is always tried here.
        let asks_for_model = self.problem.claims_falsehood(goal);
        goal.observe.is_empty()
            && match goal.effort {
                Effort::Quick => false,
                Effort::Full => asks_for_model,
                Effort::Minimal | Effort::Modest => {
                    asks_for_model || self.steps < MAX_STEPS_PER_PROBLEM
                }
            }
    }

    /// Seeks a model of the goal's facts in which `claim` is false.
    fn refute(&mut self, goal: &Goal, claim: Term) -> Option<Found> {
        let constraints = Constraints::new(self.problem, goal, claim);
        let terms = &constraints.terms;
        let mut search = ModelSearch {
            assignment: Assignment::new(self.problem, self.sorted, terms),
            constraints: &constraints.all,
            weights: vec![1; constraints.all.len()],
            random: Rng::with_seed(0),
            max_steps: (terms.len() * MAX_STEPS_PER_TERM).min(MAX_STEPS_PER_CLAIM),
        };
        let found = search.run();
        self.steps += self.problem.nodes.len() + search.assignment.steps();
        found.map(|()| if constraints.is_exact { Found::ExactModel } else { Found::AbstractModel })
    }
}

#[derive(PartialEq, Eq)]
enum Found {
    ExactModel,
    /// It gives a quantifier or an operation on strings a value that may be wrong.
    AbstractModel,
}

/// The search for one model.
struct ModelSearch<'a> {
    assignment: Assignment<'a>,
    constraints: &'a [Constraint],
    /// What it costs to break each constraint. That grows each time it has to be mended, which
    /// leads the search out of a local minimum.
    weights: Vec<usize>,
    random: Rng,
    max_steps: usize,
}

impl ModelSearch<'_> {
    /// `None` if the steps run out, or the terms cannot be evaluated.
    fn run(&mut self) -> Option<()> {
        for _ in 0..SWEEPS {
            self.sweep()?;
        }
        for _ in 0..MAX_MOVES {
            self.assignment.evaluate_all()?;
            let broken: Vec<usize> = self.broken().collect();
            let Some(position) = self.random.choice(broken) else { return Some(()) };
            if self.assignment.steps() > self.max_steps {
                break;
            }
            self.weights[position] += 1;
            if let Some(best) = self.best_move(self.constraints[position]) {
                self.assignment.choose(best.unknown, best.value);
            }
        }
        None
    }

    /// Mends each constraint in turn. Most facts define a new value by earlier ones, so this runs
    /// the code forward from the plainest inputs.
    fn sweep(&mut self) -> Option<()> {
        for &constraint in self.constraints {
            if self.assignment.steps() > self.max_steps {
                break;
            }
            self.assignment.evaluate_through(constraint.term)?;
            if !constraint.is_met(&self.assignment)
                && let Some(next) = self.propose(constraint, Style::Defining)
            {
                self.assignment.choose(next.unknown, next.value);
            }
        }
        Some(())
    }

    /// Of a few moves towards meeting `constraint`, the one that leaves the least weight broken.
    fn best_move(&mut self, constraint: Constraint) -> Option<Move> {
        let mut moves = Vec::new();
        for _ in 0..MOVES_PER_CHOICE {
            let next = self.propose(constraint, Style::Random).filter(|it| !moves.contains(it));
            moves.extend(next);
        }
        let weighed = moves.into_iter().filter_map(|next| Some((self.weight_after(next)?, next)));
        weighed.min_by_key(|(weight, _)| *weight).map(|(_, next)| next)
    }

    /// The weight of the constraints that would be broken after a move.
    fn weight_after(&mut self, next: Move) -> Option<usize> {
        let before = self.assignment.choose(next.unknown, next.value);
        let evaluated = self.assignment.evaluate_all();
        let weight = evaluated.map(|()| self.broken().map(|position| self.weights[position]).sum());
        self.assignment.choose(next.unknown, before);
        weight
    }

    fn propose(&mut self, constraint: Constraint, style: Style) -> Option<Move> {
        let (assignment, random) = (&mut self.assignment, &mut self.random);
        Proposer { assignment, random, style }.propose(constraint)
    }

    /// The positions of the constraints that are not met. All terms must have been evaluated.
    fn broken(&self) -> impl Iterator<Item = usize> {
        (0..self.constraints.len()).filter(|&it| !self.constraints[it].is_met(&self.assignment))
    }
}
