//! What the encoder is asked for, and what it gives.

use std::ops::Range;
use std::sync::Arc;

use vera_hir::{FunctionId, Site};
use vera_smt::{Abort, Problem, Term};

use super::descent::RecursiveCall;
use super::{FactOrigin, Observed, Sizing, TriedHints};
use crate::obligation::RaisedCheck;
use crate::{Claim, Dependency, Limit, Unknown};

/// Which goals to make of a subject. The facts are nearly the same for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// A goal for every obligation but termination.
    Checks,
    /// Goals for the calls on the function's cycle.
    Descent(DescentAttempt),
    /// The goals of `Checks` with unbounded integers, and the hypotheses of an induction on the
    /// measure at this position.
    Totality { induction: Option<usize> },
    /// Goals that tell why the check at this position is not proved.
    Explain { check: usize, diagnosis: Diagnosis },
    /// Goals whose models are varied inputs that meet the premises.
    Samples,
    /// Goals that the function keeps the contract of `old`. With a `failing` check, they are instead
    /// goals whose models are inputs on which that one may fail.
    Comparison { old: FunctionId, failing: Option<usize> },
}

/// What one attempt to prove termination knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DescentAttempt {
    pub(crate) unfolding: Unfolding,
    pub(crate) sizing: Sizing,
    /// Whether a call on the cycle has its postcondition, once its own goals are raised.
    pub(crate) with_postconditions: bool,
    pub(crate) integers: Integers,
}

/// The integers that code is taken to run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Integers {
    /// Those of 64 bits. A run that leaves them stops.
    Machine,
    Unbounded,
}

/// Which definitions a proof of termination may unfold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unfolding {
    /// Only those that are not recursive.
    WithoutRecursive,
    /// Also the recursive ones that are proved to terminate.
    WithRecursive,
}

/// One way to find out why a check is not proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Diagnosis {
    /// Goals without quantifiers, whose models are inputs on which the check may fail.
    Inputs,
    /// A goal for each conjunct of the claim, and the unknowns on which the claim depends.
    Conjuncts,
    /// The goal of every check, as if the subject had these hints too.
    Hints(TriedHints),
}

impl Purpose {
    pub(super) fn integers(self) -> Integers {
        match self {
            Purpose::Descent(attempt) => attempt.integers,
            Purpose::Totality { .. } => Integers::Unbounded,
            _ => Integers::Machine,
        }
    }

    pub(super) fn seeks_inputs(self) -> bool {
        matches!(
            self,
            Purpose::Explain { diagnosis: Diagnosis::Inputs, .. }
                | Purpose::Samples
                | Purpose::Comparison { failing: Some(_), .. }
        )
    }

    pub(super) fn compares_versions(self) -> bool {
        matches!(self, Purpose::Comparison { .. })
    }
}

/// A problem for the solver, and what its goals stand for. Goals are named by their positions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Encoding {
    pub(crate) problem: Arc<Problem>,
    /// One for each fact of the problem.
    pub(crate) origins: Vec<FactOrigin>,
    pub(crate) checks: Vec<RaisedCheck>,
    pub(crate) recursive_calls: Vec<RecursiveCall>,
    pub(crate) premises: Premises,
    /// With repeats.
    pub(crate) dependencies: Vec<Dependency>,
    /// Every `assume`.
    pub(crate) assumptions: Vec<Site>,
    /// The parameters, and then the cells of the effect row.
    pub(crate) inputs: Vec<Observed>,
    /// The parameters as they are, which costs no goal or fact. Kept only for a proof of termination.
    pub(crate) parameters: Vec<Term>,
    /// The results of the calls before the explained check.
    pub(crate) calls: Vec<(Site, FunctionId, Observed)>,
    /// The goals whose models are counterexamples, the smallest first.
    pub(crate) attempts: Vec<usize>,
    /// The goal that the check fails whenever it is reached; `None` if it plainly does.
    pub(crate) always_fails: Option<usize>,
    /// Each conjunct of the explained claim, with its goal.
    pub(crate) conjuncts: Vec<(Site, Option<usize>)>,
    /// What the explained claim depends on, and the proof knows only in part.
    pub(crate) unknowns: Vec<Unknown>,
    /// Each branch of the subject's own code, with the condition under which it is entered.
    pub(crate) branches: Vec<(Site, Term)>,
    /// In a comparison, each claim with the positions of its checks.
    pub(crate) claims: Vec<(Claim, Range<usize>)>,
    /// Whether a definition was kept back because of the purpose.
    pub(crate) withheld_definitions: bool,
    /// How many measures an induction could be tried on.
    pub(crate) induction_measures: usize,
    /// The last limit that was reached.
    pub(crate) limit: Option<Limit>,
    /// Set if a definition is missing because the proof of its termination was aborted.
    pub(crate) abort: Option<Abort>,
}

impl Encoding {
    /// Each check with its position, in the order of a report.
    pub(crate) fn listed_checks(&self) -> Vec<(usize, &RaisedCheck)> {
        let mut checks: Vec<_> = self.checks.iter().enumerate().collect();
        checks.sort_by_key(|(_, check)| check.listing_order);
        checks
    }
}

/// What it takes to ask whether the premises contradict each other.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Premises {
    /// Where a contradiction is reported.
    pub(crate) site: Option<Site>,
    /// The goal that is proved if all the facts together are contradictory.
    pub(crate) all_facts_goal: Option<usize>,
    /// Whether the author's premises are in the core fragment.
    pub(crate) core: bool,
    /// If they are also non-linear: that some argument is not small.
    pub(crate) non_linear: Option<Term>,
    /// The positions of the facts that each call's contract gave, inner calls first.
    pub(crate) promises: Vec<(FunctionId, Range<usize>)>,
}
