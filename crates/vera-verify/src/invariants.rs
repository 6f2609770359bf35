//! Finds the code that runs while an invariant is being checked.
//!
//! That code meets values for which the invariant may not hold, so it may not assume it. Otherwise
//! an invariant could be proved from itself.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use vera_hir::{DataId, FunctionId, RefinementId};
use vera_types::core::{Callee, Code, ExprKind};
use vera_types::{Ty, body, contract, data_def, invariant, predicate};

use crate::parametric::has_generic_effect;
use crate::{Db, type_structure};

/// The functions that may run while the invariant of one type is being checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum InvariantCallees {
    These(FxHashSet<FunctionId>),
    /// The check applies a function value, which could be any closure.
    Any,
}

impl InvariantCallees {
    /// `None` stands for a predicate on its own, which any code may run.
    pub(crate) fn excludes(&self, function: Option<FunctionId>) -> bool {
        match (self, function) {
            (InvariantCallees::These(functions), Some(function)) => !functions.contains(&function),
            (InvariantCallees::Any, _) | (_, None) => false,
        }
    }
}

/// Something whose code runs when other code uses it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Runnable {
    Function(FunctionId),
    Invariant(DataId),
    Refinement(RefinementId),
}

#[salsa::tracked]
pub(crate) fn invariant_callees(db: &dyn Db, data: DataId) -> InvariantCallees {
    let Some(reached) = run_by_invariant(db, data) else { return InvariantCallees::Any };
    let functions = reached.into_iter().filter_map(|runnable| match runnable {
        Runnable::Function(function) => Some(function),
        Runnable::Invariant(_) | Runnable::Refinement(_) => None,
    });
    InvariantCallees::These(functions.collect())
}

/// Whether the check of the invariant could pass at some type arguments, and fail at others that
/// have the same values. A contract or a refinement on its way counts as much as a body does.
#[salsa::tracked(returns(copy))]
pub(crate) fn invariant_observes_type_arguments(db: &dyn Db, data: DataId) -> bool {
    if data_def(db, data).type_params.is_empty() {
        return false;
    }
    let Some(reached) = run_by_invariant(db, data) else { return true };
    reached.into_iter().flat_map(|runnable| runnable.code(db)).any(has_generic_effect)
}

/// All that may run while the invariant is checked. `None` if that cannot be told.
fn run_by_invariant(db: &dyn Db, data: DataId) -> Option<IndexSet<Runnable>> {
    let mut reached = IndexSet::from([Runnable::Invariant(data)]);
    let mut next = 0;
    while let Some(&runnable) = reached.get_index(next) {
        next += 1;
        for code in runnable.code(db) {
            reached.extend(used_by(db, code)?);
        }
    }
    Some(reached)
}

impl Runnable {
    fn code(self, db: &dyn Db) -> Vec<&Code> {
        match self {
            Runnable::Function(function) => {
                let contract = contract(db, function).iter().map(|found| &found.code);
                contract.chain(body(db, function).iter().map(|found| &found.code)).collect()
            }
            Runnable::Invariant(data) => invariant(db, data).iter().map(|it| &it.code).collect(),
            Runnable::Refinement(id) => predicate(db, id).iter().map(|it| &it.code).collect(),
        }
    }
}

/// What `code` runs directly. `None` if that cannot be told.
fn used_by(db: &dyn Db, code: &Code) -> Option<Vec<Runnable>> {
    let mut used: Vec<Runnable> =
        code.calls().map(|call| Runnable::Function(call.callee)).collect();
    let mut types: IndexSet<&Ty> = code.locals.values().map(|local| &local.ty).collect();
    for expr in code.exprs.values() {
        if applies_unknown_function(code, &expr.kind) {
            return None;
        }
        types.insert(&expr.ty);
        match &expr.kind {
            ExprKind::Construct { data, .. } => used.push(Runnable::Invariant(*data)),
            ExprKind::Call { args, .. } => types.extend(args.iter().map(|(_, declared)| declared)),
            _ => {}
        }
    }
    // A value that enters a type is tested with every refinement in it.
    let mut note_refinement = |ty: &Ty| {
        if let Ty::Refined(refined) = ty {
            used.push(Runnable::Refinement(refined.predicate));
        }
        false
    };
    for ty in types {
        let is_too_large_to_search = type_structure::may_hold(db, ty, &mut note_refinement);
        if is_too_large_to_search {
            return None;
        }
    }
    Some(used)
}

/// Whether the expression runs a function value whose code is not written right there.
fn applies_unknown_function(code: &Code, kind: &ExprKind) -> bool {
    match kind {
        ExprKind::Apply { .. } => true,
        ExprKind::Call { callee: Callee::Builtin(_), args } => {
            args.iter().any(|(arg, declared)| {
                matches!(declared, Ty::Fn(_))
                    && !matches!(code.exprs[*arg].kind, ExprKind::Closure(_))
            })
        }
        _ => false,
    }
}
