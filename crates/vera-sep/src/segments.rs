//! Decides entailments between cells and acyclic list segments.
//!
//! It tries each consistent choice of which left segments are empty. With all other pointers kept
//! apart, the right side must then follow the left side's edges. Wherever one more alias or one
//! more cell would spoil that, it has found a countermodel.

use std::ops::ControlFlow;

use crate::checker::{Block, State};
use crate::clauses::{Heap, Predicate, System};
use crate::formula::{Cell, PredicateCall};
use crate::meter::Meter;
use crate::shape::{
    Aliasing, Atom, Fact, Join, NIL, Node, Table, alias_fact, atom, numbered_node as node,
    pointer_facts,
};
use crate::term::{Literal, Term, Var};

pub(crate) enum Decision {
    /// With the number of cases.
    Valid(usize),
    /// For the model checker to confirm.
    Refuted(State),
}

/// `None` outside the fragment, or if the budget ends.
pub(crate) fn decide(system: &System, meter: &Meter) -> Option<Decision> {
    let [left] = &system.left[..] else { return None };
    let left = oriented(system, left)?;
    let right =
        system.right.as_ref().map_or(Some(Heap::never()), |right| oriented(system, right))?;
    let nodes = left.next_index().max(right.next_index());
    let mut state = State::default();
    let (mut cases, mut is_refuted) = (0, false);
    for (part, (left, right)) in components(left, right, nodes).iter().enumerate() {
        let mut search =
            CaseSearch { left, right, nodes, cases: 0, countermodel: None, model: None };
        search.run(meter)?;
        cases += search.cases;
        is_refuted |= search.countermodel.is_some();
        let Some(model) = search.countermodel.or(search.model) else {
            return Some(Decision::Valid(0));
        };
        model.add_to(&mut state, left, right, nodes + 1 + part);
    }
    Some(if is_refuted { Decision::Refuted(state) } else { Decision::Valid(cases) })
}

/// Whether the sides have only cells and list segments.
pub(crate) fn applies(system: &System) -> bool {
    system.left.iter().chain(&system.right).all(|heap| oriented(system, heap).is_some())
}

/// The heap with each call as predicate 0 on a start and an end, if it lies in the fragment.
fn oriented(system: &System, heap: &Heap) -> Option<Heap> {
    let orient = |call: &PredicateCall| {
        let start = start_parameter(&system.predicates[call.predicate], call.predicate)?;
        Some(PredicateCall {
            predicate: 0,
            args: vec![call.args[start].clone(), call.args[1 - start].clone()],
        })
    };
    let is_inside = !heap.is_open
        && heap.pure.iter().all(Literal::is_aliasing)
        && heap.cells.iter().all(|cell| cell.layout() == (0, 1))
        && heap.spatial_terms().all(Term::is_pointer)
        && !heap.vars().any(Var::is_existential);
    let calls = heap.calls.iter().map(orient).collect::<Option<_>>()?;
    if is_inside { Some(Heap { calls, ..heap.clone() }) } else { None }
}

/// Recognises `x = y & emp | exists z. x != y & x |-> z * p(z, y)`, in any order.
fn start_parameter(predicate: &Predicate, number: usize) -> Option<usize> {
    let [a, b, next] = [0, 1, 2].map(|index| Term::from(Var::new(index)));
    let empty = Heap { pure: vec![Literal::equal(&a, &b)], ..Heap::default() };
    let [first, second] = &predicate.rules[..] else { return None };
    if !predicate.is_exact {
        return None;
    }
    let step = if *first == empty { second } else { Some(first).filter(|_| *second == empty)? };
    (0..2).filter(|_| predicate.parameters.len() == 2).find(|&start| {
        let mut args = vec![a.clone(), b.clone()];
        let address = args[start].clone();
        args[start] = next.clone();
        let mut step = step.clone();
        step.pure.retain(|literal| *literal != Literal::unequal(&address, &Term::nil()));
        step == Heap {
            pure: vec![Literal::unequal(&a, &b)],
            cells: vec![Cell { address, tag: 0, fields: vec![next.clone()] }],
            calls: vec![PredicateCall { predicate: number, args }],
            is_open: false,
        }
    })
}

/// Splits the entailment into parts that share no variable. It is valid just if they all are, or if
/// the left side of one has no model.
fn components(left: Heap, right: Heap, nodes: usize) -> Vec<(Heap, Heap)> {
    let mut pieces = Vec::new();
    for (side, heap) in [left, right].into_iter().enumerate() {
        let empty = Heap::default;
        pieces.extend(heap.pure.into_iter().map(|l| (side, Heap { pure: vec![l], ..empty() })));
        pieces.extend(heap.cells.into_iter().map(|c| (side, Heap { cells: vec![c], ..empty() })));
        pieces.extend(heap.calls.into_iter().map(|c| (side, Heap { calls: vec![c], ..empty() })));
    }
    let mut links = Aliasing::new(nodes);
    for (_, piece) in &pieces {
        let first = node(piece.vars().next());
        piece.vars().for_each(|var| _ = links.assume(Fact::Equal(first, node(Some(var)))));
    }
    let mut parts = indexmap::IndexMap::<Node, [Heap; 2]>::new();
    for (side, piece) in pieces {
        let root = links.find(node(piece.vars().next()));
        parts.entry(root).or_default()[side].extend(piece);
    }
    parts.into_values().map(|[left, right]| (left, right)).collect()
}

#[derive(Clone, Copy)]
struct Edge {
    from: Node,
    to: Node,
    is_segment: bool,
}

/// How to change the most general model of a case so that the right side fails.
enum ModelChange {
    Nothing,
    Alias(Node, Node),
    /// Puts a cell inside the segment from the first node, at the second or else at a new address.
    Lengthen(Node, Option<Node>),
}

/// The most general model of one case, and a change to make to it.
struct CaseModel {
    aliasing: Aliasing,
    edges: Vec<Edge>,
    change: ModelChange,
}

impl CaseModel {
    fn add_to(mut self, state: &mut State, left: &Heap, right: &Heap, unused: usize) {
        if let ModelChange::Alias(a, b) = self.change {
            self.aliasing.assume(Fact::Equal(a, b));
        }
        let value = |node| i64::from(self.aliasing.find(node));
        state
            .values
            .extend(left.vars().chain(right.vars()).map(|var| (var, value(node(Some(var))))));
        let mut link = |address, to| state.heap.push(Block { address, tag: 0, fields: vec![to] });
        for edge in &self.edges {
            match self.change {
                ModelChange::Lengthen(from, inside) if from == edge.from => {
                    let inside = inside.map_or(unused as i64, value);
                    link(value(edge.from), inside);
                    link(inside, value(edge.to));
                }
                _ => link(value(edge.from), value(edge.to)),
            }
        }
    }
}

struct CaseSearch<'a> {
    left: &'a Heap,
    right: &'a Heap,
    nodes: usize,
    cases: usize,
    countermodel: Option<CaseModel>,
    model: Option<CaseModel>,
}

impl CaseSearch<'_> {
    fn run(&mut self, meter: &Meter) -> Option<()> {
        let mut aliasing = Aliasing::new(self.nodes);
        if !pointer_facts(self.left, node).into_iter().all(|fact| aliasing.assume(fact)) {
            return Some(());
        }
        let nonempty = [Fact::Unequal(1, 2), Fact::Allocated(1)].into();
        let tables = [Table::from_iter([nonempty, [Fact::Equal(1, 2)].into()])];
        let atoms: Vec<Atom> = self.left.calls.iter().map(|call| atom(call, node)).collect();
        let join = Join { tables: &tables, atoms: &atoms, skips_repeats: false, meter };
        let flow = join.run(&mut aliasing, &mut vec![None; atoms.len()], &mut |aliasing, _| {
            meter.spend(2 * (self.left.atoms() + self.right.atoms()));
            self.cases += 1;
            let edges = edges(self.left, aliasing);
            let case_model =
                |change| CaseModel { aliasing: aliasing.clone(), edges: edges.clone(), change };
            self.model.get_or_insert_with(|| case_model(ModelChange::Nothing));
            self.countermodel = self.follow(edges.clone(), aliasing).err().map(case_model);
            if self.countermodel.is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        if flow.is_continue() || self.countermodel.is_some() { Some(()) } else { None }
    }

    /// Whether the right side uses each edge once, in every model of the case.
    fn follow(&self, mut unused: Vec<Edge>, aliasing: &Aliasing) -> Result<(), ModelChange> {
        let mut take = |from: Node| {
            let at = unused.iter().position(|edge| edge.from == from);
            at.map(|at| unused.swap_remove(at)).ok_or(ModelChange::Nothing)
        };
        // A change makes the right side fail only if it holds without the change. So the first
        // change is kept, and returned only at the end.
        let mut change = None;
        let require = |fact, change: &mut Option<ModelChange>| match aliasing.judge(fact) {
            Ok(true) => Ok(()),
            Err(Fact::Unequal(a, b)) => Ok(_ = change.get_or_insert(ModelChange::Alias(a, b))),
            Ok(false) | Err(Fact::Equal(..) | Fact::Allocated(_)) => Err(ModelChange::Nothing),
        };
        for literal in &self.right.pure {
            require(alias_fact(literal, node).ok_or(ModelChange::Nothing)?, &mut change)?;
        }
        for wanted in edges(self.right, aliasing) {
            let mut at = wanted.from;
            while at != wanted.to || !wanted.is_segment {
                let edge = take(at)?;
                if !wanted.is_segment {
                    require(Fact::Equal(edge.to, wanted.to), &mut change)?;
                    if edge.is_segment {
                        change.get_or_insert(ModelChange::Lengthen(at, None));
                    }
                    break;
                }
                require(Fact::Unequal(at, wanted.to), &mut change)?;
                let may_lie_inside = wanted.to != NIL && !aliasing.is_allocated(wanted.to);
                if edge.is_segment && edge.to != wanted.to && may_lie_inside {
                    change.get_or_insert(ModelChange::Lengthen(at, Some(wanted.to)));
                }
                at = edge.to;
            }
        }
        if unused.is_empty() { change.map_or(Ok(()), Err) } else { Err(ModelChange::Nothing) }
    }
}

/// The cells, and the segments whose ends are not known to be equal.
fn edges(heap: &Heap, aliasing: &Aliasing) -> Vec<Edge> {
    let find = |term: &Term| aliasing.find(node(term.as_var()));
    let edge = |from, to, is_segment| Edge { from: find(from), to: find(to), is_segment };
    let cells = heap.cells.iter().map(|cell| edge(&cell.address, &cell.fields[0], false));
    let segments = heap.calls.iter().map(|call| edge(&call.args[0], &call.args[1], true));
    cells.chain(segments.filter(|edge| edge.from != edge.to)).collect()
}
