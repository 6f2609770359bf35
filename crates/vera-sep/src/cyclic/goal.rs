//! A sequent between symbolic heaps, and the steps on it that need no choice.

use rustc_hash::FxHashSet;

use crate::arith;
use crate::clauses::{Heap, instantiate};
use crate::formula::Cell;
use crate::shape::{Facts, Theory};
use crate::term::{Literal, Term, Var};

/// A cancelled cell is remembered to differ from so many earlier ones, which keeps the cost linear.
const MAX_KEPT_APART: usize = 48;

/// Every model of `left` in which no `absent` address is allocated satisfies `right`, for some
/// values of the existential variables. Only `right` has those.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sequent {
    pub(crate) left: Heap,
    /// The addresses of the cells that were cancelled.
    pub(crate) absent: Vec<Term>,
    pub(crate) right: Heap,
}

impl Sequent {
    pub(crate) fn new(left: Heap, right: Heap) -> Sequent {
        Sequent { left, absent: Vec::new(), right }
    }

    pub(super) fn size(&self) -> usize {
        self.left.atoms() + self.left.pure.len() + self.right.atoms() + self.right.pure.len()
    }

    pub(super) fn fresh(&self, theory: &Theory) -> usize {
        let absent = self.absent.iter().flat_map(Term::vars).map(|var| var.index() + 1);
        let sides = [self.left.next_index(), self.right.next_index()];
        absent.chain(sides).fold(theory.system.first_fresh, usize::max)
    }

    pub(super) fn facts<'a>(&'a self, theory: &'a Theory) -> Facts<'a> {
        Facts::new(theory, &self.left, &self.absent)
    }

    pub(super) fn is_axiom(&self) -> bool {
        let is_covered = self.right.is_open || self.left.atoms() == 0 && !self.left.is_open;
        is_covered && self.right.atoms() == 0 && self.right.pure.is_empty()
    }

    /// What the right side asks of known values, and the left side was not found to give.
    pub(super) fn unmet(&self) -> impl Iterator<Item = &Literal> {
        self.right.pure.iter().filter(|literal| !literal.term.has_existential())
    }

    /// The goal with a left call replaced by one of its rules.
    pub(super) fn unfolded(&self, index: usize, rule: &Heap, theory: &Theory) -> Sequent {
        let mut goal = self.clone();
        let call = goal.left.calls.remove(index);
        let mut body = instantiate(rule, &call, self.fresh(theory), false);
        goal.left.calls.splice(index..index, std::mem::take(&mut body.calls));
        goal.left.extend(body);
        goal
    }

    /// Uses the left side's equations, and unfolds each call that can only be a rule without calls.
    /// Says whether the left side may have a model.
    pub(super) fn simplify_left(&mut self, theory: &Theory) -> bool {
        loop {
            self.left.solve_equations(
                |_| true,
                |var, value| {
                    self.right.substitute(var, value);
                    self.absent.iter_mut().for_each(|term| term.substitute(var, value));
                },
            );
            if self.facts(theory).is_unsatisfiable() {
                return false;
            }
            match (0..self.left.calls.len()).find_map(|index| self.forced_case(index, theory)) {
                Some(goal) => *self = goal,
                None => return true,
            }
        }
    }

    fn forced_case(&self, index: usize, theory: &Theory) -> Option<Sequent> {
        if theory.meter.is_spent() {
            return None;
        }
        let rules = theory.system.rules(&self.left.calls[index]);
        let viable = |rule: &Heap| {
            let goal = self.unfolded(index, rule, theory);
            let is_dead =
                theory.meter.spend(2 * self.size()) && goal.facts(theory).is_unsatisfiable();
            if is_dead { None } else { Some(goal) }
        };
        if rules.iter().filter(|rule| !rule.calls.is_empty()).any(|rule| viable(rule).is_some()) {
            return None;
        }
        let mut cases = rules.iter().filter(|rule| rule.calls.is_empty()).filter_map(viable);
        let first = cases.next()?;
        let second = cases.next();
        if second.is_none() { Some(first) } else { None }
    }

    /// Cancels cells at the same address, and drops what the right side asks and the left gives.
    /// Returns how many cells it cancelled.
    pub(super) fn simplify_right(&mut self, theory: &Theory) -> usize {
        let mut cancelled = 0;
        loop {
            theory.meter.spend(4 + self.size());
            self.right.solve_equations(Var::is_existential, |_, _| {});
            let partner = |wanted: &Cell| {
                let is_same =
                    |c: &Cell| c.address == wanted.address && c.layout() == wanted.layout();
                self.left.cells.iter().position(is_same)
            };
            let mut wanted = self.right.cells.iter().enumerate();
            let Some((left, right)) = wanted.find_map(|(at, cell)| Some((partner(cell)?, at)))
            else {
                break;
            };
            if theory.meter.is_spent() {
                return cancelled;
            }
            self.cancel_cell(left, right);
            cancelled += 1;
        }
        if !self.right.is_plainly_false() {
            self.discharge(theory);
            self.forget_unused(theory);
        }
        cancelled
    }

    /// The two have the same layout.
    pub(super) fn cancel_cell(&mut self, left: usize, right: usize) {
        let (given, wanted) = (self.left.cells.remove(left), self.right.cells.remove(right));
        let equations = given.terms().zip(wanted.terms()).map(|(a, b)| Literal::equal(a, b));
        self.right.pure.extend(equations);
        let nil = Term::nil();
        let others = self.absent.iter().rev().take(MAX_KEPT_APART).chain([&nil]);
        self.left.pure.extend(others.map(|other| Literal::unequal(&given.address, other)));
        self.absent.push(given.address);
    }

    /// The two call the same predicate. Keeps what the left one said about its arguments.
    pub(super) fn cancel_call(&mut self, left: usize, right: usize, theory: &Theory) {
        let (given, wanted) = (self.left.calls.remove(left), self.right.calls.remove(right));
        self.right
            .pure
            .extend(given.args.iter().zip(&wanted.args).map(|(a, b)| Literal::equal(a, b)));
        let mut pointers: Vec<Term> =
            given.args.iter().filter(|a| a.is_pointer()).cloned().collect();
        theory.add_bounds(&given, &mut self.left.pure);
        let part = Heap { pure: self.left.pure.clone(), calls: vec![given], ..Heap::default() };
        let mut facts = Facts::new(theory, &part, &self.absent);
        let mut others: Vec<Term> =
            self.absent.iter().filter(|a| a.is_pointer()).cloned().collect();
        others.push(Term::nil());
        pointers.retain(|pointer| !pointer.is_nil());
        for pointer in pointers {
            let unequal = others.iter().map(|other| Literal::unequal(&pointer, other));
            self.left.pure.extend(unequal.filter(|literal| facts.entails(literal)));
            if facts.cannot_allocate(&pointer) {
                self.absent.push(pointer.clone());
            }
            others.push(pointer);
        }
    }

    fn discharge(&mut self, theory: &Theory) {
        let mut wanted = std::mem::take(&mut self.right.pure);
        let anchored: FxHashSet<Var> = self.right.vars().collect();
        let is_loose = |var: Var| var.is_existential() && !anchored.contains(&var);
        if wanted.iter().any(|literal| literal.term.vars().any(is_loose)) {
            let (projected, is_exact) = arith::project(wanted.clone(), &is_loose, theory.meter);
            if is_exact {
                wanted = projected;
            } else if self.right.atoms() == 0
                && arith::has_witnesses(&self.left.pure, &wanted, theory.meter)
            {
                wanted.clear();
            }
        }
        if !wanted.is_empty() {
            let mut facts = self.facts(theory);
            wanted.retain(|literal| literal.term.has_existential() || !facts.entails(literal));
        }
        self.right.pure = wanted;
    }

    /// Weakens the left side to what concerns variables still in use, which makes a goal likelier
    /// to recur.
    fn forget_unused(&mut self, theory: &Theory) {
        let used: FxHashSet<Var> =
            self.left.spatial_terms().flat_map(Term::vars).chain(self.right.vars()).collect();
        self.absent.retain(|term| !term.is_nil() && term.vars().all(|var| used.contains(&var)));
        self.absent.sort_unstable();
        self.absent.dedup();
        let pure = std::mem::take(&mut self.left.pure);
        self.left.pure = arith::project(pure, &|var| !used.contains(&var), theory.meter).0;
    }
}
