//! `handle` and `resume`.

use vera_types::core::{ExprId, ExprKind, Handler, HandlerClause};
use vera_types::{Effect, Ty, interchangeable, signature};

use super::{Compiler, Destination, Variable};
use crate::program::{
    CLAUSE_ARGS, CLAUSE_CONTINUATION, CLAUSE_RESUME_RESULT, CLAUSE_STATE, ClauseCode, ClauseStyle,
    HandlerCode, Op, Register, WindowOwner, add,
};
use crate::{Unsupported, Value};

/// The clause that is being compiled.
#[derive(Clone)]
pub(super) struct ClauseContext {
    style: ClauseStyle,
    /// Its first register after those that it shares.
    first_own: Register,
    /// `with`, and the type that its value enters.
    update: Option<(ExprId, Ty)>,
    /// The type of the `handle` expression.
    ty: Ty,
}

impl Compiler<'_> {
    pub(super) fn handle(&mut self, handler: &Handler, ty: &Ty, to: Register) {
        let effect = self.effect(&handler.effect);
        let cell =
            if let Effect::State(cell) = &handler.effect { Some(self.ty(cell)) } else { None };
        let state_ty =
            cell.clone().or_else(|| handler.state.as_ref().map(|it| self.local_ty(it.local)));
        let state_ty = state_ty.unwrap_or(Ty::Unknown);
        if let Some(cause) = self.unsupported_instance(handler, &state_ty) {
            return self.emit_unsupported(cause);
        }

        let shared = self.allocate(1);
        let zero = cell.as_ref().and_then(|cell| Value::zero(self.db, cell));
        let has_state = handler.state.is_some() || zero.is_some();
        if let Some(state) = &handler.state {
            self.checked_expr(state.initial, &state_ty, shared);
        } else if let Some(zero) = zero {
            self.constant(shared, zero);
            self.check_type(shared, &Ty::Unknown, &state_ty, self.expr_node(handler.body).site);
        }

        let skip = self.jump();
        let clauses = handler
            .clauses
            .iter()
            .map(|it| self.clause(handler, it, shared, &state_ty, ty))
            .collect();
        self.scope.handled.push(effect);
        let body = self.window(shared, |compiler| {
            let from = compiler.operand(handler.body);
            compiler.emit(Op::Leave { from });
        });
        self.scope.handled.pop();
        self.patch_jumps([skip]);

        let code = HandlerCode { effect, shared, has_state, body, clauses };
        let handler = add(&mut self.program.handlers, code);
        self.emit(Op::Handle { to, handler });
    }

    /// What the checker could not rule out for every type argument of a generic handler.
    fn unsupported_instance(&self, handler: &Handler, state_ty: &Ty) -> Option<Unsupported> {
        let declared = handler.state.as_ref().map(|state| self.local_ty(state.local));
        if declared.is_some_and(|declared| !interchangeable(self.db, &declared, state_ty)) {
            return Some(Unsupported::StateDiffersFromCell);
        }
        // A row variable has no value at run time, so two effects that differ only in what it
        // stands for look alike. The handler must not take an operation that is meant to pass it.
        let mut arguments = handler.effect.args().iter().map(|argument| self.ty(argument));
        let has_row_variable = arguments.any(|argument| argument.row_variable().is_some());
        let is_ambiguous = has_row_variable && self.allows_other_instance(handler);
        if is_ambiguous { Some(Unsupported::StoredRowVariable) } else { None }
    }

    /// Whether the code around `handler` allows an operation of another instance of its effect.
    fn allows_other_instance(&self, handler: &Handler) -> bool {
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
        first_own: Register,
        state_ty: &Ty,
        ty: &Ty,
    ) -> ClauseCode {
        let context = ClauseContext {
            style: self.style(clause),
            first_own,
            update: clause.update.map(|update| (update, state_ty.clone())),
            ty: ty.clone(),
        };
        let style = context.style;
        let outer = self.scope.clause.replace(context);
        let site = self.expr_node(clause.body).site;
        let entry = self.window(first_own + CLAUSE_ARGS + clause.params.len() as u32, |compiler| {
            if style == ClauseStyle::InPlace {
                compiler.scope.owner = WindowOwner::InPlaceClause;
            }
            let params = clause.params.iter().map(|(local, passed)| (*local, compiler.ty(passed)));
            let mut locals: Vec<_> = params.zip(first_own + CLAUSE_ARGS..).collect();
            if let Some(state) = &handler.state {
                locals.push(((state.local, state_ty.clone()), first_own + CLAUSE_STATE));
            }
            for ((local, passed), value) in locals {
                compiler.check_type(value, &passed, &compiler.local_ty(local), site);
                compiler.scope.variables.insert(Variable::Local(local), value);
            }
            compiler.expr_to(clause.body, Destination::Clause);
        });
        self.scope.clause = outer;
        ClauseCode { operation: clause.operation, entry, style }
    }

    /// Finds where the clause resumes: nowhere, only in tail position, or elsewhere too.
    fn style(&self, clause: &HandlerClause) -> ClauseStyle {
        let (mut tails, mut rest) = (vec![clause.body], Vec::new());
        let mut style = ClauseStyle::Abandoning;
        while let Some(id) = tails.pop() {
            let kind = &self.expr_node(id).kind;
            let tail_children = match kind {
                ExprKind::If { then, otherwise, .. } => vec![*then, *otherwise],
                ExprKind::Match { arms, .. } => arms.iter().map(|arm| arm.body).collect(),
                ExprKind::Block { value, .. } => vec![*value],
                ExprKind::Resume { .. } => {
                    style = ClauseStyle::InPlace;
                    Vec::new()
                }
                _ => Vec::new(),
            };
            // The children in tail position come last.
            let children = children_in_clause(kind);
            rest.extend(&children[..children.len() - tail_children.len()]);
            tails.extend(tail_children);
        }
        while let Some(id) = rest.pop() {
            match &self.expr_node(id).kind {
                ExprKind::Resume { .. } => return ClauseStyle::Capturing,
                kind => rest.extend(children_in_clause(kind)),
            }
        }
        style
    }

    /// Gives the register that holds the value, with the new state, if any, in the next one.
    fn resumption(&mut self, value: ExprId, expected: &Ty) -> (Register, bool) {
        let args = self.allocate(1);
        self.checked_expr(value, &self.ty(expected), args);
        // With the clause set aside, a `resume` in the update is refused and cannot recur.
        let clause = self.scope.clause.take();
        let update = clause.as_ref().and_then(|clause| clause.update.as_ref());
        if let Some((update, state_ty)) = update {
            let to = self.allocate(1);
            self.checked_expr(*update, state_ty, to);
        }
        let updated = update.is_some();
        self.scope.clause = clause;
        (args, updated)
    }

    /// Resumes a captured continuation, and keeps what the handled body then gives.
    pub(super) fn resume(&mut self, value: ExprId, expected: &Ty) {
        let Some(ClauseContext { first_own, .. }) = self.scope.clause else {
            return self.emit_unsupported(Unsupported::IllTyped);
        };
        let (args, updated) = self.resumption(value, expected);
        let (to, continuation) =
            (first_own + CLAUSE_RESUME_RESULT, first_own + CLAUSE_CONTINUATION);
        self.emit(Op::Resume { to, continuation, args, updated });
    }

    /// `id` is the last thing that the clause does.
    pub(super) fn end_clause(&mut self, id: ExprId) {
        let Some(ClauseContext { style, first_own, ty, .. }) = self.scope.clause.clone() else {
            unreachable!("only a clause has the destination `Clause`")
        };
        let expr = self.expr_node(id);
        let resume_result = first_own + CLAUSE_RESUME_RESULT;
        if let ExprKind::Resume { value, expected } = &expr.kind {
            if style == ClauseStyle::Capturing {
                self.resume(*value, expected);
                self.emit(Op::Return { from: resume_result });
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
                self.emit_unsupported_if_unit(resume_result, Unsupported::NoClauseValue);
                self.emit(Op::Return { from: resume_result });
            }
            _ if is_statement => self.emit_unsupported(Unsupported::NoClauseValue),
            ClauseStyle::InPlace => _ = self.emit(Op::Abandon { from }),
            ClauseStyle::Abandoning | ClauseStyle::Capturing => _ = self.emit(Op::Return { from }),
        }
    }
}

/// The children in which a `resume` would belong to the enclosing clause. One in a closure is
/// refused, and the clauses of an inner handler have their own.
fn children_in_clause(kind: &ExprKind) -> Vec<ExprId> {
    match kind {
        ExprKind::Closure(_) => Vec::new(),
        ExprKind::Handle(handler) => {
            let initial_state = handler.state.iter().map(|state| state.initial);
            initial_state.chain([handler.body]).collect()
        }
        _ => kind.children(),
    }
}
