//! Applies a valid sequent to part of a goal's left side, which its right side then replaces.

use indexmap::IndexSet;

use super::goal::Sequent;
use super::moves::agreement;
use crate::arith;
use crate::clauses::Heap;
use crate::formula::Layout;
use crate::shape::{Facts, Theory};
use crate::term::{Literal, Term, Var};

const MAX_RESULTS: usize = 6;
const MAX_STEPS_PER_HYPOTHESIS: u64 = 100_000;

/// The goals that result. With `needs_frame`, some cell must stay outside the part.
pub(super) fn apply(
    hypothesis: &Sequent,
    goal: &Sequent,
    needs_frame: bool,
    theory: &Theory,
) -> Vec<Sequent> {
    let (pattern, target) = (&hypothesis.left, &goal.left);
    let count =
        |heap: &Heap, predicate| heap.calls.iter().filter(|c| c.predicate == predicate).count();
    theory.meter.spend(2 + pattern.calls.len());
    if pattern.atoms() == 0
        || pattern.cells.len() > target.cells.len()
        || pattern.atoms() + usize::from(needs_frame) > target.atoms()
        || pattern.calls.iter().any(|c| count(pattern, c.predicate) > count(target, c.predicate))
    {
        return Vec::new();
    }
    // The hypothesis holds for all values of its free variables, so they are ours to choose. Its
    // existential variables are not.
    let (fresh, mut seen) = (goal.fresh(theory), IndexSet::new());
    let mut rename = |var: Var| {
        let index = fresh + seen.insert_full(var).0;
        Term::from(var.renumbered(index).existential(!var.is_existential()))
    };
    let hypothesis = Sequent {
        left: hypothesis.left.map(&mut rename),
        absent: hypothesis.absent.iter().map(|term| term.map(&mut rename)).collect(),
        right: hypothesis.right.map(&mut rename),
    };
    theory.meter.spend(4 * (hypothesis.size() + goal.size()));
    let mut matcher = Matcher {
        hypothesis: &hypothesis,
        goal,
        needs_frame,
        fresh,
        theory,
        given: atoms(target),
        is_used: vec![false; target.atoms()],
        bindings: Vec::new(),
        conditions: Vec::new(),
        results: Vec::new(),
    };
    theory.meter.within(MAX_STEPS_PER_HYPOTHESIS, || matcher.match_left(&atoms(&hypothesis.left)));
    matcher.results
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Head {
    Cell(Layout),
    Call(usize),
}

type Atom<'a> = (Head, Vec<&'a Term>);

/// Cells first.
fn atoms(heap: &Heap) -> Vec<Atom<'_>> {
    let cells = heap.cells.iter().map(|cell| (Head::Cell(cell.layout()), cell.terms().collect()));
    let calls =
        heap.calls.iter().map(|call| (Head::Call(call.predicate), call.args.iter().collect()));
    cells.chain(calls).collect()
}

struct Matcher<'a> {
    hypothesis: &'a Sequent,
    goal: &'a Sequent,
    needs_frame: bool,
    /// The hypothesis's variables are numbered from here.
    fresh: usize,
    theory: &'a Theory<'a>,
    given: Vec<Atom<'a>>,
    is_used: Vec<bool>,
    /// To be substituted in order.
    bindings: Vec<(Var, Term)>,
    /// Equations that matching could not solve.
    conditions: Vec<Literal>,
    results: Vec<Sequent>,
}

impl Matcher<'_> {
    fn resolve(&self, term: &Term) -> Term {
        let mut term = term.clone();
        self.bindings.iter().for_each(|(var, value)| term.substitute(*var, value));
        term
    }

    fn resolve_all(&self, terms: &[&Term]) -> Vec<Term> {
        self.theory.meter.spend(2 + terms.len() * (1 + self.bindings.len() / 8));
        terms.iter().map(|term| self.resolve(term)).collect()
    }

    fn is_done(&self) -> bool {
        self.results.len() >= MAX_RESULTS || self.theory.meter.is_spent()
    }

    /// Returns the equation if it binds no variable.
    fn unify(&mut self, pattern: &Term, value: &Term) -> Option<Literal> {
        let equation = Literal::equal(&self.resolve(pattern), value);
        let solved = equation.term.solve_for(Var::is_existential);
        let unsolved = if solved.is_none() { Some(equation) } else { None };
        self.bindings.extend(solved);
        unsolved
    }

    fn match_left(&mut self, patterns: &[Atom]) {
        let resolved = |index: usize| self.resolve_all(&patterns[index].1);
        let known =
            |&index: &usize| resolved(index).iter().filter(|t| !t.has_existential()).count();
        let Some(next) = (0..patterns.len()).rev().max_by_key(known) else {
            return self.guess(&atoms(&self.hypothesis.right));
        };
        let (head, terms) = (patterns[next].0, resolved(next));
        let rest = [&patterns[..next], &patterns[next + 1..]].concat();
        let (bound, required) = (self.bindings.len(), self.conditions.len());
        for index in 0..self.given.len() {
            let (given_head, values) = self.given[index].clone();
            let fits =
                given_head == head && agreement(terms.iter().zip(values.iter().copied())).is_some();
            if self.is_used[index] || !fits || self.is_done() {
                continue;
            }
            let is_matched = terms.iter().zip(values).all(|(term, value)| {
                let Some(equation) = self.unify(term, value) else { return true };
                let is_possible = equation.truth() != Some(false) && !equation.is_aliasing();
                self.conditions.push(equation);
                is_possible
            });
            if is_matched {
                self.is_used[index] = true;
                self.match_left(&rest);
                self.is_used[index] = false;
            }
            self.bindings.truncate(bound);
            self.conditions.truncate(required);
        }
    }

    /// Takes values for the variables that the left side did not fix from the goal's right side.
    fn guess(&mut self, patterns: &[Atom]) {
        let Some(((head, terms), rest)) = patterns.split_first() else {
            return self.guess_in_literals();
        };
        let terms = self.resolve_all(terms);
        if terms.iter().any(Term::has_existential) {
            let bound = self.bindings.len();
            for (_, values) in atoms(&self.goal.right).iter().filter(|atom| atom.0 == *head) {
                for (term, value) in terms.iter().zip(values) {
                    // What we choose may not depend on a witness, which is given only afterwards.
                    let is_witness = |var: Var| !var.is_existential() && var.index() >= self.fresh;
                    if !value.has_existential() && !term.vars().any(is_witness) {
                        self.unify(term, value);
                    }
                }
                if self.bindings.len() > bound && !self.is_done() {
                    self.guess(rest);
                }
                self.bindings.truncate(bound);
            }
        }
        self.guess(rest);
    }

    /// For a variable that only a literal mentions, tries those of the goal's literals.
    fn guess_in_literals(&mut self) {
        let literals = self.hypothesis.right.pure.iter();
        let open =
            |literal: &Literal| self.resolve(&literal.term).vars().find(|var| var.is_existential());
        let Some(open) = literals.filter_map(open).next() else { return self.finish() };
        let wanted = self.goal.right.pure.iter().flat_map(|literal| literal.term.vars());
        let candidates: IndexSet<Var> = wanted
            .filter(|var| !var.is_existential() && var.is_numeric() == open.is_numeric())
            .collect();
        for candidate in candidates {
            if !self.is_done() {
                self.bindings.push((open, candidate.into()));
                self.guess_in_literals();
                self.bindings.pop();
            }
        }
    }

    fn finish(&mut self) {
        let (goal, theory) = (self.goal, self.theory);
        theory.meter.spend(10 + 4 * (self.hypothesis.size() + goal.size()));
        let resolve = |var: Var| self.resolve(&var.into());
        let conclusion = self.hypothesis.right.map(resolve);
        let mut result = Sequent { left: self.frame(), ..goal.clone() };
        if conclusion.vars().any(Var::is_existential)
            || self.needs_frame && !theory.system.is_nonempty(&result.left)
        {
            return;
        }
        let conditions = self.hypothesis.left.pure.iter().chain(&self.conditions);
        let conditions = conditions.map(|literal| literal.map(resolve)).collect();
        let (conditions, is_exact) = arith::project(conditions, &Var::is_existential, theory.meter);
        let mut facts = goal.facts(theory);
        if !is_exact || !conditions.iter().all(|literal| facts.entails(literal)) {
            return;
        }
        // What the frame cannot do without, the part does not have.
        let is_outside = |address: Term| {
            goal.absent.contains(&address)
                || !address.has_existential()
                    && Facts::new(theory, &result.left, &goal.absent).cannot_allocate(&address)
        };
        if !self.hypothesis.absent.iter().map(|term| self.resolve(term)).all(is_outside) {
            return;
        }
        goal.left.calls.iter().for_each(|call| theory.add_bounds(call, &mut result.left.pure));
        result.left.extend(conclusion);
        if !self.results.contains(&result) {
            self.results.push(result);
        }
    }

    fn frame(&self) -> Heap {
        let (mut frame, mut is_used) = (self.goal.left.clone(), self.is_used.iter());
        frame.cells.retain(|_| is_used.next() == Some(&false));
        frame.calls.retain(|_| is_used.next() == Some(&false));
        frame
    }
}
