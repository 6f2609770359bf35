//! Unfolds a symbolic heap whose numbers force it to be large, such as a list of 1,000 cells.
//!
//! Only the part that later unfoldings can still touch is reasoned about, so the work grows
//! linearly. What is set aside may be missed as a constraint, which the model checker would notice.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Sampler, Skeleton, height};
use crate::arith::{self, Solution};
use crate::clauses::{Heap, instantiate};
use crate::shape::{Facts, arithmetic};
use crate::term::{Literal, Term, Var};

/// The most cells that are built.
const MAX_CELLS: usize = 10_000;

impl Sampler<'_> {
    /// Takes the smallest rule that fits at each step. Every state will have a value for each of
    /// `named`.
    pub(crate) fn unfold_large(&self, heap: &Heap, named: &[Var]) -> Option<Skeleton> {
        let mut open = heap.clone();
        let mut settled = Heap::default();
        let mut solved: Vec<(Var, Term)> = Vec::new();
        let mut fresh = named.iter().map(|var| var.index() + 1).fold(heap.next_index(), usize::max);
        loop {
            open.solve_equations(|_| true, |var, value| solved.push((var, value.clone())));
            set_aside(&mut open, &mut settled);
            if settled.cells.len() > MAX_CELLS {
                return None;
            }
            let Some(call) = open.calls.first() else { break };
            let unknown = call.args.iter().flat_map(Term::vars).find(|var| var.is_numeric());
            match unknown {
                Some(number) => {
                    let value = self.choose_number(&open, number)?;
                    open.pure.push(Literal::equal(&number.into(), &value.into()));
                }
                None => {
                    open = self.unfold_first(open, fresh)?;
                    fresh = fresh.max(open.next_index());
                }
            }
        }
        settled.is_open = open.is_open;
        Some(resolve(&settled, &solved, named))
    }

    /// A low value for the variable that the arithmetic and the bounds of the calls allow.
    fn choose_number(&self, open: &Heap, number: Var) -> Option<i64> {
        let meter = self.theory.meter;
        let mut literals = arithmetic(open, &[]);
        open.calls.iter().for_each(|call| self.theory.add_bounds(call, &mut literals));
        if !meter.spend(literals.len() + open.atoms()) {
            return None;
        }
        let mut lowest = |_, low: Option<i64>, high: Option<i64>| low.or(high).unwrap_or(0);
        match arith::solve(&literals, &mut lowest, meter) {
            Solution::Found(values) => Some(values.get(&number).copied().unwrap_or(0)),
            Solution::None | Solution::Unknown => None,
        }
    }

    /// Replaces the first call by the smallest rule that leaves the heap satisfiable.
    fn unfold_first(&self, mut open: Heap, fresh: usize) -> Option<Heap> {
        let call = open.calls.remove(0);
        let mut rules: Vec<&Heap> = self.theory.system.rules(&call).iter().collect();
        rules.sort_by_key(|rule| height(rule, &self.heights));
        rules.into_iter().find_map(|rule| {
            let mut unfolded = open.clone();
            unfolded.extend(instantiate(rule, &call, fresh, false));
            let fits = self.theory.meter.spend(20 + unfolded.atoms())
                && !Facts::new(self.theory, &unfolded, &[]).is_unsatisfiable();
            if fits { Some(unfolded) } else { None }
        })
    }
}

/// Moves to `settled` the cells and the arithmetic that no call mentions. A disequality of pointers
/// is dropped instead, since a state keeps pointers apart anyway.
fn set_aside(open: &mut Heap, settled: &mut Heap) {
    let args = open.calls.iter().flat_map(|call| &call.args);
    let live: FxHashSet<Var> = args.flat_map(Term::vars).collect();
    let is_live = |var: Var| live.contains(&var);
    settled.cells.extend(open.cells.extract_if(.., |cell| !cell.address.vars().any(is_live)));
    open.pure.retain(|literal| !literal.is_aliasing() || literal.term.vars().all(is_live));
    settled.pure.extend(open.pure.extract_if(.., |literal| !literal.term.vars().any(is_live)));
}

/// Applies the substitutions, which were made in this order, to what was set aside before them.
fn resolve(settled: &Heap, solved: &[(Var, Term)], named: &[Var]) -> Skeleton {
    let mut images: FxHashMap<Var, Term> = FxHashMap::default();
    let image = |images: &FxHashMap<Var, Term>, var: Var| {
        images.get(&var).cloned().unwrap_or_else(|| var.into())
    };
    for (var, value) in solved.iter().rev() {
        let value = value.map(|var| image(&images, var));
        images.insert(*var, value);
    }
    Skeleton {
        heap: settled.map(|var| image(&images, var)),
        absent: Vec::new(),
        meanings: named.iter().map(|&var| (var, image(&images, var))).collect(),
    }
}
