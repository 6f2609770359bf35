//! Which effects the code at hand may perform, and calls of effect operations.

use vera_hir::{Db, EffectId, Name, Node, hir, resolve};

use super::Checker;
use crate::core::{Callee, ExprId, ExprKind, HandledOperation, HandlerClause};
use crate::error::{CalleeKind, ErrorKind};
use crate::items::checked_effect;
use crate::{
    BuiltinEffect, BuiltinOperation, Effect, EffectRow, Signature, Ty, same_effect,
    unhandled_operations,
};

/// The effects of one function, closure or predicate.
#[derive(Default)]
pub(super) struct EffectContext {
    row: EffectRow,
    /// The handlers around the code at hand, innermost last.
    handlers: Vec<EnclosingHandler>,
    /// Those of the enclosing code, nearest first. They give an operation a type, but do not allow
    /// it.
    enclosing: Vec<Effect>,
    is_predicate: bool,
    /// This is a predicate, or is written inside one.
    within_predicate: bool,
    /// What a pure function or closure has performed all the same.
    leaked: EffectRow,
    /// Every effect performed so far that no handler of this code has taken.
    performed: Vec<Effect>,
    /// In a handler's clause, the type that `resume` takes, and whether it has been called.
    pub resumption: Option<(Ty, bool)>,
}

struct EnclosingHandler {
    effect: Effect,
    /// The operations that it has no clause for, which go on to the next handler.
    unhandled: Vec<(HandledOperation, Name)>,
}

/// What the handlers around some code do with an effect that it performs.
enum Route {
    Handled,
    NoHandler,
    /// There are handlers of the effect, but none has a clause for this operation.
    NoClause(Name),
}

impl EffectContext {
    pub(super) fn of_function(row: EffectRow) -> Self {
        EffectContext { row, ..EffectContext::default() }
    }

    pub(super) fn is_predicate(&self) -> bool {
        self.is_predicate
    }

    pub(super) fn allowed(&self, db: &dyn Db, effect: &Effect) -> Option<&Effect> {
        self.own().find(|own| same_effect(db, own, effect))
    }

    pub(super) fn all(&self) -> EffectRow {
        row_of(self.own())
    }

    /// In the order in which an operation tries them.
    fn own(&self) -> impl Iterator<Item = &Effect> {
        self.handlers.iter().rev().map(|handler| &handler.effect).chain(&self.row.effects)
    }

    fn handlers_of(&self, db: &dyn Db, effect: &Effect) -> impl Iterator<Item = &EnclosingHandler> {
        self.handlers.iter().rev().filter(move |handler| same_effect(db, &handler.effect, effect))
    }

    /// Where an operation of `effect` goes. With no `operation`, the code may perform any.
    fn route(&self, db: &dyn Db, effect: &Effect, operation: Option<HandledOperation>) -> Route {
        let handlers: Vec<&EnclosingHandler> = self.handlers_of(db, effect).collect();
        let Some(innermost) = handlers.first() else { return Route::NoHandler };
        let passes_them_all = |candidate: HandledOperation| {
            let is_performed = operation.is_none_or(|only| only == candidate);
            let lacks_it = |handler: &&EnclosingHandler| {
                handler.unhandled.iter().any(|(unhandled, _)| *unhandled == candidate)
            };
            is_performed && handlers.iter().all(lacks_it)
        };
        match innermost.unhandled.iter().find(|(candidate, _)| passes_them_all(*candidate)) {
            Some((_, name)) => Route::NoClause(name.clone()),
            None => Route::Handled,
        }
    }

    fn visible(&self) -> impl Iterator<Item = &Effect> {
        self.own().chain(&self.enclosing)
    }

    fn nested(&self) -> EffectContext {
        let enclosing = row_of(self.visible()).effects;
        EffectContext {
            enclosing,
            within_predicate: self.within_predicate,
            ..EffectContext::default()
        }
    }
}

impl Checker<'_> {
    pub(super) fn in_predicate<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let inner =
            EffectContext { is_predicate: true, within_predicate: true, ..self.effects.nested() };
        let outer = std::mem::replace(&mut self.effects, inner);
        let result = check(self);
        self.effects = outer;
        result
    }

    pub(super) fn in_closure<T>(
        &mut self,
        node: Node,
        row: &EffectRow,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let inner = EffectContext { row: row.clone(), ..self.effects.nested() };
        let outer = std::mem::replace(&mut self.effects, inner);
        let result = check(self);
        self.report_impurity(node, None);
        let inner = std::mem::replace(&mut self.effects, outer);
        if inner.within_predicate && !row.is_pure() && !inner.performed.is_empty() {
            let effects = row_of(&inner.performed);
            self.resolver.report(node, ErrorKind::EffectInPredicate { callee: None, effects });
        }
        result
    }

    pub(super) fn under_handler<T>(
        &mut self,
        effect: &Effect,
        clauses: &[HandlerClause],
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let unhandled = unhandled_operations(self.db, effect, clauses);
        self.effects.handlers.push(EnclosingHandler { effect: effect.clone(), unhandled });
        let result = check(self);
        self.effects.handlers.pop();
        result
    }

    pub(super) fn report_impurity(&mut self, node: Node, name: Option<&Name>) {
        let leaked = std::mem::take(&mut self.effects.leaked);
        if !leaked.is_pure() {
            self.resolver.report(node, ErrorKind::ImpureFunction(name.cloned(), leaked));
        }
    }

    pub(super) fn perform_call(&mut self, node: Node, callee: &Name, row: &EffectRow) {
        self.perform(node, callee, &row.effects, None);
    }

    /// Accounts for one `operation` of an effect, or for a call, which may perform any.
    fn perform(
        &mut self,
        node: Node,
        callee: &Name,
        effects: &[Effect],
        operation: Option<HandledOperation>,
    ) {
        let db = self.db;
        self.performed.extend_from_slice(effects);
        let mut missing = Vec::new();
        for effect in effects {
            let route = self.effects.route(db, effect, operation);
            if !matches!(route, Route::Handled) {
                self.effects.performed.push(effect.clone());
            }
            let is_in_row = self.effects.row.find(db, effect).is_some();
            match route {
                Route::NoHandler if !is_in_row => missing.push(effect),
                Route::NoClause(operation) if !is_in_row => {
                    let (callee, effect) = (callee.clone(), effect.clone());
                    self.resolver
                        .report(node, ErrorKind::UnhandledOperation { callee, effect, operation });
                }
                // An unknown type equals anything, so it could be taken for one effect here and be
                // another later.
                _ if effect.args().iter().any(Ty::has_unknown)
                    && !self.resolver.findings.has_errors =>
                {
                    let (callee, effect) = (callee.clone(), effect.clone());
                    self.resolver.report(node, ErrorKind::UninferredEffect { callee, effect });
                }
                Route::Handled | Route::NoHandler | Route::NoClause(_) => {}
            }
        }
        let missing = row_of(missing);
        let effects = &mut self.effects;
        if missing.is_pure() {
            return;
        }
        let (callee, allowed) = (callee.clone(), effects.all());
        if effects.is_predicate {
            let error = ErrorKind::EffectInPredicate { callee: Some(callee), effects: missing };
            return self.resolver.report(node, error);
        }
        if allowed.is_pure() {
            effects.leaked = row_of(effects.leaked.effects.iter().chain(&missing.effects));
        }
        // An operation in pure code is reported once, at the function.
        if operation.is_none() || !allowed.is_pure() {
            self.resolver.report(node, ErrorKind::EffectNotAllowed { callee, missing, allowed });
        }
    }

    /// `async` overlaps only the effects whose order cannot be seen.
    pub(super) fn warn_if_eager(&mut self, node: Node, performed_before: usize) {
        let performed = self.performed.iter().skip(performed_before);
        let ordered =
            row_of(performed.filter(|each| !matches!(each, Effect::Http | Effect::Async)));
        if !ordered.is_pure() {
            self.resolver.report(node, ErrorKind::EagerAsync(ordered));
        }
    }

    /// `old(effect)` or `new(effect)`.
    pub(super) fn state(&mut self, node: Node, written: &hir::EffectRef, old: bool) -> ExprId {
        if self.result.is_none() {
            self.resolver.report(node, ErrorKind::StateOutsideEnsures { old });
        }
        let effect = self.resolver.effect(written);
        let declared = effect.as_ref().and_then(|effect| self.declared_row.find(self.db, effect));
        let Some(declared) = declared.cloned() else {
            let effect =
                effect.map_or_else(|| written.name.clone(), |it| it.display(self.db).into());
            return self.reject(node, ErrorKind::StateNotInRow { old, effect });
        };
        let ty = if let Effect::State(cell) = &declared { cell.clone() } else { Ty::Unit };
        self.alloc(node, if old { ExprKind::Old(declared) } else { ExprKind::New(declared) }, ty)
    }

    /// `None` if no effect or ability has such an operation.
    pub(super) fn bare_operation(&mut self, node: Node, call: &hir::Call) -> Option<ExprId> {
        let (db, name) = (self.db, &call.name);
        let has_it = |effect: &&Effect| operation(db, effect, name).is_some();
        let reached = self.effects.visible().find(has_it).cloned().or_else(|| {
            // Backwards, so that `get` is that of `State`.
            let mut builtins = BuiltinEffect::ALL.iter().rev();
            match builtins.find(|effect| effect.operation(name).is_some()) {
                Some(builtin) => Effect::builtin(builtin.name, Ty::Unknown),
                None => Some(open(
                    db,
                    resolve::operation_owners(db, self.resolver.module, name).effect?,
                )),
            }
        });
        let Some(effect) = reached else { return self.ability_operation(node, call, None) };
        let is_routed = matches!(effect, Effect::State(_) | Effect::Exn(_))
            || self.effects.handlers.iter().any(|handler| handler.effect == effect);
        if !is_routed {
            let (effect, name) = (effect.name(db), name.clone());
            self.resolver.report(call.stage, ErrorKind::BareOperation { effect, name });
        }
        self.operation_call(node, call, effect)
    }

    /// `None` if `owner` has no such operation.
    pub(super) fn qualified_operation(
        &mut self,
        node: Node,
        call: &hir::Call,
        owner: &Name,
    ) -> Option<ExprId> {
        let db = self.db;
        let named = Effect::builtin(owner, Ty::Unknown).or_else(|| {
            Some(open(db, resolve::interfaces(db, self.resolver.module, owner).effect?))
        });
        let called = named.and_then(|named| {
            let reached = self.effects.visible().find(|effect| effect.same_head(&named));
            self.operation_call(node, call, reached.cloned().unwrap_or(named))
        });
        called.or_else(|| self.ability_operation(node, call, Some(owner)))
    }

    fn operation_call(&mut self, node: Node, call: &hir::Call, effect: Effect) -> Option<ExprId> {
        let (handled, signature) = self.operation_of(&effect, &call.name)?;
        let instance = self.apply_plain(call, CalleeKind::EffectOperation, &signature);
        if let HandledOperation::Builtin(BuiltinOperation::DbExecute | BuiltinOperation::DbQuery) =
            handled
            && let [(sql, _), (values, _)] = instance.args[..]
        {
            self.check_sql(call.stage, sql, values);
        }
        self.perform(call.stage, &call.name, std::slice::from_ref(&effect), Some(handled));
        let callee = match handled {
            HandledOperation::Builtin(operation) => Callee::Operation { operation, effect },
            HandledOperation::User(operation) => Callee::UserOperation { effect, operation },
        };
        Some(self.alloc_call(node, callee, instance))
    }

    /// An operation of this instance of an effect.
    pub(super) fn operation_of(
        &mut self,
        effect: &Effect,
        name: &Name,
    ) -> Option<(HandledOperation, Signature)> {
        if let Effect::User(id, _) = effect {
            self.resolver.findings.has_errors |= checked_effect(self.db, *id).findings.has_errors;
        }
        let (handled, generic) = operation(self.db, effect, name)?;
        let put_in = |ty: &Ty| ty.substitute(effect.args());
        let signature = Signature {
            type_params: Vec::new(),
            params: generic.params.iter().map(put_in).collect(),
            result: put_in(&generic.result),
            effects: EffectRow::default(),
        };
        Some((handled, signature))
    }
}

fn operation(db: &dyn Db, effect: &Effect, name: &Name) -> Option<(HandledOperation, Signature)> {
    match effect {
        Effect::User(id, _) => {
            let (index, signature) = checked_effect(db, *id).operation(name)?;
            Some((HandledOperation::User(index), signature.clone()))
        }
        Effect::Variable(_) => None,
        builtin => {
            let operation = BuiltinEffect::from_name(&builtin.name(db))?.operation(name)?;
            Some((HandledOperation::Builtin(operation), operation.signature(db)))
        }
    }
}

/// A user's effect with an unknown type for each argument.
fn open(db: &dyn Db, effect: EffectId) -> Effect {
    let type_params = vera_hir::type_params(db, vera_hir::Part::Effect(effect));
    Effect::User(effect, type_params.iter().map(|_| Ty::Unknown).collect())
}

fn row_of<'a>(effects: impl IntoIterator<Item = &'a Effect>) -> EffectRow {
    let mut row = EffectRow::default();
    for effect in effects {
        if !row.effects.contains(effect) {
            row.effects.push(effect.clone());
        }
    }
    row
}
