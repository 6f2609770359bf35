//! Floats as integers, for the abstraction. Comparing them is then linear arithmetic, where Z3's
//! own floats cost a circuit of 64 bits.

use vera_smt_ir::{INFINITY_RANK, MINUS_INFINITY_RANK, NAN_RANK, Op};
use z3_sys::Z3_ast;

use super::context::Error;
use super::terms::Terms;

/// Builds the operations on floats out of those on their ranks.
pub(super) struct Ranks<'a>(pub(super) &'a Terms<'a>);

type Built = Result<Z3_ast, Error>;

impl Ranks<'_> {
    pub(super) fn is_float(&self, x: Z3_ast) -> Built {
        self.all(&[
            self.le(self.number(MINUS_INFINITY_RANK)?, x)?,
            self.le(x, self.number(NAN_RANK)?)?,
        ])
    }

    pub(super) fn is_nan(&self, x: Z3_ast) -> Built {
        self.le(self.number(NAN_RANK)?, x)
    }

    pub(super) fn is_negative(&self, x: Z3_ast) -> Built {
        self.le(x, self.number(-1)?)
    }

    pub(super) fn is_infinite(&self, x: Z3_ast) -> Built {
        let is = |rank| self.0.apply(Op::Equal, &[x, self.number(rank)?]);
        let either = [is(INFINITY_RANK)?, is(MINUS_INFINITY_RANK)?];
        self.0.apply(Op::Or, &either)
    }

    pub(super) fn negate(&self, x: Z3_ast) -> Built {
        self.ite(self.is_nan(x)?, x, self.subtract(self.number(-1)?, x)?)
    }

    pub(super) fn less_or_equal(&self, x: Z3_ast, y: Z3_ast) -> Built {
        // NaN is the greatest rank, so `x` is no NaN either.
        self.all(&[self.not(self.is_nan(y)?)?, self.le(self.level(x)?, self.level(y)?)?])
    }

    pub(super) fn less(&self, x: Z3_ast, y: Z3_ast) -> Built {
        self.all(&[self.less_or_equal(x, y)?, self.not(self.less_or_equal(y, x)?)?])
    }

    pub(super) fn equal(&self, x: Z3_ast, y: Z3_ast) -> Built {
        self.all(&[self.less_or_equal(x, y)?, self.less_or_equal(y, x)?])
    }

    /// The rank, with the two zeros made one.
    fn level(&self, x: Z3_ast) -> Built {
        self.ite(self.is_negative(x)?, self.subtract(x, self.number(-1)?)?, x)
    }

    fn number(&self, value: i64) -> Built {
        self.0.int(value.into())
    }

    fn subtract(&self, x: Z3_ast, y: Z3_ast) -> Built {
        self.0.apply(Op::Subtract, &[x, y])
    }

    fn le(&self, x: Z3_ast, y: Z3_ast) -> Built {
        self.0.apply(Op::LessOrEqual, &[x, y])
    }

    fn not(&self, x: Z3_ast) -> Built {
        self.0.apply(Op::Not, &[x])
    }

    fn all(&self, parts: &[Z3_ast]) -> Built {
        self.0.apply(Op::And, parts)
    }

    fn ite(&self, condition: Z3_ast, then: Z3_ast, otherwise: Z3_ast) -> Built {
        self.0.apply(Op::Ite, &[condition, then, otherwise])
    }
}
