//! Questions about the structure of types that need no solver.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use vera_hir::DataId;
use vera_types::{EffectRow, FnTy, Ty};

use crate::Db;

/// How many types a search through data declarations visits before it assumes the worst.
const MAX_SEARCHED_TYPES: usize = 2_000;

pub(crate) fn prelude_type(db: &dyn Db, name: &str, args: &[Ty]) -> Ty {
    Ty::Data(DataId::new(db, None, vera_hir::Name::new(name)), args.into())
}

/// The types written directly inside `ty`.
pub(crate) fn arguments(ty: &Ty) -> Vec<&Ty> {
    match ty {
        Ty::Refined(refined) => vec![&refined.base],
        _ => ty.components().collect(),
    }
}

/// Whether the representation of its values depends on a type parameter.
pub(crate) fn is_generic(ty: &Ty) -> bool {
    ty.is_generic() && erase(ty).is_generic()
}

/// Whether `ty` is written with at most `budget` types. Quick even if sharing makes it huge.
pub(crate) fn is_small(ty: &Ty, budget: usize) -> bool {
    let mut pending = vec![ty];
    for _ in 0..budget {
        match pending.pop() {
            Some(ty) => pending.extend(arguments(ty)),
            None => break,
        }
    }
    pending.is_empty()
}

/// Whether a value of `ty` may hold, at any depth, a value of a type that passes `test`.
pub(crate) fn may_hold(db: &dyn Db, ty: &Ty, mut test: impl FnMut(&Ty) -> bool) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![ty.clone()];
    while let Some(ty) = pending.pop() {
        if test(&ty) || seen.len() > MAX_SEARCHED_TYPES {
            return true;
        }
        if !matches!(ty, Ty::Data(..)) {
            pending.extend(arguments(&ty).into_iter().cloned());
            continue;
        }
        if !is_small(&ty, MAX_SEARCHED_TYPES) {
            return true;
        }
        let is_new = seen.insert(ty.clone());
        if is_new {
            pending.extend(ty.variants(db).into_iter().flatten());
        }
    }
    false
}

/// Whether a value of `ty` may hold a function, at any depth.
pub(crate) fn holds_function(db: &dyn Db, ty: &Ty) -> bool {
    may_hold(db, ty, |ty| matches!(ty, Ty::Fn(_)))
}

/// The type with `Nat`, refinements and effects forgotten: how its values are represented.
pub(crate) fn erase(ty: &Ty) -> Ty {
    widen(ty, |function| {
        let params = function.params.iter().map(erase).collect();
        Arc::new(FnTy { params, result: erase(&function.result), effects: EffectRow::default() })
    })
}

/// What holds of a value that the checker gave `ty`, and that no run has checked. Function types
/// are kept, or their effects and what they demand of arguments would be forgotten.
pub(crate) fn unchecked(ty: &Ty) -> Ty {
    widen(ty, Arc::clone)
}

/// Forgets `Nat` and refinements outside function types, and passes those to `function`.
fn widen(ty: &Ty, function: fn(&Arc<FnTy>) -> Arc<FnTy>) -> Ty {
    let one = |ty: &Ty| Arc::new(widen(ty, function));
    let all = |types: &[Ty]| types.iter().map(|ty| widen(ty, function)).collect();
    match ty.unrefined() {
        Ty::Nat => Ty::Int,
        Ty::Array(element) => Ty::Array(one(element)),
        Ty::Set(element) => Ty::Set(one(element)),
        Ty::Map(key, value) => Ty::Map(one(key), one(value)),
        Ty::Tuple(parts) => Ty::Tuple(all(parts)),
        Ty::Data(data, args) => Ty::Data(*data, all(args)),
        Ty::Fn(signature) => Ty::Fn(function(signature)),
        other => other.clone(),
    }
}

/// What is known of a value that has one of two types, neither of which holds a function.
pub(crate) fn weakest(left: &Ty, right: &Ty) -> Ty {
    if left == right {
        return left.clone();
    }
    let one = |left: &Ty, right: &Ty| Arc::new(weakest(left, right));
    let all = |left: &[Ty], right: &[Ty]| -> Arc<[Ty]> {
        left.iter().zip(right).map(|(left, right)| weakest(left, right)).collect()
    };
    match (left.unrefined(), right.unrefined()) {
        (Ty::Nat, Ty::Nat) => Ty::Nat,
        (Ty::Array(a), Ty::Array(b)) => Ty::Array(one(a, b)),
        (Ty::Set(a), Ty::Set(b)) => Ty::Set(one(a, b)),
        (Ty::Map(a, x), Ty::Map(b, y)) => Ty::Map(one(a, b), one(x, y)),
        (Ty::Tuple(a), Ty::Tuple(b)) if a.len() == b.len() => Ty::Tuple(all(a, b)),
        (Ty::Data(data, a), Ty::Data(other, b)) if data == other => Ty::Data(*data, all(a, b)),
        _ => erase(left),
    }
}
