//! Decides how much of its type arguments a pure function's result depends on.
//!
//! `Int`, `Nat` and their refinements have the same values, so most functions cannot tell them
//! apart. A handler can: `State<T>` hides an outer `State<Int>` only where `T` is exactly `Int`.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use vera_hir::FunctionId;
use vera_types::core::{Callee, ExprKind};
use vera_types::{Ty, body, signature};

use crate::{Db, shapes};

/// Two calls that agree on these and on their arguments have the same result.
pub(crate) fn deciding_arguments(
    db: &dyn Db,
    function: FunctionId,
    type_args: &Arc<[Ty]>,
) -> Arc<[Ty]> {
    let erased: Arc<[Ty]> = type_args.iter().map(shapes::erase).collect();
    let may_differ = erased != *type_args;
    if may_differ && handles_generic_effect(db, function) { type_args.clone() } else { erased }
}

/// A query of its own, so that an edit to a body which leaves this answer re-verifies no caller.
#[salsa::tracked(returns(copy))]
fn handles_generic_effect(db: &dyn Db, function: FunctionId) -> bool {
    let mut seen = FxHashSet::from_iter([function]);
    let mut pending = vec![function];
    while let Some(function) = pending.pop() {
        let (Some(signature), Some(body)) = (signature(db, function), body(db, function)) else {
            return true;
        };
        let units = vec![Ty::Unit; signature.type_params.len()];
        for expr in body.code.exprs.values() {
            match &expr.kind {
                ExprKind::Handle(handler)
                    if handler.effect.substitute(&units) != handler.effect =>
                {
                    return true;
                }
                ExprKind::Call { callee: Callee::Function { function, type_args }, .. }
                    if type_args.iter().any(shapes::is_generic) && seen.insert(*function) =>
                {
                    pending.push(*function);
                }
                _ => {}
            }
        }
    }
    false
}
