//! Answers questions about the pure consequences of one symbolic heap.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::aliasing::{Aliasing, Fact, NIL, Node};
use super::join::{Atom, Join};
use super::{Theory, alias_fact, arithmetic, atom, pointer_facts, witness};
use crate::arith;
use crate::clauses::Heap;
use crate::formula::PredicateCall;
use crate::term::{Literal, Term, Var};

/// The percentage of the remaining steps for one search for values of the numeric arguments.
const WITNESS_PERCENT: u64 = 20;

pub(crate) struct Facts<'a> {
    theory: &'a Theory<'a>,
    heap: &'a Heap,
    aliasing: Aliasing,
    nodes: FxHashMap<Var, Node>,
    atoms: Vec<Atom>,
    arithmetic: Vec<Literal>,
    is_contradictory: bool,
}

impl<'a> Facts<'a> {
    /// `absent` lists terms that are the address of no cell of the heap.
    pub(crate) fn new(theory: &'a Theory<'a>, heap: &'a Heap, absent: &[Term]) -> Facts<'a> {
        theory.meter.spend(10 + 3 * (heap.atoms() + heap.pure.len()));
        let mut facts = Facts {
            theory,
            heap,
            aliasing: Aliasing::new(0),
            nodes: FxHashMap::default(),
            atoms: Vec::new(),
            arithmetic: arithmetic(heap, absent),
            is_contradictory: false,
        };
        facts.atoms = heap.calls.iter().map(|call| facts.atom(call)).collect();
        let known = pointer_facts(heap, |var| facts.node(var));
        facts.is_contradictory = !known.into_iter().all(|fact| facts.aliasing.assume(fact));
        for term in absent.iter().filter(|term| term.is_pointer()) {
            let node = facts.node(term.as_var());
            facts.is_contradictory |= !facts.aliasing.assume_absent(node);
        }
        facts
    }

    pub(crate) fn is_unsatisfiable(&mut self) -> bool {
        self.refutes(&[])
    }

    pub(crate) fn entails(&mut self, literal: &Literal) -> bool {
        literal.truth() == Some(true)
            || self.heap.pure.contains(literal)
            || self.refutes(&[literal.negated()])
    }

    /// Whether no model of the heap satisfies all the literals.
    pub(crate) fn refutes(&mut self, literals: &[Literal]) -> bool {
        let mark = self.aliasing.mark();
        let mut numeric = self.arithmetic.clone();
        let is_consistent = literals.iter().all(|literal| {
            let fact = alias_fact(literal, |var| self.node(var));
            if fact.is_none() {
                numeric.push(literal.clone());
            }
            fact.is_none_or(|fact| self.aliasing.assume(fact))
        });
        let is_refuted = !is_consistent || !self.may_have_model(&numeric);
        self.aliasing.undo(mark);
        is_refuted
    }

    /// Whether the address is `nil`, absent or allocated in every model.
    pub(crate) fn cannot_allocate(&mut self, address: &Term) -> bool {
        if !address.is_pointer() {
            return self.heap.cells.iter().any(|cell| cell.address == *address);
        }
        let (mark, node) = (self.aliasing.mark(), self.node(address.as_var()));
        let is_refuted = !self.aliasing.assume(Fact::Allocated(node)) || self.is_unsatisfiable();
        self.aliasing.undo(mark);
        is_refuted
    }

    /// Whether the heap surely has a model, given that the rules are exact.
    pub(crate) fn is_satisfiable(&mut self) -> bool {
        let (theory, heap) = (self.theory, self.heap);
        let rules = theory.system.predicates.iter().flat_map(|predicate| &predicate.rules);
        let mut cells = rules.chain([heap]).flat_map(|heap| &heap.cells);
        if self.is_contradictory || !cells.all(|cell| cell.address.is_pointer()) {
            return false;
        }
        let (tables, atoms) = (&theory.fixpoint.tables[..], &self.atoms[..]);
        let join = Join { tables, atoms, skips_repeats: !theory.is_numeric, meter: theory.meter };
        let mut is_found = false;
        _ = join.run(&mut self.aliasing, &mut vec![None; atoms.len()], &mut |_, chosen| {
            let pairs = heap.calls.iter().cloned().zip(chosen.iter().flatten().copied());
            let calls: Vec<_> = pairs.filter(|_| theory.is_numeric).collect();
            let search = || witness::exists(theory, &self.arithmetic, &calls, heap.next_index());
            is_found = theory.meter.share(WITNESS_PERCENT, search);
            if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        is_found
    }

    fn may_have_model(&mut self, numeric: &[Literal]) -> bool {
        let (theory, calls) = (self.theory, &self.heap.calls);
        theory.meter.spend(4);
        if self.is_contradictory {
            return false;
        }
        let is_feasible =
            |literals: &[Literal]| literals.is_empty() || !arith::refutes(literals, theory.meter);
        let mut roughly = numeric.to_vec();
        calls.iter().for_each(|call| theory.add_bounds(call, &mut roughly));
        if !is_feasible(&roughly) {
            return false;
        }
        if !theory.fixpoint.is_complete || calls.is_empty() {
            return true;
        }
        let (tables, atoms) = (&theory.fixpoint.tables[..], &self.atoms[..]);
        let join = Join { tables, atoms, skips_repeats: !theory.is_numeric, meter: theory.meter };
        let flow = join.run(&mut self.aliasing, &mut vec![None; atoms.len()], &mut |_, chosen| {
            let mut literals = numeric.to_vec();
            let mut pairs = calls.iter().zip(chosen.iter().flatten());
            let is_model = !theory.is_numeric
                || pairs.all(|(call, &pair)| theory.add_invariant(call, pair, &mut literals))
                    && is_feasible(&literals);
            if is_model { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        flow.is_break()
    }

    /// An address can be a number, so a proof may pass one for a pointer. Nothing is known of its
    /// aliases, so it gets a node of its own.
    fn atom(&mut self, call: &PredicateCall) -> Atom {
        let mut atom = atom(call, |var| self.node(var));
        let parameters = &self.theory.system.predicates[call.predicate].parameters;
        for ((node, arg), parameter) in atom.nodes[1..].iter_mut().zip(&call.args).zip(parameters) {
            if !arg.is_pointer() && !parameter.is_numeric() {
                *node = self.aliasing.add_node();
            }
        }
        atom
    }

    fn node(&mut self, var: Option<Var>) -> Node {
        var.map_or(NIL, |var| *self.nodes.entry(var).or_insert_with(|| self.aliasing.add_node()))
    }
}
