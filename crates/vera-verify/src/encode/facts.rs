//! Records what is known, and raises obligations against it.

use rustc_hash::FxHashSet;
use vera_hir::Site;
use vera_smt::{Effort, Goal, Question, Term};

use super::{Encoder, Means, Mode, Purpose};
use crate::obligation::{About, Check, Fidelity, Kind, Stage};
use crate::terms::TRUE;

/// Why a fact holds, so that a contradiction can be blamed on the right party.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Origin {
    /// Gives a symbol its meaning, and rules out no execution.
    Definition,
    /// A parameter's type, a `requires` or an `assume`.
    Premise,
    /// A callee's contract, or the type of a value.
    Derived,
    /// A run-time check that has passed.
    Passed,
}

#[derive(Default)]
pub(super) struct Facts {
    ground: Layer,
    /// The facts that mention the variable of each open quantifier, outermost first.
    quantified: Vec<Layer>,
    /// How many quantifiers are open and spelled out index by index.
    pub(super) unrolling: u32,
    /// Whether some premise is beyond the core fragment, which puts every later goal beyond it.
    pub(super) tainted: bool,
    /// Whether the facts could be contradictory.
    pub(super) constrained: bool,
}

#[derive(Default)]
pub(super) struct Layer {
    pub(super) facts: Vec<(Term, Origin)>,
    seen: FxHashSet<Term>,
}

impl Facts {
    pub(super) fn depth(&self) -> u32 {
        self.quantified.len() as u32
    }

    pub(super) fn is_quantified(&self) -> bool {
        self.depth() + self.unrolling > 0
    }

    pub(super) fn open_quantifier(&mut self) {
        self.quantified.push(Layer::default());
    }

    pub(super) fn close_quantifier(&mut self) -> Layer {
        self.quantified.pop().unwrap_or_default()
    }

    pub(super) fn finish(self) -> (Vec<Term>, Vec<Origin>) {
        self.ground.facts.into_iter().unzip()
    }
}

/// A condition that the code checks at run time.
pub(super) struct Demand {
    pub(super) kind: Kind,
    pub(super) site: Site,
    pub(super) about: About,
    pub(super) claim: Term,
    pub(super) fidelity: Fidelity,
}

impl Demand {
    /// A demand of the operation at `site`.
    pub(super) fn at(site: Site, kind: Kind, claim: Term, fidelity: Fidelity) -> Demand {
        Demand { kind, site, about: About::Code(site), claim, fidelity }
    }
}

impl Encoder<'_> {
    /// Records a fact that holds wherever execution is.
    pub(super) fn define(&mut self, fact: Term) {
        self.record(fact, Origin::Definition);
    }

    /// Records a fact that holds if execution is here.
    pub(super) fn assume(&mut self, fact: Term, origin: Origin) {
        let guarded = self.terms.implies(self.path.reach, fact);
        self.record(guarded, origin);
    }

    /// Records what the author or a callee promises, as opposed to what follows from a type.
    pub(super) fn assume_promise(&mut self, fact: Term, origin: Origin) {
        self.facts.constrained |= fact != TRUE;
        self.assume(fact, origin);
    }

    pub(super) fn record(&mut self, fact: Term, origin: Origin) {
        let innermost = self.terms.free(fact).checked_ilog2();
        let layer = match innermost.map(|depth| self.facts.quantified.get_mut(depth as usize)) {
            None => &mut self.facts.ground,
            Some(Some(layer)) => layer,
            Some(None) => return,
        };
        if fact != TRUE && layer.seen.insert(fact) {
            layer.facts.push((fact, origin));
        }
    }

    pub(super) fn taint(&mut self, fidelity: Fidelity) {
        self.facts.tainted |= fidelity > Fidelity::Input;
    }

    /// Whether what `work` assumes is in the core fragment. It taints nothing else.
    pub(super) fn fidelity_of(&mut self, work: impl FnOnce(&mut Self)) -> Fidelity {
        let outer = std::mem::take(&mut self.facts.tainted);
        work(self);
        let tainted = std::mem::replace(&mut self.facts.tainted, outer);
        if tainted { Fidelity::Modelled } else { Fidelity::Core }
    }

    /// Handles a run-time check as the mode says.
    pub(super) fn demand(&mut self, demand: Demand) {
        let Demand { kind, claim, .. } = demand;
        self.raise(demand);
        match (self.context.mode, kind) {
            (Mode::Trust, Kind::IntOverflow) => {}
            (Mode::Check | Mode::Trust, _) => self.assume(claim, Origin::Passed),
            // What follows relies on these: a value's type, a callee's promise.
            (
                Mode::Ask,
                Kind::NatBind | Kind::RefineBind | Kind::NatSub | Kind::CallPre | Kind::Invariant,
            ) => self.path.reach = self.terms.and(self.path.reach, claim),
            (Mode::Ask, _) => {}
        }
    }

    /// Makes an obligation of a check in the subject's own code, and learns nothing from it.
    pub(super) fn raise(&mut self, demand: Demand) {
        if self.context.mode != Mode::Check {
            return;
        }
        let Demand { kind, site, about, claim, mut fidelity } = demand;
        fidelity = fidelity.max(self.path.fidelity);
        if self.facts.tainted {
            fidelity = fidelity.max(Fidelity::Modelled);
        }
        let goal = match self.purpose {
            Purpose::Checks => self.check_goal(kind, claim),
            Purpose::Explain { check, by } if check == self.output.checks.len() => {
                match by {
                    Means::Inputs => self.counterexample_goals(kind, claim),
                    Means::Conjuncts => self.conjunct_goals(claim),
                    Means::Fuel(_) => {}
                }
                matches!(by, Means::Fuel(_))
                    .then(|| self.goal(claim, Question::Valid, Effort::Modest))
                    .flatten()
            }
            Purpose::Explain { .. } | Purpose::Descent { .. } | Purpose::Samples => None,
        };
        let stage = match (kind, self.stage) {
            (Kind::CallPre, _) => Stage::Calls,
            (Kind::Ensures, _) => Stage::Ensures,
            (Kind::NatBind | Kind::RefineBind, Stage::Body) => Stage::BodyNarrowings,
            (_, stage) => stage,
        };
        let gaps = self.specification.gaps.clone();
        let check = Check {
            kind,
            site,
            trap_site: site,
            about,
            fidelity,
            clause_is_cause: false,
            gaps,
            limit: self.output.limit,
            goal,
            stage,
        };
        self.output.checks.push(check);
    }

    fn check_goal(&mut self, kind: Kind, claim: Term) -> Option<usize> {
        let question = if kind.needs_two_checks() {
            let fails = self.terms.not(claim);
            Question::ValidOrOpposite { opposite: self.terms.implies(self.path.reach, fails) }
        } else {
            Question::Valid
        };
        // Most unproved overflows are possible ones, which no effort would prove.
        let effort = if kind == Kind::IntOverflow { Effort::Modest } else { Effort::Full };
        self.goal(claim, question, effort)
    }

    /// Asks whether `claim` holds here, unless it plainly does.
    pub(super) fn goal(
        &mut self,
        claim: Term,
        question: Question,
        effort: Effort,
    ) -> Option<usize> {
        let claim = self.terms.implies(self.path.reach, claim);
        (claim != TRUE).then(|| {
            let facts = self.facts.ground.facts.len() as u32;
            self.goals.push(Goal { facts, claim, question, effort, observe: Vec::new() });
            self.goals.len() - 1
        })
    }
}
