//! Finds the variables that take part in arithmetic. A variable, parameter or field is numeric if
//! anything that it is compared with or passed to is.

use rustc_hash::FxHashMap;

use crate::formula::{Formula, Layout, Problem};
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
const ARITHMETIC: Place = (Owner::Arithmetic, 0);

#[derive(Default)]
pub(crate) struct Kinds {
    /// A union–find forest.
    parents: FxHashMap<Place, Place>,
}

impl Kinds {
    pub(crate) fn infer(problem: &Problem) -> Kinds {
        let mut kinds = Kinds::default();
        for (number, definition) in problem.definitions.iter().enumerate() {
            kinds.read(Owner::Predicate(number), &definition.body);
        }
        for (number, (_, lemma)) in problem.lemmas.iter().enumerate() {
            lemma.sides().into_iter().for_each(|side| kinds.read(Owner::Lemma(number), side));
        }
        problem.goal.sides().into_iter().for_each(|side| kinds.read(Owner::Goal, side));
        for place in kinds.parents.keys().copied().collect::<Vec<_>>() {
            kinds.root(place);
        }
        kinds
    }

    pub(crate) fn is_numeric(&self, owner: Owner, index: usize) -> bool {
        self.parents.get(&(owner, index)) == Some(&ARITHMETIC)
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
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            let (child, parent) = if a == ARITHMETIC { (b, a) } else { (a, b) };
            self.parents.insert(child, parent);
        }
    }

    /// Also points the whole path at the root.
    fn root(&mut self, start: Place) -> Place {
        let path = std::iter::successors(Some(start), |place| self.parents.get(place).copied());
        let mut path: Vec<_> = path.collect();
        let root = path.pop().unwrap_or(start);
        self.parents.extend(path.into_iter().map(|place| (place, root)));
        root
    }
}
