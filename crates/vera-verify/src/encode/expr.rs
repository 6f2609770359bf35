//! The one exhaustive pass over expressions.

use vera_hir::Site;
use vera_smt::{Sort, Term};
use vera_types::Ty;
use vera_types::core::{Callee, Code, Expr, ExprId, ExprKind, Literal, Statement};

use super::cases::LONGEST_CHAIN;
use super::facts::Demand;
use super::{Encoder, Frame, Mode, Origin, Val};
use crate::limit::{Limit, MAX_STRING_BYTES};
use crate::obligation::{About, Fidelity, Kind};
use crate::shapes;
use crate::terms::FALSE;

impl<'db> Encoder<'db> {
    pub(super) fn eval(&mut self, frame: &mut Frame<'db>, id: ExprId) -> Val {
        let expr = &frame.code.exprs[id];
        let (ty, site) = (frame.ty(&expr.ty), expr.site);
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, &ty),
            ExprKind::Hole => self.any_value(&ty, Fidelity::Unmodelled),
            ExprKind::Local(local) => match frame.locals.get(*local) {
                Some(value) => value.clone().at_best(self.context.floor),
                None => self.unknown(&ty),
            },
            ExprKind::Interpolate(parts) => self.interpolate(frame, parts),
            ExprKind::Not(operand) => {
                let operand = self.eval_as(frame, *operand, &Ty::Bool);
                Val::new(self.terms.not(operand.term), Ty::Bool, operand.fidelity)
            }
            ExprKind::Negate(operand) => {
                let operand = self.eval_as(frame, *operand, &ty);
                self.negate(&operand, site)
            }
            ExprKind::Arithmetic { op, domain, left, right } => {
                self.arithmetic(frame, *op, *domain, [*left, *right], site)
            }
            ExprKind::Compare { op, left, right } => {
                let (left, right) = (self.eval(frame, *left), self.eval(frame, *right));
                self.compare(*op, left, right)
            }
            ExprKind::Logic { op, left, right } => self.logic(frame, *op, *left, *right),
            ExprKind::Index { array, index } => {
                let array = self.eval(frame, *array);
                let index = self.eval_as(frame, *index, &Ty::Int);
                self.index(&array, &index, &ty, site)
            }
            ExprKind::Array(elements) => self.array_literal(frame, elements, &ty),
            ExprKind::Tuple(fields) => self.construction(frame, ty, 0, fields, site),
            ExprKind::Construct { constructor, fields, .. } => {
                self.construction(frame, ty, *constructor, fields, site)
            }
            ExprKind::Call { callee, args } => {
                let value = self.call(frame, callee, args, ty, site);
                self.after_call(frame.code, id, value)
            }
            ExprKind::Apply { function, args } => {
                let value = self.application(frame, *function, args, &ty);
                self.after_call(frame.code, id, value)
            }
            ExprKind::Closure(closure) => self.closure(frame, closure),
            ExprKind::If { condition, then, otherwise } => {
                self.conditional(frame, *condition, [*then, *otherwise], &ty)
            }
            ExprKind::Match { scrutinee, arms } => self.matching(frame, *scrutinee, arms, &ty),
            ExprKind::Block { statements, value } => {
                for statement in statements {
                    self.statement(frame, statement);
                }
                self.eval(frame, *value)
            }
            ExprKind::Assert(condition) => self.assertion(frame, *condition, site),
            ExprKind::Assume(condition) => self.assumption(frame, *condition, site),
            ExprKind::Quantify { quantifier, bound, index, body, result } => {
                self.quantify(frame, *quantifier, *bound, *index, *body, &frame.ty(result))
            }
            ExprKind::Old(effect) => {
                self.state_in(&frame.entry, &effect.substitute(&frame.type_args), &ty)
            }
            ExprKind::New(effect) => {
                self.state_in(&frame.exit, &effect.substitute(&frame.type_args), &ty)
            }
            ExprKind::Handle(handler) => self.handle(frame, handler, &ty),
            ExprKind::Resume { value, expected } => {
                let expected = frame.ty(expected);
                let value = self.eval_into(frame, *value, &expected);
                self.resume(value, &ty)
            }
        }
    }

    /// `Never` has no values, so what follows a call that gives one is not reached.
    ///
    /// A hole that nothing gives a type is a `Never` too, and the code after `same(?)` must not look
    /// proved. So in code with a hole, only an operation counts.
    fn after_call(&mut self, code: &Code, call: ExprId, value: Val) -> Val {
        let Expr { kind, ty, .. } = &code.exprs[call];
        if *ty.unrefined() != Ty::Never {
            return value;
        }
        let is_operation = matches!(
            kind,
            ExprKind::Call { callee: Callee::Operation { .. } | Callee::UserOperation { .. }, .. }
        );
        if is_operation || !code.has_hole {
            self.path.reach = FALSE;
        }
        value
    }

    /// Evaluates to the sort of `ty`, with no claim that the value has that type.
    pub(super) fn eval_as(&mut self, frame: &mut Frame<'db>, id: ExprId, ty: &Ty) -> Val {
        let value = self.eval(frame, id);
        self.fit(value, ty)
    }

    /// Evaluates a value that enters the declared type `ty`.
    pub(super) fn eval_into(&mut self, frame: &mut Frame<'db>, id: ExprId, ty: &Ty) -> Val {
        let value = self.eval(frame, id);
        self.narrow(value, ty, frame.code.exprs[id].site)
    }

    /// Evaluates every argument before checking any, as a call does.
    pub(super) fn arguments(
        &mut self,
        frame: &mut Frame<'db>,
        args: impl Iterator<Item = (ExprId, Ty)>,
    ) -> Vec<Val> {
        let evaluated: Vec<_> = args.map(|(id, ty)| (self.eval(frame, id), ty, id)).collect();
        evaluated
            .into_iter()
            .map(|(value, ty, id)| self.narrow(value, &ty, frame.code.exprs[id].site))
            .collect()
    }

    /// Evaluates a contract clause, predicate or assertion.
    pub(super) fn condition(&mut self, frame: &mut Frame<'db>, id: ExprId) -> Val {
        self.with(
            |context| context.in_specification = true,
            |encoder| encoder.eval_as(frame, id, &Ty::Bool),
        )
    }

    pub(super) fn literal(&mut self, literal: &Literal, ty: &Ty) -> Val {
        let (term, ty) = match literal {
            Literal::Int(value) if *ty.unrefined() == Ty::Byte => {
                (self.terms.int(*value), Ty::Byte)
            }
            Literal::Int(value) if *value >= 0 => (self.terms.int(*value), Ty::Nat),
            Literal::Int(value) => (self.terms.int(*value), Ty::Int),
            Literal::Float(bits) => (self.terms.float(f64::from_bits(*bits)), Ty::Float),
            Literal::Bool(value) => (self.terms.bool(*value), Ty::Bool),
            Literal::String(text) if text.len() > MAX_STRING_BYTES => {
                self.reach_limit(Limit::StringLength);
                return self.unknown(&Ty::String);
            }
            Literal::String(text) => (self.terms.string(text.as_bytes()), Ty::String),
            Literal::Unit => return self.unit(),
        };
        Val::new(term, ty, Fidelity::Core)
    }

    fn statement(&mut self, frame: &mut Frame<'db>, statement: &Statement) {
        match statement {
            Statement::Let { pattern, value: written } => {
                let mut value = self.eval(frame, *written);
                if is_input(frame.code, *written) {
                    value.fidelity = Fidelity::Input;
                }
                self.bind(frame, *pattern, value, *written);
            }
            Statement::Discard(value) => {
                self.eval(frame, *value);
            }
        }
    }

    fn assertion(&mut self, frame: &mut Frame<'db>, id: ExprId, site: Site) -> Val {
        let condition = self.condition(frame, id);
        self.demand(Demand {
            about: About::Code(frame.code.exprs[id].site),
            ..Demand::at(site, Kind::Assert, condition.term, condition.fidelity)
        });
        self.taint(condition.fidelity);
        self.unit()
    }

    /// Believed in the subject's own code alone, where it draws a warning. It is not checked at
    /// run time, so it says nothing of code that has merely run.
    fn assumption(&mut self, frame: &mut Frame<'db>, id: ExprId, site: Site) -> Val {
        if self.context.mode == Mode::Check {
            let condition = self.condition(frame, id);
            self.assume_promise(condition.term, Origin::Premise);
            self.taint(condition.fidelity);
            self.output.premises.core &= condition.fidelity == Fidelity::Core;
            self.output.assumptions.push(site);
        }
        self.unit()
    }

    fn interpolate(&mut self, frame: &mut Frame<'db>, parts: &[ExprId]) -> Val {
        // Z3 flattens every prefix of a chain, so a long one is joined by halves.
        if parts.len() > LONGEST_CHAIN {
            let (left, right) = parts.split_at(parts.len() / 2);
            let [left, right] = [left, right].map(|half| self.interpolate(frame, half));
            let text = self.concatenate(left.term, right.term);
            return Val::new(text, Ty::String, left.fidelity.max(right.fidelity));
        }
        let mut text: Term = self.terms.string(b"");
        let mut fidelity = Fidelity::Modelled;
        for &part in parts {
            let value = self.eval(frame, part);
            let shown = self.show(&value, frame.code.exprs[part].site);
            text = self.concatenate(text, shown.term);
            fidelity = fidelity.max(shown.fidelity);
        }
        Val::new(text, Ty::String, fidelity)
    }

    /// A condition of which nothing is known.
    pub(super) fn undecided(&mut self) -> Term {
        self.fresh(Sort::Bool)
    }

    /// Gives two operands one sort, that of the one whose type has no gap.
    pub(super) fn align(&mut self, left: Val, right: Val) -> (Val, Val) {
        if shapes::erase(&left.ty).any(&mut |ty| matches!(ty, Ty::Unknown | Ty::Never)) {
            (self.fit(left, &right.ty), right)
        } else {
            let right = self.fit(right, &left.ty);
            (left, right)
        }
    }
}

/// Whether the value comes straight from effect operations.
fn is_input(code: &Code, id: ExprId) -> bool {
    match &code.exprs[id].kind {
        ExprKind::Tuple(parts) => parts.iter().all(|&part| is_input(code, part)),
        kind => matches!(kind, ExprKind::Call { callee: Callee::Operation { .. }, .. }),
    }
}
