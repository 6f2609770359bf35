//! Applies the rules of ghost functions to each kind of code, once it has its types.

use vera_hir::FunctionId;

use super::Checker;
use crate::core::{ExprId, LocalId};
use crate::error::ErrorKind;
use crate::ghost::{Demand, Role, analyse, is_ghost, is_plain_integer};
use crate::{Signature, Ty};

impl Checker<'_> {
    pub(super) fn ghost_rules_in_body(
        &mut self,
        function: FunctionId,
        signature: &Signature,
        params: &[LocalId],
        root: ExprId,
    ) {
        let is_lemma = signature.effects.is_pure() && signature.result == Ty::Unit;
        if is_ghost(self.db, function) {
            let is_plain = is_plain_integer(&signature.result);
            let demand = if is_plain { Demand::AnyWidth } else { Demand::Fit };
            self.ghost_rules(Role::Ghost, &[(root, demand)], params);
        } else {
            let role = if is_lemma { Role::Specification } else { Role::Executable };
            self.ghost_rules(role, &[(root, Demand::Fit)], &[]);
        }
    }

    /// `slots` are the parameters and the result, and `roots` the conditions and the measures.
    pub(super) fn ghost_rules_in_contract(
        &mut self,
        function: FunctionId,
        slots: &[LocalId],
        roots: impl Iterator<Item = ExprId>,
    ) {
        let roots: Vec<_> = roots.map(|root| (root, Demand::AnyWidth)).collect();
        if is_ghost(self.db, function) {
            self.ghost_rules(Role::Ghost, &roots, slots);
        } else {
            self.ghost_rules(Role::Specification, &roots, &[]);
        }
    }

    pub(super) fn ghost_rules_in_predicate(&mut self, condition: ExprId) {
        self.ghost_rules(Role::Specification, &[(condition, Demand::Fit)], &[]);
    }

    /// Those of `ghost_slots` that are plain integers are unbounded.
    fn ghost_rules(&mut self, role: Role, roots: &[(ExprId, Demand)], ghost_slots: &[LocalId]) {
        let is_plain = |slot: &LocalId| is_plain_integer(&self.code.locals[*slot].ty);
        let unbounded = ghost_slots.iter().copied().filter(is_plain).collect();
        let uses = analyse(self.db, &self.code, role, roots, unbounded);
        self.code.widths = uses.widths;
        for (site, callee) in uses.misplaced_calls {
            self.resolver.report(site.node, ErrorKind::GhostCall(callee));
        }
    }
}
