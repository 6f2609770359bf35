//! How types relate: which fits which, and how one fills the gaps of another.

use std::sync::Arc;

use vera_hir::{DataId, Db, Name, RefinementId};

use crate::display::predicate_text;
use crate::{Effect, EffectRow, FnTy, Refined, Ty, data_def, prelude};

/// The most names that a type may have once its aliases are expanded.
pub const MAX_TYPE_SIZE: usize = 10_000;
/// How deep a type may nest. Each alias on the way counts as a level.
pub const MAX_TYPE_DEPTH: usize = 256;

/// The type of an integer literal while a generic call is inferred: an `Int` that yields to the
/// type of any other argument. It never reaches the core.
pub(crate) const LITERAL: Ty = Ty::Param(u32::MAX, Name::new_inline("Int"));

/// Whether a value of type `actual` may stand where `expected` is wanted.
///
/// `Int`, `Nat` and refinements stand for each other, which the verifier makes good. Nothing makes
/// good an effect, so rows are compared strictly.
pub(crate) fn fits(db: &dyn Db, actual: &Ty, expected: &Ty) -> bool {
    relate(db, actual, expected, false)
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
        _ => {
            let may_consume = matches!(actual, Ty::Data(data, args)
                if !args.is_empty() && *may_consume_params(db, *data));
            let mut pairs = actual.components().into_iter().zip(expected.components());
            pairs.all(|(left, right)| relate(db, left, right, both_ways || may_consume))
        }
    }
}

/// Whether the type may hold a function that takes one of its type parameters. If so, it must not
/// widen: a consumer of pure functions is no consumer of effectful ones.
#[salsa::tracked]
fn may_consume_params(db: &dyn Db, data: DataId) -> bool {
    let mut fields = data_def(db, data).constructors.iter().flat_map(|each| &each.fields);
    fields.any(|field| {
        field.any(&mut |ty| match ty {
            Ty::Fn(_) => ty.is_generic(),
            Ty::Data(other, _) => *other != data && other.module(db).is_some() && ty.is_generic(),
            _ => false,
        })
    })
}

/// Equality in which refinements count, compared by their spelling, and a gap equals anything.
pub(crate) fn same(db: &dyn Db, left: &Ty, right: &Ty) -> bool {
    match (left, right) {
        (Ty::Unknown, _) | (_, Ty::Unknown) => true,
        (Ty::Refined(left), Ty::Refined(right)) => {
            same(db, &left.base, &right.base) && same_predicate(db, left.predicate, right.predicate)
        }
        (Ty::Fn(one), Ty::Fn(other))
            if !one.effects.covers(db, &other.effects)
                || !other.effects.covers(db, &one.effects) =>
        {
            false
        }
        _ => {
            let mut pairs = left.components().into_iter().zip(right.components());
            left.same_head(right) && pairs.all(|(left, right)| same(db, left, right))
        }
    }
}

/// One spelling may call different functions in different places.
fn same_predicate(db: &dyn Db, left: RefinementId, right: RefinementId) -> bool {
    let text = predicate_text(db, left);
    let scope = |id: RefinementId| (id.site(db).part.module(db), id.site(db).part.function());
    let is_users = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && !prelude::is_function_name(word)
            && !prelude::is_keyword(word)
    };
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    text == predicate_text(db, right) && (scope(left) == scope(right) || !words.any(is_users))
}

pub fn same_effect(db: &dyn Db, left: &Effect, right: &Effect) -> bool {
    left.same_head(right) && left.args().iter().zip(right.args()).all(|(a, b)| same(db, a, b))
}

impl EffectRow {
    pub(crate) fn covers(&self, db: &dyn Db, other: &EffectRow) -> bool {
        other.effects.iter().all(|effect| self.find(db, effect).is_some())
    }

    pub(crate) fn find(&self, db: &dyn Db, effect: &Effect) -> Option<&Effect> {
        self.effects.iter().find(|own| same_effect(db, own, effect))
    }
}

impl Ty {
    /// `Int` or `Nat`, refined or not.
    pub(crate) fn is_integer(&self) -> bool {
        matches!(self.unrefined(), Ty::Int | Ty::Nat) || *self == LITERAL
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

    pub(crate) fn has_gaps(&self) -> bool {
        self.any(&mut |ty| *ty == Ty::Unknown)
    }

    pub(crate) fn is_generic(&self) -> bool {
        self.any(&mut |ty| matches!(ty, Ty::Param(..)))
    }

    pub(crate) fn mentions_param(&self, index: u32) -> bool {
        self.any(&mut |ty| matches!(ty, Ty::Param(own, _) if *own == index))
    }

    /// Whether the test holds of the type or of any type inside it.
    pub(crate) fn any(&self, test: &mut impl FnMut(&Ty) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }

    pub(crate) fn is_within_limits(&self) -> bool {
        fn walk(ty: &Ty, depth: usize, size: &mut usize) -> bool {
            *size += 1;
            *size <= MAX_TYPE_SIZE
                && depth <= MAX_TYPE_DEPTH
                && ty.children().into_iter().all(|child| walk(child, depth + 1, size))
        }
        walk(self, 1, &mut 0)
    }

    /// This type, with each gap filled by what `other` has in that place.
    pub(crate) fn filled(&self, other: &Ty) -> Ty {
        match self {
            Ty::Unknown => other.clone(),
            _ if *self == LITERAL && other.is_integer() && *other != LITERAL => Ty::Int,
            _ if self.same_head(other.unrefined()) => {
                let mut others = other.unrefined().components().into_iter();
                self.map_children(|own| {
                    others.next().map_or_else(|| own.clone(), |o| own.filled(o))
                })
            }
            _ => self.clone(),
        }
    }

    /// This type with `replacement` for each [`LITERAL`].
    pub(crate) fn with_literals_as(&self, replacement: &Ty) -> Ty {
        if *self == LITERAL {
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

    /// The type arguments; of a function type, its parameters and then its result.
    pub(crate) fn components(&self) -> Vec<&Ty> {
        match self {
            Ty::Array(element) | Ty::Set(element) => vec![element],
            Ty::Map(key, value) => vec![key, value],
            Ty::Tuple(args) | Ty::Data(_, args) => args.iter().collect(),
            Ty::Fn(function) => function.params.iter().chain([&function.result]).collect(),
            _ => Vec::new(),
        }
    }

    /// The components, then whatever other types stand directly inside.
    fn children(&self) -> Vec<&Ty> {
        let mut children = self.components();
        match self {
            Ty::Fn(function) => {
                children.extend(function.effects.effects.iter().flat_map(Effect::args));
            }
            Ty::Refined(refined) => {
                children.extend([&refined.base].into_iter().chain(&*refined.args))
            }
            _ => {}
        }
        children
    }

    /// Visits in the order of [`Ty::children`].
    pub(crate) fn map_children(&self, mut map: impl FnMut(&Ty) -> Ty) -> Ty {
        match self {
            Ty::Array(element) => Ty::Array(Arc::new(map(element))),
            Ty::Set(element) => Ty::Set(Arc::new(map(element))),
            Ty::Map(key, value) => Ty::Map(Arc::new(map(key)), Arc::new(map(value))),
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(map).collect()),
            Ty::Data(data, args) => Ty::Data(*data, args.iter().map(map).collect()),
            Ty::Fn(function) => Ty::Fn(Arc::new(FnTy {
                params: function.params.iter().map(&mut map).collect(),
                result: map(&function.result),
                effects: EffectRow {
                    effects: function
                        .effects
                        .effects
                        .iter()
                        .map(|e| e.map_args(&mut map))
                        .collect(),
                },
            })),
            Ty::Refined(refined) => Ty::Refined(Arc::new(Refined {
                base: map(&refined.base),
                predicate: refined.predicate,
                args: refined.args.iter().map(map).collect(),
            })),
            _ => self.clone(),
        }
    }
}
