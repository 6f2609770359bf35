//! Closes the unknown types that are left when a piece of code has been checked.
//!
//! An unknown type that nothing filled is a type of which the code makes no value, as in a lone
//! `None` or `[]`. It becomes `Never`, which has no values and fits every place. So the core holds
//! no unknown type, and the proof and the run see the same type there.

use crate::Ty;
use crate::core::{Callee, Code, ExprKind};

/// Replaces every unknown type in `code` by `Never`.
pub(super) fn default_unknown_types(code: &mut Code) {
    for expr in code.exprs.values_mut() {
        default_in_place(&mut expr.ty);
        // Every other type in the core is one that the program writes.
        let ExprKind::Call { callee, args } = &mut expr.kind else { continue };
        args.iter_mut().for_each(|(_, declared)| default_in_place(declared));
        if let Callee::Function { type_args, .. } = callee
            && type_args.iter().any(Ty::has_unknown)
        {
            *type_args = type_args.iter().map(defaulted).collect();
        }
    }
}

fn default_in_place(ty: &mut Ty) {
    if ty.has_unknown() {
        *ty = defaulted(ty);
    }
}

fn defaulted(ty: &Ty) -> Ty {
    match ty {
        Ty::Unknown => Ty::Never,
        _ => ty.map_children(defaulted),
    }
}
