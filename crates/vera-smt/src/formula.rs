//! Writes terms with operators, so that an axiom reads much as it would on paper.
//!
//! Nothing is folded or checked here. Sorts are checked with the rest of the problem.

use std::cell::{Cell, RefCell};
use std::ops::{Add, BitAnd, BitOr, Not, Sub};

use crate::{Node, Op, Sort, Term};

/// Variables are numbered from here, clear of those of any quantifier around the formulas.
const FIRST_VARIABLE: u32 = 32;

/// Gives the terms of the formulas that `write` makes. `add` stores one node.
pub fn write_formulas(
    add: impl FnMut(Node) -> Term,
    write: impl for<'w> FnOnce(FormulaWriter<'w>) -> Vec<Formula<'w>>,
) -> Vec<Term> {
    let add = RefCell::new(add);
    let add = |node| add.borrow_mut()(node);
    let next_variable = Cell::new(FIRST_VARIABLE);
    let formulas = write(FormulaWriter { add: &add, next_variable: &next_variable });
    formulas.into_iter().map(|formula| formula.term).collect()
}

/// Makes the leaves of formulas.
#[derive(Clone, Copy)]
pub struct FormulaWriter<'w> {
    add: &'w dyn Fn(Node) -> Term,
    next_variable: &'w Cell<u32>,
}

/// A term of any sort.
#[derive(Clone, Copy)]
pub struct Formula<'w> {
    writer: FormulaWriter<'w>,
    term: Term,
}

impl<'w> FormulaWriter<'w> {
    /// A term that exists already.
    pub fn term(self, term: Term) -> Formula<'w> {
        Formula { writer: self, term }
    }

    /// Several terms that exist already.
    pub fn terms<const N: usize>(self, terms: [Term; N]) -> [Formula<'w>; N] {
        terms.map(|term| self.term(term))
    }

    /// An integer constant.
    pub fn int(self, value: i128) -> Formula<'w> {
        self.node(Node::Int(value))
    }

    /// New variables, for [`FormulaWriter::forall`] to bind.
    pub fn variables<const N: usize>(self, sort: Sort) -> [Formula<'w>; N] {
        std::array::from_fn(|_| {
            let id = self.next_variable.get();
            self.next_variable.set(id + 1);
            self.node(Node::Variable { id, sort })
        })
    }

    /// An operation on its operands.
    pub fn apply(self, op: Op, operands: &[Formula<'w>]) -> Formula<'w> {
        self.node(Node::Apply(op, terms_of(operands)))
    }

    /// Holds for all values of `variables`. It is instantiated where all the terms of any one
    /// trigger occur.
    pub fn forall(
        self,
        variables: &[Formula<'w>],
        triggers: &[&[Formula<'w>]],
        body: Formula<'w>,
    ) -> Formula<'w> {
        self.node(Node::Forall {
            variables: terms_of(variables),
            triggers: triggers.iter().map(|trigger| terms_of(trigger)).collect(),
            body: body.term,
        })
    }

    fn node(self, node: Node) -> Formula<'w> {
        self.term((self.add)(node))
    }
}

fn terms_of(formulas: &[Formula<'_>]) -> Box<[Term]> {
    formulas.iter().map(|formula| formula.term).collect()
}

/// A formula, or an integer that stands for one.
pub trait Operand<'w> {
    /// The operand as a formula.
    fn written(self, writer: FormulaWriter<'w>) -> Formula<'w>;
}

impl<'w> Operand<'w> for Formula<'w> {
    fn written(self, _: FormulaWriter<'w>) -> Formula<'w> {
        self
    }
}

impl<'w> Operand<'w> for i128 {
    fn written(self, writer: FormulaWriter<'w>) -> Formula<'w> {
        writer.int(self)
    }
}

impl<'w> Formula<'w> {
    /// Applies `op` to this formula, and then `rest`.
    pub fn apply(self, op: Op, rest: &[Formula<'w>]) -> Formula<'w> {
        self.writer.apply(op, &[&[self], rest].concat())
    }

    /// Identity.
    pub fn equals(self, other: impl Operand<'w>) -> Formula<'w> {
        self.binary(Op::Equal, other)
    }

    /// `self < other`.
    pub fn less(self, other: impl Operand<'w>) -> Formula<'w> {
        self.binary(Op::Less, other)
    }

    /// `self <= other`.
    pub fn at_most(self, other: impl Operand<'w>) -> Formula<'w> {
        self.binary(Op::LessOrEqual, other)
    }

    /// `self >= other`.
    pub fn at_least(self, other: impl Operand<'w>) -> Formula<'w> {
        other.written(self.writer).at_most(self)
    }

    /// `0 <= self < length`.
    pub fn indexes(self, length: impl Operand<'w>) -> Formula<'w> {
        self.at_least(0) & self.less(length)
    }

    /// `low <= self <= high`.
    pub fn between(self, low: impl Operand<'w>, high: impl Operand<'w>) -> Formula<'w> {
        self.at_least(low) & self.at_most(high)
    }

    /// `self ==> conclusion`.
    pub fn implies(self, conclusion: Formula<'w>) -> Formula<'w> {
        self.binary(Op::Implies, conclusion)
    }

    /// `if self then a else b`.
    pub fn choose(self, a: impl Operand<'w>, b: impl Operand<'w>) -> Formula<'w> {
        self.apply(Op::Ite, &[a.written(self.writer), b.written(self.writer)])
    }

    /// The same fact, which the solver tries to do without up to this level.
    pub fn optional(self, level: u8) -> Formula<'w> {
        self.apply(Op::Optional { level }, &[])
    }

    /// The entry of `table` at this index, or any value if there is none. It is found by halving,
    /// since the solver reasons far better with bounds than with equations.
    pub fn look_up(self, table: &[Formula<'w>]) -> Formula<'w> {
        self.look_up_from(0, table)
    }

    fn look_up_from(self, first: usize, table: &[Formula<'w>]) -> Formula<'w> {
        match table {
            [] => self,
            [only] => *only,
            _ => {
                let (low, high) = table.split_at(table.len() / 2);
                let middle = first + low.len();
                self.less(middle as i128)
                    .choose(self.look_up_from(first, low), self.look_up_from(middle, high))
            }
        }
    }

    fn binary(self, op: Op, other: impl Operand<'w>) -> Formula<'w> {
        self.apply(op, &[other.written(self.writer)])
    }
}

impl<'w, T: Operand<'w>> Add<T> for Formula<'w> {
    type Output = Formula<'w>;

    fn add(self, other: T) -> Formula<'w> {
        self.binary(Op::Add, other)
    }
}

impl<'w, T: Operand<'w>> Sub<T> for Formula<'w> {
    type Output = Formula<'w>;

    fn sub(self, other: T) -> Formula<'w> {
        self.binary(Op::Subtract, other)
    }
}

impl<'w> BitAnd for Formula<'w> {
    type Output = Formula<'w>;

    fn bitand(self, other: Formula<'w>) -> Formula<'w> {
        self.binary(Op::And, other)
    }
}

impl<'w> BitOr for Formula<'w> {
    type Output = Formula<'w>;

    fn bitor(self, other: Formula<'w>) -> Formula<'w> {
        self.binary(Op::Or, other)
    }
}

impl<'w> Not for Formula<'w> {
    type Output = Formula<'w>;

    fn not(self) -> Formula<'w> {
        self.apply(Op::Not, &[])
    }
}
