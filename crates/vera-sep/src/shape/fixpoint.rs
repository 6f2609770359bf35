//! Computes each predicate's base pairs as a least fixed point, after Brotherston, Fuhs,
//! Gorogiannis and Navarro Pérez. They decide satisfiability exactly, arithmetic aside.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use indexmap::IndexSet;

use super::aliasing::Aliasing;
use super::join::{Atom, Join, Table};
use super::{atom, numbered_node as node, pointer_facts};
use crate::clauses::{Heap, System};
use crate::meter::Meter;

/// A rule that yields a base pair from those of its calls.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Production {
    pub(super) predicate: usize,
    pub(super) pair: usize,
    pub(super) rule: usize,
    pub(super) premises: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Fixpoint {
    pub(super) tables: Vec<Table>,
    /// Kept only where there is arithmetic.
    pub(super) productions: IndexSet<Production>,
    pub(super) is_complete: bool,
    /// Predicates and pairs whose consequences are yet to be drawn.
    queue: VecDeque<(usize, usize)>,
}

struct Rule {
    predicate: usize,
    number: usize,
    arity: usize,
    aliasing: Aliasing,
    atoms: Vec<Atom>,
}

/// Covers the predicates that `roots` lead to.
pub(super) fn compute(
    system: &System,
    roots: Vec<usize>,
    is_numeric: bool,
    meter: &Meter,
) -> Fixpoint {
    let mut rules = rules(system, roots);
    let mut uses = vec![Vec::new(); system.predicates.len()];
    for (number, rule) in rules.iter().enumerate() {
        for (position, atom) in rule.atoms.iter().enumerate() {
            uses[atom.predicate].push((number, position));
        }
    }
    let mut fixpoint = Fixpoint::default();
    fixpoint.tables.resize_with(system.predicates.len(), Table::default);
    for rule in rules.iter_mut().filter(|rule| rule.atoms.is_empty()) {
        fixpoint.apply(rule, None, is_numeric, meter);
    }
    while let Some((predicate, pair)) = fixpoint.queue.pop_front().filter(|_| meter.spend(1)) {
        for &(rule, position) in &uses[predicate] {
            fixpoint.apply(&mut rules[rule], Some((position, pair)), is_numeric, meter);
        }
    }
    fixpoint.is_complete = !meter.is_spent();
    fixpoint
}

fn rules(system: &System, roots: Vec<usize>) -> Vec<Rule> {
    let mut needed: IndexSet<usize> = roots.into_iter().collect();
    let (mut rules, mut next) = (Vec::new(), 0);
    while let Some(&predicate) = needed.get_index(next) {
        let arity = system.predicates[predicate].parameters.len();
        for (number, heap) in system.predicates[predicate].rules.iter().enumerate() {
            needed.extend(heap.calls.iter().map(|call| call.predicate));
            if let Some((aliasing, atoms)) = start(heap, arity) {
                rules.push(Rule { predicate, number, arity, aliasing, atoms });
            }
        }
        next += 1;
    }
    rules
}

fn start(heap: &Heap, arity: usize) -> Option<(Aliasing, Vec<Atom>)> {
    let mut aliasing = Aliasing::new(heap.next_index().max(arity));
    let is_consistent = pointer_facts(heap, node).into_iter().all(|fact| aliasing.assume(fact));
    if !is_consistent {
        return None;
    }
    Some((aliasing, heap.calls.iter().map(|call| atom(call, node)).collect()))
}

impl Fixpoint {
    /// Draws what follows by the rule, if the call at a position has a given pair.
    fn apply(
        &mut self,
        rule: &mut Rule,
        given: Option<(usize, usize)>,
        is_numeric: bool,
        meter: &Meter,
    ) {
        let mark = rule.aliasing.mark();
        let mut chosen = vec![None; rule.atoms.len()];
        let is_consistent = given.is_none_or(|(position, pair)| {
            chosen[position] = Some(pair);
            let atom = &rule.atoms[position];
            atom.assume(&self.tables[atom.predicate][pair], &mut rule.aliasing)
        });
        let mut found = Vec::new();
        if is_consistent {
            let (tables, atoms) = (&self.tables[..], &rule.atoms[..]);
            let join = Join { tables, atoms, skips_repeats: !is_numeric, meter };
            _ = join.run(&mut rule.aliasing, &mut chosen, &mut |aliasing, chosen| {
                meter.spend(4 + rule.arity);
                let premises = chosen.iter().flatten().copied().filter(|_| is_numeric).collect();
                found.push((aliasing.project(rule.arity), premises));
                ControlFlow::Continue(())
            });
        }
        rule.aliasing.undo(mark);
        for (facts, premises) in found {
            let (predicate, rule) = (rule.predicate, rule.number);
            let (pair, is_new) = self.tables[predicate].insert_full(facts.into());
            if is_new {
                self.queue.push_back((predicate, pair));
            }
            if is_numeric {
                self.productions.insert(Production { predicate, pair, rule, premises });
            }
        }
    }
}
