//! Expressions that compute a value into a register. Those that branch are in `control`.

use vera_hir::DataId;
use vera_types::core::{ArithmeticOp, Domain, Expr, ExprId, ExprKind, Literal, Width};
use vera_types::{Effect, Ty, data_def, invariant};

use super::{Compiler, Destination, Variable};
use crate::program::{Op, Operand, Register, Routine, add};
use crate::value::Tag;
use crate::{Check, CheckId, Unsupported, Value};

impl Compiler<'_> {
    /// `to` is written last, and the registers from the top up may be overwritten.
    pub(super) fn expr(&mut self, id: ExprId, to: Register) {
        let site = self.expr_node(id).site;
        if self.is_left_out(id) {
            return self.constant(to, Value::Unit);
        }
        let compute = match self.code.width(id) {
            Width::Machine => Self::compute,
            Width::Unbounded | Width::Checked | Width::Saturated => Self::compute_unbounded,
        };
        self.at(site, |compiler| compiler.scoped(|compiler| compute(compiler, id, to)));
        self.audit_expr(id, to);
    }

    /// Whether it is an assertion or a call of a lemma that is removed.
    pub(super) fn is_left_out(&self, id: ExprId) -> bool {
        let Expr { kind, site, .. } = self.expr_node(id);
        match kind {
            ExprKind::Assert(_) => self.is_removed(CheckId::Assertion(*site)),
            ExprKind::Call { .. } => self.is_removed(CheckId::LemmaCall(*site)),
            _ => false,
        }
    }

    /// A register that holds the value, which must not be written.
    pub(super) fn operand(&mut self, id: ExprId) -> Register {
        if let ExprKind::Local(local) = self.expr_node(id).kind
            && self.keeps_its_width(id)
            && let Some(&register) = self.scope.variables.get(&Variable::Local(local))
        {
            self.audit_expr(id, register);
            return register;
        }
        let to = self.allocate(1);
        self.expr(id, to);
        to
    }

    pub(super) fn int_operand(&mut self, id: ExprId) -> Operand {
        if let ExprKind::Literal(Literal::Int(value)) = self.expr_node(id).kind
            && let Ok(value) = i32::try_from(value)
        {
            return Operand::Int(value);
        }
        Operand::Register(self.operand(id))
    }

    /// Evaluates them all into new registers in a row, and only then checks their types.
    pub(super) fn arguments(&mut self, ids: &[ExprId], types: &[Ty]) -> (Register, u32) {
        let first = self.scope.top;
        for &id in ids {
            let to = self.allocate(1);
            self.expr(id, to);
        }
        for ((value, &id), ty) in (first..).zip(ids).zip(types) {
            self.check_expr_type(id, value, ty, self.expr_node(id).site);
        }
        (first, ids.len() as u32)
    }

    pub(super) fn compute(&mut self, id: ExprId, to: Register) {
        let expr = self.expr_node(id);
        let op = match &expr.kind {
            ExprKind::Literal(literal) => {
                return self.constant(to, literal_value(literal, &self.ty(&expr.ty)));
            }
            ExprKind::Hole => return self.emit_unsupported(Unsupported::Hole),
            ExprKind::Local(local) => {
                self.load(to, Variable::Local(*local));
                return self.expect(&expr.ty);
            }
            // Only `State` has a value for `old` and `new` to name.
            ExprKind::Old(effect) | ExprKind::New(effect)
                if !matches!(effect, Effect::State(_)) =>
            {
                return self.constant(to, Value::Unit);
            }
            ExprKind::Old(effect) => {
                let effect = self.effect(effect);
                return self.load_cell(to, Variable::Old(effect), &expr.ty);
            }
            ExprKind::New(effect) => {
                let effect = self.effect(effect);
                return self.load_cell(to, Variable::New(effect), &expr.ty);
            }
            ExprKind::Interpolate(parts) => {
                let args = self.scope.top;
                for &part in parts {
                    let to = self.allocate(1);
                    self.expr(part, to);
                    self.emit_at(self.expr_node(part).site, Op::Show { to, from: to });
                }
                Op::Join { to, args, count: parts.len() as u32 }
            }
            ExprKind::Not(operand) => Op::Not { to, from: self.operand(*operand) },
            ExprKind::Negate(operand) => Op::Negate { to, from: self.operand(*operand) },
            &ExprKind::Arithmetic { op, domain, left, right } => {
                let left = self.operand(left);
                match (domain, op) {
                    (Domain::Float, _) => {
                        Op::FloatArithmetic { op, to, left, right: self.operand(right) }
                    }
                    (Domain::Nat, ArithmeticOp::Subtract) => {
                        Op::NatSubtract { to, left, right: self.operand(right) }
                    }
                    (Domain::Int | Domain::Nat, _) => {
                        Op::IntArithmetic { op, to, left, right: self.int_operand(right) }
                    }
                }
            }
            &ExprKind::Compare { op, left, right } => {
                Op::Compare { op, to, left: self.operand(left), right: self.operand(right) }
            }
            &ExprKind::Index { array, index } => {
                Op::Index { to, array: self.operand(array), index: self.operand(index) }
            }
            ExprKind::Array(elements) => {
                let types = match self.ty(&expr.ty).unrefined() {
                    Ty::Array(element) => vec![Ty::clone(element); elements.len()],
                    _ => Vec::new(),
                };
                let (args, count) = self.arguments(elements, &types);
                Op::Array { to, args, count }
            }
            ExprKind::Tuple(parts) => {
                let types = self.padded_field_types(&self.ty(&expr.ty), 0, parts.len());
                let (args, count) = self.arguments(parts, &types);
                Op::Tuple { to, args, count }
            }
            ExprKind::Construct { data, constructor, fields } => {
                return self.construct(*data, *constructor, fields, &self.ty(&expr.ty), to);
            }
            ExprKind::Call { callee, args } => return self.call(id, callee, args, Some(to)),
            ExprKind::Apply { function, args } => {
                return self.apply(id, *function, args, Destination::Register(to));
            }
            ExprKind::Closure(closure) => return self.closure(closure, to),
            ExprKind::If { .. } | ExprKind::Match { .. } | ExprKind::Block { .. } => {
                return self.expr_to(id, Destination::Register(to));
            }
            ExprKind::Logic { .. } | ExprKind::Quantify { .. } => {
                let is_false = self.jump_when(id, false);
                self.constant(to, Value::Bool(true));
                let end = self.jump();
                self.patch_jumps(is_false);
                self.constant(to, Value::Bool(false));
                return self.patch_jumps([end]);
            }
            ExprKind::Assert(condition) => {
                let holds = self.jump_when(*condition, true);
                self.emit(Op::Fail { check: Check::Assert });
                self.patch_jumps(holds);
                return self.constant(to, Value::Unit);
            }
            ExprKind::Assume(condition) => {
                let skipped = self.emit(Op::JumpUnlessCheckingAssumptions { target: 0 });
                let holds = self.jump_when(*condition, true);
                self.emit(Op::RejectAssumption);
                self.patch_jumps(holds.into_iter().chain([skipped]));
                return self.constant(to, Value::Unit);
            }
            ExprKind::Handle(handler) => return self.handle(handler, &self.ty(&expr.ty), to),
            ExprKind::Resume { value, expected } => {
                self.resume(*value, expected);
                return self.constant(to, Value::Unit);
            }
        };
        self.emit(op);
        self.expect(&expr.ty);
    }

    fn load_cell(&mut self, to: Register, variable: Variable, ty: &Ty) {
        self.load(to, variable);
        // A cell that has no value yet reads as a unit.
        if *self.ty(ty).unrefined() != Ty::Unit {
            self.emit_unsupported_if_unit(to, Unsupported::EmptyCell);
        }
    }

    fn construct(&mut self, data: DataId, index: u32, fields: &[ExprId], ty: &Ty, to: Register) {
        let Some(declared) = data_def(self.db, data).constructors.get(index as usize) else {
            return self.emit_unsupported(Unsupported::Unchecked);
        };
        let tag = Tag::new(index, declared.name.clone());
        if fields.is_empty() {
            self.constant(to, tag.with([]));
        } else {
            let (args, count) =
                self.arguments(fields, &self.padded_field_types(ty, index, fields.len()));
            let tag = add(&mut self.program.tags, tag);
            self.emit(Op::Construct { to, tag, args, count });
        }
        let is_removed = self.site.is_some_and(|site| self.is_removed(CheckId::Invariant(site)));
        if invariant(self.db, data).is_some() && !is_removed {
            let args =
                if let Ty::Data(_, args) = ty.unrefined() { args.clone() } else { [].into() };
            let holds = self.jump_on_predicate(Routine::Invariant(data, args), to, true);
            self.emit(Op::Fail { check: Check::Invariant });
            self.patch_jumps([holds]);
        }
    }
}

pub(super) fn literal_value(literal: &Literal, ty: &Ty) -> Value {
    match literal {
        Literal::Int(value) => match (ty.unrefined(), u8::try_from(*value)) {
            (Ty::Byte, Ok(byte)) => Value::Byte(byte),
            _ => Value::Int(*value),
        },
        Literal::Float(bits) => Value::Float(f64::from_bits(*bits)),
        Literal::Bool(value) => Value::Bool(*value),
        Literal::String(text) => Value::string(text.as_bytes()),
        Literal::Unit => Value::Unit,
    }
}
