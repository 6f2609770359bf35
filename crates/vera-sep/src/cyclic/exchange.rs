//! Finds predicates that describe the same heaps, and rewrites a goal to the simplest of each kind.
//! Every exchange rests on a lemma that is conjectured, tested and then proved.

use std::rc::Rc;

use indexmap::IndexSet;

use super::derivation::Derivation;
use super::goal::Sequent;
use super::search::{ProofSearch, SearchEffort};
use crate::clauses::{Heap, Predicate};
use crate::formula::PredicateCall;
use crate::shape::Theory;

const EFFORTS: [SearchEffort; 3] = [
    SearchEffort { depth: 2, retries: 0 },
    SearchEffort { depth: 4, retries: 0 },
    SearchEffort { depth: 5, retries: 1 },
];
const MAX_STEPS_PER_LEMMA: u64 = 3_000_000;

/// A goal that implies this one, and the lemmas that show it.
pub(super) fn simplest(
    goal: &Sequent,
    search: &mut ProofSearch,
    theory: &Theory,
) -> (Sequent, Vec<Rc<Derivation>>) {
    let predicates = &theory.system.predicates;
    let mut ranked: Vec<usize> =
        (0..predicates.len()).filter(|&p| predicates[p].is_recursive).collect();
    ranked.sort_by_key(|&number| complexity(&predicates[number]));
    let (mut result, mut lemmas) = (goal.clone(), Vec::new());
    for (side, is_left) in [(&mut result.left, true), (&mut result.right, false)] {
        // What unfolding a plain disjunction will bring to the left side comes first.
        let plain =
            side.calls.iter().filter(|call| is_left && !predicates[call.predicate].is_recursive);
        let hidden = plain.flat_map(|call| theory.system.rules(call)).flat_map(|rule| &rule.calls);
        let used: IndexSet<usize> = hidden.chain(&side.calls).map(|call| call.predicate).collect();
        for old in used {
            let simpler = ranked.iter().copied().take_while(|&new| new != old);
            let mut alike =
                simpler.filter(|&new| predicates[new].parameters == predicates[old].parameters);
            let found = alike.find_map(|new| {
                let (from, to) = if is_left { (old, new) } else { (new, old) };
                Some((new, prove_exchange(from, to, search, theory)?))
            });
            if let Some((new, lemma)) = found {
                side.calls
                    .iter_mut()
                    .filter(|c| c.predicate == old)
                    .for_each(|c| c.predicate = new);
                if is_left {
                    search.exchanges.push(lemma.clone());
                }
                lemmas.push(lemma);
            }
        }
    }
    (result, lemmas)
}

/// Least for one that grows at its first parameter and has few cases.
fn complexity(predicate: &Predicate) -> (usize, usize, usize) {
    let cells = || predicate.rules.iter().filter(|r| !r.calls.is_empty()).flat_map(|r| &r.cells);
    let root = cells().filter_map(|cell| cell.address.as_var()).map(|var| var.index()).max();
    (root.unwrap_or(usize::MAX), predicate.rules.len(), cells().count())
}

/// Proves `from |- to`, if the converse looks true as well.
fn prove_exchange(
    from: usize,
    to: usize,
    search: &mut ProofSearch,
    theory: &Theory,
) -> Option<Rc<Derivation>> {
    let heap = |predicate: usize| {
        let args = theory.system.predicates[predicate].own_args();
        let first = theory.system.first_fresh;
        let call =
            PredicateCall { predicate, args }.map(|var| var.renumbered(first + var.index()).into());
        Heap { calls: vec![call], ..Heap::default() }
    };
    let (lemma, converse) =
        (Sequent::new(heap(from), heap(to)), Sequent::new(heap(to), heap(from)));
    theory.meter.within(MAX_STEPS_PER_LEMMA, || {
        if !search.tester.is_plausible(&lemma) || !search.tester.is_plausible(&converse) {
            return None;
        }
        EFFORTS.iter().find_map(|&effort| search.prove(&lemma, effort).ok())
    })
}
