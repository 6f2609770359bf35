//! The typing rule of each kind of expression and pattern.

use std::sync::Arc;

use vera_hir::{DataId, Site};

use super::{Validation, Validator, Violation, malformed, require, require_complete, types};
use crate::core::{
    Closure, CompareOp, Domain, Expr, ExprId, ExprKind, Literal, Pat, PatId, Statement,
};
use crate::{EffectRow, FnTy, Ty, data_def};

impl<'a> Validator<'a> {
    /// Validates an expression, and gives the type that the core records for it.
    pub(super) fn expr(&mut self, id: ExprId) -> Result<&'a Ty, Violation> {
        let expr = &self.code.exprs[id];
        require_complete(&expr.ty, expr.site)?;
        let derived = self.derive(expr)?;
        self.require_fit(&derived, &expr.ty, expr.site)?;
        Ok(&expr.ty)
    }

    /// Validates the parts of an expression, and gives the type that follows from them.
    fn derive(&mut self, expr: &'a Expr) -> Result<Ty, Violation> {
        let (recorded, site) = (&expr.ty, expr.site);
        match &expr.kind {
            ExprKind::Literal(literal) => Ok(literal_type(literal, recorded)),
            // A program with a hole is never run.
            ExprKind::Hole => Ok(Ty::Never),
            ExprKind::Local(local) => {
                self.bound.get(*local).cloned().ok_or(malformed("the slot is unbound", site))
            }
            ExprKind::Interpolate(parts) => {
                parts.iter().try_for_each(|&part| self.expr(part).map(drop))?;
                Ok(Ty::String)
            }
            ExprKind::Not(operand) => self.operation(&[*operand], Ty::Bool),
            ExprKind::Logic { left, right, .. } => {
                self.check(*left, &Ty::Bool)?;
                self.check(*right, &Ty::Bool)?;
                Ok(Ty::Bool)
            }
            ExprKind::Negate(operand) if *recorded.unrefined() == Ty::Float => {
                self.operation(&[*operand], Ty::Float)
            }
            ExprKind::Negate(operand) => self.operation(&[*operand], Ty::Int),
            ExprKind::Arithmetic { domain, left, right, .. } => match domain {
                Domain::Float => self.operation(&[*left, *right], Ty::Float),
                Domain::Int | Domain::Nat => self.operation(&[*left, *right], Ty::Int),
            },
            ExprKind::Compare { op, left, right } => self.comparison(*op, *left, *right, site),
            ExprKind::Index { array, index } => {
                let array = self.expr(*array)?;
                self.check(*index, &Ty::Int)?;
                match array.unrefined() {
                    Ty::Array(element) => Ok(Ty::clone(element)),
                    Ty::Never => Ok(Ty::Never),
                    _ => Err(malformed("what is indexed is no array", site)),
                }
            }
            ExprKind::Array(elements) => {
                let Ty::Array(element) = recorded.unrefined() else {
                    return Err(malformed("the array has another type", site));
                };
                elements.iter().try_for_each(|&each| self.check(each, element))?;
                Ok(recorded.clone())
            }
            ExprKind::Tuple(parts) => {
                self.check_all(parts, &tuple_parts(recorded, site)?, site)?;
                Ok(recorded.clone())
            }
            ExprKind::Construct { data, constructor, fields } => {
                self.check_all(fields, &self.fields(recorded, *data, *constructor, site)?, site)?;
                Ok(recorded.clone())
            }
            ExprKind::Call { callee, args } => self.call(callee, args, recorded, site),
            ExprKind::Apply { function, args } => self.application(*function, args, site),
            ExprKind::Closure(closure) => self.closure(closure),
            ExprKind::If { condition, then, otherwise } => {
                self.check(*condition, &Ty::Bool)?;
                self.check(*then, recorded)?;
                self.check(*otherwise, recorded)?;
                Ok(recorded.clone())
            }
            ExprKind::Match { scrutinee, arms } => {
                let value = self.expr(*scrutinee)?;
                for arm in arms {
                    self.pattern(arm.pattern, value, site)?;
                    self.check(arm.body, recorded)?;
                }
                Ok(recorded.clone())
            }
            ExprKind::Block { statements, value } => {
                statements.iter().try_for_each(|statement| self.statement(statement))?;
                self.expr(*value).cloned()
            }
            ExprKind::Assert(condition) | ExprKind::Assume(condition) => {
                self.with_row(EffectRow::default(), |pure| pure.check(*condition, &Ty::Bool))?;
                Ok(Ty::Unit)
            }
            ExprKind::Quantify { bound, index, body, result, .. } => {
                self.check(*bound, &Ty::Int)?;
                self.bind(*index, &Ty::Nat, site)?;
                self.check(*body, result)?;
                self.require_fit(result, &Ty::Bool, site)?;
                Ok(Ty::Bool)
            }
            ExprKind::Old(effect) | ExprKind::New(effect) => self.cell(effect, site),
            ExprKind::Handle(handler) => {
                self.handler(handler, recorded, site)?;
                Ok(recorded.clone())
            }
            ExprKind::Resume { value, expected } => {
                self.resume(*value, expected, site)?;
                Ok(Ty::Unit)
            }
        }
    }

    /// Validates values against the types of their places, which must be as many.
    pub(super) fn check_all(&mut self, values: &[ExprId], places: &[Ty], site: Site) -> Validation {
        require(values.len() == places.len(), "the number of values is wrong", site)?;
        values.iter().zip(places).try_for_each(|(&value, place)| self.check(value, place))
    }

    /// An operator that evaluates all its operands, which have the type of its result.
    fn operation(&mut self, operands: &[ExprId], ty: Ty) -> Result<Ty, Violation> {
        operands.iter().try_for_each(|&operand| self.check(operand, &ty))?;
        let never_returns =
            operands.iter().any(|&operand| *self.code.exprs[operand].ty.unrefined() == Ty::Never);
        Ok(if never_returns { Ty::Never } else { ty })
    }

    fn comparison(
        &mut self,
        op: CompareOp,
        left: ExprId,
        right: ExprId,
        site: Site,
    ) -> Result<Ty, Violation> {
        let left = self.expr(left)?;
        let right = self.expr(right)?;
        if !types::fits(self.db, left, right) {
            self.require_fit(right, left, site)?;
        }
        let is_equality = matches!(op, CompareOp::Equal | CompareOp::NotEqual);
        let has_order = |ty: &Ty| {
            matches!(
                ty.unrefined(),
                Ty::Int | Ty::Nat | Ty::Byte | Ty::Float | Ty::String | Ty::Never
            )
        };
        require(is_equality || has_order(left) && has_order(right), "they have no order", site)?;
        Ok(Ty::Bool)
    }

    fn closure(&mut self, closure: &Closure) -> Result<Ty, Violation> {
        let Closure { params, result, effects, body } = closure;
        params.iter().for_each(|&param| self.declare(param));
        self.with_row(effects.clone(), |inner| inner.check(*body, result))?;
        let params = params.iter().map(|&param| self.code.locals[param].ty.clone()).collect();
        Ok(Ty::Fn(Arc::new(FnTy { params, result: result.clone(), effects: effects.clone() })))
    }

    fn statement(&mut self, statement: &Statement) -> Validation {
        match *statement {
            Statement::Let { pattern, value } => {
                let ty = self.expr(value)?;
                self.pattern(pattern, ty, self.code.exprs[value].site)
            }
            Statement::Discard(value) => self.expr(value).map(drop),
        }
    }

    /// Validates a pattern that is tried on a value of type `value`, and binds its locals.
    fn pattern(&mut self, pattern: PatId, value: &Ty, site: Site) -> Validation {
        let has_no_value = *value.unrefined() == Ty::Never;
        let (patterns, parts) = match &self.code.pats[pattern] {
            Pat::Wildcard => return Ok(()),
            Pat::Bind(local) => return self.bind(*local, value, site),
            Pat::Literal(literal) => {
                return self.require_fit(value, &literal_type(literal, value), site);
            }
            Pat::Tuple(patterns) | Pat::Constructor { fields: patterns, .. } if has_no_value => {
                (patterns, vec![Ty::Never; patterns.len()])
            }
            Pat::Tuple(patterns) => (patterns, tuple_parts(value, site)?),
            Pat::Constructor { data, constructor, fields } => {
                (fields, self.fields(value, *data, *constructor, site)?)
            }
        };
        require(patterns.len() == parts.len(), "the pattern has the wrong number of parts", site)?;
        patterns.iter().zip(&parts).try_for_each(|(&inner, part)| self.pattern(inner, part, site))
    }

    /// The types of a constructor's fields in a value of type `ty`.
    fn fields(
        &self,
        ty: &Ty,
        data: DataId,
        constructor: u32,
        site: Site,
    ) -> Result<Vec<Ty>, Violation> {
        let definition = data_def(self.db, data);
        match (ty.unrefined(), definition.constructors.get(constructor as usize)) {
            (Ty::Data(own, args), Some(constructor))
                if *own == data && args.len() == definition.type_params.len() =>
            {
                Ok(constructor.field_types(args))
            }
            _ => Err(malformed("the constructor belongs to another type", site)),
        }
    }
}

fn tuple_parts(ty: &Ty, site: Site) -> Result<Vec<Ty>, Violation> {
    match ty.unrefined() {
        Ty::Tuple(parts) => Ok(parts.to_vec()),
        _ => Err(malformed("the tuple has another type", site)),
    }
}

/// A small integer is a `Byte` where `context` is one.
fn literal_type(literal: &Literal, context: &Ty) -> Ty {
    match literal {
        Literal::Int(0..=255) if *context.unrefined() == Ty::Byte => Ty::Byte,
        Literal::Int(_) => Ty::Int,
        Literal::Float(_) => Ty::Float,
        Literal::Bool(_) => Ty::Bool,
        Literal::String(_) => Ty::String,
        Literal::Unit => Ty::Unit,
    }
}
