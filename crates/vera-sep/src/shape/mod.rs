//! Summaries of the predicates, and what they say about a symbolic heap.
//!
//! Pointers and numbers are reasoned about apart: the first by base pairs, the second by an
//! invariant for each base pair. A *base pair* is what one kind of model of a predicate says about
//! its parameters: which are allocated, and which are equal or different.

mod aliasing;
mod facts;
mod fixpoint;
mod invariants;
mod join;
mod witness;

pub(crate) use self::aliasing::{Aliasing, Fact, NIL, Node};
pub(crate) use self::facts::Facts;
use self::fixpoint::Fixpoint;
pub(crate) use self::invariants::forms;
use self::invariants::{Invariant, Invariants};
pub(crate) use self::join::{Atom, Join, Table};
use crate::clauses::{Heap, System};
use crate::formula::PredicateCall;
use crate::meter::Meter;
use crate::term::{Literal, Relation, Term, Var};

/// Variables from this number up are free for use within one arithmetic question.
const FIRST_SCRATCH_VARIABLE: usize = 1 << 29;
/// The percentage of the remaining steps for inferring invariants.
const INVARIANT_PERCENT: u64 = 30;

/// The rules with their summaries.
pub(crate) struct Theory<'a> {
    pub(crate) system: &'a System,
    pub(crate) meter: &'a Meter<'a>,
    fixpoint: Fixpoint,
    /// Whether any rule has arithmetic.
    is_numeric: bool,
    invariants: Option<Invariants>,
    /// For each predicate, what the invariants of its base pairs have in common.
    hulls: Vec<Invariant>,
}

impl<'a> Theory<'a> {
    pub(crate) fn new(system: &'a System, meter: &'a Meter<'a>) -> Theory<'a> {
        let mut rules = system.predicates.iter().flat_map(|predicate| &predicate.rules);
        let is_numeric = rules.any(|rule| {
            rule.vars().any(Var::is_numeric) || !rule.spatial_terms().all(Term::is_pointer)
        });
        let lemmas = system.lemmas.iter().flat_map(|(_, left, right)| [left, right]);
        let calls = system.left.iter().chain(&system.right).chain(lemmas).flat_map(|h| &h.calls);
        let mut roots: Vec<_> = calls.map(|call| call.predicate).collect();
        roots.extend((0..system.predicates.len()).filter(|&p| !system.is_abbreviation(p)));
        let fixpoint = fixpoint::compute(system, roots, is_numeric, meter);
        let invariants = if is_numeric && fixpoint.is_complete {
            meter.share(INVARIANT_PERCENT, || invariants::infer(system, &fixpoint, meter))
        } else {
            None
        };
        let hull = |pairs: &Vec<Option<Invariant>>| {
            pairs.iter().flatten().cloned().reduce(|a, b| a.union(&b, false)).unwrap_or_default()
        };
        let hulls = invariants.iter().flatten().map(hull).collect();
        Theory { system, meter, fixpoint, is_numeric, invariants, hulls }
    }

    /// Adds bounds on the arguments that hold in every model of the call.
    pub(crate) fn add_bounds(&self, call: &PredicateCall, out: &mut Vec<Literal>) {
        if let Some(hull) = self.hulls.get(call.predicate) {
            hull.bounds(&call.args, out);
        }
    }

    /// Whether the base pair may have a model.
    fn add_invariant(&self, call: &PredicateCall, pair: usize, out: &mut Vec<Literal>) -> bool {
        let Some(invariants) = &self.invariants else { return true };
        let invariant = invariants[call.predicate][pair].as_ref();
        invariant.inspect(|invariant| invariant.literals(&call.args, out)).is_some()
    }
}

/// The node of `nil` or a variable, where each variable's number has one.
pub(crate) fn numbered_node(var: Option<Var>) -> Node {
    var.map_or(NIL, |var| var.index() as Node + 1)
}

/// `node` is given `None` for `nil`.
pub(crate) fn alias_fact(
    literal: &Literal,
    mut node: impl FnMut(Option<Var>) -> Node,
) -> Option<Fact> {
    let (left, right) = literal.sides().filter(|_| literal.is_aliasing())?;
    let fact = if literal.relation == Relation::Equal { Fact::Equal } else { Fact::Unequal };
    Some(fact(node(Some(left)), node(right)))
}

/// What the literals and cells say about pointers.
pub(crate) fn pointer_facts(heap: &Heap, mut node: impl FnMut(Option<Var>) -> Node) -> Vec<Fact> {
    let mut facts: Vec<_> = heap.pure.iter().filter_map(|l| alias_fact(l, &mut node)).collect();
    let addresses = heap.cells.iter().map(|cell| &cell.address).filter(|term| term.is_pointer());
    facts.extend(addresses.map(|address| Fact::Allocated(node(address.as_var()))));
    facts
}

/// What they say about numbers, which may be addresses too.
pub(crate) fn arithmetic(heap: &Heap, absent: &[Term]) -> Vec<Literal> {
    let mut literals: Vec<_> = heap.pure.iter().filter(|l| !l.is_aliasing()).cloned().collect();
    let mut taken: Vec<&Term> = absent.iter().filter(|term| !term.is_pointer()).collect();
    for address in heap.cells.iter().map(|cell| &cell.address).filter(|term| !term.is_pointer()) {
        literals.push(Literal::unequal(address, &Term::nil()));
        literals.extend(taken.iter().map(|other| Literal::unequal(address, other)));
        taken.push(address);
    }
    literals
}

/// A number gets the node of `nil`. That is harmless only for a numeric parameter, which no base
/// pair mentions.
pub(crate) fn atom(call: &PredicateCall, mut node: impl FnMut(Option<Var>) -> Node) -> Atom {
    let args = call.args.iter().map(|arg| node(arg.as_var().filter(|var| !var.is_numeric())));
    Atom { predicate: call.predicate, nodes: std::iter::once(NIL).chain(args).collect() }
}
