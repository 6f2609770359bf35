//! When two effects are one, and so which handler takes an operation.
//!
//! The checker, the validator and the evaluator all use this one definition. If they disagreed, an
//! operation could pass the handler that the checker took to discharge it.

use vera_hir::resolve::{self, Lookup};
use vera_hir::{Db, Module, Name};

use crate::display::predicate_text;
use crate::{Effect, EffectRow, Refined, Ty, prelude};

/// Whether two effects are one instance. `Nat` and refinements count, and an unknown type equals
/// anything.
pub fn same_effect(db: &dyn Db, left: &Effect, right: &Effect) -> bool {
    let mut arguments = left.args().iter().zip(right.args());
    left.same_head(right) && arguments.all(|(left, right)| same_type(db, left, right))
}

/// Equality in which `Nat` and refinements count, and an unknown type equals anything.
pub(crate) fn same_type(db: &dyn Db, left: &Ty, right: &Ty) -> bool {
    match (left, right) {
        (Ty::Unknown, _) | (_, Ty::Unknown) => true,
        (Ty::Refined(left), Ty::Refined(right)) => {
            same_type(db, &left.base, &right.base) && same_predicate(db, left, right)
        }
        (Ty::Fn(one), Ty::Fn(other))
            if !one.effects.covers(db, &other.effects)
                || !other.effects.covers(db, &one.effects) =>
        {
            false
        }
        _ => {
            let mut pairs = left.components().zip(right.components());
            left.same_head(right) && pairs.all(|(left, right)| same_type(db, left, right))
        }
    }
}

/// Predicates are compared by their spelling. Two of one spelling are the same if every word in
/// them means the same in both places.
fn same_predicate(db: &dyn Db, left: &Refined, right: &Refined) -> bool {
    let text = predicate_text(db, left.predicate);
    if text != predicate_text(db, right.predicate) {
        return false;
    }
    let parts = [left, right].map(|refined| refined.predicate.site(db).part);
    let modules = parts.map(|part| part.module(db));
    let type_params = parts.map(|part| vera_hir::type_params(db, part));
    let same_module = modules[0] == modules[1];
    let same_function = parts[0].function() == parts[1].function();
    let same_arguments = || {
        let mut arguments = left.args.iter().zip(right.args.iter());
        type_params[0] == type_params[1]
            && arguments.all(|(left, right)| same_type(db, left, right))
    };
    let means_the_same = |word: &str| {
        if type_params.iter().flatten().any(|param| param == word) {
            same_arguments()
        } else if word.starts_with(|first: char| first.is_ascii_uppercase()) {
            same_module || modules.into_iter().flatten().all(|it| is_prelude_name(db, it, word))
        } else if word.starts_with(|first: char| first.is_ascii_lowercase()) {
            // A `where` helper is in scope in one function only, and shares its type parameters.
            let is_top_level = parts[0].function().is_none();
            prelude::is_function_name(word)
                || prelude::is_keyword(word)
                || same_module && same_function && (is_top_level || same_arguments())
        } else {
            true
        }
    };
    text.split(|each: char| !each.is_ascii_alphanumeric() && each != '_').all(means_the_same)
}

/// Whether `word` is a type or a constructor that every program has. A module may declare a
/// constructor of any such name, which then means its own.
fn is_prelude_name(db: &dyn Db, module: Module, word: &str) -> bool {
    let is_builtin = prelude::is_type_name(word) || prelude::constructor_owner(word).is_some();
    is_builtin && resolve::constructor(db, module, &Name::new(word)) == Lookup::Missing
}

impl EffectRow {
    /// Whether it holds every effect of `other`.
    pub(crate) fn covers(&self, db: &dyn Db, other: &EffectRow) -> bool {
        other.effects.iter().all(|effect| self.find(db, effect).is_some())
    }

    /// Its entry for `effect`.
    pub(crate) fn find(&self, db: &dyn Db, effect: &Effect) -> Option<&Effect> {
        self.effects.iter().find(|own| same_effect(db, own, effect))
    }
}
