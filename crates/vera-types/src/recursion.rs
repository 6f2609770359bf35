//! Cycles among a module's functions: through bodies, and through contracts and refinements.
//!
//! Imports cannot form a cycle, so none of these leaves its module.

use std::hash::Hash;
use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use vera_hir::{DataId, Db, FunctionId, Module, Name, RefinementId, Site, hir};

use crate::Effect;
use crate::error::{ErrorKind, TypeError};
use crate::infer::{Checked, checked_body, checked_contract, checked_invariant, checked_predicate};
use crate::items::{checked_data, checked_signature};
use crate::module_items::declarations;

/// The members of the function's call cycle, itself included, in order of name. Empty if it is
/// not recursive. Calls in closures count; calls in contracts do not.
#[salsa::tracked(returns(deref))]
pub fn cycle(db: &dyn Db, function: FunctionId) -> Arc<[FunctionId]> {
    // Most functions reach few others. Their answer then rests on those bodies alone, so an edit
    // to the rest of a library does not concern an importer that unfolds one of them.
    match nearby_functions(db, function) {
        Some(nearby) if nearby.iter().any(|&it| callees(db, it).contains(&function)) => {
            cycles_among(db, &nearby).of(function)
        }
        Some(_) => Arc::default(),
        None => call_cycles(db, function.module(db)).of(function),
    }
}

/// `function` and all that it reaches by calls within its module, unless those are many.
fn nearby_functions(db: &dyn Db, function: FunctionId) -> Option<Vec<FunctionId>> {
    const MAX_NEARBY_FUNCTIONS: usize = 16;
    let module = function.module(db);
    let mut found = vec![function];
    let mut followed = 0;
    while let Some(&caller) = found.get(followed) {
        followed += 1;
        for &callee in callees(db, caller) {
            if callee.module(db) != module || found.contains(&callee) {
                continue;
            }
            if found.len() == MAX_NEARBY_FUNCTIONS {
                return None;
            }
            found.push(callee);
        }
    }
    Some(found)
}

/// Whether each leads to a call of the other. Takes constant time, however long the [`cycle`].
pub fn share_a_cycle(db: &dyn Db, one: FunctionId, other: FunctionId) -> bool {
    if one.module(db) != other.module(db) {
        return false;
    }
    cycle(db, one).first().is_some_and(|first| cycle(db, other).first() == Some(first))
}

/// The strongly connected components of a graph that hold a cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Cycles<T: Eq + Hash> {
    members: Vec<Arc<[T]>>,
    position: FxHashMap<T, usize>,
}

impl<T: Copy + Eq + Hash> Cycles<T> {
    pub(crate) fn new(edges: impl IntoIterator<Item = (T, T)>) -> Self {
        let mut graph = DiGraph::<T, ()>::default();
        let mut indices: FxHashMap<T, NodeIndex> = FxHashMap::default();
        for (from, to) in edges {
            let [from, to] =
                [from, to].map(|it| *indices.entry(it).or_insert_with(|| graph.add_node(it)));
            graph.add_edge(from, to, ());
        }
        // Unlike petgraph's Tarjan, this one does not recurse.
        let members: Vec<Arc<[T]>> = kosaraju_scc(&graph)
            .into_iter()
            .filter(|nodes| !matches!(nodes[..], [only] if !graph.contains_edge(only, only)))
            .map(|nodes| nodes.into_iter().map(|node| graph[node]).collect())
            .collect();
        let numbered = members.iter().enumerate();
        let position =
            numbered.flat_map(|(i, cycle)| cycle.iter().map(move |&it| (it, i))).collect();
        Cycles { members, position }
    }

    pub(crate) fn together(&self, one: T, other: T) -> bool {
        self.position.get(&one).is_some_and(|cycle| self.position.get(&other) == Some(cycle))
    }

    fn of(&self, member: T) -> Arc<[T]> {
        let cycle = self.position.get(&member).and_then(|&index| self.members.get(index));
        cycle.cloned().unwrap_or_default()
    }
}

#[salsa::tracked]
fn callees(db: &dyn Db, function: FunctionId) -> Vec<FunctionId> {
    checked_body(db, function).uses.calls.iter().map(|&(_, callee)| callee).collect()
}

#[salsa::tracked]
fn call_cycles(db: &dyn Db, module: Module) -> Cycles<FunctionId> {
    cycles_among(db, &declarations(db, module).functions)
}

fn cycles_among(db: &dyn Db, functions: &[FunctionId]) -> Cycles<FunctionId> {
    let functions = functions.iter();
    let calls =
        functions.flat_map(|&caller| callees(db, caller).iter().map(move |&to| (caller, to)));
    let mut cycles = Cycles::new(calls);
    for members in &mut cycles.members {
        Arc::make_mut(members).sort_by_cached_key(|&member| {
            let lineage = std::iter::successors(Some(member), |function| function.parent(db));
            let mut path: Vec<&Name> = lineage.map(|function| function.name(db)).collect();
            path.reverse();
            path
        });
    }
    cycles
}

pub(crate) fn missing_measures(db: &dyn Db, module: Module) -> Vec<TypeError> {
    let cycles = call_cycles(db, module);
    let missing = |&function: &FunctionId| {
        let callee = *callees(db, function).iter().find(|&&to| cycles.together(function, to))?;
        let contract = vera_hir::contract(db, function)?;
        let row = &checked_signature(db, function).as_ref()?.signature.effects;
        let is_excused = vera_hir::body(db, function)?.store.broken
            || row.effects.contains(&Effect::Diverge)
            || contract.clauses.iter().any(|it| matches!(it.kind, hir::ClauseKind::Decreases(_)));
        let error = ErrorKind::MissingDecreases { function, callee };
        (!is_excused).then(|| TypeError { site: function.site(), kind: error })
    };
    declarations(db, module).functions.iter().filter_map(missing).collect()
}

/// Something whose use runs checks, which may call functions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CheckOwner {
    Function(FunctionId),
    Refinement(RefinementId),
    /// Building a value checks its fields and the invariant.
    Construction(DataId),
}

#[derive(Default)]
struct CheckGraph {
    edges: Vec<(CheckOwner, CheckOwner)>,
    /// The calls that stand in a predicate.
    predicate_calls: Vec<(CheckOwner, Site, FunctionId)>,
}

/// Each call in a predicate that leads back to the owner of that predicate.
pub(crate) fn circular_contracts(db: &dyn Db, module: Module) -> Vec<TypeError> {
    let declared = declarations(db, module);
    let mut graph = CheckGraph::default();
    for &refinement in &declared.refinements {
        graph.predicate(CheckOwner::Refinement(refinement), checked_predicate(db, refinement));
    }
    for &data in &declared.data {
        graph.refinements(
            CheckOwner::Construction(data),
            &checked_data(db, data).findings.refinements,
        );
        graph.predicate(CheckOwner::Construction(data), checked_invariant(db, data));
    }
    for &function in &declared.functions {
        graph.predicate(CheckOwner::Function(function), checked_contract(db, function));
    }
    if graph.predicate_calls.is_empty() {
        return Vec::new();
    }
    for &function in &declared.functions {
        graph.code(CheckOwner::Function(function), checked_body(db, function));
        if let Some(header) = checked_signature(db, function) {
            graph.refinements(CheckOwner::Function(function), &header.findings.refinements);
        }
    }
    let cycles = Cycles::new(graph.edges);
    let calls = graph.predicate_calls.into_iter();
    calls
        .filter(|&(owner, _, callee)| cycles.together(owner, CheckOwner::Function(callee)))
        .map(|(_, site, callee)| TypeError { site, kind: ErrorKind::CircularContract(callee) })
        .collect()
}

impl CheckGraph {
    fn predicate<T>(&mut self, owner: CheckOwner, checked: &Checked<T>) {
        self.code(owner, checked);
        self.predicate_calls.extend(checked.uses.calls.iter().map(|&(site, to)| (owner, site, to)));
    }

    fn code<T>(&mut self, owner: CheckOwner, checked: &Checked<T>) {
        self.refinements(owner, &checked.findings.refinements);
        let calls = checked.uses.calls.iter().map(|&(_, callee)| CheckOwner::Function(callee));
        let constructed =
            checked.uses.constructed.iter().map(|&data| CheckOwner::Construction(data));
        self.edges.extend(calls.chain(constructed).map(|used| (owner, used)));
    }

    fn refinements(&mut self, owner: CheckOwner, refinements: &[RefinementId]) {
        self.edges.extend(refinements.iter().map(|&used| (owner, CheckOwner::Refinement(used))));
    }
}
