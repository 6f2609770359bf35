//! Linear terms over the integers, and their comparisons with zero.
//!
//! Every value is an integer: `nil` is 0, and any other integer may be an address.

use std::ops::{Add, Neg, Sub};

use serde::{Serialize, Serializer};
use smallvec::{SmallVec, smallvec};

use crate::overflow::to_i64_or_flag;

/// A variable: an index, with two flags in its lowest bits. In a formula both flags are clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub(crate) struct Var(u32);

impl Var {
    const NUMERIC: u32 = 1;
    const EXISTENTIAL: u32 = 2;

    pub(crate) fn new(index: usize) -> Var {
        Var((index as u32) << 2)
    }

    pub(crate) fn index(self) -> usize {
        (self.0 >> 2) as usize
    }

    /// Whether it takes part in arithmetic. The others are only ever compared for equality.
    pub(crate) fn is_numeric(self) -> bool {
        self.0 & Var::NUMERIC != 0
    }

    /// Whether the prover may choose its value.
    pub(crate) fn is_existential(self) -> bool {
        self.0 & Var::EXISTENTIAL != 0
    }

    pub(crate) fn numeric(self, numeric: bool) -> Var {
        Var(self.0 & !Var::NUMERIC | u32::from(numeric))
    }

    pub(crate) fn existential(self, existential: bool) -> Var {
        Var(self.0 & !Var::EXISTENTIAL | u32::from(existential) << 1)
    }

    /// The variable with the same flags and another index.
    pub(crate) fn renumbered(self, index: usize) -> Var {
        Var(Var::new(index).0 | self.0 & 3)
    }
}

/// A constant plus a sum of variables, each with a coefficient.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub(crate) struct Term {
    /// Sorted by variable, with no zero coefficient.
    #[serde(serialize_with = "serialize_parts")]
    parts: SmallVec<[(Var, i64); 2]>,
    pub(crate) constant: i64,
}

fn serialize_parts<S: Serializer>(parts: &[(Var, i64)], serializer: S) -> Result<S::Ok, S::Error> {
    parts.serialize(serializer)
}

impl From<Var> for Term {
    fn from(var: Var) -> Term {
        Term { parts: smallvec![(var, 1)], constant: 0 }
    }
}

impl From<i64> for Term {
    fn from(constant: i64) -> Term {
        Term { parts: SmallVec::new(), constant }
    }
}

impl Term {
    pub(crate) fn nil() -> Term {
        Term::default()
    }

    pub(crate) fn parts(&self) -> &[(Var, i64)] {
        &self.parts
    }

    pub(crate) fn vars(&self) -> impl Iterator<Item = Var> + '_ {
        self.parts.iter().map(|&(var, _)| var)
    }

    pub(crate) fn as_constant(&self) -> Option<i64> {
        if self.parts.is_empty() { Some(self.constant) } else { None }
    }

    pub(crate) fn as_var(&self) -> Option<Var> {
        match *self.parts() {
            [(var, 1)] if self.constant == 0 => Some(var),
            _ => None,
        }
    }

    pub(crate) fn is_nil(&self) -> bool {
        self.as_constant() == Some(0)
    }

    /// Whether it is `nil` or a variable that takes no part in arithmetic.
    pub(crate) fn is_pointer(&self) -> bool {
        self.is_nil() || self.as_var().is_some_and(|var| !var.is_numeric())
    }

    pub(crate) fn has_existential(&self) -> bool {
        self.vars().any(Var::is_existential)
    }

    pub(crate) fn coefficient(&self, var: Var) -> i64 {
        self.parts.iter().find(|part| part.0 == var).map_or(0, |part| part.1)
    }

    pub(crate) fn add_scaled(&mut self, other: &Term, factor: i64) {
        let sum =
            |a: i64, b: i64| to_i64_or_flag(i128::from(a) + i128::from(b) * i128::from(factor));
        self.constant = sum(self.constant, other.constant);
        for &(var, coefficient) in other.parts() {
            match self.parts.binary_search_by_key(&var, |part| part.0) {
                Ok(at) => match sum(self.parts[at].1, coefficient) {
                    0 => _ = self.parts.remove(at),
                    total => self.parts[at].1 = total,
                },
                Err(at) if factor != 0 => self.parts.insert(at, (var, sum(0, coefficient))),
                Err(_) => {}
            }
        }
    }

    pub(crate) fn scaled(&self, factor: i64) -> Term {
        let mut result = Term::nil();
        result.add_scaled(self, factor);
        result
    }

    pub(crate) fn plus(&self, constant: i64) -> Term {
        self + &Term::from(constant)
    }

    /// Replaces all variables at once.
    pub(crate) fn map(&self, mut image: impl FnMut(Var) -> Term) -> Term {
        if let Some(var) = self.as_var() {
            return image(var);
        }
        let mut result = Term::from(self.constant);
        for &(var, coefficient) in self.parts() {
            result.add_scaled(&image(var), coefficient);
        }
        result
    }

    pub(crate) fn substitute(&mut self, var: Var, value: &Term) {
        if let Some(at) = self.parts.iter().position(|part| part.0 == var) {
            let (_, coefficient) = self.parts.remove(at);
            self.add_scaled(value, coefficient);
        }
    }

    pub(crate) fn evaluate(&self, mut value: impl FnMut(Var) -> i64) -> i64 {
        self.parts.iter().fold(self.constant, |sum, &(var, coefficient)| {
            to_i64_or_flag(i128::from(sum) + i128::from(coefficient) * i128::from(value(var)))
        })
    }

    /// Solves `self = 0` for the last variable that is `eligible` and needs no division.
    pub(crate) fn solve_for(&self, eligible: impl Fn(Var) -> bool) -> Option<(Var, Term)> {
        let &(var, sign) = self.parts.iter().rfind(|&&(var, c)| c.abs() == 1 && eligible(var))?;
        let mut value = self.scaled(-sign);
        value.substitute(var, &Term::nil());
        Some((var, value))
    }
}

impl Add for &Term {
    type Output = Term;
    fn add(self, other: &Term) -> Term {
        let mut sum = self.clone();
        sum.add_scaled(other, 1);
        sum
    }
}

impl Sub for &Term {
    type Output = Term;
    fn sub(self, other: &Term) -> Term {
        let mut difference = self.clone();
        difference.add_scaled(other, -1);
        difference
    }
}

impl Neg for &Term {
    type Output = Term;
    fn neg(self) -> Term {
        self.scaled(-1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub(crate) enum Relation {
    Equal,
    Unequal,
    AtMost,
}

/// `term` compared with zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub(crate) struct Literal {
    pub(crate) relation: Relation,
    pub(crate) term: Term,
}

impl Literal {
    pub(crate) fn new(relation: Relation, term: Term) -> Literal {
        let mut literal = Literal { relation, term };
        literal.normalize();
        literal
    }

    pub(crate) fn equal(left: &Term, right: &Term) -> Literal {
        Literal::new(Relation::Equal, left - right)
    }

    pub(crate) fn unequal(left: &Term, right: &Term) -> Literal {
        Literal::new(Relation::Unequal, left - right)
    }

    pub(crate) fn at_most(left: &Term, right: &Term) -> Literal {
        Literal::new(Relation::AtMost, left - right)
    }

    pub(crate) fn less(left: &Term, right: &Term) -> Literal {
        Literal::at_most(&left.plus(1), right)
    }

    pub(crate) fn negated(&self) -> Literal {
        match self.relation {
            Relation::Equal => Literal { relation: Relation::Unequal, term: self.term.clone() },
            Relation::Unequal => Literal { relation: Relation::Equal, term: self.term.clone() },
            Relation::AtMost => Literal::less(&Term::nil(), &self.term),
        }
    }

    pub(crate) fn map(&self, image: impl FnMut(Var) -> Term) -> Literal {
        Literal::new(self.relation, self.term.map(image))
    }

    pub(crate) fn substitute(&mut self, var: Var, value: &Term) {
        if self.term.coefficient(var) != 0 {
            self.term.substitute(var, value);
            self.normalize();
        }
    }

    /// Its truth, if it has no variable.
    pub(crate) fn truth(&self) -> Option<bool> {
        self.term.as_constant().map(|value| self.accepts(value))
    }

    /// Its truth where the term has this value.
    pub(crate) fn accepts(&self, value: i64) -> bool {
        match self.relation {
            Relation::Equal => value == 0,
            Relation::Unequal => value != 0,
            Relation::AtMost => value <= 0,
        }
    }

    /// The two sides of `x = y` or `x != y`, where `None` is `nil`.
    pub(crate) fn sides(&self) -> Option<(Var, Option<Var>)> {
        if self.relation == Relation::AtMost || self.term.constant != 0 {
            return None;
        }
        match *self.term.parts() {
            [(var, 1)] => Some((var, None)),
            [(left, 1), (right, -1)] => Some((left, Some(right))),
            _ => None,
        }
    }

    /// Whether it only says that two pointers are or are not aliases.
    pub(crate) fn is_aliasing(&self) -> bool {
        self.sides().is_some() && !self.term.vars().any(Var::is_numeric)
    }

    /// Divides by the common factor, rounding as the integers allow, and fixes the sign.
    fn normalize(&mut self) {
        let Some(&(_, first)) = self.term.parts.first() else { return };
        let mut divisor = self.term.parts.iter().fold(0, |divisor, part| gcd(divisor, part.1));
        if self.relation != Relation::AtMost {
            if self.term.constant % divisor != 0 {
                self.term = Term::from(1);
                return;
            }
            divisor *= first.signum();
        }
        if divisor != 1 {
            self.term.parts.iter_mut().for_each(|part| part.1 /= divisor);
            self.term.constant = -(-self.term.constant).div_euclid(divisor);
        }
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}
