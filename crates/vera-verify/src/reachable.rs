//! Finds all the code that a function, an invariant or a refinement may run.

use indexmap::IndexSet;
use vera_hir::{DataId, FunctionId, RefinementId};
use vera_types::core::{Callee, Code, ExprId, ExprKind};
use vera_types::{Ty, body, contract, invariant, predicate};

use crate::{Db, Subject, SubjectKind, type_structure};

/// Something whose code runs when other code uses it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Runnable {
    Function(FunctionId),
    Invariant(DataId),
    Refinement(RefinementId),
}

/// All that may run while `start` does, itself included. `None` if that cannot be told.
pub(crate) fn reachable(db: &dyn Db, start: Runnable) -> Option<IndexSet<Runnable>> {
    let mut reached = IndexSet::from([start]);
    let mut next = 0;
    while let Some(&runnable) = reached.get_index(next) {
        next += 1;
        for code in runnable.code(db) {
            reached.extend(used_by(
                db,
                code,
                &Vec::from_iter(code.exprs.iter().map(|(id, _)| id)),
            )?);
        }
    }
    Some(reached)
}

impl Runnable {
    pub(crate) fn of(db: &dyn Db, subject: Subject) -> Runnable {
        match *subject.kind(db) {
            SubjectKind::Function(function, _) => Runnable::Function(function),
            SubjectKind::Refinement(refinement) => Runnable::Refinement(refinement),
            SubjectKind::Invariant(data) => Runnable::Invariant(data),
        }
    }

    /// For a generic one, at every type.
    pub(crate) fn subject(self, db: &dyn Db) -> Subject {
        match self {
            Runnable::Function(function) => Subject::of_function(db, function),
            Runnable::Invariant(data) => Subject::new(db, SubjectKind::Invariant(data)),
            Runnable::Refinement(id) => Subject::new(db, SubjectKind::Refinement(id)),
        }
    }

    pub(crate) fn code(self, db: &dyn Db) -> Vec<&Code> {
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

/// What these expressions of `code` run directly. `None` if that cannot be told.
pub(crate) fn used_by(db: &dyn Db, code: &Code, exprs: &[ExprId]) -> Option<Vec<Runnable>> {
    let mut used = Vec::new();
    let mut types: IndexSet<&Ty> = code.locals.values().map(|local| &local.ty).collect();
    for expr in exprs.iter().map(|&id| &code.exprs[id]) {
        if applies_unknown_function(code, &expr.kind) {
            return None;
        }
        types.insert(&expr.ty);
        match &expr.kind {
            ExprKind::Construct { data, .. } => used.push(Runnable::Invariant(*data)),
            ExprKind::Call { callee, args } => {
                if let Callee::Function { function, .. } = callee {
                    used.push(Runnable::Function(*function));
                }
                types.extend(args.iter().map(|(_, declared)| declared));
            }
            _ => {}
        }
    }
    used.extend(refinements_in(db, types)?);
    Some(used)
}

/// Those with which a value that enters one of `types` may be tested. `None` if that cannot be told.
pub(crate) fn refinements_in<'a>(
    db: &dyn Db,
    types: impl IntoIterator<Item = &'a Ty>,
) -> Option<Vec<Runnable>> {
    let mut used = Vec::new();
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
