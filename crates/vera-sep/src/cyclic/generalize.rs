//! Replaces a goal's numbers by variables, so that induction can step through them. A conjecture is
//! returned only with the goal shown to be an instance of it.

use indexmap::IndexSet;

use super::goal::Sequent;
use crate::clauses::{Heap, Predicate};
use crate::formula::PredicateCall;
use crate::shape::{Facts, Theory, forms};
use crate::term::{Literal, Term, Var};

/// Each pair of numbers is compared, so a goal with more than this is not generalized by order.
const MAX_ORDERED_TERMS: usize = 16;

/// Conjectures that the shape is all that matters, if both sides have as many cells.
pub(super) fn by_size(goal: &Sequent, theory: &Theory) -> Option<Sequent> {
    let sizes = sizes(theory);
    let mut generalization = Generalization::new(goal, theory);
    let mut general = goal.clone();
    let (mut balance, mut conditions) = (Term::nil(), Vec::new());
    for (side, sign) in [(&mut general.left, 1), (&mut general.right, -1)] {
        side.pure.retain(|literal| literal.is_aliasing());
        balance.add_scaled(&Term::from(side.cells.len() as i64), sign);
        for call in &mut side.calls {
            let size = sizes[call.predicate].as_ref()?;
            for position in size.vars().map(Var::index) {
                call.args[position] = generalization.name(&call.args[position]);
            }
            balance.add_scaled(&size.map(|var| call.args[var.index()].clone()), sign);
            if sign < 0 {
                theory.add_bounds(call, &mut conditions);
            }
        }
    }
    let compare = if goal.right.is_open { Literal::at_most } else { Literal::equal };
    conditions.push(compare(&Term::nil(), &balance));
    conditions.retain(|literal| !literal.term.has_existential());

    let dropped = goal.right.pure.iter().filter(|literal| !literal.is_aliasing()).cloned();
    let pure: Vec<_> =
        conditions.iter().map(|l| generalization.instance(l)).chain(dropped).collect();
    // The instance chooses these variables, so the conjecture must not choose them too.
    let chosen = pure.iter().map(|l| &l.term).chain(&generalization.terms).flat_map(Term::vars);
    if chosen.filter(|var| var.is_existential()).any(|var| general.right.vars().any(|v| v == var)) {
        return None;
    }
    let mut instance =
        Sequent { right: Heap { pure, is_open: true, ..Heap::default() }, ..goal.clone() };
    instance.simplify_right(theory);
    general.left.pure.extend(conditions);
    if instance.is_axiom() { Some(general) } else { None }
}

/// Conjectures that only the order of the numbers matters.
pub(super) fn by_order(goal: &Sequent, theory: &Theory) -> Option<Sequent> {
    let mut generalization = Generalization::new(goal, theory);
    let mut general = goal.clone();
    let is_number = |term: &Term| !term.is_pointer() && !term.has_existential();
    for term in general.left.spatial_terms_mut().chain(general.right.spatial_terms_mut()) {
        if is_number(term) {
            let known = generalization.terms.iter().position(|other| other == term);
            *term = match known {
                Some(index) => generalization.var(index),
                None => generalization.name(term),
            };
        }
    }
    let is_unchanged = |var: Var| var.is_existential() || !var.is_numeric();
    let is_portable = goal.right.pure.iter().all(|literal| literal.term.vars().all(is_unchanged));
    if !is_portable || generalization.terms.len() > MAX_ORDERED_TERMS {
        return None;
    }
    general.left.pure.retain(Literal::is_aliasing);
    let mut facts = goal.facts(theory);
    for (a, low) in generalization.terms.iter().enumerate() {
        for (b, high) in generalization.terms.iter().enumerate().filter(|&(b, _)| a != b) {
            if facts.entails(&Literal::at_most(low, high)) {
                general
                    .left
                    .pure
                    .push(Literal::at_most(&generalization.var(a), &generalization.var(b)));
            }
        }
    }
    // Fewer facts make every later question cheaper.
    for index in (0..general.left.pure.len()).rev() {
        let literal = general.left.pure.remove(index);
        if literal.is_aliasing() || !general.facts(theory).entails(&literal) {
            general.left.pure.insert(index, literal);
        }
    }
    if generalization.terms.is_empty() { None } else { Some(general) }
}

/// New variables, and the terms that they stand for.
struct Generalization {
    first: usize,
    terms: Vec<Term>,
}

impl Generalization {
    fn new(goal: &Sequent, theory: &Theory) -> Generalization {
        Generalization { first: goal.fresh(theory), terms: Vec::new() }
    }

    fn var(&self, index: usize) -> Term {
        Var::new(self.first + index).numeric(true).into()
    }

    fn name(&mut self, term: &Term) -> Term {
        self.terms.push(term.clone());
        self.var(self.terms.len() - 1)
    }

    fn instance(&self, literal: &Literal) -> Literal {
        literal.map(|var| match var.index().checked_sub(self.first) {
            Some(index) => self.terms[index].clone(),
            None => var.into(),
        })
    }
}

/// For each predicate, a form of its parameters that counts its cells, if there is one.
fn sizes(theory: &Theory) -> Vec<Option<Term>> {
    let predicates = &theory.system.predicates;
    let mut sizes: Vec<Option<Term>> = vec![None; predicates.len()];
    let mut pending: IndexSet<usize> = (0..predicates.len()).collect();
    loop {
        let before = pending.len();
        pending.retain(|&number| {
            let found = forms(&predicates[number])
                .into_iter()
                .flat_map(|form| [-&form, form])
                .find(|form| {
                    sizes[number] = Some(form.clone());
                    counts_cells(&predicates[number], form, &sizes, theory)
                });
            sizes[number] = found;
            sizes[number].is_none()
        });
        if pending.len() == before {
            return sizes;
        }
    }
}

fn counts_cells(
    predicate: &Predicate,
    form: &Term,
    sizes: &[Option<Term>],
    theory: &Theory,
) -> bool {
    let size = |call: &PredicateCall| {
        Some(sizes[call.predicate].as_ref()?.map(|v| call.args[v.index()].clone()))
    };
    predicate.rules.iter().all(|rule| {
        let cells = Term::from(rule.cells.len() as i64);
        let total = rule.calls.iter().try_fold(cells, |total, call| Some(&total + &size(call)?));
        total.is_some_and(|total| {
            Facts::new(theory, rule, &[]).entails(&Literal::equal(form, &total))
        })
    })
}
