//! Writes "this formula holds on this heap" for Z3, where a heap is a fixed list of optional cells.

use rustc_hash::FxHashMap;
use vera_smt::Sort;

use crate::arith::{Builder, Expr};
use crate::footprint::footprints;
use crate::formula::{Cell, Formula, Layout};
use crate::meter::Meter;
use crate::term::{Term, Var};

const MAX_NODES: usize = 400_000;
const MAX_INSTANCES: usize = 8;
/// Z3 is poor at quantifiers over subsets, so those of a heap this small are written out.
const MAX_ENUMERATED_SLOTS: usize = 10;

/// An optional cell.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub(super) is_present: Expr,
    pub(super) address: Expr,
    /// An index into the layouts.
    pub(super) layout: Expr,
    pub(super) fields: Vec<Expr>,
}

pub(super) struct HeapEncoder<'a> {
    pub(super) builder: Builder,
    pub(super) layouts: Vec<Layout>,
    pub(super) meter: &'a Meter<'a>,
    /// Whether some wand was tried on too few extensions to be sure.
    pub(super) is_approximate: bool,
    /// Whether the current formula lies under no negation, so that a witness can be a constant.
    pub(super) is_outermost: bool,
    /// Separating conjunctions under a negation, by the identity of their factors.
    pub(super) stars: FxHashMap<(Vec<*const Formula>, Vec<Slot>), Expr>,
}

fn has_quantifier(formula: &Formula) -> bool {
    formula.contains(&|part| matches!(part, Formula::Exists(..) | Formula::Forall(..)))
}

fn is_plainly_false(formula: &Formula) -> bool {
    matches!(formula, Formula::Pure(literal) if literal.truth() == Some(false))
}

/// How many cells at unnamed addresses a formula without quantifiers can count, after Calcagno,
/// Yang and O'Hearn.
fn count(formula: &Formula) -> usize {
    match formula {
        Formula::Pure(_) => 0,
        Formula::PointsTo(_) => 1,
        Formula::Star(parts) => parts.iter().map(count).sum::<usize>().max(1),
        _ => formula.children().map(count).max().unwrap_or(0),
    }
}

impl HeapEncoder<'_> {
    /// A heap that can stand for any other as far as the formulas can tell, if they have no
    /// quantifier. Also returns its variables.
    pub(super) fn any_heap(&mut self, formulas: &[&Formula]) -> (Vec<Slot>, Vec<Expr>) {
        let mut named: Vec<&Term> = Vec::new();
        for formula in formulas {
            let free = formula.free_vars();
            formula.walk(&mut |part| match part {
                Formula::PointsTo(Cell { address, .. })
                    if !named.contains(&address) && address.vars().all(|v| free.contains(&v)) =>
                {
                    named.push(address);
                }
                _ => {}
            });
        }
        let unnamed = formulas.iter().map(|formula| count(formula)).max().unwrap_or(0);
        let width = self.layouts.iter().map(|layout| layout.1).max().unwrap_or(0);
        let (mut slots, mut variables) = (Vec::new(), Vec::new());
        for address in named.into_iter().map(Some).chain(std::iter::repeat_n(None, unnamed)) {
            let mut unknown = |this: &mut Self, sort| {
                let variable = this.unknown(sort);
                variables.push(variable);
                variable
            };
            slots.push(Slot {
                is_present: unknown(self, Sort::Bool),
                address: match address {
                    Some(address) => self.builder.term(address),
                    None => unknown(self, Sort::Int),
                },
                layout: if self.layouts.len() == 1 {
                    self.builder.int(0)
                } else {
                    unknown(self, Sort::Int)
                },
                fields: (0..width).map(|_| unknown(self, Sort::Int)).collect(),
            });
        }
        (slots, variables)
    }

    pub(super) fn heap_of(&mut self, cells: &[&Cell]) -> Vec<Slot> {
        let slot = |cell: &&Cell| {
            let layout = self.layouts.iter().position(|&layout| layout == cell.layout());
            Slot {
                is_present: self.builder.bool(true),
                address: self.builder.term(&cell.address),
                layout: self.builder.int(layout.unwrap_or(0) as i64),
                fields: cell.fields.iter().map(|field| self.builder.term(field)).collect(),
            }
        };
        cells.iter().map(slot).collect()
    }

    /// That the added cells have addresses of their own, none of them `nil`.
    pub(super) fn can_add(&mut self, heap: &[Slot], added: &[Slot]) -> Option<Expr> {
        let mut parts = Vec::new();
        for (index, slot) in added.iter().enumerate() {
            self.spend(heap.len() + index)?;
            let builder = &mut self.builder;
            let nil = builder.int(0);
            let is_nil = builder.equal(slot.address, nil);
            parts.push(builder.nand([slot.is_present, is_nil]));
            for other in heap.iter().chain(&added[..index]) {
                let is_same = builder.equal(slot.address, other.address);
                parts.push(builder.nand([slot.is_present, other.is_present, is_same]));
            }
        }
        Some(self.builder.and(parts))
    }

    /// `None` if it grows too large.
    pub(super) fn holds(&mut self, formula: &Formula, heap: &[Slot]) -> Option<Expr> {
        self.spend(heap.len())?;
        let mut each = |parts: &[Formula]| -> Option<Vec<Expr>> {
            parts.iter().map(|part| self.holds(part, heap)).collect()
        };
        match formula {
            Formula::And(parts) if parts.iter().any(is_plainly_false) => {
                Some(self.builder.bool(false))
            }
            Formula::And(parts) => each(parts).map(|parts| self.builder.and(parts)),
            Formula::Or(parts) => each(parts).map(|parts| self.builder.or(parts)),
            Formula::Pure(literal) => Some(self.builder.literal(literal)),
            Formula::PointsTo(cell) => Some(self.points_to(cell, heap)),
            Formula::Star(_) => self.star(formula.factors(), heap),
            Formula::Not(inner) => self.negation(|this| this.holds(inner, heap)),
            Formula::Wand(given, wanted) => {
                self.negation(|this| this.wand_fails(given, wanted, heap))
            }
            Formula::Exists(vars, body) => {
                let mut cases = self.likely_instances(vars, body, heap)?;
                cases.push(self.exists(vars, |this| this.holds(body, heap))?);
                Some(self.builder.or(cases))
            }
            Formula::Forall(vars, body) => self.negation(|this| {
                this.exists(vars, |this| this.negation(|this| this.holds(body, heap)))
            }),
            Formula::Call(_) => None,
        }
    }

    pub(super) fn negation(
        &mut self,
        inner: impl FnOnce(&mut Self) -> Option<Expr>,
    ) -> Option<Expr> {
        let outer = self.is_outermost;
        self.is_outermost = false;
        let inner = inner(self);
        self.is_outermost = outer;
        Some(self.builder.not(inner?))
    }

    fn exists(
        &mut self,
        vars: &[Var],
        body: impl FnOnce(&mut Self) -> Option<Expr>,
    ) -> Option<Expr> {
        let variables: Vec<_> = vars.iter().map(|_| self.unknown(Sort::Int)).collect();
        self.builder.values.extend(vars.iter().copied().zip(variables.iter().copied()));
        self.stars.clear();
        let body = body(self)?;
        self.stars.clear();
        Some(self.bind(&variables, body))
    }

    /// The body where its one variable solves one of its literals. Each implies the quantified
    /// formula, and gives Z3 an instance that it would not guess.
    fn likely_instances(
        &mut self,
        vars: &[Var],
        body: &Formula,
        heap: &[Slot],
    ) -> Option<Vec<Expr>> {
        let &[var] = vars else { return Some(Vec::new()) };
        if has_quantifier(body) {
            return Some(Vec::new());
        }
        let mut terms = Vec::new();
        body.walk(&mut |part| match part {
            Formula::Pure(literal) if literal.term.coefficient(var) != 0 => {
                terms.push(&literal.term)
            }
            _ => {}
        });
        let instance = |term: &Term| {
            let coefficient = term.coefficient(var);
            let mut rest = term.scaled(-coefficient.signum());
            rest.substitute(var, &Term::nil());
            let value = self.builder.quotient(&rest, coefficient.abs());
            self.builder.values.insert(var, value);
            self.stars.clear();
            self.holds(body, heap)
        };
        terms.into_iter().take(MAX_INSTANCES).map(instance).collect()
    }

    fn unknown(&mut self, sort: Sort) -> Expr {
        if self.is_outermost { self.builder.constant(sort) } else { self.builder.bound(sort) }
    }

    fn bind(&mut self, unknowns: &[Expr], body: Expr) -> Expr {
        if self.is_outermost { body } else { self.builder.exists(unknowns, body) }
    }

    /// Present cells have distinct addresses, so at most one is at the cell's.
    fn points_to(&mut self, cell: &Cell, heap: &[Slot]) -> Expr {
        let wanted = self.heap_of(&[cell]).swap_remove(0);
        let builder = &mut self.builder;
        if heap.iter().filter(|slot| builder.truth(slot.is_present) == Some(true)).count() > 1 {
            return builder.bool(false);
        }
        let mut parts =
            vec![builder.or(heap.iter().map(|slot| slot.is_present).collect::<Vec<_>>())];
        for slot in heap {
            let heads = [(&slot.address, &wanted.address), (&slot.layout, &wanted.layout)];
            let pairs = heads.into_iter().chain(slot.fields.iter().zip(&wanted.fields));
            let equations: Vec<_> = pairs.map(|(&a, &b)| builder.equal(a, b)).collect();
            let differs = builder.nand(equations);
            parts.push(builder.nand([slot.is_present, differs]));
        }
        builder.and(parts)
    }

    fn star(&mut self, factors: Vec<&Formula>, heap: &[Slot]) -> Option<Expr> {
        if self.is_outermost {
            return self.new_star(factors, heap);
        }
        let key = (factors.iter().copied().map(std::ptr::from_ref).collect(), heap.to_vec());
        if let Some(&known) = self.stars.get(&key) {
            return Some(known);
        }
        let encoded = self.new_star(factors, heap)?;
        self.stars.insert(key, encoded);
        Some(encoded)
    }

    /// A factor that lists its footprints needs no quantifier to split the heap.
    fn new_star(&mut self, mut factors: Vec<&Formula>, heap: &[Slot]) -> Option<Expr> {
        self.spend(factors.len() * (1 + heap.len()))?;
        match factors[..] {
            [] => {
                let is_occupied =
                    self.builder.or(heap.iter().map(|s| s.is_present).collect::<Vec<_>>());
                return Some(self.builder.not(is_occupied));
            }
            [only] => return self.holds(only, heap),
            _ => {}
        }
        let listed = factors.iter().enumerate().filter_map(|(at, &f)| Some((at, footprints(f)?)));
        let (at, listed) = listed.min_by_key(|(_, listed)| listed.len()).unzip();
        let first = factors.remove(at.unwrap_or(0));
        let Some(listed) = listed else {
            if !self.is_outermost && heap.len() <= MAX_ENUMERATED_SLOTS {
                return self.every_split(first, &factors, heap);
            }
            let choices: Vec<_> = heap.iter().map(|_| self.unknown(Sort::Bool)).collect();
            let body = self.split(first, factors, heap, &choices)?;
            return Some(self.bind(&choices, body));
        };
        let mut cases = Vec::new();
        for cells in listed {
            let addresses: Vec<_> =
                cells.iter().map(|cell| self.builder.term(&cell.address)).collect();
            let is_listed = |slot: &Slot| {
                let matches: Vec<_> =
                    addresses.iter().map(|&a| self.builder.equal(slot.address, a)).collect();
                self.builder.or(matches)
            };
            let choices: Vec<_> = heap.iter().map(is_listed).collect();
            cases.push(self.split(first, factors.clone(), heap, &choices)?);
        }
        Some(self.builder.or(cases))
    }

    fn every_split(&mut self, first: &Formula, rest: &[&Formula], heap: &[Slot]) -> Option<Expr> {
        let mut cases = Vec::new();
        for subset in 0..1_usize << heap.len() {
            self.spend(heap.len() / 2)?;
            let choices: Vec<_> =
                (0..heap.len()).map(|at| self.builder.bool(subset >> at & 1 == 1)).collect();
            cases.push(self.split(first, rest.to_vec(), heap, &choices)?);
        }
        Some(self.builder.or(cases))
    }

    /// That `first` holds on the chosen cells, and `rest` on the others.
    fn split(
        &mut self,
        first: &Formula,
        rest: Vec<&Formula>,
        heap: &[Slot],
        choices: &[Expr],
    ) -> Option<Expr> {
        let mut parts = [Vec::new(), Vec::new()];
        for (slot, &chosen) in heap.iter().zip(choices) {
            for (part, condition) in parts.iter_mut().zip([chosen, self.builder.not(chosen)]) {
                let is_present = self.builder.and([slot.is_present, condition]);
                if self.builder.truth(is_present) != Some(false) {
                    part.push(Slot { is_present, ..slot.clone() });
                }
            }
        }
        let first = self.star(vec![first], &parts[0])?;
        if self.builder.truth(first) == Some(false) {
            return Some(first);
        }
        let rest = self.star(rest, &parts[1])?;
        Some(self.builder.and([first, rest]))
    }

    /// That some extension satisfies `given`, and with the heap fails `wanted`.
    fn wand_fails(&mut self, given: &Formula, wanted: &Formula, heap: &[Slot]) -> Option<Expr> {
        let extensions = match footprints(given) {
            Some(listed) => listed.iter().map(|cells| (self.heap_of(cells), Vec::new())).collect(),
            None => {
                self.is_approximate |= has_quantifier(given) || has_quantifier(wanted);
                vec![self.any_heap(&[given, wanted])]
            }
        };
        let mut cases = Vec::new();
        for (extension, variables) in extensions {
            let fits = self.can_add(heap, &extension)?;
            let is_given = self.holds(given, &extension)?;
            let fails = self.negation(|this| this.holds(wanted, &[heap, &extension].concat()))?;
            let case = self.builder.and([fits, is_given, fails]);
            cases.push(self.bind(&variables, case));
        }
        Some(self.builder.or(cases))
    }

    /// Counts the steps for `size` slots. `None` if the budget is spent or the problem is too
    /// large.
    fn spend(&self, size: usize) -> Option<()> {
        let has_steps = self.meter.spend(4 + 8 * size);
        if has_steps && self.builder.size() < MAX_NODES { Some(()) } else { None }
    }
}
