//! What can be told about a value from types alone.

use std::slice;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use vera_hir::Db;
use vera_types::core::{Callee, ExprId, ExprKind, Literal};
use vera_types::{EffectRow, FnTy, Ty, has_params_in_refinements};

use super::Compiler;
use crate::program::GuardLevel;

/// The most nodes in the type arguments of one call.
const MAX_NODES: usize = 2048;

/// The types of what a value of `ty` holds, or is tested with.
fn parts(ty: &Ty) -> Vec<&Ty> {
    match ty {
        Ty::Refined(refined) => [&refined.base].into_iter().chain(&*refined.args).collect(),
        _ => ty.components().collect(),
    }
}

/// Whether a guard has anything to look at. A function is checked when it is applied, and the
/// fields of a data value were checked when it was made, for all but its type arguments.
pub(crate) fn needs_guard(db: &dyn Db, ty: &Ty, level: GuardLevel) -> bool {
    match ty {
        Ty::Nat => true,
        Ty::Refined(_) => level != GuardLevel::Naturals,
        Ty::Data(..) | Ty::Fn(_) if level == GuardLevel::Construction => true,
        Ty::Fn(_) => false,
        Ty::Data(data, _)
            if level == GuardLevel::Refinements && has_params_in_refinements(db, *data) =>
        {
            true
        }
        _ => parts(ty).into_iter().any(|part| needs_guard(db, part, level)),
    }
}

/// Whether type arguments have grown past the limit, as they do under polymorphic recursion.
pub(crate) fn are_too_large(types: &[Ty]) -> bool {
    let mut pending: Vec<&Ty> = types.iter().collect();
    for _ in 0..MAX_NODES {
        let Some(ty) = pending.pop() else { return false };
        pending.extend(parts(ty));
    }
    true
}

/// Whether an element of such an array may hold another of the same type, at any depth.
pub(super) fn may_hold_itself(db: &dyn Db, array: &Ty) -> bool {
    let Ty::Array(element) = array.unrefined() else { return true };
    let (mut seen, mut pending) = (FxHashSet::default(), vec![Ty::clone(element)]);
    while let Some(ty) = pending.pop() {
        let ty = ty.unrefined();
        match ty {
            Ty::Fn(_) | Ty::Param(..) | Ty::Unknown => return true,
            _ if seen.len() > MAX_NODES || are_too_large(slice::from_ref(ty)) => return true,
            _ if !seen.insert(ty.clone()) => {}
            Ty::Array(inner) if same_head(inner.unrefined(), element.unrefined()) => return true,
            Ty::Data(..) => pending.extend(ty.variants(db).into_iter().flatten()),
            _ => pending.extend(ty.components().cloned()),
        }
    }
    false
}

/// Whether every value of `from` passes the guard of `to`.
pub(super) fn implies(db: &dyn Db, from: &Ty, to: &Ty) -> bool {
    match (from, to) {
        _ if from == to || !needs_guard(db, to, GuardLevel::Refinements) => true,
        (Ty::Never, _) => true,
        (Ty::Data(data, _), _) if has_params_in_refinements(db, *data) => false,
        (Ty::Refined(refined), _) => implies(db, &refined.base, to),
        _ => {
            same_head(from, to)
                && parts(from).into_iter().zip(parts(to)).all(|(a, b)| implies(db, a, b))
        }
    }
}

fn same_head(left: &Ty, right: &Ty) -> bool {
    match (left, right) {
        (Ty::Data(left, _), Ty::Data(right, _)) => left == right,
        _ => {
            std::mem::discriminant(left) == std::mem::discriminant(right)
                && parts(left).len() == parts(right).len()
        }
    }
}

/// A function type without its row, which no guard reads.
pub(super) fn function_type(params: Vec<Ty>, result: Ty) -> Ty {
    Ty::Fn(Arc::new(FnTy { params, result, effects: EffectRow::default() }))
}

impl Compiler<'_> {
    /// A type whose guard the value of an expression is sure to pass. Unlike the checker's type,
    /// it rests only on checks that are made.
    pub(super) fn guaranteed_type(&self, id: ExprId) -> Ty {
        let expr = self.expr_node(id);
        match &expr.kind {
            ExprKind::Literal(Literal::Int(0..)) => Ty::Nat,
            ExprKind::Local(local) => self.local_ty(*local),
            ExprKind::Array(_) | ExprKind::Tuple(_) | ExprKind::Construct { .. } => {
                self.ty(&expr.ty).unrefined().clone()
            }
            ExprKind::Call { callee: Callee::Function { function, type_args }, .. } => {
                let signature = vera_types::signature(self.db, *function).as_ref();
                signature.map_or(Ty::Unknown, |it| self.ty(&it.result.substitute(type_args)))
            }
            ExprKind::Call { .. } => self.ty(&expr.ty),
            ExprKind::Apply { function, .. } => {
                match self.ty(&self.expr_node(*function).ty).unrefined() {
                    Ty::Fn(function) => function.result.clone(),
                    _ => Ty::Unknown,
                }
            }
            ExprKind::Index { array, .. } => match self.guaranteed_type(*array).unrefined() {
                Ty::Array(element) => Ty::clone(element),
                _ => Ty::Unknown,
            },
            ExprKind::Block { value, .. } => self.guaranteed_type(*value),
            ExprKind::If { then, otherwise, .. } => self.common_type([*then, *otherwise]),
            ExprKind::Match { arms, .. } => self.common_type(arms.iter().map(|arm| arm.body)),
            _ => Ty::Unknown,
        }
    }

    /// The type that the value of any of the branches is sure to have.
    fn common_type(&self, branches: impl IntoIterator<Item = ExprId>) -> Ty {
        let types = branches.into_iter().map(|id| self.guaranteed_type(id));
        types
            .filter(|ty| *ty != Ty::Never)
            .reduce(|left, right| {
                if implies(self.db, &right, &left) {
                    left
                } else if implies(self.db, &left, &right) {
                    right
                } else {
                    Ty::Unknown
                }
            })
            .unwrap_or(Ty::Never)
    }

    /// The types of the fields of a constructor or tuple of `ty`: exactly `count`, with
    /// `Ty::Unknown` for those that `ty` does not give.
    pub(super) fn padded_field_types(&self, ty: &Ty, constructor: u32, count: usize) -> Vec<Ty> {
        let mut types = ty.field_types(self.db, constructor);
        types.resize(count, Ty::Unknown);
        types
    }
}
