//! Finds the variables that take part in arithmetic. A variable, parameter or field is numeric if
//! anything that it is compared with or passed to is.

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxBuildHasher;

use crate::formula::{EntailmentProblem, Formula, Layout};
use crate::term::{Term, Var};

/// Whose variables are meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Predicate(usize),
    Lemma(usize),
    Goal,
    /// Its variables are the fields.
    Cells(Layout),
    /// Has one variable, which is numeric.
    Arithmetic,
}

type Place = (Owner, usize);
/// Has the number 0.
const ARITHMETIC: Place = (Owner::Arithmetic, 0);

pub(crate) struct Kinds {
    /// Numbers the places, for `classes`.
    places: IndexSet<Place, FxBuildHasher>,
    classes: UnionFind<usize>,
}

impl Kinds {
    pub(crate) fn infer(problem: &EntailmentProblem) -> Kinds {
        let mut kinds =
            Kinds { places: IndexSet::from_iter([ARITHMETIC]), classes: UnionFind::new(1) };
        for (number, definition) in problem.definitions.iter().enumerate() {
            kinds.read(Owner::Predicate(number), &definition.body);
        }
        for (number, (_, lemma)) in problem.lemmas.iter().enumerate() {
            lemma.sides().into_iter().for_each(|side| kinds.read(Owner::Lemma(number), side));
        }
        problem.goal.sides().into_iter().for_each(|side| kinds.read(Owner::Goal, side));
        kinds
    }

    pub(crate) fn is_numeric(&self, owner: Owner, index: usize) -> bool {
        self.places.get_index_of(&(owner, index)).is_some_and(|place| self.classes.equiv(place, 0))
    }

    pub(crate) fn mark(&self, owner: Owner, var: Var) -> Var {
        var.numeric(self.is_numeric(owner, var.index()))
    }

    fn read(&mut self, owner: Owner, formula: &Formula) {
        formula.walk(&mut |formula| match formula {
            Formula::Pure(literal) => match literal.sides() {
                Some((left, Some(right))) => {
                    self.unite((owner, left.index()), (owner, right.index()))
                }
                Some((_, None)) => {}
                None => {
                    literal.term.vars().for_each(|v| self.unite((owner, v.index()), ARITHMETIC))
                }
            },
            Formula::PointsTo(cell) => {
                if cell.address.as_var().is_none() {
                    self.pass(owner, &cell.address, ARITHMETIC);
                }
                for (index, field) in cell.fields.iter().enumerate() {
                    self.pass(owner, field, (Owner::Cells(cell.layout()), index));
                }
            }
            Formula::Call(call) => {
                for (index, arg) in call.args.iter().enumerate() {
                    self.pass(owner, arg, (Owner::Predicate(call.predicate), index));
                }
            }
            _ => {}
        });
    }

    fn pass(&mut self, owner: Owner, term: &Term, place: Place) {
        if term.as_var().is_none() && !term.is_nil() {
            self.unite(place, ARITHMETIC);
        }
        term.vars().for_each(|var| self.unite((owner, var.index()), place));
    }

    fn unite(&mut self, a: Place, b: Place) {
        let [a, b] = [a, b].map(|place| match self.places.insert_full(place) {
            (_, true) => self.classes.new_set(),
            (number, false) => number,
        });
        self.classes.union(a, b);
    }
}
