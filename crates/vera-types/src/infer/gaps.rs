//! Closes the gaps that are left when a piece of code has been checked.
//!
//! A gap that nothing filled is a type of which the code makes no value, as in a lone `None` or
//! `[]`. It becomes `Never`, which has no values and fits every place. So the core holds no gap,
//! and the proof and the run see the same type there.

use crate::Ty;
use crate::core::{Callee, Code, ExprKind};

/// Replaces every gap in `code` by `Never`.
pub(super) fn close(code: &mut Code) {
    for expr in code.exprs.values_mut() {
        close_type(&mut expr.ty);
        // Every other type in the core is one that the program writes.
        let ExprKind::Call { callee, args } = &mut expr.kind else { continue };
        args.iter_mut().for_each(|(_, declared)| close_type(declared));
        if let Callee::Function { type_args, .. } = callee
            && type_args.iter().any(Ty::has_gaps)
        {
            *type_args = type_args.iter().map(closed).collect();
        }
    }
}

fn close_type(ty: &mut Ty) {
    if ty.has_gaps() {
        *ty = closed(ty);
    }
}

fn closed(ty: &Ty) -> Ty {
    match ty {
        Ty::Unknown => Ty::Never,
        _ => ty.map_children(closed),
    }
}
