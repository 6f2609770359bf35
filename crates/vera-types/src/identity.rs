//! When two effects are one, and so which handler takes an operation.
//!
//! The checker, the validator and the evaluator all use this one definition. If they disagreed, an
//! operation could pass the handler that the checker took to discharge it.

use vera_hir::Db;

use crate::display::predicate_text;
use crate::{Effect, EffectRow, Refined, Ty, prelude};

/// Whether two effects are one instance. `Nat` and refinements count, and a gap equals anything.
pub fn same_effect(db: &dyn Db, left: &Effect, right: &Effect) -> bool {
    let mut arguments = left.args().iter().zip(right.args());
    left.same_head(right) && arguments.all(|(left, right)| same_type(db, left, right))
}

/// Equality in which `Nat` and refinements count, and a gap equals anything.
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

/// Predicates are compared by their spelling. One that uses a name of the program's means the same
/// only where every name does: in one scope, and at the same type arguments.
fn same_predicate(db: &dyn Db, left: &Refined, right: &Refined) -> bool {
    let text = predicate_text(db, left.predicate);
    if text != predicate_text(db, right.predicate) {
        return false;
    }
    let parts = [left, right].map(|refined| refined.predicate.site(db).part);
    let type_params = parts.map(|part| vera_hir::type_params(db, part));
    let is_programs_name = |word: &str| {
        let is_type_param = type_params.iter().flatten().any(|param| param == word);
        let is_reserved = prelude::is_function_name(word)
            || prelude::is_keyword(word)
            || prelude::is_type_name(word);
        is_type_param || !is_reserved && word.starts_with(|first: char| first.is_ascii_alphabetic())
    };
    let mut words = text.split(|each: char| !each.is_ascii_alphanumeric() && each != '_');
    if !words.any(is_programs_name) {
        return true;
    }
    let mut arguments = left.args.iter().zip(right.args.iter());
    parts[0].module(db) == parts[1].module(db)
        && parts[0].function() == parts[1].function()
        && type_params[0] == type_params[1]
        && arguments.all(|(left, right)| same_type(db, left, right))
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
