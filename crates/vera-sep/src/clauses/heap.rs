//! Symbolic heaps: literals beside a separating conjunction of cells and calls.

use crate::formula::{Cell, Formula, PredicateCall};
use crate::term::{Literal, Relation, Term, Var};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Heap {
    pub(crate) pure: Vec<Literal>,
    pub(crate) cells: Vec<Cell>,
    pub(crate) calls: Vec<PredicateCall>,
    /// Whether there may be further cells, as in `... * true`.
    pub(crate) is_open: bool,
}

impl Heap {
    /// Has no model.
    pub(crate) fn never() -> Heap {
        Heap { pure: vec![Literal::new(Relation::Equal, 1.into())], ..Heap::default() }
    }

    pub(crate) fn atoms(&self) -> usize {
        self.cells.len() + self.calls.len()
    }

    /// The separating conjunction.
    pub(crate) fn extend(&mut self, other: Heap) {
        self.pure.extend(other.pure);
        self.cells.extend(other.cells);
        self.calls.extend(other.calls);
        self.is_open |= other.is_open;
    }

    pub(crate) fn spatial_terms(&self) -> impl Iterator<Item = &Term> {
        let args = self.calls.iter().flat_map(|call| &call.args);
        self.cells.iter().flat_map(Cell::terms).chain(args)
    }

    pub(crate) fn spatial_terms_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        let cells = self.cells.iter_mut();
        (cells.flat_map(|cell| std::iter::once(&mut cell.address).chain(&mut cell.fields)))
            .chain(self.calls.iter_mut().flat_map(|call| &mut call.args))
    }

    /// With repeats.
    pub(crate) fn vars(&self) -> impl Iterator<Item = Var> {
        self.spatial_terms().chain(self.pure.iter().map(|l| &l.term)).flat_map(Term::vars)
    }

    /// A number above that of every variable.
    pub(crate) fn next_index(&self) -> usize {
        self.vars().max().map_or(0, |var| var.index() + 1)
    }

    pub(crate) fn map(&self, mut image: impl FnMut(Var) -> Term) -> Heap {
        Heap {
            cells: self.cells.iter().map(|cell| cell.map(&mut image)).collect(),
            calls: self.calls.iter().map(|call| call.map(&mut image)).collect(),
            pure: self.pure.iter().map(|literal| literal.map(&mut image)).collect(),
            is_open: self.is_open,
        }
    }

    pub(crate) fn substitute(&mut self, var: Var, value: &Term) {
        self.pure.iter_mut().for_each(|literal| literal.substitute(var, value));
        self.spatial_terms_mut().for_each(|term| term.substitute(var, value));
    }

    /// Substitutes away each equation on an eligible variable, and tells `also` of it.
    pub(crate) fn solve_equations(
        &mut self,
        eligible: impl Fn(Var) -> bool,
        mut also: impl FnMut(Var, &Term),
    ) {
        loop {
            self.pure.retain(|literal| literal.truth() != Some(true));
            let mut equations = self.pure.iter().filter(|l| l.relation == Relation::Equal);
            let Some((var, value)) = equations.find_map(|l| l.term.solve_for(&eligible)) else {
                return;
            };
            self.substitute(var, &value);
            also(var, &value);
        }
    }

    pub(crate) fn is_plainly_false(&self) -> bool {
        self.pure.iter().any(|literal| literal.truth() == Some(false))
    }

    /// Binds the variables that `is_bound` picks, and takes the marks off all.
    pub(crate) fn to_formula(&self, is_bound: impl Fn(Var) -> bool) -> Formula {
        let plain = self.map(|var| Var::new(var.index()).into());
        let mut factors: Vec<_> = plain.cells.into_iter().map(Formula::PointsTo).collect();
        factors.extend(plain.calls.into_iter().map(Formula::Call));
        if self.is_open {
            factors.push(Formula::TRUE);
        }
        let mut formula = Formula::Star(factors);
        if !plain.pure.is_empty() {
            let conditions = plain.pure.into_iter().map(Formula::Pure);
            formula = Formula::And(conditions.chain([formula]).collect());
        }
        let mut bound: Vec<_> =
            self.vars().filter(|&var| is_bound(var)).map(|var| Var::new(var.index())).collect();
        bound.sort_unstable();
        bound.dedup();
        if bound.is_empty() { formula } else { Formula::Exists(bound, formula.into()) }
    }
}
