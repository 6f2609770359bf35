//! `handle` and `resume`.

use vera_types::core::{ExprId, ExprKind, Handler, HandlerClause, Statement};
use vera_types::{Effect, Ty, interchangeable, signature};

use super::{Compiler, Sink, Variable};
use crate::program::{
    CLAUSE_ARGS, CLAUSE_CONTINUATION, CLAUSE_OUTCOME, CLAUSE_STATE, ClauseCode, ClauseStyle,
    HandlerCode, Op, Owner, Register, add,
};
use crate::{Unsupported, Value};

/// The clause that is being compiled.
#[derive(Clone)]
pub(super) struct ClauseContext {
    style: ClauseStyle,
    /// Its first register after those that it shares.
    own: Register,
    /// `with`, and the type that its value enters.
    update: Option<(ExprId, Ty)>,
    /// That of the `handle` expression.
    ty: Ty,
}

impl Compiler<'_> {
    pub(super) fn handle(&mut self, handler: &Handler, ty: &Ty, to: Register) {
        let effect = self.effect(&handler.effect);
        let cell =
            if let Effect::State(cell) = &handler.effect { Some(self.ty(cell)) } else { None };
        let held =
            cell.clone().or_else(|| handler.state.as_ref().map(|it| self.local_ty(it.local)));
        let held = held.unwrap_or(Ty::Unknown);
        if let Some(cause) = self.unusable_instance(handler, &held) {
            return self.refuse(cause);
        }

        let shared = self.allocate(1);
        let zero = cell.as_ref().and_then(|cell| Value::zero(self.db, cell));
        let has_state = handler.state.is_some() || zero.is_some();
        if let Some(state) = &handler.state {
            self.expr_entering(state.initial, &held, shared);
        } else if let Some(zero) = zero {
            self.constant(shared, zero);
            self.enter(shared, &Ty::Unknown, &held, self.node(handler.body).site);
        }

        let over = self.jump();
        let clauses =
            handler.clauses.iter().map(|it| self.clause(handler, it, shared, &held, ty)).collect();
        self.scope.handled.push(effect);
        let body = self.window(shared, |compiler| {
            let from = compiler.operand(handler.body);
            compiler.emit(Op::Leave { from });
        });
        self.scope.handled.pop();
        self.land([over]);

        let code = HandlerCode { effect, shared, has_state, body, clauses };
        let handler = add(&mut self.program.handlers, code);
        self.emit(Op::Handle { to, handler });
    }

    /// What the checker could not rule out for every type argument of a generic handler.
    fn unusable_instance(&self, handler: &Handler, held: &Ty) -> Option<Unsupported> {
        let declared = handler.state.as_ref().map(|state| self.local_ty(state.local));
        if declared.is_some_and(|declared| !interchangeable(self.db, &declared, held)) {
            return Some(Unsupported::StateDiffersFromCell);
        }
        // A row variable has no value at run time, so two effects that differ only in what it
        // stands for look alike. The handler must not take an operation that is meant to pass it.
        let mut arguments = handler.effect.args().iter().map(|argument| self.ty(argument));
        let has_row_variable = arguments.any(|argument| argument.row_variable().is_some());
        let is_ambiguous = has_row_variable && self.may_be_passed(handler);
        is_ambiguous.then_some(Unsupported::StoredRowVariable)
    }

    /// Whether the code around `handler` allows an operation of another instance of its effect.
    fn may_be_passed(&self, handler: &Handler) -> bool {
        let signature = self.body_of.and_then(|function| signature(self.db, function).as_ref());
        let mut allowed: Vec<&Effect> =
            signature.iter().flat_map(|it| &it.effects.effects).collect();
        for expr in self.code.exprs.values() {
            match &expr.kind {
                ExprKind::Handle(other) => allowed.push(&other.effect),
                ExprKind::Closure(closure) => allowed.extend(&closure.effects.effects),
                _ => {}
            }
        }
        let is_other_instance = |effect: &Effect| {
            effect.name(self.db) == handler.effect.name(self.db) && *effect != handler.effect
        };
        allowed.into_iter().any(|it| matches!(it, Effect::Variable(_)) || is_other_instance(it))
    }

    fn clause(
        &mut self,
        handler: &Handler,
        clause: &HandlerClause,
        own: Register,
        held: &Ty,
        ty: &Ty,
    ) -> ClauseCode {
        let context = ClauseContext {
            style: self.style(clause),
            own,
            update: clause.update.map(|update| (update, held.clone())),
            ty: ty.clone(),
        };
        let style = context.style;
        let outer = self.scope.clause.replace(context);
        let site = self.node(clause.body).site;
        let entry = self.window(own + CLAUSE_ARGS + clause.params.len() as u32, |compiler| {
            if style == ClauseStyle::InPlace {
                compiler.scope.owner = Owner::InPlaceClause;
            }
            let params = clause.params.iter().map(|(local, passed)| (*local, compiler.ty(passed)));
            let mut locals: Vec<_> = params.zip(own + CLAUSE_ARGS..).collect();
            locals.extend(
                handler.state.iter().map(|it| ((it.local, held.clone()), own + CLAUSE_STATE)),
            );
            for ((local, passed), value) in locals {
                compiler.enter(value, &passed, &compiler.local_ty(local), site);
                compiler.scope.variables.insert(Variable::Local(local), value);
            }
            compiler.expr_to(clause.body, Sink::Clause);
        });
        self.scope.clause = outer;
        ClauseCode { operation: clause.operation, entry, style }
    }

    fn style(&self, clause: &HandlerClause) -> ClauseStyle {
        let (mut tails, mut rest) = (vec![clause.body], Vec::new());
        let mut style = ClauseStyle::Abandoning;
        while let Some(id) = tails.pop() {
            let kind = &self.node(id).kind;
            let ends = match kind {
                ExprKind::If { then, otherwise, .. } => vec![*then, *otherwise],
                ExprKind::Match { arms, .. } => arms.iter().map(|arm| arm.body).collect(),
                ExprKind::Block { value, .. } => vec![*value],
                ExprKind::Resume { .. } => {
                    style = ClauseStyle::InPlace;
                    Vec::new()
                }
                _ => Vec::new(),
            };
            // The ends come last among the children.
            let children = children(kind);
            rest.extend(&children[..children.len() - ends.len()]);
            tails.extend(ends);
        }
        while let Some(id) = rest.pop() {
            match &self.node(id).kind {
                ExprKind::Resume { .. } => return ClauseStyle::Capturing,
                kind => rest.extend(children(kind)),
            }
        }
        style
    }

    /// Gives the register that holds the value, with the new state, if any, in the next one.
    fn resumption(&mut self, value: ExprId, expected: &Ty) -> (Register, bool) {
        let args = self.allocate(1);
        self.expr_entering(value, &self.ty(expected), args);
        // With the clause set aside, a `resume` in the update is refused and cannot recur.
        let clause = self.scope.clause.take();
        let update = clause.as_ref().and_then(|clause| clause.update.as_ref());
        if let Some((update, held)) = update {
            let to = self.allocate(1);
            self.expr_entering(*update, held, to);
        }
        let updated = update.is_some();
        self.scope.clause = clause;
        (args, updated)
    }

    /// Resumes a captured continuation, and keeps what the handled body then gives.
    pub(super) fn resume(&mut self, value: ExprId, expected: &Ty) {
        let Some(ClauseContext { own, .. }) = self.scope.clause else {
            return self.refuse(Unsupported::IllTyped);
        };
        let (args, updated) = self.resumption(value, expected);
        let (to, continuation) = (own + CLAUSE_OUTCOME, own + CLAUSE_CONTINUATION);
        self.emit(Op::Resume { to, continuation, args, updated });
    }

    /// `id` is the last thing that the clause does.
    pub(super) fn end_clause(&mut self, id: ExprId) {
        let Some(ClauseContext { style, own, ty, .. }) = self.scope.clause.clone() else { return };
        let expr = self.node(id);
        let outcome = own + CLAUSE_OUTCOME;
        if let ExprKind::Resume { value, expected } = &expr.kind {
            if style == ClauseStyle::Capturing {
                self.resume(*value, expected);
                self.emit(Op::Return { from: outcome });
                return;
            }
            let (from, updated) = self.resumption(*value, expected);
            if updated {
                self.emit(Op::SetState { from: from + 1 });
            }
            self.emit(Op::ResumeInPlace { from });
            return;
        }

        // The checker gives `resume` the type `Unit`, and so cannot relate a clause that uses it
        // to the handler. One that ends in a unit gives what its last `resume` gave.
        let from = self.operand(id);
        let given = self.ty(&expr.ty);
        let is_unit = |ty: &Ty| *ty.unrefined() == Ty::Unit;
        let is_statement = is_unit(&given) && !is_unit(&ty);
        match style {
            ClauseStyle::Capturing if is_statement => {
                self.refuse_if_unit(outcome, Unsupported::NoClauseValue);
                self.emit(Op::Return { from: outcome });
            }
            _ if is_statement => self.refuse(Unsupported::NoClauseValue),
            ClauseStyle::InPlace => _ = self.emit(Op::Abandon { from }),
            ClauseStyle::Abandoning | ClauseStyle::Capturing => _ = self.emit(Op::Return { from }),
        }
    }
}

/// The subexpressions in which a `resume` would belong to the same clause, in order.
fn children(kind: &ExprKind) -> Vec<ExprId> {
    match kind {
        ExprKind::Literal(_) | ExprKind::Hole | ExprKind::Local(_) | ExprKind::Closure(_) => {
            Vec::new()
        }
        ExprKind::Old(_) | ExprKind::New(_) => Vec::new(),
        ExprKind::Interpolate(all) | ExprKind::Array(all) | ExprKind::Tuple(all) => all.clone(),
        ExprKind::Construct { fields, .. } => fields.clone(),
        ExprKind::Not(only) | ExprKind::Negate(only) => vec![*only],
        ExprKind::Assert(only) | ExprKind::Assume(only) => vec![*only],
        ExprKind::Resume { value, .. } => vec![*value],
        ExprKind::Arithmetic { left, right, .. }
        | ExprKind::Compare { left, right, .. }
        | ExprKind::Logic { left, right, .. } => vec![*left, *right],
        ExprKind::Index { array, index } => vec![*array, *index],
        ExprKind::Quantify { bound, body, .. } => vec![*bound, *body],
        ExprKind::Call { args, .. } => args.iter().map(|(arg, _)| *arg).collect(),
        ExprKind::Apply { function, args } => [function].into_iter().chain(args).copied().collect(),
        ExprKind::If { condition, then, otherwise } => vec![*condition, *then, *otherwise],
        ExprKind::Match { scrutinee, arms } => {
            [*scrutinee].into_iter().chain(arms.iter().map(|arm| arm.body)).collect()
        }
        ExprKind::Block { statements, value } => {
            let values = statements.iter().map(|statement| match *statement {
                Statement::Let { value, .. } | Statement::Discard(value) => value,
            });
            values.chain([*value]).collect()
        }
        ExprKind::Handle(handler) => {
            handler.state.iter().map(|state| state.initial).chain([handler.body]).collect()
        }
    }
}
