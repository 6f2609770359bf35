//! What can be told about a value from types alone.

use std::sync::Arc;

use vera_hir::Db;
use vera_types::core::{Callee, ExprId, ExprKind, Literal};
use vera_types::{EffectRow, FnTy, Ty, has_params_in_refinements};

use super::Compiler;
use crate::program::Scrutiny;

/// The most nodes in the type arguments of one call.
const MOST_NODES: usize = 2048;

/// The types of what a value of `ty` holds, or is tested with.
fn parts(ty: &Ty) -> Vec<&Ty> {
    match ty {
        Ty::Refined(refined) => [&refined.base].into_iter().chain(&*refined.args).collect(),
        _ => ty.components().collect(),
    }
}

/// Whether a guard has anything to look at. A function is checked when it is applied, and the
/// fields of a data value were checked when it was made, for all but its type arguments.
pub(crate) fn needs_guard(db: &dyn Db, ty: &Ty, scrutiny: Scrutiny) -> bool {
    match ty {
        Ty::Nat => true,
        Ty::Refined(_) => scrutiny != Scrutiny::Naturals,
        Ty::Data(..) | Ty::Fn(_) if scrutiny == Scrutiny::Construction => true,
        Ty::Fn(_) => false,
        Ty::Data(data, _)
            if scrutiny == Scrutiny::Refinements && has_params_in_refinements(db, *data) =>
        {
            true
        }
        _ => parts(ty).into_iter().any(|part| needs_guard(db, part, scrutiny)),
    }
}

pub(crate) fn are_too_large(types: &[Ty]) -> bool {
    let mut pending: Vec<&Ty> = types.iter().collect();
    for _ in 0..MOST_NODES {
        let Some(ty) = pending.pop() else { return false };
        pending.extend(parts(ty));
    }
    true
}

/// Whether every value of `from` passes the guard of `to`.
pub(super) fn implies(db: &dyn Db, from: &Ty, to: &Ty) -> bool {
    match (from, to) {
        _ if from == to || !needs_guard(db, to, Scrutiny::Refinements) => true,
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
    pub(super) fn sure_type(&self, id: ExprId) -> Ty {
        let expr = self.node(id);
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
            ExprKind::Apply { function, .. } => match self.ty(&self.node(*function).ty).unrefined()
            {
                Ty::Fn(function) => function.result.clone(),
                _ => Ty::Unknown,
            },
            ExprKind::Index { array, .. } => match self.sure_type(*array).unrefined() {
                Ty::Array(element) => Ty::clone(element),
                _ => Ty::Unknown,
            },
            ExprKind::Block { value, .. } => self.sure_type(*value),
            ExprKind::If { then, otherwise, .. } => self.widest([*then, *otherwise]),
            ExprKind::Match { arms, .. } => self.widest(arms.iter().map(|arm| arm.body)),
            _ => Ty::Unknown,
        }
    }

    fn widest(&self, branches: impl IntoIterator<Item = ExprId>) -> Ty {
        let types = branches.into_iter().map(|id| self.sure_type(id));
        types
            .filter(|ty| *ty != Ty::Never)
            .reduce(|left, right| match () {
                () if implies(self.db, &right, &left) => left,
                () if implies(self.db, &left, &right) => right,
                () => Ty::Unknown,
            })
            .unwrap_or(Ty::Never)
    }

    /// The types of the fields of a constructor or tuple of `ty`, padded with gaps.
    pub(super) fn field_types(&self, ty: &Ty, constructor: u32, count: usize) -> Vec<Ty> {
        let mut types = match ty.unrefined() {
            Ty::Tuple(parts) => parts.to_vec(),
            Ty::Data(data, args) => {
                let found =
                    vera_types::data_def(self.db, *data).constructors.get(constructor as usize);
                found.into_iter().flat_map(|it| &it.fields).map(|it| it.substitute(args)).collect()
            }
            _ => Vec::new(),
        };
        types.resize(count, Ty::Unknown);
        types
    }
}
