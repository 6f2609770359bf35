//! The steps that make the right side of a goal smaller. Any of them may make a valid goal invalid.

use super::derivation::ProofRule;
use super::goal::Sequent;
use crate::clauses::{Heap, Predicate, instantiate};
use crate::formula::{Cell, PredicateCall};
use crate::shape::Theory;
use crate::term::{Literal, Term};

#[derive(Clone, Copy)]
pub(super) enum Move {
    /// Positions on the left and on the right.
    CancelCalls(usize, usize),
    CancelCells(usize, usize),
    /// Replaces a right call by a rule. `cells` pairs a left cell with one of the rule's.
    Fold {
        call: usize,
        rule: usize,
        cells: Option<(usize, usize)>,
    },
}

pub(super) struct Moved {
    pub(super) goal: Sequent,
    pub(super) rule: ProofRule,
    /// At least so many cells are gone.
    pub(super) cancelled: usize,
}

/// How many of the terms are the same, unless two are pointers that differ.
pub(super) fn agreement<'a>(pairs: impl Iterator<Item = (&'a Term, &'a Term)>) -> Option<usize> {
    let mut same = 0;
    for (a, b) in pairs {
        let is_fixed = |term: &Term| term.is_pointer() && !term.has_existential();
        if a == b {
            same += 1;
        } else if is_fixed(a) && is_fixed(b) {
            return None;
        }
    }
    Some(same)
}

fn cell_agreement(given: &Cell, wanted: &Cell) -> Option<usize> {
    agreement(given.terms().zip(wanted.terms())).filter(|_| given.layout() == wanted.layout())
}

/// Cancellations alone, the likeliest first.
pub(super) fn cancellations(goal: &Sequent) -> Vec<Move> {
    let mut scored = Vec::new();
    for (left, given) in goal.left.calls.iter().enumerate() {
        for (right, wanted) in goal.right.calls.iter().enumerate() {
            if given.predicate == wanted.predicate {
                let score = agreement(given.args.iter().zip(&wanted.args));
                scored.extend(score.map(|score| (score, Move::CancelCalls(left, right))));
            }
        }
    }
    for (left, given) in goal.left.cells.iter().enumerate() {
        for (right, wanted) in goal.right.cells.iter().enumerate() {
            let score = cell_agreement(given, wanted);
            scored.extend(score.map(|score| (score, Move::CancelCells(left, right))));
        }
    }
    scored.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
    scored.into_iter().map(|(_, choice)| choice).collect()
}

/// Folds that use a left cell, and then those whose rule has no cell.
pub(super) fn folds(goal: &Sequent, theory: &Theory) -> Vec<Move> {
    let fresh = goal.fresh(theory);
    let mut scored = Vec::new();
    for (call, wanted) in goal.right.calls.iter().enumerate() {
        if !theory.system.predicates[wanted.predicate].is_exact {
            continue;
        }
        for (rule, body) in theory.system.rules(wanted).iter().enumerate() {
            theory.meter.spend(10 + goal.left.cells.len());
            let body = instantiate(body, wanted, fresh, true);
            let rooted = body.cells.iter().position(|cell| !cell.address.has_existential());
            let own = rooted.unwrap_or(0);
            let Some(cell) = body.cells.get(own) else {
                scored.push((0, Move::Fold { call, rule, cells: None }));
                continue;
            };
            for (left, given) in goal.left.cells.iter().enumerate() {
                let choice = Move::Fold { call, rule, cells: Some((left, own)) };
                scored.extend(cell_agreement(given, cell).map(|score| (1 + score, choice)));
            }
        }
    }
    scored.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
    scored.into_iter().map(|(_, choice)| choice).collect()
}

impl Move {
    pub(super) fn apply(self, parent: &Sequent, theory: &Theory) -> Moved {
        theory.meter.spend(10 + 3 * parent.size());
        let mut goal = parent.clone();
        let (rule, cancelled) = match self {
            Move::CancelCalls(left, right) => {
                let call = parent.left.calls[left].clone();
                let is_nonempty = theory.system.predicates[call.predicate].is_nonempty;
                goal.cancel_call(left, right, theory);
                (ProofRule::CancelCall(call), usize::from(is_nonempty))
            }
            Move::CancelCells(left, right) => {
                goal.cancel_cell(left, right);
                (ProofRule::CancelCell(parent.left.cells[left].clone()), 1)
            }
            Move::Fold { call: index, rule, cells } => {
                let call = goal.right.calls.remove(index);
                let rule_body = &theory.system.rules(&call)[rule];
                let mut body = instantiate(rule_body, &call, parent.fresh(theory), true);
                goal.right.calls.splice(index..index, std::mem::take(&mut body.calls));
                goal.right.extend(body);
                if let Some((left, own)) = cells {
                    goal.cancel_cell(left, parent.right.cells.len() + own);
                }
                (ProofRule::Fold(call, rule), usize::from(cells.is_some()))
            }
        };
        let cancelled = cancelled + goal.simplify_right(theory);
        Moved { goal, rule, cancelled }
    }
}

impl Moved {
    /// A condition on the parent's variables that the move needs and that may hold.
    pub(super) fn open_condition(&self, parent: &Sequent, theory: &Theory) -> Option<Literal> {
        let unmet: Vec<Literal> = self.goal.unmet().cloned().collect();
        let mut facts = parent.facts(theory);
        if facts.refutes(&unmet) {
            return None;
        }
        unmet.into_iter().find(|literal| !facts.entails(literal))
    }
}

/// The left calls, in the order in which unfolding them is likely to give what the right side
/// wants.
pub(super) fn unfoldings(goal: &Sequent, theory: &Theory) -> Vec<usize> {
    let predicate = |call: &PredicateCall| &theory.system.predicates[call.predicate];
    let wanted = |with_fields: bool| -> Vec<&Term> {
        let in_calls = goal.right.calls.iter().flat_map(|c| exposed(predicate(c), c, with_fields));
        cell_terms(&goal.right, with_fields).chain(in_calls).filter(|t| !t.is_nil()).collect()
    };
    let (addresses, contents) = (wanted(false), wanted(true));
    let mut order: Vec<usize> = (0..goal.left.calls.len()).collect();
    order.sort_by_cached_key(|&index| {
        let call = &goal.left.calls[index];
        let is_shared = |arg: &Term| !arg.is_nil() && goal.right.spatial_terms().any(|t| t == arg);
        std::cmp::Reverse((
            !predicate(call).is_recursive,
            exposed(predicate(call), call, false).any(|term| addresses.contains(&term)),
            exposed(predicate(call), call, true).any(|term| contents.contains(&term)),
            call.args.iter().any(is_shared),
        ))
    });
    order
}

fn cell_terms(heap: &Heap, with_fields: bool) -> impl Iterator<Item = &Term> {
    heap.cells
        .iter()
        .flat_map(move |cell| cell.terms().take(if with_fields { usize::MAX } else { 1 }))
}

/// The arguments that one unfolding puts into a cell.
fn exposed<'a>(
    predicate: &'a Predicate,
    call: &'a PredicateCall,
    with_fields: bool,
) -> impl Iterator<Item = &'a Term> {
    let terms = predicate.rules.iter().flat_map(move |rule| cell_terms(rule, with_fields));
    terms.filter_map(|term| call.args.get(term.as_var()?.index()))
}
