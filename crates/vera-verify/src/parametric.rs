//! Decides whether code can tell its type arguments apart.
//!
//! `Int`, `Nat` and their refinements have the same values, so most code cannot. Code that names a
//! type parameter in an effect can: `State<T>` hides an outer `State<Int>` only where `T` is exactly
//! `Int`, and a closure that performs `State<T>` reaches another cell for each `T`.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use vera_hir::{DataId, FunctionId};
use vera_types::core::{Code, ExprKind};
use vera_types::{Effect, Ty, body, invariant};

use crate::{Db, shapes};

/// Two calls that agree on these and on their arguments have the same result.
pub(crate) fn deciding_arguments(
    db: &dyn Db,
    function: FunctionId,
    type_args: &Arc<[Ty]>,
) -> Arc<[Ty]> {
    let erased: Arc<[Ty]> = type_args.iter().map(shapes::erase).collect();
    let may_differ = erased != *type_args && function_observes_type_arguments(db, function);
    if may_differ { type_args.clone() } else { erased }
}

/// A query of its own, so that an edit to a body which leaves this answer re-verifies no caller.
#[salsa::tracked(returns(copy))]
fn function_observes_type_arguments(db: &dyn Db, function: FunctionId) -> bool {
    body(db, function).as_ref().is_none_or(|body| observes_type_arguments(db, &body.code))
}

/// Whether the invariant of `data` could hold of a value at some type arguments and not at others
/// that have the same values.
#[salsa::tracked(returns(copy))]
pub(crate) fn invariant_observes_type_arguments(db: &dyn Db, data: DataId) -> bool {
    invariant(db, data).as_ref().is_some_and(|found| observes_type_arguments(db, &found.code))
}

/// Whether `code`, or a function that it hands its type parameters to, names one in an effect.
fn observes_type_arguments(db: &dyn Db, code: &Code) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![code];
    while let Some(code) = pending.pop() {
        if code.exprs.values().any(|expr| has_generic_effect(&expr.kind)) {
            return true;
        }
        for call in code.calls().filter(|call| call.type_args.iter().any(Ty::is_generic)) {
            let Some(body) = body(db, call.callee) else { return true };
            let is_new = seen.insert(call.callee);
            if is_new {
                pending.push(&body.code);
            }
        }
    }
    false
}

/// Every operation is under a handler or in a row, so those two are all that need looking at.
fn has_generic_effect(kind: &ExprKind) -> bool {
    let is_generic = |effect: &Effect| effect.args().iter().any(Ty::is_generic);
    match kind {
        ExprKind::Handle(handler) => is_generic(&handler.effect),
        ExprKind::Closure(closure) => closure.effects.effects.iter().any(is_generic),
        _ => false,
    }
}
