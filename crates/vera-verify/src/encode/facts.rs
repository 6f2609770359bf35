//! Records what is known, and raises obligations against it.

use rustc_hash::FxHashSet;
use vera_hir::Site;
use vera_smt::{Effort, Goal, Question, Term};

use super::optional::Level;
use super::{Diagnosis, Encoder, Mode, Purpose};
use crate::obligation::{CheckKind, CheckTarget, Fidelity, ListingOrder, RaisedCheck};
use crate::terms::TRUE;

/// Why a fact holds, so that a contradiction can be blamed on the right party.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum FactOrigin {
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
    ground: FactScope,
    /// The facts that mention the variable of each open quantifier, outermost first.
    quantified: Vec<FactScope>,
    /// How many quantifiers are open and spelled out index by index.
    pub(super) unrolling: u32,
    /// Whether some premise is beyond the core fragment, which puts every later goal beyond it.
    pub(super) is_inexact: bool,
    /// Whether the facts could be contradictory.
    pub(super) may_contradict: bool,
    /// Set while the facts that are recorded are optional ones.
    pub(super) optional: Option<Level>,
}

#[derive(Default)]
pub(super) struct FactScope {
    pub(super) facts: Vec<(Term, FactOrigin)>,
    seen: FxHashSet<Term>,
}

impl Facts {
    pub(super) fn depth(&self) -> u32 {
        self.quantified.len() as u32
    }

    /// How many facts there are outside any quantifier.
    pub(super) fn count(&self) -> usize {
        self.ground.facts.len()
    }

    pub(super) fn is_quantified(&self) -> bool {
        self.depth() + self.unrolling > 0
    }

    pub(super) fn open_quantifier(&mut self) {
        self.quantified.push(FactScope::default());
    }

    pub(super) fn close_quantifier(&mut self) -> FactScope {
        self.quantified.pop().expect("only an open quantifier is closed")
    }

    pub(super) fn finish(self) -> (Vec<Term>, Vec<FactOrigin>) {
        self.ground.facts.into_iter().unzip()
    }
}

/// A condition that the code checks at run time.
pub(super) struct RuntimeCheck {
    pub(super) kind: CheckKind,
    pub(super) site: Site,
    pub(super) target: CheckTarget,
    pub(super) claim: Term,
    pub(super) fidelity: Fidelity,
}

impl RuntimeCheck {
    /// The check of the operation at `site`.
    pub(super) fn at(site: Site, kind: CheckKind, claim: Term, fidelity: Fidelity) -> RuntimeCheck {
        RuntimeCheck { kind, site, target: CheckTarget::Code(site), claim, fidelity }
    }
}

impl Encoder<'_> {
    /// Records a fact that holds wherever execution is.
    pub(super) fn define(&mut self, fact: Term) {
        self.record(fact, FactOrigin::Definition);
    }

    /// Records a fact that holds if execution is here.
    pub(super) fn assume(&mut self, fact: Term, origin: FactOrigin) {
        let guarded = self.terms.implies(self.path.condition, fact);
        self.record(guarded, origin);
    }

    /// Records what the author or a callee promises, as opposed to what follows from a type.
    pub(super) fn assume_promise(&mut self, fact: Term, origin: FactOrigin) {
        self.facts.may_contradict |= fact != TRUE;
        self.assume(fact, origin);
    }

    pub(super) fn record(&mut self, fact: Term, origin: FactOrigin) {
        let fact = self.marked_if_optional(fact);
        // A fact belongs to the innermost quantifier whose variable it mentions.
        let scope = match self.terms.innermost_quantifier(fact) {
            None => Some(&mut self.facts.ground),
            Some(depth) => self.facts.quantified.get_mut(depth as usize),
        };
        // A fact about the variable of a quantifier that has been closed means nothing.
        let Some(scope) = scope else { return };
        if fact == TRUE {
            return;
        }
        let is_new = scope.seen.insert(fact);
        if is_new {
            scope.facts.push((fact, origin));
        }
    }

    /// A premise outside the core fragment puts every later goal outside it too.
    pub(super) fn note_premise_fidelity(&mut self, fidelity: Fidelity) {
        self.facts.is_inexact |= !fidelity.is_at_least(Fidelity::Input);
    }

    /// Whether what `work` assumes is in the core fragment. It has no bearing on later goals.
    pub(super) fn fidelity_of(&mut self, work: impl FnOnce(&mut Self)) -> Fidelity {
        let outer = std::mem::take(&mut self.facts.is_inexact);
        work(self);
        let is_inexact = std::mem::replace(&mut self.facts.is_inexact, outer);
        if is_inexact { Fidelity::Modelled } else { Fidelity::Core }
    }

    /// Accounts for a check that the code makes at run time.
    pub(super) fn assert_then_assume(&mut self, check: RuntimeCheck) {
        let RuntimeCheck { kind, claim, .. } = check;
        if kind == CheckKind::IntOverflow && self.has_unbounded_integers() {
            return;
        }
        self.raise(check);
        match (self.context.mode, kind) {
            // The bounds of every sum in a callee's contract would only slow the solver down.
            (Mode::Assume, CheckKind::IntOverflow) => {}
            // A run that fails a check goes no further, so what follows may rely on it.
            (Mode::Assert | Mode::Assume, _) => self.assume(claim, FactOrigin::Passed),
            // The code may not have run, so the check may be false. But what follows is about to
            // assume a value's type or a callee's promise, which holds only if this one passed.
            (
                Mode::Guard,
                CheckKind::NatBind
                | CheckKind::RefineBind
                | CheckKind::NatSub
                | CheckKind::CallPre
                | CheckKind::Invariant,
            ) => self.path.condition = self.terms.and(self.path.condition, claim),
            // Nothing is assumed on the strength of the other checks.
            (
                Mode::Guard,
                CheckKind::Requires
                | CheckKind::Ensures
                | CheckKind::Decreases
                | CheckKind::Assert
                | CheckKind::IntOverflow
                | CheckKind::DivZero
                | CheckKind::IndexBounds
                | CheckKind::FloatToIntDomain
                | CheckKind::StateDecl,
            ) => {}
        }
    }

    /// Makes an obligation of a check in the subject's own code, and learns nothing from it.
    pub(super) fn raise(&mut self, check: RuntimeCheck) {
        if self.context.mode != Mode::Assert {
            return;
        }
        let RuntimeCheck { kind, site, target, claim, mut fidelity } = check;
        let claim = if self.context.is_known_to_pass { TRUE } else { claim };
        fidelity = fidelity.limited_to(self.path.fidelity);
        if self.facts.is_inexact {
            fidelity = fidelity.limited_to(Fidelity::Modelled);
        }
        let goal = match self.purpose {
            Purpose::Checks | Purpose::Explain { diagnosis: Diagnosis::Hints(_), .. } => {
                self.check_goal(kind, claim)
            }
            Purpose::Totality { .. } => {
                self.assume_hypotheses();
                self.goal(claim, Question::Valid, Effort::Full)
            }
            Purpose::Explain { check, diagnosis } if check == self.output.checks.len() => {
                self.diagnostic_goals(diagnosis, kind, claim);
                None
            }
            Purpose::Comparison { failing: None, .. } => {
                self.goal(claim, Question::Valid, Effort::Full)
            }
            Purpose::Comparison { failing, .. } if failing == Some(self.output.checks.len()) => {
                self.counterexample_goals(kind, claim);
                None
            }
            Purpose::Explain { .. }
            | Purpose::Descent(_)
            | Purpose::Samples
            | Purpose::Comparison { .. } => None,
        };
        let listing_order = match (kind, self.listing_order) {
            (CheckKind::CallPre, _) => ListingOrder::Calls,
            (CheckKind::Ensures, _) => ListingOrder::Ensures,
            (CheckKind::NatBind | CheckKind::RefineBind, ListingOrder::Body) => {
                ListingOrder::BodyNarrowings
            }
            (_, listing_order) => listing_order,
        };
        let missing_definitions = self.specification.missing_definitions.clone();
        let check = RaisedCheck {
            kind,
            site,
            trap_site: site,
            target,
            fidelity,
            clause_is_cause: false,
            missing_definitions,
            limit: self.output.limit,
            goal,
            reached: self.path.condition,
            listing_order,
        };
        self.output.checks.push(check);
    }

    /// Makes the goals that explain a check.
    fn diagnostic_goals(&mut self, diagnosis: Diagnosis, kind: CheckKind, claim: Term) {
        match diagnosis {
            Diagnosis::Inputs => self.counterexample_goals(kind, claim),
            Diagnosis::Conjuncts => {
                self.output.unknowns = self.unknowns_behind(claim);
                self.conjunct_goals(claim);
            }
            Diagnosis::Hints(_) => {}
        }
    }

    fn check_goal(&mut self, kind: CheckKind, claim: Term) -> Option<usize> {
        let question = if kind.is_error_only_if_always_false() {
            let fails = self.terms.not(claim);
            Question::ValidOrOpposite { opposite: self.terms.implies(self.path.condition, fails) }
        } else {
            Question::Valid
        };
        let effort = if kind.gets_full_effort() { Effort::Full } else { Effort::Modest };
        self.goal(claim, question, effort)
    }

    /// Asks whether `claim` holds here, unless it plainly does.
    pub(super) fn goal(
        &mut self,
        claim: Term,
        question: Question,
        effort: Effort,
    ) -> Option<usize> {
        let claim = self.terms.implies(self.path.condition, claim);
        if claim == TRUE {
            return None;
        }
        if effort == Effort::Full {
            self.offer_induction_on_folds(claim);
            self.mark_numbers_in(claim);
        }
        // The goal sees the facts so far, and none that come later.
        let facts = self.facts.ground.facts.len() as u32;
        self.goals.push(Goal { facts, claim, question, effort, observe: Vec::new() });
        Some(self.goals.len() - 1)
    }
}
