//! Depth-first search for a cyclic proof.
//!
//! Soundness is by induction on the number of cells. No rule makes the heap larger, and an ancestor
//! is applied only to a heap with fewer cells than its own had.

use std::rc::Rc;

use super::derivation::{Derivation, NodeId, ProofRule};
use super::goal::Sequent;
use super::hypothesis;
use super::moves::{self, Move, Moved};
use super::tester::ModelTester;
use crate::formula::PredicateCall;
use crate::shape::Theory;
use crate::term::Literal;

/// Bounds the stack.
const MAX_HEIGHT: usize = 600;
const MAX_LEARNED: usize = 24;
const MAX_STEPS_PER_CLOSING: u64 = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Failure {
    /// The goal looks false. This guides the search, and is no verdict.
    LooksFalse,
    /// More effort might prove it.
    Stuck,
}

pub(super) type Attempt = Result<Rc<Derivation>, Failure>;

/// How much a branch may still do.
#[derive(Clone, Copy)]
pub(super) struct SearchEffort {
    /// Recursive unfoldings and uses of lemmas.
    pub(super) depth: usize,
    /// Times that it may try another step after one got stuck.
    pub(super) retries: usize,
}

/// What has happened on the branch that leads to a goal.
#[derive(Clone, Copy)]
struct BranchState {
    effort: SearchEffort,
    /// At least so many cells have been cancelled since the root.
    cancelled: usize,
    height: usize,
}

struct Ancestor {
    id: NodeId,
    goal: Sequent,
    cancelled: usize,
}

enum Branching {
    Cases(Literal),
    Unfold(usize),
}

pub(super) struct ProofSearch<'a> {
    theory: &'a Theory<'a>,
    pub(super) tester: ModelTester<'a>,
    ancestors: Vec<Ancestor>,
    /// The user's lemmas.
    named: Vec<(String, Sequent)>,
    /// Lemmas that replace a predicate by a simpler one.
    pub(super) exchanges: Vec<Rc<Derivation>>,
    /// Goals proved on the way, newest last.
    learned: Vec<Rc<Derivation>>,
    next_id: NodeId,
}

impl<'a> ProofSearch<'a> {
    pub(super) fn new(theory: &'a Theory<'a>, tester: ModelTester<'a>) -> ProofSearch<'a> {
        let named =
            theory.system.lemmas.iter().map(|(name, left, right)| {
                (name.clone(), Sequent::new(left.clone(), right.clone()))
            });
        let (ancestors, learned) = (Vec::new(), Vec::new());
        ProofSearch {
            theory,
            tester,
            ancestors,
            named: named.collect(),
            exchanges: Vec::new(),
            learned,
            next_id: 0,
        }
    }

    pub(super) fn prove(&mut self, goal: &Sequent, effort: SearchEffort) -> Attempt {
        self.enter(goal, BranchState { effort, cancelled: 0, height: 0 })
    }

    /// A step that needs no induction hypothesis.
    pub(super) fn conclude(
        &mut self,
        goal: &Sequent,
        rule: ProofRule,
        premises: Vec<Rc<Derivation>>,
    ) -> Rc<Derivation> {
        let id = self.new_id();
        node(id, goal, rule, premises)
    }

    fn new_id(&mut self) -> NodeId {
        self.next_id += 1;
        self.next_id
    }

    /// Proves a goal whose left side is new.
    fn enter(&mut self, raw: &Sequent, mut state: BranchState) -> Attempt {
        if self.theory.meter.is_spent() {
            return Err(Failure::Stuck);
        }
        let id = self.new_id();
        let mut goal = raw.clone();
        if !goal.simplify_left(self.theory) {
            return Ok(node(id, raw, ProofRule::Contradiction, Vec::new()));
        }
        state.cancelled += goal.simplify_right(self.theory);
        let proof = self.search(&goal, state)?;
        let is_alike = goal.left.atoms() == raw.left.atoms() && goal.right == raw.right;
        Ok(if is_alike { proof } else { node(id, raw, ProofRule::Simplify, vec![proof]) })
    }

    fn search(&mut self, goal: &Sequent, mut state: BranchState) -> Attempt {
        let id = self.new_id();
        if goal.is_axiom() {
            return Ok(node(id, goal, ProofRule::Axiom, Vec::new()));
        }
        state.height += 1;
        if state.height > MAX_HEIGHT || !self.theory.meter.spend(20) {
            return Err(Failure::Stuck);
        }
        if let Some(proof) = self.close(goal) {
            return Ok(proof);
        }
        let mut rewrites = Vec::new();
        for (rule, rewritten) in self.applications(goal, state) {
            let mut settled = rewritten.clone();
            if settled.simplify_left(self.theory) {
                settled.simplify_right(self.theory);
                if let Some(proof) = self.close(&settled) {
                    return Ok(node(id, goal, rule, vec![proof]));
                }
            }
            // A goal proved on the way is seldom a useful lemma for part of a heap.
            let is_exchange = |lemma| self.exchanges.iter().any(|it| Rc::ptr_eq(it, lemma));
            if !matches!(&rule, ProofRule::Lemma(lemma) if !is_exchange(lemma)) {
                rewrites.push((rule, rewritten));
            }
        }
        let mut failure = Failure::LooksFalse;
        let (mut urgent_cases, mut other_cases) = (Vec::new(), Vec::new());
        for choice in self.moves(goal) {
            if self.theory.meter.is_spent() {
                return Err(Failure::Stuck);
            }
            let moved = choice.apply(goal, self.theory);
            if moved.goal.unmet().next().is_some() {
                if let Move::Fold { cells, .. } = choice {
                    let cases = if cells.is_some() { &mut urgent_cases } else { &mut other_cases };
                    cases.extend(moved.open_condition(goal, self.theory));
                } else if goal.left.calls.is_empty() {
                    other_cases.extend(moved.open_condition(goal, self.theory));
                }
                continue;
            }
            match self.advance(&moved, state) {
                Ok(proof) => return Ok(node(id, goal, moved.rule, vec![proof])),
                Err(Failure::LooksFalse) => {}
                Err(Failure::Stuck) => failure = retry(&mut state)?,
            }
        }
        if let Some(depth) = state.effort.depth.checked_sub(1) {
            let mut attempts = 2 + state.effort.retries;
            for (rule, rewritten) in rewrites {
                if attempts > 0 && self.tester.is_plausible(&rewritten) {
                    attempts -= 1;
                    let effort = SearchEffort { depth, ..state.effort };
                    if let Ok(proof) = self.enter(&rewritten, BranchState { effort, ..state }) {
                        return Ok(node(id, goal, rule, vec![proof]));
                    }
                }
            }
        }
        let steps = (urgent_cases.into_iter().take(1).map(Branching::Cases))
            .chain(moves::unfoldings(goal, self.theory).into_iter().map(Branching::Unfold))
            .chain(other_cases.into_iter().take(1).map(Branching::Cases));
        for step in steps {
            self.ancestors.push(Ancestor { id, goal: goal.clone(), cancelled: state.cancelled });
            let attempt = self.branch(id, goal, step, state);
            self.ancestors.pop();
            match attempt {
                Err(Failure::Stuck) => failure = retry(&mut state)?,
                // The step loses nothing, so a false case makes the goal false.
                settled => return settled.inspect(|proof| self.learn(proof)),
            }
        }
        Err(failure)
    }

    fn moves(&self, goal: &Sequent) -> Vec<Move> {
        if goal.unmet().next().is_some() {
            return Vec::new();
        }
        [moves::cancellations(goal), moves::folds(goal, self.theory)].concat()
    }

    fn advance(&mut self, moved: &Moved, mut state: BranchState) -> Attempt {
        if !moved.goal.is_axiom() && !self.tester.is_plausible(&moved.goal) {
            return Err(Failure::LooksFalse);
        }
        if let ProofRule::Fold(call, rule) = &moved.rule {
            let predicate = &self.theory.system.predicates[call.predicate];
            if moved.cancelled == 0
                && predicate.is_recursive
                && !predicate.rules[*rule].calls.is_empty()
            {
                state.effort.depth = state.effort.depth.checked_sub(1).ok_or(Failure::Stuck)?;
            }
        }
        state.cancelled += moved.cancelled;
        self.search(&moved.goal, state)
    }

    /// Proves every case of a step that loses nothing.
    fn branch(
        &mut self,
        id: NodeId,
        goal: &Sequent,
        step: Branching,
        state: BranchState,
    ) -> Attempt {
        let mut premises = Vec::new();
        let rule = match step {
            Branching::Cases(literal) => {
                for side in [literal.clone(), literal.negated()] {
                    let mut case = goal.clone();
                    case.left.pure.push(side);
                    premises.push(self.enter(&case, state)?);
                }
                ProofRule::Cases(literal)
            }
            Branching::Unfold(index) => {
                let call = &goal.left.calls[index];
                let predicate = &self.theory.system.predicates[call.predicate];
                let cost = |calls: usize| usize::from(predicate.is_recursive && calls > 0);
                let mut rules: Vec<_> = predicate.rules.iter().collect();
                rules.sort_by_key(|rule| rule.calls.len());
                let costliest = cost(rules.last().map_or(0, |rule| rule.calls.len()));
                if state.effort.depth < costliest {
                    return Err(Failure::Stuck);
                }
                for rule in rules {
                    let effort = SearchEffort {
                        depth: state.effort.depth - cost(rule.calls.len()),
                        ..state.effort
                    };
                    let case = goal.unfolded(index, rule, self.theory);
                    premises.push(self.enter(&case, BranchState { effort, ..state })?);
                }
                ProofRule::Unfold(call.clone())
            }
        };
        Ok(node(id, goal, rule, premises))
    }

    /// Every way to apply a hypothesis or a lemma.
    fn applications(&self, goal: &Sequent, state: BranchState) -> Vec<(ProofRule, Sequent)> {
        let ancestors = self.ancestors.iter().map(|ancestor| {
            (
                ProofRule::Induction(ancestor.id),
                &ancestor.goal,
                ancestor.cancelled == state.cancelled,
            )
        });
        let named = self
            .named
            .iter()
            .map(|(name, lemma)| (ProofRule::NamedLemma(name.clone()), lemma, false));
        let learned = self
            .exchanges
            .iter()
            .chain(self.learned.iter().rev())
            .map(|proof| (ProofRule::Lemma(proof.clone()), &proof.goal, false));
        let mut found = Vec::new();
        for (rule, hypothesis, needs_frame) in ancestors.chain(named).chain(learned) {
            let results = hypothesis::apply(hypothesis, goal, needs_frame, self.theory);
            found.extend(results.into_iter().map(|result| (rule.clone(), result)));
        }
        found
    }

    /// Proves a goal by cancelling alone.
    fn close(&mut self, goal: &Sequent) -> Option<Rc<Derivation>> {
        let sorted = |calls: &[PredicateCall]| {
            let mut predicates: Vec<_> = calls.iter().map(|call| call.predicate).collect();
            predicates.sort_unstable();
            predicates
        };
        let is_balanced = goal.left.cells.len() == goal.right.cells.len()
            && sorted(&goal.left.calls) == sorted(&goal.right.calls);
        if !is_balanced && !goal.right.is_open {
            return None;
        }
        let meter = self.theory.meter;
        meter.within(MAX_STEPS_PER_CLOSING, || self.cancel_all(goal, 0))
    }

    fn cancel_all(&mut self, goal: &Sequent, height: usize) -> Option<Rc<Derivation>> {
        let id = self.new_id();
        if goal.is_axiom() {
            return Some(node(id, goal, ProofRule::Axiom, Vec::new()));
        }
        if goal.unmet().next().is_some() || height > MAX_HEIGHT {
            return None;
        }
        let wanted = |choice: &Move| match *choice {
            Move::CancelCalls(_, right) => Some((true, right)),
            Move::CancelCells(_, right) => Some((false, right)),
            Move::Fold { .. } => None,
        };
        let choices = moves::cancellations(goal);
        let mut partnered: Vec<_> = choices.iter().map(wanted).collect();
        let first = *partnered.first()?;
        partnered.sort_unstable();
        partnered.dedup();
        if !self.theory.meter.spend(choices.len()) || partnered.len() < goal.right.atoms() {
            return None;
        }
        choices.into_iter().filter(|choice| wanted(choice) == first).find_map(|choice| {
            let moved = choice.apply(goal, self.theory);
            let proof = self.cancel_all(&moved.goal, height + 1)?;
            Some(node(id, goal, moved.rule, vec![proof]))
        })
    }

    fn learn(&mut self, proof: &Rc<Derivation>) {
        if proof.is_closed() && !proof.goal.left.calls.is_empty() {
            if self.learned.len() == MAX_LEARNED {
                self.learned.remove(0);
            }
            self.learned.push(proof.clone());
        }
    }
}

/// Uses up a retry, or gives up.
fn retry(state: &mut BranchState) -> Result<Failure, Failure> {
    state.effort.retries = state.effort.retries.checked_sub(1).ok_or(Failure::Stuck)?;
    Ok(Failure::Stuck)
}

fn node(
    id: NodeId,
    goal: &Sequent,
    rule: ProofRule,
    premises: Vec<Rc<Derivation>>,
) -> Rc<Derivation> {
    let own = if let ProofRule::Induction(ancestor) = rule { ancestor } else { id };
    let open = premises.iter().filter(|premise| !premise.is_closed());
    let oldest_hypothesis = open.map(|premise| premise.oldest_hypothesis).fold(own, NodeId::min);
    Rc::new(Derivation { id, goal: goal.clone(), rule, premises, oldest_hypothesis })
}
