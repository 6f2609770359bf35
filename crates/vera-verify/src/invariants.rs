//! Finds the code that runs while an invariant is being checked.
//!
//! That code meets values for which the invariant may not hold, so it may not assume it. Otherwise
//! an invariant could be proved from itself.

use rustc_hash::FxHashSet;
use vera_hir::{DataId, FunctionId};
use vera_types::data_def;

use crate::Db;
use crate::parametric::has_generic_effect;
use crate::reachable::{Runnable, reachable};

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

#[salsa::tracked]
pub(crate) fn invariant_callees(db: &dyn Db, data: DataId) -> InvariantCallees {
    let Some(reached) = reachable(db, Runnable::Invariant(data)) else {
        return InvariantCallees::Any;
    };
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
    let Some(reached) = reachable(db, Runnable::Invariant(data)) else { return true };
    reached.into_iter().flat_map(|runnable| runnable.code(db)).any(has_generic_effect)
}
