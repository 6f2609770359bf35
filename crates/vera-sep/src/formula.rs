//! Formulas, definitions and problems, as both input formats lower to them. Nothing here holds a
//! position.
//!
//! Within one definition or entailment, no two binders share a variable.

use serde::Serialize;

use crate::term::{Literal, Term, Var};

/// How deeply the input may nest.
pub(crate) const MAX_DEPTH: usize = 200;
/// How many variables one definition or entailment may have.
pub(crate) const MAX_VARIABLES: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) enum Formula {
    /// Holds on every heap or on none.
    Pure(Literal),
    PointsTo(Cell),
    Call(PredicateCall),
    /// With no operand, `emp`.
    Star(Vec<Formula>),
    /// With no operand, `true`.
    And(Vec<Formula>),
    /// With no operand, `false`.
    Or(Vec<Formula>),
    Not(Box<Formula>),
    Wand(Box<Formula>, Box<Formula>),
    Exists(Vec<Var>, Box<Formula>),
    Forall(Vec<Var>, Box<Formula>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub(crate) struct Cell {
    pub(crate) address: Term,
    /// Which of the declared heaps it belongs to.
    pub(crate) tag: usize,
    pub(crate) fields: Vec<Term>,
}

/// Cells of different layouts never match.
pub(crate) type Layout = (usize, usize);

impl Cell {
    pub(crate) fn layout(&self) -> Layout {
        (self.tag, self.fields.len())
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term> {
        std::iter::once(&self.address).chain(&self.fields)
    }

    pub(crate) fn map(&self, mut image: impl FnMut(Var) -> Term) -> Cell {
        let fields = self.fields.iter().map(|field| field.map(&mut image)).collect();
        Cell { address: self.address.map(image), tag: self.tag, fields }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub(crate) struct PredicateCall {
    pub(crate) predicate: usize,
    pub(crate) args: Vec<Term>,
}

impl PredicateCall {
    pub(crate) fn map(&self, mut image: impl FnMut(Var) -> Term) -> PredicateCall {
        let args = self.args.iter().map(|arg| arg.map(&mut image)).collect();
        PredicateCall { predicate: self.predicate, args }
    }
}

impl Formula {
    pub(crate) const EMP: Formula = Formula::Star(Vec::new());
    pub(crate) const TRUE: Formula = Formula::And(Vec::new());
    pub(crate) const FALSE: Formula = Formula::Or(Vec::new());

    /// The negation, pushed into a pure formula as far as its quantifiers.
    pub(crate) fn negated(self) -> Formula {
        let each = |parts: Vec<Formula>| parts.into_iter().map(Formula::negated).collect();
        match self {
            Formula::Pure(literal) => Formula::Pure(literal.negated()),
            Formula::Not(inner) => *inner,
            Formula::And(parts) if parts.iter().all(Formula::is_pure) => Formula::Or(each(parts)),
            Formula::Or(parts) if parts.iter().all(Formula::is_pure) => Formula::And(each(parts)),
            other => Formula::Not(Box::new(other)),
        }
    }

    /// Whether its form shows that it says nothing about the heap.
    pub(crate) fn is_pure(&self) -> bool {
        match self {
            Formula::Pure(_) => true,
            Formula::PointsTo(_) | Formula::Call(_) | Formula::Star(_) | Formula::Wand(..) => false,
            Formula::And(parts) | Formula::Or(parts) => parts.iter().all(Formula::is_pure),
            Formula::Not(body) | Formula::Exists(_, body) | Formula::Forall(_, body) => {
                body.is_pure()
            }
        }
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Formula> {
        let (many, last): (&[Formula], Option<&Formula>) = match self {
            Formula::Pure(_) | Formula::PointsTo(_) | Formula::Call(_) => (&[], None),
            Formula::Star(parts) | Formula::And(parts) | Formula::Or(parts) => (parts, None),
            Formula::Wand(left, right) => (std::slice::from_ref(left), Some(right)),
            Formula::Not(body) | Formula::Exists(_, body) | Formula::Forall(_, body) => {
                (&[], Some(body))
            }
        };
        many.iter().chain(last)
    }

    /// Visits it and everything in it, outermost first.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Formula)) {
        visit(self);
        self.children().for_each(|child| child.walk(visit));
    }

    pub(crate) fn contains(&self, test: &impl Fn(&Formula) -> bool) -> bool {
        test(self) || self.children().any(|child| child.contains(test))
    }

    pub(crate) fn walk_terms<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        self.walk(&mut |formula| match formula {
            Formula::Pure(literal) => visit(&literal.term),
            Formula::PointsTo(cell) => cell.terms().for_each(&mut *visit),
            Formula::Call(call) => call.args.iter().for_each(&mut *visit),
            _ => {}
        });
    }

    pub(crate) fn free_vars(&self) -> Vec<Var> {
        let (mut used, mut bound) = (Vec::new(), Vec::new());
        self.walk_terms(&mut |term| used.extend(term.vars()));
        self.walk(&mut |formula| {
            if let Formula::Exists(vars, _) | Formula::Forall(vars, _) = formula {
                bound.extend_from_slice(vars);
            }
        });
        used.sort_unstable();
        used.dedup();
        bound.sort_unstable();
        used.retain(|var| bound.binary_search(var).is_err());
        used
    }

    pub(crate) fn predicates(&self) -> Vec<usize> {
        let mut found = Vec::new();
        self.walk(&mut |formula| {
            if let Formula::Call(call) = formula {
                found.push(call.predicate);
            }
        });
        found
    }

    /// Rebuilds it with each atom replaced.
    pub(crate) fn map_atoms(&self, image: &mut impl FnMut(&Formula) -> Formula) -> Formula {
        let mut each = |parts: &[Formula]| parts.iter().map(|p| p.map_atoms(image)).collect();
        match self {
            Formula::Pure(_) | Formula::PointsTo(_) | Formula::Call(_) => image(self),
            Formula::Star(parts) => Formula::Star(each(parts)),
            Formula::And(parts) => Formula::And(each(parts)),
            Formula::Or(parts) => Formula::Or(each(parts)),
            Formula::Not(body) => Formula::Not(body.map_atoms(image).into()),
            Formula::Wand(a, b) => {
                Formula::Wand(a.map_atoms(image).into(), b.map_atoms(image).into())
            }
            Formula::Exists(vars, f) => Formula::Exists(vars.clone(), f.map_atoms(image).into()),
            Formula::Forall(vars, f) => Formula::Forall(vars.clone(), f.map_atoms(image).into()),
        }
    }

    /// Replaces variables. `image` must leave bound ones alone.
    pub(crate) fn map_vars(&self, image: &impl Fn(Var) -> Term) -> Formula {
        self.map_atoms(&mut |atom| match atom {
            Formula::Pure(literal) => Formula::Pure(literal.map(image)),
            Formula::PointsTo(cell) => Formula::PointsTo(cell.map(image)),
            Formula::Call(call) => Formula::Call(call.map(image)),
            other => other.clone(),
        })
    }

    /// The operands of nested conjunctions.
    pub(crate) fn conjuncts(&self) -> Vec<&Formula> {
        match self {
            Formula::And(parts) => parts.iter().flat_map(Formula::conjuncts).collect(),
            other => vec![other],
        }
    }

    /// The operands of nested separating conjunctions.
    pub(crate) fn factors(&self) -> Vec<&Formula> {
        match self {
            Formula::Star(parts) => parts.iter().flat_map(Formula::factors).collect(),
            other => vec![other],
        }
    }
}

/// A predicate: the least relation that satisfies its body. The first variables are the parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) arity: usize,
    pub(crate) variables: Vec<String>,
    pub(crate) body: Formula,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Entailment {
    pub(crate) variables: Vec<String>,
    pub(crate) left: Formula,
    pub(crate) right: Formula,
}

impl Entailment {
    pub(crate) fn sides(&self) -> [&Formula; 2] {
        [&self.left, &self.right]
    }

    /// Sorted, each once.
    pub(crate) fn free_vars(&self) -> Vec<Var> {
        let mut vars = self.sides().map(Formula::free_vars).concat();
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// With repeats.
    pub(crate) fn predicates(&self) -> Vec<usize> {
        self.sides().map(Formula::predicates).concat()
    }
}

/// One entailment with all that it depends on. Equal problems have equal answers.
///
/// It serializes whole, so that its serialization can be the key of a stored answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct EntailmentProblem {
    pub(crate) definitions: Vec<Definition>,
    /// Already proved, by name.
    pub(crate) lemmas: Vec<(String, Entailment)>,
    pub(crate) goal: Entailment,
}

impl EntailmentProblem {
    /// The same question where the left side may have more cells than the right: `P |- Q * true`.
    pub fn affine(&self) -> EntailmentProblem {
        self.with_frame(Formula::TRUE)
    }

    pub(crate) fn with_frame(&self, frame: Formula) -> EntailmentProblem {
        let mut framed = self.clone();
        framed.goal.right = Formula::Star(vec![framed.goal.right, frame]);
        framed
    }

    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.goal.sides().into_iter().chain(self.definitions.iter().map(|d| &d.body))
    }

    /// The layouts of the cells that it mentions; at least one.
    pub(crate) fn layouts(&self) -> Vec<Layout> {
        let mut layouts = Vec::new();
        for formula in self.formulas() {
            formula.walk(&mut |formula| match formula {
                Formula::PointsTo(cell) if !layouts.contains(&cell.layout()) => {
                    layouts.push(cell.layout());
                }
                _ => {}
            });
        }
        if layouts.is_empty() {
            layouts.push((0, 1));
        }
        layouts
    }
}
