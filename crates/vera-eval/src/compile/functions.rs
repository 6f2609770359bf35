//! Functions with their contracts, predicates and closures.

use vera_hir::FunctionId;
use vera_types::core::{Body, Clause, Closure, Contract, ExprKind, Literal, LocalId, Predicate};
use vera_types::{Effect, EffectRow, Signature, Ty, body, contract, cycle, signature};

use super::types::function_type;
use super::{Compiler, Destination, FunctionScope, Variable};
use crate::native::Kind;
use crate::program::{ClosureCode, Op, Register, TraceKind, add};
use crate::value::ClosureOrigin;
use crate::{Check, CheckId, Unsupported};

impl<'a> Compiler<'a> {
    /// The caller has checked the types of the arguments.
    pub(super) fn function(&mut self, function: FunctionId, checks_precondition: bool) {
        let db = self.db;
        self.site = Some(function.site());
        let (Some(signature), Some(contract), Some(body)) =
            (signature(db, function), contract(db, function), body(db, function))
        else {
            return self.emit_unsupported(Unsupported::Unchecked);
        };
        let kinds = signature.params.iter().map(|ty| Kind::of(&self.ty(ty)));
        let history = self.takes_history(function).then_some(Kind::Any);
        self.declare_parameters(kinds.chain(history).collect());
        self.audit_effects(&signature.effects);
        self.allocate(signature.params.len() as u32);
        let history = self.allocate(1);
        let traced = std::mem::take(&mut self.scope.traced);

        self.switch_to_contract(contract);
        for clause in nontrivial(contract, &contract.requires).filter(|_| checks_precondition) {
            self.require(clause, Op::FailPrecondition);
        }
        self.measures(function, contract, history);

        let result_ty = self.ty(&signature.result);
        let site = body.code.exprs[body.root].site;
        let mut ensures = Vec::from_iter(nontrivial(contract, &contract.ensures));
        ensures.retain(|clause| !self.is_removed(CheckId::Postcondition(clause.site)));
        let is_observed = self.program.observed.contains(&function);
        if !traced && !is_observed && ensures.is_empty() {
            self.switch_to_body(function, body, history);
            return self.expr_to(body.root, Destination::Return(&result_ty, site));
        }

        let before = self.read_cells(signature);
        let result = self.allocate(1);
        self.switch_to_body(function, body, history);
        self.scope.traced = traced;
        self.expr(body.root, result);
        self.trace(site, TraceKind::Result, result);
        self.scope.traced = false;
        self.check_expr_type(body.root, result, &result_ty, site);

        if is_observed {
            self.trace_call(function, signature.params.len() as u32, result);
        }

        let after = self.read_cells(signature);
        self.switch_to_contract(contract);
        let variables = &mut self.scope.variables;
        variables.insert(Variable::Local(contract.result), result);
        variables.extend(before.into_iter().map(|(effect, at)| (Variable::Old(effect), at)));
        variables.extend(after.into_iter().map(|(effect, at)| (Variable::New(effect), at)));
        for clause in ensures {
            self.require(clause, Op::Fail { check: Check::Ensures });
        }
        self.emit(Op::Return { from: result });
    }

    fn trace_call(&mut self, function: FunctionId, params: u32, result: Register) {
        let args = self.allocate(params + 1);
        for (to, from) in (args..).zip((0..params).chain([result])) {
            self.emit(Op::Copy { to, from });
        }
        self.emit(Op::Tuple { to: args, args, count: params + 1 });
        self.emit_at(function.site(), Op::Trace { event: TraceKind::Called, from: args });
    }

    fn switch_to_contract(&mut self, contract: &'a Contract) {
        (self.code, self.body_of) = (&contract.code, None);
        self.bind_params(&contract.params);
    }

    fn switch_to_body(&mut self, function: FunctionId, body: &'a Body, history: Register) {
        (self.code, self.body_of) = (&body.code, Some(function));
        self.bind_params(&body.params);
        self.scope.variables.insert(Variable::History, history);
    }

    pub(super) fn bind_params(&mut self, params: &[LocalId]) {
        self.scope.variables =
            params.iter().map(|&param| Variable::Local(param)).zip(0..).collect();
    }

    fn require(&mut self, clause: &Clause, failure: Op) {
        let holds = self.jump_when(clause.condition, true);
        self.emit_at(clause.site, failure);
        self.patch_jumps(holds);
    }

    /// Each measure is compared with the one that this function last had on the chain of
    /// recursive calls that led here. The chain's history is passed along like an argument.
    fn measures(&mut self, function: FunctionId, contract: &Contract, history: Register) {
        // If there is only one measure to remember, the history is just that measure.
        let is_keyed = cycle(self.db, function).len() > 1 || contract.decreases.len() > 1;
        for (position, clause) in (0..).zip(&contract.decreases) {
            if self.is_removed(CheckId::Measure(clause.site)) {
                continue;
            }
            self.scoped(|compiler| {
                let measure = compiler.scope.top;
                for &component in &clause.components {
                    let to = compiler.allocate(1);
                    compiler.expr(component, to);
                }
                let count = clause.components.len() as u32;
                let lexicographic = count != 1;
                if lexicographic {
                    compiler.emit(Op::Tuple { to: measure, args: measure, count });
                }
                let measures = &mut compiler.program.measures;
                let key = if is_keyed { Some(measures.intern((function, position))) } else { None };
                compiler.emit_at(
                    clause.site,
                    Op::CheckDecreases { history, key, measure, lexicographic },
                );
            });
        }
    }

    /// Whether the function, or another on its cycle, has a measure to check.
    pub(super) fn takes_history(&self, function: FunctionId) -> bool {
        let members = cycle(self.db, function).iter().chain([&function]);
        let mut measures =
            members.flat_map(|&it| contract(self.db, it)).flat_map(|it| &it.decreases);
        measures.any(|clause| !self.is_removed(CheckId::Measure(clause.site)))
    }

    fn read_cells(&mut self, signature: &Signature) -> Vec<(u32, Register)> {
        let cells = signature.effects.effects.iter().filter(|it| matches!(it, Effect::State(_)));
        cells
            .map(|effect| {
                let (effect, to) = (self.effect(effect), self.allocate(1));
                self.emit(Op::ReadCell { to, effect });
                (effect, to)
            })
            .collect()
    }

    pub(super) fn predicate(&mut self, predicate: Option<&'a Predicate>) {
        let Some(predicate) = predicate else {
            return self.emit_unsupported(Unsupported::Unchecked);
        };
        self.code = &predicate.code;
        self.declare_parameters(vec![Kind::of(&self.local_ty(predicate.value))]);
        self.audit_effects(&EffectRow::default());
        self.allocate(1);
        self.bind_params(&[predicate.value]);
        let site = self.expr_node(predicate.condition).site;
        self.expr_to(predicate.condition, Destination::Return(&Ty::Bool, site));
    }

    /// A closure may be known by a type other than its own, so it checks its own parameters.
    pub(super) fn closure(&mut self, closure: &Closure, to: Register) {
        let params: Vec<Ty> = closure.params.iter().map(|&param| self.local_ty(param)).collect();
        let result = self.ty(&closure.result);
        let site = self.expr_node(closure.body).site;
        let count = params.len() as u32;

        let skip = self.jump();
        let outer = std::mem::replace(
            &mut self.scope,
            FunctionScope { closure: count, ..FunctionScope::default() },
        );
        self.bind_params(&closure.params);
        let entry = self.window(count + 1, |compiler| {
            for (param, ty) in (0..).zip(&params) {
                compiler.check_type(param, &Ty::Unknown, ty, site);
            }
        });
        let unchecked_entry = self.window(count + 1, |compiler| {
            compiler.audit_effects(&closure.effects);
            compiler.expr_to(closure.body, Destination::Return(&result, site))
        });
        let captured = std::mem::replace(&mut self.scope, outer).captured;
        self.patch_jumps([skip]);

        let ty = self.program.types.intern(function_type(params, result));
        for window in [entry, unchecked_entry] {
            self.program.parameters.insert(window, self.program.closure_parameters(ty));
        }
        let history = captured.iter().position(|&variable| variable == Variable::History);
        let origin = ClosureOrigin {
            site: self.program.closure_sites.intern(site),
            history: history.map(|position| position as u32),
        };
        let captured_count = captured.len() as u32;
        let code = ClosureCode { origin, ty, captured_count, entry, unchecked_entry };
        let code = add(&mut self.program.closures, code);
        let args = self.allocate(captured_count);
        for (to, &variable) in (args..).zip(&captured) {
            self.load(to, variable);
        }
        self.emit(Op::Closure { to, code, args, count: captured_count });
    }
}

/// The clauses that are not just `true`.
pub(super) fn nontrivial<'c>(
    contract: &'c Contract,
    clauses: &'c [Clause],
) -> impl Iterator<Item = &'c Clause> {
    let trivial = ExprKind::Literal(Literal::Bool(true));
    clauses.iter().filter(move |clause| contract.code.exprs[clause.condition].kind != trivial)
}
