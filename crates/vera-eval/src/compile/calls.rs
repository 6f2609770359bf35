//! Calls of functions, closures, built-ins and operations.

use std::sync::Arc;

use vera_hir::FunctionId;
use vera_types::core::{Callee, ExprId, HandledOperation};
use vera_types::{Builtin, Effect, FnTy, Ty, share_a_cycle};

use super::types::{are_too_large, function_type, implies, needs_guard};
use super::{Compiler, Sink, Variable};
use crate::builtins::Iteration;
use crate::program::{Op, Operation, Register, Routine, Scrutiny, Traced, add};
use crate::{Unsupported, Value};

impl Compiler<'_> {
    /// Only a call of a user's function may be without `to`, which makes it a tail call.
    pub(super) fn call(
        &mut self,
        id: ExprId,
        callee: &Callee,
        args: &[(ExprId, Ty)],
        to: Option<Register>,
    ) {
        let (ids, types): (Vec<_>, Vec<_>) =
            args.iter().map(|(arg, ty)| (*arg, self.ty(ty))).unzip();
        let (args, count) = self.arguments(&ids, &types);
        let (tail, to) = (to, to.unwrap_or(args));
        match callee {
            Callee::Function { function, type_args } => {
                self.call_function(*function, type_args, args, tail);
            }
            Callee::UserOperation { effect, operation } => {
                self.perform(HandledOperation::User(*operation), effect, args, to);
            }
            Callee::Operation { operation, effect } => {
                self.perform(HandledOperation::Builtin(*operation), effect, args, to);
            }
            Callee::AbilityOperation { .. } => return self.refuse(Unsupported::Ability),
            &Callee::Builtin(builtin) => {
                return match types.last() {
                    Some(Ty::Fn(function)) if Iteration::is_for(builtin) => {
                        self.iterate(id, builtin, function, args, to);
                    }
                    _ => _ = self.emit(Op::Builtin { builtin, to, args, count }),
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
        self.trace(self.node(id).site, Traced::Called, to);
    }

    fn call_function(
        &mut self,
        function: FunctionId,
        type_args: &[Ty],
        args: Register,
        to: Option<Register>,
    ) {
        let type_args: Arc<[Ty]> = type_args.iter().map(|ty| self.ty(ty)).collect();
        if are_too_large(&type_args) {
            return self.refuse(Unsupported::TypeTooLarge);
        }
        let history = self.allocate(1);
        if self.body_of.is_some_and(|caller| share_a_cycle(self.db, caller, function)) {
            self.load(history, Variable::History);
        } else {
            self.constant(history, Value::Unit);
        }
        let routine =
            self.program.routine(Routine::Function { function, type_args, traced: false });
        self.emit(Op::Call { to, routine, args, count: self.scope.top - args });
    }

    fn perform(
        &mut self,
        operation: HandledOperation,
        effect: &Effect,
        args: Register,
        to: Register,
    ) {
        let effect = self.effect(effect);
        let (count, lexical) = (self.scope.top - args, self.scope.handled.contains(&effect));
        let operation =
            add(&mut self.program.operations, Operation { operation, effect, count, lexical });
        self.emit(Op::Perform { to, operation, args });
    }

    pub(super) fn effect(&mut self, effect: &Effect) -> u32 {
        self.program.effect(self.db, effect.substitute(&self.type_args))
    }

    /// `apply_fn`, for a register or as a tail.
    pub(super) fn apply(&mut self, id: ExprId, function: ExprId, args: &[ExprId], sink: Sink<'_>) {
        let known = self.ty(&self.node(function).ty);
        let callee = self.operand(function);
        let Ty::Fn(known) = known.unrefined() else { return self.refuse(Unsupported::IllTyped) };
        let (args, count) = self.arguments(args, &known.params);
        let to = self.allocate(1);
        self.emit(Op::Copy { to, from: callee });
        match sink {
            Sink::Register(to) => {
                self.apply_checked(id, callee, known, args, to);
                self.trace(self.node(id).site, Traced::Called, to);
            }
            Sink::Return(result, site) => {
                let ty = self.known_as(known);
                let tail_call = Op::Apply { to: None, ty, args, count };
                let may_be_tail = implies(self.db, &known.result, result);
                if may_be_tail && !needs_guard(self.db, &known.result, Scrutiny::Refinements) {
                    self.emit(tail_call);
                    return;
                }
                let typed = Op::JumpIfTyped { function: callee, ty, target: 0 };
                let trusted = may_be_tail.then(|| self.emit(typed));
                self.apply_checked(id, callee, known, args, args);
                self.enter(args, &known.result, result, site);
                self.emit(Op::Return { from: args });
                self.land(trusted);
                self.emit(tail_call);
            }
            Sink::Clause => self.refuse(Unsupported::IllTyped),
        }
    }

    fn known_as(&mut self, known: &FnTy) -> u32 {
        self.program.types.intern(function_type(known.params.clone(), known.result.clone()))
    }

    /// The result enters the result type that the function is known by.
    fn apply_checked(
        &mut self,
        id: ExprId,
        function: Register,
        known: &FnTy,
        args: Register,
        to: Register,
    ) {
        let ty = self.known_as(known);
        self.emit(Op::Apply { to: Some(to), ty, args, count: known.params.len() as u32 });
        if needs_guard(self.db, &known.result, Scrutiny::Refinements) {
            let trusted = self.emit(Op::JumpIfTyped { function, ty, target: 0 });
            self.enter(to, &Ty::Unknown, &known.result, self.node(id).site);
            self.land([trusted]);
        }
    }

    /// A built-in whose last argument is a function. The loop is compiled, so that the function
    /// runs on the machine's stack.
    fn iterate(
        &mut self,
        id: ExprId,
        builtin: Builtin,
        known: &FnTy,
        args: Register,
        to: Register,
    ) {
        let function = self.scope.top - 1;
        self.emit(Op::Iterate { builtin, args, count: function - args });
        let passed = self.allocate(known.params.len() as u32 + 1);
        let start = self.emit(Op::Advance { args: passed, target: 0 });
        self.emit(Op::Copy { to: self.scope.top - 1, from: function });
        self.apply_checked(id, function, known, passed, passed);
        self.emit(Op::Repeat { target: start });
        self.land([start]);
        self.emit(Op::Copy { to, from: passed });
    }
}
