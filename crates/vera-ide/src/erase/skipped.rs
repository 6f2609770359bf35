//! Unproved checks that the reference would skip. Each is rewritten into one that it makes, or refused.

use vera_eval::CheckId;
use vera_hir::{FunctionId, Site};
use vera_types::core::{Callee, Clause, Code, Contract, ExprId, ExprKind};
use vera_types::{Effect, Ty, data_def, signature};

use super::plan::{Plan, Rewrite};

impl Plan<'_> {
    /// The reference does not check the `ensures` of a function that gives a string or an array.
    pub(super) fn keep_postconditions(
        &mut self,
        function: FunctionId,
        code: &Code,
        clauses: &[&Clause],
    ) {
        let Some(result) = signature(self.db, function).as_ref().map(|it| &it.result) else {
            return;
        };
        let is_future =
            matches!(result.unrefined(), Ty::Data(data, _) if data.name(self.db) == "Future");
        if !is_future && !matches!(result.unrefined(), Ty::String | Ty::Array(_) | Ty::Param(..)) {
            return;
        }
        for clause in clauses {
            let reads_state =
                |id: &ExprId| matches!(code.exprs[*id].kind, ExprKind::Old(_) | ExprKind::New(_));
            if result.is_generic() || code.descendants(clause.condition).iter().any(reads_state) {
                self.refuse(
                    clause.site,
                    "may not check this `ensures`, which is not proved",
                    "Prove it.",
                );
            } else {
                self.asserted.entry(function).or_default().push(clause.site);
            }
        }
    }

    /// The reference checks no measure of a generic type, and none in a function that may throw.
    pub(super) fn keep_measures(
        &mut self,
        function: FunctionId,
        Contract { code, decreases, .. }: &Contract,
    ) {
        let mut effects = signature(self.db, function).iter().flat_map(|it| &it.effects.effects);
        let may_throw = effects.any(|it| matches!(it, Effect::Exn(_)));
        let is_generic = |id: &ExprId| match code.exprs[*id].ty.unrefined() {
            Ty::Data(_, args) => !args.is_empty(),
            other => other.is_generic(),
        };
        for clause in decreases {
            let is_skipped = may_throw || clause.components.iter().any(is_generic);
            if is_skipped && !self.removed.contains(&CheckId::Measure(clause.site)) {
                self.refuse(
                    clause.site,
                    "does not check this measure, which is not proved",
                    "Prove it.",
                );
            }
        }
    }

    /// The reference does not check an operand whose type is that of a type parameter, or of a built-in.
    pub(super) fn keep_operand_types(&mut self, code: &Code, id: ExprId, unproved: &[(Site, &Ty)]) {
        let kind = &code.exprs[id].kind;
        let is_unchecked = match kind {
            ExprKind::Call { callee: Callee::Function { type_args, .. }, .. } => {
                !type_args.is_empty()
            }
            ExprKind::Construct { data, .. } => !data_def(self.db, *data).type_params.is_empty(),
            ExprKind::Call { callee: Callee::Builtin(_), .. } | ExprKind::Resume { .. } => true,
            _ => false,
        };
        for operand in kind.children().into_iter().filter(|_| is_unchecked) {
            let site = code.exprs[operand].site;
            for (_, ty) in unproved.iter().filter(|(at, _)| *at == site) {
                match ty {
                    Ty::Nat => _ = self.rewrites.insert(site, Rewrite::Bound("Nat")),
                    Ty::Refined(_) => self.refuse(
                        site,
                        "does not check the refinement of this operand, which is not proved",
                        "Prove it, or bind the value with a `let` of its type first.",
                    ),
                    _ => {}
                }
            }
        }
    }
}
