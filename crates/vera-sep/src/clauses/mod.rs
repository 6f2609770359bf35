//! A problem as the provers see it: each predicate a list of rules, and each side of the goal a
//! disjunction of symbolic heaps.

mod heap;
mod kinds;
mod normal_form;

use std::cell::Cell;

use indexmap::IndexSet;

pub(crate) use self::heap::Heap;
pub(crate) use self::kinds::{Kinds, Owner};
use self::normal_form::{Approximation, MAX_ATOMS, clauses};
use crate::dependencies::is_recursive;
use crate::formula::{Entailment, EntailmentProblem, Formula, PredicateCall};
use crate::term::{Term, Var};

/// How many atoms and literals abbreviations may add to one problem.
const MAX_EXPANSION: usize = 200_000;

pub(crate) struct System {
    pub(crate) predicates: Vec<Predicate>,
    pub(crate) kinds: Kinds,
    /// The goal's left side implies their disjunction.
    pub(crate) left: Vec<Heap>,
    /// Implies the goal's right side; `None` is `false`.
    pub(crate) right: Option<Heap>,
    /// Each left heap entails the right one.
    pub(crate) lemmas: Vec<(String, Heap, Heap)>,
    /// Whether the sides and all rules are equivalent to what was written.
    pub(crate) is_exact: bool,
    /// Numbers from here up are not those of the goal's variables.
    pub(crate) first_fresh: usize,
    /// What is left of [`MAX_EXPANSION`].
    room: Cell<usize>,
}

pub(crate) struct Predicate {
    pub(crate) name: String,
    /// Numbered from zero.
    pub(crate) parameters: Vec<Var>,
    /// Variables other than the parameters are existential, and follow them without gaps.
    pub(crate) rules: Vec<Heap>,
    /// If not, the rules follow from the predicate but do not establish it.
    pub(crate) is_exact: bool,
    pub(crate) is_recursive: bool,
    /// Never holds of the empty heap.
    pub(crate) is_nonempty: bool,
}

impl Predicate {
    fn new(name: String, parameters: Vec<Var>, rules: Vec<Heap>) -> Predicate {
        Predicate {
            name,
            parameters,
            rules,
            is_exact: true,
            is_recursive: false,
            is_nonempty: true,
        }
    }

    /// The predicate applied to its own parameters.
    pub(crate) fn own_args(&self) -> Vec<Term> {
        self.parameters.iter().map(|&var| var.into()).collect()
    }

    fn tidy(&mut self) {
        let arity = self.parameters.len();
        for rule in &mut self.rules {
            rule.solve_equations(|var| var.index() >= arity, |_, _| {});
            let mut seen: IndexSet<Var> = self.parameters.iter().copied().collect();
            *rule = rule.map(|var| var.renumbered(seen.insert_full(var).0).into());
        }
        self.rules.retain(|rule| !rule.is_plainly_false());
    }
}

/// A rule for the call, with its own variables numbered from `fresh`.
pub(crate) fn instantiate(
    rule: &Heap,
    call: &PredicateCall,
    fresh: usize,
    existential: bool,
) -> Heap {
    rule.map(|var| match call.args.get(var.index()) {
        Some(arg) => arg.clone(),
        None => {
            var.renumbered(fresh + var.index() - call.args.len()).existential(existential).into()
        }
    })
}

impl System {
    pub(crate) fn new(problem: &EntailmentProblem) -> System {
        let mut system = System {
            predicates: Vec::new(),
            kinds: Kinds::infer(problem),
            left: Vec::new(),
            right: None,
            lemmas: Vec::new(),
            is_exact: true,
            first_fresh: problem.goal.variables.len(),
            room: Cell::new(MAX_EXPANSION),
        };
        system.read_definitions(problem);
        for (number, (name, lemma)) in problem.lemmas.iter().enumerate() {
            let (left, right, is_exact) = system.sides(Owner::Lemma(number), lemma);
            if let ([right], true) = (&right[..], is_exact) {
                system
                    .lemmas
                    .extend(left.into_iter().map(|left| (name.clone(), left, right.clone())));
            }
        }
        let (left, mut right, is_exact) = system.sides(Owner::Goal, &problem.goal);
        system.is_exact &= is_exact;
        system.left = left;
        system.right = if right.len() > 1 { Some(system.name_cases(&right)) } else { right.pop() };
        system.find_nonempty();
        system
    }

    pub(crate) fn rules(&self, call: &PredicateCall) -> &[Heap] {
        &self.predicates[call.predicate].rules
    }

    pub(crate) fn is_nonempty(&self, heap: &Heap) -> bool {
        !heap.cells.is_empty()
            || heap.calls.iter().any(|c| self.predicates[c.predicate].is_nonempty)
    }

    /// Whether it only abbreviates one symbolic heap.
    pub(crate) fn is_abbreviation(&self, predicate: usize) -> bool {
        let predicate = &self.predicates[predicate];
        predicate.rules.len() == 1 && predicate.is_exact && !predicate.is_recursive
    }

    fn read_definitions(&mut self, problem: &EntailmentProblem) {
        for (number, definition) in problem.definitions.iter().enumerate() {
            let mark = |var| self.kinds.mark(Owner::Predicate(number), var);
            let (rules, is_exact) = clauses(&definition.body, Approximation::Weaker);
            let rules = rules.iter().map(|rule| rule.map(|var| mark(var).into())).collect();
            let parameters = (0..definition.arity).map(Var::new).map(mark).collect();
            let mut predicate = Predicate::new(definition.name.clone(), parameters, rules);
            predicate.is_exact = is_exact;
            predicate.is_recursive = is_recursive(&problem.definitions, number);
            predicate.tidy();
            self.is_exact &= is_exact;
            self.predicates.push(predicate);
        }
        for number in 0..self.predicates.len() {
            let Predicate { rules, parameters, .. } = &self.predicates[number];
            let expand = |rule: &Heap| self.expand(rule.clone(), parameters.len(), false);
            self.predicates[number].rules = rules.iter().map(expand).collect();
            self.predicates[number].tidy();
        }
    }

    fn sides(&self, owner: Owner, entailment: &Entailment) -> (Vec<Heap>, Vec<Heap>, bool) {
        let free = entailment.right.free_vars();
        let side = |formula: &Formula, approximation| {
            let is_right = approximation == Approximation::Stronger;
            let mark = |var| {
                let is_bound = is_right && free.binary_search(&var).is_err();
                self.kinds.mark(owner, var).existential(is_bound).into()
            };
            let (heaps, is_exact) = clauses(formula, approximation);
            (heaps.iter().map(|heap| heap.map(mark)).collect::<Vec<_>>(), is_exact)
        };
        let (left, left_is_exact) = side(&entailment.left, Approximation::Weaker);
        let (right, right_is_exact) = side(&entailment.right, Approximation::Stronger);
        let fresh = entailment.variables.len();
        let left: Vec<_> = left.into_iter().map(|heap| self.expand(heap, fresh, false)).collect();
        let fresh = left.iter().map(Heap::next_index).fold(fresh, usize::max);
        let right = right.into_iter().map(|heap| self.expand(heap, fresh, true)).collect();
        (left, right, left_is_exact && right_is_exact)
    }

    /// Replaces abbreviations by what they stand for, while there is room.
    fn expand(&self, mut heap: Heap, fresh: usize, existential: bool) -> Heap {
        let mut fresh = fresh.max(heap.next_index());
        let mut pending: Vec<PredicateCall> = heap.calls.drain(..).rev().collect();
        let mut room = MAX_ATOMS.min(self.room.get());
        let size = |rule: &Heap| 1 + rule.atoms() + rule.pure.len();
        while let Some(call) = pending.pop() {
            match self.rules(&call) {
                [rule] if self.is_abbreviation(call.predicate) && size(rule) <= room => {
                    room -= size(rule);
                    self.room.update(|room| room - size(rule));
                    let mut body = instantiate(rule, &call, fresh, existential);
                    fresh = fresh.max(body.next_index());
                    pending.extend(body.calls.drain(..).rev());
                    heap.extend(body);
                }
                _ => heap.calls.push(call),
            }
        }
        heap
    }

    /// A call of a new predicate whose rules are the cases.
    fn name_cases(&mut self, cases: &[Heap]) -> Heap {
        let free: IndexSet<Var> =
            cases.iter().flat_map(Heap::vars).filter(|var| !var.is_existential()).collect();
        let rename = |var: Var| {
            let index = free.get_index_of(&var).unwrap_or(free.len() + var.index());
            var.renumbered(index).existential(false)
        };
        let rules = cases.iter().map(|case| case.map(|var| rename(var).into())).collect();
        let parameters = free.iter().copied().map(rename).collect();
        let mut predicate = Predicate::new("one_of_the_cases".into(), parameters, rules);
        predicate.tidy();
        let args = free.iter().map(|&var| var.into()).collect();
        let call = PredicateCall { predicate: self.predicates.len(), args };
        self.predicates.push(predicate);
        Heap { calls: vec![call], ..Heap::default() }
    }

    fn find_nonempty(&mut self) {
        let may_be_empty = |system: &System, predicate: &Predicate| {
            predicate.is_nonempty && !predicate.rules.iter().all(|rule| system.is_nonempty(rule))
        };
        while let Some(found) = self.predicates.iter().position(|p| may_be_empty(self, p)) {
            self.predicates[found].is_nonempty = false;
        }
    }
}
