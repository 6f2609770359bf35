//! Proposes a change of one choice that may meet a broken constraint.
//!
//! It walks down from the constraint. At each term it picks an operand, and works out what that must
//! be for the term to be as wanted, if the others stay as they are.

use fastrand::Rng;
use smallvec::SmallVec;

use super::assignment::{Assignment, Values};
use super::constraints::Constraint;
use crate::{Node, Op, Sort, SortDecl, SortRef, Term};

/// Stands for no bound, and leaves room to add to it.
const UNBOUNDED: i128 = 1 << 125;
/// Numbers that make a product vanish, keep its size, or pass the bounds of a machine integer.
const NOTABLE_NUMBERS: [i128; 10] =
    [0, 1, -1, 2, 3, 1 << 21, 1 << 32, -(1 << 32), 1 << 62, i64::MAX as i128];

// The odds are one in so many.

/// Of taking the other branch of a conditional, if that has a wanted value already.
const SUITABLE_BRANCH_ODDS: u8 = 2;
/// The same if it has not.
const OTHER_BRANCH_ODDS: u8 = 5;
/// Of guessing a factor that could be solved for.
const GUESS_ODDS: u8 = 4;

/// A new value for an unknown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Move {
    pub(super) unknown: Term,
    pub(super) value: i128,
}

/// How the walk picks among operands and values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// Reads `guard ==> unknown == value` as a definition of the unknown, and changes values the least.
    Defining,
    Random,
}

/// The values that a term should have. For any sort but the integers, that is a single one.
#[derive(Clone, Copy)]
struct Wanted {
    low: i128,
    high: i128,
}

impl Wanted {
    fn exactly(value: impl Into<i128>) -> Wanted {
        let value = value.into();
        Wanted { low: value, high: value }
    }

    fn at_least(low: i128) -> Wanted {
        Wanted { low, high: UNBOUNDED }
    }

    fn at_most(high: i128) -> Wanted {
        Wanted { low: -UNBOUNDED, high }
    }

    fn contains(self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
    }

    fn nearest(self, value: i128) -> i128 {
        value.min(self.high).max(self.low)
    }

    fn plus(self, offset: i128) -> Wanted {
        Wanted { low: self.low.saturating_add(offset), high: self.high.saturating_add(offset) }
    }

    fn negated(self) -> Wanted {
        Wanted { low: self.high.saturating_neg(), high: self.low.saturating_neg() }
    }

    /// The numbers whose product with `factor` is wanted, if there are any.
    fn divided(self, factor: i128) -> Option<Wanted> {
        let Wanted { low, high } = if factor < 0 { self.negated() } else { self };
        let size = factor.checked_abs()?;
        let low = low.saturating_add(size - 1).checked_div_euclid(size)?;
        let high = high.checked_div_euclid(size)?;
        (low <= high).then_some(Wanted { low, high })
    }
}

enum Descent {
    Down(Term, Wanted),
    /// The term is an unknown, whose value is chosen.
    Arrived,
}

pub(super) struct Proposer<'a, 'p> {
    pub(super) assignment: &'a mut Assignment<'p>,
    pub(super) random: &'a mut Rng,
    pub(super) style: Style,
}

impl Proposer<'_, '_> {
    /// `None` if the walk comes to a term that it cannot change.
    pub(super) fn propose(&mut self, constraint: Constraint) -> Option<Move> {
        let (mut term, mut wanted) = (constraint.term, Wanted::exactly(constraint.truth));
        while let Descent::Down(operand, its_wanted) = self.descend(term, wanted)? {
            (term, wanted) = (operand, its_wanted);
        }
        let notable = self.notable_number();
        let takes_notable =
            self.style == Style::Random && wanted.contains(notable) && self.random.bool();
        let value = if takes_notable { notable } else { wanted.nearest(self.value(term)) };
        Some(Move { unknown: self.assignment.first_unknown(term), value })
    }

    fn descend(&mut self, term: Term, wanted: Wanted) -> Option<Descent> {
        if self.assignment.is_unknown(term) {
            return Some(Descent::Arrived);
        }
        let Node::Apply(op, operands) = self.assignment.problem.node(term) else { return None };
        let is_defining = self.style == Style::Defining;
        let should_hold = wanted.low == 1;
        let (operand, wanted) = match (*op, &**operands) {
            (Op::Not, &[a]) => (a, Wanted::exactly(!should_hold)),
            (Op::And | Op::Or, all) => (self.pick(all, |_, value| value != wanted.low)?, wanted),
            (Op::Implies, &[_, b]) if is_defining && should_hold => (b, wanted),
            (Op::Implies, &[a, b]) => {
                // The conclusion pulls the implication its own way, and the premise the other way.
                let needed = |it| i128::from(if it == b { should_hold } else { !should_hold });
                let operand = self.pick(&[a, b], |it, value| value != needed(it))?;
                (operand, Wanted::exactly(needed(operand)))
            }
            (Op::Ite, &[condition, a, b]) => self.branch(condition, a, b, wanted),
            (Op::Equal, &[a, b]) => {
                let is_definition = is_defining && self.assignment.is_unknown(a);
                let (side, other) = if is_definition { (a, b) } else { self.pick_side(a, b)? };
                let other = self.value(other);
                (side, if should_hold { Wanted::exactly(other) } else { self.unlike(side, other)? })
            }
            (Op::Less, &[a, b]) if should_hold => self.order(a, b, 1)?,
            (Op::Less, &[a, b]) => self.order(b, a, 0)?,
            (Op::LessOrEqual, &[a, b]) if should_hold => self.order(a, b, 0)?,
            (Op::LessOrEqual, &[a, b]) => self.order(b, a, 1)?,
            (Op::Add, all) => {
                let operand = self.pick(all, |_, _| true)?;
                (operand, wanted.plus(self.value(operand).checked_sub(self.value(term))?))
            }
            (Op::Subtract, &[a, b]) => match self.pick_side(a, b)? {
                (side, _) if side == a => (a, wanted.plus(self.value(b))),
                _ => (b, wanted.negated().plus(self.value(a))),
            },
            (Op::Multiply, all) => self.product(all, wanted)?,
            (Op::Divide | Op::Modulo, &[a, b]) => self.division(term, *op, a, b, wanted)?,
            (Op::Construct { constructor, .. }, all) => {
                let (built, fields) = self.assignment.parts(wanted.low)?;
                let differs = |&(&it, &field): &(&Term, &i128)| self.value(it) != field;
                let (&operand, &field) = all.iter().zip(fields).find(differs)?;
                (*built == constructor).then_some((operand, Wanted::exactly(field)))?
            }
            (Op::Is { sort, constructor }, &[a]) => {
                let value = self.data_value(sort, |it| (it == constructor) == should_hold)?;
                (a, Wanted::exactly(value))
            }
            (Op::Field { constructor, field, .. }, &[a]) => {
                let (built, mut fields) = self.assignment.parts(self.value(a))?.clone();
                if built != constructor {
                    return Some(Descent::Arrived);
                }
                *fields.get_mut(field as usize)? = wanted.nearest(self.value(term));
                (a, Wanted::exactly(self.assignment.construct(built, fields)))
            }
            _ => return None,
        };
        Some(Descent::Down(operand, wanted))
    }

    /// Changes the branch that is taken, or takes the other.
    fn branch(&mut self, condition: Term, a: Term, b: Term, wanted: Wanted) -> (Term, Wanted) {
        let holds = self.value(condition) == 1;
        let (taken, other) = if holds { (a, b) } else { (b, a) };
        let odds = if wanted.contains(self.value(other)) {
            SUITABLE_BRANCH_ODDS
        } else {
            OTHER_BRANCH_ODDS
        };
        if !self.assignment.can_change(taken) || self.random.u8(..odds) == 0 {
            return (condition, Wanted::exactly(!holds));
        }
        (taken, wanted)
    }

    /// Makes `greater` exceed `lesser` by `gap` or more.
    fn order(&mut self, lesser: Term, greater: Term, gap: i128) -> Option<(Term, Wanted)> {
        Some(match self.pick_side(lesser, greater)? {
            (side, _) if side == lesser => (side, Wanted::at_most(self.value(greater)).plus(-gap)),
            (side, _) => (side, Wanted::at_least(self.value(lesser)).plus(gap)),
        })
    }

    fn product(&mut self, factors: &[Term], wanted: Wanted) -> Option<(Term, Wanted)> {
        let factor = self.pick(factors, |_, _| true)?;
        let mut others = factors.iter().filter(|&&it| it != factor).map(|&it| self.value(it));
        let rest = others.try_fold(1, i128::checked_mul)?;
        let is_squared = factors.iter().filter(|&&it| it == factor).count() > 1;
        if let Some(solved) =
            wanted.divided(rest).filter(|_| !is_squared && self.random.u8(..GUESS_ODDS) > 0)
        {
            return Some((factor, solved));
        }
        // The root suits factors that move together. After any other guess, a later move may be
        // able to solve for another factor.
        let root = wanted.nearest(0).saturating_abs().isqrt() + self.random.i128(0..=1);
        Some((
            factor,
            Wanted::exactly(if self.random.bool() { root } else { self.notable_number() }),
        ))
    }

    fn division(
        &mut self,
        term: Term,
        op: Op,
        dividend: Term,
        divisor: Term,
        wanted: Wanted,
    ) -> Option<(Term, Wanted)> {
        let size = self.value(divisor);
        if size == 0 || self.pick_side(dividend, divisor)?.0 == divisor {
            return Some((divisor, Wanted::exactly(self.notable_number())));
        }
        let change = wanted.nearest(self.value(term)).checked_sub(self.value(term))?;
        let change = if op == Op::Divide { change.checked_mul(size)? } else { change };
        Some((dividend, Wanted::exactly(self.value(dividend)).plus(change)))
    }

    /// Values for `term` that differ from `value`.
    fn unlike(&mut self, term: Term, value: i128) -> Option<Wanted> {
        Some(match self.assignment.sorted.sort(term) {
            Sort::Bool => Wanted::exactly(value == 0),
            Sort::Int if self.random.bool() => Wanted::at_least(value).plus(1),
            Sort::Int => Wanted::at_most(value).plus(-1),
            Sort::Declared(sort) => match self.assignment.problem.sorts[sort.0 as usize] {
                SortDecl::Opaque => Wanted::exactly(value).plus(1),
                SortDecl::Data(_) => Wanted::exactly(self.data_value(sort, |_| true)?),
            },
            Sort::Float | Sort::String => Wanted::exactly(value).plus(1),
        })
    }

    /// The plainest value of one of the constructors that `is_allowed`.
    fn data_value(&mut self, sort: SortRef, is_allowed: impl Fn(u32) -> bool) -> Option<i128> {
        let SortDecl::Data(constructors) = &self.assignment.problem.sorts[sort.0 as usize] else {
            return None;
        };
        let allowed: Vec<_> = (0..).zip(constructors).filter(|it| is_allowed(it.0)).collect();
        let (constructor, fields) = self.random.choice(allowed)?;
        let fields: Values = fields.iter().map(|&it| self.assignment.default_of(it)).collect();
        Some(self.assignment.construct(constructor, fields))
    }

    /// One of two operands that can change, and then the other.
    fn pick_side(&mut self, a: Term, b: Term) -> Option<(Term, Term)> {
        let side = self.pick(&[a, b], |_, _| true)?;
        Some((side, if side == a { b } else { a }))
    }

    /// One of the operands that can change and that `is_suited`, given with its value.
    fn pick(&mut self, operands: &[Term], is_suited: impl Fn(Term, i128) -> bool) -> Option<Term> {
        let is_open =
            |it: &Term| self.assignment.can_change(*it) && is_suited(*it, self.value(*it));
        let open: SmallVec<[Term; 8]> = operands.iter().copied().filter(is_open).collect();
        self.random.choice(open)
    }

    fn notable_number(&mut self) -> i128 {
        NOTABLE_NUMBERS[self.random.usize(..NOTABLE_NUMBERS.len())]
    }

    fn value(&self, term: Term) -> i128 {
        self.assignment.value(term)
    }
}
