//! Calls of functions, closures, built-ins and operations.

use std::sync::Arc;

use vera_hir::FunctionId;
use vera_types::core::{Callee, Expr, ExprId, ExprKind, HandledOperation};
use vera_types::{Builtin, BuiltinOperation, Effect, FnTy, Ty, contract, share_a_cycle};

use super::functions::nontrivial;
use super::types::{are_too_large, function_type, implies, may_hold_itself, needs_guard};
use super::{Compiler, Destination, Jumps, Variable};

use crate::native::Kind;
use crate::program::{GuardLevel, Op, OperationCall, Register, Routine, TraceKind, add};
use crate::{CheckId, Unsupported, Value};

impl Compiler<'_> {
    /// Without `to` it is a tail call, which only a call of a declared function can be.
    pub(super) fn call(
        &mut self,
        id: ExprId,
        callee: &Callee,
        written: &[(ExprId, Ty)],
        to: Option<Register>,
    ) {
        debug_assert!(to.is_some() || matches!(callee, Callee::Function { .. }));
        if let (Callee::Builtin(Builtin::Async), [(request, _)], Some(to)) = (callee, written, to)
            && self.start_request(*request, to)
        {
            return;
        }
        let (ids, types): (Vec<_>, Vec<_>) =
            written.iter().map(|(arg, ty)| (*arg, self.ty(ty))).unzip();
        let (args, count) = self.arguments(&ids, &types);
        let result_register = to;
        let to = to.unwrap_or(args);
        match callee {
            Callee::Function { function, type_args } => {
                self.fit_arguments(*function, written, args);
                self.call_function(id, *function, type_args, args, result_register);
            }
            Callee::UserOperation { effect, operation } => {
                self.perform(HandledOperation::User(*operation), effect, args, to);
            }
            Callee::Operation { operation, effect } => {
                self.perform(HandledOperation::Builtin(*operation), effect, args, to);
            }
            Callee::AbilityOperation { .. } => return self.emit_unsupported(Unsupported::Ability),
            &Callee::Builtin(builtin) => {
                return match types.last() {
                    Some(Ty::Fn(function)) if builtin.is_higher_order() => {
                        self.iterate(id, builtin, function, args, to);
                    }
                    _ => {
                        if matches!(builtin, Builtin::ArrayAppend | Builtin::ArrayConcat)
                            && may_hold_itself(self.db, &self.ty(&self.expr_node(id).ty))
                        {
                            self.emit(Op::Unshare { array: args, added: args + 1 });
                        }
                        self.emit(Op::Builtin { builtin, to, args, count });
                        self.expect(&self.expr_node(id).ty);
                    }
                };
            }
            Callee::Compare => {
                self.emit(Op::ThreeWay { to, args });
                return;
            }
            Callee::Hash => {
                self.emit(Op::Hash { to, from: args });
                return;
            }
            Callee::Show => {
                self.emit(Op::Show { to, from: args });
                return;
            }
        }
        self.expect(&self.expr_node(id).ty);
        self.trace(self.expr_node(id).site, TraceKind::Called, to);
    }

    /// Compiles `async(request)` and says so, if `request` is an operation of `Http`.
    fn start_request(&mut self, request: ExprId, to: Register) -> bool {
        use BuiltinOperation::{HttpGet, HttpPost};
        let Expr { kind: ExprKind::Call { callee, args }, site, .. } = self.expr_node(request)
        else {
            return false;
        };
        let Callee::Operation { operation: operation @ (HttpGet | HttpPost), effect } = callee
        else {
            return false;
        };
        let (ids, types): (Vec<_>, Vec<_>) = args.iter().cloned().unzip();
        let (args, count) = self.arguments(&ids, &types);
        let operation = self.operation(HandledOperation::Builtin(*operation), effect);
        let started = self.at(*site, |compiler| {
            let started = compiler.emit(Op::StartRequest { to, operation, args, count, target: 0 });
            compiler.emit(Op::Perform { to: args, operation, args, count });
            started
        });
        self.emit(Op::Builtin { builtin: Builtin::Async, to, args, count: 1 });
        self.patch_jumps([started]);
        true
    }

    fn call_function(
        &mut self,
        id: ExprId,
        function: FunctionId,
        type_args: &[Ty],
        args: Register,
        to: Option<Register>,
    ) {
        let type_args: Arc<[Ty]> = type_args.iter().map(|ty| self.ty(ty)).collect();
        if are_too_large(&type_args) {
            return self.emit_unsupported(Unsupported::TypeTooLarge);
        }
        if self.takes_history(function) {
            let history = self.allocate(1);
            if self.body_of.is_some_and(|caller| share_a_cycle(self.db, caller, function)) {
                self.load(history, Variable::History);
            } else {
                self.constant(history, Value::Unit);
            }
        }
        let mut requires =
            contract(self.db, function).iter().flat_map(|it| nontrivial(it, &it.requires));
        let checks_precondition = requires.next().is_some()
            && !self.is_removed(CheckId::Precondition(self.expr_node(id).site));
        let routine = Routine::Function { function, type_args, traced: false, checks_precondition };
        let routine = self.program.routine(routine);
        self.emit(Op::Call { to, routine, args, count: self.scope.top - args });
    }

    fn perform(
        &mut self,
        operation: HandledOperation,
        effect: &Effect,
        args: Register,
        to: Register,
    ) {
        let operation = self.operation(operation, effect);
        self.emit(Op::Perform { to, operation, args, count: self.scope.top - args });
    }

    fn operation(&mut self, operation: HandledOperation, effect: &Effect) -> u32 {
        let effect = self.effect(effect);
        let lexical = self.scope.handled.contains(&effect);
        add(&mut self.program.operations, OperationCall { operation, effect, lexical })
    }

    pub(super) fn effect(&mut self, effect: &Effect) -> u32 {
        self.program.effect(self.db, effect.substitute(&self.type_args))
    }

    /// `apply_fn`, for a register or as a tail.
    pub(super) fn apply(
        &mut self,
        id: ExprId,
        function: ExprId,
        args: &[ExprId],
        destination: Destination<'_>,
    ) {
        let static_ty = self.ty(&self.expr_node(function).ty);
        let callee = self.operand(function);
        let Ty::Fn(static_ty) = static_ty.unrefined() else {
            return self.emit_unsupported(Unsupported::IllTyped);
        };
        let (args, count) = self.arguments(args, &static_ty.params);
        self.allocate(1);
        match destination {
            Destination::Register(to) => {
                self.apply_checked(id, callee, static_ty, args, to);
                self.trace(self.expr_node(id).site, TraceKind::Called, to);
            }
            Destination::Return(result, site) => {
                let ty = self.intern_fn_type(static_ty);
                let tail_call = Op::Apply { to: None, function: callee, ty, args, count };
                let may_be_tail = implies(self.db, &static_ty.result, result);
                if may_be_tail && !needs_guard(self.db, &static_ty.result, GuardLevel::Refinements)
                {
                    self.emit(tail_call);
                    return;
                }
                let typed = Op::JumpIfTyped { function: callee, ty, target: 0 };
                let mut already_checked = Jumps::new();
                if may_be_tail {
                    already_checked.push(self.emit(typed));
                }
                self.apply_checked(id, callee, static_ty, args, args);
                self.check_type(args, &static_ty.result, result, site);
                self.emit(Op::Return { from: args });
                self.patch_jumps(already_checked);
                self.emit(tail_call);
            }
            Destination::Clause => self.emit_unsupported(Unsupported::IllTyped),
        }
    }

    fn intern_fn_type(&mut self, static_ty: &FnTy) -> u32 {
        self.program.types.intern(function_type(static_ty.params.clone(), static_ty.result.clone()))
    }

    /// The result enters the result type that the function is known by.
    pub(super) fn apply_checked(
        &mut self,
        id: ExprId,
        function: Register,
        static_ty: &FnTy,
        args: Register,
        to: Register,
    ) {
        let ty = self.intern_fn_type(static_ty);
        let count = static_ty.params.len() as u32;
        self.emit(Op::Apply { to: Some(to), function, ty, args, count });
        self.program.results.insert(self.here() - 1, Kind::of(&static_ty.result));
        if needs_guard(self.db, &static_ty.result, GuardLevel::Refinements) {
            let already_checked = self.emit(Op::JumpIfTyped { function, ty, target: 0 });
            self.check_type(to, &Ty::Unknown, &static_ty.result, self.expr_node(id).site);
            self.patch_jumps([already_checked]);
        }
    }
}
