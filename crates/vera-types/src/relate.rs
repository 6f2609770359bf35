//! How types relate: which fits which, and how one fills the unknown types of another.

use std::sync::Arc;

use vera_hir::{DataId, Db, Name};

use crate::fields::has_params_in_effects;
use crate::identity::same_type;
use crate::{Effect, EffectRow, FnTy, Ty, data_def};

/// The type of an integer literal while a generic call is inferred: an `Int` that yields to the
/// type of any other argument. It never reaches the core.
pub(crate) const INT_LITERAL: Ty = Ty::Param(u32::MAX, Name::new_inline("Int"));

/// Whether a value of type `actual` may stand where `expected` is wanted.
///
/// `Int`, `Nat` and refinements stand for each other, which the verifier makes good. Nothing makes
/// good an effect, so rows are compared strictly.
pub(crate) fn fits(db: &dyn Db, actual: &Ty, expected: &Ty) -> bool {
    relate(db, actual, expected, false)
}

/// Whether the values of two types are the same, apart from `Nat` and refinements.
pub fn interchangeable(db: &dyn Db, left: &Ty, right: &Ty) -> bool {
    relate(db, left, right, true)
}

fn relate(db: &dyn Db, actual: &Ty, expected: &Ty, both_ways: bool) -> bool {
    let (actual, expected) = (actual.unrefined(), expected.unrefined());
    match (actual, expected) {
        (Ty::Unknown, _) | (_, Ty::Unknown) => true,
        (Ty::Never, _) if !both_ways => true,
        _ if actual.is_integer() && expected.is_integer() => true,
        _ if !actual.same_head(expected) => false,
        (Ty::Fn(actual), Ty::Fn(expected)) => {
            let mut params = expected.params.iter().zip(&actual.params);
            params.all(|(given, taken)| relate(db, given, taken, both_ways))
                && relate(db, &actual.result, &expected.result, both_ways)
                && expected.effects.covers(db, &actual.effects)
                && (!both_ways || actual.effects.covers(db, &expected.effects))
        }
        (Ty::Data(data, args), _) if !args.is_empty() && has_params_in_effects(db, *data) => {
            same_type(db, &actual.with_literals_as(&Ty::Int), &expected.with_literals_as(&Ty::Int))
        }
        _ => {
            let may_consume = matches!(actual, Ty::Data(data, args)
                if !args.is_empty() && *may_consume_params(db, *data));
            let mut pairs = actual.components().zip(expected.components());
            pairs.all(|(left, right)| relate(db, left, right, both_ways || may_consume))
        }
    }
}

/// Whether the type may hold a function that takes one of its type parameters. If so, it must not
/// widen: a consumer of pure functions is no consumer of effectful ones.
#[salsa::tracked]
fn may_consume_params(db: &dyn Db, data: DataId) -> bool {
    data_def(db, data).fields().any(|field| {
        field.any(&mut |ty| match ty {
            Ty::Fn(_) => ty.is_generic(),
            Ty::Data(other, _) => *other != data && other.module(db).is_some() && ty.is_generic(),
            _ => false,
        })
    })
}

impl Ty {
    /// `Int` or `Nat`, refined or not.
    pub(crate) fn is_integer(&self) -> bool {
        matches!(self.unrefined(), Ty::Int | Ty::Nat) || *self == INT_LITERAL
    }

    pub(crate) fn is_orderable(&self) -> bool {
        self.is_integer() || matches!(self.unrefined(), Ty::Float | Ty::Byte | Ty::String)
    }

    /// `Unit`, or a `Future` of such a type.
    pub(crate) fn is_zero_size(&self, db: &dyn Db) -> bool {
        match self.unrefined() {
            Ty::Unit => true,
            Ty::Data(data, args) if data.module(db).is_none() && data.name(db) == "Future" => {
                args.iter().any(|arg| arg.is_zero_size(db))
            }
            _ => false,
        }
    }

    /// This type, with each unknown type filled by what `other` has in that place.
    pub(crate) fn filled(&self, other: &Ty) -> Ty {
        match self {
            Ty::Unknown => other.clone(),
            _ if *self == INT_LITERAL && other.is_integer() && *other != INT_LITERAL => Ty::Int,
            Ty::Fn(own) if self.same_head(other.unrefined()) => {
                let Ty::Fn(other) = other.unrefined() else { return self.clone() };
                let params = own.params.iter().zip(&other.params);
                let effects = own.effects.effects.iter();
                Ty::Fn(Arc::new(FnTy {
                    params: params.map(|(own, other)| own.filled(other)).collect(),
                    result: own.result.filled(&other.result),
                    effects: EffectRow {
                        effects: effects.map(|effect| effect.filled(&other.effects)).collect(),
                    },
                }))
            }
            _ if self.same_head(other.unrefined()) => {
                let mut others = other.unrefined().components();
                self.map_children(|own| {
                    others.next().map_or_else(|| own.clone(), |other| own.filled(other))
                })
            }
            _ => self.clone(),
        }
    }

    /// This type with `replacement` for each [`INT_LITERAL`].
    pub(crate) fn with_literals_as(&self, replacement: &Ty) -> Ty {
        if *self == INT_LITERAL {
            return replacement.clone();
        }
        self.map_children(|child| child.with_literals_as(replacement))
    }

    /// Whether the two differ at most in their [`Ty::components`] and effects.
    pub(crate) fn same_head(&self, other: &Ty) -> bool {
        match (self, other) {
            (Ty::Tuple(left), Ty::Tuple(right)) => left.len() == right.len(),
            (Ty::Data(left, _), Ty::Data(right, _)) => left == right,
            (Ty::Fn(left), Ty::Fn(right)) => left.params.len() == right.params.len(),
            (Ty::Param(left, _), Ty::Param(right, _)) => left == right,
            (Ty::Refined(_), _) => false,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Effect {
    /// The first effect of `row` that this one becomes when its unknown types are filled, or else
    /// this one as it is.
    fn filled(&self, row: &EffectRow) -> Effect {
        let is_completion = |candidate: &&Effect| {
            let mut arguments = self.args().iter().zip(candidate.args());
            self.same_head(candidate) && arguments.all(|(own, other)| own.filled(other) == *other)
        };
        if !self.args().iter().any(Ty::has_unknown) {
            return self.clone();
        }
        row.effects.iter().find(is_completion).unwrap_or(self).clone()
    }
}
