//! Finds the code that runs while an invariant is being checked.
//!
//! That code meets values for which the invariant may not hold, so it may not assume it.

use rustc_hash::FxHashSet;
use vera_hir::{DataId, FunctionId};
use vera_types::core::{Callee, Code, ExprKind};
use vera_types::{Ty, body, contract, invariant, predicate};

use crate::{Db, shapes};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Checkers {
    These(FxHashSet<FunctionId>),
    /// The check applies a function value, which could be any closure.
    Anyone,
}

impl Checkers {
    /// `None` stands for a predicate on its own, which any code may run.
    pub(crate) fn excludes(&self, function: Option<FunctionId>) -> bool {
        match (self, function) {
            (Checkers::These(functions), Some(function)) => !functions.contains(&function),
            (Checkers::Anyone, _) | (_, None) => false,
        }
    }
}

#[salsa::tracked]
pub(crate) fn checkers(db: &dyn Db, data: DataId) -> Checkers {
    let mut functions = FxHashSet::default();
    let mut refinements = FxHashSet::default();
    let mut built = FxHashSet::from_iter([data]);
    let mut pending: Vec<&Code> = invariant(db, data).iter().map(|found| &found.code).collect();
    while let Some(code) = pending.pop() {
        let mut types: FxHashSet<&Ty> = code.locals.values().map(|local| &local.ty).collect();
        for expr in code.exprs.values() {
            types.insert(&expr.ty);
            match &expr.kind {
                ExprKind::Apply { .. } => return Checkers::Anyone,
                ExprKind::Construct { data, .. } if built.insert(*data) => {
                    pending.extend(invariant(db, *data).iter().map(|found| &found.code));
                }
                ExprKind::Call { callee, args } => {
                    types.extend(args.iter().map(|(_, ty)| ty));
                    let passes_function = args.iter().any(|(arg, ty)| {
                        matches!(ty, Ty::Fn(_))
                            && !matches!(code.exprs[*arg].kind, ExprKind::Closure(_))
                    });
                    match callee {
                        Callee::Function { function, .. } if functions.insert(*function) => {
                            pending.extend(contract(db, *function).iter().map(|found| &found.code));
                            pending.extend(body(db, *function).iter().map(|found| &found.code));
                        }
                        Callee::Builtin(_) if passes_function => return Checkers::Anyone,
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        let mut visit = |ty: &Ty| {
            if let Ty::Refined(refined) = ty
                && refinements.insert(refined.predicate)
            {
                pending.extend(predicate(db, refined.predicate).iter().map(|found| &found.code));
            }
            false
        };
        if types.into_iter().any(|ty| shapes::may_hold(db, ty, &mut visit)) {
            return Checkers::Anyone;
        }
    }
    Checkers::These(functions)
}
