//! Finds the bindings that are never read while an older one of their type is read in their scope.
//! That is what an index that is off by one leaves behind.

use rustc_hash::FxHashSet;
use vera_hir::{Db, FunctionId};

use super::{Checker, checked_body, checked_contract};
use crate::core::{Code, ExprKind, Local, LocalId};
use crate::error::{ErrorKind, TypeError};

impl Checker<'_> {
    /// There are none in code with an error or a hole, which may yet come to read them.
    pub(super) fn unread_bindings(&self) -> Vec<(LocalId, TypeError)> {
        let is_incomplete = self.resolver.findings.has_errors || self.code.has_hole;
        if is_incomplete || self.scope.passed_over.is_empty() {
            return Vec::new();
        }
        let mut excused = locals_read(&self.code);
        // A handler's clause binds its state and its arguments whether it needs them or not.
        for expr in self.code.exprs.values() {
            if let ExprKind::Handle(handler) = &expr.kind {
                excused.extend(handler.state.as_ref().map(|state| state.local));
                let params = handler.clauses.iter().flat_map(|clause| &clause.params);
                excused.extend(params.map(|(local, _)| *local));
            }
        }
        let warning = |(local, Local { slot, site, .. }): (LocalId, &Local)| {
            let &(node, index) = self.scope.passed_over.get(&local)?;
            let reference = self.resolver.part.at(node);
            let kind = ErrorKind::UnreadBinding { slot: slot.clone(), reference, index };
            Some((local, TypeError { site: *site, kind }))
        };
        let unread = self.code.locals.iter().filter(|(local, _)| !excused.contains(local));
        unread.filter_map(warning).collect()
    }
}

/// A contract need not mention each parameter, and one that only the contract reads has its use.
pub(crate) fn unread_warnings(db: &dyn Db, function: FunctionId) -> Vec<TypeError> {
    let (in_contract, in_body) = (checked_contract(db, function), checked_body(db, function));
    let (Some(contract), Some(body)) = (&in_contract.core, &in_body.core) else {
        return Vec::new();
    };
    let is_for_contract = |local: &LocalId| {
        let position = body.params.iter().position(|param| param == local);
        position.is_some_and(|it| locals_read(&contract.code).contains(&contract.params[it]))
    };
    let in_contract = in_contract.uses.unread.iter().filter(|it| !contract.params.contains(&it.0));
    let in_body = in_body.uses.unread.iter().filter(|it| !is_for_contract(&it.0));
    in_contract.chain(in_body).map(|(_, warning)| warning.clone()).collect()
}

fn locals_read(code: &Code) -> FxHashSet<LocalId> {
    let read = code.exprs.values().filter_map(|expr| match expr.kind {
        ExprKind::Local(local) => Some(local),
        _ => None,
    });
    read.collect()
}
