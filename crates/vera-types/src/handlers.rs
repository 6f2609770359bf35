//! Which operations a handler takes.

use rustc_hash::FxHashSet;
use vera_hir::{Db, Name};

use crate::core::{HandledOperation, HandlerClause};
use crate::{BuiltinEffect, Effect, effect_operations};

/// The operations of `effect` that a handler with these clauses passes on to the next one, with
/// their names. A `State` handler passes on none, since its cell serves them all.
pub fn unhandled_operations(
    db: &dyn Db,
    effect: &Effect,
    clauses: &[HandlerClause],
) -> Vec<(HandledOperation, Name)> {
    let mut operations: Vec<(HandledOperation, Name)> = match effect {
        Effect::State(_) | Effect::Variable(_) => Vec::new(),
        Effect::User(id, _) => {
            let names = effect_operations(db, *id).iter().map(|(name, _)| name.clone());
            (0..).map(HandledOperation::User).zip(names).collect()
        }
        builtin => BuiltinEffect::from_name(&builtin.name(db))
            .into_iter()
            .flat_map(|effect| effect.operations)
            .map(|&each| (HandledOperation::Builtin(each), Name::new_static(each.name())))
            .collect(),
    };
    let handled: FxHashSet<_> = clauses.iter().map(|clause| clause.operation).collect();
    operations.retain(|(operation, _)| !handled.contains(operation));
    operations
}
