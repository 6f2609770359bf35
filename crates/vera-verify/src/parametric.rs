//! Decides whether code can tell its type arguments apart.
//!
//! `Int`, `Nat` and their refinements have the same values, so most code cannot. Code that names a
//! type parameter in an effect can: `State<T>` hides an outer `State<Int>` only where `T` is
//! exactly `Int`, and a closure that performs `State<T>` reaches another cell for each `T`.

use std::sync::Arc;

use indexmap::IndexSet;
use vera_hir::FunctionId;
use vera_types::core::{Code, ExprKind};
use vera_types::{Effect, Ty, body};

use crate::{Db, type_structure};

/// Two calls that agree on these and on their arguments have the same result.
pub(crate) fn deciding_arguments(
    db: &dyn Db,
    function: FunctionId,
    type_args: &Arc<[Ty]>,
) -> Arc<[Ty]> {
    let erased: Arc<[Ty]> = type_args.iter().map(type_structure::erase).collect();
    let may_differ = erased != *type_args && function_observes_type_arguments(db, function);
    if may_differ { type_args.clone() } else { erased }
}

/// Whether the body, or one that it hands its type parameters to, names one in an effect. Contracts
/// can stop a call, but cannot change its result.
///
/// A query of its own, so that an edit to a body which leaves this answer re-verifies no caller.
#[salsa::tracked(returns(copy))]
fn function_observes_type_arguments(db: &dyn Db, function: FunctionId) -> bool {
    let mut reached = IndexSet::from([function]);
    let mut next = 0;
    while let Some(&function) = reached.get_index(next) {
        next += 1;
        let Some(body) = body(db, function) else { return true };
        if has_generic_effect(&body.code) {
            return true;
        }
        let generic = body.code.calls().filter(|call| call.type_args.iter().any(Ty::is_generic));
        reached.extend(generic.map(|call| call.callee));
    }
    false
}

/// Whether pure code names a type parameter in an effect. Each of its operations is under a handler
/// or in the row of a closure, so those two are all that need looking at.
pub(crate) fn has_generic_effect(code: &Code) -> bool {
    let is_generic = |effect: &Effect| effect.args().iter().any(Ty::is_generic);
    code.exprs.values().any(|expr| match &expr.kind {
        ExprKind::Handle(handler) => is_generic(&handler.effect),
        ExprKind::Closure(closure) => closure.effects.effects.iter().any(is_generic),
        _ => false,
    })
}
