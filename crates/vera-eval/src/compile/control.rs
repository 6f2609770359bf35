//! Branches, patterns and conditions.

use vera_hir::Site;
use vera_types::Ty;
use vera_types::core::{
    Arm, Callee, CompareOp, ExprId, ExprKind, LocalId, LogicOp, Pat, PatId, Quantifier, Statement,
    Width,
};

use super::expressions::literal_value;
use super::types::implies;
use super::{Compiler, Destination, Jumps, Variable};
use crate::program::{Address, Op, Register, TraceKind};
use crate::{CheckId, Unsupported};

/// A local that a pattern binds, its register, and a type that its value is sure to have.
type PatternBinding = (LocalId, Register, Ty);

impl Compiler<'_> {
    pub(super) fn expr_to(&mut self, id: ExprId, destination: Destination<'_>) {
        let site = self.expr_node(id).site;
        self.at(site, |compiler| {
            compiler.scoped(|compiler| compiler.control_flow(id, destination))
        });
    }

    fn control_flow(&mut self, id: ExprId, destination: Destination<'_>) {
        match (&self.expr_node(id).kind, destination) {
            (&ExprKind::If { condition, then, otherwise }, _) => {
                let is_false = self.branch(condition);
                self.expr_to(then, destination);
                let end = self.jump_to_join(destination);
                self.patch_jumps(is_false);
                self.expr_to(otherwise, destination);
                self.patch_jumps(end);
            }
            (ExprKind::Match { scrutinee, arms }, _) => self.arms(*scrutinee, arms, destination),
            (ExprKind::Block { statements, value }, _) => {
                statements.iter().for_each(|statement| self.statement(statement));
                self.expr_to(*value, destination);
            }
            (_, Destination::Register(to)) => self.expr(id, to),
            (_, Destination::Clause) => self.end_clause(id),
            // The right operand of a logical operator is in tail position too.
            (&ExprKind::Logic { op, left, right }, Destination::Return(Ty::Bool, _)) => {
                let decided = self.jump_when(left, op == LogicOp::Or);
                self.expr_to(right, destination);
                self.patch_jumps(decided);
                let from = self.allocate(1);
                self.constant(from, crate::Value::Bool(op != LogicOp::And));
                self.emit(Op::Return { from });
            }
            (
                ExprKind::Call { callee: callee @ Callee::Function { .. }, args },
                Destination::Return(ty, site),
            ) if (self.is_removed(CheckId::Type(site))
                || implies(self.db, &self.guaranteed_type(id), ty))
                && !self.is_left_out(id)
                && self.keeps_its_width(id)
                && self.may_replace_frame(callee) =>
            {
                self.call(id, callee, args, None);
            }
            (ExprKind::Apply { function, args }, Destination::Return(..)) if !self.is_audited() => {
                self.apply(id, *function, args, destination);
            }
            (_, Destination::Return(ty, site)) => {
                let from = self.operand(id);
                self.check_expr_type(id, from, ty, site);
                self.emit(Op::Return { from });
            }
        }
    }

    /// Ends a branch with a jump past the other branches, unless it has already left the routine.
    fn jump_to_join(&mut self, destination: Destination<'_>) -> Option<Address> {
        match destination {
            Destination::Register(_) => Some(self.jump()),
            Destination::Return(..) | Destination::Clause => None,
        }
    }

    /// The jumps to the `else` branch.
    fn branch(&mut self, condition: ExprId) -> Jumps {
        if !self.scope.traced {
            return self.jump_when(condition, false);
        }
        let value = self.operand(condition);
        self.trace(self.expr_node(condition).site, TraceKind::Branch, value);
        vec![self.jump_if(value, false)]
    }

    /// Jumps if the condition has the value `is`, and otherwise goes on.
    pub(super) fn jump_when(&mut self, condition: ExprId, is: bool) -> Jumps {
        let site = self.expr_node(condition).site;
        self.at(site, |compiler| compiler.scoped(|compiler| compiler.condition(condition, is)))
    }

    fn condition(&mut self, id: ExprId, is: bool) -> Jumps {
        match self.expr_node(id).kind {
            ExprKind::Not(operand) => self.jump_when(operand, !is),
            ExprKind::Logic { op, left, right } => {
                let mut decided = self.jump_when(left, op == LogicOp::Or);
                let mut jumps = self.jump_when(right, is);
                let value_if_left_decides = op != LogicOp::And;
                if value_if_left_decides == is {
                    jumps.append(&mut decided);
                }
                self.patch_jumps(decided);
                jumps
            }
            ExprKind::Compare { op, left, right }
                if self.is_machine_integer(left) && self.is_machine_integer(right) =>
            {
                let op = if is { op } else { opposite(op) };
                let (left, right) = (self.operand(left), self.int_operand(right));
                vec![self.emit(Op::JumpIfInts { op, left, right, target: 0 })]
            }
            ExprKind::Quantify { quantifier, bound, index, body, ref result } => {
                let (bound, deciding) = (self.operand(bound), quantifier == Quantifier::Exists);
                let mut decided = Jumps::new();
                self.count_up_to(bound, |compiler, counter| {
                    // One step for each index would crowd out the rest of a trace.
                    let traced = std::mem::take(&mut compiler.scope.traced);
                    compiler.scope.variables.insert(Variable::Local(index), counter);
                    decided = match compiler.ty(result) {
                        Ty::Bool => compiler.jump_when(body, deciding),
                        refined => {
                            let value = compiler.allocate(1);
                            compiler.checked_expr(body, &refined, value);
                            vec![compiler.jump_if(value, deciding)]
                        }
                    };
                    compiler.scope.traced = traced;
                });
                if deciding == is {
                    return decided;
                }
                let undecided = self.jump();
                self.patch_jumps(decided);
                vec![undecided]
            }
            _ => {
                let value = self.operand(id);
                vec![self.jump_if(value, is)]
            }
        }
    }

    fn is_machine_integer(&self, id: ExprId) -> bool {
        matches!(self.ty(&self.expr_node(id).ty).unrefined(), Ty::Int | Ty::Nat)
            && self.code.width(id) == Width::Machine
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Discard(value) => _ = self.scoped(|compiler| compiler.operand(value)),
            Statement::Let { pattern, value } => {
                let (held, mut bindings) = (self.operand(value), Vec::new());
                let mismatches =
                    self.pattern(pattern, held, &self.guaranteed_type(value), &mut bindings);
                if !mismatches.is_empty() {
                    let matched = self.jump();
                    self.patch_jumps(mismatches);
                    self.emit_unsupported(Unsupported::IllTyped);
                    self.patch_jumps([matched]);
                }
                self.bind(bindings, self.expr_node(value).site);
            }
        }
    }

    fn arms(&mut self, scrutinee: ExprId, arms: &[Arm], destination: Destination<'_>) {
        let (value, ty) = (self.operand(scrutinee), self.guaranteed_type(scrutinee));
        let mut ends = Jumps::new();
        for (position, arm) in (0..).zip(arms) {
            self.scoped(|compiler| {
                let mut bindings = Vec::new();
                let mismatches = compiler.pattern(arm.pattern, value, &ty, &mut bindings);
                compiler.trace(compiler.expr_node(arm.body).site, TraceKind::Arm(position), value);
                compiler.bind(bindings, compiler.expr_node(scrutinee).site);
                compiler.expr_to(arm.body, destination);
                ends.extend(compiler.jump_to_join(destination));
                compiler.patch_jumps(mismatches);
            });
        }
        self.emit_unsupported(Unsupported::IllTyped);
        self.patch_jumps(ends);
    }

    /// Gives the jumps taken if `value` does not match.
    fn pattern(
        &mut self,
        pattern: PatId,
        value: Register,
        ty: &Ty,
        bindings: &mut Vec<PatternBinding>,
    ) -> Jumps {
        let mut mismatches = Jumps::new();
        let (constructor, fields) = match &self.code.pats[pattern] {
            Pat::Wildcard => return mismatches,
            Pat::Bind(local) => {
                bindings.push((*local, value, ty.clone()));
                return mismatches;
            }
            Pat::Literal(literal) => {
                let to = self.allocate(1);
                self.constant(to, literal_value(literal, &Ty::Unknown));
                self.emit(Op::Compare { op: CompareOp::Equal, to, left: value, right: to });
                return vec![self.jump_if(to, false)];
            }
            Pat::Tuple(parts) => (0, parts),
            &Pat::Constructor { constructor, ref fields, .. } => {
                mismatches.push(self.emit(Op::JumpUnlessTag {
                    record: value,
                    constructor,
                    target: 0,
                }));
                (constructor, fields)
            }
        };
        let types = self.padded_field_types(ty, constructor, fields.len());
        for ((index, &field), ty) in (0..).zip(fields).zip(&types) {
            if self.code.pats[field] != Pat::Wildcard {
                let to = self.allocate(1);
                self.emit(Op::Field { to, record: value, index });
                match self.code.pats[field] {
                    Pat::Bind(local) => self.expect(&self.code.locals[local].ty),
                    _ => self.expect(ty),
                }
                mismatches.extend(self.pattern(field, to, ty, bindings));
            }
        }
        mismatches
    }

    /// A value enters the type of its binding only once the whole pattern has matched.
    fn bind(&mut self, bindings: Vec<PatternBinding>, site: Site) {
        for (local, value, ty) in bindings {
            self.trace(self.code.locals[local].site, TraceKind::Bound, value);
            if !self.is_removed(CheckId::Type(site)) {
                self.check_type(value, &ty, &self.local_ty(local), site);
            }
            self.scope.variables.insert(Variable::Local(local), value);
        }
    }
}

/// The negation of a comparison of integers. With a NaN it would not be one.
fn opposite(op: CompareOp) -> CompareOp {
    match op {
        CompareOp::Equal => CompareOp::NotEqual,
        CompareOp::NotEqual => CompareOp::Equal,
        CompareOp::Less => CompareOp::GreaterOrEqual,
        CompareOp::LessOrEqual => CompareOp::Greater,
        CompareOp::Greater => CompareOp::LessOrEqual,
        CompareOp::GreaterOrEqual => CompareOp::Less,
    }
}
