//! Checks a value where it enters a declared type, at any depth.

use std::sync::Arc;

use vera_hir::Site;
use vera_types::core::{ArithmeticOp, CompareOp, ExprId};
use vera_types::{Builtin, Ty, data_def, invariant};

use super::types::{implies, needs_guard};
use super::{Compiler, Jumps};
use crate::native::Kind;
use crate::program::{GuardLevel, Op, Operand, Register, Routine};
use crate::{Check, CheckId, Value};

impl Compiler<'_> {
    /// Evaluates an expression into `to`, where it enters `ty`.
    pub(super) fn checked_expr(&mut self, id: ExprId, ty: &Ty, to: Register) {
        self.expr(id, to);
        self.check_expr_type(id, to, ty, self.expr_node(id).site);
    }

    /// Checks that the value of `source`, which is in `value`, has the type `ty`.
    pub(super) fn check_expr_type(&mut self, source: ExprId, value: Register, ty: &Ty, site: Site) {
        if needs_guard(self.db, ty, GuardLevel::Refinements)
            && !self.is_removed(CheckId::Type(site))
        {
            self.check_type(value, &self.guaranteed_type(source), ty, site);
        } else {
            self.audit(value, ty, site);
        }
    }

    /// Checks that `value`, which is sure to have the type `from`, also has `ty`.
    pub(super) fn check_type(&mut self, value: Register, from: &Ty, ty: &Ty, site: Site) {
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
            let whole = Routine::Guard(ty.clone(), GuardLevel::Refinements);
            let passes = compiler.jump_on_predicate(whole, value, true);
            // Which of the two checks failed matters only now.
            let naturals = Routine::Guard(ty.clone(), GuardLevel::Naturals);
            let is_refinement = compiler.jump_on_predicate(naturals, value, true);
            failure(compiler, Check::NatBind);
            compiler.patch_jumps([is_refinement]);
            failure(compiler, Check::RefineBind);
            compiler.patch_jumps([passes]);
        });
    }

    /// Calls a routine that tests `value`, and jumps if its result is `is`.
    pub(super) fn jump_on_predicate(&mut self, routine: Routine, value: Register, is: bool) -> u32 {
        self.scoped(|compiler| {
            let (args, routine) = (compiler.allocate(1), compiler.program.routine(routine));
            compiler.emit(Op::Copy { to: args, from: value });
            compiler.emit(Op::Call { to: Some(args), routine, args, count: 1 });
            compiler.jump_if(args, is)
        })
    }

    /// The body of a [`Routine::Guard`].
    pub(super) fn guard(&mut self, ty: &Ty, level: GuardLevel) {
        self.declare_parameters(vec![Kind::of(ty)]);
        let value = self.allocate(1);
        let mut failures = Jumps::new();
        match ty {
            Ty::Data(data, args) => self.test_data(value, *data, args, level, &mut failures),
            _ => self.test(value, ty, level, &mut failures),
        }
        self.return_bool(true);
        self.patch_jumps(failures);
        self.return_bool(false);
    }

    fn return_bool(&mut self, result: bool) {
        self.constant(0, Value::Bool(result));
        self.emit(Op::Return { from: 0 });
    }

    fn test(&mut self, value: Register, ty: &Ty, level: GuardLevel, failures: &mut Jumps) {
        if !needs_guard(self.db, ty, level) {
            return;
        }
        let top = self.scope.top;
        let mut test_listed = |compiler: &mut Self, builtin, ty: &Ty| {
            if needs_guard(compiler.db, ty, level) {
                let to = compiler.allocate(1);
                compiler.emit(Op::Builtin { builtin, to, args: value, count: 1 });
                compiler.test_elements(to, ty, level, failures);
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
                self.test(value, &refined.base, level, failures);
                let predicate = Routine::Refinement(refined.predicate, refined.args.clone());
                failures.push(self.jump_on_predicate(predicate, value, false));
            }
            Ty::Array(element) => self.test_elements(value, element, level, failures),
            Ty::Tuple(parts) => {
                for (index, part) in (0..).zip(parts.iter()) {
                    self.test_field(value, index, part, level, failures);
                }
            }
            Ty::Data(..) => {
                let guard = Routine::Guard(ty.clone(), level);
                failures.push(self.jump_on_predicate(guard, value, false));
            }
            Ty::Fn(function) => {
                let to = self.allocate(1);
                self.emit(Op::Results { to, function: value });
                self.test_elements(to, &function.result, level, failures);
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
        level: GuardLevel,
        failures: &mut Jumps,
    ) {
        self.scoped(|compiler| {
            let to = compiler.allocate(1);
            compiler.emit(Op::Field { to, record, index });
            compiler.test(to, ty, level, failures);
        });
    }

    fn test_elements(&mut self, array: Register, ty: &Ty, level: GuardLevel, failures: &mut Jumps) {
        let (length, element) = (self.allocate(1), self.allocate(1));
        self.emit(Op::Builtin { builtin: Builtin::ArrayLength, to: length, args: array, count: 1 });
        self.count_up_to(length, |compiler, index| {
            compiler.emit(Op::Index { to: element, array, index });
            compiler.test(element, ty, level, failures);
        });
    }

    fn test_data(
        &mut self,
        value: Register,
        data: vera_hir::DataId,
        args: &Arc<[Ty]>,
        level: GuardLevel,
        failures: &mut Jumps,
    ) {
        let is_input = level == GuardLevel::Construction;
        let has_invariant = is_input && invariant(self.db, data).is_some();
        let mut done = Jumps::new();
        for (constructor, declared) in (0..).zip(&data_def(self.db, data).constructors) {
            let other = self.emit(Op::JumpUnlessTag { record: value, constructor, target: 0 });
            let fields = declared.fields.iter().zip(declared.field_types(args));
            for (index, (written, ty)) in (0..).zip(fields) {
                // The constructor has checked each field that names no type parameter.
                if !is_input && !written.is_generic() {
                    continue;
                }
                let is_last = index + 1 == declared.fields.len() as u32;
                // The tail of a list takes no stack.
                if is_last && !has_invariant && matches!(ty, Ty::Data(..)) {
                    let routine = self.program.routine(Routine::Guard(ty, level));
                    self.emit(Op::Field { to: value, record: value, index });
                    self.emit(Op::Call { to: None, routine, args: value, count: 1 });
                } else {
                    self.test_field(value, index, &ty, level, failures);
                }
            }
            done.push(self.jump());
            self.patch_jumps([other]);
        }
        self.patch_jumps(done);
        if has_invariant {
            failures.push(self.jump_on_predicate(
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
        self.patch_jumps([start]);
    }
}
