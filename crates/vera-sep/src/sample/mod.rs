//! Draws models of a symbolic heap: unfolds it at random until no call is left, and gives the
//! variables values. The seed is fixed, so every run draws the same ones.

mod large;

use fastrand::Rng;

use crate::arith::{self, Solution};
use crate::checker::{Block, State, is_heap};
use crate::clauses::{Heap, instantiate};
use crate::formula::Layout;
use crate::shape::{Facts, Theory, arithmetic};
use crate::term::{Literal, Relation, Term, Var};

const SEED: u64 = 7;
/// How many of a skeleton's unallocated pointers are tried as aliases.
const MAX_ALIASED_POINTERS: usize = 64;

pub(crate) struct Sampler<'a> {
    theory: &'a Theory<'a>,
    layouts: &'a [Layout],
    rng: Rng,
    /// For each predicate, the fewest unfoldings that get rid of a call.
    heights: Vec<usize>,
    /// Whether any rule keeps two pointers apart, so that an alias can make it fail.
    pub(crate) rules_have_disequality: bool,
}

/// A heap without calls, and what the variables that were substituted away stand for.
pub(crate) struct Skeleton {
    heap: Heap,
    absent: Vec<Term>,
    meanings: Vec<(Var, Term)>,
}

pub(crate) fn has_disequality(heap: &Heap) -> bool {
    heap.pure.iter().any(|literal| literal.relation == Relation::Unequal)
}

impl Skeleton {
    pub(crate) fn size(&self) -> usize {
        self.heap.cells.len()
    }

    fn solve_equations(&mut self) {
        self.heap.solve_equations(
            |_| true,
            |var, value| {
                let meanings = self.meanings.iter_mut().map(|(_, term)| term);
                meanings.chain(&mut self.absent).for_each(|term| term.substitute(var, value));
            },
        );
    }

    /// Each way to make a pointer that is not allocated an alias of another.
    pub(crate) fn aliases(&self) -> Vec<Literal> {
        let named = self.meanings.iter().flat_map(|(_, term)| term.vars());
        let mut pointers: Vec<Term> = named.chain(self.heap.vars()).map(Term::from).collect();
        pointers.push(Term::nil());
        pointers.sort_unstable();
        pointers.dedup();
        let is_loose = |term: &&Term| !self.heap.cells.iter().any(|cell| cell.address == **term);
        let mut aliases = Vec::new();
        for loose in pointers
            .iter()
            .filter(|term| !term.is_nil())
            .filter(is_loose)
            .take(MAX_ALIASED_POINTERS)
        {
            let is_alike =
                |other: &&Term| other.is_nil() || other.is_pointer() == loose.is_pointer();
            let others = pointers.iter().filter(|&other| other != loose).filter(is_alike);
            aliases.extend(others.map(|other| Literal::equal(loose, other)));
        }
        aliases.sort_unstable();
        aliases.dedup();
        aliases
    }
}

impl<'a> Sampler<'a> {
    pub(crate) fn new(theory: &'a Theory<'a>, layouts: &'a [Layout]) -> Sampler<'a> {
        let predicates = &theory.system.predicates;
        let mut heights = vec![usize::MAX; predicates.len()];
        loop {
            let least = |rules: &[Heap]| rules.iter().map(|rule| height(rule, &heights)).min();
            let next: Vec<_> =
                predicates.iter().map(|p| least(&p.rules).unwrap_or(usize::MAX)).collect();
            if next == heights {
                break;
            }
            heights = next;
        }
        let rules_have_disequality = predicates.iter().flat_map(|p| &p.rules).any(|rule| {
            let mut rule = rule.clone();
            let is_implied = |l: &Literal| rule.cells.iter().any(|cell| l.term == cell.address);
            rule.pure.retain(|literal| !is_implied(literal));
            has_disequality(&rule)
        });
        Sampler { theory, layouts, rng: Rng::with_seed(SEED), heights, rules_have_disequality }
    }

    pub(crate) fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }

    /// Unfolds about `extra` times more than it must, and at most `limit` times. Every state will
    /// have a value for each of `named`.
    pub(crate) fn unfold(
        &mut self,
        (heap, absent): (&Heap, &[Term]),
        named: &[Var],
        mut extra: usize,
        limit: usize,
    ) -> Option<Skeleton> {
        let meanings = named.iter().map(|&var| (var, var.into())).collect();
        let mut skeleton = Skeleton { heap: heap.clone(), absent: absent.to_vec(), meanings };
        let mut fresh = named.iter().map(|var| var.index() + 1).fold(heap.next_index(), usize::max);
        for _ in 0..=limit {
            skeleton.solve_equations();
            let Skeleton { heap, absent, .. } = &mut skeleton;
            if heap.calls.is_empty() {
                return Some(skeleton);
            }
            let call = heap.calls.swap_remove(self.rng.usize(..heap.calls.len()));
            let mut rules: Vec<&Heap> = self.theory.system.rules(&call).iter().collect();
            self.rng.shuffle(&mut rules);
            rules.sort_by_key(|rule| height(rule, &self.heights));
            if extra > 0 && rules.len() > 1 && self.rng.usize(..extra + heap.calls.len()) < extra {
                let larger = self.rng.usize(1..rules.len());
                rules.rotate_left(larger);
                extra -= 1;
            }
            let sizes = (heap.pure.len(), heap.cells.len(), heap.calls.len(), heap.is_open);
            rules.into_iter().find(|rule| {
                heap.pure.truncate(sizes.0);
                heap.cells.truncate(sizes.1);
                heap.calls.truncate(sizes.2);
                heap.is_open = sizes.3;
                heap.extend(instantiate(rule, &call, fresh, false));
                self.theory.meter.spend(20 + heap.atoms())
                    && !Facts::new(self.theory, heap, absent).is_unsatisfiable()
            })?;
            fresh = fresh.max(heap.next_index());
            heap.pure.sort_unstable();
            heap.pure.dedup();
        }
        None
    }

    /// A model in which pointers differ unless the skeleton or `aliases` equates them.
    pub(crate) fn state(&mut self, skeleton: &Skeleton, aliases: &[Literal]) -> Option<State> {
        let Skeleton { heap, absent, meanings } = skeleton;
        self.theory.meter.spend(10 + 4 * heap.atoms());
        let mut literals = arithmetic(heap, absent);
        literals.extend(heap.pure.iter().filter(|l| l.is_aliasing()).chain(aliases).cloned());
        let spread = [1, 2, 4, 16][self.rng.usize(..4)];
        let (rng, mut next) = (&mut self.rng, 0);
        let mut choose = |var: Var, low: Option<i64>, high: Option<i64>| match (low, high) {
            _ if !var.is_numeric() => {
                next += 1;
                next
            }
            (Some(low), Some(high)) if rng.u8(..4) == 0 => high.max(low),
            (Some(low), high) => {
                low.saturating_add(rng.i64(0..spread)).min(high.unwrap_or(i64::MAX))
            }
            (None, Some(high)) => high.saturating_sub(rng.i64(0..spread)).max(-i64::MAX),
            (None, None) => rng.i64(-spread / 2..2 * spread),
        };
        let Solution::Found(mut values) = arith::solve(&literals, &mut choose, self.theory.meter)
        else {
            return None;
        };
        let mut evaluate = |term: &Term| {
            term.evaluate(|var| *values.entry(var).or_insert_with(|| choose(var, None, None)))
        };
        let mut state = State::default();
        state
            .values
            .extend(meanings.iter().map(|(var, term)| (Var::new(var.index()), evaluate(term))));
        for cell in &heap.cells {
            let (address, fields) =
                (evaluate(&cell.address), cell.fields.iter().map(&mut evaluate));
            state.heap.push(Block { address, tag: cell.tag, fields: fields.collect() });
        }
        let absent: Vec<i64> = absent.iter().map(evaluate).collect();
        if heap.is_open {
            self.add_extra_cells(&mut state, next + 1);
        }
        let is_model =
            is_heap(&state.heap) && !state.heap.iter().any(|b| absent.contains(&b.address));
        if is_model { Some(state) } else { None }
    }

    fn add_extra_cells(&mut self, state: &mut State, unused: i64) {
        let mut values: Vec<i64> =
            state.values.values().copied().chain([unused, unused + 1, 0]).collect();
        values.sort_unstable();
        for _ in 0..self.rng.usize(..3) {
            let (tag, arity) = self.layouts[self.rng.usize(..self.layouts.len())];
            let mut value = || values[self.rng.usize(..values.len())];
            let block =
                Block { address: value(), tag, fields: (0..arity).map(|_| value()).collect() };
            state.heap.push(block);
            if !is_heap(&state.heap) {
                state.heap.pop();
            }
        }
    }
}

fn height(rule: &Heap, heights: &[usize]) -> usize {
    rule.calls.iter().fold(1, |sum: usize, call| sum.saturating_add(heights[call.predicate]))
}
