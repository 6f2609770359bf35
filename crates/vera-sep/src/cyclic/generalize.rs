//! Replaces a goal's numbers by variables, so that induction can step through them. A conjecture is
//! returned only with the goal shown to be an instance of it.

use indexmap::IndexSet;

use super::goal::Goal;
use crate::clauses::{Heap, Predicate};
use crate::formula::Call;
use crate::shape::{Facts, Theory, forms};
use crate::term::{Literal, Term, Var};

/// Conjectures that the shape is all that matters, if both sides have as many cells.
pub(super) fn by_size(goal: &Goal, theory: &Theory) -> Option<Goal> {
    let sizes = sizes(theory);
    let mut abstraction = Abstraction::new(goal, theory);
    let mut general = goal.clone();
    let (mut balance, mut conditions) = (Term::nil(), Vec::new());
    for (side, sign) in [(&mut general.left, 1), (&mut general.right, -1)] {
        side.pure.retain(|literal| literal.is_aliasing());
        balance.add_scaled(&Term::from(side.cells.len() as i64), sign);
        for call in &mut side.calls {
            let size = sizes[call.predicate].as_ref()?;
            for position in size.vars().map(Var::index) {
                call.args[position] = abstraction.name(&call.args[position]);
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
    let pure: Vec<_> = conditions.iter().map(|l| abstraction.instance(l)).chain(dropped).collect();
    // The instance chooses these variables, so the conjecture must not choose them too.
    let chosen = pure.iter().map(|l| &l.term).chain(&abstraction.terms).flat_map(Term::vars);
    if chosen.filter(|var| var.is_existential()).any(|var| general.right.vars().any(|v| v == var)) {
        return None;
    }
    let mut instance =
        Goal { right: Heap { pure, is_open: true, ..Heap::default() }, ..goal.clone() };
    instance.settle_right(theory);
    general.left.pure.extend(conditions);
    instance.is_axiom().then_some(general)
}

/// Conjectures that only the order of the numbers matters.
pub(super) fn by_order(goal: &Goal, theory: &Theory) -> Option<Goal> {
    let mut abstraction = Abstraction::new(goal, theory);
    let mut general = goal.clone();
    let is_number = |term: &Term| !term.is_pointer() && !term.has_existential();
    for term in general.left.spatial_terms_mut().chain(general.right.spatial_terms_mut()) {
        if is_number(term) {
            let known = abstraction.terms.iter().position(|other| other == term);
            *term = match known {
                Some(index) => abstraction.var(index),
                None => abstraction.name(term),
            };
        }
    }
    let is_unchanged = |var: Var| var.is_existential() || !var.is_numeric();
    let is_portable = goal.right.pure.iter().all(|literal| literal.term.vars().all(is_unchanged));
    if !is_portable || abstraction.terms.len() > 16 {
        return None;
    }
    general.left.pure.retain(Literal::is_aliasing);
    let mut facts = goal.facts(theory);
    for (a, low) in abstraction.terms.iter().enumerate() {
        for (b, high) in abstraction.terms.iter().enumerate().filter(|&(b, _)| a != b) {
            if facts.entails(&Literal::at_most(low, high)) {
                general.left.pure.push(Literal::at_most(&abstraction.var(a), &abstraction.var(b)));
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
    (!abstraction.terms.is_empty()).then_some(general)
}

/// New variables, and the terms that they stand for.
struct Abstraction {
    first: usize,
    terms: Vec<Term>,
}

impl Abstraction {
    fn new(goal: &Goal, theory: &Theory) -> Abstraction {
        Abstraction { first: goal.fresh(theory), terms: Vec::new() }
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
    let size =
        |call: &Call| Some(sizes[call.predicate].as_ref()?.map(|v| call.args[v.index()].clone()));
    predicate.rules.iter().all(|rule| {
        let cells = Term::from(rule.cells.len() as i64);
        let total = rule.calls.iter().try_fold(cells, |total, call| Some(&total + &size(call)?));
        total.is_some_and(|total| {
            Facts::new(theory, rule, &[]).entails(&Literal::equal(form, &total))
        })
    })
}
