//! Checks a value where it enters a declared type, at any depth.

use std::sync::Arc;

use vera_hir::Site;
use vera_types::core::{ArithmeticOp, CompareOp, ExprId};
use vera_types::{Builtin, Ty, data_def, invariant};

use super::types::{implies, needs_guard};
use super::{Compiler, Jumps};
use crate::program::{Op, Operand, Register, Routine, Scrutiny};
use crate::{Check, Value};

impl Compiler<'_> {
    /// Evaluates an expression into `to`, where it enters `ty`.
    pub(super) fn expr_entering(&mut self, id: ExprId, ty: &Ty, to: Register) {
        self.expr(id, to);
        self.enter_from(id, to, ty, self.node(id).site);
    }

    /// `value` holds the value of `source`.
    pub(super) fn enter_from(&mut self, source: ExprId, value: Register, ty: &Ty, site: Site) {
        if needs_guard(self.db, ty, Scrutiny::Refinements) {
            self.enter(value, &self.sure_type(source), ty, site);
        } else {
            self.audit(value, ty, site);
        }
    }

    pub(super) fn enter(&mut self, value: Register, from: &Ty, ty: &Ty, site: Site) {
        self.audit(value, ty, site);
        if implies(self.db, from, ty) {
            return;
        }
        if *ty == Ty::Nat {
            return self.emit_at(site, Op::RequireNatural { from: value });
        }
        self.at(site, |compiler| {
            let failure = |compiler: &mut Self, check| {
                let ty = compiler.program.types.intern(ty.clone());
                compiler.emit(Op::FailBinding { check, from: value, ty });
            };
            let whole = Routine::Guard(ty.clone(), Scrutiny::Refinements);
            let passes = compiler.jump_on_verdict(whole, value, true);
            // Which of the two checks failed matters only now.
            let naturals = Routine::Guard(ty.clone(), Scrutiny::Naturals);
            let is_refinement = compiler.jump_on_verdict(naturals, value, true);
            failure(compiler, Check::NatBind);
            compiler.land([is_refinement]);
            failure(compiler, Check::RefineBind);
            compiler.land([passes]);
        });
    }

    /// Calls a routine that judges `value`, and jumps if its answer is `is`.
    pub(super) fn jump_on_verdict(&mut self, routine: Routine, value: Register, is: bool) -> u32 {
        self.scoped(|compiler| {
            let (args, routine) = (compiler.allocate(1), compiler.program.routine(routine));
            compiler.emit(Op::Copy { to: args, from: value });
            compiler.emit(Op::Call { to: Some(args), routine, args, count: 1 });
            compiler.jump_if(args, is)
        })
    }

    /// The body of a [`Routine::Guard`].
    pub(super) fn guard(&mut self, ty: &Ty, scrutiny: Scrutiny) {
        let value = self.allocate(1);
        let mut failures = Jumps::new();
        match ty {
            Ty::Data(data, args) => self.test_data(value, *data, args, scrutiny, &mut failures),
            _ => self.test(value, ty, scrutiny, &mut failures),
        }
        self.answer(true);
        self.land(failures);
        self.answer(false);
    }

    fn answer(&mut self, verdict: bool) {
        self.constant(0, Value::Bool(verdict));
        self.emit(Op::Return { from: 0 });
    }

    fn test(&mut self, value: Register, ty: &Ty, scrutiny: Scrutiny, failures: &mut Jumps) {
        if !needs_guard(self.db, ty, scrutiny) {
            return;
        }
        let top = self.scope.top;
        let mut test_listed = |compiler: &mut Self, builtin, ty: &Ty| {
            if needs_guard(compiler.db, ty, scrutiny) {
                let to = compiler.allocate(1);
                compiler.emit(Op::Builtin { builtin, to, args: value, count: 1 });
                compiler.test_elements(to, ty, scrutiny, failures);
            }
        };
        match ty {
            Ty::Set(element) => test_listed(self, Builtin::SetToArray, element),
            Ty::Map(key, held) => {
                test_listed(self, Builtin::MapKeys, key);
                test_listed(self, Builtin::MapValues, held);
            }
            Ty::Nat => {
                let (op, right) = (CompareOp::Less, Operand::Int(0));
                failures.push(self.emit(Op::JumpIfInts { op, left: value, right, target: 0 }));
            }
            Ty::Refined(refined) => {
                self.test(value, &refined.base, scrutiny, failures);
                let predicate = Routine::Refinement(refined.predicate, refined.args.clone());
                failures.push(self.jump_on_verdict(predicate, value, false));
            }
            Ty::Array(element) => self.test_elements(value, element, scrutiny, failures),
            Ty::Tuple(parts) => {
                for (index, part) in (0..).zip(parts.iter()) {
                    self.test_field(value, index, part, scrutiny, failures);
                }
            }
            Ty::Data(..) => {
                let guard = Routine::Guard(ty.clone(), scrutiny);
                failures.push(self.jump_on_verdict(guard, value, false));
            }
            Ty::Fn(function) => {
                let to = self.allocate(1);
                self.emit(Op::Results { to, function: value });
                self.test_elements(to, &function.result, scrutiny, failures);
            }
            Ty::Int | Ty::Byte | Ty::Bool | Ty::Float | Ty::String | Ty::Unit | Ty::Never => {}
            Ty::Decimal | Ty::Param(..) | Ty::Unknown => {}
        }
        self.scope.top = top;
    }

    fn test_field(
        &mut self,
        record: Register,
        index: u32,
        ty: &Ty,
        scrutiny: Scrutiny,
        failures: &mut Jumps,
    ) {
        self.scoped(|compiler| {
            let to = compiler.allocate(1);
            compiler.emit(Op::Field { to, record, index });
            compiler.test(to, ty, scrutiny, failures);
        });
    }

    fn test_elements(
        &mut self,
        array: Register,
        ty: &Ty,
        scrutiny: Scrutiny,
        failures: &mut Jumps,
    ) {
        let (length, element) = (self.allocate(1), self.allocate(1));
        self.emit(Op::Builtin { builtin: Builtin::ArrayLength, to: length, args: array, count: 1 });
        self.count_up_to(length, |compiler, index| {
            compiler.emit(Op::Index { to: element, array, index });
            compiler.test(element, ty, scrutiny, failures);
        });
    }

    fn test_data(
        &mut self,
        value: Register,
        data: vera_hir::DataId,
        args: &Arc<[Ty]>,
        scrutiny: Scrutiny,
        failures: &mut Jumps,
    ) {
        let is_input = scrutiny == Scrutiny::Construction;
        let has_invariant = is_input && invariant(self.db, data).is_some();
        let mut done = Jumps::new();
        for (constructor, declared) in (0..).zip(&data_def(self.db, data).constructors) {
            let other = self.emit(Op::JumpUnlessTag { record: value, constructor, target: 0 });
            for (index, field) in (0..).zip(&declared.fields) {
                if !is_input && !field.is_generic() {
                    continue;
                }
                let (ty, is_last) =
                    (field.substitute(args), index + 1 == declared.fields.len() as u32);
                // The tail of a list takes no stack.
                if is_last && !has_invariant && matches!(ty, Ty::Data(..)) {
                    let routine = self.program.routine(Routine::Guard(ty, scrutiny));
                    self.emit(Op::Field { to: value, record: value, index });
                    self.emit(Op::Call { to: None, routine, args: value, count: 1 });
                } else {
                    self.test_field(value, index, &ty, scrutiny, failures);
                }
            }
            done.push(self.jump());
            self.land([other]);
        }
        self.land(done);
        if has_invariant {
            failures.push(self.jump_on_verdict(
                Routine::Invariant(data, args.clone()),
                value,
                false,
            ));
        }
    }

    /// A loop over the numbers from 0 that are below the one in `bound`.
    pub(super) fn count_up_to(&mut self, bound: Register, body: impl FnOnce(&mut Self, Register)) {
        let index = self.allocate(1);
        self.constant(index, Value::Int(0));
        let (op, right) = (CompareOp::GreaterOrEqual, Operand::Register(bound));
        let start = self.emit(Op::JumpIfInts { op, left: index, right, target: 0 });
        body(self, index);
        let (op, right) = (ArithmeticOp::Add, Operand::Int(1));
        self.emit(Op::IntArithmetic { op, to: index, left: index, right });
        self.emit(Op::Repeat { target: start });
        self.land([start]);
    }
}
