//! Looks inside a type, and rebuilds one from its parts. Looking allocates nothing.

use std::slice;
use std::sync::Arc;

use vera_hir::Name;

use crate::{Effect, EffectRow, FnTy, Refined, Ty};

/// The most names that a type may have once its aliases are expanded.
pub const MAX_TYPE_SIZE: usize = 10_000;
/// How deep a type may nest. Each alias on the way counts as a level.
pub const MAX_TYPE_DEPTH: usize = 256;

impl Ty {
    /// Whether the test holds of the type or of any type written inside it, be that in an effect
    /// row or among the arguments of a refinement. Data types are not opened.
    pub fn any(&self, test: &mut impl FnMut(&Ty) -> bool) -> bool {
        test(self) || self.any_child(|child| child.any(test))
    }

    /// Whether a type parameter is written anywhere in it.
    pub fn is_generic(&self) -> bool {
        self.any(&mut |ty| matches!(ty, Ty::Param(..)))
    }

    /// The first row variable that is written anywhere in it.
    pub fn row_variable(&self) -> Option<Name> {
        let mut found = None;
        self.any(&mut |ty| {
            if let Ty::Fn(function) = ty {
                found = function.effects.effects.iter().find_map(|effect| match effect {
                    Effect::Variable(name) => Some(name.clone()),
                    _ => None,
                });
            }
            found.is_some()
        });
        found
    }

    pub(crate) fn has_unknown(&self) -> bool {
        self.any(&mut |ty| matches!(ty, Ty::Unknown))
    }

    pub(crate) fn mentions_param(&self, index: u32) -> bool {
        self.any(&mut |ty| matches!(ty, Ty::Param(own, _) if *own == index))
    }

    pub(crate) fn is_within_limits(&self) -> bool {
        fn exceeds(ty: &Ty, depth: usize, size: &mut usize) -> bool {
            *size += 1;
            *size > MAX_TYPE_SIZE
                || depth > MAX_TYPE_DEPTH
                || ty.any_child(|child| exceeds(child, depth + 1, size))
        }
        !exceeds(self, 1, &mut 0)
    }

    /// The type arguments; of a function type, its parameters and then its result. A refinement
    /// has none.
    pub fn components(&self) -> impl Iterator<Item = &Ty> + Clone {
        let (first, last): (&[Ty], Option<&Ty>) = match self {
            Ty::Array(element) | Ty::Set(element) => (&[], Some(element)),
            Ty::Map(key, value) => (slice::from_ref(key), Some(value)),
            Ty::Tuple(args) | Ty::Data(_, args) => (args, None),
            Ty::Fn(function) => (&function.params, Some(&function.result)),
            Ty::Int | Ty::Nat | Ty::Byte | Ty::Bool | Ty::Float | Ty::String => (&[], None),
            Ty::Unit | Ty::Never | Ty::Decimal | Ty::Param(..) | Ty::Unknown => (&[], None),
            Ty::Refined(_) => (&[], None),
        };
        first.iter().chain(last)
    }

    /// Tries the components, then whatever other types stand directly inside.
    fn any_child(&self, mut test: impl FnMut(&Ty) -> bool) -> bool {
        self.components().any(&mut test)
            || match self {
                Ty::Fn(function) => {
                    function.effects.effects.iter().flat_map(Effect::args).any(test)
                }
                Ty::Refined(refined) => test(&refined.base) || refined.args.iter().any(test),
                _ => false,
            }
    }

    /// Replaces each type that stands directly inside, the components first.
    pub fn map_children(&self, mut map: impl FnMut(&Ty) -> Ty) -> Ty {
        match self {
            Ty::Array(element) => Ty::Array(Arc::new(map(element))),
            Ty::Set(element) => Ty::Set(Arc::new(map(element))),
            Ty::Map(key, value) => Ty::Map(Arc::new(map(key)), Arc::new(map(value))),
            Ty::Data(_, args) if args.is_empty() => self.clone(),
            Ty::Data(data, args) => Ty::Data(*data, args.iter().map(map).collect()),
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(map).collect()),
            Ty::Fn(function) => {
                let params = function.params.iter().map(&mut map).collect();
                let result = map(&function.result);
                let effects = function.effects.effects.iter().map(|each| each.map_args(&mut map));
                let effects = EffectRow { effects: effects.collect() };
                Ty::Fn(Arc::new(FnTy { params, result, effects }))
            }
            Ty::Refined(refined) => Ty::Refined(Arc::new(Refined {
                base: map(&refined.base),
                predicate: refined.predicate,
                args: refined.args.iter().map(map).collect(),
            })),
            Ty::Int | Ty::Nat | Ty::Byte | Ty::Bool | Ty::Float | Ty::String => self.clone(),
            Ty::Unit | Ty::Never | Ty::Decimal | Ty::Param(..) | Ty::Unknown => self.clone(),
        }
    }
}
