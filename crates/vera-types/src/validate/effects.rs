//! The rules for effects: each is handled or in the row, and each clause suits its handler.

use vera_hir::Site;

use super::{Validation, Validator, Violation, malformed, require, require_complete};
use crate::core::{ExprId, HandledOperation, Handler, HandlerClause};
use crate::error::BrokenRule;
use crate::{BuiltinEffect, Effect, EffectRow, Signature, Ty, effect_operations, same_effect};

/// What the code of one function, closure or predicate may perform at some point.
pub(super) struct EffectScope<'a> {
    row: EffectRow,
    /// The handlers whose body this point is in.
    handlers: Vec<&'a Handler>,
    /// In a clause, the result type of its operation.
    resumes_with: Option<Ty>,
}

impl EffectScope<'_> {
    pub(super) fn with_row(row: EffectRow) -> Self {
        EffectScope { row, handlers: Vec::new(), resumes_with: None }
    }
}

impl<'a> Validator<'a> {
    /// Validates code that may perform only `row`, whatever stands around it.
    pub(super) fn with_row(
        &mut self,
        row: EffectRow,
        validate: impl FnOnce(&mut Self) -> Validation,
    ) -> Validation {
        let outer = std::mem::replace(&mut self.scope, EffectScope::with_row(row));
        let result = validate(self);
        self.scope = outer;
        result
    }

    /// The code performs `operation` of `effect`, or any of its operations if none is given.
    pub(super) fn perform(
        &self,
        effect: &Effect,
        operation: Option<HandledOperation>,
        site: Site,
    ) -> Validation {
        effect.args().iter().try_for_each(|argument| require_complete(argument, site))?;
        let performed = operation.map_or_else(|| self.operations(effect), |only| vec![only]);
        let is_taken = |&operation: &HandledOperation| {
            self.scope.handlers.iter().any(|handler| self.takes(handler, effect, operation))
        };
        // An effect without operations, such as `Diverge`, cannot be handled.
        let is_handled = !performed.is_empty() && performed.iter().all(is_taken);
        if is_handled || self.scope.row.find(self.db, effect).is_some() {
            return Ok(());
        }
        Err(Violation { site, rule: BrokenRule::EscapingEffect(effect.clone()) })
    }

    /// An operation without a clause goes on to the next handler, unless it acts on a `State` cell.
    fn takes(&self, handler: &Handler, effect: &Effect, operation: HandledOperation) -> bool {
        let has_clause = handler.clauses.iter().any(|clause| clause.operation == operation);
        same_effect(self.db, &handler.effect, effect)
            && (has_clause || matches!(effect, Effect::State(_)))
    }

    fn operations(&self, effect: &Effect) -> Vec<HandledOperation> {
        if let Effect::User(id, _) = effect {
            let count = effect_operations(self.db, *id).len() as u32;
            return (0..count).map(HandledOperation::User).collect();
        }
        let builtin = BuiltinEffect::from_name(&effect.name(self.db));
        let operations = builtin.into_iter().flat_map(|effect| effect.operations);
        operations.copied().map(HandledOperation::Builtin).collect()
    }

    /// The parameter types and the result type of an operation of this instance of an effect.
    pub(super) fn operation_types(
        &self,
        effect: &Effect,
        operation: HandledOperation,
        site: Site,
    ) -> Result<(Vec<Ty>, Ty), Violation> {
        let signature: Option<Signature> = match (operation, effect) {
            (HandledOperation::User(index), Effect::User(id, _)) => {
                let declared = effect_operations(self.db, *id).get(index as usize);
                declared.map(|(_, signature)| signature.clone())
            }
            (HandledOperation::Builtin(builtin), _)
                if self.operations(effect).contains(&operation) =>
            {
                Some(builtin.signature(self.db))
            }
            _ => None,
        };
        let signature = signature.ok_or(malformed("the effect has no such operation", site))?;
        let params = signature.params.iter().map(|param| param.substitute(effect.args()));
        Ok((params.collect(), signature.result.substitute(effect.args())))
    }

    /// The type of `old(effect)` or `new(effect)`.
    pub(super) fn cell(&self, effect: &Effect, site: Site) -> Result<Ty, Violation> {
        require(self.cells.find(self.db, effect).is_some(), "the cell is not in the row", site)?;
        Ok(if let Effect::State(held) = effect { held.clone() } else { Ty::Unit })
    }

    /// Validates a `handle` expression of type `ty`.
    pub(super) fn handler(&mut self, handler: &'a Handler, ty: &Ty, site: Site) -> Validation {
        handler.effect.args().iter().try_for_each(|argument| require_complete(argument, site))?;
        if let Some(state) = &handler.state {
            let declared = &self.code.locals[state.local].ty;
            self.check(state.initial, declared)?;
            self.declare(state.local);
            // Generic types are compared at each instantiation, by the `state_decl` check.
            if let Effect::State(held) = &handler.effect
                && !declared.is_generic()
                && !held.is_generic()
            {
                self.require_fit(declared, held, site)?;
                self.require_fit(held, declared, site)?;
            }
        }
        for clause in &handler.clauses {
            self.clause(handler, clause, ty)?;
        }
        self.scope.handlers.push(handler);
        let result = self.check(handler.body, ty);
        self.scope.handlers.pop();
        result
    }

    fn clause(&mut self, handler: &Handler, clause: &HandlerClause, ty: &Ty) -> Validation {
        let site = self.code.exprs[clause.body].site;
        let (params, result) = self.operation_types(&handler.effect, clause.operation, site)?;
        require(clause.params.len() <= params.len(), "the clause has too many parameters", site)?;
        for ((local, passed), param) in clause.params.iter().zip(&params) {
            self.require_fit(param, passed, site)?;
            self.bind(*local, passed, site)?;
            // The operation decides what the slot holds, whatever the clause declares.
            self.bound.insert(*local, param.clone());
        }
        let outer = self.scope.resumes_with.replace(result);
        let value = self.expr(clause.body)?;
        // A clause that ends in a unit gives what its last `resume` gave, and traps without one.
        if *value.unrefined() != Ty::Unit {
            self.require_fit(value, ty, site)?;
        }
        // The update runs as part of a `resume`, so it cannot resume itself.
        self.scope.resumes_with = None;
        if let Some(update) = clause.update {
            let state = handler.state.as_ref().ok_or(malformed("there is no state", site))?;
            self.check(update, &self.code.locals[state.local].ty)?;
        }
        self.scope.resumes_with = outer;
        Ok(())
    }

    pub(super) fn resume(&mut self, value: ExprId, expected: &Ty, site: Site) -> Validation {
        self.check(value, expected)?;
        let result = self.scope.resumes_with.as_ref();
        let result = result.ok_or(malformed("`resume` is outside a clause", site))?;
        self.require_fit(expected, result, site)
    }
}
